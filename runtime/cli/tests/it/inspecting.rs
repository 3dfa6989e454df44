//! The commands that build nothing: `compile`, `show`, `ls`, `docs generate`, `run-operation`, `debug` and `clean`.

use serde_json::{Value, json};

use crate::support::{Project, on_both};

fn without_a_server() -> Project {
    let project = Project::on_duckdb();
    let unreachable = project.path("no/such/folder/demo.duckdb");
    project.with_profile(json!({"path": unreachable}))
}

#[test]
fn compile_connects_only_for_a_node_that_asks() {
    let project = without_a_server()
        .with_model("base", "select {{ 1 + 1 }} as id")
        .with_model("curious", "select {{ run_query('select 1').rows[0][0] if execute }}");
    project.rabbet("compile --select base").exits_with(0).prints("Compiled node 'base' is:\nselect 2 as id");
    assert_eq!(project.read("target/compiled/demo/models/base.sql"), "select 2 as id");
    let inline = project.rabbet("compile --quiet --inline \"from {{ ref('base') }}\"").exits_with(0);
    assert_eq!(inline.lines(), [r#"from "demo"."main"."base""#]);
    assert_eq!(project.artifact("manifest.json")["nodes"].as_object().unwrap().len(), 2);
    project.rabbet("compile").exits_with(2).prints("in model curious");
}

#[test]
fn show_prints_rows_and_builds_nothing() {
    on_both(|project| {
        let project = project
            .with_model("numbers", "select n from generate_series(1, 9) t (n) order by n")
            .with_file("seeds/pets.csv", "name\ncat\ndog\n");
        let shown = |flags: &str| {
            let run = project.rabbet(&format!("show --quiet --output json {flags}")).exits_with(0);
            serde_json::from_str::<Value>(&run.stdout).unwrap()
        };
        assert_eq!(shown("--select numbers --limit 2"), json!({"node": "numbers", "show": [{"n": 1}, {"n": 2}]}));
        assert_eq!(shown("--select numbers --limit -1")["show"].as_array().unwrap().len(), 9);
        assert_eq!(shown("--select pets --limit 1")["show"], json!([{"name": "cat"}]));
        assert_eq!(shown("--inline 'select {{ 6 * 7 }} as n'"), json!({"show": [{"n": 42}]}));
        assert_eq!(shown("--inline-direct 'values (1), (2)' --limit 1")["show"].as_array().unwrap().len(), 1);
        project.rabbet("show --select pets").exits_with(0).prints("| cat");
        assert_eq!([project.relation_type("numbers"), project.relation_type("pets")], [None, None]);
        project.rabbet("show").exits_with(2).prints("--select or --inline");
    });
}

#[test]
fn ls_prints_each_form() {
    let project = without_a_server()
        .with_table_model("marts/orders", "select 1")
        .with_file("models/sources.yml", "sources: [{name: shop, tables: [{name: sales}]}]");
    let listed = |flags: &str| project.rabbet(&format!("ls --quiet {flags}")).exits_with(0).stdout;
    assert_eq!(listed(""), "demo.marts.orders\nsource:demo.shop.sales\n");
    assert_eq!(listed("--output name --resource-type source"), "shop.sales\n");
    assert_eq!(listed("--output path --models orders"), "models/marts/orders.sql\n");
    let json = listed("--output json --select orders --output-keys name config.materialized");
    assert_eq!(json, "{\"name\": \"orders\", \"config.materialized\": \"table\"}\n");
}

#[test]
fn the_catalog_lists_what_is_built_and_assets_are_copied() {
    on_both(|project| {
        let project = project
            .with_settings("asset-paths: [assets]")
            .with_file("assets/logo/small.txt", "logo")
            .with_file("models/sources.yml", "sources: [{name: shop, schema: main, tables: [{name: raw}]}]")
            .with_model("built", "select 1 as id, 2 as amount")
            .with_model("unbuilt", "select 1 as id");
        project.execute("create table raw (id integer)");
        project.rabbet("run --select built").exits_with(0);
        project.rabbet("docs generate").exits_with(0);
        let catalog = project.artifact("catalog.json");
        assert_eq!(catalog["nodes"].as_object().unwrap().keys().collect::<Vec<_>>(), ["model.demo.built"]);
        assert_eq!(catalog["nodes"]["model.demo.built"]["columns"]["amount"]["index"], 2);
        assert_eq!(catalog["sources"]["source.demo.shop.raw"]["metadata"]["type"], "BASE TABLE");
        assert_eq!(project.read("target/assets/logo/small.txt"), "logo");
    });
}

#[test]
fn an_operation_takes_arguments_and_reports_its_failure() {
    let note =
        "{% macro note(text) %}{% do run_query('create table main.notes as select ' ~ text ~ ' as n') %}{% endmacro %}";
    on_both(|project| {
        let project = project.with_file("macros/note.sql", note);
        project.rabbet("run-operation demo.note --args '{text: 5}'").exits_with(0);
        assert_eq!(project.rows("select n from notes"), [["5"]]);
        project.rabbet("run-operation note --args '{text: 6}'").exits_with(1).prints("already exists");
        assert_eq!(project.statuses(), ["note: error"]);
        project.execute("drop table notes");
        project.rabbet("retry").exits_with(0);
        assert_eq!(project.rows("select n from notes"), [["6"]]);
        project.rabbet("run-operation ntoe").exits_with(2).prints("did you mean `note`?");
    });
}

#[test]
fn debug_checks_the_connection_and_shows_how_to_keep_a_header_under_dbt() {
    let project = Project::on_postgres().with_model("events", "-- @materialized: table\nselect 1 as id");
    let line = r#"models/events.sql: {{ config(materialized="table") }}"#;
    project.rabbet("debug").exits_with(0).prints("All checks passed!").prints(line).omits("password");
    without_a_server().rabbet("debug").exits_with(1).prints("Connection test: [ERROR]").prints("1 check failed");
}

#[test]
fn clean_removes_its_targets_but_no_source_and_nothing_outside() {
    let project = Project::on_duckdb()
        .with_file("kept/file.txt", "")
        .with_file("inner/sql/models/a.sql", "")
        .with_file("inner/sql/models/marts/b.sql", "")
        .with_file("inner/.git/HEAD", "")
        .with_file("inner/packages.yml", "")
        .with_file("inner/target/old.json", "");
    let clean = |targets: &str| {
        let settings = format!("name: demo\nmodel-paths: [sql/models]\nclean-targets: [{targets}]");
        project.write("inner/dbt_project.yml", settings);
        project.rabbet("clean --project-dir inner")
    };
    let sources = ["sql", ".", "sql/models/marts", "sql/models/a.sql", "packages.yml", ".git", ".git/HEAD"];
    for refused in ["../kept", "target/../../kept"].into_iter().chain(sources) {
        clean(&format!("target, {refused}")).exits_with(2).prints("will not clean");
    }
    assert!(project.path("inner/target/old.json").exists());
    clean("target, absent").exits_with(0);
    assert!(!project.path("inner/target").exists());
    assert!(project.path("kept/file.txt").exists() && project.path("inner/sql/models/a.sql").exists());
}
