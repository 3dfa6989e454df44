//! What it takes to run a node of each kind.

mod constraints;
mod data_test;
mod extract;
mod forecast;
mod freshness;
mod header;
mod irreplaceable;
mod marks;
mod materialize;
mod preview;
mod row_diff;
mod turn;
mod unchanged;
mod unit_test;

use std::sync::Arc;

pub use forecast::Action;
pub use marks::Marks;
use rabbet_manifest::{Language, Node, NodeKind, Resource};
use rabbet_report::{Diagnostic, Result};

use crate::log::{self, NodeLog};
use crate::results::{Moment, Status, Trail, Verdict};
use crate::run::{Job, Worker};

/// A node on its way through its two steps.
pub struct Attempt<'a> {
    pub log: NodeLog<'a>,
    pub trail: Trail,
    pub started_at: Moment,
}

impl Attempt<'_> {
    fn step<T>(&mut self, name: &'static str, stage: &str, work: impl FnOnce(&mut Trail) -> T) -> T {
        let _scope = log::enter_running(self.log.resource, stage, self.started_at);
        self.trail.timed(name, work)
    }

    fn compiling<T>(&mut self, work: impl FnOnce(&mut Trail) -> T) -> T {
        self.step("compile", "compiling", work)
    }

    /// Every result has the timings of both steps, as in dbt.
    fn executing<T>(&mut self, work: impl FnOnce(&mut Trail) -> T) -> T {
        if self.trail.timing.is_empty() {
            self.trail.timed("compile", |_| ());
        }
        self.step("execute", "executing", work)
    }
}

impl Worker<'_, '_> {
    pub fn run_resource(&self, attempt: &mut Attempt) -> Result<Verdict> {
        if let (Job::Plan, Some(prover)) = (self.run.job, &self.run.prover) {
            return self.forecast(attempt.log.resource, prover);
        }
        match attempt.log.resource {
            Resource::Node(node) => self.run_node(node, attempt),
            Resource::UnitTest(test) => attempt.executing(|trail| self.unit_test(test, trail)),
            Resource::Source(source) if self.run.job == Job::Build => attempt.executing(|_| self.extract(source)),
            Resource::Source(source) => attempt.executing(|_| self.freshness(source)),
            Resource::Exposure(_) | Resource::Semantic(_) => {
                attempt.executing(|_| Ok(Verdict { failures: Some(0), ..Verdict::saying(Status::NoOp, "NO-OP") }))
            }
        }
    }

    fn run_node(&self, node: &Arc<Node>, attempt: &mut Attempt) -> Result<Verdict> {
        let job = self.run.job;
        let _lock = self.lock_on_machine(node)?;
        if job == Job::Clone {
            return attempt.executing(|trail| self.in_turn(node, || self.clone_from_state(node, trail)));
        }
        if node.language != Language::Sql && job != Job::Compile {
            let message = format!("{:?} {}s are not supported", node.language, node.resource_type());
            return Err(Diagnostic::runtime(message).hint("run this node with dbt-core, and `--exclude` it here"));
        }
        if job == Job::Build {
            self.refuse_doubtful_header(node)?;
        }
        if job == Job::Build && self.runs_in_batches(node) {
            let (log, _writing) = (attempt.log, self.run.prover.as_ref().map(|prover| prover.writing_anything()));
            return attempt.executing(|_| self.microbatch(node, log));
        }
        if job != Job::Build {
            return self.compile_and_execute(node, attempt);
        }
        self.in_turn(node, || {
            attempt.trail = Trail::default();
            self.compile_and_execute(node, attempt)
        })
    }

    fn compile_and_execute(&self, node: &Arc<Node>, attempt: &mut Attempt) -> Result<Verdict> {
        let job = self.run.job;
        if !matches!(node.kind, NodeKind::Seed { .. }) {
            attempt.compiling(|trail| self.compile_noting_statements(node, trail))?;
        }
        attempt.executing(|trail| match (job, &node.kind) {
            (Job::Show { limit }, _) => self.preview(node, limit, trail),
            _ if job == Job::Compile || node.is_ephemeral() => Ok(Verdict::of(Status::Success)),
            (_, NodeKind::GenericTest(_) | NodeKind::SingularTest) => self.data_test(node, trail),
            (_, NodeKind::Seed { .. }) => self.seed(node, trail),
            _ => self.build(node, trail),
        })
    }
}
