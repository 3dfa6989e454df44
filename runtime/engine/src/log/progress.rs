//! The events that open and close each node.

use rabbet_manifest::{Language, Manifest, NodeKind, Resource};
use rabbet_report::{Event, Group, NodeType, Position};
use serde_json::json;

use crate::results::{NodeOutcome, NodeResult};

/// One node's events.
#[derive(Clone, Copy)]
pub struct NodeLog<'a> {
    pub manifest: &'a Manifest,
    pub resource: Resource<'a>,
    pub at: Position,
    /// The target's database, which names leave out.
    pub database: Option<&'a str>,
    /// Whether a source is being measured, and not copied.
    pub is_freshness: bool,
}

pub(super) fn group_of(manifest: &Manifest, resource: Resource) -> Option<Group> {
    let name = resource.group()?;
    let group = manifest.groups.values().find(|group| group.name == name)?;
    Some(Group { name: group.name.clone(), package_name: group.package_name.clone(), owner: json!(group.owner) })
}

impl NodeLog<'_> {
    /// The node's name in a line: for most, its relation without quotes.
    fn name(&self) -> String {
        match self.resource {
            Resource::Node(node) if node.resource_type() == rabbet_manifest::ResourceType::Test => node.name.clone(),
            Resource::Node(node) => match node.database.as_deref().filter(|own| Some(*own) != self.database) {
                Some(database) => format!("{database}.{}.{}", node.schema, node.alias),
                None => format!("{}.{}", node.schema, node.alias),
            },
            Resource::Source(source) => format!("{}.{}", source.source_name, source.name),
            Resource::UnitTest(test) => match &test.version {
                Some(version) => format!("{}::{}_v{version}", test.model, test.name),
                None => format!("{}::{}", test.model, test.name),
            },
            other => other.name().to_owned(),
        }
    }

    fn description(&self) -> String {
        let kind = match self.resource {
            Resource::Node(node) if node.as_model().is_some() => {
                let language = if node.language == Language::Python { "python" } else { "sql" };
                let how = if node.config.is_microbatch() { "microbatch" } else { &node.config.materialized };
                format!("{language} {how} model")
            }
            Resource::Node(node) if matches!(node.kind, NodeKind::Seed { .. }) => "seed file".into(),
            Resource::Source(_) if self.is_freshness => "freshness of".into(),
            Resource::Source(_) => "source".into(),
            Resource::Semantic(_) => "saved query".into(),
            other => other.resource_type().to_string(),
        };
        format!("{kind} {}", self.name())
    }

    fn node_type(&self, outcome: &NodeOutcome) -> NodeType {
        let test = |attached_node| NodeType::Test { failures: outcome.failures.unwrap_or(0), attached_node };
        match self.resource {
            Resource::Node(node) if node.as_model().is_some() => NodeType::Model,
            Resource::Node(node) if node.as_function().is_some() => NodeType::Function,
            Resource::Node(node) => match node.kind {
                NodeKind::Seed { .. } => NodeType::Seed { schema: node.schema.clone(), alias: node.alias.clone() },
                NodeKind::Snapshot => NodeType::Snapshot,
                _ => test(node.as_generic_test().and_then(|it| it.attached_node.clone())),
            },
            Resource::UnitTest(_) => test(None),
            Resource::Source(it) => {
                let (source, table) = (it.source_name.clone(), it.name.clone());
                if self.is_freshness {
                    NodeType::Freshness { source, table }
                } else {
                    NodeType::Extract { source, table }
                }
            }
            Resource::Exposure(_) | Resource::Semantic(_) => NodeType::NoOp,
        }
    }

    fn group(&self) -> Option<Group> {
        group_of(self.manifest, self.resource)
    }

    pub fn start(&self) {
        if !matches!(self.resource, Resource::Exposure(_) | Resource::Semantic(_)) {
            Event::NodeStarted { description: self.description(), at: self.at }.emit();
        }
    }

    pub fn finish(&self, result: &NodeResult) {
        let node = self.node_type(&result.outcome);
        let description = match node {
            NodeType::Snapshot | NodeType::Test { .. } => self.name(),
            _ => self.description(),
        };
        let result = result.outcome.step_result(result.seconds());
        Event::NodeFinished { node, description, result, at: self.at, group: self.group() }.emit();
    }

    pub fn skip(&self) {
        let node = self.resource.as_node();
        Event::NodeSkipped {
            resource_type: self.resource.resource_type().to_string(),
            schema: node.map(|node| node.schema.clone()).unwrap_or_default(),
            name: self.resource.name().to_owned(),
            is_relation: node.is_some_and(|node| node.is_refable()),
            at: self.at,
            group: self.group(),
        }
        .emit();
    }

    fn batch_description(&self, label: &str) -> String {
        format!("batch {label} of {}", self.name())
    }

    pub fn start_batch(&self, label: &str, at: Position) {
        Event::BatchStarted { description: self.batch_description(label), at }.emit();
    }

    pub fn finish_batch(&self, label: &str, at: Position, outcome: &NodeOutcome, seconds: f64) {
        let (description, result) = (self.batch_description(label), outcome.step_result(seconds));
        Event::BatchFinished { description, result, at, group: self.group() }.emit();
    }
}
