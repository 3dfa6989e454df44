//! Queries on the `system` database. What dbt calls a schema is a database here, and a name has no third part.

use rabbet_sdk::sql::{commas, escaped_literal};
use rabbet_sdk::{Metadata, Relation, Schema};

const KIND: &str = "multiIf(t.engine = 'View', 'view', t.engine = 'MaterializedView', 'materialized_view', \
                    t.engine = 'Dictionary', 'dictionary', 'table')";

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Schemas { .. } => "select name from system.databases".into(),
        Metadata::Relations { schemas } => format!(
            "select {} as table_database, t.name as name, t.database as schema, {KIND} as type
from system.tables as t where t.database in ({})",
            asked_database(schemas),
            names(schemas)
        ),
        Metadata::Columns { relation } => columns(relation),
        Metadata::Indexes { relation } => sorting_key(relation),
        Metadata::Catalog { schemas } => catalog(schemas),
        Metadata::Grants { relation } => format!(
            "select coalesce(user_name, role_name) as grantee, toString(access_type) as privilege_type from system.grants
where {} and column is null and not is_partial_revoke and ifNull(user_name, '') != currentUser()",
            named(relation, "table")
        ),
        _ => return None,
    })
}

/// The condition that picks a relation from a system table, whose `column` holds its name.
pub fn named(relation: &Relation, column: &str) -> String {
    format!("database = {} and {column} = {}", database_of(relation), escaped_literal(&relation.name))
}

pub fn database_of(relation: &Relation) -> String {
    relation.schema.as_deref().map_or("currentDatabase()".into(), escaped_literal)
}

fn names(schemas: &[Schema]) -> String {
    commas(schemas.iter().map(|schema| escaped_literal(&schema.name)))
}

/// A project may give its relations a `database`, which no SQL uses. Each row goes back under the one that it asked for.
fn asked_database(schemas: &[Schema]) -> String {
    let database = |schema: &Schema| schema.database.as_deref().map_or("null".into(), escaped_literal);
    let pairs =
        commas(schemas.iter().map(|schema| format!("({}, {})", database(schema), escaped_literal(&schema.name))));
    let typed = format!("cast([{pairs}] as Array(Tuple(Nullable(String), String)))");
    format!("arrayJoin(arrayFilter(asked -> asked.2 = t.database, {typed})).1")
}

fn columns(relation: &Relation) -> String {
    format!(
        r"with replaceRegexpOne(replaceRegexpOne(type, '^LowCardinality\\((.*)\\)$', '\\1'), '^Nullable\\((.*)\\)$', '\\1') as bare
select name, if(bare like 'Decimal(%', 'Decimal', bare) as data_type, null as size, numeric_precision, numeric_scale, type
from system.columns where {} order by position",
        named(relation, "table")
    )
}

/// A replacing table's sorting key counts as unique. It settles conflicts only if the table has one partition, since
/// across partitions the engine does not know which row came last.
fn sorting_key(relation: &Relation) -> String {
    format!(
        "select if(create_table_query like '%CONSTRAINT rabbet_key %', 'rabbet_key', 'sorting_key') as index_name,
  engine like '%ReplacingMergeTree' as is_unique, engine,
  replaceRegexpAll(arrayJoin(splitByString(', ', sorting_key)), '^[(`]+|[`)]+$', '') as column_name,
  is_unique and partition_key = '' as arbitrates
from system.tables where {}",
        named(relation, "name")
    )
}

fn catalog(schemas: &[Schema]) -> String {
    format!(
        "select {} as table_database, t.database as table_schema, t.name as table_name, {KIND} as table_type,
  nullIf(t.comment, '') as table_comment, c.name as column_name, c.position as column_index, c.type as column_type,
  nullIf(c.comment, '') as column_comment, null as table_owner
from (select database, name, engine, comment from system.tables where database in ({names})) as t
join (select * from system.columns where database in ({names})) as c on c.database = t.database and c.table = t.name
order by table_schema, table_name, column_index",
        asked_database(schemas),
        names = names(schemas),
    )
}
