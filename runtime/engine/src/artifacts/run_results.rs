//! `run_results.json`: written after a run, and read back by `retry`.

use std::borrow::Cow;
use std::path::Path;

use rabbet_manifest::{Map, NodeKind};
use rabbet_report::{Diagnostic, Location, Result, mask_secrets, mask_secrets_within};
use serde::{Deserialize, Serialize};

use super::Metadata;
use crate::results::{BatchResults, NodeResult, Status, Timing};
use crate::workspace::Workspace;

const FILE: &str = "run_results.json";

/// The arguments that hold the user's own text.
const FREE_TEXT_ARGS: [&str; 5] = ["args", "inline", "inline_direct", "invocation_command", "vars"];

#[derive(Serialize)]
struct RunResults<'a> {
    metadata: Metadata<'a>,
    results: Vec<Entry<'a>>,
    elapsed_time: f64,
    args: Map,
}

#[derive(Serialize)]
struct Entry<'a> {
    status: Status,
    timing: &'a [Timing],
    thread_id: &'a str,
    execution_time: f64,
    adapter_response: Map,
    message: Option<Cow<'a, str>>,
    failures: Option<i64>,
    unique_id: &'a str,
    compiled: Option<bool>,
    compiled_code: Option<Cow<'a, str>>,
    relation_name: Option<&'a str>,
    batch_results: Option<&'a BatchResults>,
}

impl<'a> Entry<'a> {
    fn new(result: &'a NodeResult) -> Self {
        let is_seed = result.resource.as_node().map(|node| matches!(node.kind, NodeKind::Seed { .. }));
        let code = result.progress.compiled_code();
        let has_code = is_seed == Some(false) || code.is_some();
        let mut adapter_response = result.outcome.adapter_response.clone();
        adapter_response.get_mut("_message").map(mask_secrets_within);
        Self {
            status: result.status(),
            timing: &result.progress.timing,
            thread_id: &result.thread_id,
            execution_time: result.seconds(),
            adapter_response,
            message: result.outcome.message.as_deref().map(mask_secrets),
            failures: result.outcome.failures,
            unique_id: result.resource.unique_id(),
            compiled: has_code.then_some(code.is_some()),
            compiled_code: code.map(mask_secrets),
            relation_name: result.relation_name().filter(|_| has_code),
            batch_results: result.outcome.batches.as_ref(),
        }
    }
}

impl Workspace {
    pub fn write_run_results(&self, results: &[&NodeResult], elapsed_time: f64) -> Result<()> {
        if !self.flags().write_json && self.invocation.report_folder.is_none() {
            return Ok(());
        }
        let mut args = self.invocation.args();
        args.iter_mut()
            .filter(|(name, _)| FREE_TEXT_ARGS.contains(&name.as_str()))
            .for_each(|(_, arg)| mask_secrets_within(arg));
        let results = results.iter().map(|result| Entry::new(result)).collect();
        let artifact = RunResults { metadata: self.artifact_metadata("run-results/v6"), results, elapsed_time, args };
        self.write_artifact("RunExecutionResult", &self.target_dir.join(FILE), &artifact)
    }
}

/// What `retry` needs of a `run_results.json`, whichever tool wrote it.
#[derive(Deserialize)]
pub struct EarlierRun {
    pub metadata: EarlierMetadata,
    pub results: Vec<EarlierResult>,
    pub args: Map,
}

#[derive(Deserialize)]
pub struct EarlierMetadata {
    pub generated_at: String,
    pub invocation_started_at: Option<String>,
}

#[derive(Deserialize)]
pub struct EarlierResult {
    pub unique_id: String,
    pub status: Status,
    pub batch_results: Option<BatchResults>,
}

impl EarlierRun {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let refuse = |problem: String| Diagnostic::runtime(problem).at(Location::file(path.display().to_string()));
        let json = std::fs::read(&path).map_err(|error| {
            refuse(format!("Could not find previous run: {error}"))
                .hint("run a command first, or name the folder of its artifacts with --state")
        })?;
        serde_json::from_slice(&json).map_err(|error| refuse(format!("these are not readable run results: {error}")))
    }
}
