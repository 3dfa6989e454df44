//! Each command, from its flags to its artifacts and last words.

mod clean;
mod debug;
mod deps;
mod docs;
mod lineage;
mod list;
mod operation;
mod plan;
mod plan_causes;
mod preview;
mod retry;
mod run;
mod serve;
mod validate;
mod watch;

pub use docs::CompiledCode;
pub use list::LISTED_TYPES;
use rabbet_report::Result;

use crate::results::NodeResult;
use crate::run::Retry;
use crate::workspace::Workspace;
use crate::{CancelHandle, Command, FinishedNode, Invocation, Outcome};

pub fn execute(invocation: Invocation, cancel: &CancelHandle) -> Result<Outcome> {
    invocation.flags.register_secrets();
    let policy = invocation.flags.warning_policy()?;
    policy.unknown_names().into_iter().for_each(rabbet_report::warn);
    policy.install();
    match &invocation.command {
        Command::Clean { clean_project_files_only } => clean::clean(&invocation, *clean_project_files_only),
        Command::Debug { connection, config_dir } => debug::debug(&invocation, *connection, *config_dir),
        Command::Deps(options) => deps::deps(&invocation, options),
        Command::DocsServe { host, port, browser } => serve::serve(&invocation, (host, *port), *browser, cancel),
        Command::Validate { watch: true } => watch::watch(&invocation, cancel),
        Command::Retry => retry::retry(&invocation, cancel),
        _ => in_project(invocation, None, cancel),
    }
}

/// What a command that works on a parsed project is given.
#[derive(Clone, Copy)]
struct Task<'a> {
    workspace: &'a Workspace,
    retry: Option<&'a Retry>,
    cancel: &'a CancelHandle,
}

fn in_project(invocation: Invocation, retry: Option<&Retry>, cancel: &CancelHandle) -> Result<Outcome> {
    let workspace = Workspace::load(invocation)?;
    let warehouse = workspace.warehouse.clone();
    cancel.on_cancel(move || warehouse.cancel_all());
    let outcome =
        Task { workspace: &workspace, retry, cancel }.perform().map_err(|error| workspace.without_own_frames(error));
    let closed = workspace.warehouse.close();
    // Freeing a large manifest takes a while, and nobody need wait for it.
    let _ = std::thread::Builder::new().spawn(move || drop(workspace));
    if cancel.is_cancelled() { Ok(Outcome::Cancelled) } else { outcome.and_then(|outcome| closed.map(|()| outcome)) }
}

impl Task<'_> {
    fn perform(self) -> Result<Outcome> {
        let workspace = self.workspace;
        let command = &workspace.invocation.command;
        if !matches!(command, Command::Parse | Command::Plan | Command::Validate { .. } | Command::Lineage { .. }) {
            workspace.write_graph_summary()?;
            if !matches!(command, Command::List { .. }) {
                workspace.summary().found();
            }
        }
        match command {
            Command::Parse => workspace.write_manifest(|_| None).map(|()| Outcome::Parsed(workspace.manifest.clone())),
            Command::Plan => self.plan(),
            Command::Lineage { column, output } => self.lineage(column, *output),
            Command::Validate { .. } => self.validate(),
            Command::List { output, output_keys, models } => self.list(*output, output_keys, models),
            Command::Compile { output, .. } => self.compile(*output),
            Command::Show { inline_direct: Some(sql), limit, output, .. } => self.show_direct(sql, *limit, *output),
            Command::Show { limit, output, .. } => self.show(*limit, *output),
            Command::RunOperation { name: Some(name), args, .. } => self.run_operation(name, args),
            Command::RunOperation { .. } => self.run_statement(),
            Command::SourceFreshness { output } => self.source_freshness(output.as_deref()),
            Command::DocsGenerate { compile, empty_catalog, static_page } => {
                self.generate_docs(*compile, *empty_catalog, *static_page)
            }
            _ => self.build(),
        }
    }
}

fn finished_nodes(results: &[NodeResult]) -> Vec<FinishedNode> {
    results.iter().map(NodeResult::to_finished).collect()
}
