//! What dbt calls a database is a catalog here, and its schema a database. Each catalog has an `information_schema`.

use rabbet_sdk::sql::{backticked, escaped_literal, joined};
use rabbet_sdk::{Metadata, Relation, Schema};

const KIND: &str = "if(t.table_type = 'VIEW', 'view', 'table')";

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Schemas { database } => format!("select schema_name from {}", view(database, "schemata")),
        // `information_schema` gives MySQL's names for some types, which would not make the same column again.
        Metadata::Columns { relation } => format!("describe {relation}"),
        Metadata::Indexes { relation } => format!(
            "select 'table_key', column_key = 'UNI', column_key, column_name, column_key = 'UNI'
from {} and column_key <> '' order by ordinal_position",
            rows_of(relation, "columns")
        ),
        Metadata::Catalog { schemas } => for_each(schemas, catalog) + "\norder by 2, 3, 7",
        Metadata::Grants { relation } => format!(
            r"select replace(replace(grantee, '@\'%\'', ''), '\'', '') as grantee,
  lower(replace(privilege_type, ' ', '_')) as privilege_type
from {} and grantee <> current_user()",
            rows_of(relation, "table_privileges")
        ),
        _ => return None,
    })
}

fn view(catalog: &Option<String>, name: &str) -> String {
    let catalog = catalog.as_deref().map(|name| format!("{}.", backticked(name.trim_matches('`')))).unwrap_or_default();
    format!("{catalog}information_schema.{name}")
}

fn rows_of(relation: &Relation, name: &str) -> String {
    let (schema, table) =
        (escaped_literal(relation.schema.as_deref().unwrap_or_default()), escaped_literal(&relation.name));
    format!("{} where table_schema = {schema} and table_name = {table}", view(&relation.database, name))
}

/// Only an equality on the schema keeps the server from listing every table that it has.
fn for_each(schemas: &[Schema], query: fn(&Schema, &str) -> String) -> String {
    let database = |schema: &Schema| schema.database.as_deref().map_or("cast(null as char)".into(), escaped_literal);
    joined(schemas.iter().map(|schema| query(schema, &database(schema))), "\nunion all\n")
}

fn catalog(schema: &Schema, database: &str) -> String {
    let [tables, columns] = ["tables", "columns"].map(|name| view(&schema.database, name));
    format!(
        "select {database} as table_database, t.table_schema as table_schema, t.table_name as table_name,
  {KIND} as table_type, nullif(t.table_comment, '') as table_comment, c.column_name as column_name,
  c.ordinal_position as column_index, c.column_type as column_type, nullif(c.column_comment, '') as column_comment,
  cast(null as char) as table_owner
from {tables} as t join {columns} as c on c.table_name = t.table_name
where t.table_schema = {0} and c.table_schema = {0}",
        escaped_literal(&schema.name)
    )
}
