//! What a run would do with a node, found without writing anything.

use std::sync::Arc;

use rabbet_manifest::{Node, NodeKind, Resource};
use rabbet_proof::{Decision, Prover, Work};
use rabbet_report::{PlanAction, Result};

use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

fn planned(action: PlanAction, reason: impl Into<String>) -> NodeOutcome {
    NodeOutcome { action: Some(action), ..NodeOutcome::with_message(Status::Success, reason) }
}

fn always(reason: String) -> NodeOutcome {
    NodeOutcome { always_runs: true, ..planned(PlanAction::Run, reason) }
}

impl Worker<'_, '_> {
    /// The outcome's message is the reason.
    pub(super) fn plan(&self, resource: Resource, prover: &Prover) -> Result<NodeOutcome> {
        let workspace = self.run.workspace;
        Ok(match resource {
            Resource::Node(node) if node.is_ephemeral() => NodeOutcome::of(Status::Success),
            Resource::Node(node) => {
                let outcome = self.plan_node(node, prover)?;
                if outcome.action != Some(PlanAction::Skip) && (node.is_refable() || node.as_function().is_some()) {
                    prover.expect_write(&workspace.globals.node_relation(node));
                }
                outcome
            }
            Resource::UnitTest(_) => planned(PlanAction::Maybe, "it runs if its SQL, its rows or their types changed"),
            Resource::Source(source) => match self.run.extracts.forecast(&self.session, source)? {
                Some(reason) => {
                    prover.expect_write(&workspace.globals.source_relation(source)?);
                    planned(PlanAction::Run, reason)
                }
                None => planned(PlanAction::Skip, "fresh"),
            },
            Resource::Exposure(_) | Resource::Semantic(_) => planned(PlanAction::Skip, "it has nothing to build"),
        })
    }

    fn plan_node(&self, node: &Arc<Node>, prover: &Prover) -> Result<NodeOutcome> {
        if !self.run.workspace.flags().skip_unchanged {
            return Ok(planned(PlanAction::Run, "`--skip-unchanged` is off"));
        }
        if let Some(reason) = prover.always_runs(node) {
            return Ok(always(reason));
        }
        if node.config.is_microbatch() {
            return Ok(planned(PlanAction::Maybe, "it runs if its batches' windows, code or inputs changed"));
        }
        let sent = prover.allow_only_queries(&self.session);
        let compiled = (!matches!(node.kind, NodeKind::Seed { .. })).then(|| self.compile(node)).transpose();
        let had_effects = prover.may_have_effects(&sent.lock());
        let compiled = match (compiled, prover.awaited_parent(node)) {
            (Ok(compiled), _) => compiled,
            (Err(_), _) if had_effects => None,
            (Err(_), Some(parent)) => {
                return Ok(planned(PlanAction::Run, format!("it cannot be compiled until {parent} has run")));
            }
            (Err(error), None) => return Err(error),
        };
        Ok(match self.decide(prover, node, &NodeProgress { compiled, had_effects, ..NodeProgress::default() }) {
            Decision::Skip(_) => planned(PlanAction::Skip, "unchanged"),
            Decision::Awaits(input) => {
                planned(PlanAction::Maybe, format!("it runs if the work on {input} changes that"))
            }
            Decision::Run(work) if work.origin().is_some() => {
                prover.expect_write(&self.run.workspace.globals.node_relation(node));
                planned(PlanAction::Skip, "cloned")
            }
            Decision::Run(Work { reason, always_runs: false, .. }) => planned(PlanAction::Run, reason),
            Decision::Run(Work { reason, last_cost, remedy, .. }) => {
                let cost = last_cost.map(|cost| format!("that costs {} a run", crate::savings::shown(cost)));
                always([Some(&*reason), cost.as_deref(), remedy].into_iter().flatten().collect::<Vec<_>>().join("; "))
            }
        })
    }
}
