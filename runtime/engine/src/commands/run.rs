//! `build`, `run`, `seed`, `snapshot`, `test`, `clone` and `source freshness`.

use std::path::Path;

use rabbet_context::TableLayout;
use rabbet_graph::{NodeIndex, Order};
use rabbet_manifest::Resource;
use rabbet_manifest::ResourceType::{
    self, Exposure, Function, Model, SavedQuery, Seed, Snapshot, Source, Test, UnitTest,
};
use rabbet_report::{Event, Result, Warning, warn_or_error};

use super::{Task, finished_nodes};
use crate::results::NodeResult;
use crate::run::{FinishedRun, Job, Run};
use crate::{Command, FinishedNode, Outcome, log};

/// What `build` takes.
pub(super) const BUILT_TYPES: &[ResourceType] =
    &[Model, Seed, Snapshot, Test, UnitTest, Function, Exposure, SavedQuery];

impl<'a> Task<'a> {
    /// The nodes of those types that the flags select or, on a retry, those left undone.
    pub(super) fn select(self, types: &[ResourceType], include_empty: bool) -> Result<Vec<NodeIndex>> {
        let workspace = self.workspace;
        match (self.retry, &workspace.inline) {
            (_, Some(inline)) => Ok(workspace.graph.index_of(inline).into_iter().collect()),
            (Some(retry), _) => Ok(retry.unique_ids.iter().filter_map(|id| workspace.graph.index_of(id)).collect()),
            _ => workspace.select(&workspace.spec(&workspace.flags().select)?, types, include_empty),
        }
    }

    /// Does the job, then writes the manifest.
    pub(super) fn run(self, job: Job, nodes: Vec<NodeIndex>, order: Order) -> Result<FinishedRun<'a>> {
        if nodes.is_empty() {
            warn_or_error(
                Warning::NothingToDo,
                "Nothing to do. No enabled node matches this command and its selection",
            )?;
        }
        let run = Run::new(self.workspace, job, nodes, self.retry, self.cancel);
        let mut finished = run.perform(order);
        // The caller still gets to write the results of what has been done.
        let written = self.workspace.write_manifest(run.compiled(&finished.results));
        finished.error = finished.error.or(written.err());
        Ok(finished)
    }

    pub(super) fn build(self) -> Result<Outcome> {
        let workspace = self.workspace;
        let chosen = |types: &[ResourceType]| workspace.resource_types(types, types);
        let (job, order, types) = match workspace.invocation.command {
            Command::Run => (Job::Build, Order::Dependencies, vec![Model]),
            Command::Seed => (Job::Build, Order::Dependencies, vec![Seed]),
            Command::Extract => (Job::Build, Order::Independent, vec![Model, Snapshot, Exposure]),
            Command::Snapshot => (Job::Build, Order::Dependencies, vec![Snapshot]),
            Command::Test => (Job::Build, Order::Dependencies, chosen(&[Test, UnitTest])?),
            Command::Clone => (Job::Clone, Order::Independent, chosen(&[Model, Seed, Snapshot])?),
            _ => (Job::Build, Order::Build, chosen(BUILT_TYPES)?),
        };
        let nodes = self.select(&types, false)?;
        let nodes = match (&workspace.invocation.command, self.retry) {
            (Command::Extract, None) => workspace.extracts_for(&nodes, true)?,
            (Command::Run | Command::Build, None) => workspace.with_extracts(nodes)?,
            _ => nodes,
        };
        let finished = self.run(job, nodes, order)?;
        if let (Some(error), true) = (&finished.error, finished.results.is_empty()) {
            return Err(error.clone());
        }
        let recorded: Vec<_> = finished.results.iter().filter(|result| !result.is_ephemeral()).collect();
        workspace.write_run_results(&recorded, finished.seconds)?;
        workspace.write_last_run(&recorded, self.cancel.is_cancelled())?;
        let nodes = finished_nodes(&finished.results);
        let results = recorded.iter().map(|result| result.run_result()).collect();
        let success = !nodes.iter().any(FinishedNode::fails_the_run);
        Event::RunResults { results, seconds: finished.seconds, success }.emit();

        if !finished.results.is_empty() {
            workspace.summary().finished_running(&recorded, finished.seconds);
            finished.results.iter().for_each(show_seed);
            workspace.summary().close(&finished.results.iter().collect::<Vec<_>>(), self.cancel.is_cancelled());
        }
        finished.error.map_or(Ok(Outcome::Ran(nodes)), Err)
    }

    pub(super) fn source_freshness(self, output: Option<&Path>) -> Result<Outcome> {
        let workspace = self.workspace;
        let mut sources = self.select(&[Source], false)?;
        sources.retain(|node| matches!(workspace.resource(*node), Some(Resource::Source(it)) if it.has_freshness()));
        let finished = self.run(Job::Freshness, sources, Order::Independent)?;
        let results: Vec<_> = finished.results.iter().collect();
        workspace.write_sources(&results, finished.seconds, output)?;
        if !results.is_empty() {
            workspace.summary().finished_running(&results, finished.seconds);
        }
        results.iter().filter(|result| result.status().is_failure()).for_each(|it| workspace.summary().problem(it));
        Event::FreshnessChecked.emit();
        finished.error.map_or(Ok(Outcome::Ran(finished_nodes(&finished.results))), Err)
    }
}

/// For `seed --show`.
fn show_seed(result: &NodeResult) {
    let Some((seed, rows)) = result.resource.as_node().zip(result.outcome.preview.as_ref()) else { return };
    log::blank_line();
    Event::SeedSample { schema: seed.schema.clone(), alias: seed.alias.clone() }.emit();
    log::print(rows.to_text(TableLayout { max_rows: Some(10), max_columns: None, ..TableLayout::default() }));
}
