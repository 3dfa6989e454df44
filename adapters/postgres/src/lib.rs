//! The Postgres dialect.

mod changes;
mod copying;
mod digests;
mod keyed;
mod metadata;
mod proof;

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::sql::{commas, stable_hash};
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, Plan, Read, Reading, Relation,
    Strategy,
};

struct Postgres;

impl Dialect for Postgres {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    /// An advisory lock, because the relation may not exist yet, and readers must not wait.
    fn lock(relation: &Relation) -> Plan {
        Plan::of([format!("select pg_advisory_xact_lock({})", lock_key(relation))])
    }

    fn lock_session(relation: &Relation) -> Plan {
        Plan::of([format!("select pg_advisory_lock({})", lock_key(relation))])
    }

    fn look_up(relations: &[Relation]) -> Option<String> {
        metadata::named(relations)
    }

    /// Postgres cannot hash `is not distinct from`, but it can hash arrays, whose nulls are equal. Arrays compare
    /// only within one type, so each side passes through a `case`, which the planner takes away again.
    fn null_safe_equal(left: &str, right: &str) -> String {
        let either = |is_left| format!("array[case when {is_left} then {left} else {right} end]");
        format!("{} = {} and ({left} is null) = ({right} is null)", either(true), either(false))
    }

    fn keyed_upsert(batch: &Batch) -> Result<Plan, Fault> {
        keyed::upsert(batch)
    }

    fn index_key(batch: &Batch) -> Result<Option<String>, Fault> {
        keyed::missing_index(batch)
    }

    fn microbatch(batch: &Batch) -> Result<Plan, Fault> {
        if !batch.is_keyed() {
            return Err(Fault::new("on Postgres `microbatch` merges each batch, so it needs a `unique_key`"));
        }
        Self::merge(batch)
    }

    /// A plain `limit 1` can move the planner from an index to a full scan. A materialized CTE keeps the plan.
    fn probe(select: &str) -> String {
        format!("with rabbet_probe as materialized (\n{select}\n)\nselect 1 from rabbet_probe limit 1")
    }

    fn empty_batch_is_harmless(strategy: &str, _config: &Map<String, Value>) -> bool {
        Strategy::STANDARD.contains(&strategy.into())
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        const MAX_DIGITS: u32 = 1000;
        let Some(sizes) = string_size(current).zip(string_size(incoming)) else {
            return rabbet_sdk::widening::wider(current, incoming, MAX_DIGITS);
        };
        match sizes {
            (Some(held), Some(needed)) if needed > held => Some(format!("character varying({needed})")),
            (Some(_), None) => Some(incoming.to_owned()),
            _ => None,
        }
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

    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        // Frozen rows spare their first reader from writing every page again.
        let options = if load.is_new { " (freeze)" } else { "" };
        let statement = format!("copy {} ({}) from stdin{options}", load.target, commas(&load.columns));
        Ok(LoadMethod::Stream { statement })
    }
}

/// Long names that start alike share a lock: Postgres cuts a table's name short to name its array type, and two
/// transactions at once would pick the same one.
fn lock_key(relation: &Relation) -> u64 {
    const NEVER_CUT_BYTES: usize = 52;
    let start: String =
        relation.name.char_indices().take_while(|(at, _)| *at < NEVER_CUT_BYTES).map(|it| it.1).collect();
    let name = format!("{}.{start}", relation.schema.as_deref().unwrap_or_default());
    stable_hash(&name.to_lowercase()) >> 1
}

/// None for a type that is no string, and `Some(None)` for a string of any length.
fn string_size(data_type: &str) -> Option<Option<u32>> {
    if matches!(data_type, "text" | "character varying") {
        return Some(None);
    }
    let size = data_type.strip_prefix("character varying(").or_else(|| data_type.strip_prefix("character("))?;
    size.strip_suffix(')')?.parse().ok().map(Some)
}

rabbet_sdk::export!(Postgres);
