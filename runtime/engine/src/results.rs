//! What came of a node.

use std::sync::Arc;

use rabbet_context::{AdapterResponse, Table};
use rabbet_manifest::{Compiled, Map, Resource, Value};
use rabbet_report::{Diagnostic, PlanAction, RunResult, StepResult};
pub use rabbet_report::{Moment, Status, Timing};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{FinishedNode, TimeWindow, parse_utc};

/// A microbatch model's batches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BatchResults {
    pub successful: Vec<BatchSpan>,
    pub failed: Vec<BatchSpan>,
}

/// A batch's window, stored as a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatchSpan(pub TimeWindow);

impl Serialize for BatchSpan {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        [self.0.start, self.0.end].map(|time| time.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()).serialize(to)
    }
}

impl<'de> Deserialize<'de> for BatchSpan {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let [start, end] = <[String; 2]>::deserialize(from)?.map(|time| parse_utc(&time).map_err(de::Error::custom));
        Ok(Self(TimeWindow { start: start?, end: end? }))
    }
}

/// How old a source's newest row is.
#[derive(Clone, Copy, Debug)]
pub struct SourceAge {
    pub max_loaded_at: Moment,
    pub snapshotted_at: Moment,
    pub seconds: f64,
}

/// What a node's runner found.
#[derive(Clone, Default)]
pub struct NodeOutcome {
    pub status: Status,
    pub message: Option<String>,
    /// What `message` was made from, if the node could not finish.
    pub error: Option<Diagnostic>,
    pub adapter_response: Map,
    pub failures: Option<i64>,
    pub batches: Option<BatchResults>,
    /// Rows to print, for `show` and `seed --show`.
    pub preview: Option<Table>,
    pub age: Option<SourceAge>,
    /// For `plan`.
    pub action: Option<PlanAction>,
    /// For `plan`: whether the node runs whatever has changed.
    pub always_runs: bool,
    /// The `unique_id` of the failure that kept it from running.
    pub blocked_by: Option<String>,
}

impl NodeOutcome {
    pub fn of(status: Status) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn with_message(status: Status, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::of(status) }
    }

    /// A success that the warehouse answered so.
    pub fn from_response(response: &AdapterResponse) -> Self {
        let adapter_response = match response.to_json() {
            Value::Object(fields) => fields,
            _ => Map::new(),
        };
        Self { adapter_response, ..Self::with_message(Status::Success, &response.message) }
    }

    /// A success with no work done. `reason` is the `skip_reason` of `run_results.json`.
    pub fn work_skipped(message: &str, reason: &str) -> Self {
        Self::with_response(message, "SKIPPED", 0, ("skip_reason", reason.into()))
    }

    /// A success of rabbet's own doing, in the form of a warehouse's answer.
    pub fn with_response(message: &str, code: &str, rows: u64, extra: (&str, Value)) -> Self {
        let fields = [("_message", message.into()), ("code", code.into()), ("rows_affected", rows.into()), extra];
        let adapter_response = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        Self { adapter_response, ..Self::with_message(Status::Success, message) }
    }

    pub fn failed(error: Diagnostic) -> Self {
        Self { message: Some(error.to_string()), error: Some(error), ..Self::of(Status::Error) }
    }

    /// Why the node's work was left out, if it was.
    pub fn skip_reason(&self) -> Option<&str> {
        self.adapter_response.get("skip_reason")?.as_str()
    }

    pub fn step_result(&self, seconds: f64) -> StepResult {
        let (message, skip_reason) = (self.message.clone().unwrap_or_default(), self.skip_reason().map(str::to_owned));
        StepResult { status: self.status, message, skip_reason, seconds }
    }
}

/// What a node leaves behind as it goes, whether or not it then fails.
#[derive(Clone, Default)]
pub struct NodeProgress {
    pub timing: Vec<Timing>,
    pub compiled: Option<Arc<Compiled>>,
    /// Whether compiling it may have changed the warehouse. Known only under `--skip-unchanged`.
    pub had_effects: bool,
    /// Why `--skip-unchanged` did not leave it out.
    pub reason: Option<String>,
}

impl NodeProgress {
    /// Runs a step, `compile` or `execute`, and records when.
    pub fn timed<T>(&mut self, name: &'static str, step: impl FnOnce(&mut Self) -> T) -> T {
        let started_at = Moment::now();
        let outcome = step(self);
        self.timing.push(Timing { name, started_at, completed_at: Moment::now() });
        outcome
    }

    pub fn compiled_mut(&mut self) -> &mut Compiled {
        Arc::make_mut(self.compiled.get_or_insert_default())
    }

    pub fn compiled_code(&self) -> Option<&str> {
        self.compiled.as_ref()?.compiled_code.as_deref()
    }
}

#[derive(Clone)]
pub struct NodeResult<'a> {
    pub resource: Resource<'a>,
    pub outcome: NodeOutcome,
    pub progress: NodeProgress,
    pub thread_id: String,
    pub started_at: Moment,
    pub finished_at: Moment,
}

impl<'a> NodeResult<'a> {
    /// The result of work that ends now, on this thread.
    pub fn new(resource: Resource<'a>, outcome: NodeOutcome, progress: NodeProgress, started_at: Moment) -> Self {
        let thread_id = std::thread::current().name().unwrap_or_default().to_owned();
        Self { resource, outcome, progress, thread_id, started_at, finished_at: Moment::now() }
    }

    pub fn skipped(resource: Resource<'a>, message: Option<String>) -> Self {
        Self::new(
            resource,
            NodeOutcome { message, ..NodeOutcome::of(Status::Skipped) },
            NodeProgress::default(),
            Moment::now(),
        )
    }

    pub fn status(&self) -> Status {
        self.outcome.status
    }

    pub fn seconds(&self) -> f64 {
        self.started_at.seconds_until(self.finished_at)
    }

    pub fn run_result(&self) -> RunResult {
        RunResult {
            status: self.status(),
            message: self.outcome.message.clone(),
            adapter_response: self.outcome.adapter_response.clone(),
            failures: self.outcome.failures,
            seconds: self.seconds(),
            thread: self.thread_id.clone(),
            timing: self.progress.timing.clone(),
        }
    }

    pub fn is_ephemeral(&self) -> bool {
        is_ephemeral(self.resource)
    }

    /// A copy that outlives the manifest.
    pub fn to_finished(&self) -> FinishedNode {
        FinishedNode {
            unique_id: self.resource.unique_id().to_owned(),
            resource_type: self.resource.resource_type(),
            result: self.run_result(),
            compiled: self.progress.compiled.clone(),
            preview: self.outcome.preview.clone(),
        }
    }

    pub fn relation_name(&self) -> Option<&str> {
        let late = self.progress.compiled.as_ref().and_then(|compiled| compiled.relation_name.as_deref());
        late.or(self.resource.as_node()?.relation_name.as_deref())
    }
}

pub fn is_ephemeral(resource: Resource) -> bool {
    resource.as_node().is_some_and(|node| node.is_ephemeral())
}
