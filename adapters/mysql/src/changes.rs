//! Change tokens for InnoDB tables.
//!
//! `update_time` alone proves nothing. A truncation can leave it alone, so the table's id joins it. It counts whole
//! seconds, and MariaDB stamps it with a transaction's start, so it holds only once its second is over and no
//! transaction of that second is open. Where it cannot be trusted at all, the token is a digest of the rows.

use std::collections::BTreeSet;

use rabbet_sdk::changes::read_rows;
use rabbet_sdk::rows::from_row;
use rabbet_sdk::sql::{backticked, commas, joined};
use rabbet_sdk::{Answer, Finding, Inquiry, Relation, Token};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::literal;

/// InnoDB prints its times in the system's zone. It shows this list from a cache, so a transaction is begun here:
/// the latest start in the list then tells how fresh it is.
const TRANSACTIONS: &str = "set @rabbet_zone = @@session.time_zone, session time_zone = 'SYSTEM';
start transaction with consistent snapshot;
select unix_timestamp(trx_started) from information_schema.innodb_trx";
/// MariaDB forgets `update_time` when it restarts, and when it drops a closed table from a full dictionary cache.
const MEMORY: &str = "select @@table_definition_cache, group_concat(
  if(variable_name = 'UPTIME', unix_timestamp() - variable_value, variable_value) order by variable_name)
from information_schema.global_status where variable_name in ('UPTIME', 'COM_FLUSH', 'TABLE_OPEN_CACHE_OVERFLOWS')";

#[derive(Deserialize)]
struct Table {
    schema: String,
    name: String,
    kind: String,
    engine: Option<String>,
    updated: Option<Seconds>,
    created: Option<Seconds>,
    options: Option<String>,
    lower_case_table_names: u8,
}

#[derive(Deserialize)]
struct Column {
    schema: String,
    table: String,
    name: String,
    data_type: String,
    _whole_type: IgnoredAny,
    _collation: IgnoredAny,
    extra: Option<String>,
}

#[derive(Deserialize)]
struct View {
    schema: String,
    name: String,
    definition: Option<String>,
}

#[derive(Deserialize)]
struct Transaction {
    started: Seconds,
}

/// The start of a row of InnoDB's dictionary, whose other columns differ between servers.
#[derive(Deserialize)]
struct DictionaryEntry {
    _id: IgnoredAny,
    name: String,
}

/// The answer to [`MEMORY`].
#[derive(Deserialize)]
struct Memory {
    cache_size: u64,
    counters: String,
}

/// Since 1970, less any fraction.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Seconds(i64);

impl TryFrom<String> for Seconds {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.split('.').next().unwrap_or_default().parse().map(Self)
    }
}

type Row = Vec<Option<String>>;

struct Catalog<'a> {
    tables: Vec<Table>,
    /// Each with its whole row, all of which goes into a token.
    columns: Vec<(Column, &'a Row)>,
    views: Vec<View>,
}

impl<'a> Catalog<'a> {
    fn read(tables: &Answer, columns: &'a Answer, views: &Answer) -> Result<Self, Token> {
        Ok(Self {
            tables: read_rows(tables)?,
            columns: read_rows(columns)?.into_iter().zip(&columns.rows).collect(),
            views: read_rows(views)?,
        })
    }
}

pub fn tokens(inquiry: &Inquiry) -> Finding {
    let (tables, columns, views, clock) = match &inquiry.answers[..] {
        [] => return Finding::Ask { queries: queries(inquiry, is_mariadb(inquiry)) },
        [tables, columns, views] => (tables, columns, views, None),
        [transactions, _, tables, columns, views, ids, _, memory @ ..] => {
            (tables, columns, views, Clock::read(transactions, ids, memory.first()))
        }
        _ => return Finding::Tokens { tokens: Vec::new() },
    };
    let catalog = Catalog::read(tables, columns, views);
    let token = |relation| match &catalog {
        Ok(catalog) => token(relation, catalog, clock.as_ref()),
        Err(doubt) => doubt.clone(),
    };
    Finding::Tokens { tokens: inquiry.relations.iter().map(token).collect() }
}

fn queries(inquiry: &Inquiry, is_mariadb: bool) -> Vec<String> {
    let schemas: BTreeSet<_> = inquiry.relations.iter().map(schema_of).collect();
    let listing = |fields: &str, view: &str| listing(&inquiry.relations, fields, view, ["table_schema", "table_name"]);
    let times = "unix_timestamp(update_time), unix_timestamp(create_time)";
    let catalog = [
        listing(&format!("table_type, engine, {times}, create_options, @@lower_case_table_names"), "tables"),
        listing("column_name, data_type, column_type, collation_name, extra, ordinal_position", "columns")
            + "\norder by 8",
        listing("view_definition", "views"),
    ];
    if inquiry.after_writes || inquiry.in_transaction {
        return catalog.into();
    }
    let (fresh, ids) = match is_mariadb {
        true => ("commit", "innodb_sys_tables"),
        false => ("commit; set session information_schema_stats_expiry = 0", "innodb_tables"),
    };
    let ids = format!(
        "select * from (select t.*, count(*) over () as total from information_schema.{ids} t) as held
where substring_index(name, '/', 1) in ({})",
        commas(schemas.into_iter().map(literal))
    );
    let closing = [ids, "set session time_zone = @rabbet_zone".into()];
    let opening = [TRANSACTIONS, fresh].map(String::from);
    opening.into_iter().chain(catalog).chain(closing).chain(is_mariadb.then(|| MEMORY.into())).collect()
}

/// These relations' rows in a view of `information_schema`, which names each by the two columns that come first.
pub fn listing(relations: &[Relation], fields: &str, view: &str, [schema_column, name_column]: [&str; 2]) -> String {
    let in_schema = |schema: &str| {
        let names = relations.iter().filter(|it| schema_of(it) == schema).map(|it| literal(&it.name));
        format!(
            "select {schema_column}, {name_column}, {fields} from information_schema.{view}
where {schema_column} = {} and {name_column} in ({})",
            literal(schema),
            commas(names)
        )
    };
    joined(relations.iter().map(schema_of).collect::<BTreeSet<_>>().into_iter().map(in_schema), "\nunion all\n")
}

/// The tokens that a scan gives, from the answers to an inquiry that also read InnoDB's clock.
pub fn scan_tokens(inquiry: &Inquiry) -> Vec<Token> {
    let answers = inquiry.answers.get(2..5).unwrap_or(&inquiry.answers).to_vec();
    match tokens(&Inquiry { answers, ..inquiry.clone() }) {
        Finding::Tokens { tokens } => tokens,
        _ => Vec::new(),
    }
}

pub fn is_mariadb(inquiry: &Inquiry) -> bool {
    inquiry.server.get("server_version").is_some_and(|version| version.contains("MariaDB"))
}

fn schema_of(relation: &Relation) -> &str {
    relation.schema.as_deref().unwrap_or_default()
}

fn token(relation: &Relation, catalog: &Catalog, clock: Option<&Clock>) -> Token {
    let is_asked = |table: &&Table| {
        let ignores_case = table.lower_case_table_names != 0;
        let same = |held: &str, asked: &str| held == asked || (ignores_case && held.eq_ignore_ascii_case(asked));
        same(&table.schema, schema_of(relation)) && same(&table.name, &relation.name)
    };
    let Some(table) = catalog.tables.iter().find(is_asked) else { return Token::Absent };
    let is_own = |schema: &str, name: &str| schema == table.schema && name == table.name;
    let own_columns = catalog.columns.iter().filter(|(column, _)| is_own(&column.schema, &column.table));
    let (columns, rows): (Vec<&Column>, Vec<&Row>) = own_columns.map(|(column, row)| (column, *row)).unzip();
    match (table.kind.as_str(), table.engine.as_deref().unwrap_or_default()) {
        ("VIEW", _) => {
            let view = catalog.views.iter().find(|view| is_own(&view.schema, &view.name));
            match view.and_then(|view| view.definition.as_deref()) {
                None | Some("") => Token::unknown("it is a view"),
                Some(definition) => Token::View { definition: definition.to_owned() },
            }
        }
        ("BASE TABLE" | "SYSTEM VERSIONED", "InnoDB") if !columns.is_empty() => {
            // A virtual column may read the clock. A partitioned table shows only its latest partition's time.
            let has_virtual = columns.iter().flat_map(|column| &column.extra).any(|extra| extra.contains("VIRTUAL"));
            let is_partitioned = table.options.as_ref().is_some_and(|options| options.contains("partitioned"));
            let clock = clock.filter(|_| !has_virtual && !is_partitioned);
            let facts = format!("{rows:?}");
            clock.and_then(|clock| clock.token(table, &facts)).unwrap_or_else(|| scan(table, &columns, facts))
        }
        (_, engine) => Token::unknown(format!("its engine is {engine}, which keeps no proof of changes")),
    }
}

/// What is known of InnoDB's memory. Reading it needs the `PROCESS` privilege.
struct Clock<'a> {
    /// The second in which each open transaction began.
    starts: Vec<i64>,
    ids: &'a [Row],
    /// Moves whenever an `update_time` may have been forgotten. None if that can happen unseen.
    memory: Option<String>,
}

impl<'a> Clock<'a> {
    fn read(transactions: &Answer, ids: &'a Answer, memory: Option<&Answer>) -> Option<Self> {
        let starts = read_rows::<Transaction>(transactions).ok()?.iter().map(|it| it.started.0).collect();
        // Each row of the dictionary ends with the number of tables on the server.
        let tables: u64 = ids.rows.first()?.last()?.as_deref()?.parse().ok()?;
        let memory = memory.and_then(|answer| read_rows::<Memory>(answer).ok()?.pop());
        let memory = memory.filter(|memory| tables <= memory.cache_size).map(|memory| memory.counters);
        Some(Self { starts, ids: &ids.rows, memory })
    }

    /// None if only the rows can tell.
    fn token(&self, table: &Table, columns: &str) -> Option<Token> {
        let name = format!("{}/{}", table.schema, table.name);
        let is_own = |row: &&Row| from_row(row).is_ok_and(|entry: DictionaryEntry| entry.name == name);
        let (_total, id) = self.ids.iter().find(is_own)?.split_last()?;
        let (updated, Seconds(created)) = (table.updated.map(|Seconds(updated)| updated), table.created?);
        let memory = if updated.is_some() { "" } else { self.memory.as_deref()? };
        let latest = updated.unwrap_or(created).max(created);
        Some(if self.starts.iter().all(|start| *start <= latest) {
            Token::unknown("it may have been written within the last second")
        } else if updated.is_some_and(|updated| self.starts.contains(&updated)) {
            Token::unknown("a transaction as old as its last write is still open")
        } else {
            Token::Rows { value: format!("{id:?} {updated:?} {created} {memory} {columns}"), modified_at: updated }
        })
    }
}

fn scan(table: &Table, columns: &[&Column], facts: String) -> Token {
    let digest = crate::digests::of_columns(columns.iter().map(|column| (&*column.name, &*column.data_type)));
    let name = format!("{}.{}", backticked(&table.schema), backticked(&table.name));
    Token::Scan {
        facts,
        sql: format!("select count(*), {digest} from {name}"),
        opening: "set transaction isolation level repeatable read; start transaction read only".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The token of a table whose `update_time` is given as this.
    fn token_with(updated: &str) -> Token {
        let answer = |row: &str| Answer { rows: vec![row.split(',').map(|it| Some(it.into())).collect()], error: None };
        let answers = vec![
            answer("300"),
            Answer::default(),
            answer(&format!("shop,orders,BASE TABLE,InnoDB,{updated},100,,0")),
            answer("shop,orders,id,int,int(11),,,1"),
            Answer::default(),
            answer("7,shop/orders,1"),
            Answer::default(),
            answer("400,0"),
        ];
        let relations = vec![Relation { schema: Some("shop".into()), name: "orders".into(), ..Relation::default() }];
        match tokens(&Inquiry { relations, answers, ..Inquiry::default() }) {
            Finding::Tokens { mut tokens } => tokens.remove(0),
            _ => panic!("all is answered"),
        }
    }

    #[test]
    fn a_time_that_cannot_be_read_does_not_pass_for_never_written() {
        assert!(matches!(token_with("200.000000"), Token::Rows { modified_at: Some(200), .. }));
        assert!(matches!(token_with("noon"), Token::Unknown { reason } if reason.contains("`updated`")));
    }
}
