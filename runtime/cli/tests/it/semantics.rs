//! Semantic models and metrics that a model's own entry, or an OSI document, declares.

use serde_json::json;

use crate::support::Project;

const MODELS: &str = r#"
models:
  - name: orders
    semantic_model: true
    agg_time_dimension: placed
    derived_semantics: {dimensions: [{name: big, type: categorical, expr: amount > 5}]}
    columns:
      - {name: id, entity: {name: purchase, type: primary}}
      - {name: placed, granularity: day, dimension: {type: time}}
    metrics:
      - {name: revenue, type: simple, agg: sum, expr: amount, filter: "{{ Dimension('purchase__big') }}"}
      - {name: running, type: cumulative, input_metric: revenue, window: 7 days}
metrics:
  - {name: share, type: ratio, numerator: revenue, denominator: running}
"#;

#[test]
fn a_models_entry_gives_a_semantic_model_and_metrics() {
    let project = Project::on_duckdb().with_model("orders", "select 1 as id").with_file("models/orders.yml", MODELS);
    let run = project.rabbet("ls --quiet --output name --select +metric:share").exits_with(0);
    assert_eq!(run.lines().join(" "), "revenue running share orders orders");

    let manifest = project.artifact("manifest.json");
    let model = &manifest["semantic_models"]["semantic_model.demo.orders"];
    assert_eq!([&model["entities"][0]["name"], &model["entities"][0]["expr"]], ["purchase", "id"]);
    assert_eq!(model["dimensions"][0]["type_params"], json!({"time_granularity": "day", "validity_params": null}));
    assert_eq!(model["dimensions"][1]["expr"], "amount > 5");
    let aggregation = &manifest["metrics"]["metric.demo.revenue"]["type_params"]["metric_aggregation_params"];
    assert_eq!([&aggregation["agg"], &aggregation["agg_time_dimension"]], ["sum", "placed"]);
}

#[test]
fn an_osi_dataset_is_a_semantic_model_of_the_model_that_builds_it() {
    let project = Project::on_duckdb().with_model("orders", "select 1 as id");
    project.rabbet("parse").exits_with(0);
    let database = project.artifact("manifest.json")["nodes"]["model.demo.orders"]["database"].clone();
    let write = |table: &str| {
        let field =
            json!({"name": "id", "expression": {"dialects": [{"dialect": "ANSI_SQL", "expression": "id + 1"}]}});
        let source = format!("{}.main.{table}", database.as_str().unwrap());
        let dataset = json!({"name": "sales", "source": source, "primary_key": ["id"], "fields": [field]});
        project
            .write("osi/shop.json", json!({"semantic_model": [{"name": "shop", "datasets": [dataset]}]}).to_string());
    };
    write("orders");
    project.rabbet("parse").exits_with(0);
    let model = &project.artifact("manifest.json")["semantic_models"]["semantic_model.demo.sales"];
    assert_eq!([&model["depends_on"]["nodes"][0], &model["entities"][0]["expr"]], ["model.demo.orders", "id + 1"]);
    write("absent");
    project.rabbet("parse").exits_with(2).prints("osi/shop.json").prints("no model is built as");
}
