//! Nodes that are not written in SQL.

use std::sync::Arc;

use rabbet_context::NodeOptions;
use rabbet_jinja::Args;
use rabbet_manifest::{Node, Resource};
use rabbet_report::{Diagnostic, Result};

use crate::run::{Job, Run, Worker};

impl Run<'_> {
    /// Whether the node takes the database out of this process, so that no other can run beside it.
    pub(crate) fn runs_alone(&self, resource: Resource) -> bool {
        let is_python = resource.as_node().is_some_and(|node| node.is_python_model());
        is_python && self.job == Job::Build && self.workspace.warehouse.runs_python_here()
    }
}

impl Worker<'_, '_> {
    /// Refuses what cannot run, before any hook has.
    pub(super) fn prepare_for_language(&self, node: &Arc<Node>) -> Result<()> {
        let (workspace, name, language) = (self.run.workspace, &node.config.materialized, node.language);
        if matches!(self.run.job, Job::Show { .. }) {
            return Err(Diagnostic::runtime(format!("`show` is not supported for a node in {language:?}"))
                .hint(format!("build it, then `show --inline \"select * from {{{{ ref('{}') }}}}\"`", node.name)));
        }
        if self.run.job != Job::Build || node.is_ephemeral() {
            return Ok(());
        }
        let definition = workspace.manifest.macros.get(&workspace.globals.materialization(name)?.unique_id);
        if definition.and_then(|it| it.supported_languages.as_ref()).is_some_and(|all| !all.contains(&language)) {
            return Err(Diagnostic::runtime(format!("the materialization `{name}` does not support {language:?}"))
                .hint(
                    "use `table` or `incremental`. One of your own must list the language in `supported_languages`",
                ));
        }
        if !node.is_python_model() {
            return Ok(());
        }
        if node.config.is_microbatch() {
            return Err(Diagnostic::runtime("`microbatch` is not supported for a Python model").hint(
                "`dbt.ref` would give each batch all the rows. Use another strategy, and filter the rows yourself",
            ));
        }
        self.context(node.clone(), NodeOptions::default()).call_macro("rabbet_check_python_model", Args::default())?;
        if self.run.runs_alone(Resource::Node(node)) { workspace.warehouse.lend_to_python() } else { Ok(()) }
    }
}
