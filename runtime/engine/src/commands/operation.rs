//! `run-operation`: calls one macro, or runs one statement.

use std::sync::Arc;

use rabbet_context::yaml_value;
use rabbet_jinja::Args;
use rabbet_manifest::{Map, Node, NodeKind, Resource};
use rabbet_report::{Diagnostic, Event, Result};
use rabbet_warehouse::Execute;

use super::Task;
use crate::Outcome;
use crate::results::{Moment, NodeOutcome, NodeProgress, NodeResult, Status};
use crate::run::{Job, Run, Worker};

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
        let value_of = |name: &str| match workspace.invocation.yaml_args.args.as_ref().and_then(|args| args.get(name)) {
            Some(written) => yaml_value(written),
            None => arguments.get(name).into(),
        };
        let arguments = arguments.keys().fold(Args::default(), |all, name| all.with(name, value_of(name)));
        let package = Some(&*definition.package).filter(|package| !workspace.globals.is_built_in(package));
        self.operate(&definition.unique_id, &format!("macro_{name}"), |worker| {
            worker.macro_context(package).call(definition, arguments).map(drop)
        })
    }

    /// Runs and commits the statement of `--sql`.
    pub(super) fn run_statement(self) -> Result<Outcome> {
        let node = self.workspace.inline.as_ref().and_then(|id| self.workspace.manifest.nodes.get(id));
        let node = node.ok_or_else(|| Diagnostic::runtime("`run-operation` needs a macro's name or `--sql`"))?;
        self.operate(&node.unique_id, &node.name, |worker| {
            let sql = worker.compile(node)?.compiled_code.clone().unwrap_or_default();
            // With no transaction around it, it can be one that allows none, such as `vacuum`.
            let (response, _) = worker.session.execute(&sql, Execute::default())?;
            worker.session.commit()?;
            rabbet_report::info(format!("OK executed {}: {}", node.name, response.message));
            Ok(())
        })
    }

    fn operate(self, unique_id: &str, connection: &str, work: impl FnOnce(&Worker) -> Result<()>) -> Result<Outcome> {
        let workspace = self.workspace;
        if self.retry.is_some_and(|retry| retry.unique_ids.is_empty()) {
            rabbet_report::info("Nothing to do. The operation has already succeeded");
            return Ok(Outcome::Ran(Vec::new()));
        }
        let run = Run::new(workspace, Job::Build, Vec::new(), None, self.cancel);
        let (worker, started_at, mut progress) = (Worker::new(&run), Moment::now(), NodeProgress::default());
        progress.timed("compile", |_| ());
        let outcome = match progress.timed("execute", |_| worker.connected_as(connection, None, || work(&worker))) {
            Ok(()) => NodeOutcome { failures: Some(0), ..NodeOutcome::of(Status::Success) },
            Err(error) => {
                let error = workspace.without_own_frames(error);
                Event::OperationFailed { error: error.clone() }.emit();
                NodeOutcome { failures: Some(1), ..NodeOutcome::failed(error) }
            }
        };
        let kind = NodeKind::Operation { index: None };
        let node = Arc::new(Node { kind, unique_id: unique_id.to_owned(), ..Node::default() });
        let result = NodeResult::new(Resource::Node(&node), outcome, progress, started_at);
        workspace.write_run_results(&[&result], result.seconds())?;
        Ok(Outcome::Ran(vec![result.to_finished()]))
    }
}
