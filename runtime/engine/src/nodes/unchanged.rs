//! `--skip-unchanged`: leaves a node out on proof, and else has its build witnessed for the next run.

use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::NodeOptions;
use rabbet_manifest::Node;
use rabbet_proof::{Decision, Prover};
use rabbet_report::{Level, Result};

use crate::log;
use crate::results::{Trail, Verdict};
use crate::run::{Job, Worker};
use crate::workspace::Workspace;

impl Workspace {
    pub fn prover(&self, job: Job) -> Option<Prover> {
        let (Self { globals, manifest, warehouse, .. }, flags) = (self, self.flags());
        let is_needed = job == Job::Plan || job == Job::Build && flags.skip_unchanged && !flags.empty;
        is_needed.then(|| Prover::new(globals.clone(), manifest.clone(), warehouse.clone(), flags.full_refresh))
    }
}

impl Worker<'_, '_> {
    /// Compiles the node, and notes in the trail what its Jinja sent to the warehouse, if a proof needs that.
    pub(super) fn compile_noting_statements(&self, node: &Arc<Node>, trail: &mut Trail) -> Result<()> {
        let Some(prover) = &self.run.prover else {
            return self.compile(node).map(|compiled| trail.compiled = Some(compiled));
        };
        let sent = Arc::new(Mutex::new(Vec::new()));
        let noted = sent.clone();
        self.session.screen_statements(Some(Arc::new(move |_, sql| {
            noted.lock().push(sql.to_owned());
            Ok(())
        })));
        let compiled = self.compile(node);
        self.session.screen_statements(None);
        trail.had_effects = prover.may_have_effects(&sent.lock());
        if trail.had_effects {
            drop(prover.writing_anything());
        }
        compiled.map(|compiled| trail.compiled = Some(compiled))
    }

    /// A record that is lost only costs the next run some work, so it fails nothing.
    pub fn save_proofs(&self) {
        let saved = self.run.prover.as_ref().map(|prover| prover.save(&self.session, &self.macro_context(None)));
        if let Some(Err(error)) = saved {
            let message = format!("The next run will repeat work, since this one's could not be recorded.\n{error}");
            log::say(Level::Warn, "Note", &message);
        }
    }

    /// Runs the node's materialization, unless that is proven needless.
    pub(super) fn build(&self, node: &Node, trail: &mut Trail) -> Result<Verdict> {
        let Some(prover) = &self.run.prover else {
            return self.materialize(node, NodeOptions::default(), trail, |_| ())?.verdict(self);
        };
        let Decision::Run(work) = prover.decide(node, trail.compiled.as_deref(), trail.had_effects) else {
            return Ok(Verdict::left_out("skipped: unchanged", "unchanged"));
        };
        rabbet_report::debug("Note", &format!("Running {}: {}", node.unique_id, work.reason));
        let witness = prover.witness(node, *work, &self.session);
        let built = self.materialize(node, NodeOptions::default(), trail, |context| witness.attach(context))?;
        let verdict = built.verdict(self)?;
        witness.conclude(&built.context);
        Ok(verdict)
    }
}
