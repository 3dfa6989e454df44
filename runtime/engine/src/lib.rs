//! Runs a command: loads the project, runs its nodes, and writes the artifacts.

mod artifacts;
mod cancel;
mod commands;
mod compile;
mod invocation;
mod lineage;
mod log;
mod microbatch;
mod nodes;
mod outcome;
mod overrides;
mod results;
mod run;
mod saves;
mod savings;
mod threads;
mod tools;
mod validate;
mod workspace;

pub use cancel::CancelHandle;
pub use invocation::{
    Command, Deps, Flags, Invocation, ListOutput, PreviewOutput, TimeWindow, WarnErrorOptions, WarningNames, YamlArgs,
    parse_utc,
};
pub use outcome::{FinishedNode, Outcome, PlannedNode};
pub use tools::{ManifestSelection, RenderAnswer, RenderRequest, render_each};

/// Runs the command to its end, and returns its results. What the user reads leaves as events along the way.
pub fn execute(invocation: Invocation, cancel: &CancelHandle) -> rabbet_report::Result<Outcome> {
    threads::on_main_thread(|| commands::execute(invocation, cancel))
}
