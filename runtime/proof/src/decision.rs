//! What the engine tells the prover of a node, and what it is told to do.

use rabbet_manifest::Compiled;

use crate::evidence::Evidence;
use crate::tokens::WriteScope;
use crate::{Cost, Name, Origin};

/// What the engine found while it compiled a node.
#[derive(Default)]
pub struct Prepared<'a> {
    pub compiled: Option<&'a Compiled>,
    /// What [`Prover::may_have_effects`] says of the statements that its Jinja sent.
    pub had_effects: bool,
    /// Whether a test writes its failures to a table.
    pub stores_failures: bool,
}

pub enum Decision {
    Skip(Skip),
    /// Only in a plan: nothing has changed yet, but this input runs first.
    Awaits(Name),
    Run(Work),
}

pub struct Skip {
    /// Hooks to run all the same, since what they do is not part of the node's relation.
    pub hooks: Vec<String>,
    pub last_cost: Cost,
    pub(crate) evidence: Box<Evidence>,
}

#[derive(Clone)]
pub struct Work {
    /// A clause for the log.
    pub reason: String,
    /// Whether it would run again next time, with nothing changed.
    pub always_runs: bool,
    /// What the user can do about that.
    pub remedy: Option<&'static str>,
    pub last_cost: Option<Cost>,
    /// For scans that came before the work.
    pub bytes_on_proof: u64,
    pub(crate) scope: WriteScope,
    /// None if the build can prove nothing.
    pub(crate) evidence: Option<Box<Evidence>>,
}

impl Work {
    pub(crate) fn new(reason: String, scope: WriteScope, evidence: Option<Box<Evidence>>) -> Self {
        let always_runs = evidence.is_none();
        Self { reason, always_runs, remedy: None, last_cost: None, bytes_on_proof: 0, scope, evidence }
    }

    /// The deferred target's relation, if that is what the work would give.
    pub fn origin(&self) -> Option<&Origin> {
        self.evidence.as_ref()?.origin.as_ref()
    }
}
