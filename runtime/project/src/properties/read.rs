//! Reads property files into typed entries, rendering the values that dbt renders at this stage.

use rabbet_files::yaml::Node;
use rabbet_manifest::{Map, ResourceType, Value};
use rabbet_report::{Diagnostic, Location, Result, Warning};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::exposures::{ExposureProperties, GroupProperties};
use super::shapes::{MacroProperties, NodeProperties};
use super::sources::WrittenSource;
use super::unit_tests::UnitTestProperties;
use crate::discover::{File, Role};
use crate::parser::Parser;
use crate::semantic::{MetricProperties, SavedQueryProperties, SemanticModelProperties, with_type_params};
use crate::typos;
use crate::yaml_file::{ITEM, YamlFile, into_map};

const NODE_SECTIONS: [(&str, ResourceType); 6] = [
    ("models", ResourceType::Model),
    ("seeds", ResourceType::Seed),
    ("snapshots", ResourceType::Snapshot),
    ("analyses", ResourceType::Analysis),
    ("functions", ResourceType::Function),
    ("data_tests", ResourceType::Test),
];

/// Configs that older projects write beside `config`, not under it.
const OLDER_TOP_LEVEL_CONFIGS: [&str; 5] = ["meta", "docs", "group", "contract", "access"];

/// One item of a section, and where it stands.
pub struct Entry<'a, T> {
    pub file: &'a File<'a>,
    pub section: &'static str,
    pub line: usize,
    pub body: T,
}

pub type NodeEntry<'a> = Entry<'a, Box<NodeProperties>>;

impl<T> Entry<'_, T> {
    pub fn location(&self) -> Location {
        Location::line(self.file.shown(), self.line)
    }

    /// The first place in or after the entry where a word stands.
    pub fn locate(&self, word: &str) -> Location {
        self.file.package.locate(&self.file.original, self.line, word)
    }

    /// Gives an error this entry's place, unless it has one.
    pub fn locate_error(&self, error: impl Into<Diagnostic>) -> Diagnostic {
        error.into().at(self.location())
    }
}

/// The entries of all property files.
#[derive(Default)]
pub struct Properties<'a> {
    pub nodes: Vec<(ResourceType, NodeEntry<'a>)>,
    pub sources: Vec<Entry<'a, WrittenSource>>,
    pub macros: Vec<Entry<'a, MacroProperties>>,
    pub exposures: Vec<Entry<'a, ExposureProperties>>,
    pub groups: Vec<Entry<'a, GroupProperties>>,
    pub unit_tests: Vec<Entry<'a, UnitTestProperties>>,
    pub metrics: Vec<Entry<'a, MetricProperties>>,
    pub semantic_models: Vec<Entry<'a, SemanticModelProperties>>,
    pub saved_queries: Vec<Entry<'a, SavedQueryProperties>>,
}

impl<'a> Properties<'a> {
    pub fn read(parser: &Parser, files: impl IntoIterator<Item = &'a File<'a>>) -> Self {
        let files: Vec<_> = files.into_iter().filter(|file| file.role == Role::Properties).collect();
        let read = |file: &'a File<'a>| {
            let yaml = parser.problems.keep(YamlFile::read(&file.package.root.join(&file.original), file.shown()))?;
            Some(Reader { parser, file, yaml }.all())
        };
        files.into_par_iter().filter_map(read).reduce(Self::default, Self::join)
    }

    fn join(mut self, other: Self) -> Self {
        self.nodes.extend(other.nodes);
        self.sources.extend(other.sources);
        self.macros.extend(other.macros);
        self.exposures.extend(other.exposures);
        self.groups.extend(other.groups);
        self.unit_tests.extend(other.unit_tests);
        self.metrics.extend(other.metrics);
        self.semantic_models.extend(other.semantic_models);
        self.saved_queries.extend(other.saved_queries);
        self
    }
}

struct Reader<'a, 'p> {
    parser: &'p Parser<'p>,
    file: &'a File<'a>,
    yaml: YamlFile,
}

impl<'a> Reader<'a, '_> {
    fn all(&self) -> Properties<'a> {
        if self.file.package.name == self.parser.root.name {
            for warning in typos::property_keys(&self.yaml) {
                self.parser.problems.warn_only(Warning::CustomKeyInObjectDeprecation, warning);
            }
        }
        for (at, problem) in self.yaml.repeats() {
            self.parser.problems.deprecated(Warning::DuplicateYAMLKeysDeprecation, at, problem);
        }
        let nodes = NODE_SECTIONS.into_iter().flat_map(|(section, resource_type)| {
            let entries = self.section_with(section, |node, value| self.node_properties(node, value));
            entries.into_iter().map(move |entry| (resource_type, entry))
        });
        Properties {
            nodes: nodes.collect(),
            sources: self
                .section_with("sources", |node, value| WrittenSource::new(self.parser, &self.yaml, node, value)),
            macros: self.section("macros"),
            exposures: self.section("exposures"),
            groups: self.section("groups"),
            unit_tests: self.section("unit_tests"),
            metrics: self.section_with("metrics", |node, value| self.yaml.typed(node, &with_type_params(value, None))),
            semantic_models: self.section("semantic_models"),
            saved_queries: self.section("saved_queries"),
        }
    }

    fn section<T: DeserializeOwned>(&self, section: &'static str) -> Vec<Entry<'a, T>> {
        self.section_with(section, |node, value| self.yaml.typed(node, &value))
    }

    fn section_with<T>(&self, section: &'static str, read: impl Fn(&Node, Value) -> Result<T>) -> Vec<Entry<'a, T>> {
        let (problems, renderer) = (self.parser.problems, self.parser.renderer(self.file.package));
        let entry = |node: &Node| {
            let rendered = self.yaml.render(node, renderer, &|path| is_rendered_later(section, path))?;
            Ok(Entry { file: self.file, section, line: node.line, body: read(node, rendered)? })
        };
        let nodes = problems.keep(self.yaml.list(section)).unwrap_or_default();
        nodes.iter().filter_map(|node| problems.keep(entry(node))).collect()
    }

    fn node_properties(&self, node: &Node, value: Value) -> Result<Box<NodeProperties>> {
        let mut properties: Box<NodeProperties> = self.yaml.typed(node, &value)?;
        if value.get("semantic_model").is_some_and(|it| !it.is_null() && *it != false && it["enabled"] != false) {
            properties.semantics = Some(self.yaml.typed(node, &value)?);
        }
        let mut written = into_map(value);
        for key in OLDER_TOP_LEVEL_CONFIGS {
            if let Some(value) = written.remove(key)
                && properties.config.insert(key.to_owned(), value).is_some()
            {
                let error =
                    self.yaml.error(node.get(key).unwrap_or(node), format!("`{key}` is also set under `config`"));
                return Err(error.hint("keep only the one under `config`"));
            }
        }
        if self.parser.root.flags.state_modified_compare_more_unrendered_values {
            let mut unrendered = properties.config.clone();
            let as_written: Map = node.get("config").map(Node::to_json).map(into_map).unwrap_or_default();
            crate::config::deep_merge(&mut unrendered, &as_written);
            properties.unrendered_config = Some(unrendered);
        }
        Ok(properties)
    }
}

/// Descriptions need `doc()`, tests and hooks need a node, and the semantic layer's filters are its own to render.
fn is_rendered_later(section: &str, path: &[&str]) -> bool {
    let path = if let ("sources", ["tables", ITEM, in_table @ ..]) = (section, path) { in_table } else { path };
    match path {
        ["tests" | "data_tests" | "description" | "loaded_at_query"]
        | [_, "description" | "loaded_at_query"]
        | ["columns", ITEM, "tests" | "data_tests"]
        | [_, ITEM, "description"]
        | [_, _, _, _, "description"]
        | ["columns", ITEM, "dimension" | "entity", "description"]
        | ["derived_semantics", _, ITEM, "description"]
        | ["metrics", .., "filter"] => true,
        ["config", key] | ["versions", ITEM, "config", key] => {
            matches!(*key, "pre_hook" | "post_hook" | "pre-hook" | "post-hook")
        }
        [.., "filter"] => section == "metrics",
        ["query_params", "where"] => section == "saved_queries",
        _ => false,
    }
}
