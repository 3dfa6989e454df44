//! Copies a source from its origin, as a node of the graph.

use std::sync::Arc;

use rabbet_extract::Outcome;
use rabbet_manifest::Source;
use rabbet_proof::Prover;
use rabbet_report::Result;

use crate::results::Verdict;
use crate::run::Worker;

impl Worker<'_, '_> {
    pub(super) fn extract(&self, source: &Arc<Source>) -> Result<Verdict> {
        let copy = self.run.workspace.globals.source_relation(source)?;
        let prover = self.run.prover.as_ref();
        let writing = prover.map(|prover| prover.writing(&copy));
        let outcome = self.run.extracts.run(&self.session, &self.source_context(source.clone()), source)?;
        let (verdict, token) = match outcome {
            Outcome::Fresh { token } => (Verdict::left_out("SKIPPED-fresh", "fresh"), Some(token)),
            Outcome::Copied { rows, bytes, token } => {
                drop(prover.filter(|prover| prover.writes_reach_further(&copy)).map(Prover::writing_anything));
                (Verdict::reporting(&format!("COPY {rows}"), "COPY", rows, ("bytes_processed", bytes.into())), token)
            }
        };
        if let Some((mut writing, token)) = writing.zip(token) {
            writing.ends_with(token);
        }
        Ok(verdict)
    }
}
