//! What decides a query's rows on DuckDB, besides its inputs.

use rabbet_sdk::sql::{commas, literal};
use rabbet_sdk::{ProofQuestion, Relation};

use crate::changes::{IS_ASKED, asked};

/// Settings that differ between machines or runs, and change no result. Any other counts.
const IDLE_SETTINGS: &str = "thread|memory|director|_path|http|s3_|azure|secret|log|profil|progress|cache|checkpoint|\
    user|password|extension|allocator|buffer|duckdb_api|python|pandas|parquet|access_mode";
/// The table functions that read nothing but their arguments.
const PURE_TABLES: &str = "generate_series json_each json_tree range repeat repeat_row unnest";
/// DuckDB calls these consistent, but they read the clock or the catalog, or draw a sample.
const IMPURE_VALUES: &str =
    "current_localtime current_localtimestamp index_key json_serialize_plan make_type reservoir_quantile";
/// These look like calls, and are syntax; `error` fails or does nothing.
const SYNTAX: &str = "array coalesce columns date error grouping grouping_id ifnull try unlist unnest unpack";

pub fn statements(question: &ProofQuestion) -> Vec<String> {
    vec![match question {
        ProofQuestion::Surroundings => surroundings(),
        ProofQuestion::Functions => functions(),
        ProofQuestion::Fittings { relations } => fittings(relations),
        // A database's snapshot is taken when it is first used.
        ProofQuestion::Snapshot { inputs, .. } => {
            let uses = inputs.iter().map(|input| format!("select 1 from {input} limit 0"));
            return std::iter::once("begin".into()).chain(uses).collect();
        }
        ProofQuestion::ReadOnly => "begin transaction read only".into(),
        ProofQuestion::Unknown => return Vec::new(),
    }]
}

fn surroundings() -> String {
    format!(
        "select md5(version() || string_agg(name || '=' || coalesce(value, ''), ',' order by name)),
  case when current_setting('search_path') = '' then current_database() end
from duckdb_settings() where not regexp_matches(name, {}) or name = 'search_path'",
        literal(IDLE_SETTINGS)
    )
}

/// A function that is consistent on some types is elsewhere less so only through the time zone, but for `age(x)`.
///
/// The catalog shows neither a macro's defaults nor a type's fields, so no macro or type of the user's is trusted.
/// Such a macro may also replace what an operator calls.
fn functions() -> String {
    let list = |names: &str| commas(names.split(' ').map(literal));
    format!(
        "with known as (
  select lower(function_name) as name, if(function_type like 'table%', 'table', 'value') as place,
    if(function_name = 'age', len(parameters), null) as arguments, internal, macro_definition,
    bool_or(stability = 'CONSISTENT') over alike and not bool_or(stability = 'VOLATILE') over alike as is_consistent,
    bool_or(internal and function_type = 'scalar') over (partition by lower(function_name)) as is_native
  from duckdb_functions() where function_type <> 'pragma' and not (internal and function_name = 'error')
  window alike as (partition by function_name, function_type)
)
select distinct name, place, arguments,
  case when not internal then if(is_native, 'pervasive', 'impure')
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

/// A table's constraints and defaults are in its SQL, which its change token holds.
fn fittings(relations: &[Relation]) -> String {
    format!(
        "select place, coalesce(string_agg(part, ',' order by part), ''), max(effect), max(query)
from {}
join (
  select database_name, schema_name, table_name as name, comment as part,
    if(sql like '% DEFAULT(%', 'a column has a default', null) as effect, null as query from duckdb_tables()
  union all
  select database_name, schema_name, view_name, comment, null, sql from duckdb_views() where not internal
  union all
  select database_name, schema_name, table_name, cast([column_name, comment] as varchar), null, null
  from duckdb_columns() where comment is not null
  union all
  select database_name, schema_name, table_name, sql, null, null from duckdb_indexes()
  union all
  select database_name, schema_name, table_name, sql, 'it has a trigger', null from duckdb_triggers()
) as held on {IS_ASKED}
group by place",
        asked(relations)
    )
}
