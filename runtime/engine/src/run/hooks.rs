//! `on-run-start` and `on-run-end`: the project's hooks, then its packages' by name, on one connection.

use std::sync::Arc;

use rabbet_context::NodeOptions;
use rabbet_jinja::Value;
use rabbet_manifest::{Hook, Node, NodeKind, Resource, ResourceType};
use rabbet_report::{Event, NodeStage, Position, Result};
use rabbet_warehouse::Execute;

use super::{Job, Worker, hook_results};
use crate::log;
use crate::results::{Moment, NodeOutcome, NodeProgress, NodeResult, Status};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Start,
    End,
}

impl Phase {
    fn tag(self) -> &'static str {
        match self {
            Self::Start => "on-run-start",
            Self::End => "on-run-end",
        }
    }
}

/// A hook written as a mapping reaches here as JSON.
fn statement(compiled_code: &str) -> String {
    let as_mapping = compiled_code.trim_start().starts_with('{').then(|| serde_json::from_str::<Hook>(compiled_code));
    as_mapping.and_then(Result::ok).map_or_else(|| compiled_code.to_owned(), |hook| hook.sql)
}

impl<'a> Worker<'_, 'a> {
    pub(super) fn hooks(&self, phase: Phase) -> Vec<&'a Arc<Node>> {
        let workspace = self.run.workspace;
        let wanted = match self.run.job {
            Job::Build => workspace.invocation.command != crate::Command::Extract,
            Job::Freshness => workspace.project.flags.source_freshness_run_project_hooks,
            Job::Compile | Job::Document | Job::Show { .. } | Job::Clone | Job::Plan | Job::Validate => false,
        };
        if wanted { self.project_hooks(phase) } else { Vec::new() }
    }

    pub fn project_hooks(&self, phase: Phase) -> Vec<&'a Arc<Node>> {
        let workspace = self.run.workspace;
        let hooks = workspace.manifest.nodes.filtered(|node| node.resource_type == ResourceType::Operation);
        let hooks = hooks.filter_map(|node| match node.kind {
            NodeKind::Operation { index } if node.tags.iter().any(|tag| tag == phase.tag()) => {
                Some(((node.package_name != workspace.project.name, &node.package_name, index), node))
            }
            _ => None,
        });
        let mut hooks: Vec<_> = hooks.collect();
        hooks.sort_by_key(|(order, _)| *order);
        hooks.into_iter().map(|(_, hook)| hook).collect()
    }

    /// Says whether all passed. A statement that fails skips the hooks after it; Jinja that fails ends the run.
    pub(super) fn run_hooks(&self, phase: Phase) -> Result<bool> {
        let hooks = self.hooks(phase);
        if hooks.is_empty() {
            return Ok(true);
        }
        let mut names = Vec::new();
        if phase == Phase::End {
            names = hook_results::end_hook_names(self.run.workspace, &self.run.results.lock());
            log::blank_line();
        }
        let passed = self.connected_as("master", None, || {
            hooks.iter().enumerate().try_fold(true, |passed, (index, hook)| {
                let name = format!("{}.{}.{index}", hook.package_name, phase.tag());
                let (resource, at) = (Resource::Node(hook), Position { index: index + 1, total: hooks.len() });
                let (started_at, mut progress) = (Moment::now(), NodeProgress::default());
                let _scope = log::enter_stage(resource, NodeStage::Started, started_at);
                let outcome = if passed && !self.run.cancel.is_cancelled() {
                    progress.timed("compile", |progress| self.compile_hook(hook, &names, progress))?;
                    Event::HookStarted { name: name.clone(), at }.emit();
                    progress.timed("execute", |progress| self.execute_hook(&name, progress))
                } else {
                    NodeOutcome::with_message(Status::Skipped, format!("{name} skipped"))
                };
                let passed = outcome.status == Status::Success;
                let outcome = NodeOutcome { failures: Some((!passed).into()), ..outcome };
                let result =
                    NodeResult { thread_id: "main".into(), ..NodeResult::new(resource, outcome, progress, started_at) };
                let _scope = log::enter_finished(&result);
                Event::HookFinished { name, status: result.status(), seconds: result.seconds(), at }.emit();
                self.run.record(result);
                Ok(passed)
            })
        })?;
        if phase == Phase::Start {
            log::blank_line();
        }
        Ok(passed)
    }

    fn compile_hook(&self, hook: &Arc<Node>, names: &[(&str, Value)], progress: &mut NodeProgress) -> Result<()> {
        let context = self.context(hook.clone(), NodeOptions::default());
        names.iter().for_each(|(name, value)| context.set(name, value.clone()));
        progress.compiled = Some(self.compile_in(hook, &context, None).map_err(|error| error.about(hook.subject()))?);
        Ok(())
    }

    fn execute_hook(&self, name: &str, progress: &NodeProgress) -> NodeOutcome {
        let sql = statement(progress.compiled_code().unwrap_or_default());
        self.session.reset_after_node();
        match self.session.execute(&sql, Execute::default()) {
            Ok(_) => NodeOutcome::with_message(Status::Success, format!("{name} passed")),
            Err(error) => {
                NodeOutcome::with_message(Status::Error, format!("{name} failed, error:\n {}", error.message))
            }
        }
    }
}
