//! Copies a source from its origin, as a node of the graph.

use std::sync::Arc;

use rabbet_extract::Outcome;
use rabbet_manifest::Source;
use rabbet_proof::Prover;
use rabbet_report::Result;

use crate::results::NodeOutcome;
use crate::run::Worker;

impl Worker<'_, '_> {
    pub(super) fn extract(&self, source: &Arc<Source>) -> Result<NodeOutcome> {
        let copy = self.run.workspace.globals.source_relation(source)?;
        let prover = self.run.prover.as_ref();
        let _writing = prover.map(|prover| prover.writing(&copy));
        Ok(match self.run.extracts.run(&self.session, &self.source_context(source.clone()), source)? {
            Outcome::Fresh => NodeOutcome::work_skipped("SKIPPED-fresh", "fresh"),
            Outcome::Copied { rows, bytes } => {
                drop(prover.filter(|prover| prover.writes_reach_further(&copy)).map(Prover::writing_anything));
                NodeOutcome::with_response(&format!("COPY {rows}"), "COPY", rows, ("bytes_processed", bytes.into()))
            }
        })
    }
}
