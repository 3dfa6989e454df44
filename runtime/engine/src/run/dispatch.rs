//! Hands the selected nodes to threads, and records what comes of each.

use std::sync::atomic::Ordering;

use rabbet_graph::{NodeIndex, Order, Scheduler};
use rabbet_manifest::Resource;
use rabbet_report::{Event, NodeStage, Position, Result};

use super::{Job, Run, Worker};
use crate::log::{self, NodeLog};
use crate::nodes::Attempt;
use crate::results::{Moment, NodeOutcome, NodeProgress, NodeResult, Status, is_ephemeral};
use crate::threads::spawn;

fn continues_on_error(resource: Resource) -> bool {
    resource.as_node().is_some_and(|node| node.as_model().is_some() && node.config.text("on_error") == Some("continue"))
}

impl<'a> Run<'a> {
    pub(super) fn dispatch(&self, order: Order) -> Result<()> {
        let threads = self.workspace.threads.min(self.selected.len());
        let scheduler = &self.workspace.graph.schedule(&self.selected, order, threads);

        std::thread::scope(|scope| {
            (1..=threads).try_for_each(|number| {
                let started = spawn(scope, format!("Thread-{number} (worker)"), move || self.work(scheduler));
                started.map(drop).inspect_err(|_| scheduler.stop())
            })
        })?;
        let reason =
            if self.cancel.is_cancelled() { "Skipping due to cancellation" } else { "Skipping due to fail_fast" };
        if !self.job.only_reads() {
            self.skip(&scheduler.unstarted(), Some(reason));
        }
        Ok(())
    }

    fn work(&self, scheduler: &Scheduler) {
        let worker = &Worker::new(self);
        while let Some(task) = scheduler.next() {
            let Some(resource) = self.workspace.resource(task.node) else { continue };
            let runs_alone = task.blocked_by.is_none() && self.runs_alone(resource);
            let _turn =
                if runs_alone { (Some(self.database.write()), None) } else { (None, Some(self.database.read())) };
            let _slot = self.slots.take();
            let failed = match task.blocked_by {
                Some(cause) => self.skip_after(resource, cause),
                None if self.is_stopping() => self.report_skip(resource, None, None),
                None => self.attempt(worker, resource),
            };
            if runs_alone {
                self.workspace.warehouse.take_back_from_python();
            }
            if failed && (self.workspace.flags().fail_fast || self.job.only_reads()) {
                self.stop();
            }
            if self.is_stopping() {
                scheduler.stop();
            }
            task.finish(failed && self.job.is_blocked_by_failures() && !continues_on_error(resource));
        }
    }

    fn stop(&self) {
        if !self.stopped.swap(true, Ordering::SeqCst) {
            self.workspace.warehouse.cancel_all();
            self.extracts.cancel_all();
        }
    }

    fn next_log(&self, resource: Resource<'a>) -> NodeLog<'a> {
        let index = if is_ephemeral(resource) { 0 } else { self.started.fetch_add(1, Ordering::Relaxed) + 1 };
        self.log(resource, Position { index, total: self.total })
    }

    /// Says whether the node failed.
    fn attempt(&self, worker: &Worker, resource: Resource<'a>) -> bool {
        let (log, started_at) = (self.next_log(resource), Moment::now());
        let logged = self.job.logs_each_node() && !is_ephemeral(resource);
        let _scope = log::enter_stage(resource, NodeStage::Started, started_at);
        Event::NodeDispatched { unique_id: resource.unique_id().to_owned() }.emit();
        if logged {
            log.start();
        }
        let mut attempt = Attempt { log, progress: NodeProgress::default(), started_at };
        let outcome = worker.working_on(resource, || worker.run_resource(&mut attempt)).unwrap_or_else(|error| {
            let error = self.blame(resource.as_node().map(|node| &**node), &attempt.progress, error);
            Event::NodeErrored { error: error.clone() }.emit();
            let status = if self.job == Job::Freshness { Status::RuntimeError } else { Status::Error };
            NodeOutcome { status, ..NodeOutcome::failed(error) }
        });
        let result = NodeResult::new(resource, outcome, attempt.progress, started_at);
        let _scope = log::enter_finished(&result);
        if logged {
            log.finish(&result);
        }
        self.conclude(result)
    }

    fn conclude(&self, result: NodeResult<'a>) -> bool {
        Event::NodeRecorded { unique_id: result.resource.unique_id().to_owned(), result: result.run_result() }.emit();
        let failed = result.status().is_failure();
        self.record(result);
        failed
    }

    /// An ephemeral model has no entry in `run_results.json`, so those skipped for its sake say why.
    fn skip_after(&self, resource: Resource<'a>, cause: NodeIndex) -> bool {
        let cause = self.workspace.resource(cause);
        let message = cause.filter(|cause| is_ephemeral(*cause)).map(|cause| {
            let (own, cause) = (resource.unique_id(), cause.unique_id());
            format!("Compilation Error in {own}: the ephemeral model {cause}, which it needs, did not compile")
        });
        self.report_skip(resource, message, cause)
    }

    fn report_skip(&self, resource: Resource<'a>, message: Option<String>, cause: Option<Resource>) -> bool {
        if is_ephemeral(resource) {
            return false;
        }
        let (log, mut result) = (self.next_log(resource), NodeResult::skipped(resource, message));
        result.outcome.blocked_by = cause.map(|cause| cause.unique_id().to_owned());
        let _scope = log::enter_finished(&result);
        if self.job.logs_each_node() {
            log.skip();
        }
        self.conclude(result)
    }

    pub(super) fn skip(&self, nodes: &[NodeIndex], reason: Option<&str>) {
        for resource in self.workspace.resources(nodes) {
            self.report_skip(resource, reason.map(str::to_owned), None);
        }
    }
}
