//! Each method, on a DuckDB behind a connection that can lose rows, refuse uploads or keep its counts to itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use rabbet_contract::StagedLoad;
use rabbet_transport::{Access, Cancel, Error, ParquetFile, Reply, Settings, TextRow, TransactionState, Uploaded};
use serde_json::json;

use super::*;

#[derive(Clone, Copy)]
enum Uploads {
    Taken,
    Nowhere,
    Refused,
}

struct Warehouse {
    duckdb: Box<dyn Connection>,
    folder: tempfile::TempDir,
    uploads: Uploads,
    report: fn(u64) -> Option<u64>,
    /// The first word of each statement, and `upload`.
    sent: Vec<String>,
}

impl Connection for Warehouse {
    fn run(&mut self, sql: &str, fetch: Fetch) -> rabbet_transport::Result<Reply> {
        self.sent.extend(sql.split(' ').next().map(str::to_owned));
        let reply = self.duckdb.run(sql, fetch)?;
        Ok(Reply { rows_affected: reply.rows_affected.and_then(self.report), ..reply })
    }

    fn upload(&mut self, file: ParquetFile, _: &str) -> rabbet_transport::Result<Option<Uploaded>> {
        match self.uploads {
            Uploads::Nowhere => Ok(None),
            Uploads::Refused => Err(Error::statement("HTTP 403")),
            Uploads::Taken => {
                self.sent.push("upload".into());
                let path = self.folder.path().join(file.name);
                std::fs::write(&path, file.bytes).unwrap();
                Ok(Some(Uploaded::at(path.display().to_string())))
            }
        }
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> rabbet_transport::Result<()> {
        self.duckdb.stream(sql, take)
    }

    fn transaction(&self) -> TransactionState {
        self.duckdb.transaction()
    }

    fn reset(&mut self) -> rabbet_transport::Result<()> {
        self.duckdb.reset()
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.duckdb.cancel_handle()
    }

    fn server(&self) -> &BTreeMap<String, String> {
        self.duckdb.server()
    }
}

const ROWS_PER_INSERT: u64 = 100;

fn word(id: u64) -> Option<String> {
    [None, Some(String::new()), Some(format!("東 ? {id}"))][id as usize % 3].clone()
}

impl Warehouse {
    fn new(uploads: Uploads, report: fn(u64) -> Option<u64>) -> Self {
        let settings = Settings {
            own_protocol: None,
            slots: &Default::default(),
            access: Access::Full,
            syntax: &Syntax::default(),
            odbc: &Default::default(),
        };
        let mut duckdb = crate::protocol_named("duckdb").unwrap().open(settings).unwrap().connect().unwrap();
        duckdb.run("create temp table t (id int, word text)", Fetch::Nothing).unwrap();
        Self { duckdb, folder: tempfile::tempdir().unwrap(), uploads, report, sent: Vec::new() }
    }

    /// An insert, a staged load and a load file by file. Each keeps the rows that meet `condition`.
    fn methods(&self, condition: &str) -> [LoadMethod; 3] {
        let values = vec!["?::int".to_owned(), "?".to_owned()];
        let prefix = "insert into t values".to_owned();
        let files = self.folder.path().join("*.parquet").display().to_string();
        let staged = StagedLoad {
            prefix: prefix.clone(),
            values: values.clone(),
            opening: vec!["describe t".into()],
            closing: format!("insert into t from (select c0::int as id, c1 from '{files}') where {condition}"),
            tidying: vec!["analyze t".into()],
            ..StagedLoad::default()
        };
        let each_file = LoadMethod::InsertOrUpload {
            prefix: prefix.clone(),
            values: values.clone(),
            batch_rows: ROWS_PER_INSERT,
            before_file: "insert into t from (select col1::int as id, col2 from '".into(),
            after_file: format!("') where {condition}"),
        };
        [LoadMethod::Insert { prefix, values }, LoadMethod::Staged(staged), each_file]
    }

    fn load(&mut self, method: &LoadMethod, count: u64) -> Result<u64> {
        let column = |name: &str| json!({"name": name, "sql": name, "data_type": ""});
        let load = json!({"target": {"name": "t", "sql": "t"}, "columns": [column("id"), column("word")]});
        let (load, limits) =
            (serde_json::from_value(load).unwrap(), InsertLimits { bytes: 1 << 20, rows: ROWS_PER_INSERT });
        self.duckdb.run("delete from t", Fetch::Nothing).unwrap();
        self.sent.clear();
        let fill = |rows: &mut Rows<'_>| {
            (0..count).try_for_each(|id| rows.add([Some(&*id.to_string()), word(id).as_deref()].into_iter()))
        };
        Loader { load: &load, method, syntax: &Syntax::default(), limits, inserts: &Default::default() }
            .run(self, fill)
            .unwrap()
    }

    fn assert_loads(&mut self, method: &LoadMethod, count: u64, statements: &[&str]) {
        assert_eq!(self.load(method, count).unwrap(), count);
        assert_eq!(self.sent, statements);
        let row = |id| vec![Cell::Int(i128::from(id)), word(id).map_or(Cell::Null, Cell::Text)];
        assert_eq!(
            self.duckdb.run("from t order by id", Fetch::All).unwrap().rows,
            (0..count).map(row).collect::<Vec<_>>()
        );
    }
}

#[test]
fn rows_that_fit_one_statement_are_inserted_and_more_go_as_parquet() {
    let mut warehouse = Warehouse::new(Uploads::Taken, Some);
    let methods = warehouse.methods("true");
    for method in &methods {
        warehouse.assert_loads(method, 0, &[]);
        warehouse.assert_loads(method, ROWS_PER_INSERT, &["insert"]);
    }
    let [insert, staged, each_file] = methods;
    warehouse.assert_loads(&insert, 201, &["insert"; 3]);
    warehouse.assert_loads(&staged, 101, &["describe", "upload", "insert", "analyze"]);
    warehouse.assert_loads(&staged, 9000, &["describe", "upload", "insert", "analyze"]);
    warehouse.assert_loads(&each_file, 9000, &["upload", "insert"]);
}

#[test]
fn without_uploads_each_row_is_inserted_once() {
    for uploads in [Uploads::Nowhere, Uploads::Refused] {
        let mut warehouse = Warehouse::new(uploads, Some);
        let [_, staged, each_file] = warehouse.methods("true");
        warehouse.assert_loads(&staged, 201, &["describe", "insert", "insert", "insert", "analyze"]);
        warehouse.assert_loads(&each_file, 201, &["insert"; 3]);
    }
}

#[test]
fn the_method_of_another_transport_becomes_inserts() {
    let mut warehouse = Warehouse::new(Uploads::Nowhere, Some);
    warehouse.assert_loads(&LoadMethod::Stream { statement: "copy t from stdin".into() }, 101, &["insert"; 2]);
}

#[test]
fn a_lost_row_fails_the_load_whether_or_not_the_warehouse_counts() {
    let reports: [fn(u64) -> Option<u64>; 3] = [Some, |_| None, |_| Some(0)];
    for report in reports {
        let mut warehouse = Warehouse::new(Uploads::Taken, report);
        let [_, staged, each_file] = warehouse.methods("id <> 7");
        let ignoring = LoadMethod::Insert {
            prefix: "insert or ignore into t values".into(),
            values: vec!["coalesce(nullif(?, '150'), '7')".into(), "?".into()],
        };
        for method in [staged, each_file] {
            let error = warehouse.load(&method, 300).unwrap_err().to_string();
            assert!(error.contains("300 rows were sent to t, but the warehouse loaded 299"), "{error}");
        }
        warehouse.duckdb.run("create or replace temp table t (id int primary key, word text)", Fetch::Nothing).unwrap();
        let error = warehouse.load(&ignoring, 300).unwrap_err().to_string();
        assert!(error.contains("300 rows were sent to t, but the warehouse loaded 299"), "{error}");
    }
}

#[test]
fn a_doubled_row_fails_the_load() {
    let mut warehouse = Warehouse::new(Uploads::Taken, Some);
    let [_, staged, _] = warehouse.methods("true union all select 0, null");
    assert!(warehouse.load(&staged, 300).unwrap_err().to_string().contains("the warehouse loaded 301"));
}

#[test]
fn where_the_count_is_absent_or_takes_in_other_tables_the_table_decides() {
    let reports: [fn(u64) -> Option<u64>; 2] = [|_| None, |rows| Some(2 * rows)];
    for report in reports {
        let mut warehouse = Warehouse::new(Uploads::Taken, report);
        let [insert, ..] = warehouse.methods("true");
        warehouse.assert_loads(&insert, 5, &["insert", "select"]);
    }
}
