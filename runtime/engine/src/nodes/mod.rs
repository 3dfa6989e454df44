//! What it takes to run a node of each kind.

mod companions;
mod constraints;
mod data_test;
mod extract;
mod freshness;
mod header;
mod irreplaceable;
mod languages;
mod locking;
mod marks;
mod materialize;
mod plan;
mod preview;
mod reuse;
mod row_diff;
mod unchanged;
mod unit_test;

use std::sync::Arc;

pub use marks::Marks;
use rabbet_manifest::{Language, Node, NodeKind, Resource};
use rabbet_report::{Diagnostic, NodeStage, Result};
pub use reuse::Reuse;
pub use unchanged::{Due, proof_cost, verified};

use crate::log::{self, NodeLog};
use crate::results::{Moment, NodeOutcome, NodeProgress, Status};
use crate::run::{Job, Worker};

/// A node on its way through its two steps.
pub struct Attempt<'a> {
    pub log: NodeLog<'a>,
    pub progress: NodeProgress,
    pub started_at: Moment,
}

impl Attempt<'_> {
    fn step<T>(&mut self, name: &'static str, stage: NodeStage, work: impl FnOnce(&mut NodeProgress) -> T) -> T {
        let _scope = log::enter_stage(self.log.resource, stage, self.started_at);
        self.progress.timed(name, work)
    }

    fn compiling<T>(&mut self, work: impl FnOnce(&mut NodeProgress) -> T) -> T {
        self.step("compile", NodeStage::Compiling, work)
    }

    /// Every result has the timings of both steps, as in dbt.
    fn executing<T>(&mut self, work: impl FnOnce(&mut NodeProgress) -> T) -> T {
        if self.progress.timing.is_empty() {
            self.progress.timed("compile", |_| ());
        }
        self.step("execute", NodeStage::Executing, work)
    }
}

impl Worker<'_, '_> {
    pub fn run_resource(&self, attempt: &mut Attempt) -> Result<NodeOutcome> {
        if let (Job::Plan, Some(prover)) = (self.run.job, &self.run.prover) {
            return self.plan(attempt.log.resource, prover);
        }
        if let (Some((findings, _)), Resource::Node(node)) = (self.run.validation, attempt.log.resource) {
            return self.validate(node, findings);
        }
        match attempt.log.resource {
            Resource::Node(node) => {
                let outcome = self.run_node(node, attempt)?;
                if self.run.job == Job::Build && outcome.status == Status::Success {
                    self.build_companions(node)?;
                }
                Ok(outcome)
            }
            Resource::UnitTest(test) => attempt.executing(|progress| self.unit_test(test, progress)),
            Resource::Source(source) if self.run.job == Job::Build => attempt.executing(|_| self.extract(source)),
            Resource::Source(source) => attempt.executing(|_| self.freshness(source)),
            Resource::Exposure(_) | Resource::Semantic(_) => attempt.executing(|_| {
                Ok(NodeOutcome { failures: Some(0), ..NodeOutcome::with_message(Status::NoOp, "NO-OP") })
            }),
        }
    }

    fn run_node(&self, node: &Arc<Node>, attempt: &mut Attempt) -> Result<NodeOutcome> {
        let job = self.run.job;
        let _lock = self.lock_on_machine(node)?;
        if job == Job::Clone {
            return attempt
                .executing(|progress| self.with_relation_lock(node, || self.clone_from_state(node, progress)));
        }
        if node.language != Language::Sql {
            self.prepare_for_language(node)?;
        }
        if job == Job::Build {
            self.refuse_doubtful_header(node)?;
        }
        if job == Job::Build && self.runs_in_batches(node) {
            let log = attempt.log;
            return attempt.executing(|_| self.microbatch(node, log));
        }
        if job != Job::Build {
            if !self.run.workspace.flags().introspect {
                self.session.check_statements_with(Some(Arc::new(|_, _| {
                    Err(Diagnostic::runtime("it needs to query the warehouse").hint("leave out `--no-introspect`"))
                })));
            }
            return self.compile_and_execute(node, attempt);
        }
        self.with_relation_lock(node, || {
            attempt.progress = NodeProgress::default();
            self.compile_and_execute(node, attempt)
        })
    }

    fn compile_and_execute(&self, node: &Arc<Node>, attempt: &mut Attempt) -> Result<NodeOutcome> {
        let job = self.run.job;
        if !matches!(node.kind, NodeKind::Seed { .. }) {
            attempt.progress.compiled =
                Some(attempt.compiling(|progress| self.noting_statements(progress, || self.compile(node)))?);
        }
        attempt.executing(|progress| match (job, &node.kind) {
            (Job::Show { limit }, _) => self.preview(node, limit, progress),
            _ if matches!(job, Job::Compile | Job::Document) || node.is_ephemeral() => {
                Ok(NodeOutcome::of(Status::Success))
            }
            (_, NodeKind::GenericTest(_) | NodeKind::SingularTest) => self.data_test(node, progress),
            (_, NodeKind::Seed { .. }) => self.seed(node, progress),
            _ => self.build(node, progress),
        })
    }
}
