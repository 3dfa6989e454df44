//! The Snowflake dialect.

mod changes;
mod copying;
mod digests;
mod incremental;
mod metadata;
mod pure;
mod survey;

use rabbet_sdk::sql::sizes;
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, Need, Plan, ProofQuestion,
    Read, Reading, RelationFacts, SessionFacts, Survey, upsert,
};

struct Snowflake;

impl Dialect for Snowflake {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        incremental::plan(batch, Self::merge)
    }

    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        incremental::check(batch)
    }

    fn null_safe_equal(left: &str, right: &str) -> String {
        upsert::not_distinct(left, right)
    }

    /// Only a length or a precision can grow. A string keeps its collation, which an `alter` must repeat.
    fn widen(current: &str, incoming: &str) -> Option<String> {
        let name = current.split('(').next().filter(|name| incoming.split('(').next() == Some(name))?;
        match (name, &sizes(current)[..], &sizes(incoming)[..]) {
            ("VARCHAR", [held], [needed]) if needed > held => {
                Some(format!("VARCHAR({needed}){}", &current[uncollated(current).len()..]))
            }
            ("NUMBER", [held, scale], [needed, new_scale]) if needed > held && scale == new_scale => {
                Some(incoming.to_owned())
            }
            _ => None,
        }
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

    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        Ok(copying::load(load))
    }
}

fn uncollated(data_type: &str) -> &str {
    data_type.split(" COLLATE ").next().unwrap_or(data_type)
}

rabbet_sdk::export!(Snowflake);
