//! What `--skip-unchanged` and `rabbet plan` need of a session.

use std::sync::Arc;

use rabbet_context::Relation;
use rabbet_contract::{ProofQuestion, ServiceCall};
use rabbet_plugin::Interface;
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Fetch, Request};

use crate::metadata::TextRows;
use crate::{Ledger, Session, Warehouse, cells};

/// Sees each statement of Jinja's before it is sent, and may refuse it.
pub type StatementCheck = Arc<dyn Fn(&Session, &str) -> Result<()> + Send + Sync>;

impl Warehouse {
    /// Whether a node's whole build is one transaction.
    pub fn builds_atomically(&self) -> bool {
        self.target.uses_transactions && self.descriptor().capabilities.transactional_ddl
    }
}

impl Session {
    /// None if the adapter has no answer.
    pub fn answer_for_proof(&self, question: &ProofQuestion) -> Result<Option<TextRows>> {
        Ok(self.answers_for_proof(&[question])?.pop().flatten())
    }

    /// In one round trip.
    pub fn answers_for_proof(&self, questions: &[&ProofQuestion]) -> Result<Vec<Option<TextRows>>> {
        let each = questions.iter().map(|question| self.proof_statements(question)).collect::<Result<Vec<_>>>()?;
        let requests: Vec<_> = each.iter().flatten().map(|sql| Request { sql, fetch: Fetch::All }).collect();
        let replies = if requests.is_empty() { Vec::new() } else { self.node().connection.run_all(&requests)? };
        let mut replies = replies.into_iter();
        Ok(each.iter().map(|statements| replies.by_ref().take(statements.len()).last().map(cells::texts)).collect())
    }

    /// Empty if the adapter has no answer.
    pub(crate) fn proof_statements(&self, question: &ProofQuestion) -> Result<Vec<String>> {
        if self.warehouse.adapter().exports(Interface::Proof)? {
            self.adapter().proof(question)
        } else {
            Ok(Vec::new())
        }
    }

    /// A digest of the table as it is stored. None if the transport has none for it.
    pub fn storage_digest(&self, table: &Relation, columns: usize) -> Option<String> {
        let (call, table) = (ServiceCall::new(self.descriptor().proof.storage_call.as_ref()?), self.as_stored(table));
        let call = call.with("database", table.database).with("schema", table.schema).with("name", table.name);
        let found = self.node().connection.call(&call.with("columns", columns)).ok()?;
        found.first()?.as_str().map(str::to_owned)
    }

    /// Of the node so far.
    pub fn ledger(&self) -> Ledger {
        self.node().connection.ledger.clone()
    }

    /// Until the node ends, or the next call.
    pub fn check_statements_with(&self, statement_check: Option<StatementCheck>) {
        self.node().statement_check = statement_check;
    }

    /// Does nothing if a transaction is open, or the warehouse has no such kind.
    pub fn begin_read_only(&self) -> Result<()> {
        let is_open = self.node().connection.is_in_transaction();
        if is_open { Ok(()) } else { self.answer_for_proof(&ProofQuestion::ReadOnly).map(drop) }
    }

    /// Begins the transaction that builds `target`, in which the rows of `inputs` stand still.
    /// It rolls back any that is open, and leaves none open if it fails.
    pub fn begin_snapshot(&self, target: &Relation, inputs: &[Relation]) -> Result<()> {
        if self.node().connection.is_in_transaction() {
            self.roll_back_and_reset();
        }
        let inputs = inputs.iter().map(|input| self.as_stored(input)).collect();
        let begun = self.answer_for_proof(&ProofQuestion::Snapshot { target: self.as_stored(target), inputs });
        let begun = begun.and_then(|rows| rows.ok_or_else(|| Diagnostic::runtime("the adapter has no snapshots")));
        begun.map(|_| self.node().connection.is_in_snapshot = true).inspect_err(|_| self.roll_back_and_reset())
    }

    /// Rolls back, and lets go of each lock but the node's turn.
    pub fn roll_back_and_reset(&self) {
        let connection = &mut self.node().connection;
        connection.needs_reset = true;
        if connection.holds_session_lock() {
            // If the connection is lost, so is the turn, and the next statement fails.
            _ = connection.roll_back();
        } else {
            connection.release();
        }
    }

    /// Sends the statements that wait for the commit, and says whether a transaction is open.
    pub fn flush_in_transaction(&self) -> Result<bool> {
        let connection = &mut self.node().connection;
        if connection.is_in_transaction() {
            connection.run_all(&[])?;
        }
        Ok(connection.is_in_transaction())
    }
}
