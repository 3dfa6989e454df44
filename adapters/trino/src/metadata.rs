//! What dbt calls a database is a catalog here, with an `information_schema` of its own. Every name is in lower case.

use rabbet_sdk::sql::{joined, literal, quoted};
use rabbet_sdk::{Metadata, Relation, Schema};

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Schemas { database } => format!("select schema_name from {}", view(database, "schemata")),
        Metadata::Relations { schemas } => for_each(schemas, relations),
        // As in dbt-trino, only a string and a decimal have their sizes apart from their type.
        Metadata::Columns { relation } => format!(
            r"select column_name, regexp_replace(data_type, '^(varchar|char|decimal)\(.*', '$1'),
  regexp_extract(data_type, '^(?:var)?char\((\d+)', 1), regexp_extract(data_type, '^decimal\((\d+)', 1),
  regexp_extract(data_type, '^decimal\(\d+, ?(\d+)', 1), data_type, is_nullable = 'NO'
from {} order by ordinal_position",
            rows_of(relation, "columns")
        ),
        Metadata::Catalog { schemas } => for_each(schemas, catalog) + "\norder by 2, 3, 7",
        Metadata::Grants { relation } => format!(
            "select grantee, lower(privilege_type) as privilege_type from {} and grantee <> current_user",
            rows_of(relation, "table_privileges")
        ),
        _ => return None,
    })
}

fn view(catalog: &Option<String>, name: &str) -> String {
    let catalog = catalog.as_deref().map(|name| format!("{}.", quoted(name.trim_matches('"')))).unwrap_or_default();
    format!("{catalog}information_schema.{name}")
}

fn stored(name: &str) -> String {
    literal(&name.trim_matches('"').to_lowercase())
}

pub fn rows_of(relation: &Relation, name: &str) -> String {
    let (schema, table) =
        (stored(relation.schema.as_deref().unwrap_or_default()), literal(&relation.name.to_lowercase()));
    format!("{} where table_schema = {schema} and table_name = {table}", view(&relation.database, name))
}

/// Only an equality on the catalog and the schema keeps the server from listing all that it can reach.
fn for_each(schemas: &[Schema], query: fn(&Schema, &str, &str) -> String) -> String {
    let of_schema = |schema: &Schema| {
        let (catalog, name) =
            (schema.database.as_deref().map_or("current_catalog".into(), stored), stored(&schema.name));
        query(schema, &name, &format!("catalog_name = {catalog} and schema_name = {name}"))
    };
    joined(schemas.iter().map(of_schema), "\nunion all\n")
}

fn relations(schema: &Schema, name: &str, is_here: &str) -> String {
    format!(
        "select t.table_catalog, t.table_name, t.table_schema,
  case when m.name is not null then 'materialized_view' when t.table_type = 'VIEW' then 'view' else 'table' end as kind
from {} as t
left join (select name from system.metadata.materialized_views where {is_here}) as m on m.name = t.table_name
where t.table_schema = {name}",
        view(&schema.database, "tables")
    )
}

fn catalog(schema: &Schema, name: &str, is_here: &str) -> String {
    let [tables, columns] = ["tables", "columns"].map(|name| view(&schema.database, name));
    format!(
        "select t.table_catalog as table_database, t.table_schema, t.table_name, t.table_type, d.comment as table_comment,
  c.column_name, c.ordinal_position as column_index, c.data_type as column_type, c.comment as column_comment,
  cast(null as varchar) as table_owner
from {tables} as t join {columns} as c on c.table_name = t.table_name
left join (select table_name, comment from system.metadata.table_comments where {is_here}) as d on d.table_name = t.table_name
where t.table_schema = {name} and c.table_schema = {name}"
    )
}
