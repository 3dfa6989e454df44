//! The docs page, and the record of the last run that it draws.

use std::path::PathBuf;

use rabbet_docs::{LastRun, Observed, PAGE_FILE, Step};
use rabbet_report::{Result, mask_secrets};

use super::Catalog;
use crate::results::{Moment, NodeResult};
use crate::workspace::Workspace;

impl Workspace {
    pub fn write_last_run(&self, results: &[&NodeResult]) -> Result<()> {
        if !self.flags().write_json || results.is_empty() {
            return Ok(());
        }
        let started_at = Moment(self.invocation.started_at);
        let step = |result: &&NodeResult| Step {
            id: result.resource.unique_id().to_owned(),
            status: result.status().as_str().to_owned(),
            skip_reason: result.outcome.skip_reason().map(str::to_owned),
            message: result.outcome.message.as_deref().map(|message| mask_secrets(message).into_owned()),
            start: started_at.seconds_until(result.started_at),
            seconds: result.seconds(),
        };
        let steps = results.iter().map(step).collect();
        LastRun::new(self.invocation.command.which(), started_at.to_string(), steps).write(&self.target_dir)
    }

    /// With `as_static`, it is also written under the name that dbt gives its one-file page.
    pub fn write_docs_page(&self, catalog: &Catalog, compiled: &[NodeResult], as_static: bool) -> Result<PathBuf> {
        let columns = self.manifest.resources().filter_map(|it| Some((it.unique_id(), catalog.columns(it)?)));
        let code = compiled.iter().filter_map(|it| Some((it.resource.unique_id(), it.progress.compiled_code()?)));
        let last_run = LastRun::read(&self.target_dir);
        let observed = Observed { columns: columns.collect(), compiled_code: code.collect(), last_run };
        let (page, path) = (rabbet_docs::page(&self.manifest, &observed)?, self.target_dir.join(PAGE_FILE));
        if as_static {
            rabbet_files::write_text(&self.target_dir.join("static_index.html"), &page)?;
        }
        rabbet_files::write_text(&path, &page).map(|()| path)
    }
}
