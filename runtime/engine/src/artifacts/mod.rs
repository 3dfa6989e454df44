//! The JSON files under `target/`, in dbt's formats. Each is streamed, and replaces the old one whole.
//!
//! Secrets are masked in free text: SQL, messages and arguments. In names and configs, a placeholder stands for one.

mod catalog;
mod docs_page;
mod graph_summary;
pub(crate) mod placeholders;
mod run_results;
mod secrets;
mod sources;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

pub use catalog::Catalog;
pub use placeholders::without_secrets;
use rabbet_manifest::{Compiled, DBT_VERSION, Layout, Map};
use rabbet_report::{Event, Result, mask_secrets};
pub use run_results::{EarlierResult, EarlierRun};
pub(crate) use secrets::ParsedSecrets;
use serde::Serialize;

use crate::results::Moment;
use crate::workspace::Workspace;

#[derive(Serialize)]
struct Metadata<'a> {
    dbt_schema_version: String,
    dbt_version: &'static str,
    generated_at: Moment,
    invocation_id: &'a str,
    invocation_started_at: Moment,
    env: &'a Map,
}

/// A copy without secrets, if the node's SQL holds any.
fn masked(compiled: &Compiled) -> Option<Compiled> {
    let code = compiled.compiled_code.as_deref()?;
    let safe = mask_secrets(code);
    (safe != code).then(|| {
        let mut copy = Compiled { compiled_code: Some(safe.into_owned()), ..compiled.clone() };
        copy.extra_ctes.iter_mut().for_each(|cte| cte.sql = mask_secrets(&cte.sql).into_owned());
        copy
    })
}

fn announce(kind: &str, path: &Path) {
    Event::ArtifactWritten { kind: kind.to_owned(), path: path.display().to_string() }.emit();
}

/// The buffer spares each token of JSON a call through `dyn`.
type Output<'a> = BufWriter<&'a mut dyn Write>;

impl Workspace {
    /// `kind` is dbt's name for the artifact's class.
    fn write_artifact(&self, kind: &str, path: &Path, artifact: &impl Serialize) -> Result<()> {
        self.stream_artifact(kind, path, |writer| Ok(serde_json::to_writer(writer, artifact)?))
    }

    fn stream_artifact(
        &self,
        kind: &str,
        path: &Path,
        mut fill: impl FnMut(&mut Output) -> io::Result<()>,
    ) -> Result<()> {
        let mut fill = |target: &mut dyn Write| {
            let mut output = Output::new(target);
            fill(&mut output).and_then(|()| output.flush())
        };
        let mut write = |path: &Path| {
            rabbet_files::write_derived(path, |file| {
                if self.secrets.is_empty() {
                    return fill(file);
                }
                let mut json = Vec::new();
                fill(&mut json)?;
                if !self.secrets.are_in(&String::from_utf8_lossy(&json)) {
                    return file.write_all(&json);
                }
                let mut whole = serde_json::from_slice(&json)?;
                self.secrets.hide_within(&mut whole);
                Ok(serde_json::to_writer(file, &whole)?)
            })
        };
        self.invocation.report_folder.iter().try_for_each(|folder| write(&folder.join(format!("{kind}.json"))))?;
        // The catalog is what its command is for.
        if self.flags().write_json || kind == catalog::KIND {
            write(path)?;
            announce(kind, path);
        }
        Ok(())
    }

    /// `schema` is such as `run-results/v6`.
    fn artifact_metadata(&self, schema: &str) -> Metadata<'_> {
        Metadata {
            dbt_schema_version: format!("https://schemas.getdbt.com/dbt/{schema}.json"),
            dbt_version: DBT_VERSION,
            generated_at: Moment::now(),
            invocation_id: &self.invocation.id,
            invocation_started_at: Moment(self.invocation.started_at),
            env: &self.manifest.metadata.env,
        }
    }

    /// Writes `manifest.json`, with what compiling added to these nodes, and `semantic_manifest.json`.
    pub fn write_manifest(&self, compiled: impl Fn(&str) -> Option<Arc<Compiled>> + Sync) -> Result<()> {
        if !self.flags().write_json && self.invocation.report_folder.is_none() {
            return Ok(());
        }
        let path = self.target_dir.join("manifest.json");
        let compiled = |id: &str| compiled(id).map(|node| masked(&node).map_or(node, Arc::new));
        let mut manifest = Cow::Borrowed(&*self.manifest);
        if let Some(inline) = &self.inline {
            manifest.to_mut().nodes.remove(inline);
        }
        let mut layout = Layout::default();
        self.stream_artifact("WritableManifest", &path, |to| manifest.write_json(to, compiled).map(|it| layout = it))?;
        self.basis.iter().for_each(|basis| basis.save_written(&manifest, &path, &layout));
        let semantic = rabbet_project::semantic_manifest(&self.manifest);
        self.write_artifact("SemanticManifest", &self.target_dir.join("semantic_manifest.json"), &semantic)
    }
}
