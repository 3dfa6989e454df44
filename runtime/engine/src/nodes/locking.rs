//! Builds a node while no other run does.

use rabbet_manifest::Node;
use rabbet_report::Result;
use rabbet_warehouse::MachineLock;

use crate::results::NodeOutcome;
use crate::run::{Job, Worker};

/// A node starts over only if another run has just changed its relation, or won a deadlock against it.
const MAX_TRIES: usize = 20;

impl Worker<'_, '_> {
    /// It is held for the whole node, whose batches may run at once.
    pub(super) fn lock_on_machine(&self, node: &Node) -> Result<Option<MachineLock>> {
        let workspace = self.run.workspace;
        if !matches!(self.run.job, Job::Build | Job::Clone) || !workspace.has_relation(node) {
            return Ok(None);
        }
        self.session.lock_on_machine(&self.macro_context(None), &workspace.globals.node_relation(node))
    }

    /// `work` compiles the node and builds it. It is called again if another run outdates it before it has any effect.
    pub fn with_relation_lock(
        &self,
        node: &Node,
        mut work: impl FnMut() -> Result<NodeOutcome>,
    ) -> Result<NodeOutcome> {
        let workspace = self.run.workspace;
        if !workspace.has_relation(node) && node.as_function().is_none() {
            return work();
        }
        let (relation, context) = (workspace.globals.node_relation(node), self.macro_context(None));
        let mut tries = 1..MAX_TRIES;
        loop {
            let has_marks = self.load_marks(node)?;
            self.session.await_turn(&context, &relation)?;
            match work() {
                Ok(outcome) => {
                    if has_marks && outcome.skip_reason() != Some("unchanged") {
                        self.update_mark(node);
                    }
                    return Ok(outcome);
                }
                Err(error) if tries.next().is_some() && !self.run.is_stopping() && self.session.start_over() => {
                    rabbet_report::debug(format!("{} starts over: {}", node.unique_id, error.message));
                    self.run.marks.forget(&relation);
                }
                Err(error) => return Err(error),
            }
        }
    }
}
