//! What a command gives back. Its secrets are not masked, as they are in logs and artifacts.

use std::sync::Arc;

use rabbet_context::Table;
use rabbet_manifest::{Compiled, Manifest, ResourceType};
use rabbet_report::{Diagnostic, PlanAction, RunResult, Status};

/// The results of a command that could start.
pub enum Outcome {
    /// From a command that has no results, such as `clean` or `deps`.
    Done,
    /// From `parse`.
    Parsed(Arc<Manifest>),
    /// The lines of `ls`.
    Listed(Vec<String>),
    /// From a command that runs or compiles nodes, in the order that they finished. Hooks are among them.
    Ran(Vec<FinishedNode>),
    /// From `show --inline-direct`.
    Queried(Table),
    /// From `plan`, parents first.
    Planned(Vec<PlannedNode>),
    /// From `docs generate`, with what could not be read for the catalog.
    Documented {
        errors: Vec<String>,
    },
    /// From `debug` and `validate`.
    Checked {
        failures: Vec<Diagnostic>,
    },
    Cancelled,
}

pub struct FinishedNode {
    pub unique_id: String,
    pub resource_type: ResourceType,
    pub result: RunResult,
    pub compiled: Option<Arc<Compiled>>,
    /// From `show` and `seed --show`.
    pub preview: Option<Table>,
}

impl FinishedNode {
    /// As in dbt, a skip is a failure, unless the node is an exposure.
    pub fn fails_the_run(&self) -> bool {
        let status = self.result.status;
        status.is_failure() || status == Status::Skipped && self.resource_type != ResourceType::Exposure
    }
}

pub struct PlannedNode {
    pub unique_id: String,
    pub action: PlanAction,
    pub reason: String,
}
