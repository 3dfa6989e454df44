//! The DuckDB dialect.

mod changes;
mod copying;
mod digests;
mod external;
mod merge;
mod metadata;
mod proof;

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::sql::all_of;
use rabbet_sdk::upsert::{self, SOURCE};
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Key, Kind, Landing, Load, LoadMethod, Metadata, MethodCall, Plan, Read,
    Reading, Relation, Strategy,
};

struct DuckDb;

impl Dialect for DuckDb {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    fn merge(batch: &Batch) -> Result<Plan, Fault> {
        Ok(Plan::of([merge::Options::read(&batch.config)?.statement(batch)?]))
    }

    /// Predicates know the table by its own name under a string key, and by an alias under a list.
    fn delete_insert(batch: &Batch) -> Result<Plan, Fault> {
        let alias = matches!(batch.key, Key::List(_)).then_some("DBT_INCREMENTAL_TARGET");
        let delete = match (&batch.key_columns, alias) {
            // DuckDB compares rows as structs, in which nulls are equal even if the project says that they are not.
            (Some(key), Some(alias)) if key.len() > 1 && batch.nullable_key.is_empty() => {
                let same = all_of(key.iter().map(|column| format!("{SOURCE}.{column} = {alias}.{column}")));
                let is_staged = format!("exists (select 1 from {} as {SOURCE} where {same})", batch.staged);
                let matched = all_of([&is_staged].into_iter().chain(&batch.predicates));
                format!("delete from {} as {alias}\nwhere {matched}", batch.target)
            }
            _ => upsert::delete_matches(batch, alias, upsert::not_distinct),
        };
        Ok(Plan::of([delete, upsert::append(batch)]))
    }

    /// It makes no index: one would block later changes to the table, and `merge` is as fast.
    fn keyed_upsert(batch: &Batch) -> Result<Plan, Fault> {
        let key = upsert::key_columns(batch)?;
        let matches = upsert::null_safe_equalities(key);
        if upsert::arbiter(batch, key).is_none() {
            return Ok(Plan::of([upsert::merge(batch, &matches)]));
        }
        let sql = format!("(select * from {} as {SOURCE} where {})", batch.staged, upsert::has_null(key, SOURCE));
        let null_keys = Batch { staged: Relation { sql, ..Relation::default() }, ..batch.clone() };
        Ok(Plan::of([upsert::merge(&null_keys, &matches), upsert::insert_on_conflict(batch, key)]))
    }

    fn empty_batch_is_harmless(strategy: &str, config: &Map<String, Value>) -> bool {
        match Strategy::from(strategy) {
            Strategy::Merge => merge::Options::read(config).is_ok_and(|options| !options.reaches_unmatched_rows()),
            Strategy::Append | Strategy::DeleteInsert | Strategy::Auto => true,
            _ => false,
        }
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        const MAX_DIGITS: u32 = 38;
        rabbet_sdk::widening::wider(current, incoming, MAX_DIGITS)
    }

    fn tokens(inquiry: &Inquiry) -> Finding {
        changes::tokens(inquiry)
    }

    fn proof(question: &rabbet_sdk::ProofQuestion) -> Vec<String> {
        proof::statements(question)
    }

    fn read(read: &Read) -> Result<Reading, Fault> {
        Ok(copying::read(read))
    }

    fn land(kind: Kind) -> Result<Landing, Fault> {
        Ok(copying::land(kind))
    }

    fn bulk_load(_load: &Load) -> Result<LoadMethod, Fault> {
        Ok(LoadMethod::Append)
    }

    fn call(call: &MethodCall) -> Result<Value, Fault> {
        match (call.name.as_str(), &call.args[..]) {
            ("external_file", [request]) => external::describe(request),
            ("escape_sql_string", [value]) => Ok(external::text_of(value).replace('\'', "''").into()),
            (name, _) => Err(Fault::new(format!("`adapter.{name}` takes one argument"))),
        }
    }
}

rabbet_sdk::export!(DuckDb);
