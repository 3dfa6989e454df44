//! Makes a source of each table under `sources`, with the root project's overrides and its tests.

use std::sync::Arc;

use rabbet_files::yaml;
use rabbet_manifest::{ConfigKind, Freshness, Map, Node, Quoting, ResourceType, Source, Value, or_default};
use rabbet_report::{Diagnostic, Result, Warning};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::columns::to_columns;
use super::generic_test::{TestTarget, generic_tests};
use super::read::Entry;
use super::shapes::{ColumnProperties, Labels, tests_of};
use super::{extracts, source_freshness};
use crate::config::ConfigOwner;
use crate::discover::fqn;
use crate::parser::{Parser, sorted_set};
use crate::python_text::to_json;
use crate::yaml_file::{YamlFile, into_map, one_or_many};

/// A source's entry. It stays data until overrides have been laid over it.
pub struct WrittenSource {
    name: String,
    /// The package whose source of this name it changes.
    overrides: Option<String>,
    data: Map,
    unrendered_database: Option<String>,
    unrendered_schema: Option<String>,
}

/// A source or one of its tables: most keys can stand on either.
#[derive(Deserialize)]
struct SharedKeys {
    name: String,
    #[serde(default, deserialize_with = "or_default")]
    description: String,
    #[serde(default, deserialize_with = "or_default")]
    meta: Map,
    #[serde(default, deserialize_with = "one_or_many")]
    tags: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    config: Map,
    #[serde(default, deserialize_with = "or_default")]
    quoting: Quoting,
    #[serde(default = "no_rules")]
    freshness: Option<Freshness>,
    /// `Some(None)` is a null, which stops a table from inheriting.
    #[serde(default, deserialize_with = "present")]
    loaded_at_field: Option<Option<String>>,
    loaded_at_query: Option<String>,

    overrides: Option<String>,
    database: Option<String>,
    schema: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    loader: String,
    #[serde(default, deserialize_with = "or_default")]
    tables: Vec<SharedKeys>,

    identifier: Option<String>,
    external: Option<Map>,
    #[serde(default, deserialize_with = "or_default")]
    columns: Vec<ColumnProperties>,
    tests: Option<Vec<Value>>,
    data_tests: Option<Vec<Value>>,
}

fn no_rules() -> Option<Freshness> {
    Some(Freshness::unset())
}

fn present<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(from).map(Some)
}

fn invalid(key: &str, error: serde_json::Error) -> Diagnostic {
    Diagnostic::parsing(format!("`{key}` is not valid: {error}"))
}

impl WrittenSource {
    pub fn new(parser: &Parser, yaml: &YamlFile, node: &yaml::Node, rendered: Value) -> Result<Self> {
        let SharedKeys { name, overrides, .. } = yaml.typed(node, &rendered)?;
        let data = into_map(rendered).into_iter().map(|(key, value)| (parser.usual_name(&key).to_owned(), value));
        let as_written = |key| node.get(key).and_then(yaml::Node::as_str).map(str::to_owned);
        Ok(Self {
            name,
            overrides,
            data: data.collect(),
            unrendered_database: as_written("database"),
            unrendered_schema: as_written("schema"),
        })
    }
}

impl SharedKeys {
    fn labels(&self) -> Result<Labels> {
        let in_config = Labels::deserialize(&self.config).map_err(|error| invalid("config", error))?;
        let mut meta = self.meta.clone();
        meta.extend(in_config.meta);
        Ok(Labels { meta, tags: [&self.tags[..], &in_config.tags].concat() })
    }

    fn freshness_layers(&self) -> Result<[Option<Freshness>; 2]> {
        let in_config = self.config.get("freshness").map_or(Ok(no_rules()), Option::deserialize);
        Ok([self.freshness.clone(), in_config.map_err(|error| invalid("freshness", error))?])
    }

    /// The field and the query that tell when it was loaded; none if this level is silent on the field.
    fn loaded_at(&self) -> Result<(Option<Option<String>>, Option<String>)> {
        let in_config = |key| self.config.get(key).and_then(Value::as_str).map(str::to_owned);
        let field = self.loaded_at_field.clone().flatten().or_else(|| in_config("loaded_at_field"));
        let query = self.loaded_at_query.clone().or_else(|| in_config("loaded_at_query"));
        if field.is_some() && query.is_some() {
            return Err(Diagnostic::parsing("it has both `loaded_at_field` and `loaded_at_query`").hint("keep one"));
        }
        Ok(((field.is_some() || self.loaded_at_field.is_some()).then_some(field), query))
    }
}

/// Each table, with its tests.
pub fn sources<'a>(parser: &Parser, entries: &[Entry<'a, WrittenSource>]) -> Vec<(Arc<Source>, Vec<Arc<Node>>)> {
    let (overrides, defined): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.body.overrides.is_some());
    let changes = |change: &Entry<WrittenSource>, entry: &Entry<WrittenSource>| {
        change.body.name == entry.body.name && change.body.overrides.as_ref() == Some(&entry.file.package.name)
    };
    for change in overrides.iter().filter(|change| !defined.iter().any(|entry| changes(change, entry))) {
        let message =
            format!("The override of the source `{}` ({}) matches no source", change.body.name, change.location());
        parser.problems.warn(Warning::UnusedTables, message);
    }
    let tables_of = |entry: &Entry<'a, WrittenSource>| {
        let mut data = entry.body.data.clone();
        let mut applying = overrides.iter().filter(|change| changes(change, entry));
        applying.next().into_iter().for_each(|change| overlay(&mut data, &change.body.data));
        if let Some(second) = applying.next() {
            return Err(second.locate_error(Diagnostic::compilation(format!(
                "the source `{}` is overridden twice",
                entry.body.name
            ))));
        }
        let source = SharedKeys::deserialize(&data).map_err(|error| entry.locate_error(invalid("sources", error)))?;
        let with_tests = |table: &SharedKeys| {
            let locate_error = |error: Diagnostic| {
                error.about(format!("source {}.{}", source.name, table.name)).at(entry.locate(&table.name))
            };
            let tags = [&source.tags[..], &table.tags].concat();
            let tested = TestTarget::Source { source: &source.name, table: &table.name, tags: &tags };
            let own_tests = tests_of(&table.tests, &table.data_tests).map_err(locate_error)?.unwrap_or_default();
            let quote_columns = table.quoting.column.or(source.quoting.column);
            let tests = generic_tests(parser, entry, &tested, &table.columns, own_tests, quote_columns);
            Ok((Arc::new(to_source(parser, entry, &source, table).map_err(locate_error)?), tests))
        };
        Ok(source.tables.par_iter().filter_map(|table| parser.problems.keep(with_tests(table))).collect::<Vec<_>>())
    };
    defined.into_par_iter().flat_map_iter(|entry| parser.problems.keep(tables_of(entry)).unwrap_or_default()).collect()
}

/// An override replaces whole keys. As in dbt, it drops `config` and `freshness` even if it sets neither.
fn overlay(source: &mut Map, change: &Map) {
    let replace = |level: &mut Map, change: &Map, dropped: [&str; 2]| {
        level.retain(|key, _| !dropped.contains(&key.as_str()));
        let given = change.iter().filter(|(key, value)| *key != "tables" && (!value.is_null() || *key == "freshness"));
        level.extend(given.map(|(key, value)| (key.clone(), value.clone())));
    };
    replace(source, change, ["config", "freshness"]);
    let changed_tables = change.get("tables").and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
    for table in source.get_mut("tables").and_then(Value::as_array_mut).into_iter().flatten() {
        let change = changed_tables.iter().find(|change| change["name"] == table["name"]);
        if let (Some(table), Some(Value::Object(change))) = (table.as_object_mut(), change) {
            replace(table, change, ["quoting", "freshness"]);
        }
    }
}

/// What the property file says, as one layer of config.
fn own_config(source: &SharedKeys, table: &SharedKeys) -> Result<Map> {
    let mut config = source.config.clone();
    config.extend(table.config.clone());
    if let [Some(Value::Object(outer)), Some(Value::Object(inner))] = [source, table].map(|it| it.config.get("extract"))
    {
        config.insert("extract".into(), outer.clone().into_iter().chain(inner.clone()).collect());
    }
    match source_freshness::merge([source.freshness_layers()?, table.freshness_layers()?].concat()) {
        Some(rules) if !rules.has_threshold() => config.shift_remove("freshness"),
        rules => config.insert("freshness".into(), to_json(&rules)),
    };
    let ((source_field, source_query), (table_field, table_query)) = (source.loaded_at()?, table.loaded_at()?);
    let query = table_query.or(source_query.filter(|_| table_field.is_none()));
    let (mut labels, of_table) = (source.labels()?, table.labels()?);
    labels.meta.extend(of_table.meta);
    config.extend(into_map(json!({
        "loaded_at_field": table_field.or(source_field).flatten(),
        "loaded_at_query": query,
        "meta": labels.meta,
        "tags": sorted_set(labels.tags.into_iter().chain(of_table.tags)),
    })));
    Ok(config)
}

fn to_source(parser: &Parser, entry: &Entry<WrittenSource>, source: &SharedKeys, table: &SharedKeys) -> Result<Source> {
    let (file, package) = (entry.file, entry.file.package);
    let fqn = fqn(package, file.relative(), &[&source.name, &table.name]);
    let (subject, own) =
        (ConfigOwner { resource_type: ResourceType::Source, package, fqn: &fqn }, own_config(source, table)?);
    let mut config = parser.config(ConfigKind::Source, subject, &[&own])?;
    let freshness = config.get("freshness").map_or(Ok(None), Option::<Freshness>::deserialize);
    let freshness = freshness.map_err(|error| invalid("freshness", error))?;
    if config.get("freshness") != Some(&to_json(&freshness)) {
        config = config.with("freshness", to_json(&freshness))?;
    }
    let given = |name: &Option<String>| name.clone().filter(|name| !name.is_empty());
    let mut made = Source {
        database: given(&source.database).or_else(|| parser.globals.target().database.clone()),
        schema: given(&source.schema).unwrap_or_else(|| source.name.clone()),
        identifier: given(&table.identifier).unwrap_or_else(|| table.name.clone()),
        name: table.name.clone(),
        package_name: package.name.clone(),
        path: file.original.clone(),
        original_file_path: file.original.clone(),
        unique_id: format!("source.{}.{}.{}", package.name, source.name, table.name),
        source_name: source.name.clone(),
        source_description: source.description.clone(),
        source_meta: source.labels()?.meta,
        loader: source.loader.clone(),
        quoting: table.quoting.or(source.quoting),
        loaded_at_field: config.text("loaded_at_field").map(str::to_owned),
        loaded_at_query: config.text("loaded_at_query").map(str::to_owned),
        freshness,
        external: table.external.as_ref().map(external_table),
        description: table.description.clone(),
        columns: to_columns(&table.columns),
        meta: config.mapping("meta").clone(),
        tags: config.tags.clone(),
        unrendered_config: parser.unrendered_config(subject, &[&own]),
        unrendered_database: entry.body.unrendered_database.clone(),
        unrendered_schema: entry.body.unrendered_schema.clone(),
        created_at: parser.now,
        config,
        fqn,
        ..Source::default()
    };
    extracts::redirect(parser, &mut made, given(&source.database))?;
    made.relation_name = Some(parser.globals.source_relation(&made)?.to_string());
    if made.config.enabled {
        made.doc_blocks = parser.describe(package, &mut made.description)?;
        parser.describe(package, &mut made.source_description)?;
        parser.describe_columns(package, &mut made.columns)?;
    }
    Ok(made)
}

fn external_table(written: &Map) -> Map {
    let over = |defaults: Value, given: &Map| into_map(defaults).into_iter().chain(given.clone()).collect::<Map>();
    let defaults =
        json!({"location": null, "file_format": null, "row_format": null, "tbl_properties": null, "partitions": null});
    let mut external = over(defaults, written);
    for partition in external.get_mut("partitions").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Value::Object(given) = partition {
            *given = over(json!({"name": "", "description": "", "data_type": "", "meta": {}}), given);
        }
    }
    external
}
