//! The docs page, with the column lineage and the record of the last run that it draws.

use std::path::PathBuf;

use rabbet_docs::{COLUMN_LINEAGE_FILE, LastRun, Observed, PAGE_FILE, Step};
use rabbet_manifest::ResourceType;
use rabbet_report::{Result, mask_secrets};

use super::Catalog;
use crate::commands::CompiledCode;
use crate::results::{Moment, NodeResult, Status};
use crate::workspace::Workspace;

impl Workspace {
    pub fn write_last_run(&self, results: &[&NodeResult], was_cancelled: bool) -> Result<()> {
        if !self.flags().write_json || results.is_empty() {
            return Ok(());
        }
        let started_at = Moment(self.invocation.started_at);
        // A node that the stop itself cancelled has failed too, but later.
        let first_failure = results.iter().find(|it| it.status().is_failure()).map(|it| it.resource.unique_id());
        let step = |result: &&NodeResult| {
            let (outcome, masked) = (&result.outcome, |text: &str| mask_secrets(text).into_owned());
            let [seconds_saved, seconds_on_proof] = outcome.seconds_saved_and_spent();
            let is_stopped = result.status() == Status::Skipped && !was_cancelled;
            Step {
                id: result.resource.unique_id().to_owned(),
                status: result.status().as_str().to_owned(),
                skip_reason: outcome.skip_reason().map(str::to_owned),
                message: outcome.message.as_deref().map(masked),
                start: started_at.seconds_until(result.started_at),
                seconds: result.seconds(),
                reason: self.why(result, was_cancelled).map(masked),
                blocked_by: outcome.blocked_by.as_deref().or(first_failure.filter(|_| is_stopped)).map(str::to_owned),
                seconds_saved,
                seconds_on_proof,
            }
        };
        let steps = results.iter().map(step).collect();
        LastRun::new(self.invocation.command.which(), started_at.to_string(), steps).write(&self.target_dir)
    }

    /// None where the status, or the failure that blocked it, says all.
    fn why<'r>(&self, result: &'r NodeResult, was_cancelled: bool) -> Option<&'r str> {
        let (flags, is_hook) = (self.flags(), result.resource.resource_type() == ResourceType::Operation);
        match result.status() {
            _ if is_hook || result.outcome.blocked_by.is_some() => None,
            Status::Skipped if was_cancelled => Some("the run was interrupted"),
            Status::Skipped => flags.fail_fast.then_some("--fail-fast stopped the run"),
            Status::NoOp => None,
            _ if result.outcome.skip_reason().is_some() => None,
            _ if flags.skip_unchanged || flags.verify_skips => result.progress.reason.as_deref(),
            _ => Some("it was selected, and --skip-unchanged was off"),
        }
    }

    /// With `as_static`, it is also written under the name that dbt gives its one-file page.
    pub fn write_docs_page(&self, catalog: &Catalog, compiled: &CompiledCode, as_static: bool) -> Result<PathBuf> {
        let lineage = &self.column_lineage(compiled, catalog);
        if self.flags().write_json {
            let path = self.target_dir.join(COLUMN_LINEAGE_FILE);
            rabbet_files::write_atomically(&path, |writer| Ok(serde_json::to_writer(writer, lineage)?))?;
        }

        let columns = self.manifest.resources().filter_map(|it| Some((it.unique_id(), catalog.columns(it)?)));
        let observed =
            Observed { columns: columns.collect(), compiled, lineage, last_run: LastRun::read(&self.target_dir) };
        let (page, path) = (rabbet_docs::page(&self.manifest, &observed)?, self.target_dir.join(PAGE_FILE));
        if as_static {
            rabbet_files::write_text(&self.target_dir.join("static_index.html"), &page)?;
        }
        rabbet_files::write_text(&path, &page).map(|()| path)
    }
}
