//! What the engine tells the prover of a node, and what it is told to do.

use std::time::Duration;

use rabbet_manifest::Compiled;

use crate::Name;
use crate::evidence::Evidence;
use crate::tokens::WriteScope;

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
    pub last_time: Duration,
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
    pub last_time: Option<Duration>,
    pub(crate) scope: WriteScope,
    /// None if the build can prove nothing.
    pub(crate) evidence: Option<Box<Evidence>>,
}
