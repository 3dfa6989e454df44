//! The dialect of Apache Doris and VeloDB.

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
    Read, Reading, RelationFacts, SessionFacts, Survey, widening,
};

struct Doris;

impl Dialect for Doris {
    fn metadata(question: &Metadata) -> Option<String> {
        metadata::query(question)
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        incremental::plan(batch)
    }

    /// A new table's key is checked on its staged rows, before the table can hide a repeat.
    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        Ok(Plan {
            guards: batch.is_keyed_auto().then(|| incremental::no_repeated_key(batch)).into_iter().collect(),
            ..Plan::default()
        })
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        let Some(held) = string_size(current) else { return wider_quantity(current, incoming) };
        string_size(incoming).filter(|needed| *needed > held).map(|needed| format!("varchar({needed})"))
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
        copying::read(read)
    }

    fn land(kind: Kind) -> Result<Landing, Fault> {
        Ok(copying::land(kind))
    }
}

/// Through the standard names of the types.
fn wider_quantity(current: &str, incoming: &str) -> Option<String> {
    const MOST_DIGITS: u32 = 38;
    let standard = |name: &str| match name.to_lowercase().replace("v2", "").replace("v3", "") {
        plain if plain == "datetime" => "timestamp(0)".to_owned(),
        other => other.replace("datetime", "timestamp").replace("largeint", "hugeint"),
    };
    let wider = widening::wider(&standard(current), &standard(incoming), MOST_DIGITS)?;
    Some(if wider == standard(incoming) { incoming.to_owned() } else { wider.replace("double precision", "double") })
}

/// A `string` counts as the longest `varchar`, which is all that a key column can grow to.
fn string_size(data_type: &str) -> Option<u32> {
    const LONGEST: u32 = 65533;
    match data_type.to_lowercase().split('(').next()? {
        "text" | "string" => Some(LONGEST),
        "varchar" | "char" => Some(sizes(data_type).first().copied().unwrap_or(LONGEST)),
        _ => None,
    }
}

rabbet_sdk::export!(Doris);
