//! Clones of the deferred target's tables.

use serde_json::json;

use super::*;

const SLIM: &str = "build --skip-unchanged --defer --state prod --select state:modified+";

fn in_schemas_of(project: &Project) -> impl Fn(&str) -> Value + Sync {
    let output = project.database().output();
    move |schema| {
        let mut output = output.clone();
        output["schema"] = json!(schema);
        output
    }
}

#[test]
fn a_slim_run_clones_on_duckdb() {
    anywhere::a_slim_run_clones(&in_schemas_of(&Project::on_duckdb()));
}

#[test]
fn a_slim_run_clones_on_postgres() {
    anywhere::a_slim_run_clones(&in_schemas_of(&Project::on_postgres()));
}

/// Built in `main`, and then aimed at the schema `ci`.
fn deferring(project: Project, models: &[(&str, &str)]) -> Project {
    let project = with_models(with_sources(project, &[]), models);
    ran(&project);
    project.write("prod/manifest.json", project.read("target/manifest.json"));
    project.with_profile(json!({"schema": "ci"}))
}

fn reasons(project: &Project, names: &[&str]) -> Value {
    names.iter().map(|name| project.result(name)["adapter_response"]["skip_reason"].clone()).collect()
}

#[test]
fn only_the_children_that_read_what_changed_are_built() {
    let models = [
        ("orders", "select id, amount from @raw"),
        ("ids", "select id from #orders"),
        ("amounts", "select amount from #orders"),
        ("named", "select id, '{{ this }}' as home from #orders"),
    ];
    for project in [Project::on_duckdb(), Project::on_postgres()] {
        let project =
            with_models(deferring(project, &models), &[("orders", "select id, amount + 1 as amount from @raw")]);
        project.rabbet(SLIM).exits_with(0);
        assert_eq!(reasons(&project, &["orders", "ids", "amounts", "named"]), json!([null, "cloned", null, null]));
        assert_eq!(project.rows("select id, amount from ci.ids, ci.amounts"), [["1", "11"]]);
        assert!(ran(&project).is_empty());
    }
}

#[test]
fn nothing_is_cloned_that_production_no_longer_holds_as_its_record_says() {
    let models = [
        ("fed", "select * from @raw"),
        ("tampered", "select 1 as id"),
        ("drawn", "select random() as n"),
        ("kept", "select 2 as id"),
    ];
    let project = deferring(Project::on_duckdb(), &models);
    project.execute("insert into main.raw values (2, 20); update main.tampered set id = 5");
    let deferred = "build --skip-unchanged --defer --state prod";
    project.rabbet("plan --defer --state prod --select kept").exits_with(0).prints("cloned");
    project.rabbet(deferred).exits_with(0).prints("cloned from main.kept");
    assert_eq!(reasons(&project, &["fed", "tampered", "drawn", "kept"]), json!([null, null, null, "cloned"]));
    project.rabbet(&format!("{deferred} --full-refresh")).exits_with(0).omits("cloned");
    project.execute("drop table ci.kept");
    project.rabbet("build --defer --state prod").exits_with(0).omits("cloned");
}

#[test]
fn a_clone_never_takes_the_place_of_this_targets_own_history() {
    let log = "{{ config(materialized='incremental', incremental_strategy='append') }} select id from @raw";
    let project = deferring(Project::on_duckdb(), &[("log", log)]);
    project.execute("create schema ci; create table ci.log as select 7 as id");
    project.rabbet("build --skip-unchanged --defer --state prod").exits_with(0).omits("clone");
    assert_eq!(project.rows("select id from ci.log order by id"), [["1"], ["7"]]);
}

#[test]
fn a_node_is_built_if_the_warehouse_refuses_its_clone() {
    let refusal = "{% macro duckdb__can_clone_table() %}{% do return(true) %}{% endmacro %}";
    let project = deferring(Project::on_duckdb().with_file("macros/own.sql", refusal), &[("kept", "select 2 as id")]);
    project.rabbet("build --skip-unchanged --defer --state prod").exits_with(0).prints("could not be cloned");
    assert_eq!(project.rows("select id from ci.kept"), [["2"]]);
}
