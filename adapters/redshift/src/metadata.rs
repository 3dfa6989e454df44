//! Only the `svv` views know of late-binding views, external tables and other databases.
//!
//! These queries run on the leader node alone, which cannot join them with a table of the user's.

use rabbet_sdk::sql::{commas, escaped_literal};
use rabbet_sdk::{Metadata, Relation, Schema};

const COLUMN_FACTS: &str = "column_name, data_type, character_maximum_length, numeric_precision, numeric_scale";

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Schemas { database } => format!(
            "select nspname::varchar from pg_namespace where current_database() = {0}
union select schema_name from svv_all_schemas where current_database() <> {0} and database_name = {0}",
            catalog(database)
        ),
        Metadata::Relations { schemas } => relations(schemas),
        Metadata::Dependents { schemas } => format!(
            "select distinct view_schema.nspname, viewer.relname, read_schema.nspname, viewed.relname
from pg_depend as link
join pg_rewrite as rule on rule.oid = link.objid
join pg_class as viewer on viewer.oid = rule.ev_class
join pg_class as viewed on viewed.oid = link.refobjid
join pg_namespace as view_schema on view_schema.oid = viewer.relnamespace
join pg_namespace as read_schema on read_schema.oid = viewed.relnamespace
where viewer.oid <> viewed.oid and {}",
            among("current_database()", "read_schema.nspname", schemas)
        ),
        Metadata::Columns { relation } => columns(relation),
        Metadata::Catalog { schemas } => format!(
            "select c.table_catalog as table_database, c.table_schema, c.table_name, t.table_type, t.remarks as table_comment,
  c.column_name, c.ordinal_position as column_index, c.data_type as column_type, c.remarks as column_comment,
  null::varchar as table_owner
from svv_columns as c join svv_tables as t on t.table_schema = c.table_schema and t.table_name = c.table_name
where {}
union all
select c.database_name, c.schema_name, c.table_name, t.table_type, t.remarks, c.column_name, c.ordinal_position,
  c.data_type, c.remarks, null::varchar
from svv_all_columns as c
join svv_all_tables as t on t.database_name = c.database_name and t.schema_name = c.schema_name and t.table_name = c.table_name
where c.database_name <> current_database() and {}
order by 2, 3, 7",
            among("c.table_catalog", "c.table_schema", schemas),
            among("c.database_name", "c.schema_name", schemas)
        ),
        Metadata::Grants { relation } => format!(
            "select identity_name as grantee, lower(privilege_type) as privilege_type, identity_type from svv_relation_privileges
where namespace_name = {} and relation_name = {} and not (identity_type = 'user' and identity_name = current_user)",
            stored(relation.schema.as_deref().unwrap_or_default()),
            stored(&relation.name)
        ),
        _ => return None,
    })
}

/// A cluster folds even a quoted name, unless `enable_case_sensitive_identifier` is on.
fn stored(name: &str) -> String {
    escaped_literal(&name.to_lowercase())
}

fn catalog(database: &Option<String>) -> String {
    database.as_deref().map_or("current_database()".into(), |name| stored(name.trim_matches('"')))
}

fn among(database: &str, schema: &str, schemas: &[Schema]) -> String {
    let one = |it: &Schema| {
        format!("lower({database}) = {} and lower({schema}) = {}", catalog(&it.database), stored(&it.name))
    };
    format!("({})", schemas.iter().map(one).collect::<Vec<_>>().join(" or "))
}

/// A materialized view is a view of a hidden table, whose definition says what it is.
fn relations(schemas: &[Schema]) -> String {
    let here = among("current_database()", "n.nspname", schemas);
    format!(
        "select current_database()::varchar, c.relname::varchar, n.nspname::varchar,
  case when c.relkind = 'r' then 'table' when v.definition ilike 'create materialized view%' then 'materialized_view' else 'view' end
from pg_class as c join pg_namespace as n on n.oid = c.relnamespace
left join pg_views as v on v.schemaname = n.nspname and v.viewname = c.relname
where (c.relkind = 'r' or v.viewname is not null) and left(c.relname, 8) <> 'mv_tbl__' and {here}
union
select current_database()::varchar, p.proname::varchar, n.nspname::varchar, 'function'
from pg_proc as p join pg_namespace as n on n.oid = p.pronamespace where {here}
union
select database_name, table_name, schema_name, case when table_type = 'VIEW' then 'view' else 'table' end
from svv_all_tables where database_name <> current_database() and {}",
        among("database_name", "schema_name", schemas)
    )
}

fn columns(relation: &Relation) -> String {
    let name = stored(&relation.name);
    let Some(schema) = relation.schema.as_deref().map(stored) else {
        return format!(
            "select {COLUMN_FACTS} from information_schema.columns where lower(table_name) = {name} order by ordinal_position"
        );
    };
    let (database, facts) = (catalog(&relation.database), commas([COLUMN_FACTS, "ordinal_position"]));
    format!(
        "select {COLUMN_FACTS} from (
  select {facts} from svv_columns
  where lower(table_catalog) = {database} and lower(table_schema) = {schema} and lower(table_name) = {name}
  union all
  select {facts} from svv_all_columns
  where current_database() <> {database} and database_name = {database} and schema_name = {schema} and table_name = {name}
) as found order by ordinal_position"
    )
}
