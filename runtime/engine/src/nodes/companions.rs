//! What is built right after a node, and is no node itself: a model's `latest_version_pointer`, a function's overloads.

use std::sync::Arc;

use rabbet_context::NodeOptions;
use rabbet_manifest::{Compiled, Config, Function, FunctionOverload, Node, NodeKind, Resource};
use rabbet_report::{Diagnostic, Result};

use crate::compile::{Folder, Rendered};
use crate::results::NodeProgress;
use crate::run::Worker;

/// The model's configs that its pointer has too.
const SHARED_CONFIGS: [&str; 5] = ["grants", "quoting", "meta", "tags", "group"];

impl Worker<'_, '_> {
    pub(super) fn build_companions(&self, node: &Arc<Node>) -> Result<()> {
        if let Some(pointer) = node.pointer() {
            self.build_pointer(node, pointer)?;
        }
        let Some(function) = node.as_function() else { return Ok(()) };
        function.overloads.iter().try_for_each(|overload| self.build_overload(node, function, overload))
    }

    fn build_pointer(&self, model: &Arc<Node>, alias: &str) -> Result<()> {
        let globals = &self.run.workspace.globals;
        let shared = model.config.explicit().iter().filter(|(key, _)| SHARED_CONFIGS.contains(&key.as_str()));
        let view = Node {
            kind: NodeKind::Model(Box::default()),
            unique_id: format!("{}__latest_version_pointer", model.unique_id),
            alias: alias.to_owned(),
            config: Config::new(model.config.kind(), shared.map(|(key, it)| (key.clone(), it.clone())).collect())?,
            contract: Default::default(),
            ..Node::clone(model)
        };
        let (latest, relation) = (globals.node_relation(model), globals.node_relation(&view));
        if self.session.are_same(&latest, &relation) {
            return Err(Diagnostic::runtime(format!(
                "its `latest_version_pointer` would have its own name, `{alias}`"
            ))
            .hint("give the pointer another `alias`, or turn it off"));
        }
        let _writing = self.run.prover.as_ref().map(|prover| prover.writing(&relation));
        self.build_companion(model, &view, "pointer", || Ok(format!("select * from {}", latest.render())))
    }

    fn build_overload(&self, node: &Arc<Node>, function: &Function, overload: &FunctionOverload) -> Result<()> {
        let returns = overload.returns.as_ref().unwrap_or(&function.returns).clone();
        let signature = Function { arguments: overload.arguments.clone(), returns, overloads: Vec::new() };
        let raw_code = overload.raw_body.clone().unwrap_or_default();
        let body = Arc::new(Node { kind: NodeKind::Function(Box::new(signature)), raw_code, ..Node::clone(node) });
        let _writing = self.run.prover.as_ref().map(|prover| prover.writing_anything());
        self.build_companion(node, &body, &overload.defined_in, || {
            Ok(Rendered::of(&body, &self.context(body.clone(), NodeOptions::default()), &overload.defined_in)?.sql)
        })
    }

    /// `label` sets its file in `target/run` apart from its owner's.
    fn build_companion(
        &self,
        owner: &Arc<Node>,
        node: &Node,
        label: &str,
        compile: impl Fn() -> Result<String>,
    ) -> Result<()> {
        let build = || {
            let compiled = Compiled { compiled_code: Some(compile()?), ..Compiled::default() };
            let mut progress = NodeProgress { compiled: Some(Arc::new(compiled)), ..NodeProgress::default() };
            let run_path = Some(self.run.workspace.sql_path(Folder::Run, node, Some(label)));
            self.materialize(node, NodeOptions { run_path, ..NodeOptions::default() }, &mut progress, |_| ())?
                .outcome(self)
        };
        self.connected_as(&node.unique_id, Some(Resource::Node(owner)), || {
            let _lock = self.lock_on_machine(node)?;
            self.with_relation_lock(node, build).map(drop)
        })
    }
}
