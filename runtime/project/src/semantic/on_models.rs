//! The semantics that a model's own entry can hold, and metrics without `type_params`. Both are put into the form of
//! `semantic_models:` and `metrics:`.

use rabbet_manifest::{Map, SemanticResource, Value, or_default};
use rabbet_report::Result;
use serde::Deserialize;
use serde_json::json;

use super::{metric, semantic_model, typed};
use crate::discover::File;
use crate::parser::Parser;
use crate::properties::{ColumnProperties, NodeProperties};
use crate::yaml_file::into_map;

#[derive(Deserialize)]
pub struct ModelSemantics {
    /// True, or a map with any of `name`, `group` and `config`.
    semantic_model: Value,
    agg_time_dimension: Option<String>,
    primary_entity: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    derived_semantics: Derived,
    #[serde(default, deserialize_with = "or_default")]
    metrics: Vec<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Derived {
    dimensions: Vec<Map>,
    entities: Vec<Map>,
}

/// A column's `dimension` or `entity`.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "a type, or a map with a `type`")]
pub enum ColumnPart {
    Type(String),
    Described(Map),
}

impl ColumnPart {
    fn filled(&self, defaults: Value) -> Value {
        match self {
            Self::Type(name) => name.as_str().into(),
            Self::Described(fields) => Value::Object(into_map(defaults).into_iter().chain(fields.clone()).collect()),
        }
    }

    /// As the manifest's column has it.
    pub fn as_dimension_of(&self, column: &str) -> Value {
        self.filled(json!({
            "name": column, "type": null, "description": "", "label": null, "is_partition": false, "config": {},
            "validity_params": null,
        }))
    }

    pub fn as_entity_of(&self, column: &str) -> Value {
        self.filled(json!({"name": column, "type": null, "description": "", "label": null, "config": {}}))
    }

    fn element(&self, column: &ColumnProperties) -> Map {
        let mut element = into_map(json!({
            "name": column.name, "description": column.description, "granularity": column.granularity,
            "config": {"meta": column.config.meta},
        }));
        match self {
            Self::Type(name) => drop(element.insert("type".into(), name.as_str().into())),
            Self::Described(fields) => element.extend(fields.clone()),
        }
        if element["name"] != *column.name {
            element.insert("expr".into(), column.name.as_str().into());
        }
        element
    }
}

fn with_time_params(mut dimension: Map) -> Map {
    if let Some(granularity) = dimension.remove("granularity").filter(|it| !it.is_null()) {
        let params = json!({"time_granularity": granularity, "validity_params": dimension.remove("validity_params")});
        dimension.insert("type_params".into(), params);
    }
    dimension
}

/// The semantic model and then its metrics, if the entry has any semantics.
pub(super) fn build(parser: &Parser, file: &File, model: &NodeProperties) -> Result<Vec<SemanticResource>> {
    let Some(semantics) = &model.semantics else { return Ok(Vec::new()) };
    let ModelSemantics { semantic_model: own, agg_time_dimension, primary_entity, derived_semantics, metrics } =
        &**semantics;
    let name = own["name"].as_str().unwrap_or(&model.name);
    let dimensions = model.columns.iter().filter_map(|column| Some(column.dimension.as_ref()?.element(column)));
    let entities = model.columns.iter().filter_map(|column| Some(column.entity.as_ref()?.element(column)));
    let mut config = into_map(json!({"meta": own["config"]["meta"], "group": own["group"]}));
    config.retain(|_, value| !value.is_null());
    let properties = typed(json!({
        "name": name,
        "model": format!("ref('{}')", model.name),
        "description": model.description,
        "defaults": {"agg_time_dimension": agg_time_dimension},
        "primary_entity": primary_entity,
        "dimensions": dimensions.chain(derived_semantics.dimensions.clone()).map(with_time_params).collect::<Vec<_>>(),
        "entities": entities.chain(derived_semantics.entities.clone()).collect::<Vec<_>>(),
        "config": config,
    }))?;
    let mut built = semantic_model::build_with_metrics(parser, file, &properties)?;
    for written in metrics {
        let properties = typed(with_type_params(written.clone().into(), Some((name, agg_time_dimension.as_deref()))))?;
        built.push(metric::build(parser, file, &properties)?);
    }
    Ok(built)
}

/// Moves the parameters that stand directly on a metric under `type_params`. `model` is the name and the time dimension
/// of the semantic model that lists it.
pub fn with_type_params(mut metric: Value, model: Option<(&str, Option<&str>)>) -> Value {
    if !metric.is_object() || metric.get("type_params").is_some() {
        return metric;
    }
    let of = |key: &str| &metric[key];
    let kind = of("type").as_str().unwrap_or("simple").to_lowercase();
    let percentile_is = |wanted: &str| of("percentile_type").as_str().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let non_additive = of("non_additive_dimension").as_object().map(|it| {
        json!({"name": it.get("name"), "window_choice": it.get("window_agg"), "window_groupings": it.get("group_by").unwrap_or(&json!([]))})
    });
    let aggregation = model.filter(|_| kind == "simple" && !of("agg").is_null()).map(|(name, time_dimension)| {
        json!({
            "semantic_model": name,
            "agg": of("agg"),
            "agg_params": {
                "percentile": of("percentile"),
                "use_discrete_percentile": percentile_is("discrete"),
                "use_approximate_percentile": percentile_is("continuous"),
            },
            "agg_time_dimension": of("agg_time_dimension").as_str().or(time_dimension),
            "non_additive_dimension": non_additive,
        })
    });
    let some = |keys: &[&str]| keys.iter().map(|key| (*key, of(key).clone())).collect::<Value>();
    let conversion = ["entity", "base_metric", "conversion_metric", "calculation", "window", "constant_properties"];
    let cumulative = json!({
        "window": of("window"), "grain_to_date": of("grain_to_date"), "period_agg": of("period_agg"),
        "metric": of("input_metric"),
    });
    let params = json!({
        "numerator": of("numerator"),
        "denominator": of("denominator"),
        "expr": of("expr"),
        "metrics": of("input_metrics"),
        "conversion_type_params": (kind == "conversion").then(|| some(&conversion)),
        "cumulative_type_params": (kind == "cumulative").then_some(cumulative),
        "metric_aggregation_params": aggregation,
        "join_to_timespine": *of("join_to_timespine") == true,
        "is_private": *of("hidden") == true,
    });
    let label = Some(of("label")).filter(|label| !label.is_null()).unwrap_or(of("name")).clone();
    (metric["type_params"], metric["type"], metric["label"]) = (params, kind.into(), label);
    metric
}
