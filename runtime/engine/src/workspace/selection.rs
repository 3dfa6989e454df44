//! Turns the selection flags into nodes.

use rabbet_graph::{IndirectSelection, NodeIndex, Scope, Selectors, Spec, State, filter_resource_types};
use rabbet_manifest::{ConstraintKind, Manifest, ResourceType};
use rabbet_report::Result;
use serde_json::json;

use super::Workspace;

pub fn selectors(manifest: &Manifest, indirect: IndirectSelection) -> Result<Selectors> {
    Selectors::parse(&json!({"selectors": manifest.selectors.values().collect::<Vec<_>>()}), indirect)
}

impl Workspace {
    /// `select` stands in for the flag of that name, which `ls --models` replaces.
    pub fn spec(&self, select: &[String]) -> Result<Spec> {
        let flags = self.flags();
        let selectors = selectors(&self.manifest, flags.indirect_selection.parse()?)?;
        selectors.choose(select, &flags.exclude, flags.selector.as_deref())
    }

    /// What `--resource-type` and `--exclude-resource-type` leave of a command's types.
    pub fn resource_types(&self, all: &[ResourceType], default: &[ResourceType]) -> Result<Vec<ResourceType>> {
        filter_resource_types(&self.flags().resource_types, &self.flags().exclude_resource_types, all, default)
    }

    pub fn select(&self, spec: &Spec, resource_types: &[ResourceType], include_empty: bool) -> Result<Vec<NodeIndex>> {
        let enforced_constraints = &self.enforced_constraints();
        let state = self.state.as_ref().map(|state| State {
            folder: &state.folder,
            manifest: state.manifest.as_deref(),
            target_dir: &self.target_dir,
            compare_unrendered: self.project.flags.state_modified_compare_more_unrendered_values,
            enforced_constraints,
        });
        let scope =
            Scope { manifest: &self.manifest, project_dir: &self.project.root, state, resource_types, include_empty };
        self.graph.select(spec, &scope)
    }

    fn enforced_constraints(&self) -> Vec<ConstraintKind> {
        let support = &self.globals.target().descriptor.capabilities.constraints;
        let enforced = support.iter().filter(|(_, support)| **support == rabbet_contract::ConstraintSupport::Enforced);
        enforced.filter_map(|(name, _)| serde_json::from_value(name.as_str().into()).ok()).collect()
    }
}
