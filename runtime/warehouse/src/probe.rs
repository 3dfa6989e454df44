//! Asks whether a model gives a row, in a way that changes nothing.

use rabbet_contract::ProofQuestion;
use rabbet_report::Result;

use crate::{Execute, Session};

impl Session {
    /// None if that cannot be known without risk: a transaction is open, or the query fails where it may not write.
    pub(crate) fn probe(&self, sql: &str) -> Result<Option<bool>> {
        if self.node().connection.is_in_transaction() {
            return Ok(None);
        }
        let mut opening = self.proof_statements(&ProofQuestion::ReadOnly)?;
        if opening.is_empty() && self.warehouse.uses_transactions() {
            opening.push("BEGIN".into());
        }
        if opening.is_empty() {
            let (_, table) = self.execute(sql, Execute { fetch: true, ..Execute::default() })?;
            return Ok(Some(!table.rows().is_empty()));
        }
        Ok(self.node().connection.run_and_roll_back(&opening, sql)?.map(|reply| !reply.rows.is_empty()))
    }
}
