//! Change tokens. DuckDB keeps no record of writes, so the token is a digest of the rows themselves.

use rabbet_sdk::changes::{from_one_query, typed};
use rabbet_sdk::sql::{commas, literal};
use rabbet_sdk::{Finding, Inquiry, Relation, TableScan, Token, serde_json};
use serde::Deserialize;

use crate::digests;

#[derive(Deserialize)]
struct TableFacts {
    kind: Kind,
    definition: Option<String>,
    /// As JSON.
    columns: Option<String>,
}

/// For a table, the type of its database.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    View,
    DuckDb,
    #[serde(other)]
    External,
}

pub fn tokens(inquiry: &Inquiry) -> Finding {
    from_one_query(inquiry, catalog, typed(token))
}

fn token(relation: &Relation, facts: TableFacts) -> Token {
    match (facts.kind, facts.definition) {
        (Kind::External, _) => Token::unknown("it is an external table"),
        (_, None) => Token::unknown("its definition is hidden"),
        (Kind::View, Some(definition)) => Token::View { definition },
        (Kind::DuckDb, Some(definition)) => match facts.columns.and_then(|columns| scan(relation, &columns)) {
            Some(sql) => Token::Scan { sql, facts: definition, opening: "begin".into() },
            None => Token::unknown("its columns are hidden"),
        },
    }
}

/// Order counts, since DuckDB keeps it and queries such as `row_number() over ()` rely on it.
fn scan(relation: &Relation, columns: &str) -> Option<String> {
    let columns = serde_json::from_str(columns).ok()?;
    digests::query(&TableScan { relation: relation.clone(), columns, is_ordered: true, sets: Vec::new() })
}

fn catalog(relations: &[Relation]) -> String {
    let aggregates = "max(kind), if(count(sql) = 1, max(sql), null),
  to_json(list([column_name, data_type] order by column_index) filter (column_index is not null))::varchar";
    let held = "
  select database_name, schema_name, table_name as name, d.type as kind, sql
  from duckdb_tables() join duckdb_databases() d using (database_name)
  union all by name
  select database_name, schema_name, view_name as name, 'view' as kind, sql from duckdb_views() where not internal
  union all by name
  select database_name, schema_name, table_name as name, column_index, column_name, data_type
  from duckdb_columns() where not internal";
    for_each(relations, aggregates, held)
}

/// A row for each relation that has any in `held`, with its `place` and then these aggregates of them.
pub fn for_each(relations: &[Relation], aggregates: &str, held: &str) -> String {
    let parts = |relation: &Relation| {
        let database = relation.database.as_deref().map_or("current_database()".into(), literal);
        [database, literal(relation.schema.as_deref().unwrap_or_default()), literal(&relation.name)]
    };
    let is_named = |[database, schema, name]: [String; 3]| {
        format!(
            "lower(held.database_name) = lower({database}) and lower(held.schema_name) = lower({schema})
  and lower(held.name) = lower({name})"
        )
    };
    // Each build asks about its own table, and a join would double the cost.
    if let [only] = relations {
        let is_asked = is_named(parts(only));
        return format!(
            "select 0 as place, {aggregates}\nfrom ({held}\n) as held\nwhere {is_asked}\nhaving count(*) > 0"
        );
    }
    let rows = commas(relations.iter().enumerate().map(|(place, it)| format!("({place}, {})", commas(parts(it)))));
    format!(
        "select asked.place, {aggregates}
from (values {rows}) as asked (place, database_name, schema_name, name)
join ({held}
) as held on {}
group by asked.place",
        is_named(["database_name", "schema_name", "name"].map(|part| format!("asked.{part}")))
    )
}
