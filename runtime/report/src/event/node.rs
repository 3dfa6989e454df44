//! What events say about nodes.

use serde_json::{Map, Value};

use crate::{Moment, Status, Timing};

/// The node that a thread is working on. What a node lacks is empty text, as in dbt's logs.
pub struct NodeInfo {
    pub unique_id: String,
    pub name: String,
    pub resource_type: String,
    pub path: String,
    pub materialized: String,
    pub checksum: String,
    pub meta: Map<String, Value>,
    pub relation: NodeRelation,
    pub started_at: Moment,
    pub stage: NodeStage,
}

#[derive(Default)]
pub struct NodeRelation {
    pub database: String,
    pub schema: String,
    pub alias: String,
    pub name: String,
}

#[derive(Clone, Copy)]
pub enum NodeStage {
    Started,
    Compiling,
    Executing,
    Finished { status: Status, at: Moment },
}

/// A node's place in the run, or a batch's in its model, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub index: usize,
    pub total: usize,
}

/// The group that a node belongs to, whose owner is told of its failures.
pub struct Group {
    pub name: String,
    pub package_name: String,
    /// Has any keys that the user wrote.
    pub owner: Value,
}

/// What kind of node has finished, with the facts that only that kind has.
pub enum NodeType {
    Model,
    Seed {
        schema: String,
        alias: String,
    },
    Snapshot,
    Function,
    Test {
        failures: i64,
        attached_node: Option<String>,
    },
    Extract {
        source: String,
        table: String,
    },
    Freshness {
        source: String,
        table: String,
    },
    /// An exposure or a saved query, which has nothing to run.
    NoOp,
}

/// What the line that closes a node or a batch shows.
pub struct StepResult {
    pub status: Status,
    pub message: String,
    /// Why it succeeded without doing its work, if it did.
    pub skip_reason: Option<String>,
    pub seconds: f64,
}

/// A node's result, as `run_results.json` has it.
#[derive(Clone)]
pub struct RunResult {
    pub status: Status,
    pub message: Option<String>,
    pub adapter_response: Map<String, Value>,
    pub failures: Option<i64>,
    pub seconds: f64,
    pub thread: String,
    pub timing: Vec<Timing>,
}

/// How many nodes ended in each way.
#[derive(Clone, Copy)]
pub struct Totals {
    pub pass: usize,
    pub warn: usize,
    pub error: usize,
    pub skip: usize,
    pub no_op: usize,
}

impl Totals {
    pub fn sum(self) -> usize {
        self.pass + self.warn + self.error + self.skip + self.no_op
    }
}

/// What `compile` or `show` prints of one node.
pub struct Preview {
    pub name: String,
    pub unique_id: String,
    pub is_inline: bool,
    pub content: PreviewContent,
    pub as_json: bool,
    pub quiet: bool,
}

pub enum PreviewContent {
    Sql(String),
    /// `text` is the rows as a table or as JSON, whichever was asked for.
    Rows {
        text: String,
        rows: Value,
    },
}

/// What `plan` expects a build to do with a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanAction {
    Run,
    /// It turns on what an earlier node's work comes to.
    Maybe,
    Skip,
    Fail,
    /// A node before it would fail.
    Blocked,
}

impl PlanAction {
    pub const ALL: [Self; 5] = [Self::Run, Self::Maybe, Self::Skip, Self::Fail, Self::Blocked];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Maybe => "maybe",
            Self::Skip => "skip",
            Self::Fail => "fail",
            Self::Blocked => "blocked",
        }
    }
}
