//! Runs a microbatch model: its materialization once for each batch, each in a transaction of its own.
//!
//! The first batch makes the table and runs the pre-hooks, so the others wait for it. The last runs the post-hooks,
//! so it waits for the others.

mod skipping;
mod windows;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::{Batch, NodeOptions, RelationKind};
use rabbet_manifest::{Compiled, Node, Resource};
use rabbet_report::{Diagnostic, Event, NodeStage, Position, Result};
use serde_json::json;
use skipping::Watch;
use windows::{Calendar, Start};

use crate::compile::Folder;
use crate::log::{self, NodeLog};
use crate::results::{BatchResults, BatchSpan, Moment, NodeOutcome, NodeProgress, Status};
use crate::run::Worker;
use crate::threads::spawn;
use crate::{TimeWindow, parse_utc};

struct Batches<'a> {
    model: &'a Arc<Node>,
    calendar: Calendar,
    windows: Vec<TimeWindow>,
    /// Whether the table already holds batches that this run must keep.
    continues: bool,
    log: NodeLog<'a>,
    /// By position; `Skipped` until the batch has run.
    outcomes: Mutex<Vec<NodeOutcome>>,
    /// Under `--skip-unchanged`.
    watch: Option<Watch<'a>>,
}

fn missing_config(config: &str) -> Diagnostic {
    Diagnostic::compilation(format!("a microbatch model needs the config `{config}`"))
}

impl Worker<'_, '_> {
    /// A project's own microbatch strategy gets the whole model at once, unless a flag says otherwise.
    pub fn runs_in_batches(&self, node: &Node) -> bool {
        let (globals, project) = (&self.run.workspace.globals, &self.run.workspace.project);
        let is_custom = || {
            let strategy = globals.find_macro(None, "get_incremental_microbatch_sql");
            strategy.is_some_and(|strategy| !globals.is_built_in(&strategy.package))
        };
        node.config.is_microbatch()
            && (project.flags.require_batched_execution_for_custom_microbatch_strategy || !is_custom())
    }

    pub fn microbatch(&self, model: &Arc<Node>, log: NodeLog) -> Result<NodeOutcome> {
        let calendar = Calendar(model.config.batch_size.ok_or_else(|| missing_config("batch_size"))?);
        if let Some(prover) = &self.run.prover {
            self.start_from_clone(prover, model)?;
        }
        let earlier = self.run.retry.and_then(|retry| retry.batches.get(&model.unique_id));
        let windows = match earlier {
            Some(earlier) => earlier.failed.iter().map(|batch| batch.0).collect(),
            None => self.windows(model, calendar)?,
        };
        let outcomes = Mutex::new(vec![NodeOutcome::of(Status::Skipped); windows.len()]);
        let (count, continues) = (windows.len(), earlier.is_some());
        let mut batches = Batches { model, calendar, windows, continues, log, outcomes, watch: None };
        if let Some(prover) = &self.run.prover {
            match batches.decide(self, prover)? {
                ControlFlow::Break(skipped) => return Ok(skipped),
                ControlFlow::Continue(watch) => batches.watch = watch,
            }
        }
        let _unwatched = self.run.prover.as_ref().filter(|_| batches.watch.is_none()).map(|it| it.writing_anything());

        batches.run(self, 0..count.min(1));
        if batches.outcomes.lock().first().is_some_and(|first| first.status == Status::Success) {
            batches.run_on_spare_threads(self, 1..count - 1);
            batches.run(self, (count - 1).max(1)..count);
        }
        let outcome = batches.outcome(earlier.map_or(&[], |earlier| &earlier.successful));
        match &batches.watch {
            Some(watch) => watch.finish(batches.model, outcome),
            None => Ok(outcome),
        }
    }

    pub fn has_table(&self, model: &Node) -> Result<bool> {
        let relation = self.run.workspace.globals.node_relation(model);
        let existing = self.session.get_relation(&self.macro_context(None), &relation)?;
        Ok(existing.is_some_and(|existing| existing.kind == Some(RelationKind::Table)))
    }

    fn windows(&self, model: &Arc<Node>, calendar: Calendar) -> Result<Vec<TimeWindow>> {
        let (flags, config) = (self.run.workspace.flags(), &model.config);
        let given = flags.sample.map(|sample| (sample.start, sample.end));
        if let Some((start, end)) = given.or(flags.event_time_start.zip(flags.event_time_end)) {
            return calendar.windows(Start::At(start), end);
        }
        let start = if !config.full_refresh.unwrap_or(flags.full_refresh) && self.has_table(model)? {
            Start::Lookback(config.lookback.into())
        } else {
            Start::At(
                parse_utc(config.begin.as_deref().ok_or_else(|| missing_config("begin"))?)
                    .map_err(Diagnostic::compilation)?,
            )
        };
        let first_tried = self.run.retry.and_then(|retry| retry.started_at);
        calendar.windows(start, first_tried.unwrap_or(self.run.workspace.invocation.started_at))
    }
}

impl Batches<'_> {
    fn run_on_spare_threads(&self, worker: &Worker, positions: Range<usize>) {
        let run = worker.run;
        let reads_itself = self.model.raw_code.contains("this");
        let concurrent = run.workspace.globals.target().descriptor.capabilities.concurrent_batches
            && self.model.config.concurrent_batches.unwrap_or(!reads_itself);
        let helpers = if concurrent { positions.len().saturating_sub(1) } else { 0 };
        let queue = Mutex::new(positions);
        let work = |worker: &Worker| self.run(worker, std::iter::from_fn(|| queue.lock().next()));
        std::thread::scope(|scope| {
            for (number, slot) in std::iter::from_fn(|| run.slots.try_take()).take(helpers).enumerate() {
                // If no thread can start, this one runs every batch.
                let _ = spawn(scope, format!("Batch-{}", number + 1), move || {
                    let (_slot, _scope) =
                        (slot, log::enter_stage(self.log.resource, NodeStage::Executing, Moment::now()));
                    work(&Worker::new(run));
                });
            }
            work(worker);
        });
    }

    fn run(&self, worker: &Worker, positions: impl Iterator<Item = usize>) {
        for position in positions.take_while(|_| !worker.run.is_stopping()) {
            let (label, started_at) = (self.calendar.label(self.windows[position]), Moment::now());
            let at = Position { index: position + 1, total: self.windows.len() };
            self.log.start_batch(&label, at);
            let resource = Resource::Node(self.model);
            let outcome =
                worker.working_on(resource, || worker.with_relation_lock(self.model, || self.load(worker, position)));
            let outcome = outcome.unwrap_or_else(|error| {
                self.watch.iter().for_each(Watch::spoil);
                Event::BatchErrored { unique_id: self.model.unique_id.clone(), error: error.clone() }.emit();
                NodeOutcome::failed(error)
            });
            self.log.finish_batch(&label, at, &outcome, started_at.seconds_ago());
            self.outcomes.lock()[position] = outcome;
        }
    }

    /// The model as one batch sees it, and that batch's SQL.
    fn compile(&self, worker: &Worker, position: usize) -> Result<(Arc<Node>, NodeOptions, Arc<Compiled>)> {
        let label = &self.calendar.label(self.windows[position]);
        let mut node = Node::clone(self.model);
        for (hooks, runs_at) in [("pre-hook", 0), ("post-hook", self.windows.len() - 1)] {
            if position != runs_at {
                node.config = node.config.with(hooks, json!([]))?;
            }
        }
        let node = Arc::new(node);
        let options = NodeOptions {
            batch: Some(Batch { id: label.replace('-', ""), window: self.windows[position].into() }),
            run_path: Some(worker.run.workspace.sql_path(Folder::Run, &node, Some(label))),
            unit_test: None,
        };
        let compiled = worker.compile_in(&node, &worker.context(node.clone(), options.clone()), Some(label))?;
        Ok((node, options, compiled))
    }

    fn load(&self, worker: &Worker, position: usize) -> Result<NodeOutcome> {
        let mut progress = NodeProgress::default();
        let (node, options, compiled) = worker.noting_statements(&mut progress, || self.compile(worker, position))?;
        self.watch.iter().filter(|_| progress.had_effects).for_each(Watch::spoil);
        let witness = self.watch.as_ref().map(|watch| watch.witness(self, worker, position, &compiled));
        progress.compiled = Some(compiled);
        let materialized = worker.materialize(&node, options, &mut progress, |context| {
            witness.iter().for_each(|witness| witness.attach(context));
            // A full refresh replaces the table at the first batch alone, and not again on a retry.
            if position > 0 || self.continues {
                context.replace_macro("is_incremental", true.into());
                context.replace_macro("should_full_refresh", false.into());
            }
        });
        let materialized = materialized.map_err(|error| worker.run.blame(Some(&node), &progress, error))?;
        let outcome = materialized.outcome(worker)?;
        if let Some((watch, witness)) = self.watch.as_ref().zip(witness) {
            watch.finish_batch(witness, position, &materialized.context);
        }
        Ok(outcome)
    }

    /// A batch that never ran counts as failed, so that `retry` runs it.
    fn outcome(&self, loaded_earlier: &[BatchSpan]) -> NodeOutcome {
        let outcomes = self.outcomes.lock();
        let mut results = BatchResults::default();
        for (position, (window, outcome)) in self.windows.iter().zip(outcomes.iter()).enumerate() {
            if outcome.status == Status::Skipped {
                let at = Position { index: position + 1, total: self.windows.len() };
                self.log.finish_batch(&self.calendar.label(*window), at, outcome, 0.0);
            }
            let list = if outcome.status == Status::Success { &mut results.successful } else { &mut results.failed };
            list.push(BatchSpan(*window));
        }
        let mut outcome = match (results.successful.len(), results.failed.len()) {
            (_, 0) => NodeOutcome::with_message(Status::Success, "SUCCESS"),
            (0, _) => match outcomes.iter().find(|batch| batch.status == Status::Error) {
                Some(first_error) => first_error.clone(),
                None => NodeOutcome::with_message(Status::Error, "ERROR"),
            },
            (loaded, _) => NodeOutcome::with_message(
                Status::PartialSuccess,
                format!("PARTIAL SUCCESS ({loaded}/{})", outcomes.len()),
            ),
        };
        let reasons: Option<Vec<_>> = outcomes.iter().map(NodeOutcome::skip_reason).collect();
        if let Some(reason) = reasons.as_ref().and_then(|reasons| reasons.first()) {
            outcome.adapter_response.insert("skip_reason".into(), (*reason).into());
        }
        results.successful.extend(loaded_earlier);
        results.successful.sort();
        NodeOutcome { failures: Some(0), batches: Some(results), ..outcome }
    }
}
