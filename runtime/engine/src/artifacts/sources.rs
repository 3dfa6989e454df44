//! `sources.json`: the results of `source freshness`.

use std::borrow::Cow;
use std::path::Path;

use rabbet_manifest::{Freshness, Map, Resource};
use rabbet_report::{Result, mask_secrets};
use serde::Serialize;

use super::Metadata;
use crate::results::{Moment, NodeResult, Status, Timing};
use crate::workspace::Workspace;

#[derive(Serialize)]
struct Sources<'a> {
    metadata: Metadata<'a>,
    results: Vec<Entry<'a>>,
    elapsed_time: f64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a> {
    Measured {
        unique_id: &'a str,
        max_loaded_at: String,
        snapshotted_at: String,
        max_loaded_at_time_ago_in_s: f64,
        status: Status,
        criteria: &'a Option<Freshness>,
        adapter_response: &'a Map,
        timing: &'a [Timing],
        thread_id: &'a str,
        execution_time: f64,
    },
    Failed {
        unique_id: &'a str,
        error: Option<Cow<'a, str>>,
        status: Status,
    },
}

/// As Python's `isoformat` writes it.
fn with_offset(moment: Moment) -> String {
    moment.to_string().replace(".000000", "").replace('Z', "+00:00")
}

impl<'a> Entry<'a> {
    fn new(result: &'a NodeResult) -> Option<Self> {
        let Resource::Source(source) = result.resource else { return None };
        let (unique_id, status) = (source.unique_id.as_str(), result.status());
        match result.outcome.age {
            Some(age) => Some(Self::Measured {
                unique_id,
                max_loaded_at: with_offset(age.max_loaded_at),
                snapshotted_at: with_offset(age.snapshotted_at),
                max_loaded_at_time_ago_in_s: age.seconds,
                status,
                criteria: &source.freshness,
                adapter_response: &result.outcome.adapter_response,
                timing: &result.progress.timing,
                thread_id: &result.thread_id,
                execution_time: result.seconds(),
            }),
            None if status == Status::RuntimeError => {
                Some(Self::Failed { unique_id, error: result.outcome.message.as_deref().map(mask_secrets), status })
            }
            None => None,
        }
    }
}

impl Workspace {
    /// Writes to `path`, if one is given, in place of the target folder.
    pub fn write_sources(&self, results: &[&NodeResult], elapsed_time: f64, path: Option<&Path>) -> Result<()> {
        if !self.flags().write_json && self.invocation.report_folder.is_none() {
            return Ok(());
        }
        let results = results.iter().filter_map(|result| Entry::new(result)).collect();
        let artifact = Sources { metadata: self.artifact_metadata("sources/v3"), results, elapsed_time };
        self.write_artifact("FreshnessResult", path.unwrap_or(&self.target_dir.join("sources.json")), &artifact)
    }
}
