//! Change tokens. DuckDB keeps no record of writes, so the token is a digest of the rows themselves.

use rabbet_sdk::changes::{cell, from_one_query};
use rabbet_sdk::sql::{commas, literal};
use rabbet_sdk::{Finding, Inquiry, Relation, Token};

pub fn tokens(inquiry: &Inquiry) -> Finding {
    from_one_query(inquiry, catalog, token)
}

fn token(relation: &Relation, row: &[Option<String>]) -> Token {
    let definition = cell(row, 2).to_owned();
    match cell(row, 1) {
        "view" => Token::View { definition },
        "duckdb" => Token::Scan { sql: scan(relation, &definition), facts: definition, opening: "begin".into() },
        _ => Token::unknown("it is an external table"),
    }
}

/// `hash()` would not do: it takes some values that differ for equal, and mixes a row's columns weakly.
/// Order counts, since DuckDB keeps it and queries such as `row_number() over ()` rely on it.
fn scan(relation: &Relation, definition: &str) -> String {
    let row = "struct_pack(*columns(*))";
    // The table's definition gives the type of any other value. A sort key holds it for these.
    let has_own_types = definition.contains("UNION(") || definition.contains("VARIANT");
    let types =
        if has_own_types { format!(" || hex(create_sort_key({row}, 'asc nulls last'))") } else { String::new() };
    format!(
        "select count(*), cast(bit_xor(digest) as varchar) from (
  select md5_number(row_number() over () || cast({row} as varchar){types}) as digest from {relation}
)"
    )
}

fn catalog(relations: &[Relation]) -> String {
    format!(
        "select asked.place, held.kind, held.sql
from {}
join (
  select database_name, schema_name, table_name as name, d.type as kind, sql
  from duckdb_tables() join duckdb_databases() d using (database_name)
  union all
  select database_name, schema_name, view_name, 'view', sql from duckdb_views() where not internal
) as held on {IS_ASKED}",
        asked(relations)
    )
}

/// Joins the rows of [`asked`] to those of a catalog named `held`.
pub const IS_ASKED: &str = "lower(held.database_name) = lower(asked.database_name)
  and lower(held.schema_name) = lower(asked.schema_name) and lower(held.name) = lower(asked.name)";

pub fn asked(relations: &[Relation]) -> String {
    let named = |(place, relation): (usize, &Relation)| {
        let database = relation.database.as_deref().map_or("current_database()".into(), literal);
        let schema = literal(relation.schema.as_deref().unwrap_or_default());
        format!("({place}, {database}, {schema}, {})", literal(&relation.name))
    };
    let rows = commas(relations.iter().enumerate().map(named));
    format!("(values {rows}) as asked (place, database_name, schema_name, name)")
}
