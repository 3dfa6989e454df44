//! The call `storage_digest`.
#![cfg(unix)]

use std::collections::HashMap;

use rabbet_contract::ServiceCall;

use super::*;

/// A file that is there before it is opened, as on any run but the first.
fn opened(folder: &Path) -> Box<dyn Connection> {
    let slots = json!({"path": folder.join("db.duckdb")});
    drop(connect(slots.clone()));
    connect(slots)
}

fn digest(db: &mut Box<dyn Connection>, name: &str, columns: usize) -> Option<String> {
    let call = ServiceCall::new("storage_digest").with("database", "db").with("schema", "main").with("name", name);
    db.call(&call.with("columns", columns)).unwrap().pop().map(|it| it.to_string())
}

/// Each change leaves the statistics as they were, and freed blocks come back, so only the bytes tell.
#[test]
fn an_equal_digest_means_equal_rows() {
    let folder = tempfile::tempdir().unwrap();
    let mut db = opened(folder.path());
    let fill = "create or replace table t (id int, n int, same double, long text, packed text using compression zstd);
        insert into t select i, i % 7, 1.5, if(i = 3, repeat('x', 600000), 'x'), if(i < 40, repeat(md5(i::text), 900), '')
        from range(2000) as r (i)";
    db.exec(fill);
    let mut seen = HashMap::new();
    for step in 0..60 {
        let value = step * 7 % 3;
        db.exec(&match step % 6 {
            0 => format!("update t set n = {value} + {step} % 4 where id = 5"),
            1 => format!("update t set long = repeat('x', 599999) || '{step}'[-1] where id = 3"),
            2 => format!("update t set packed = left(packed, -1) || '{step}'[-1] where id = 39"),
            3 => format!("update t set same = {step}"),
            4 => format!("{fill}; checkpoint; delete from t where id = 100 + {step}"),
            _ => "select 1".to_owned(),
        });
        db.exec("checkpoint");
        let rows = db.cell("select md5(string_agg(t::text)) from t");
        assert_eq!(seen.entry(digest(&mut db, "t", 5).unwrap()).or_insert(rows.clone()), &rows, "at step {step}");
    }
    assert_eq!(seen.len(), 50);
}

#[test]
fn a_digest_outlasts_the_connection_and_writes_to_other_tables() {
    let folder = tempfile::tempdir().unwrap();
    let mut db = opened(folder.path());
    db.exec(r#"create table "it's.""odd" as select i from range(9000) as r (i); checkpoint"#);
    let before = digest(&mut db, "it's.\"odd", 1).unwrap();
    db.exec("create table other as select 1 as id; checkpoint");
    drop(db);
    assert_eq!(digest(&mut opened(folder.path()), "it's.\"odd", 1), Some(before));
}

#[test]
fn a_table_that_is_not_wholly_in_its_blocks_has_no_digest() {
    let folder = tempfile::tempdir().unwrap();
    let mut db = opened(folder.path());
    db.exec(
        "create table updated as select 1 as id; create table added as select 1 as id; create table plain as select 1 as id;
         create table nested as select [1] as ids; create table shadowed as select 1 as rowid;
         create table generated (id int, twice as (id * 2)); insert into generated values (1);
         checkpoint; update updated set id = 2; insert into added values (2)",
    );
    for (name, columns) in [("updated", 1), ("added", 1), ("nested", 1), ("shadowed", 1), ("generated", 2), ("gone", 1)]
    {
        assert_eq!(digest(&mut db, name, columns), None, "{name}");
    }
    let before = digest(&mut db, "plain", 1).unwrap();
    db.exec("begin; insert into plain values (2)");
    assert_eq!(digest(&mut db, "plain", 1), None);
    db.exec("rollback; delete from plain");
    assert_ne!(digest(&mut db, "plain", 1), Some(before));
}

#[test]
fn a_file_that_has_taken_the_databases_name_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let (mut db, path) = (opened(folder.path()), folder.path().join("db.duckdb"));
    db.exec("create table t as select 1 as id; checkpoint");
    assert!(digest(&mut db, "t", 1).is_some());
    fs::rename(&path, folder.path().join("moved")).unwrap();
    fs::write(&path, "another").unwrap();
    assert_eq!(digest(&mut db, "t", 1), None);
}
