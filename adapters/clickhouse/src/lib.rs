//! The ClickHouse dialect.

mod changes;
mod copying;
mod digests;
mod incremental;
mod metadata;
mod pure;
mod survey;
mod types;
mod widening;

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, MethodCall, Need, Plan,
    ProofQuestion, Read, Reading, RelationFacts, SessionFacts, Survey,
};

struct ClickHouse;

impl Dialect for ClickHouse {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        incremental::plan(batch)
    }

    /// None of them removes a row, or a partition, that the batch does not name.
    fn empty_batch_is_harmless(_strategy: &str, _config: &Map<String, Value>) -> bool {
        true
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        widening::wider(current, incoming)
    }

    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        Ok(LoadMethod::Stream { statement: copying::insert(load) })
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

    fn call(call: &MethodCall) -> Result<Value, Fault> {
        let Some(data_type) = call.args.first().and_then(Value::as_str) else {
            return Err(Fault::new(format!("`adapter.{}` takes the name of a type", call.name)));
        };
        Ok(if call.name == "nullable_type" { types::nullable(data_type).into() } else { types::bare(data_type).into() })
    }
}

rabbet_sdk::export!(ClickHouse);
