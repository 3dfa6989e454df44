//! A semantic model's definition: the entities, dimensions and measures of one model.

use rabbet_manifest::{Map, ResourceType, SemanticResource, or_default};
use rabbet_report::{Diagnostic, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{MetricProperties, described, expression, keyword, metric, start};
use crate::discover::File;
use crate::parser::Parser;
use crate::yaml_file::into_map;

#[derive(Deserialize)]
pub struct SemanticModelProperties {
    name: String,
    model: String,
    description: Option<String>,
    label: Option<String>,
    defaults: Option<Defaults>,
    primary_entity: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    entities: Vec<Element<Entity>>,
    #[serde(default, deserialize_with = "or_default")]
    measures: Vec<Element<Measure>>,
    #[serde(default, deserialize_with = "or_default")]
    dimensions: Vec<Element<Dimension>>,
    #[serde(default, deserialize_with = "or_default")]
    config: Map,
}

#[derive(Serialize, Deserialize)]
struct Defaults {
    agg_time_dimension: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Element<T> {
    name: String,
    description: Option<String>,
    label: Option<String>,
    #[serde(default, deserialize_with = "expression")]
    expr: Option<String>,
    #[serde(flatten)]
    own: T,
    #[serde(default, deserialize_with = "or_default")]
    config: ElementConfig,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct ElementConfig {
    #[serde(default, deserialize_with = "or_default")]
    meta: Map,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entity {
    #[serde(rename = "type", deserialize_with = "keyword")]
    kind: String,
    role: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Dimension {
    #[serde(rename = "type", deserialize_with = "keyword")]
    kind: String,
    #[serde(default)]
    is_partition: bool,
    type_params: Option<TimeParams>,
    #[serde(skip_deserializing)]
    metadata: (),
    datatype: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct TimeParams {
    #[serde(deserialize_with = "keyword")]
    time_granularity: String,
    validity_params: Option<Validity>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Validity {
    is_start: bool,
    is_end: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Measure {
    #[serde(deserialize_with = "keyword")]
    agg: String,
    /// Always false in the artifacts, which hold the metric itself.
    #[serde(default, serialize_with = "as_false")]
    create_metric: bool,
    agg_params: Option<Percentile>,
    non_additive_dimension: Option<NonAdditive>,
    agg_time_dimension: Option<String>,
}

fn as_false<S: serde::Serializer>(_: &bool, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bool(false)
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Percentile {
    percentile: Option<f64>,
    use_discrete_percentile: bool,
    use_approximate_percentile: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct NonAdditive {
    name: String,
    #[serde(deserialize_with = "keyword")]
    window_choice: String,
    #[serde(default)]
    window_groupings: Vec<String>,
}

/// Elements with their descriptions rendered and the model's `meta` under their own.
fn completed<T: Clone>(parser: &Parser, model: &SemanticResource, elements: &[Element<T>]) -> Result<Vec<Element<T>>> {
    let complete = |element: &Element<T>| {
        let meta = model.config.mapping("meta").clone().into_iter().chain(element.config.meta.clone()).collect();
        let description = described(parser, model, &element.description)?;
        Ok(Element { description, config: ElementConfig { meta }, ..element.clone() })
    };
    elements.iter().map(complete).collect()
}

/// The semantic model, then the metrics that its measures ask for.
pub fn build_with_metrics(
    parser: &Parser,
    file: &File,
    properties: &SemanticModelProperties,
) -> Result<Vec<SemanticResource>> {
    let mut model = start(parser, file, ResourceType::SemanticModel, &properties.name, &properties.config)?;
    model.refs = parser.references_in(file.package, &properties.model)?.refs;
    if model.refs.is_empty() {
        return Err(Diagnostic::parsing(format!("`model` must be a `ref()`, not `{}`", properties.model)));
    }
    model.definition = into_map(json!({
        "model": properties.model,
        "node_relation": null,
        "description": described(parser, &model, &properties.description)?,
        "label": properties.label,
        "defaults": properties.defaults,
        "entities": completed(parser, &model, &properties.entities)?,
        "measures": completed(parser, &model, &properties.measures)?,
        "dimensions": completed(parser, &model, &properties.dimensions)?,
        "metadata": null,
        "primary_entity": properties.primary_entity,
    }));

    let config = into_map(json!({"enabled": model.config.enabled, "meta": model.config.mapping("meta")}));
    let metrics = properties.measures.iter().filter(|measure| measure.own.create_metric).map(|measure| {
        let name = &measure.name;
        let description = measure.description.clone().unwrap_or_else(|| format!("Metric created from measure {name}"));
        let (label, expr) = (measure.label.as_ref().unwrap_or(name), measure.expr.as_ref().unwrap_or(name));
        metric::build(parser, file, &MetricProperties::of_measure(name, label, description, expr, config.clone()))
    });
    [Ok(model)].into_iter().chain(metrics).collect()
}
