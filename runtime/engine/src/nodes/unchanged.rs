//! `--skip-unchanged`: one step around each node's work, which decides, runs and records.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rabbet_context::NodeOptions;
use rabbet_manifest::Node;
use rabbet_proof::{Conclusion, Cost, Decision, Prepared, Prover, Skip, Terms, Work};
use rabbet_report::{Diagnostic, Location, Result};
use rabbet_warehouse::Execute;

use super::materialize::Materialized;
use super::reuse::Reuse;
use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::{Job, Worker};
use crate::workspace::Workspace;

pub struct Due {
    pub work: Work,
    /// The node's last cost, if it runs only because of `--verify-skips`.
    pub would_save: Option<Cost>,
}

impl Workspace {
    pub fn prover(&self, job: Job, selected_nodes: usize) -> Option<Prover> {
        let (Self { globals, manifest, warehouse, .. }, flags) = (self, self.flags());
        let is_asked = (flags.skip_unchanged || flags.verify_skips) && !flags.empty;
        let reuses = flags.defer && !flags.verify_skips && flags.sample.is_none();
        let terms = Terms { full_refresh: flags.full_refresh, reuses, selected_nodes };
        (job == Job::Plan || job == Job::Build && is_asked)
            .then(|| Prover::new(globals.clone(), manifest.clone(), warehouse.clone(), terms))
    }
}

impl Worker<'_, '_> {
    /// Runs a node's Jinja, and notes in `progress` whether it may have changed the warehouse, if a proof needs that.
    pub fn noting_statements<T>(&self, progress: &mut NodeProgress, render: impl FnOnce() -> T) -> T {
        let Some(prover) = &self.run.prover else { return render() };
        let sent = Arc::new(Mutex::new(Vec::new()));
        let noted = sent.clone();
        self.session.check_statements_with(Some(Arc::new(move |_, sql| {
            noted.lock().push(sql.to_owned());
            Ok(())
        })));
        let rendered = render();
        self.session.check_statements_with(None);
        progress.had_effects = prover.may_have_effects(&sent.lock());
        if progress.had_effects {
            drop(prover.writing_anything());
        }
        rendered
    }

    /// A record that is lost only costs the next run some work, so it fails nothing.
    pub fn save_proofs(&self) {
        let Some(prover) = &self.run.prover else { return };
        let started = Instant::now();
        if let Err(error) = prover.save(&self.session, &self.macro_context(None)) {
            let message = format!("The next run will repeat work, since this one's could not be recorded.\n{error}");
            rabbet_report::warn(message);
        }
        self.run.charge_for_proof(started.elapsed());
    }

    pub(super) fn decide(&self, prover: &Prover, node: &Node, progress: &NodeProgress) -> Decision {
        let stores_failures = !node.is_refable() && self.run.workspace.has_relation(node);
        let (compiled, had_effects) = (progress.compiled.as_deref(), progress.had_effects);
        prover.decide(node, &Prepared { compiled, had_effects, stores_failures }, || self.render_hooks(node, progress))
    }

    /// The build renders its hooks again, each in its turn.
    fn render_hooks(&self, node: &Node, progress: &NodeProgress) -> Option<Vec<String>> {
        let hooks: Vec<_> = node.config.pre_hook.iter().chain(&node.config.post_hook).collect();
        if hooks.is_empty() || !self.run.workspace.warehouse.can_witness() {
            return Some(Vec::new());
        }
        let compiled = Arc::new(Node { compiled: progress.compiled.clone(), ..node.clone() });
        let (context, at) = (self.context(compiled, NodeOptions::default()), Location::file(&node.original_file_path));
        let texts: Vec<_> = self.on_trial(|| hooks.iter().map(|hook| context.render(&hook.sql, &at)).collect())?;
        Some(texts.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect())
    }

    /// Builds a seed, model or snapshot, unless that is proven needless.
    pub(super) fn build(&self, node: &Node, progress: &mut NodeProgress) -> Result<NodeOutcome> {
        self.unless_unchanged(node, progress, Status::Success, |built| built.outcome(self))
    }

    /// Runs the node's materialization, and has `judge` say what came of it. Only the status `good` is recorded, and a
    /// skipped node has it.
    pub(super) fn unless_unchanged(
        &self,
        node: &Node,
        progress: &mut NodeProgress,
        good: Status,
        judge: impl FnOnce(&Materialized) -> Result<NodeOutcome>,
    ) -> Result<NodeOutcome> {
        // A project's own microbatch strategy gets the whole model, and may read the clock.
        let _unwatched = self.run.prover.as_ref().filter(|_| node.config.is_microbatch()).map(Prover::writing_anything);
        let Some(prover) = self.run.prover.as_ref().filter(|_| !node.config.is_microbatch()) else {
            return judge(&self.materialize(node, NodeOptions::default(), progress, |_| ())?);
        };
        let started = Instant::now();
        let Due { work, would_save } = loop {
            match self.due(prover, node, progress, good)? {
                ControlFlow::Break(skipped) => return Ok(skipped.with_proof(Cost::since(started))),
                ControlFlow::Continue(due) => match self.reuse(prover, node, &due.work, progress)? {
                    Reuse::Cloned(cloned) => return Ok(cloned.with_proof(Cost::since(started))),
                    Reuse::None => break due,
                    Reuse::Changed => self.compile_again(node, progress)?,
                },
            }
        };
        progress.reason = Some(work.reason.clone());
        let deciding = Cost { time: started.elapsed(), bytes: work.bytes_on_proof };
        let witness = prover.witness(node, work, &self.session);
        let ran = self.materialize(node, NodeOptions::default(), progress, |context| witness.attach(context))?;
        let outcome = judge(&ran)?;
        let conclusion = match outcome.status == good {
            true => witness.conclude(&ran.context),
            false => Conclusion { changed_rows: None, proof: witness.proof() },
        };
        let proof = proof_cost(deciding, conclusion.proof, would_save);
        Ok(verified(node, outcome, good, &conclusion, would_save)?.with_proof(proof))
    }

    /// The work to do, or the outcome of having left it out.
    pub fn due(
        &self,
        prover: &Prover,
        node: &Node,
        progress: &NodeProgress,
        good: Status,
    ) -> Result<ControlFlow<NodeOutcome, Due>> {
        let due = match self.decide(prover, node, progress) {
            Decision::Skip(skip) if self.run.workspace.flags().verify_skips => {
                Due { would_save: Some(skip.last_cost), work: prover.overrule(node, skip) }
            }
            Decision::Skip(skip) => return self.skip(prover, &skip, good).map(ControlFlow::Break),
            Decision::Run(work) => Due { work, would_save: None },
            Decision::Awaits(input) => return Err(Diagnostic::runtime(format!("it cannot run before {input}"))),
        };
        rabbet_report::debug(format!("Running {}: {}", node.unique_id, due.work.reason));
        Ok(ControlFlow::Continue(due))
    }

    /// Runs Jinja to see what it says. It fails if it would send a statement.
    pub fn on_trial<T>(&self, render: impl FnOnce() -> Result<T>) -> Option<T> {
        self.session.check_statements_with(Some(Arc::new(|_, _| Err(Diagnostic::runtime("its Jinja runs SQL")))));
        let rendered = render();
        self.session.check_statements_with(None);
        rendered.ok()
    }

    fn skip(&self, prover: &Prover, skip: &Skip, status: Status) -> Result<NodeOutcome> {
        for hook in &skip.hooks {
            self.session.reset_after_node();
            self.session.execute(hook, Execute::default())?;
            self.session.commit()?;
            prover.ran_hooks();
        }
        let skipped = NodeOutcome::work_skipped("skipped: unchanged", "unchanged");
        let failures = (status == Status::Pass).then_some(0);
        Ok(NodeOutcome { status, failures, ..skipped }.with_saved(skip.last_cost))
    }
}

/// What proof costs in a run that skips: a node that it leaves out is not recorded again.
pub fn proof_cost(deciding: Cost, recording: Cost, would_save: Option<Cost>) -> Cost {
    if would_save.is_some() { deciding } else { deciding + recording }
}

/// Fails a node that would have been skipped, if that would have been wrong.
pub fn verified(
    node: &Node,
    outcome: NodeOutcome,
    good: Status,
    conclusion: &Conclusion,
    would_save: Option<Cost>,
) -> Result<NodeOutcome> {
    let Some(last_cost) = would_save else { return Ok(outcome) };
    let fault = match conclusion.changed_rows {
        _ if outcome.status != good => "it did not pass",
        Some(true) => "running it changed its rows",
        Some(false) => return Ok(outcome.would_have_saved(last_cost)),
        None => {
            rabbet_report::info(format!("The skip of {} is not verified: its rows could not be compared.", node.name));
            return Ok(outcome);
        }
    };
    Err(Diagnostic::runtime(format!("`--skip-unchanged` would have left this node out, but {fault}")).hint(
        "look for SQL with several valid results, such as `limit` or `string_agg` with no `order by`, or a sum of floats",
    ))
}
