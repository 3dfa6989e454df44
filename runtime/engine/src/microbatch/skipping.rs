//! `--skip-unchanged` for a microbatch model, which is decided and recorded as a whole.
//!
//! Its code is the SQL of all of this run's batches, so a new window is a change. Each batch has a witness of its own,
//! and the last leaves the record if the others vouch for theirs.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::Mutex;
use rabbet_context::Context;
use rabbet_manifest::{Compiled, Node};
use rabbet_proof::{Conclusion, Cost, Prover, Witness};
use rabbet_report::Result;

use super::Batches;
use crate::nodes::{Due, Reuse, proof_cost, verified};
use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

/// More are a backfill, which no one repeats.
const MOST_BATCHES: usize = 100;

pub(super) struct Watch<'a> {
    prover: &'a Prover,
    due: Due,
    /// Each batch's SQL, as it was when the decision was made.
    queries: Vec<String>,
    deciding: Cost,
    /// What went to watching the batches before the last, and what those were billed.
    watching: Mutex<Cost>,
    bytes_billed: AtomicU64,
    started: Instant,
    is_sound: AtomicBool,
    conclusion: Mutex<Conclusion>,
}

impl<'a> Batches<'a> {
    /// All the batches as one query, and each by itself. None if they cannot be known before they run.
    fn compile_on_trial(&self, worker: &Worker) -> Result<Option<(NodeProgress, Vec<String>)>> {
        let can_skip = worker.run.workspace.warehouse.can_witness() && !self.continues;
        if !can_skip || !(1..=MOST_BATCHES).contains(&self.windows.len()) || !worker.has_table(self.model)? {
            return Ok(None);
        }
        // An ephemeral model is compiled once for the whole run, so that must not happen on trial.
        let (nodes, mut progress) = (&worker.run.workspace.manifest.nodes, NodeProgress::default());
        let parents = self.model.depends_on.nodes.iter().filter_map(|id| nodes.get(id));
        let mut ephemerals = parents.filter(|parent| parent.is_ephemeral());
        if worker.noting_statements(&mut progress, || ephemerals.any(|parent| worker.compile(parent).is_err())) {
            return Ok(None);
        }
        let compile = |position| Ok(self.compile(worker, position)?.2.compiled_code.clone().unwrap_or_default());
        let queries: Option<Vec<String>> = worker.on_trial(|| (0..self.windows.len()).map(compile).collect());
        Ok(queries.map(|queries| {
            let each: Vec<_> = queries.iter().map(|sql| format!("select * from (\n{sql}\n) as batch")).collect();
            let compiled = Compiled { compiled_code: Some(each.join("\nunion all\n")), ..Compiled::default() };
            (NodeProgress { compiled: Some(Arc::new(compiled)), ..progress }, queries)
        }))
    }

    /// The outcome of a skip, or how to watch the batches, if they can be.
    pub(super) fn decide(
        &self,
        worker: &Worker,
        prover: &'a Prover,
    ) -> Result<ControlFlow<NodeOutcome, Option<Watch<'a>>>> {
        let started = Instant::now();
        let (due, queries) = loop {
            let Some((mut whole, queries)) = self.compile_on_trial(worker)? else {
                return Ok(ControlFlow::Continue(None));
            };
            let due = match worker.due(prover, self.model, &whole, Status::Success)? {
                ControlFlow::Break(skipped) => return Ok(ControlFlow::Break(skipped.with_proof(Cost::since(started)))),
                ControlFlow::Continue(due) => due,
            };
            match worker.reuse(prover, self.model, &due.work, &mut whole)? {
                Reuse::Cloned(cloned) => {
                    worker.update_mark(self.model);
                    return Ok(ControlFlow::Break(cloned.with_proof(Cost::since(started))));
                }
                Reuse::None => break (due, queries),
                Reuse::Changed => {}
            }
        };
        Ok(ControlFlow::Continue(Some(Watch {
            prover,
            deciding: Cost { time: started.elapsed(), bytes: due.work.bytes_on_proof },
            due,
            queries,
            watching: Mutex::default(),
            bytes_billed: AtomicU64::new(0),
            started: Instant::now(),
            is_sound: AtomicBool::new(true),
            conclusion: Mutex::default(),
        })))
    }
}

impl<'a> Watch<'a> {
    pub fn witness(&self, batches: &Batches<'a>, worker: &Worker, position: usize, compiled: &Compiled) -> Witness<'a> {
        if self.queries.get(position) != compiled.compiled_code.as_ref() {
            self.spoil();
            drop(self.prover.writing_anything());
        }
        let witness = self.prover.witness(batches.model, self.due.work.clone(), &worker.session);
        let started = self.started + self.watching.lock().time;
        witness.of_batch(started, self.bytes_billed.load(Ordering::SeqCst), self.is_last(position))
    }

    pub fn finish_batch(&self, witness: Witness, position: usize, context: &Context) {
        if self.is_last(position) && self.is_sound.load(Ordering::SeqCst) {
            *self.conclusion.lock() = witness.conclude(context);
            return;
        }
        *self.watching.lock() += witness.proof();
        self.bytes_billed.fetch_add(witness.bytes_billed(), Ordering::SeqCst);
        if !witness.vouch(context) {
            self.spoil();
        }
    }

    /// The run then leaves no record.
    pub fn spoil(&self) {
        self.is_sound.store(false, Ordering::SeqCst);
    }

    pub fn finish(&self, model: &Node, outcome: NodeOutcome) -> Result<NodeOutcome> {
        let conclusion = self.conclusion.lock();
        let would_save = self.due.would_save.filter(|_| outcome.status == Status::Success);
        let proof = proof_cost(self.deciding, *self.watching.lock() + conclusion.proof, would_save);
        Ok(verified(model, outcome, Status::Success, &conclusion, would_save)?.with_proof(proof))
    }

    fn is_last(&self, position: usize) -> bool {
        position + 1 == self.queries.len()
    }
}
