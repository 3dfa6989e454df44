//! Under `--defer` and `--skip-unchanged`: clones what the deferred target has already built.

use std::sync::Arc;

use rabbet_context::{Context, NodeOptions};
use rabbet_jinja::Args;
use rabbet_manifest::{Node, NodeKind};
use rabbet_proof::{Origin, Prover, Work};
use rabbet_report::{Diagnostic, Result};

use super::materialize::Materialized;
use crate::results::{NodeOutcome, NodeProgress};
use crate::run::Worker;

pub enum Reuse {
    /// The clone is all of the node's work.
    Cloned(Box<NodeOutcome>),
    /// The node's relation may be another now, so its SQL may be too.
    Changed,
    None,
}

impl Worker<'_, '_> {
    pub fn reuse(&self, prover: &Prover, node: &Node, work: &Work, progress: &mut NodeProgress) -> Result<Reuse> {
        let Some(origin) = work.origin() else {
            return Ok(if self.start_from_clone(prover, node)? { Reuse::Changed } else { Reuse::None });
        };
        let witness = prover.witness(node, work.clone(), &self.session);
        let attach = |context: &Context| witness.attach(context);
        // A view holds no rows, so its clone is the same query over this target's relations.
        let cloned = match node.config.materialized.as_str() {
            "view" => Some(self.materialize(node, NodeOptions::default(), progress, attach)?),
            _ => self.try_clone(node, origin, true, progress, attach)?,
        };
        let Some(cloned) = cloned.filter(|_| prover.origin_stood(node, origin)) else {
            prover.give_up_cloning(node);
            return Ok(Reuse::Changed);
        };
        cloned.cache_relations(self)?;
        witness.conclude(&cloned.context);
        let name = [&origin.relation.schema, &origin.relation.identifier].map(|it| it.as_deref().unwrap_or_default());
        let outcome = NodeOutcome::work_skipped(&format!("cloned from {}", name.join(".")), "cloned");
        Ok(Reuse::Cloned(Box::new(outcome.with_saved(origin.cost))))
    }

    /// Gives an incremental model or a snapshot that is absent the deferred target's rows. Says whether it tried.
    pub fn start_from_clone(&self, prover: &Prover, node: &Node) -> Result<bool> {
        let Some(origin) = prover.start_for(node) else { return Ok(false) };
        if self.has_table(node)? {
            return Ok(false);
        }
        let writing = prover.writing(&self.run.workspace.globals.node_relation(node));
        match self.try_clone(node, &origin, false, &mut NodeProgress::default(), |_| ())? {
            Some(cloned) => {
                cloned.cache_relations(self)?;
                drop(writing);
                prover.started_from(node, &origin);
                rabbet_report::info(format!("{} starts from a clone of {}", node.name, origin.relation.render()));
            }
            None => prover.give_up_cloning(node),
        }
        Ok(true)
    }

    pub(super) fn compile_again(&self, node: &Node, progress: &mut NodeProgress) -> Result<()> {
        if !matches!(node.kind, NodeKind::Seed { .. }) {
            let node = Arc::new(node.clone());
            progress.compiled = Some(self.noting_statements(progress, || self.compile(&node))?);
        }
        Ok(())
    }

    /// None if the warehouse refused. The node can still be built.
    fn try_clone(
        &self,
        node: &Node,
        origin: &Origin,
        is_whole_work: bool,
        progress: &mut NodeProgress,
        adjust: impl FnOnce(&Context),
    ) -> Result<Option<Materialized>> {
        let arguments = Args::of([origin.relation.clone().into(), origin.is_copied.into(), is_whole_work.into()]);
        let relation = self.run.workspace.globals.node_relation(node);
        let can_go_on =
            |error: &Diagnostic| self.session.recover_from_refusal(&self.macro_context(None), &relation, error);
        match self.materialize_by(node, progress, adjust, |context| context.call_macro("rabbet_reuse", arguments)) {
            Err(ref error) if !self.run.is_stopping() && can_go_on(error) => {
                rabbet_report::info(format!("{} is built, since it could not be cloned: {}", node.name, error.message));
                Ok(None)
            }
            cloned => cloned.map(Some),
        }
    }
}
