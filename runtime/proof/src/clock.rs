//! Asks the warehouse whether a query's casts read the clock from today's rows.
//!
//! That may cost as much as the query, so it is asked only when all else would let the node be left out. The answer
//! holds while the rest of the record does, and is kept with it.

use rabbet_manifest::Node;
use rabbet_warehouse::{Execute, Session};

use crate::definition::is_view;
use crate::doubt::{Proof, doubt};
use crate::evidence::Evidence;
use crate::record::Record;
use crate::{Name, Prover};

/// A query that casts something to a time.
#[derive(Clone)]
pub struct Casting {
    /// How a reason starts.
    pub subject: String,
    /// Whose query it is, unless it is the node's own.
    pub view: Option<Name>,
    pub query: String,
}

impl Prover {
    /// Says whether it had to ask. A view holds no rows, so its casts matter only to the nodes that read it.
    pub(crate) fn check_casts(&self, session: &Session, node: &Node, now: &Evidence, record: &Record) -> Proof<bool> {
        let unchecked = if record.is_clock_checked || is_view(node) { &[][..] } else { &now.reads.casting };
        unchecked.iter().try_for_each(|casting| self.check_clock(session, casting))?;
        Ok(!unchecked.is_empty())
    }

    fn check_clock(&self, session: &Session, casting: &Casting) -> Proof<()> {
        let check = || {
            let types = &self.tokens.settings(session)?.time_types;
            let checks = self.reader.clock_checks(&casting.query, types)?;
            if checks.iter().any(|sql| session.execute(sql, Execute::default()).is_ok()) {
                return Ok(());
            }
            doubt(format!("{} casts text to a time, and that text may mean the clock", casting.subject))
        };
        match &casting.view {
            Some(view) => self.tokens.clock_check(view, check),
            None => check(),
        }
    }
}
