//! The body of `semantic_manifest.json`, which MetricFlow reads.

use std::sync::Arc;

use indexmap::IndexMap;
use rabbet_manifest::{Manifest, Map, Node, SemanticResource, Value};
use serde_json::json;

/// Before time spines were declared in YAML, the model of this name was the one.
const OLDER_TIME_SPINE: &str = "metricflow_time_spine";

pub fn semantic_manifest(manifest: &Manifest) -> Value {
    let older = manifest.nodes.filtered(|it| it.name == OLDER_TIME_SPINE).filter(|node| node.as_model().is_some());
    let older = older.map(|node| json!({"location": node.relation_name, "column_name": "date_day", "grain": "day"}));
    let has_models = !manifest.semantic_models.is_empty();
    json!({
        "semantic_models": definitions(&manifest.semantic_models, &["model"]),
        "metrics": definitions(&manifest.metrics, &["meta", "sources", "metrics"]),
        "project_configuration": {
            "time_spine_table_configurations": if has_models { older.collect() } else { Vec::new() },
            "metadata": null,
            "dsi_package_version": {"major_version": "0", "minor_version": "9", "patch_version": "0"},
            "time_spines": manifest.nodes.filtered(|it| it.is_time_spine).filter_map(|node| time_spine(node)).collect::<Vec<_>>(),
        },
        "saved_queries": definitions(&manifest.saved_queries, &[]),
    })
}

fn definitions(resources: &IndexMap<String, Arc<SemanticResource>>, left_out: &[&str]) -> Vec<Map> {
    let definition = |resource: &Arc<SemanticResource>| {
        let mut definition = Map::from_iter([("name".to_owned(), resource.name.as_str().into())]);
        definition.extend(resource.definition.clone().into_iter().filter(|(key, _)| !left_out.contains(&key.as_str())));
        match definition.get_mut("exports").and_then(Value::as_array_mut) {
            Some(exports) => {
                exports
                    .iter_mut()
                    .filter_map(Value::as_object_mut)
                    .for_each(|export| drop(export.remove("unrendered_config")));
                definition.insert("tags".into(), json!(resource.tags));
            }
            None => drop(definition.insert("config".into(), json!({"meta": resource.config.mapping("meta")}))),
        }
        definition
    };
    resources.values().map(definition).collect()
}

fn time_spine(node: &Node) -> Option<Value> {
    let spine = node.as_model()?.time_spine.as_ref()?;
    let column = node.columns.named(&spine.standard_granularity_column)?;
    Some(json!({
        "node_relation": {
            "alias": node.alias, "schema_name": node.schema, "database": node.database, "relation_name": node.relation_name,
        },
        "primary_column": {"name": column.name, "time_granularity": column.granularity},
        "custom_granularities": spine.custom_granularities,
    }))
}
