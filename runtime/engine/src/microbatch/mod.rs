//! Runs a microbatch model: its materialization once for each batch, each in a transaction of its own.
//!
//! The first batch makes the table and runs the pre-hooks, so the others wait for it. The last runs the post-hooks,
//! so it waits for the others.

mod windows;

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::{Batch, NodeOptions, RelationKind};
use rabbet_manifest::{Node, Resource};
use rabbet_report::{Diagnostic, Level, Result};
use serde_json::json;
use windows::{Calendar, Start};

use crate::compile::Folder;
use crate::log::{self, NodeLog, Position};
use crate::results::{BatchResults, BatchSpan, Moment, Status, Trail, Verdict};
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
    verdicts: Mutex<Vec<Verdict>>,
}

fn lacks(config: &str) -> Diagnostic {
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
            && (project.flag("require_batched_execution_for_custom_microbatch_strategy") == Some(true) || !is_custom())
    }

    pub fn microbatch(&self, model: &Arc<Node>, log: NodeLog) -> Result<Verdict> {
        let calendar = Calendar(model.config.batch_size.ok_or_else(|| lacks("batch_size"))?);
        let earlier = self.run.retry.and_then(|retry| retry.batches.get(&model.unique_id));
        let windows = match earlier {
            Some(earlier) => earlier.failed.iter().map(|batch| batch.0).collect(),
            None => self.windows(model, calendar)?,
        };
        let verdicts = Mutex::new(vec![Verdict::of(Status::Skipped); windows.len()]);
        let (count, continues) = (windows.len(), earlier.is_some());
        let batches = Batches { model, calendar, windows, continues, log, verdicts };

        batches.run(self, 0..count.min(1));
        if batches.verdicts.lock().first().is_some_and(|first| first.status == Status::Success) {
            batches.run_on_spare_threads(self, 1..count - 1);
            batches.run(self, (count - 1).max(1)..count);
        }
        Ok(batches.verdict(earlier.map_or(&[], |earlier| &earlier.successful)))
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
                parse_utc(config.begin.as_deref().ok_or_else(|| lacks("begin"))?).map_err(Diagnostic::compilation)?,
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
                    let (_slot, _scope) = (slot, log::enter_running(self.log.resource, "executing", Moment::now()));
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
            let verdict =
                worker.working_on(resource, || worker.in_turn(self.model, || self.load(worker, position, &label)));
            let verdict = verdict.unwrap_or_else(|error| {
                let data = json!({"unique_id": self.model.unique_id, "exc": error.to_string()});
                log::emit(Level::Error, "GenericExceptionOnRun", &error.to_string(), data);
                Verdict::failed(error)
            });
            self.log.finish_batch(&label, at, &verdict, started_at.seconds_ago());
            self.verdicts.lock()[position] = verdict;
        }
    }

    fn load(&self, worker: &Worker, position: usize, label: &str) -> Result<Verdict> {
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
        let mut trail = Trail { compiled: Some(compiled), ..Trail::default() };
        let materialized = worker.materialize(&node, options, &mut trail, |context| {
            // A full refresh replaces the table at the first batch alone, and not again on a retry.
            if position > 0 || self.continues {
                context.replace_macro("is_incremental", true.into());
                context.replace_macro("should_full_refresh", false.into());
            }
        });
        materialized?.verdict(worker)
    }

    /// A batch that never ran counts as failed, so that `retry` runs it.
    fn verdict(&self, loaded_earlier: &[BatchSpan]) -> Verdict {
        let verdicts = self.verdicts.lock();
        let mut results = BatchResults::default();
        for (position, (window, verdict)) in self.windows.iter().zip(verdicts.iter()).enumerate() {
            if verdict.status == Status::Skipped {
                let at = Position { index: position + 1, total: self.windows.len() };
                self.log.finish_batch(&self.calendar.label(*window), at, verdict, 0.0);
            }
            let list = if verdict.status == Status::Success { &mut results.successful } else { &mut results.failed };
            list.push(BatchSpan(*window));
        }
        let mut verdict = match (results.successful.len(), results.failed.len()) {
            (_, 0) => Verdict::saying(Status::Success, "SUCCESS"),
            (0, _) => match verdicts.iter().find(|batch| batch.status == Status::Error) {
                Some(first_error) => first_error.clone(),
                None => Verdict::saying(Status::Error, "ERROR"),
            },
            (loaded, _) => {
                Verdict::saying(Status::PartialSuccess, format!("PARTIAL SUCCESS ({loaded}/{})", verdicts.len()))
            }
        };
        let reasons: Option<Vec<_>> = verdicts.iter().map(Verdict::skip_reason).collect();
        if let Some(reason) = reasons.as_ref().and_then(|reasons| reasons.first()) {
            verdict.adapter_response.insert("skip_reason".into(), (*reason).into());
        }
        results.successful.extend(loaded_earlier);
        results.successful.sort();
        Verdict { failures: Some(0), batches: Some(results), ..verdict }
    }
}
