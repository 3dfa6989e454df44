//! What decides a query's rows on DuckDB, besides its inputs.

use rabbet_sdk::sql::{commas, literal};
use rabbet_sdk::{ProofQuestion, Relation};

use crate::changes::for_each;

/// Settings that differ between machines or runs, and change no result. Any other counts.
const IRRELEVANT_SETTINGS: &str = "thread|memory|director|_path|http|s3_|azure|secret|log|profil|progress|cache|checkpoint|\
    user|password|extension|allocator|buffer|duckdb_api|python|pandas|parquet|access_mode";
/// The table functions that read nothing but their arguments.
const PURE_TABLES: &str = "generate_series json_each json_tree range repeat repeat_row unnest";
/// DuckDB calls these consistent, but they read the clock or the catalog, or draw a sample.
const IMPURE_VALUES: &str =
    "current_localtime current_localtimestamp index_key json_serialize_plan make_type reservoir_quantile";
/// These look like calls, and are syntax; `error` fails or does nothing.
const SYNTAX: &str = "array coalesce columns date error grouping grouping_id ifnull try unlist unnest unpack";
/// Finds what may give a query columns that it does not name.
const OPEN_COLUMNS: &str = r"'\*|\b(columns|unnest|unlist|pivot)\b'";

pub fn statements(question: &ProofQuestion) -> Vec<String> {
    vec![match question {
        ProofQuestion::Surroundings => session_settings(),
        ProofQuestion::Functions => functions(),
        ProofQuestion::Fittings { relations } => table_attributes(relations),
        ProofQuestion::Digests(scan) => return crate::digests::query(scan).into_iter().collect(),
        // A database's snapshot is taken when it is first used.
        ProofQuestion::Snapshot { inputs, .. } => {
            let uses = inputs.iter().map(|input| format!("select 1 from {input} limit 0"));
            return std::iter::once("begin".into()).chain(uses).collect();
        }
        ProofQuestion::ReadOnly => "begin transaction read only".into(),
        ProofQuestion::Commits { .. } | ProofQuestion::Unknown => return Vec::new(),
    }]
}

fn session_settings() -> String {
    format!(
        "select md5(version() || string_agg(name || '=' || coalesce(value, ''), ',' order by name)),
  case when current_setting('search_path') = '' then current_database() end
from duckdb_settings() where not regexp_matches(name, {}) or name = 'search_path'",
        literal(IRRELEVANT_SETTINGS)
    )
}

/// A function that is consistent on some types is elsewhere less so only through the time zone, but for `age(x)`.
///
/// The catalog shows neither a macro's defaults nor a type's fields, so no macro or type of the user's is trusted.
/// Such a macro may also replace what an operator calls.
fn functions() -> String {
    let list = |names: &str| commas(names.split(' ').map(literal));
    format!(
        "with known as materialized (
  select lower(function_name) as name, function_type, internal, macro_definition,
    if(function_name = 'age', len(parameters), null) as arguments,
    bool_or(stability = 'CONSISTENT') and not bool_or(stability = 'VOLATILE') as is_consistent
  from duckdb_functions() where function_type <> 'pragma' and not (internal and function_name = 'error')
  group by all
)
select name, if(function_type like 'table%', 'table', 'value') as place, arguments,
  case when not internal
      then if(name in (select name from known where internal and function_type = 'scalar'), 'pervasive', 'impure')
    when place = 'table' then if(name in ({}), 'pure', 'impure')
    when macro_definition is not null then 'defined'
    when is_consistent and name not in ({}) and arguments is distinct from 1 then 'pure'
    else 'impure' end,
  null, if(internal, 'select ' || macro_definition, null)
from known
union all
select unnest([{}]), 'value', null, 'pure', null, null
union all
select lower(type_name), null, null, 'bare', null, null from duckdb_types() where not internal",
        list(PURE_TABLES),
        list(IMPURE_VALUES),
        list(SYNTAX),
    )
}

/// A table's constraints and defaults are in its SQL, which its change token holds. Only that shows a collation.
///
/// A view's columns are listed as they were when it was last used. So its types are left out, and its names too if they
/// may come from what it reads.
fn table_attributes(relations: &[Relation]) -> String {
    let aggregates = "coalesce(string_agg(part, ',' order by part), '') as parts,
  max(effect) as effect, max(query) as query, max(collations) as collations, max(size) as size,
  list([column_name, data_type] order by column_index) filter (column_index is not null) as fields";
    let held = "
  select database_name, schema_name, table_name as name, comment as part, estimated_size as size,
    if(sql like '% DEFAULT(%', 'a column has a default', null) as effect,
    if(sql like '% COLLATE %', ' COLLATE ' || md5(sql), null) as collations from duckdb_tables()
  union all by name
  select database_name, schema_name, view_name as name, comment as part, sql as query
  from duckdb_views() where not internal
  union all by name
  select database_name, schema_name, table_name as name, column_index, column_name, data_type,
    if(comment is null, null, cast([column_name, comment] as varchar)) as part
  from duckdb_columns() where not internal
  union all by name
  select database_name, schema_name, table_name as name, sql as part from duckdb_indexes()
  union all by name
  select database_name, schema_name, table_name as name, sql as part, 'it has a trigger' as effect
  from duckdb_triggers()";
    format!(
        "select place, parts, effect, query,
  case when query is null then to_json(list_transform(fields,
      lambda f: [f[1], if(f[2] like '%VARCHAR%', concat(f[2], collations), f[2])]))
    when fields[1][1] is not null and not regexp_matches(query, {OPEN_COLUMNS}, 'i')
      then to_json(list_transform(fields, lambda f: [f[1], ''])) end::varchar,
  size
from (
{}
)",
        for_each(relations, aggregates, held)
    )
}
