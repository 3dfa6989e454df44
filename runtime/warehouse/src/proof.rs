//! What `--skip-unchanged` and `rabbet plan` need of a session.

use std::sync::Arc;

use rabbet_context::Relation;
use rabbet_contract::ProofQuestion;
use rabbet_plugin::Interface;
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Fetch, Request};

use crate::{Session, Warehouse, cells};

/// Sees each statement of Jinja's before it is sent, and may refuse it.
pub type Screen = Arc<dyn Fn(&Session, &str) -> Result<()> + Send + Sync>;

impl Warehouse {
    /// Whether a node's whole build is one transaction.
    pub fn builds_atomically(&self) -> bool {
        self.target.uses_transactions && self.descriptor().capabilities.transactional_ddl
    }
}

impl Session {
    /// None if the adapter has no answer.
    pub fn answer_for_proof(&self, question: &ProofQuestion) -> Result<Option<Vec<Vec<Option<String>>>>> {
        if !self.warehouse.adapter().exports(Interface::Proof)? {
            return Ok(None);
        }
        let statements = self.adapter().proof(question)?;
        let requests: Vec<_> = statements.iter().map(|sql| Request { sql, fetch: Fetch::All }).collect();
        let last = self.node().link.run_all(&requests)?.pop();
        Ok(last.map(cells::texts))
    }

    /// Until the node ends, or the next call.
    pub fn screen_statements(&self, screen: Option<Screen>) {
        self.node().screen = screen;
    }

    /// Does nothing if a transaction is open, or the warehouse has no such kind.
    pub fn begin_read_only(&self) -> Result<()> {
        let is_open = self.node().link.is_in_transaction();
        if is_open { Ok(()) } else { self.answer_for_proof(&ProofQuestion::ReadOnly).map(drop) }
    }

    /// Begins the transaction that builds `target`, in which the rows of `inputs` stand still.
    /// It rolls back any that is open, and leaves none open if it fails.
    pub fn begin_snapshot(&self, target: &Relation, inputs: &[Relation]) -> Result<()> {
        if self.node().link.is_in_transaction() {
            self.start_afresh();
        }
        let inputs = inputs.iter().map(|input| self.as_stored(input)).collect();
        let begun = self.answer_for_proof(&ProofQuestion::Snapshot { target: self.as_stored(target), inputs });
        let begun = begun.and_then(|rows| rows.ok_or_else(|| Diagnostic::runtime("the adapter has no snapshots")));
        begun.map(|_| self.node().link.is_in_snapshot = true).inspect_err(|_| self.start_afresh())
    }

    /// Rolls back, and lets go of each lock but the node's turn.
    pub fn start_afresh(&self) {
        let link = &mut self.node().link;
        link.needs_reset = true;
        if link.holds_session_lock() {
            // If the connection is lost, so is the turn, and the next statement fails.
            _ = link.roll_back();
        } else {
            link.release();
        }
    }

    /// Sends the statements that wait for the commit, and says whether a transaction is open.
    pub fn flush_in_transaction(&self) -> Result<bool> {
        let link = &mut self.node().link;
        if link.is_in_transaction() {
            link.run_all(&[])?;
        }
        Ok(link.is_in_transaction())
    }
}
