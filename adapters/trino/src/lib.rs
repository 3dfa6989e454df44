//! The dialect of Trino and Starburst, and their protocol.

mod changes;
mod copying;
mod digests;
mod incremental;
mod metadata;
mod protocol;
mod pure;
mod survey;

use rabbet_sdk::sql::sizes;
use rabbet_sdk::{
    Advance, Batch, Dialect, Exchange, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, Need, Plan,
    ProofQuestion, Read, Reading, RelationFacts, SessionFacts, Survey, upsert, widening,
};

const MOST_DIGITS: u32 = 38;

struct Trino;

impl Dialect for Trino {
    fn advance(exchange: &Exchange, body: &[u8]) -> Result<Advance, Fault> {
        protocol::advance(exchange, body)
    }

    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    fn null_safe_equal(left: &str, right: &str) -> String {
        upsert::not_distinct(left, right)
    }

    fn delete_insert(batch: &Batch) -> Result<Plan, Fault> {
        Ok(Plan::of([incremental::replace_keys(batch)]))
    }

    fn microbatch(batch: &Batch) -> Result<Plan, Fault> {
        incremental::replace_window(batch)
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        let size = |name: &str| name.starts_with("varchar").then(|| sizes(name).first().copied().unwrap_or(u32::MAX));
        match size(current).zip(size(incoming)) {
            Some((held, needed)) => (needed > held).then(|| incoming.to_owned()),
            None => widening::wider(current, incoming, MOST_DIGITS).map(|name| name.replace(" precision", "")),
        }
    }

    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        Ok(copying::insert(load))
    }

    fn tokens(inquiry: &Inquiry) -> Finding {
        changes::tokens(inquiry)
    }

    fn survey_session(survey: &Survey) -> Result<SessionFacts, Need> {
        survey::session(survey)
    }

    fn survey_relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
        survey::relations(survey)
    }

    fn proof(question: &ProofQuestion) -> Vec<String> {
        match question {
            ProofQuestion::Digests(scan) => digests::query(scan).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn read(read: &Read) -> Result<Reading, Fault> {
        Ok(copying::read(read))
    }

    fn land(kind: Kind) -> Result<Landing, Fault> {
        Ok(copying::land(kind))
    }
}

rabbet_sdk::export!(Trino);
