//! Column lineage: the artifact, and the command.

use serde_json::{Value, json};

use crate::support::{Project, on_both};

fn shop(project: Project) -> Project {
    project.execute("create schema if not exists main");
    project.execute("create table main.raw as select 1 as id, 250 as cents, 'paid' as state");
    project.execute("create table main.stray as select 1 as n");
    project
        .with_file("models/sources.yml", "sources: [{name: app, schema: main, tables: [{name: raw}]}]")
        .with_model("staged", "{{ config(materialized='ephemeral') }} select * from {{ source('app', 'raw') }}")
        .with_model("orders", "select id, cents / 100.0 as amount from {{ ref('staged') }} where state = 'paid'")
        .with_model("totals", "select sum(amount) as total, count(*) from {{ ref('orders') }}")
        .with_model("large", "select id from {{ ref('orders') }} where amount > 9")
        .with_model("mixed", "select orders.id, stray.n from {{ ref('orders') }}, main.stray")
}

fn parent(node: &str, column: &str) -> Value {
    json!([{"node": node, "column": column}])
}

#[test]
fn the_artifact_has_each_columns_direct_parents_whether_or_not_it_is_built() {
    on_both(|project| {
        let project = shop(project);
        for command in ["parse", "build"] {
            project.rabbet(command).exits_with(0);
            project.rabbet("docs generate").exits_with(0);
            let lineage = project.artifact("column_lineage.json");
            let (nodes, staged) = (&lineage["nodes"], "model.demo.staged");
            assert_eq!(lineage["format"], 1);
            assert_eq!(nodes["source.demo.app.raw"], json!({"id": [], "cents": [], "state": []}));
            assert_eq!(nodes[staged]["cents"], parent("source.demo.app.raw", "cents"));
            assert_eq!(
                nodes["model.demo.orders"],
                json!({"id": parent(staged, "id"), "amount": parent(staged, "cents")})
            );
            assert_eq!(lineage["rows"]["model.demo.orders"], parent(staged, "state"));
            assert_eq!(nodes["model.demo.mixed"], json!({"id": parent("model.demo.orders", "id"), "n": null}));
        }
        // The warehouse has named the count.
        let totals = &project.artifact("column_lineage.json")["nodes"]["model.demo.totals"];
        assert_eq!(
            Vec::from_iter(totals.as_object().unwrap().values()),
            [&parent("model.demo.orders", "amount"), &json!([])]
        );
    });
}

#[test]
fn the_command_tells_values_from_rows_and_from_what_is_unknown() {
    let project = shop(Project::on_duckdb());
    project.rabbet("build").exits_with(0);
    let tree = "orders.amount

Comes from:
├─ staged.cents
│  └─ app.raw.cents
└─ staged.state (only chooses rows)

Is used by:
├─ large (to choose its rows)
├─ totals.total
└─ mixed (unknown: rabbet cannot follow the columns of main.stray)";
    project.rabbet("lineage orders.AMOUNT").exits_with(0).prints(tree);
    project.rabbet("lineage mixed.n").exits_with(0).prints("Comes from:\n└─ mixed (unknown:");

    let answer: Value = serde_json::from_str(&project.rabbet("lineage app.raw.state -q --output json").stdout).unwrap();
    let reader = &answer["downstream"][0]["branches"][0];
    assert_eq!(
        (&answer["upstream"], &reader["role"], &reader["node"]),
        (&json!([]), &json!("rows"), &json!("model.demo.orders"))
    );
    project.rabbet("lineage orders.amont").exits_with(2).prints("did you mean `amount`?");
    project.rabbet("lineage ordrs.amount").exits_with(2).prints("did you mean `orders`?");
    assert_eq!(project.artifact("run_results.json")["args"]["which"], "build");
}

#[test]
fn a_model_that_does_not_compile_fails_the_docs_only_after_they_are_written() {
    let project = shop(Project::on_duckdb());
    project.rabbet("build").exits_with(0);
    project.rewrite_model("orders", "select {{ 1 + none if execute }} from {{ ref('staged') }}");
    project.rabbet("docs generate").exits_with(2).prints("Compilation Error in model orders");
    let nodes = &project.artifact("column_lineage.json")["nodes"];
    assert_eq!(nodes["model.demo.orders"], json!({"id": null, "amount": null}));
    assert_eq!(nodes["model.demo.large"]["id"], parent("model.demo.orders", "id"));
}

#[test]
fn a_last_run_with_no_reasons_is_still_drawn() {
    let step = r#"{"id": "model.demo.one", "status": "success", "skip_reason": null, "message": "kept", "start": 0, "seconds": 1}"#;
    let run = format!(r#"{{"format": 1, "command": "run", "started_at": "2024-01-31T00:00:00Z", "steps": [{step}]}}"#);
    let project = Project::on_duckdb().with_model("one", "select 1 as n").with_file("target/last_run.json", run);
    project.rabbet("docs generate").exits_with(0);
    assert!(project.read("target/index.html").contains(r#""message":"kept""#));
}

#[test]
fn a_secret_in_a_name_stays_out_in_any_letter_case() {
    let project = Project::on_duckdb().with_model("named", "select {{ var('key') }} from {{ var('key') }}.absent");
    let secret = [("DBT_ENV_SECRET_KEY", "Hidden_Word")];
    project.rabbet_with_env("docs generate --vars '{key: Hidden_Word}'", &secret).exits_with(0);
    assert!(project.read("target/column_lineage.json").contains("absent"));
    for file in ["target/column_lineage.json", "target/index.html"] {
        assert!(!project.read(file).to_lowercase().contains("hidden_word"), "{file}");
    }
}
