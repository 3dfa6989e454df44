//! Works out a resource's config from all the places that set it.
//!
//! From weakest to strongest: its own package's `dbt_project.yml`, outer folders first; its property file; header
//! comments; `config()`; and, for a package's resource, the root project's `dbt_project.yml`.

mod merge;
mod normalize;
mod tree;

pub use merge::{add_config_call, deep_merge};
use rabbet_manifest::{Config, ConfigError, ConfigKind, Map, ResourceType, Value};
pub use tree::ConfigTree;

use crate::Project;
use crate::parser::Parser;

/// The resource whose config is wanted.
#[derive(Clone, Copy)]
pub struct ConfigOwner<'a> {
    pub resource_type: ResourceType,
    pub package: &'a Project,
    pub fqn: &'a [String],
}

impl Parser<'_> {
    /// The key in `dbt_project.yml` that configures a type of resource.
    pub fn section_of(&self, resource_type: ResourceType) -> &'static str {
        match resource_type {
            ResourceType::Seed => "seeds",
            ResourceType::Snapshot => "snapshots",
            ResourceType::Source => "sources",
            ResourceType::Test => "data_tests",
            ResourceType::UnitTest => "unit_tests",
            ResourceType::Metric => "metrics",
            ResourceType::SemanticModel => "semantic_models",
            ResourceType::SavedQuery => "saved_queries",
            ResourceType::Exposure => "exposures",
            ResourceType::Function => "functions",
            ResourceType::Analysis if self.root.flags.require_corrected_analysis_fqns => "analyses",
            _ => "models",
        }
    }

    /// Every setting in order of strength. `own` holds the resource's own layers, weakest first.
    fn entries<'s>(
        &'s self,
        subject: ConfigOwner<'s>,
        section: impl Fn(&'s Project) -> Option<&'s ConfigTree>,
        own: &'s [&'s Map],
    ) -> impl Iterator<Item = (&'s str, &'s Value)> {
        let from_root = section(self.root).filter(|_| subject.package.name != self.root.name);
        let along = move |tree: Option<&'s ConfigTree>| tree.into_iter().flat_map(move |tree| tree.along(subject.fqn));
        along(section(subject.package))
            .chain(own.iter().flat_map(|layer| layer.iter()).map(|(key, value)| (key.trim(), value)))
            .chain(along(from_root))
            .map(|(key, value)| (self.usual_name(key), value))
    }

    /// The other names of a profile's fields serve in configs too: `dataset` for `schema`, and so `target_dataset`.
    pub fn usual_name<'k>(&'k self, key: &'k str) -> &'k str {
        let fields = &self.globals.target().descriptor.profile;
        let field_named = |alias: &str| {
            let field =
                fields.iter().find(|field| field.name == alias || field.aliases.iter().any(|it| it == alias))?;
            let place = ["database", "schema"].into_iter().find(|name| field.aliases.iter().any(|it| it == name));
            Some(place.unwrap_or(&field.name))
        };
        match key.strip_prefix("target_").and_then(field_named) {
            Some("database") => "target_database",
            Some("schema") => "target_schema",
            _ => field_named(key).unwrap_or(key),
        }
    }

    /// The keys that are set, merged and in their final form.
    pub fn merged_config(&self, kind: ConfigKind, subject: ConfigOwner, own: &[&Map]) -> Result<Map, ConfigError> {
        let section = self.section_of(subject.resource_type);
        let mut merged = Map::new();
        for (key, value) in self.entries(subject, |project| project.configs.get(section), own) {
            merge::overlay(kind, &self.globals.target().descriptor.merged_configs, &mut merged, key, value)?;
        }
        normalize::normalize(kind, &mut merged)?;
        Ok(merged)
    }

    pub fn config(&self, kind: ConfigKind, subject: ConfigOwner, own: &[&Map]) -> Result<Config, ConfigError> {
        Config::new(kind, self.merged_config(kind, subject, own)?)
    }

    /// The strongest setting of each key, with the project files' Jinja as written. `state:modified` compares it.
    pub fn unrendered_config(&self, subject: ConfigOwner, own: &[&Map]) -> Map {
        // dbt takes a function's from `models:`, and the two must agree.
        let section = if subject.resource_type == ResourceType::Function {
            "models"
        } else {
            self.section_of(subject.resource_type)
        };
        let entries = self.entries(subject, |project| project.unrendered_configs.get(section), own);
        entries.map(|(key, value)| (key.to_owned(), value.clone())).collect()
    }
}
