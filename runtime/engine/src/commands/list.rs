//! `ls`: prints the selected resources.

use rabbet_jinja::{JsonStyle, json_dumps};
use rabbet_manifest::ResourceType::{self, *};
use rabbet_manifest::{Map, Resource, Value};
use rabbet_report::{Diagnostic, Result, Warning, warn_or_error};

use super::Task;
use crate::{ListOutput, Outcome, log};

/// All but the first are listed unasked.
pub const LISTED_TYPES: [ResourceType; 12] =
    [Analysis, Model, Snapshot, Seed, Test, Source, Exposure, Metric, SavedQuery, SemanticModel, UnitTest, Function];

const USUAL_KEYS: [&str; 10] = [
    "alias",
    "config",
    "depends_on",
    "name",
    "original_file_path",
    "package_name",
    "resource_type",
    "source_name",
    "tags",
    "unique_id",
];

impl Task<'_> {
    pub(super) fn list(self, output: ListOutput, keys: &[String], models: &[String]) -> Result<Outcome> {
        let (workspace, flags) = (self.workspace, self.workspace.flags());
        let (criteria, types) = match models {
            [] => (&flags.select[..], workspace.resource_types(&LISTED_TYPES, &LISTED_TYPES[1..])?),
            _ if flags.select.is_empty() && flags.resource_types.is_empty() => (models, vec![Model]),
            _ => return Err(Diagnostic::runtime("--models cannot be given with --select or --resource-type")),
        };
        let mut nodes = workspace.select(&workspace.spec(criteria)?, &types, true)?;
        nodes.sort_unstable();
        workspace.write_manifest(|_| None)?;
        if nodes.is_empty() {
            warn_or_error(Warning::NoNodesSelected, "No nodes selected!")?;
        }
        let line = |resource| {
            Ok(match output {
                ListOutput::Selector => selector(resource),
                ListOutput::Name => search_name(resource),
                ListOutput::Path => resource.original_file_path().to_owned(),
                ListOutput::Json => json_dumps(&fields(resource, keys).into(), &JsonStyle::default())?,
            })
        };
        let lines = workspace.resources(&nodes).map(line).collect::<Result<Vec<_>>>()?;
        lines.iter().for_each(log::print);
        Ok(Outcome::Listed(lines))
    }
}

fn search_name(resource: Resource) -> String {
    match resource {
        Resource::Node(node) => node.search_name(),
        Resource::Source(source) => format!("{}.{}", source.source_name, source.name),
        other => other.name().to_owned(),
    }
}

fn selector(resource: Resource) -> String {
    let version = match resource {
        Resource::Node(node) => return node.fqn.join("."),
        Resource::UnitTest(test) => test.version.as_ref().map(|version| format!("_v{version}")),
        _ => None,
    };
    let (kind, package, name) = (resource.resource_type(), resource.package_name(), search_name(resource));
    format!("{kind}:{package}.{name}{}", version.unwrap_or_default())
}

/// A key with dots, such as `config.materialized`, reaches into the resource.
fn fields(resource: Resource, keys: &[String]) -> Map {
    let whole = serde_json::to_value(resource).unwrap_or_default();
    if keys.is_empty() {
        let Value::Object(mut fields) = whole else { return Map::new() };
        fields.retain(|key, _| USUAL_KEYS.contains(&key.as_str()));
        return fields;
    }
    let field = |key: &String| {
        let value = key.split('.').try_fold(&whole, |value, part| value.get(part))?;
        (!value.is_null() || !key.contains('.')).then(|| (key.clone(), value.clone()))
    };
    keys.iter().filter_map(field).collect()
}
