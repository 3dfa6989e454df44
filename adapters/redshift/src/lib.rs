//! The dialect of Amazon Redshift.

mod copying;
mod incremental;
mod metadata;

use rabbet_sdk::sql::sizes;
use rabbet_sdk::{
    Batch, Dialect, Fault, Kind, Landing, Metadata, Plan, ProofQuestion, Read, Reading, upsert, widening,
};

const MOST_DIGITS: u32 = 38;

struct Redshift;

impl Dialect for Redshift {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    fn merge(batch: &Batch) -> Result<Plan, Fault> {
        let matches = batch.key_match.clone().map_or_else(|| upsert::key_equalities(batch), |custom| vec![custom]);
        Ok(Plan::of([incremental::merge(batch, &matches)]))
    }

    fn keyed_upsert(batch: &Batch) -> Result<Plan, Fault> {
        let same =
            |column| upsert::equal_or_both_null(&upsert::stored(column), &format!("{}.{column}", upsert::TARGET));
        Ok(Plan::of([incremental::merge(batch, &upsert::key_columns(batch)?.iter().map(same).collect::<Vec<_>>())]))
    }

    fn delete_insert(batch: &Batch) -> Result<Plan, Fault> {
        Ok(Plan::of([incremental::delete_keys(batch), upsert::append(batch)]))
    }

    fn microbatch(batch: &Batch) -> Result<Plan, Fault> {
        incremental::replace_window(batch)
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        let size = |name: &str| name.starts_with("character").then(|| sizes(name).first().copied()).flatten();
        match size(current).zip(size(incoming)) {
            Some((held, needed)) => (needed > held).then(|| format!("character varying({needed})")),
            None => widening::wider(current, incoming, MOST_DIGITS),
        }
    }

    fn proof(question: &ProofQuestion) -> Vec<String> {
        matches!(question, ProofQuestion::ReadOnly).then(|| "begin read only".into()).into_iter().collect()
    }

    fn read(read: &Read) -> Result<Reading, Fault> {
        Ok(copying::read(read))
    }

    fn land(kind: Kind) -> Result<Landing, Fault> {
        Ok(copying::land(kind))
    }
}

rabbet_sdk::export!(Redshift);
