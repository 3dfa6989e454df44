//! The BigQuery dialect. What the warehouse holds is asked of its API, which costs nothing, and not through SQL.

mod catalog;
mod changes;
mod copying;
mod digests;
mod incremental;
mod metadata;
mod partition;
mod pure;
mod survey;
mod table;

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, MetadataRows, MethodCall, Need,
    Plan, ProofQuestion, Read, Reading, Relation, RelationFacts, ServiceCall, SessionFacts, Survey,
};

use self::partition::Partition;

struct BigQuery;

impl Dialect for BigQuery {
    fn metadata(_: &Metadata) -> Option<String> {
        None
    }

    fn metadata_call(question: &Metadata, only: &[Relation]) -> Option<ServiceCall> {
        metadata::call(question, only)
    }

    fn metadata_rows(question: &Metadata, resources: &[Value]) -> Result<MetadataRows, Fault> {
        metadata::rows(question, resources)
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        incremental::plan(batch, Self::merge)
    }

    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        incremental::check(batch)
    }

    /// An empty batch names no partition to replace, but `partitions` does.
    fn empty_batch_is_harmless(strategy: &str, config: &Map<String, Value>) -> bool {
        !incremental::replaces_partitions(&strategy.into())
            || incremental::listed_partitions(config).is_ok_and(|listed| listed.is_empty())
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        let rank = |name: &str| ["INT64", "NUMERIC", "BIGNUMERIC"].iter().position(|it| name.eq_ignore_ascii_case(it));
        (rank(incoming)? > rank(current)?).then(|| incoming.to_owned())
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

    fn call(call: &MethodCall) -> Result<Value, Fault> {
        let argument = call.args.first();
        match call.name.as_str() {
            "columns_of_schema" => metadata::columns_of_schema(argument.unwrap_or(&Value::Null)),
            _ => Ok(Partition::read(argument)?.map_or(Value::Null, |partition| partition.for_jinja())),
        }
    }
}

rabbet_sdk::export!(BigQuery);
