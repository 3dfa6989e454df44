//! The dialect of MySQL and MariaDB. Its SQL runs on both, since a profile's `type` need not match its server.

mod changes;
mod copying;
mod digests;
mod keyed;
mod metadata;
mod pure;
mod survey;
mod types;

use rabbet_sdk::serde_json::Value;
use rabbet_sdk::sql::stable_hash;
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, MethodCall, Need, Plan,
    ProofQuestion, Read, Reading, Relation, RelationFacts, SessionFacts, Strategy, Survey, Window, upsert,
};

/// MariaDB has no way to say "for ever".
const LOCK_SECONDS: u32 = 365 * 24 * 3600;

struct MySql;

impl Dialect for MySql {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    /// A named lock, since each change to a table commits, and would end any other.
    fn lock(relation: &Relation) -> Plan {
        let name = format!("{}.{}", relation.schema.as_deref().unwrap_or_default(), relation.name);
        Plan::of([format!("do get_lock('rabbet {:x}', {LOCK_SECONDS})", stable_hash(&name.to_lowercase()))])
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        match &batch.strategy {
            Strategy::Microbatch => Self::microbatch(batch),
            Strategy::Merge if batch.is_keyed() => Ok(keyed::merge(batch)),
            Strategy::DeleteInsert if batch.is_keyed() => Ok(keyed::delete_insert(batch)),
            Strategy::Auto if batch.is_keyed() => keyed::upsert(batch),
            Strategy::Append | Strategy::Merge | Strategy::DeleteInsert | Strategy::Auto => {
                Ok(Plan::of([upsert::append(batch)]))
            }
            other => Err(Fault::new(format!("this adapter has no `{other}` strategy"))),
        }
    }

    /// MariaDB cannot read an offset.
    fn microbatch(batch: &Batch) -> Result<Plan, Fault> {
        let plain = |time: &str| time.trim_end_matches("+00:00").to_owned();
        let window =
            batch.window.as_ref().map(|it| Window { start: plain(&it.start), end: plain(&it.end), ..it.clone() });
        upsert::replace_window(&Batch { window, ..batch.clone() })
    }

    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        if batch.is_keyed_auto() { keyed::first_build(batch) } else { Ok(Plan::default()) }
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        types::widen(current, incoming)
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
            ProofQuestion::ReadOnly => vec!["start transaction read only".into()],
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
        match (call.name.as_str(), &call.args[..]) {
            ("cast_type", [Value::String(data_type)]) => Ok(types::for_cast(data_type).into()),
            (name, _) => Err(Fault::new(format!("`adapter.{name}` takes a type's name"))),
        }
    }
}

/// Whether a backslash escapes depends on the session's `sql_mode`, so a text with one is sent as its bytes.
fn literal(text: &str) -> String {
    if !text.contains('\\') {
        return rabbet_sdk::sql::literal(text);
    }
    format!("_utf8mb4 x'{}'", rabbet_sdk::sql::joined(text.bytes().map(|byte| format!("{byte:02x}")), ""))
}

rabbet_sdk::export!(MySql);
