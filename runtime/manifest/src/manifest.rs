//! The whole project. Every map is keyed by `unique_id` and holds what is enabled, except `disabled`.
//!
//! As in dbt, a test on something missing or disabled stays among the nodes, with `config.enabled` false.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::lookup::Index;
use crate::saved::SavedFile;
use crate::{
    Doc, Exposure, Group, Macro, Map, Metadata, Node, Nodes, Outline, Resource, ResourceType, SemanticResource, Source,
    UnitTest, Value,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub metadata: Metadata,
    pub nodes: Nodes,
    pub sources: IndexMap<String, Arc<Source>>,
    pub macros: IndexMap<String, Arc<Macro>>,
    pub docs: IndexMap<String, Doc>,
    pub exposures: IndexMap<String, Arc<Exposure>>,
    pub metrics: IndexMap<String, Arc<SemanticResource>>,
    pub groups: IndexMap<String, Group>,
    /// By name, as rendered from `selectors.yml`: each has `name`, `definition`, and maybe `default`.
    pub selectors: Map,
    #[serde(deserialize_with = "of_known_types")]
    pub disabled: IndexMap<String, Vec<Disabled>>,
    pub saved_queries: IndexMap<String, Arc<SemanticResource>>,
    pub semantic_models: IndexMap<String, Arc<SemanticResource>>,
    pub unit_tests: IndexMap<String, Arc<UnitTest>>,
    pub functions: Nodes,
    /// dbt's flag `require_ref_searches_node_package_before_root`.
    #[serde(skip)]
    pub refs_prefer_own_package: bool,
    #[serde(skip)]
    pub(crate) index: OnceLock<Index>,
    #[serde(skip)]
    pub(crate) saved: Option<Arc<SavedFile>>,
}

/// Leaves out what only a later dbt knows, such as dbt v2's checks. A `unique_id` starts with its type.
pub(crate) fn of_known_types<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<IndexMap<String, T>, D::Error> {
    struct Entries<T>(IndexMap<String, T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
        type Value = IndexMap<String, T>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a map by `unique_id`")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(self.0)
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self::Value, A::Error> {
            while let Some(id) = entries.next_key::<String>()? {
                if id.split('.').next().and_then(ResourceType::from_name).is_some() {
                    self.0.insert(id, entries.next_value()?);
                } else {
                    entries.next_value::<IgnoredAny>()?;
                }
            }
            Ok(self.0)
        }
    }

    from.deserialize_any(Entries(IndexMap::new()))
}

/// For each `unique_id`, others in sorted order.
pub type Edges<'a> = IndexMap<&'a str, Vec<&'a str>, foldhash::fast::RandomState>;

impl Manifest {
    /// A node or a function.
    pub fn node(&self, unique_id: &str) -> Option<&Arc<Node>> {
        self.nodes.get(unique_id).or_else(|| self.functions.get(unique_id))
    }

    pub fn resource(&self, unique_id: &str) -> Option<Resource<'_>> {
        match unique_id.split('.').next()? {
            "source" => self.sources.get(unique_id).map(Resource::Source),
            "exposure" => self.exposures.get(unique_id).map(Resource::Exposure),
            "metric" => self.metrics.get(unique_id).map(Resource::Semantic),
            "semantic_model" => self.semantic_models.get(unique_id).map(Resource::Semantic),
            "saved_query" => self.saved_queries.get(unique_id).map(Resource::Semantic),
            "unit_test" => self.unit_tests.get(unique_id).map(Resource::UnitTest),
            _ => self.node(unique_id).map(Resource::Node),
        }
    }

    /// Everything enabled that has a place in the graph.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        let [nodes, functions] = [&self.nodes, &self.functions].map(|nodes| nodes.values().map(Resource::Node));
        self.in_order(nodes, functions, std::convert::identity)
    }

    /// Of the same resources. It reads no saved node.
    pub fn outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        self.in_order(self.nodes.outlines(), self.functions.outlines(), Resource::outline)
    }

    /// What `view` makes of each of the [`Self::outlines`], on all cores.
    pub fn map_outlines<'a, T: Send>(&'a self, view: impl Fn(Outline<'a>) -> T + Sync) -> Vec<T> {
        let mut all: Vec<_> = self.nodes.par_outlines().map(&view).collect();
        all.extend(self.in_order(std::iter::empty(), self.functions.outlines(), Resource::outline).map(view));
        all
    }

    fn in_order<'a, T>(
        &'a self,
        nodes: impl Iterator<Item = T>,
        functions: impl Iterator<Item = T>,
        view: fn(Resource<'a>) -> T,
    ) -> impl Iterator<Item = T> {
        let semantic = self.metrics.values().chain(self.semantic_models.values()).chain(self.saved_queries.values());
        let before = self.sources.values().map(Resource::Source).chain(self.exposures.values().map(Resource::Exposure));
        let after = semantic.map(Resource::Semantic).chain(self.unit_tests.values().map(Resource::UnitTest));
        nodes.chain(before.map(view)).chain(functions).chain(after.map(view))
    }

    pub fn parent_map(&self) -> Edges<'_> {
        sorted(self.outlines().map(|it| (it.unique_id, it.parents.iter().collect())).collect())
    }

    pub fn child_map(&self) -> Edges<'_> {
        let mut children: Edges = self.outlines().map(|it| (it.unique_id, Vec::new())).collect();
        for resource in self.outlines() {
            for parent in resource.parents.iter() {
                if let Some(siblings) = children.get_mut(parent) {
                    siblings.push(resource.unique_id);
                }
            }
        }
        sorted(children)
    }

    /// The members of each group, by the group's name.
    pub fn group_map(&self) -> Edges<'_> {
        let mut members: Edges = self.groups.values().map(|group| (group.name.as_str(), Vec::new())).collect();
        for resource in self.outlines() {
            if let Some(group) = resource.group.and_then(|name| members.get_mut(name)) {
                group.push(resource.unique_id);
            }
        }
        members
    }
}

fn sorted(mut edges: Edges<'_>) -> Edges<'_> {
    edges.values_mut().for_each(|ids| ids.sort_unstable());
    edges
}

/// A resource with `enabled: false`.
#[derive(Clone, Debug)]
pub enum Disabled {
    Node(Arc<Node>),
    Source(Arc<Source>),
    Exposure(Arc<Exposure>),
    Semantic(Arc<SemanticResource>),
    UnitTest(Arc<UnitTest>),
}

impl Disabled {
    pub fn resource(&self) -> Resource<'_> {
        match self {
            Self::Node(it) => Resource::Node(it),
            Self::Source(it) => Resource::Source(it),
            Self::Exposure(it) => Resource::Exposure(it),
            Self::Semantic(it) => Resource::Semantic(it),
            Self::UnitTest(it) => Resource::UnitTest(it),
        }
    }
}

impl Serialize for Disabled {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.resource().serialize(to)
    }
}

impl<'de> Deserialize<'de> for Disabled {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let stored = Value::deserialize(from)?;
        match stored["resource_type"].as_str() {
            Some("source") => Arc::deserialize(&stored).map(Self::Source),
            Some("exposure") => Arc::deserialize(&stored).map(Self::Exposure),
            Some("metric" | "semantic_model" | "saved_query") => Arc::deserialize(&stored).map(Self::Semantic),
            Some("unit_test") => Arc::deserialize(&stored).map(Self::UnitTest),
            _ => Arc::deserialize(&stored).map(Self::Node),
        }
        .map_err(serde::de::Error::custom)
    }
}
