//! Exposures and groups: the resources that have an owner.

use rabbet_manifest::{
    ConfigKind, Exposure, ExposureType, Group, Map, Maturity, Owner, ResourceType, Value, or_default,
};
use rabbet_report::{Diagnostic, Result, Warning};
use serde::Deserialize;

use super::read::Entry;
use crate::config::ConfigOwner;
use crate::discover::fqn;
use crate::parser::{Parser, sorted_set};
use crate::yaml_file::one_or_many;

#[derive(Deserialize)]
pub struct ExposureProperties {
    name: String,
    #[serde(rename = "type")]
    kind: ExposureType,
    owner: Owner,
    #[serde(default, deserialize_with = "or_default")]
    description: String,
    label: Option<String>,
    maturity: Option<Maturity>,
    url: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    meta: Map,
    #[serde(default, deserialize_with = "one_or_many")]
    tags: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    depends_on: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    config: Map,
}

#[derive(Deserialize)]
pub struct GroupProperties {
    name: String,
    owner: Owner,
    description: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    config: Map,
}

fn checked(owner: &Owner) -> Result<Owner> {
    if owner.name.is_none() && owner.email.is_null() {
        return Err(Diagnostic::parsing("its `owner` needs a `name` or an `email`"));
    }
    Ok(owner.clone())
}

pub fn exposure(parser: &Parser, entry: &Entry<ExposureProperties>) -> Result<Exposure> {
    let (file, package, properties) = (entry.file, entry.file.package, &entry.body);
    if !properties.name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        let fix =
            format!("name the exposure `{}` with letters, digits and `_`, and give it a `label`", properties.name);
        parser.problems.deprecated(Warning::ExposureNameDeprecation, entry.location(), fix);
    }
    let fqn = fqn(package, file.relative(), &[&properties.name]);
    let subject = ConfigOwner { resource_type: ResourceType::Exposure, package, fqn: &fqn };
    let config = parser.config(ConfigKind::Exposure, subject, &[&properties.config])?;
    let tags = sorted_set(properties.tags.iter().chain(&config.tags).cloned());
    let mut meta = properties.meta.clone();
    meta.extend(config.mapping("meta").clone());
    let mut exposure = Exposure {
        name: properties.name.clone(),
        package_name: package.name.clone(),
        path: file.relative().to_owned(),
        original_file_path: file.original.clone(),
        unique_id: format!("exposure.{}.{}", package.name, properties.name),
        kind: properties.kind,
        owner: checked(&properties.owner)?,
        description: properties.description.clone(),
        label: properties.label.clone(),
        maturity: properties.maturity,
        url: properties.url.clone(),
        config: config.with("tags", tags.clone().into())?.with("meta", meta.clone().into())?,
        unrendered_config: parser.unrendered_config(subject, &[&properties.config]),
        created_at: parser.now,
        meta,
        tags,
        fqn,
        ..Exposure::default()
    };
    for expression in &properties.depends_on {
        let references = parser.references_in(package, expression)?;
        exposure.refs.extend(references.refs);
        exposure.sources.extend(references.sources);
        exposure.metrics.extend(references.metrics);
    }
    if exposure.config.enabled {
        parser.describe(package, &mut exposure.description)?;
    }
    Ok(exposure)
}

pub fn group(entry: &Entry<GroupProperties>) -> Result<Group> {
    let (file, properties) = (entry.file, &entry.body);
    let mut config = Map::from_iter([("meta".to_owned(), Value::Object(Map::new()))]);
    config.extend(properties.config.clone());
    Ok(Group {
        name: properties.name.clone(),
        package_name: file.package.name.clone(),
        path: file.relative().to_owned(),
        original_file_path: file.original.clone(),
        unique_id: format!("group.{}.{}", file.package.name, properties.name),
        owner: checked(&properties.owner)?,
        description: properties.description.clone(),
        config,
    })
}
