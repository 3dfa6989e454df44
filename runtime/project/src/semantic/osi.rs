//! Semantic models from documents of the Open Semantic Interchange. Each dataset is the table of a model.

use rabbet_manifest::{Manifest, Node, SemanticResource, Value, or_default};
use rabbet_report::{Diagnostic, Result, Warning};
use serde::Deserialize;
use serde_json::json;

use super::{semantic_model, typed};
use crate::discover::File;
use crate::parser::Parser;

#[derive(Deserialize)]
struct Document {
    semantic_model: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    datasets: Vec<Dataset>,
    #[serde(default, deserialize_with = "or_default")]
    relationships: Vec<Relationship>,
    #[serde(default, deserialize_with = "or_default")]
    metrics: Vec<Value>,
}

#[derive(Deserialize)]
struct Relationship {
    from: String,
    from_columns: Vec<String>,
}

#[derive(Deserialize)]
struct Dataset {
    name: String,
    /// `database.schema.table`.
    source: String,
    description: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    primary_key: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    unique_keys: Vec<Vec<String>>,
    #[serde(default, deserialize_with = "or_default")]
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    expression: Expression,
    description: Option<String>,
    label: Option<String>,
    dimension: Option<Dimension>,
}

#[derive(Deserialize)]
struct Expression {
    dialects: Vec<Spelling>,
}

#[derive(Deserialize)]
struct Spelling {
    dialect: String,
    expression: String,
}

#[derive(Deserialize)]
struct Dimension {
    is_time: Option<bool>,
}

pub(super) fn build(parser: &Parser, file: &File, manifest: &Manifest) -> Result<Vec<SemanticResource>> {
    let document: Document = serde_json::from_str(file.read()?.as_str()).map_err(|error| {
        Diagnostic::parsing(format!("this is no document of the Open Semantic Interchange: {error}"))
    })?;
    if document.semantic_model.iter().any(|group| !group.metrics.is_empty()) {
        let message = format!("The metrics in {} are not supported, and are left out of the manifest", file.shown());
        parser.problems.warn_only(Warning::CustomKeyInObjectDeprecation, message);
    }
    let mut built = Vec::new();
    for group in &document.semantic_model {
        for dataset in &group.datasets {
            let properties = typed(definition(group, dataset, model_of(dataset, manifest)?))?;
            built.extend(semantic_model::build_with_metrics(parser, file, &properties)?);
        }
    }
    for model in &mut built {
        (model.path, model.fqn) = (file.original.clone(), vec![model.package_name.clone(), model.name.clone()]);
    }
    Ok(built)
}

fn model_of<'m>(dataset: &Dataset, manifest: &'m Manifest) -> Result<&'m Node> {
    let is_source = |node: &&Node| {
        let parts: Vec<_> = node.database.iter().chain([&node.schema, &node.alias]).map(String::as_str).collect();
        node.as_model().is_some() && parts.join(".").eq_ignore_ascii_case(&dataset.source)
    };
    manifest.nodes.values().map(|node| &**node).find(is_source).ok_or_else(|| {
        Diagnostic::parsing(format!("no model is built as {}, the source of `{}`", dataset.source, dataset.name))
    })
}

/// A field that is part of a key is an entity, and any other a dimension.
fn definition(group: &Group, dataset: &Dataset, model: &Node) -> Value {
    let foreign = || group.relationships.iter().filter(|it| it.from == dataset.name).flat_map(|it| &it.from_columns);
    let (mut entities, mut dimensions) = (Vec::new(), Vec::new());
    for Field { name, expression, description, label, dimension } in &dataset.fields {
        let spelling = expression.dialects.iter().find(|it| it.dialect == "ANSI_SQL").or(expression.dialects.first());
        let expr = spelling.map(|it| &it.expression).filter(|expr| *expr != name);
        let is_time = dimension.as_ref().is_some_and(|it| it.is_time == Some(true));
        let (list, kind) = match () {
            () if dataset.primary_key.contains(name) => (&mut entities, "primary"),
            () if dataset.unique_keys.iter().any(|key| key.contains(name)) => (&mut entities, "unique"),
            () if foreign().any(|column| column == name) => (&mut entities, "foreign"),
            () => (&mut dimensions, if is_time { "time" } else { "categorical" }),
        };
        list.push(json!({
            "name": name, "type": kind, "expr": expr, "description": description, "label": label,
            "type_params": is_time.then(|| json!({"time_granularity": "day"})),
        }));
    }
    json!({
        "name": dataset.name, "model": format!("ref('{}')", model.name), "description": dataset.description,
        "entities": entities, "dimensions": dimensions,
    })
}
