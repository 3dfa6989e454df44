//! A metric's definition. Each type here reads what users write and serializes as the artifacts hold it.

use rabbet_manifest::{Map, ResourceType, SemanticResource, Value, or_default};
use rabbet_report::{Diagnostic, Result};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::{described, expression, filters, keyword, start};
use crate::discover::File;
use crate::parser::Parser;
use crate::yaml_file::{into_map, one_or_many};

const GRANULARITIES: [&str; 11] =
    ["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"];

#[derive(Deserialize)]
pub struct MetricProperties {
    name: String,
    label: String,
    #[serde(rename = "type", deserialize_with = "keyword")]
    kind: String,
    type_params: TypeParams,
    description: Option<String>,
    #[serde(default, deserialize_with = "filters")]
    filter: Value,
    time_granularity: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    meta: Map,
    #[serde(default, deserialize_with = "one_or_many")]
    tags: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    config: Map,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct TypeParams {
    measure: Option<Named<InputMeasure>>,
    #[serde(skip_deserializing)]
    input_measures: Vec<Value>,
    numerator: Option<Named<InputMetric>>,
    denominator: Option<Named<InputMetric>>,
    #[serde(deserialize_with = "expression")]
    expr: Option<String>,
    window: Option<Window>,
    grain_to_date: Option<String>,
    #[serde(deserialize_with = "or_default")]
    metrics: Vec<Named<InputMetric>>,
    conversion_type_params: Option<Conversion>,
    cumulative_type_params: Option<Cumulative>,
    /// Of a simple metric that a model lists, in place of a measure.
    metric_aggregation_params: Option<Map>,
    fill_nulls_with: Option<i64>,
    join_to_timespine: bool,
    is_private: bool,
}

/// A map, or just its `name`.
#[derive(Clone, Serialize)]
struct Named<T>(T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(from)?;
        T::deserialize(if written.is_string() { json!({"name": written}) } else { written })
            .map(Self)
            .map_err(Error::custom)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct InputMeasure {
    name: String,
    #[serde(default, deserialize_with = "filters")]
    filter: Value,
    alias: Option<String>,
    #[serde(default)]
    join_to_timespine: bool,
    fill_nulls_with: Option<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct InputMetric {
    name: String,
    #[serde(default, deserialize_with = "filters")]
    filter: Value,
    alias: Option<String>,
    offset_window: Option<Window>,
    offset_to_grain: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Window {
    count: u64,
    granularity: String,
}

impl TryFrom<String> for Window {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let invalid = || format!("found `{written}`, expected a count and a unit, such as `28 days`");
        let (count, unit) = written.split_once(' ').ok_or_else(invalid)?;
        let unit = unit.to_lowercase();
        let singular = unit.strip_suffix('s').filter(|singular| GRANULARITIES.contains(singular));
        Ok(Self { count: count.parse().map_err(|_| invalid())?, granularity: singular.unwrap_or(&unit).to_owned() })
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Conversion {
    entity: String,
    base_measure: Option<Named<InputMeasure>>,
    conversion_measure: Option<Named<InputMeasure>>,
    base_metric: Option<Named<InputMetric>>,
    conversion_metric: Option<Named<InputMetric>>,
    calculation: Option<String>,
    window: Option<Window>,
    constant_properties: Option<Vec<Map>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Cumulative {
    window: Option<Window>,
    grain_to_date: Option<String>,
    period_agg: Option<String>,
    metric: Option<Named<InputMetric>>,
}

impl MetricProperties {
    /// The simple metric that a measure's `create_metric` asks for.
    pub fn of_measure(name: &str, label: &str, description: String, expr: &str, config: Map) -> Self {
        let measure = InputMeasure {
            name: name.into(),
            filter: Value::Null,
            alias: None,
            join_to_timespine: false,
            fill_nulls_with: None,
        };
        Self {
            name: name.into(),
            label: label.into(),
            kind: "simple".into(),
            type_params: TypeParams { measure: Some(Named(measure)), expr: Some(expr.into()), ..TypeParams::default() },
            description: Some(description),
            filter: Value::Null,
            time_granularity: None,
            meta: Map::new(),
            tags: Vec::new(),
            config,
        }
    }

    fn completed_params(&self) -> Result<TypeParams> {
        let mut params = self.type_params.clone();
        let (is_complete, needs) = match self.kind.as_str() {
            "simple" => (
                params.measure.is_some() || params.metric_aggregation_params.is_some(),
                "a `measure`, or an `agg` and a place among a model's `metrics`",
            ),
            "cumulative" => (
                params.measure.is_some()
                    || params.cumulative_type_params.as_ref().is_some_and(|it| it.metric.is_some()),
                "a `measure` or an `input_metric`",
            ),
            "ratio" => {
                (params.numerator.is_some() && params.denominator.is_some(), "a `numerator` and a `denominator`")
            }
            "derived" => (!params.metrics.is_empty(), "`metrics`"),
            "conversion" => (
                params.conversion_type_params.as_ref().is_some_and(|it| {
                    it.base_measure.is_some() && it.conversion_measure.is_some()
                        || it.base_metric.is_some() && it.conversion_metric.is_some()
                }),
                "`conversion_type_params`, or a `base_metric` and a `conversion_metric`",
            ),
            other => {
                return Err(Diagnostic::parsing(format!("`{other}` is not a type of metric"))
                    .hint("use simple, cumulative, ratio, derived or conversion"));
            }
        };
        if !is_complete {
            return Err(Diagnostic::parsing(format!("a {} metric needs {needs}", self.kind)));
        }
        if let Some(conversion) = &mut params.conversion_type_params {
            conversion.calculation.get_or_insert_with(|| "conversion_rate".into());
        }
        let cumulative = params.cumulative_type_params.take().unwrap_or_default();
        params.cumulative_type_params = (self.kind == "cumulative").then(|| Cumulative {
            window: cumulative.window.or(params.window.clone()),
            grain_to_date: cumulative.grain_to_date.or(params.grain_to_date.clone()),
            period_agg: cumulative.period_agg.or(Some("first".into())),
            metric: cumulative.metric,
        });
        Ok(params)
    }
}

pub fn build(parser: &Parser, file: &File, properties: &MetricProperties) -> Result<SemanticResource> {
    let mut metric = start(parser, file, ResourceType::Metric, &properties.name, &properties.config)?;
    let meta = Some(metric.config.mapping("meta")).filter(|meta| !meta.is_empty()).unwrap_or(&properties.meta);
    metric.definition = into_map(json!({
        "description": described(parser, &metric, &properties.description)?.unwrap_or_default(),
        "label": properties.label,
        "type": properties.kind,
        "type_params": properties.completed_params()?,
        "filter": properties.filter,
        "metadata": null,
        "time_granularity": properties.time_granularity,
        "meta": meta,
        "sources": [],
        "metrics": [],
    }));
    metric.tags = Some(properties.tags.clone());
    Ok(metric)
}
