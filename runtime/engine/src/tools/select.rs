//! Selects from a manifest alone, with no project or profile at hand.

use std::path::PathBuf;

use rabbet_graph::{Graph, IndirectSelection, Scope};
use rabbet_manifest::Manifest;
use rabbet_report::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::commands::LISTED_TYPES;
use crate::workspace::selectors;

#[derive(Deserialize)]
pub struct ManifestSelection {
    manifest: Box<RawValue>,
    select: Vec<String>,
    exclude: Vec<String>,
    selector: Option<String>,
    /// Where `path:` looks.
    project_dir: PathBuf,
}

impl ManifestSelection {
    pub fn unique_ids(&self) -> Result<Vec<String>> {
        let manifest = &Manifest::from_json(self.manifest.get().as_bytes(), "manifest.json")?;
        let (graph, selectors) = (Graph::new(manifest)?, selectors(manifest, IndirectSelection::Eager)?);
        let spec = selectors.choose(&self.select, &self.exclude, self.selector.as_deref())?;
        let (project_dir, resource_types) = (&self.project_dir, &LISTED_TYPES);
        let scope = Scope { manifest, project_dir, state: None, resource_types, include_empty: false };
        Ok(graph.select(&spec, &scope)?.into_iter().map(|node| graph.id(node).to_owned()).collect())
    }
}
