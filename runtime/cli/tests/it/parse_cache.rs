//! Commands on a few nodes use the saved parse, and do what they would do without it.

use serde_json::json;

use crate::support::Project;

const USED: &str = "The saved parse is used";

fn parsed(project: Project) -> Project {
    // A file that is newer than this counts as changed.
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.rabbet("parse").exits_with(0);
    project
}

fn chain() -> Project {
    Project::on_duckdb()
        .with_model("a", "{{ config(materialized='ephemeral') }} select 1 as n")
        .with_model("b", "select 2 as n")
        .with_model("c", "select n from {{ ref('a') }}")
}

#[test]
fn an_edited_model_is_built_from_its_new_code_and_its_new_parents() {
    let project = parsed(chain());
    project.rewrite_model("c", "select a.n + b.n as n from {{ ref('a') }} a, {{ ref('b') }} b");
    project.rabbet("--debug run -s +c").exits_with(0).prints("Nodes parsed again: 1").prints("Found 3 models");
    assert_eq!(project.rows("select n from c"), [["3"]]);
    let manifest = project.artifact("manifest.json");
    assert_eq!(manifest["child_map"]["model.demo.b"], json!(["model.demo.c"]));
    assert_eq!(manifest["nodes"]["model.demo.b"]["compiled_code"], "select 2 as n");

    project.rabbet("--debug show --inline \"select n * 7 as n from {{ ref('c') }}\"").prints(USED).prints("21");
    assert_eq!(project.artifact("manifest.json")["nodes"]["model.demo.b"].get("compiled_code"), None);
    project.rewrite_model("b", "select * from {{ ref('c') }}");
    project.rabbet("compile -s b").exits_with(2).prints("Found a cycle");
}

#[test]
fn the_graph_and_every_selector_still_see_the_whole_project() {
    let project = parsed(chain().with_model("d", "select {{ graph.nodes | length if execute }} as n"));
    project.rabbet("--debug compile -s d").exits_with(0).prints(USED).prints("select 4 as n");
    assert_eq!(project.rabbet("ls -q --output name -s config.materialized:ephemeral+").lines(), ["a", "c"]);
}

#[test]
fn a_variable_that_another_node_reads_is_never_stale() {
    let project = parsed(chain().with_model("b", "{{ config(alias=env_var('ALIAS', 'one')) }} select 2 as n"));
    project.rewrite_model("c", "select * from {{ ref('b') }}");
    project.rabbet_with_env("--debug compile -s c", &[("UNREAD", "1")]).prints(USED).prints(".\"one\"");
    project.rabbet_with_env("--debug compile -s c", &[("ALIAS", "two")]).omits(USED).prints(".\"two\"");
    project.rabbet_with_env("--debug compile -s c --vars 'n: 1'", &[("ALIAS", "two")]).omits(USED);
}

#[test]
fn warnings_of_the_saved_parse_are_given_again() {
    let project = parsed(chain().with_file("models/schema.yml", "models: [{name: nowhere}]"));
    project.rabbet("--debug compile -s b").exits_with(0).prints(USED).prints("No model is named `nowhere`");
    project.rabbet("compile -s b --warn-error").exits_with(2);
}

#[test]
fn it_is_not_used_if_the_user_says_so_or_another_program_has_written_the_manifest() {
    let project = parsed(chain());
    project.rabbet("--debug --no-partial-parse ls -s b").exits_with(0).omits(USED);
    project.rabbet("parse").exits_with(0);
    project.write("target/manifest.json", project.read("target/manifest.json").replace("select 2", "select 9"));
    project.rabbet("--debug compile -s b").exits_with(0).omits(USED).prints("select 2");
    project.rabbet("--debug compile -s b").exits_with(0).prints(USED);
}

#[test]
fn a_project_whose_names_hold_a_secret_is_not_saved() {
    let project = chain().with_profile(json!({"schema": "{{ env_var('DBT_ENV_SECRET_SCHEMA') }}"}));
    for command in ["parse", "ls -s b"] {
        project.rabbet_with_env(command, &[("DBT_ENV_SECRET_SCHEMA", "hidden_name")]).exits_with(0);
        assert!(!project.path("target/parse_cache").exists());
    }
}
