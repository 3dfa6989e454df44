//! What the warehouse holds. Each database has its own `information_schema`, and is named as it is stored.
//!
//! A query on that needs a running warehouse, so the macros list schemas and relations with `show`.

use std::collections::BTreeMap;

use rabbet_sdk::sql::{commas, escaped_literal, joined, quoted};
use rabbet_sdk::{Metadata, Schema};

/// Each has an id, a label, a description and its SQL.
const STATISTICS: [[&str; 4]; 4] = [
    ["clustering_key", "Clustering Key", "What the table is clustered by", "t.clustering_key"],
    ["row_count", "Row Count", "About how many rows the table has", "t.row_count"],
    ["bytes", "Approximate Size", "About how many bytes the table takes", "t.bytes"],
    ["last_modified", "Last Modified", "When the table last changed", LAST_MODIFIED],
];
const LAST_MODIFIED: &str = "iff(t.table_type = 'BASE TABLE', to_varchar(convert_timezone('UTC', t.last_altered), 'YYYY-MM-DD HH24:MI') || 'UTC', null)";

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Catalog { schemas } => in_each_database(schemas) + "\norder by 1, 2, 3, 7",
        Metadata::Columns { relation } => format!("describe table {relation}"),
        Metadata::Grants { relation } => format!("show grants on {relation}"),
        _ => return None,
    })
}

pub fn catalog_of(database: Option<&str>) -> String {
    format!("{}information_schema", database.map(|name| quoted(name) + ".").unwrap_or_default())
}

/// Schemas are matched as given and in both plain cases. A function on the column would make Snowflake read all.
fn in_each_database(schemas: &[Schema]) -> String {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for Schema { database, name } in schemas {
        let mut spellings = vec![name.to_uppercase(), name.clone(), name.to_lowercase()];
        spellings.dedup();
        names.entry(database.as_deref()).or_default().extend(spellings.iter().map(|name| escaped_literal(name)));
    }
    joined(names.iter().map(|(database, names)| catalog(&catalog_of(*database), &commas(names))), "\nunion all\n")
}

fn catalog(catalog: &str, schemas: &str) -> String {
    let statistic = |[id, label, description, value]: [&str; 4]| {
        format!(
            r#"
  '{label}' as "stats:{id}:label", {value} as "stats:{id}:value",
  '{description}' as "stats:{id}:description", {value} is not null as "stats:{id}:include""#
        )
    };
    format!(
        r#"select t.table_catalog as "table_database", t.table_schema as "table_schema", t.table_name as "table_name",
  iff(t.is_dynamic = 'YES', 'DYNAMIC TABLE', t.table_type) as "table_type", t.comment as "table_comment",
  c.column_name as "column_name", c.ordinal_position as "column_index", c.data_type as "column_type",
  c.comment as "column_comment", t.table_owner as "table_owner",{}
from {catalog}.tables as t
join {catalog}.columns as c on c.table_schema = t.table_schema and c.table_name = t.table_name
where t.table_schema in ({schemas}) and c.table_schema in ({schemas})"#,
        joined(STATISTICS.map(statistic), ",")
    )
}
