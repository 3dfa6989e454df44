//! Which extracts a command copies, and the profiles that they read.

use std::sync::Arc;

use rabbet_extract::{Extracts, Opener};
use rabbet_graph::NodeIndex;
use rabbet_manifest::{Resource, ResourceType, Source};
use rabbet_project::Profiles;
use rabbet_report::Result;
use rabbet_warehouse::Warehouse;

use super::Workspace;
use super::target::{output, place_of};

impl Workspace {
    /// The extracts upstream of these nodes, and with `and_selected` those that the flags select; less the excluded.
    pub fn extracts_for(&self, nodes: &[NodeIndex], and_selected: bool) -> Result<Vec<NodeIndex>> {
        if self.manifest.sources.values().all(|source| source.extract.is_none()) {
            return Ok(Vec::new());
        }
        let mut wanted = self.graph.upstream(nodes);
        if and_selected {
            wanted.extend(self.select(&self.spec(&self.flags().select)?, &[ResourceType::Source], false)?);
        }
        if !self.flags().exclude.is_empty() && self.flags().selector.is_none() {
            let all = ["source:*".to_owned()];
            let kept = self.select(&self.spec(&all)?, &[ResourceType::Source], false)?;
            wanted.retain(|node| kept.contains(node));
        }
        wanted.retain(|node| self.extract_at(*node).is_some());
        wanted.sort_unstable();
        wanted.dedup();
        Ok(wanted)
    }

    /// `nodes`, with the extracts that `run` and `build` copy for them.
    pub fn with_extracts(&self, mut nodes: Vec<NodeIndex>) -> Result<Vec<NodeIndex>> {
        let names_some = !self.flags().select.is_empty() || self.flags().selector.is_some();
        nodes.extend(self.extracts_for(&nodes, names_some)?);
        Ok(nodes)
    }

    /// An origin's profile is read only when an extract needs it, so other commands do without its variables.
    pub fn extracts(&self, nodes: &[NodeIndex]) -> Extracts {
        let (folder, run) = (self.flags().profiles_dir.clone(), self.invocation.run_info());
        let project_dir = self.flags().project_dir.clone();
        let open: Opener = Box::new(move |name, target| {
            let profiles = Profiles::read(&folder)?;
            let profile = profiles.select(name, target, &run)?;
            let registry = rabbet_plugin::Registry::for_project(&project_dir)?;
            Warehouse::for_reading(&registry, output(&profile, None)).map_err(|error| error.at(place_of(&profiles)))
        });
        let sources = nodes.iter().filter_map(|node| self.extract_at(*node));
        Extracts::new(self.warehouse.clone(), self.globals.clone(), sources, open, self.flags().full_refresh)
    }

    fn extract_at(&self, node: NodeIndex) -> Option<&Arc<Source>> {
        match self.resource(node)? {
            Resource::Source(source) if source.extract.is_some() => Some(source),
            _ => None,
        }
    }
}
