//! Everything that rabbet can log. An event holds facts; `cli` words it, names it as dbt does, and masks its secrets.

mod node;
mod record;

pub use node::{
    Group, NodeInfo, NodeRelation, NodeStage, NodeType, PlanAction, Position, Preview, PreviewContent, RunResult,
    StepResult, Totals,
};
pub use record::{NodeScope, Record, TRACING_TARGET};

use crate::{Diagnostic, Moment, Status, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

/// It has no `Debug`, as its secrets are not masked yet.
#[must_use = "an event does nothing until it is emitted"]
#[rustfmt::skip]
pub enum Event {
    /// A remark that no program reads. [`debug`], [`info`] and [`warn`] send one.
    Note { level: Level, message: String },
    /// Sent as it is. [`crate::warn_or_error`] asks the policy first.
    Warning { kind: Warning, message: String },
    BlankLine,
    /// Part of the command's answer, such as a line of `ls`.
    Print { text: String },
    JinjaLog { message: String, is_info: bool },

    CommandStarted,
    CommandFlags { flags: Vec<(String, String)> },
    CommandInterrupted,
    CommandFailed { error: Diagnostic },
    CommandCompleted { command: String, success: bool, completed_at: Moment, seconds: f64 },
    Panicked { report: String },

    AdapterRegistered { name: String, version: String },
    /// How many the project has of each noun.
    ProjectParsed { counts: Vec<(String, usize)> },
    DefaultSelector { name: String },
    ArtifactWritten { kind: String, path: String },

    SqlSent { connection: String, sql: String },
    SqlAnswered { status: String, seconds: f64 },

    RunStarted { threads: usize, target: String, nodes: usize },
    /// Sent for every node. [`Self::NodeStarted`] is sent only for those that have progress lines.
    NodeDispatched { unique_id: String },
    NodeStarted { description: String, at: Position },
    NodeErrored { error: Diagnostic },
    NodeFinished { node: NodeType, description: String, result: StepResult, at: Position, group: Option<Group> },
    NodeSkipped { resource_type: String, schema: String, name: String, is_relation: bool, at: Position, group: Option<Group> },
    /// The counterpart of [`Self::NodeDispatched`].
    NodeRecorded { unique_id: String, result: RunResult },
    BatchStarted { description: String, at: Position },
    BatchErrored { unique_id: String, error: Diagnostic },
    BatchFinished { description: String, result: StepResult, at: Position, group: Option<Group> },
    /// `name` is such as `shop.on-run-end.0`.
    HookStarted { name: String, at: Position },
    HookFinished { name: String, status: Status, seconds: f64, at: Position },
    ExtractProgress { source: String, rows: u64, bytes: u64 },

    RunResults { results: Vec<RunResult>, seconds: f64, success: bool },
    /// How many ran of each noun.
    RunFinished { counts: Vec<(String, usize)>, seconds: f64 },
    RunSummary { errors: usize, warnings: usize, partial_successes: usize, cancelled: bool },
    /// Heads a failure or a warning in the summary. The next three events may follow it.
    Problem { is_warning: bool, resource_type: String, name: String, path: String, group: Option<Group> },
    ProblemMessage { is_warning: bool, message: String },
    CompiledPath { path: String },
    StoredFailures { relation: String },
    /// One line of that list.
    SlowestModels { line: String },
    RunTotals(Totals),

    SeedSample { schema: String, alias: String },
    FreshnessChecked,
    OperationFailed { error: Diagnostic },
    Preview(Preview),
    /// `title_width` lines the reasons up.
    NodePlanned { unique_id: String, title: String, title_width: usize, action: PlanAction, reason: String },
    UnownedRelation { name: String, kind: String },

    CatalogStarted,
    CatalogFailed { message: String },
    CatalogWritten { path: String },

    CleanStarted { path: String },
    PathCleaned { path: String },
    CleanFinished,

    DebugOutput { line: String },
    DebugResult { line: String },
    ProfilesDir { path: String },

    NoPackagesFound,
    PackageAdded { file: String },
    LockFileUpdated { path: String },
    PackageInstalling { name: String },
    PackageInstalled { version: String },
    PackageUpdateAvailable { latest: String },
}

impl Event {
    pub fn level(&self) -> Level {
        match self {
            Self::Note { level, .. } => *level,
            Self::NodeFinished { result, .. } | Self::BatchFinished { result, .. } => level_of(result.status),
            Self::HookFinished { status, .. } => level_of(*status),
            Self::Warning { .. }
            | Self::CommandInterrupted
            | Self::Problem { is_warning: true, .. }
            | Self::ProblemMessage { is_warning: true, .. } => Level::Warn,
            Self::CommandFailed { .. }
            | Self::BatchErrored { .. }
            | Self::Problem { .. }
            | Self::ProblemMessage { .. }
            | Self::OperationFailed { .. }
            | Self::CatalogFailed { .. } => Level::Error,
            Self::JinjaLog { is_info: false, .. }
            | Self::CommandFlags { .. }
            | Self::CommandCompleted { .. }
            | Self::Panicked { .. }
            | Self::ArtifactWritten { .. }
            | Self::SqlSent { .. }
            | Self::SqlAnswered { .. }
            | Self::NodeDispatched { .. }
            | Self::NodeErrored { .. }
            | Self::NodeRecorded { .. }
            | Self::RunResults { .. }
            | Self::SlowestModels { .. } => Level::Debug,
            _ => Level::Info,
        }
    }

    /// Whether it is what the command was asked for, which is printed bare and under `--quiet` too.
    pub fn is_answer(&self) -> bool {
        match self {
            Self::Print { .. } | Self::NodePlanned { .. } | Self::UnownedRelation { .. } => true,
            Self::Preview(preview) => preview.quiet,
            _ => false,
        }
    }

    pub fn emit(self) {
        Record::new(self).send();
    }
}

fn level_of(status: Status) -> Level {
    match status {
        Status::Success | Status::Pass | Status::Skipped | Status::NoOp | Status::PartialSuccess => Level::Info,
        Status::Warn => Level::Warn,
        Status::Error | Status::Fail | Status::RuntimeError => Level::Error,
    }
}

pub fn debug(message: impl Into<String>) {
    Event::Note { level: Level::Debug, message: message.into() }.emit();
}

pub fn info(message: impl Into<String>) {
    Event::Note { level: Level::Info, message: message.into() }.emit();
}

/// A warning that has no name, so `--warn-error` neither silences it nor fails on it.
pub fn warn(message: impl Into<String>) {
    Event::Note { level: Level::Warn, message: message.into() }.emit();
}
