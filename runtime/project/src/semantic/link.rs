//! Places the semantic layer in the graph: models, then semantic models, metrics and saved queries.

use std::collections::HashMap;
use std::sync::Arc;

use rabbet_manifest::{Manifest, Resource, SemanticResource, Value};
use rabbet_report::{Diagnostic, Result};
use serde_json::json;

use crate::parser::{Parser, push_new};
use crate::resolve::Resolver;

/// No real metric is derived through this many others.
const MAX_DERIVATION_DEPTH: usize = 100;

pub fn link(parser: &Parser, manifest: &mut Manifest) {
    let resolver = Resolver { parser, manifest, knows_all_sources: true };
    let place = |model| {
        let ids = resolver.parents(Resource::Semantic(model), &[], &model.refs, &[]).ids;
        let relation = ids.first().and_then(|id| manifest.nodes.get(id)).map(|node| {
            json!({"alias": node.alias, "schema_name": node.schema, "database": node.database, "relation_name": node.relation_name})
        });
        (ids, relation)
    };
    let models: Vec<_> = manifest.semantic_models.values().map(place).collect();

    let mut inputs = Inputs::new(manifest);
    let mut trace =
        |metric| inputs.of(metric, 0).map_err(|error| resolver.fail(Resource::Semantic(metric), &metric.name, error));
    let metrics: Vec<_> = manifest.metrics.values().map(|metric| trace(metric).unwrap_or_default()).collect();

    let parents_of_query = |query: &Arc<SemanticResource>| {
        let names = items(&field(query, "query_params")["metrics"]).iter().filter_map(Value::as_str);
        resolver
            .parents(Resource::Semantic(query), &[], &[], &names.map(|name| vec![name.to_owned()]).collect::<Vec<_>>())
            .ids
    };
    let queries: Vec<_> = manifest.saved_queries.values().map(parents_of_query).collect();

    for (model, (ids, relation)) in manifest.semantic_models.values_mut().map(Arc::make_mut).zip(models) {
        model.depends_on.nodes = ids;
        model.definition.insert("node_relation".into(), relation.into());
    }
    for (metric, traced) in manifest.metrics.values_mut().map(Arc::make_mut).zip(metrics) {
        metric.depends_on.nodes = traced.parents;
        if let Some(Value::Object(params)) = metric.definition.get_mut("type_params") {
            params.insert("input_measures".into(), traced.measures.into());
        }
    }
    for (query, ids) in manifest.saved_queries.values_mut().map(Arc::make_mut).zip(queries) {
        query.depends_on.nodes = ids;
    }
}

fn field<'r>(resource: &'r SemanticResource, key: &str) -> &'r Value {
    resource.definition.get(key).unwrap_or(&Value::Null)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn name_of(element: &Value) -> &str {
    element["name"].as_str().unwrap_or_default()
}

#[derive(Clone, Default)]
struct Traced {
    parents: Vec<String>,
    /// Every measure that it rests on, through other metrics too.
    measures: Vec<Value>,
}

struct Inputs<'m> {
    manifest: &'m Manifest,
    model_of_measure: HashMap<&'m str, &'m str>,
    traced: HashMap<&'m str, Traced>,
}

impl<'m> Inputs<'m> {
    fn new(manifest: &'m Manifest) -> Self {
        let measures = manifest.semantic_models.iter().rev().flat_map(|(id, model)| {
            items(field(model, "measures")).iter().map(move |measure| (name_of(measure), id.as_str()))
        });
        Self { manifest, model_of_measure: measures.collect(), traced: HashMap::new() }
    }

    fn of(&mut self, metric: &'m Arc<SemanticResource>, depth: usize) -> Result<Traced> {
        if let Some(known) = self.traced.get(metric.unique_id.as_str()) {
            return Ok(known.clone());
        }
        if depth > MAX_DERIVATION_DEPTH {
            return Err(Diagnostic::parsing("the metrics that it is derived from form a cycle"));
        }
        let params = field(metric, "type_params");
        let conversion = &params["conversion_type_params"];
        let (measures, metrics) = match field(metric, "type").as_str() {
            Some("ratio") => (vec![], vec![&params["numerator"], &params["denominator"]]),
            Some("derived") => (vec![], items(&params["metrics"]).iter().collect()),
            Some("conversion") => (
                vec![&conversion["base_measure"], &conversion["conversion_measure"]],
                vec![&conversion["base_metric"], &conversion["conversion_metric"]],
            ),
            _ => (vec![&params["measure"]], vec![&params["cumulative_type_params"]["metric"]]),
        };
        let (mut traced, mut all_measures) = (Traced::default(), Vec::new());
        if let Some(name) = params["metric_aggregation_params"]["semantic_model"].as_str() {
            let id = format!("semantic_model.{}.{name}", metric.package_name);
            if !self.manifest.semantic_models.contains_key(&id) {
                return Err(Diagnostic::parsing(format!("its semantic model `{name}` is disabled")));
            }
            traced.parents.push(id);
        }
        for measure in measures.into_iter().filter(|it| !it.is_null()) {
            let name = name_of(measure);
            let model = self.model_of_measure.get(name).ok_or_else(|| {
                Diagnostic::parsing(format!("no enabled semantic model has a measure named `{name}`"))
                    .suggest(name, self.model_of_measure.keys().copied())
            })?;
            push_new(&mut traced.parents, model);
            all_measures.push(measure.clone());
        }
        for input in metrics.into_iter().filter(|it| !it.is_null()) {
            let input = self.manifest.resolve_metric(name_of(input), None, &metric.package_name)?;
            push_new(&mut traced.parents, &input.unique_id);
            all_measures.extend(self.of(input, depth + 1)?.measures);
        }
        for measure in all_measures {
            if !traced.measures.contains(&measure) {
                traced.measures.push(measure);
            }
        }
        self.traced.insert(&metric.unique_id, traced.clone());
        Ok(traced)
    }
}
