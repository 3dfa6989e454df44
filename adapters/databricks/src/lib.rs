//! The Databricks dialect.
//!
//! There are no transactions, and a batch is mostly a view, which may read the table that it goes into. So each plan
//! is one statement.

mod changes;
mod copying;
mod digests;
mod history;
mod merge;
mod metadata;
mod pure;
mod replace;
mod sql;
mod survey;

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::upsert::no_repeated_key;
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, MethodCall, Need, Plan,
    ProofQuestion, Read, Reading, RelationFacts, SessionFacts, Strategy, Survey, widening,
};

const MOST_DIGITS: u32 = 38;
const REPLACE_WHERE: &str = "replace_where";

struct Databricks;

impl Dialect for Databricks {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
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

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        let statement = match &batch.strategy {
            Strategy::Auto if batch.is_keyed() => {
                return Ok(Plan::of([merge::statement(batch)?]).guarded_by(no_repeated_key(batch)?));
            }
            Strategy::Merge => merge::statement(batch)?,
            Strategy::DeleteInsert if batch.is_keyed() => replace::by_key(batch),
            Strategy::Append | Strategy::DeleteInsert | Strategy::Auto => replace::nothing(batch),
            Strategy::InsertOverwrite => replace::partitions(batch),
            Strategy::Custom(name) if name == REPLACE_WHERE => replace::matching(batch, &batch.predicates),
            Strategy::Microbatch => replace::window(batch)?,
            other => return Err(Fault::new(format!("this adapter has no `{other}` strategy"))),
        };
        Ok(Plan::of([statement]))
    }

    fn probe(select: &str) -> String {
        format!("select 1 from (\n{}\n) as rabbet_probe limit 1", sql::without_semicolon(select))
    }

    fn empty_batch_is_harmless(strategy: &str, config: &Map<String, Value>) -> bool {
        match Strategy::from(strategy) {
            Strategy::Merge | Strategy::Auto => !merge::reaches_unmatched_rows(config),
            Strategy::Append | Strategy::DeleteInsert => true,
            _ => false,
        }
    }

    /// These are among the changes that Delta's type widening allows.
    fn widen(current: &str, incoming: &str) -> Option<String> {
        let is_number = |name: &str| !name.starts_with("date") && !name.starts_with("time");
        let wider = widening::wider(current, incoming, MOST_DIGITS).filter(|_| is_number(current))?;
        Some(wider.replace("double precision", "double"))
    }

    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        copying::load(load)
    }

    fn read(read: &Read) -> Result<Reading, Fault> {
        Ok(copying::read(read))
    }

    fn land(kind: Kind) -> Result<Landing, Fault> {
        Ok(Landing::of(copying::type_of(kind)))
    }

    fn call(call: &MethodCall) -> Result<Value, Fault> {
        match (call.name.as_str(), &call.args[..]) {
            ("clean_sql", [Value::String(text)]) => Ok(sql::without_semicolon(text).into()),
            (name, _) => Err(Fault::new(format!("`adapter.{name}` takes one text"))),
        }
    }
}

rabbet_sdk::export!(Databricks);
