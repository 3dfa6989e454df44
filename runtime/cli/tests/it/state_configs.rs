//! `state:modified` on configs that hold Jinja, and the method `selector:`.

use crate::support::Project;

fn listed(project: &Project, arguments: &str, variables: &[(&str, &str)]) -> String {
    let run = project.rabbet_with_env(&format!("ls --quiet --output name {arguments}"), variables).exits_with(0);
    run.lines().join(" ")
}

#[test]
fn a_config_is_compared_as_written_also_with_a_state_that_holds_it_rendered() {
    let model = "{{ config(materialized=env_var('KIND'), alias='in_' ~ env_var('KIND'), post_hook=after_commit('select 1')) }}\
                 {{ config(meta={'a': 1}) }} select 1 as id";
    let project = Project::on_duckdb()
        .with_model("in_code", model)
        .with_model("in_yaml", "select 1 as id")
        .with_file("models/m.yml", "models: [{name: in_yaml, config: {materialized: \"{{ env_var('KIND') }}\"}}]")
        .with_file("seeds/s.csv", "id\r\n1\r\n")
        .with_settings("flags: {state_modified_compare_more_unrendered_values: false}");
    let (table, view) = ([("KIND", "table")], [("KIND", "view")]);
    project.rabbet_with_env("parse --target-path rendered", &table).exits_with(0);
    let project = project.with_settings("").with_file("seeds/s.csv", "id\n1\n");
    project.rabbet_with_env("parse --target-path written", &table).exits_with(0);

    assert_eq!(listed(&project, "-s state:modified --state written", &view), "");
    assert_eq!(listed(&project, "-s state:modified --state rendered", &table), "");
    assert_eq!(listed(&project, "-s state:modified --state rendered", &view), "in_code in_yaml");
    project.write("models/m.yml", "models: [{name: in_yaml, config: {materialized: table}}]");
    assert_eq!(listed(&project, "-s state:modified --state written", &table), "in_yaml");
}

#[test]
fn a_selector_mixes_with_other_methods_and_operators() {
    let selectors = "selectors: [{name: both, definition: {union: ['selector:night*', c]}}, \
                     {name: nightly, definition: 'tag:night'}, {name: circle, definition: 'selector:circle'}]";
    let project = Project::on_duckdb()
        .with_file("selectors.yml", selectors)
        .with_model("a", "{{ config(tags='night') }} select 1 as id")
        .with_model("b", "select * from {{ ref('a') }}")
        .with_model("c", "select 1 as id");
    assert_eq!(listed(&project, "-s selector:nightly+", &[]), "a b");
    assert_eq!(listed(&project, "--selector both", &[]), "a c");
    assert_eq!(listed(&project, "-s selector:both --exclude selector:nightly", &[]), "c");
    project.rabbet("ls -s selector:circle").exits_with(2).prints("circle -> circle");
    project.rabbet("ls -s selector:nightlx").exits_with(2).prints("did you mean `nightly`");
}

#[test]
fn a_config_that_a_tests_macro_adds_is_not_among_those_written() {
    let test = "{% test few(model) %}{{ config(fail_calc='count(*) - 1') }} select * from {{ model }}{% endtest %}";
    let project = Project::on_duckdb()
        .with_file("macros/few.sql", test)
        .with_model("a", "select 1 as id")
        .with_file("models/a.yml", "models: [{name: a, data_tests: [{few: {config: {severity: warn}}}]}]");
    let shown =
        project.rabbet("ls --quiet -s test_name:few --output json --output-keys unrendered_config").exits_with(0);
    shown.prints("severity").omits("fail_calc");
    project.rabbet("build").exits_with(0).prints("WARN=0");
}

#[test]
fn a_state_may_hold_nodes_of_a_type_that_only_a_later_dbt_has() {
    let project = Project::on_duckdb().with_model("orders", "select 1 as id");
    project.rabbet("parse").exits_with(0);
    let mut manifest = project.artifact("manifest.json");
    let check = serde_json::json!({"resource_type": "check", "unique_id": "check.demo.has_owner", "config": 7});
    manifest["disabled"]["check.demo.off"] = serde_json::json!([check]);
    manifest["nodes"]["check.demo.has_owner"] = check;
    project.write("state/manifest.json", manifest.to_string());
    assert_eq!(listed(&project, "-s state:unmodified --state state", &[]), "orders");
}
