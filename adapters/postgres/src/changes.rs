//! Change tokens. Postgres keeps no time of change, but every write leaves a row version with a new `xmin` or `ctid`.
//!
//! The versions are summed as hashes: their highest `xmin` would miss an older transaction that commits later.

use rabbet_sdk::changes::{from_one_query, typed};
use rabbet_sdk::sql::{commas, literal, quoted};
use rabbet_sdk::{Finding, Inquiry, Relation, Token};
use serde::Deserialize;

#[derive(Deserialize)]
struct TableFacts {
    kind: Kind,
    /// Why its row versions prove nothing.
    doubt: Option<String>,
    facts: String,
}

/// `relkind`.
#[derive(PartialEq, Deserialize)]
enum Kind {
    #[serde(rename = "v")]
    View,
    #[serde(rename = "m")]
    MaterializedView,
    #[serde(rename = "r", alias = "p", alias = "f")]
    Table,
}

pub fn tokens(inquiry: &Inquiry) -> Finding {
    from_one_query(inquiry, catalog, typed(token))
}

fn token(relation: &Relation, TableFacts { kind, doubt, facts }: TableFacts) -> Token {
    if kind == Kind::View {
        return Token::View { definition: facts };
    }
    if let Some(doubt) = doubt {
        return Token::unknown(doubt);
    }
    let table = format!("{}.{}", quoted(relation.schema.as_deref().unwrap_or_default()), quoted(&relation.name));
    // A snapshot that is older than a truncation sees no rows at all, so the lock comes first.
    let lock = if kind == Kind::MaterializedView {
        String::new()
    } else {
        format!("; lock table {table} in access share mode")
    };
    Token::Scan {
        facts,
        sql: format!("select {} from {table}", row_versions(&table)),
        opening: format!("begin isolation level repeatable read, read only{lock}"),
    }
}

/// An aggregate over the table, as text.
///
/// Most rows of a table are often of the one transaction that filled it. Those can only become fewer, so to count them
/// is enough, and costs a third of hashing them.
pub fn row_versions(table: &str) -> String {
    let first =
        format!("(select coalesce((select xmin from {table} where ctid = '(0,1)' order by tableoid limit 1), '0'))");
    let version = "hashtidextended(ctid, xmin::text::int8 + (tableoid::int8 << 31))";
    format!("concat_ws(' ', count(*), {first}, sum({version}) filter (where not xmin = {first}))")
}

/// The facts are what changes a table's rows, or how they read, and leaves its row versions alone.
///
/// The server's start is among them: a restored server, or one rebuilt by the same script, repeats the old numbers.
fn catalog(relations: &[Relation]) -> String {
    let named = |(place, relation): (usize, &Relation)| {
        format!("({place}, {}, {})", literal(relation.schema.as_deref().unwrap_or_default()), literal(&relation.name))
    };
    format!(
        "with recursive asked as (
  select asked.place, c.oid
  from (values {}) as asked (place, schema, name)
  join pg_namespace n on n.nspname = asked.schema::name
  join pg_class c on c.relnamespace = n.oid and c.relname = asked.name::name
  where c.relkind in ('r', 'p', 'f', 'v', 'm')
), family as (
  select place, oid from asked
  union select family.place, i.inhrelid from family join pg_inherits i on i.inhparent = family.oid
), files as (
  select place, bool_or(c.relkind = 'f') as is_foreign,
    bool_or(c.relam <> 0 and c.relam <> (select oid from pg_am where amname = 'heap')) as is_exotic,
    string_agg(c.oid || ':' || c.relfilenode, ',' order by c.oid) as nodes
  from family join pg_class c using (oid) group by place
)
select asked.place, c.relkind::text,
  case when files.is_foreign then 'it is a foreign table, or has one as a partition'
    when files.is_exotic then 'its rows are not in Postgres''s own storage'
    when c.relrowsecurity then 'it has row security'
    when not c.relispopulated then 'it is not populated'
    when columns.names_objects then 'a column holds the names of database objects'
    when not has_table_privilege(c.oid, 'select') or not has_schema_privilege(c.relnamespace, 'usage')
      then 'the user may not read all of it' end,
  case c.relkind when 'v' then concat_ws('|', pg_get_viewdef(c.oid), c.reloptions, columns.list)
    else concat_ws('|', extract(epoch from pg_postmaster_start_time()), current_database(), current_user, files.nodes,
      columns.list, case when columns.has_own_type then (
        select md5(string_agg(part, ',' order by part)) from (
          select oid || enumlabel::text from pg_enum
          union all
          select concat_ws(' ', attrelid, attnum, attname, atttypid) from pg_attribute
          where attrelid in (select oid from pg_class where relkind = 'c')
        ) as parts (part)
      ) end) end
from asked join files using (place) join pg_class c on c.oid = asked.oid
cross join lateral (
  select md5(string_agg(concat_ws(' ', a.attnum, quote_ident(a.attname), a.atttypid, a.atttypmod, a.attcollation,
      pg_get_expr(d.adbin, d.adrelid), (select relnatts from pg_class where oid = t.typrelid)), ',' order by a.attnum)) as list,
    bool_or(t.typnamespace <> 'pg_catalog'::regnamespace) as has_own_type,
    bool_or(t.typnamespace = 'pg_catalog'::regnamespace and t.typname ~ '^_?(reg|aclitem)') as names_objects
  from pg_attribute a join pg_type t on t.oid = a.atttypid
  left join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum) and a.attgenerated <> ''
  where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
) as columns",
        commas(relations.iter().enumerate().map(named))
    )
}
