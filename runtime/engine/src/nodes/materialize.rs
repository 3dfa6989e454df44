//! Calls a node's materialization, and holds it to dbt's contract: a statement named `main`, and its relations back.

use std::sync::Arc;

use rabbet_context::{Context, NodeOptions, Relation, StoredResult};
use rabbet_jinja::{Args, Value};
use rabbet_manifest::Node;
use rabbet_report::{Diagnostic, Result};

use super::constraints::resolve_foreign_keys;
use crate::compile::{Folder, as_in_artifacts};
use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

/// A materialization that has run.
pub struct Materialized {
    name: String,
    pub context: Context,
    returned: Value,
}

impl Materialized {
    pub fn main(&self) -> Result<StoredResult> {
        self.context.result("main").ok_or_else(|| {
            Diagnostic::runtime(format!("the materialization `{}` ran no statement named `main`", self.name))
                .hint("wrap its chief SQL in `{% call statement('main') %}`, or call `noop_statement('main')`")
        })
    }

    /// The outcome of a node that builds something.
    pub fn outcome(&self, worker: &Worker) -> Result<NodeOutcome> {
        self.cache_relations(worker)?;
        let mut response = self.main()?.response;
        worker.session.add_staging_costs(&mut response);
        Ok(NodeOutcome::from_response(&response))
    }

    pub(super) fn cache_relations(&self, worker: &Worker) -> Result<()> {
        if self.context.node().is_some_and(|node| node.as_function().is_some()) {
            return Ok(());
        }
        let listed = self.returned.attr("relations").ok().filter(|_| self.returned.is_mapping()).and_then(Value::given);
        let relations = listed.and_then(|list| list.to_vec().ok()?.iter().map(|it| Relation::of(it).ok()).collect());
        let relations: Vec<Relation> = relations.ok_or_else(|| {
            Diagnostic::compilation(format!("the materialization `{}` did not return its relations", self.name))
                .hint("end it with `{{ return({'relations': [target_relation]}) }}`")
        })?;
        for relation in relations {
            worker.session.cache_added(&relation);
        }
        Ok(())
    }
}

impl Worker<'_, '_> {
    /// Runs the node's own materialization on the SQL compiled into `progress`. `adjust` sees the context first.
    pub fn materialize(
        &self,
        node: &Node,
        options: NodeOptions,
        progress: &mut NodeProgress,
        adjust: impl FnOnce(&Context),
    ) -> Result<Materialized> {
        self.materialize_as(&node.config.materialized, node, options, progress, adjust)
    }

    fn materialize_as(
        &self,
        name: &str,
        node: &Node,
        options: NodeOptions,
        progress: &mut NodeProgress,
        adjust: impl FnOnce(&Context),
    ) -> Result<Materialized> {
        let globals = &self.run.workspace.globals;
        let definition = globals.materialization(name)?;
        let adjust = |node: &Arc<Node>, context: &Context| {
            adjust(context);
            if globals.is_built_in(&definition.package) {
                crate::overrides::refuse_uncalled_steps(name, node, context)?;
            }
            Ok(())
        };
        self.run_steps(name, node, options, progress, adjust, |context| context.call(definition, Args::default()))
    }

    /// As [`Self::materialize`], with other steps in place of the materialization's.
    pub(super) fn materialize_by(
        &self,
        node: &Node,
        progress: &mut NodeProgress,
        adjust: impl FnOnce(&Context),
        steps: impl FnOnce(&Context) -> Result<Value>,
    ) -> Result<Materialized> {
        let adjust = |_: &Arc<Node>, context: &Context| {
            adjust(context);
            Ok(())
        };
        self.run_steps(&node.config.materialized, node, NodeOptions::default(), progress, adjust, steps)
    }

    fn run_steps(
        &self,
        name: &str,
        node: &Node,
        options: NodeOptions,
        progress: &mut NodeProgress,
        adjust: impl FnOnce(&Arc<Node>, &Context) -> Result<()>,
        steps: impl FnOnce(&Context) -> Result<Value>,
    ) -> Result<Materialized> {
        let workspace = self.run.workspace;
        let run_path = options.run_path.unwrap_or_else(|| workspace.sql_path(Folder::Run, node, None));
        let options = NodeOptions { run_path: Some(workspace.project.root.join(&run_path)), ..options };

        let mut node = Node { compiled: progress.compiled.clone(), ..node.clone() };
        resolve_foreign_keys(&mut node, self.run)?;
        let node = Arc::new(node);
        let context = self.context(node.clone(), options);
        adjust(&node, &context)?;
        context.call_macro("rabbet_configure_session", Args::default())?;
        self.refuse_to_replace_rows(&node, &context)?;
        let returned = steps(&context);
        if context.has_written() {
            progress.compiled_mut().build_path = Some(as_in_artifacts(&run_path));
        }
        Ok(Materialized { name: name.to_owned(), context, returned: returned? })
    }

    pub(super) fn seed(&self, node: &Arc<Node>, progress: &mut NodeProgress) -> Result<NodeOutcome> {
        let outcome = self.build(node, progress)?;
        let preview = self.run.workspace.flags().show.then(|| self.seed_rows(node)).transpose()?;
        Ok(NodeOutcome { preview, ..outcome })
    }

    pub(super) fn clone_from_state(&self, node: &Node, progress: &mut NodeProgress) -> Result<NodeOutcome> {
        if node.is_ephemeral() {
            return Ok(NodeOutcome::of(Status::Success));
        }
        let cloned = self.materialize_as("clone", node, NodeOptions::default(), progress, |_| ())?;
        cloned.cache_relations(self)?;
        Ok(cloned.main().map_or_else(
            |_| NodeOutcome::with_message(Status::Success, "No-op"),
            |it| NodeOutcome::from_response(&it.response),
        ))
    }
}
