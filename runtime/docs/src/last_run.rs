//! `last_run.json`: the timeline of the last command that built or tested something.
//!
//! `run_results.json` cannot serve, since `compile`, `show` and `docs generate` replace it.

use std::path::Path;

use rabbet_report::Result;
use serde::{Deserialize, Serialize};

const FILE: &str = "last_run.json";
const FORMAT: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct LastRun {
    format: u32,
    command: String,
    started_at: String,
    steps: Vec<Step>,
}

#[derive(Deserialize, Serialize)]
pub struct Step {
    pub id: String,
    /// As in `run_results.json`.
    pub status: String,
    pub skip_reason: Option<String>,
    /// With secrets masked.
    pub message: Option<String>,
    /// Seconds after the command started.
    pub start: f64,
    pub seconds: f64,
    /// Why it ran, or was not run.
    pub reason: Option<String>,
    /// The `unique_id` of the failure that kept it from running.
    pub blocked_by: Option<String>,
    /// What its last real run took, if it was skipped.
    pub seconds_saved: Option<f64>,
    pub seconds_on_proof: Option<f64>,
}

impl LastRun {
    pub fn new(command: &str, started_at: String, steps: Vec<Step>) -> Self {
        Self { format: FORMAT, command: command.to_owned(), started_at, steps }
    }

    pub fn write(&self, target_dir: &Path) -> Result<()> {
        rabbet_files::write_atomically(&target_dir.join(FILE), |writer| Ok(serde_json::to_writer(writer, self)?))
    }

    /// None if there is none that this release can read; the next run writes one.
    pub fn read(target_dir: &Path) -> Option<Self> {
        let run: Self = serde_json::from_slice(&std::fs::read(target_dir.join(FILE)).ok()?).ok()?;
        (run.format == FORMAT).then_some(run)
    }
}
