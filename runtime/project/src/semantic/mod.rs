//! The semantic layer: semantic models, metrics and saved queries.
//!
//! rabbet runs none of them. They are parsed into the graph and the artifacts, for the tools that do.

mod artifact;
mod link;
mod metric;
mod on_models;
mod osi;
mod saved_query;
mod semantic_model;

use std::sync::Arc;

pub use artifact::semantic_manifest;
pub use link::link;
pub use metric::MetricProperties;
pub use on_models::{ColumnPart, ModelSemantics, with_type_params};
use rabbet_manifest::{ConfigKind, Disabled, Manifest, Map, ResourceType, SemanticResource, Value};
use rabbet_report::{Diagnostic, Location, Result};
pub use saved_query::SavedQueryProperties;
pub use semantic_model::SemanticModelProperties;
use serde::{Deserialize, Deserializer};
use serde_json::json;

use crate::config::ConfigOwner;
use crate::discover::{File, Role, fqn};
use crate::index::ResourceIndex;
use crate::parser::Parser;
use crate::properties::Properties;
use crate::yaml_file::one_or_many;

pub fn add_resources(parser: &Parser, files: &[File], properties: &Properties, manifest: &mut Manifest) {
    let problems = parser.problems;
    let mut made = Vec::new();
    for entry in &properties.metrics {
        made.extend(
            problems.keep(metric::build(parser, entry.file, &entry.body).map_err(|error| entry.locate_error(error))),
        );
    }
    for entry in &properties.semantic_models {
        let built = semantic_model::build_with_metrics(parser, entry.file, &entry.body);
        made.extend(problems.keep(built.map_err(|error| entry.locate_error(error))).unwrap_or_default());
    }
    for (_, entry) in &properties.nodes {
        let built = on_models::build(parser, entry.file, &entry.body);
        made.extend(problems.keep(built.map_err(|error| entry.locate_error(error))).unwrap_or_default());
    }
    for file in files.iter().filter(|file| file.role == Role::Osi) {
        let built = osi::build(parser, file, manifest);
        made.extend(problems.keep(built.map_err(|error| error.at(Location::file(file.shown())))).unwrap_or_default());
    }
    for entry in &properties.saved_queries {
        made.extend(
            problems
                .keep(saved_query::build(parser, entry.file, &entry.body).map_err(|error| entry.locate_error(error))),
        );
    }
    for resource in made {
        let enabled = match resource.resource_type {
            ResourceType::Metric => &mut manifest.metrics,
            ResourceType::SemanticModel => &mut manifest.semantic_models,
            _ => &mut manifest.saved_queries,
        };
        ResourceIndex { parser, enabled, disabled: &mut manifest.disabled }.add(Arc::new(resource), Disabled::Semantic);
    }
}

/// A configured resource whose definition is still to be filled in.
fn start(parser: &Parser, file: &File, resource_type: ResourceType, name: &str, own: &Map) -> Result<SemanticResource> {
    let (package, fqn) = (file.package, fqn(file.package, file.relative(), &[name]));
    let kind = if resource_type == ResourceType::SavedQuery { ConfigKind::SavedQuery } else { ConfigKind::Semantic };
    let subject = ConfigOwner { resource_type, package, fqn: &fqn };
    let config = parser.config(kind, subject, &[own])?;
    Ok(SemanticResource {
        name: name.to_owned(),
        resource_type,
        package_name: package.name.clone(),
        path: file.relative().to_owned(),
        original_file_path: file.original.clone(),
        unique_id: format!("{resource_type}.{}.{name}", package.name),
        unrendered_config: parser.unrendered_config(subject, &[own]),
        created_at: parser.now,
        group: config.group.clone(),
        config,
        fqn,
        ..SemanticResource::default()
    })
}

/// Reads a definition that was put into the form of `semantic_models:` or `metrics:`.
fn typed<T: serde::de::DeserializeOwned>(definition: Value) -> Result<T> {
    serde_json::from_value(definition)
        .map_err(|error| Diagnostic::parsing(format!("its semantics are not valid: {error}")))
}

/// Renders a description, unless its resource is disabled.
fn described(parser: &Parser, resource: &SemanticResource, description: &Option<String>) -> Result<Option<String>> {
    let mut description = description.clone();
    if let Some(text) = description.as_mut().filter(|_| resource.config.enabled) {
        parser.describe(parser.package(&resource.package_name), text)?;
    }
    Ok(description)
}

/// Reads one SQL condition or several, in the form that the artifacts hold.
fn filters<'de, D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    let written = Value::deserialize(from)?;
    if written.is_null() {
        return Ok(written);
    }
    let conditions = one_or_many(written).map_err(serde::de::Error::custom)?;
    Ok(json!({"where_filters": conditions.iter().map(|sql| json!({"where_sql_template": sql})).collect::<Vec<_>>()}))
}

/// Reads an expression, which YAML may have taken for a number or a boolean.
fn expression<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<Value>::deserialize(from)?.as_ref().map(crate::python_text::to_str))
}

/// Reads a keyword, which may be written in any case.
fn keyword<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(String::deserialize(from)?.to_lowercase())
}
