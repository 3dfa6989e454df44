//! Queries on Postgres's own catalog, which is faster than `information_schema` and knows materialized views.

use rabbet_sdk::sql::{commas, literal};
use rabbet_sdk::{Metadata, Relation, Schema};

const IN_SCHEMA: &str = "pg_class c join pg_namespace n on n.oid = c.relnamespace";
const QUERYABLE: &str = "c.relkind in ('r', 'p', 'f', 'v', 'm')";
const LIVE_COLUMN: &str = "a.attnum > 0 and not a.attisdropped";

pub fn query(question: &Metadata) -> Option<String> {
    Some(match question {
        Metadata::Schemas { .. } => "select nspname from pg_namespace".into(),
        Metadata::Relations { schemas } => relations(&among(schemas)),
        Metadata::Dependents { schemas } => dependents(&among(schemas)),
        Metadata::Columns { relation } => columns(&oid_of(relation)),
        Metadata::Indexes { relation } => indexes(&oid_of(relation)),
        Metadata::Catalog { schemas } => catalog(&among(schemas)),
        Metadata::Grants { relation } => grants(relation),
        Metadata::Unknown => return None,
    })
}

fn among(schemas: &[Schema]) -> String {
    let names = schemas.iter().map(|schema| format!("lower({})", literal(&schema.name)));
    format!("lower(n.nspname) in ({})", commas(names))
}

/// Null for a relation that is absent. The name is resolved as a query would resolve it, temporary tables first.
fn oid_of(relation: &Relation) -> String {
    let is_in_this_database = relation
        .database
        .as_ref()
        .map_or("true".into(), |name| format!("lower(current_database()) = lower({})", literal(name)));
    // The inner select keeps the name from being looked up, and refused, in another database.
    format!("(select to_regclass({}) where {is_in_this_database})", literal(&relation.sql))
}

fn relations(among: &str) -> String {
    format!(
        "{}
union all
select distinct current_database(), p.proname, n.nspname, 'function'
from pg_proc p join pg_namespace n on n.oid = p.pronamespace where {among}",
        tables_and_views(among)
    )
}

/// The relations share a schema.
pub fn named(relations: &[Relation]) -> Option<String> {
    let schema = literal(relations.first()?.schema.as_deref()?);
    let names = commas(relations.iter().map(|relation| literal(&relation.name)));
    Some(tables_and_views(&format!("n.nspname = {schema} and c.relname in ({names})")))
}

fn tables_and_views(condition: &str) -> String {
    format!(
        "select current_database() as database, c.relname as name, n.nspname as schema,
  case c.relkind when 'v' then 'view' when 'm' then 'materialized_view' else 'table' end as type
from {IN_SCHEMA} where {condition} and c.relkind in ('r', 'p', 'v', 'm')"
    )
}

fn dependents(among: &str) -> String {
    format!(
        "select distinct vn.nspname as dependent_schema, v.relname as dependent_name,
  n.nspname as referenced_schema, c.relname as referenced_name
from {IN_SCHEMA}
join pg_depend d on d.refobjid = c.oid and d.refclassid = 'pg_class'::regclass and d.classid = 'pg_rewrite'::regclass
join pg_rewrite r on r.oid = d.objid and r.ev_class <> c.oid and r.ev_type = '1'
join pg_class v on v.oid = r.ev_class
join pg_namespace vn on vn.oid = v.relnamespace
where {among}"
    )
}

fn columns(oid: &str) -> String {
    format!(
        "select a.attname as column_name,
  case when t.typelem <> 0 and t.typlen = -1 then 'ARRAY'
    when t.typnamespace = 'pg_catalog'::regnamespace then format_type(t.oid, null)
    else 'USER-DEFINED' end as data_type,
  information_schema._pg_char_max_length(t.oid, base.modifier) as character_maximum_length,
  information_schema._pg_numeric_precision(t.oid, base.modifier) as numeric_precision,
  information_schema._pg_numeric_scale(t.oid, base.modifier) as numeric_scale,
  format_type(a.atttypid, a.atttypmod) as whole_type
from pg_attribute a
join pg_type declared on declared.oid = a.atttypid
cross join lateral (
  select case declared.typtype when 'd' then declared.typbasetype else a.atttypid end as type,
    case declared.typtype when 'd' then declared.typtypmod else a.atttypmod end as modifier
) base
join pg_type t on t.oid = base.type
where a.attrelid = {oid} and {LIVE_COLUMN}
order by a.attnum"
    )
}

fn indexes(oid: &str) -> String {
    format!(
        "select c.relname as name, i.indisunique as is_unique, m.amname as method,
  coalesce(a.attname::text, pg_get_indexdef(i.indexrelid, k.place::int, true)) as column_name,
  i.indisunique and i.indisvalid and i.indimmediate and i.indpred is null and i.indexprs is null as arbitrates
from pg_index i
join pg_class c on c.oid = i.indexrelid
join pg_am m on m.oid = c.relam
cross join unnest(i.indkey::int2[]) with ordinality as k (number, place)
left join pg_attribute a on a.attrelid = i.indrelid and a.attnum = k.number
where i.indrelid = {oid} and k.place <= i.indnkeyatts
order by c.relname, k.place"
    )
}

fn catalog(among: &str) -> String {
    format!(
        "select current_database() as table_database, n.nspname as table_schema, c.relname as table_name,
  case c.relkind when 'v' then 'VIEW' when 'm' then 'MATERIALIZED VIEW' else 'BASE TABLE' end as table_type,
  obj_description(c.oid, 'pg_class') as table_comment, a.attname as column_name, a.attnum as column_index,
  format_type(a.atttypid, a.atttypmod) as column_type, col_description(c.oid, a.attnum) as column_comment,
  pg_get_userbyid(c.relowner) as table_owner
from {IN_SCHEMA} join pg_attribute a on a.attrelid = c.oid
where {among} and {QUERYABLE} and c.relpersistence <> 't' and {LIVE_COLUMN}
order by 2, 3, 7"
    )
}

fn grants(relation: &Relation) -> String {
    format!(
        "select case g.grantee when 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end as grantee, g.privilege_type
from pg_class c cross join aclexplode(c.relacl) g
where c.oid = {} and pg_has_role(g.grantor, 'usage') and g.grantor = c.relowner
  and g.grantee <> c.relowner and pg_get_userbyid(g.grantee) <> current_user",
        oid_of(relation)
    )
}
