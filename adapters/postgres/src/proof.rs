//! What decides a query's rows on Postgres, besides its inputs.

use rabbet_sdk::sql::{commas, literal, quoted};
use rabbet_sdk::{ProofQuestion, Relation};

/// Postgres calls these stable only because they read settings or types, which [`SESSION_SETTINGS`] covers.
const READS_SETTINGS: &str = "array_to_json array_to_string concat concat_ws convert convert_from convert_to date \
    date_add date_part date_subtract date_trunc enum_first enum_last enum_range extract format generate_series \
    json_build_array json_build_object json_to_record json_to_recordset jsonb_build_array jsonb_build_object \
    jsonb_to_record jsonb_to_recordset length make_timestamptz money numeric overlaps quote_literal quote_nullable \
    row_to_json timestamp timestamptz timezone to_char to_date to_json to_jsonb to_number to_timestamp";
/// These look like calls, and are syntax.
const SYNTAX: &str = "array coalesce greatest grouping least nullif row trim";

/// Objects count by name as well as by what they are, since two may swap names. A setting with a dot is an extension's,
/// which `pg_settings` shows only once a session has loaded it.
const SESSION_SETTINGS: &str = "select md5(string_agg(part, ',' order by part collate \"C\")), current_database()::text,
  (select min(evtname::text) from pg_event_trigger where evtenabled <> 'D')
from (
  select concat_ws(' ', version(), current_user, current_schemas(false))
  union all
  select name || '=' || setting from pg_settings
  where lower(name) ~ '^(lc_.*|timezone.*|datestyle|intervalstyle|extra_float_digits|bytea_output|search_path|xml.*|\
array_nulls|backslash_quote|standard_conforming_strings|transform_null_equals|default_text_search_config|\
default_table.*|gin_fuzzy_search_limit|quote_all_identifiers|session_replication_role)$'
  union all
  select concat_ws(' ', setdatabase, setrole, setting) from pg_db_role_setting, unnest(setconfig) as setting
  where strpos(split_part(setting, '=', 1), '.') > 0
    and setdatabase in (select 0 union all select oid from pg_database where datname = current_database())
    and setrole in (select 0 union all select oid from pg_roles where rolname = session_user)
  union all
  select concat_ws(' ', defaclnamespace::regnamespace, defaclacl) from pg_default_acl
  where defaclobjtype = 'r' and pg_get_userbyid(defaclrole) = current_user
  union all
  select concat_ws(' ', evtname, evtenabled, evttags, md5(prosrc)) from pg_event_trigger join pg_proc p on p.oid = evtfoid
  union all
  select concat_ws(' ', extname, extversion, extnamespace::regnamespace) from pg_extension
  union all
  select concat_ws(' ', enumtypid::regtype, enumtypid, enumsortorder, enumlabel) from pg_enum
  union all
  select concat_ws(' ', oid, collnamespace::regnamespace, collname) from pg_collation where oid >= 16384
  union all
  select concat_ws(' ', oid, oid::regtype, typnotnull, typdefault, array(
    select oid from pg_constraint where contypid = t.oid order by 1))
  from pg_type t where oid >= 16384 and typtype in ('d', 'r')
  union all
  select concat_ws(' ', attrelid::regclass, attrelid, attname, atttypid, atttypmod) from pg_attribute
  where attrelid in (select oid from pg_class where relkind = 'c')
  union all
  select concat_ws(' ', mapcfg::regconfig, m) from pg_ts_config_map m where mapcfg >= 16384 or mapdict >= 16384
  union all
  select concat_ws(' ', oid::regdictionary, oid, dictinitoption) from pg_ts_dict
) as parts (part)";

/// These operators are also called by words, such as `in`, `like`, `join` and `order by`.
const UNWRITTEN_OPERATORS: &str = "= <> < <= > >= ~ !~ ~~ !~~ ~~* !~~*";

pub fn statements(question: &ProofQuestion) -> Vec<String> {
    match question {
        ProofQuestion::Surroundings => vec![SESSION_SETTINGS.into()],
        ProofQuestion::Functions => vec![functions()],
        ProofQuestion::Fittings { relations } => vec![table_attributes(relations)],
        ProofQuestion::Digests(scan) => crate::digests::query(scan).into_iter().collect(),
        ProofQuestion::Snapshot { target, inputs } => snapshot(crate::lock_key(target), inputs),
        ProofQuestion::Commits { since } => vec![commits(since)],
        ProofQuestion::ReadOnly => vec!["begin read only".into()],
        ProofQuestion::Unknown => Vec::new(),
    }
}

/// `immutable` on a user's function is only a promise, so its body is checked too, and must be SQL.
/// An operator or a cast calls a function without naming it, so only an extension's immutable ones are trusted.
fn functions() -> String {
    let list = |names: &str| commas(names.split(' ').map(literal));
    format!(
        "select distinct lower(p.proname), null,
  case when is_built_in and p.proname = 'age'
    or not is_built_in and p.prokind = 'f' and p.pronargdefaults = 0 and p.provariadic = 0 then p.pronargs end,
  case when is_built_in then
      case when p.proname !~ '^pg_' and (p.provolatile = 'i' or p.provolatile = 's' and p.proname in ({reads_settings}))
        then 'pure' else 'impure' end
    when is_promised and l.lanname = 'c' then 'pure'
    when is_promised and l.lanname = 'sql' then 'defined'
    else 'impure' end,
  case when not is_built_in then md5(concat_ws('|', p.oid::regprocedure, p.pronamespace::regnamespace, p.proargnames,
    p.proallargtypes, p.prorettype, p.proretset, p.proisstrict, p.probin, p.prosrc)) end,
  case when not is_built_in and is_promised and l.lanname = 'sql' then p.prosrc end
from pg_proc p join pg_language l on l.oid = p.prolang
cross join lateral (
  select p.oid < 16384 and p.pronamespace = 'pg_catalog'::regnamespace as is_built_in,
    p.provolatile = 'i' and p.prokind = 'f' and p.proconfig is null and p.pronargdefaults = 0 as is_promised
) as kind
union all
select name, null, null, case when is_packaged and is_written then 'operator' else 'pervasive' end, null, null
from (
  select oprname::text as name, oprcode::oid as code, oprname not in ({unwritten}) as is_written, tableoid, oid
  from pg_operator
  union all
  select castfunc::regproc::text, castfunc, false, tableoid, oid from pg_cast
) as own
cross join lateral (
  select exists (select from pg_depend where (classid, objid) = (own.tableoid, own.oid) and deptype in ('e', 'i'))
) as origin (is_packaged)
where oid >= 16384 and (not is_packaged or exists (select from pg_proc where oid = code and provolatile <> 'i'))
union all
select lower(typname), null, case typtype when 'c' then 0 else 1 end, 'time', null, null from pg_type
where typcategory = 'D' or typname ~ '^(date|ts|tstz)(multi)?range$'
  or oid >= 16384 and (typcategory in ('C', 'R') or typcategory = 'A' and typtype = 'd')
union all
select unnest(array[{syntax}]), null, null, 'pure', null, null",
        reads_settings = list(READS_SETTINGS),
        unwritten = list(UNWRITTEN_OPERATORS),
        syntax = list(SYNTAX),
    )
}

/// With no search path, Postgres writes each name's schema. The setting ends with the transaction.
/// A write also reaches a table's partitions, and the tables whose foreign keys act on it.
///
/// A type that is not built in goes by its schema and number, so that none passes for one that is. Rows are estimated
/// as the planner does: the present size, at the density that was last seen, or else at a guess from the columns.
fn table_attributes(relations: &[Relation]) -> String {
    let named = |(place, relation): (usize, &Relation)| {
        format!("({place}, {}, {})", literal(relation.schema.as_deref().unwrap_or_default()), literal(&relation.name))
    };
    format!(
        "select asked.place, md5(concat_ws('|', c.relowner, c.relacl, c.relpersistence, c.reloptions,
    array(select concat_ws(' ', attnum, attnotnull, attacl) from pg_attribute
      where attrelid = c.oid and (attacl is not null or attnum > 0 and attnotnull) order by attnum),
    array(select indexrelid from pg_index where c.relhasindex and indrelid = c.oid order by 1),
    array(select oid from pg_constraint where c.relkind <> 'v' and conrelid = c.oid order by 1),
    array(select objsubid || description from pg_description where (objoid, classoid) = (c.oid, c.tableoid) order by 1))),
  case when exists (select from pg_trigger where tgrelid = any(family) and not tgisinternal) then 'it has a trigger'
    when exists (select from pg_rewrite where ev_class = any(family) and ev_type <> '1') then 'it has a rule'
    when exists (
      select from pg_trigger t join pg_constraint k on k.oid = t.tgconstraint
      where t.tgrelid = any(family) and k.confrelid = t.tgrelid
        and (k.confdeltype not in ('a', 'r') or k.confupdtype not in ('a', 'r'))
    ) then 'a foreign key passes its changes on'
    when c.relkind <> 'v' and exists (select from pg_attrdef where adrelid = c.oid)
      or exists (select from pg_attribute where attrelid = c.oid and attidentity <> '')
      then 'a column has a default' end,
  case when c.relkind = 'v' and set_config('search_path', 'pg_catalog', true) <> '' then pg_get_viewdef(c.oid) end,
  (select coalesce(json_agg(array[attname::text, concat(
      case when atttypid < 10000 then format_type(atttypid, atttypmod) else (
        select concat(typnamespace::regnamespace, '.', quote_ident(typname), ' ', oid, ' ', atttypmod)
        from pg_type where oid = atttypid) end,
      case when attcollation not in (0, 100) then (
        select concat(' collate ', quote_ident(collname), ' ', oid) from pg_collation where oid = attcollation) end
    )] order by attnum), '[]')::text from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped),
  case when c.relkind in ('r', 'p', 'm') then (
    select case when not bool_or(relkind = 'f') then sum(pg_relation_size(oid) * case when relpages > 0 and reltuples > 0
      then reltuples::float8 / relpages / current_setting('block_size')::int else 1.0 / (28 + 12 * relnatts) end)::int8 end
    from unnest(family) as member, lateral (select * from pg_class where oid = member offset 0) as files) end,
  (select sum(pg_stat_get_tuples_inserted(member) + pg_stat_get_tuples_updated(member) + pg_stat_get_tuples_deleted(member))
    || ' ' || c.relfilenode from unnest(family) as member)
from (values {}) as asked (place, schema, name)
join pg_namespace n on n.nspname = asked.schema::name
join pg_class c on c.relnamespace = n.oid and c.relname = asked.name::name
cross join lateral (
  with recursive below (id) as (select c.oid union select inhrelid from pg_inherits join below on inhparent = id)
  select array_agg(id) from below
) as members (family)",
        commas(relations.iter().enumerate().map(named))
    )
}

/// On a busy server the list would be long, and would hold others' transactions anyway.
const MOST_COMMITS: u32 = 10_000;
const EPOCH: u64 = 1 << 32;

/// A subtransaction has an id of its own, and counts as someone else's unless `postgres_note_subtransaction` ran in it.
/// That sees ids without their epoch, so all are given so.
fn commits(since: &[String]) -> String {
    format!(
        "select present::text,
  txid_current_if_assigned() % {EPOCH} || concat(' ', current_setting('rabbet.subtransactions', true)),
  case when txid_snapshot_xmax(present) - coalesce(oldest, txid_snapshot_xmax(present)) between 0 and {MOST_COMMITS} then (
    select coalesce(string_agg((id % {EPOCH})::text, ' '), '') from (
      select txid_snapshot_xip(unnest(earlier)) union select generate_series(oldest, txid_snapshot_xmax(present) - 1)
    ) as ids (id)
    where txid_visible_in_snapshot(id, present) and txid_status(id) is distinct from 'aborted'
  ) end
from (select txid_current_snapshot(), array[{}]::txid_snapshot[]) as snapshots (present, earlier)
cross join lateral (select min(txid_snapshot_xmax(it)) from unnest(earlier) as it) as bounds (oldest)",
        commas(since.iter().map(|position| literal(position)))
    )
}

/// The snapshot is taken by the first query, so each wait comes before it: an older snapshot would miss the work of
/// the run that held the lock, and would see a table that was swapped in meanwhile as empty.
fn snapshot(key: u64, inputs: &[Relation]) -> Vec<String> {
    let name = |it: &Relation| format!("{}.{}", quoted(it.schema.as_deref().unwrap_or_default()), quoted(&it.name));
    vec![
        "begin".into(),
        format!("select pg_advisory_lock({key})"),
        "commit".into(),
        "begin isolation level repeatable read".into(),
        format!("lock table {} in access share mode", commas(inputs.iter().map(name))),
        format!("select pg_advisory_xact_lock({key}), pg_advisory_unlock({key})"),
    ]
}
