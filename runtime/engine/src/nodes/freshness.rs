//! Measures a source's age, and judges it by the source's thresholds.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::date;
use jiff::tz::TimeZone;
use rabbet_context::{AdapterResponse, Table};
use rabbet_jinja::{Args, Date, DateTime, Value};
use rabbet_manifest::{Freshness, Source};
use rabbet_report::{Diagnostic, Location, Result};

use crate::results::{Moment, NodeOutcome, SourceAge, Status};
use crate::run::Worker;

/// A time without a zone is UTC. Null, from an empty table, is as old as can be.
fn instant(cell: &Value) -> Result<Timestamp> {
    let civil = match (cell.downcast::<DateTime>(), cell.downcast::<Date>()) {
        (Some(time), _) if time.zone.is_some() => return Ok(time.timestamp()?),
        (Some(time), _) => Some(time.local),
        (_, Some(day)) => Some(day.0.into()),
        _ => cell.is_none().then(|| date(1, 1, 1).into()),
    };
    civil.and_then(|civil| TimeZone::UTC.to_timestamp(civil).ok()).ok_or_else(|| {
        Diagnostic::database(format!("the source's load time is {}, not a timestamp", cell.repr()))
            .hint("cast it in `loaded_at_field`")
    })
}

fn freshness_status(rules: Option<&Freshness>, seconds: f64) -> Status {
    let exceeds = |limit: fn(&Freshness) -> Option<i64>| rules.and_then(limit).is_some_and(|it| seconds > it as f64);
    match (exceeds(Freshness::error_seconds), exceeds(Freshness::warn_seconds)) {
        (true, _) => Status::Error,
        (_, true) => Status::Warn,
        _ => Status::Pass,
    }
}

impl Worker<'_, '_> {
    pub(super) fn freshness(&self, source: &Arc<Source>) -> Result<NodeOutcome> {
        let context = self.source_context(source.clone());
        let arguments = Args::default().with("source", self.run.workspace.globals.source_relation(source)?);
        let collected = match (&source.loaded_at_query, &source.loaded_at_field) {
            (Some(query), _) => {
                let query = context.render(query, &Location::file(&source.original_file_path))?;
                context.call_macro("collect_freshness_custom_sql", arguments.with("loaded_at_query", query))?
            }
            (None, Some(field)) => {
                let filter = source.freshness.as_ref().and_then(|rules| rules.filter.as_deref());
                context
                    .call_macro("collect_freshness", arguments.with("loaded_at_field", field).with("filter", filter))?
            }
            (None, None) => context.call_macro("rabbet_collect_metadata_freshness", arguments)?,
        };
        // An older override returns the bare table.
        let (table, response) = match Table::of(&collected) {
            Ok(table) => (table, None),
            Err(_) => (Table::of(&collected.attr("table")?)?, Some(AdapterResponse::of(&collected.attr("response")?))),
        };
        let row = table.rows().first().filter(|_| table.len() == 1);
        // The warehouse's metadata names the relation first.
        let Some([loaded, now] | [_, _, loaded, now]) = row.map(|row| &row[..]) else {
            return Err(Diagnostic::runtime(
                "a freshness query must give one row: the last load time, and the time now",
            ));
        };
        let (loaded, now) = (instant(loaded)?, instant(now)?);
        let seconds = now.duration_since(loaded).as_secs_f64();
        Ok(NodeOutcome {
            status: freshness_status(source.freshness.as_ref(), seconds),
            message: None,
            age: Some(SourceAge { max_loaded_at: Moment(loaded), snapshotted_at: Moment(now), seconds }),
            ..response.as_ref().map(NodeOutcome::from_response).unwrap_or_default()
        })
    }
}
