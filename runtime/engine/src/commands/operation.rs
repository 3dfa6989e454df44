//! `run-operation`: calls one macro.

use std::sync::Arc;

use rabbet_context::yaml_value;
use rabbet_jinja::Args;
use rabbet_manifest::{Map, Node, NodeKind, Resource};
use rabbet_report::{Diagnostic, Level, Result};
use serde_json::json;

use super::Task;
use crate::results::{Moment, NodeResult, Status, Trail, Verdict};
use crate::run::{Job, Run, Worker};
use crate::{Outcome, log};

impl Task<'_> {
    /// `typed` is `name` or `package.name`.
    pub(super) fn run_operation(self, typed: &str, arguments: &Map) -> Result<Outcome> {
        let workspace = self.workspace;
        let (package, name) = typed.split_once('.').map_or((None, typed), |(package, name)| (Some(package), name));
        let definition = workspace.globals.find_macro(package, name).ok_or_else(|| {
            let place = package.map_or("any package".into(), |package| format!("the package `{package}`"));
            Diagnostic::compilation(format!("could not find a macro with the name '{name}' in {place}"))
                .suggest(name, workspace.manifest.macros.values().map(|it| it.name.as_str()).filter(|it| *it != name))
        })?;
        workspace.write_manifest(|_| None)?;
        if self.retry.is_some_and(|retry| retry.unique_ids.is_empty()) {
            log::say(Level::Info, "Note", "Nothing to do. The operation has already succeeded");
            return Ok(Outcome::Succeeded);
        }

        let run = Run::new(workspace, Job::Build, Vec::new(), None, self.cancel);
        let (worker, started_at, mut trail) = (Worker::new(&run), Moment::now(), Trail::default());
        let value_of = |name: &str| match workspace.invocation.written.args.as_ref().and_then(|args| args.get(name)) {
            Some(written) => yaml_value(written),
            None => arguments.get(name).into(),
        };
        let arguments = trail
            .timed("compile", |_| arguments.keys().fold(Args::default(), |all, name| all.with(name, value_of(name))));
        let call = || {
            worker
                .macro_context(Some(&*definition.package).filter(|package| !workspace.globals.is_built_in(package)))
                .call(definition, arguments)
        };
        let verdict = match trail.timed("execute", |_| worker.connected_as(&format!("macro_{name}"), None, call)) {
            Ok(_) => Verdict { failures: Some(0), ..Verdict::of(Status::Success) },
            Err(error) => {
                let message = format!("Encountered an error while running operation: {error}");
                log::emit(Level::Error, "RunningOperationCaughtError", &message, json!({"exc": error.to_string()}));
                Verdict { failures: Some(1), ..Verdict::failed(error) }
            }
        };
        let kind = NodeKind::Operation { index: None };
        let node = Arc::new(Node { kind, unique_id: definition.unique_id.clone(), ..Node::default() });
        let result = NodeResult::new(Resource::Node(&node), verdict, trail, started_at);
        workspace.write_run_results(&[&result], result.seconds())?;
        Ok(Outcome::of(!result.fails_the_run()))
    }
}
