//! Queries on Unity Catalog's `information_schema`, which holds names in lower case.
//!
//! It knows nothing of `hive_metastore`. No one query lists that catalog, so the adapter's macros do.

use rabbet_sdk::sql::{backticked, escaped_literal, joined};
use rabbet_sdk::{Metadata, Schema};

pub const INFORMATION: &str = "`system`.`information_schema`";

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Schemas { database: Some(catalog) } => format!("show schemas in {}", backticked(catalog)),
        Metadata::Schemas { database: None } => "show schemas".into(),
        Metadata::Relations { schemas } => relations(&among(schemas)?),
        Metadata::Columns { relation } => format!("describe table {relation}"),
        Metadata::Catalog { schemas } => catalog(&among(schemas)?),
        _ => return None,
    })
}

/// A condition on `table_catalog` and `table_schema`. None outside Unity Catalog.
pub fn in_schema(catalog: Option<&str>, schema: &str) -> Option<String> {
    let catalog = catalog.map(str::to_lowercase).filter(|name| name != "hive_metastore")?;
    Some(format!(
        "table_catalog = {} and table_schema = {}",
        escaped_literal(&catalog),
        escaped_literal(&schema.to_lowercase())
    ))
}

fn among(schemas: &[Schema]) -> Option<String> {
    let each = schemas.iter().map(|schema| Some(format!("({})", in_schema(schema.database.as_deref(), &schema.name)?)));
    Some(joined(each.collect::<Option<Vec<_>>>()?, " or "))
}

/// A streaming table takes no batch and no seed, so it must not pass for a table.
fn relations(among: &str) -> String {
    format!(
        "select table_catalog, table_name, table_schema,
  case when table_type in ('VIEW', 'METRIC_VIEW') then 'view'
    when table_type in ('MATERIALIZED_VIEW', 'STREAMING_TABLE') then lower(table_type) else 'table' end as kind,
  lower(data_source_format) as format
from {INFORMATION}.`tables` where {among}"
    )
}

fn catalog(among: &str) -> String {
    format!(
        "select table_catalog as table_database, table_schema, table_name, lower(t.table_type) as table_type,
  t.comment as table_comment, c.column_name, c.ordinal_position as column_index,
  lower(c.full_data_type) as column_type, c.comment as column_comment, t.table_owner
from (select * from {INFORMATION}.`tables` where {among}) as t
join (select * from {INFORMATION}.`columns` where {among}) as c using (table_catalog, table_schema, table_name)
order by table_schema, table_name, column_index"
    )
}
