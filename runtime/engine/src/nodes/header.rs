//! Stops a model whose header comments leave its config in doubt, before it changes anything.

use std::sync::Arc;

use rabbet_context::{NodeOptions, RelationKind};
use rabbet_manifest::Node;
use rabbet_report::{Diagnostic, Location, Result};

use crate::run::Worker;

impl Worker<'_, '_> {
    pub(super) fn refuse_doubtful_header(&self, node: &Arc<Node>) -> Result<()> {
        let Some(doubt) = node.as_model().and_then(|model| model.header_doubt.as_ref()) else { return Ok(()) };
        if doubt.only_over_a_table {
            let context = self.context(node.clone(), NodeOptions::default());
            let existing = self.session.get_relation(&context, &self.run.workspace.globals.node_relation(node))?;
            if existing.is_none_or(|it| it.kind != Some(RelationKind::Table)) {
                return Ok(());
            }
        }
        Err(Diagnostic::compilation(&doubt.cause)
            .at(Location::line(&node.original_file_path, doubt.line))
            .hint(&doubt.fix))
    }
}
