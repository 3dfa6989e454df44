//! The JSON files under `target/`, in dbt's formats. Each is streamed, and replaces the old one whole.
//!
//! Secrets are masked in free text: SQL, messages and arguments. Names stay, or a short secret would garble ids.

mod catalog;
mod docs_page;
mod graph_summary;
mod run_results;
mod sources;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

pub use catalog::Catalog;
use rabbet_manifest::{Compiled, DBT_VERSION, Map, Value};
use rabbet_report::{Level, Result, mask_secrets, mask_secrets_within};
pub use run_results::{EarlierResult, EarlierRun};
use serde::Serialize;
use serde_json::json;

use crate::log;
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

/// Masks those fields of a manifest that hold rendered Jinja.
fn mask_rendered_fields(value: &mut Value) {
    const RENDERED: [&str; 10] = [
        "description",
        "source_description",
        "block_contents",
        "meta",
        "source_meta",
        "config",
        "unrendered_config",
        "test_metadata",
        "external",
        "url",
    ];
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask_rendered_fields),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| {
            if RENDERED.contains(&key.as_str()) { mask_secrets_within(field) } else { mask_rendered_fields(field) }
        }),
        _ => {}
    }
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
    let data = json!({"artifact_type": kind, "artifact_path": path.to_string_lossy()});
    log::emit(Level::Debug, "ArtifactWritten", &format!("Wrote artifact {kind} to {}", path.display()), data);
}

/// `kind` is dbt's name for the artifact's class.
fn write(kind: &str, path: &Path, artifact: &impl Serialize) -> Result<()> {
    rabbet_files::write_atomically(path, |writer| Ok(serde_json::to_writer(writer, artifact)?))?;
    announce(kind, path);
    Ok(())
}

impl Workspace {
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
    pub fn write_manifest(&self, compiled: impl Fn(&str) -> Option<Arc<Compiled>>) -> Result<()> {
        if !self.flags().write_json {
            return Ok(());
        }
        let path = self.target_dir.join("manifest.json");
        let compiled = |id: &str| compiled(id).map(|node| masked(&node).map_or(node, Arc::new));
        let vars = json!(self.flags().vars).to_string();
        let mut manifest = Cow::Borrowed(&*self.manifest);
        if let Some(inline) = &self.inline {
            manifest.to_mut().nodes.shift_remove(inline);
        }
        rabbet_files::write_atomically(&path, |writer| {
            // Only `--vars` can bring a secret into what is parsed.
            if mask_secrets(&vars) == vars {
                return manifest.write_json(writer, compiled);
            }
            let mut text = Vec::new();
            manifest.write_json(&mut text, compiled)?;
            let mut whole = serde_json::from_slice(&text)?;
            mask_rendered_fields(&mut whole);
            Ok(serde_json::to_writer(writer, &whole)?)
        })?;
        announce("WritableManifest", &path);
        let semantic = rabbet_project::semantic_manifest(&self.manifest);
        write("SemanticManifest", &self.target_dir.join("semantic_manifest.json"), &semantic)
    }
}
