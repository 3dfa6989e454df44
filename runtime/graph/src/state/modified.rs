//! `state:`: what is new or modified since an earlier manifest.
//!
//! Configs are compared as they were written, so that Jinja which only renders differently is no change.

use std::collections::HashSet;

use rabbet_manifest::{
    Exposure, Function, Manifest, Map, Node, NodeKind, Resource, ResourceType, SemanticResource, Source, UnitTest,
};
use rabbet_report::{Diagnostic, Location, Result, Warning, warn_or_error};
use serde_json::{Value, json};

use super::State;
use super::contract::{check_removal, contract_changed};
use super::macros::{affected_macros, same_code};
use crate::select::look_up;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ModifiedCheck {
    New,
    Old,
    Modified,
    Unmodified,
    Body,
    Configs,
    PersistedDescriptions,
    Relation,
    Macros,
    Contract,
}

const MODIFIED_CHECKS: [(&str, ModifiedCheck); 10] = [
    ("new", ModifiedCheck::New),
    ("old", ModifiedCheck::Old),
    ("modified", ModifiedCheck::Modified),
    ("unmodified", ModifiedCheck::Unmodified),
    ("modified.body", ModifiedCheck::Body),
    ("modified.configs", ModifiedCheck::Configs),
    ("modified.persisted_descriptions", ModifiedCheck::PersistedDescriptions),
    ("modified.relation", ModifiedCheck::Relation),
    ("modified.macros", ModifiedCheck::Macros),
    ("modified.contract", ModifiedCheck::Contract),
];

const RELATION_KEYS: [&str; 3] = ["database", "schema", "alias"];
/// The only configs that change what a data test does.
const TEST_KEYS: [&str; 9] = [
    "severity",
    "where",
    "limit",
    "fail_calc",
    "warn_if",
    "error_if",
    "store_failures",
    "store_failures_as",
    "sql_header",
];

pub(crate) struct Comparison<'a> {
    new: &'a Manifest,
    old: &'a Manifest,
    state: State<'a>,
    affected_macros: HashSet<&'a str>,
}

impl<'a> Comparison<'a> {
    pub fn new(new: &'a Manifest, state: State<'a>) -> Result<Self> {
        let old = state.manifest.ok_or_else(|| {
            Diagnostic::runtime("`state:` needs a comparison manifest, and this folder has no `manifest.json`")
                .at(Location::file(state.folder.display().to_string()))
                .hint("point `--state` at an earlier run's target folder")
        })?;
        Ok(Self { new, old, state, affected_macros: affected_macros(new, old) })
    }

    /// For each member, whether `state:<value>` selects it.
    pub fn find(&self, members: &[Resource], value: &str) -> Result<Vec<bool>> {
        let question = look_up("state selector", value, &MODIFIED_CHECKS)?;
        if matches!(question, ModifiedCheck::Modified | ModifiedCheck::Unmodified | ModifiedCheck::Contract) {
            let mut removed = self.old.nodes.iter().filter(|(id, _)| !self.new.nodes.contains_key(id));
            removed.try_for_each(|(_, node)| check_removal(node))?;
        }
        members.iter().map(|new| self.answer(question, self.old.resource(new.unique_id()), *new)).collect()
    }

    fn answer(&self, question: ModifiedCheck, old: Option<Resource>, new: Resource) -> Result<bool> {
        // What is new has changed in every respect that it has.
        let as_nodes = |changed: &dyn Fn(&Node, &Node) -> Result<bool>| match (old.and_then(Resource::as_node), new) {
            (Some(old), Resource::Node(new)) => changed(old, new),
            _ => Ok(new.as_node().is_some()),
        };
        Ok(match question {
            ModifiedCheck::New => old.is_none(),
            ModifiedCheck::Old => old.is_some(),
            ModifiedCheck::Modified => self.contents_changed(old, new)? || self.macros_changed(new),
            ModifiedCheck::Unmodified => !self.answer(ModifiedCheck::Modified, old, new)?,
            ModifiedCheck::Macros => self.macros_changed(new),
            ModifiedCheck::Body => as_nodes(&body_changed)?,
            ModifiedCheck::PersistedDescriptions => as_nodes(&|old, new| Ok(descriptions_changed(old, new)))?,
            ModifiedCheck::Contract => {
                as_nodes(&|old, new| contract_changed(old, new, self.state.enforced_constraints))?
            }
            ModifiedCheck::Configs => {
                new.unrendered_config().is_some() && old.is_none_or(|old| config_changed(old, new))
            }
            ModifiedCheck::Relation => match (old, new) {
                (Some(Resource::Source(old)), Resource::Source(new)) => self.source_moved(old, new),
                (_, Resource::Source(_)) => true,
                _ => as_nodes(&|old, new| Ok(relation_changed(old, new)))?,
            },
        })
    }

    fn contents_changed(&self, old: Option<Resource>, new: Resource) -> Result<bool> {
        // As in dbt, a new source, exposure or metric is `new` without being `modified`.
        let Some(old) = old else { return Ok(matches!(new, Resource::Node(_) | Resource::UnitTest(_))) };
        let moved = old.fqn() != new.fqn();
        let own_change = match (old, new) {
            (Resource::Node(old), Resource::Node(new)) => self.node_changed(old, new)? || moved,
            (Resource::Source(old), Resource::Source(new)) => self.source_changed(old, new) || moved,
            (Resource::Exposure(old), Resource::Exposure(new)) => exposure_changed(old, new) || moved,
            (Resource::Semantic(old), Resource::Semantic(new)) => semantic_changed(old, new),
            (Resource::UnitTest(old), Resource::UnitTest(new)) => unit_test_changed(old, new),
            _ => true,
        };
        Ok(own_change || config_changed(old, new))
    }

    fn macros_changed(&self, member: Resource) -> bool {
        let called = match member {
            Resource::Node(node) => &node.depends_on.macros,
            Resource::UnitTest(test) => &test.depends_on.macros,
            _ => return false,
        };
        called.iter().any(|id| self.affected_macros.contains(id.as_str()))
    }

    fn node_changed(&self, old: &Node, new: &Node) -> Result<bool> {
        // A generic test's arguments are part of its id.
        if new.as_generic_test().is_some() {
            return Ok(false);
        }
        let interface_changed = match (&old.kind, &new.kind) {
            (NodeKind::Model(old), NodeKind::Model(new)) => {
                (&old.latest_version, old.access, &old.deprecation_date)
                    != (&new.latest_version, new.access, &new.deprecation_date)
            }
            (NodeKind::Function(old), NodeKind::Function(new)) => {
                let facts = |it: &Function| {
                    let overloads: Vec<_> =
                        it.overloads.iter().map(|it| json!([it.arguments, it.returns, it.raw_body])).collect();
                    json!([it.arguments, it.returns, overloads])
                };
                facts(old) != facts(new)
            }
            _ => false,
        };
        Ok(contract_changed(old, new, self.state.enforced_constraints)?
            || body_changed(old, new)?
            || descriptions_changed(old, new)
            || relation_changed(old, new)
            || interface_changed)
    }

    fn source_moved(&self, old: &Source, new: &Source) -> bool {
        let schema_changed = if self.state.compare_unrendered {
            (&old.unrendered_database, &old.unrendered_schema) != (&new.unrendered_database, &new.unrendered_schema)
        } else {
            (&old.database, &old.schema) != (&new.database, &new.schema)
        };
        schema_changed || old.identifier != new.identifier
    }

    fn source_changed(&self, old: &Source, new: &Source) -> bool {
        let facts = |it: &Source| json!([it.quoting, it.freshness, it.loaded_at_field, it.external, it.extract]);
        self.source_moved(old, new) || facts(old) != facts(new)
    }
}

fn body_changed(old: &Node, new: &Node) -> Result<bool> {
    if new.resource_type() != ResourceType::Seed {
        return Ok(!same_code(&old.raw_code, &new.raw_code));
    }
    let earlier = new.earlier_form.as_ref().and_then(|form| form.checksum.as_ref());
    let changed = old.checksum != new.checksum && Some(&old.checksum) != earlier;
    if new.checksum.name == "path" {
        let (event, consequence) = match (old.checksum.name == "path", changed) {
            (false, _) => (Warning::SeedIncreased, "it has grown, so it counts as changed"),
            (true, true) => (Warning::SeedExceedsLimitAndPathChanged, "its path has changed, so it counts as changed"),
            (true, false) => (Warning::SeedExceedsLimitSamePath, "its path is the same, so it counts as unchanged"),
        };
        warn_or_error(event, format!("The seed {} is too large for a checksum; {consequence}", new.name))?;
    }
    Ok(changed)
}

fn descriptions_changed(old: &Node, new: &Node) -> bool {
    let same_columns = || {
        old.columns.len() == new.columns.len()
            && old
                .columns
                .iter()
                .all(|it| new.columns.named(&it.name).is_some_and(|now| now.description == it.description))
    };
    (new.config.persist_relation_docs && old.description != new.description)
        || (new.config.persist_column_docs && !same_columns())
}

/// The config as it was written, and as an earlier release would have kept it.
fn config_forms(node: &Node) -> impl Iterator<Item = &Map> {
    let earlier = node.earlier_form.as_ref().and_then(|form| form.unrendered_config.as_ref());
    std::iter::once(&node.unrendered_config).chain(earlier)
}

/// dbt's `before_begin` and its kin leave white space around the JSON that they give.
fn same_setting(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::String(old), Value::String(new)) if new.starts_with("{\"sql\":") => old.trim() == new,
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same_setting(old, new))
        }
        _ => old == new,
    }
}

fn relation_changed(old: &Node, new: &Node) -> bool {
    let written = |config: &Map, key: &str| config.get(key).cloned().unwrap_or_default();
    config_forms(new)
        .all(|new| RELATION_KEYS.iter().any(|key| written(&old.unrendered_config, key) != written(new, key)))
}

fn config_changed(old: Resource, new: Resource) -> bool {
    let counts = |key: &str| match new.resource_type() {
        ResourceType::Test => TEST_KEYS.contains(&key),
        ResourceType::Source | ResourceType::Exposure | ResourceType::SemanticModel | ResourceType::SavedQuery => true,
        ResourceType::Metric => !matches!(key, "enabled" | "group"),
        _ => !RELATION_KEYS.contains(&key) && !matches!(key, "tags" | "group"),
    };
    let Some(old) = old.unrendered_config() else { return false };
    let differs = |new: &Map| {
        let is_same = |key| old.get(key).zip(new.get(key)).is_some_and(|(old, new)| same_setting(old, new));
        old.keys().chain(new.keys()).any(|key| counts(key) && !is_same(key))
    };
    match new {
        Resource::Node(node) => config_forms(node).all(differs),
        other => other.unrendered_config().is_some_and(differs),
    }
}

fn exposure_changed(old: &Exposure, new: &Exposure) -> bool {
    let facts = |it: &Exposure| {
        let mut parents = it.depends_on.nodes.clone();
        parents.sort_unstable();
        json!([it.kind, it.owner, it.maturity, it.url, it.description, it.label, parents])
    };
    facts(old) != facts(new)
}

fn semantic_changed(old: &SemanticResource, new: &SemanticResource) -> bool {
    let keys: &[&str] = match new.resource_type {
        ResourceType::Metric => &["type", "description", "label"],
        ResourceType::SavedQuery => &["query_params", "description", "label", "exports"],
        _ => &["model", "description", "defaults", "entities", "dimensions", "measures", "primary_entity"],
    };
    keys.iter().any(|key| old.definition.get(*key) != new.definition.get(*key))
        || (new.resource_type != ResourceType::Metric && (&old.group, &old.tags) != (&new.group, &new.tags))
}

/// Checksums differ between tools, so unequal ones prove nothing.
fn unit_test_changed(old: &UnitTest, new: &UnitTest) -> bool {
    let facts = |it: &UnitTest| json!([it.model, it.versions, it.given, it.expect, it.overrides]);
    (old.checksum.is_none() || old.checksum != new.checksum) && facts(old) != facts(new)
}
