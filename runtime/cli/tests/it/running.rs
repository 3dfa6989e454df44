//! `run`, `build` and `retry`: what is built, what is skipped, and what is said of it.

use serde_json::json;

use crate::support::{Project, on_both};

const EPHEMERAL: &str = "{{ config(materialized='ephemeral') }}";

#[test]
fn ephemeral_models_are_inlined_once_each_and_never_built() {
    on_both(|project| {
        let project = project
            .with_model("base", &format!("{EPHEMERAL} select 3 as n -- ends in a comment"))
            .with_model("doubled", &format!("{EPHEMERAL} select n * 2 as n from {{{{ ref('base') }}}}"))
            .with_model(
                "total",
                "with d as (select n from {{ ref('doubled') }}) select d.n + b.n as n from d, {{ ref('base') }} b",
            );
        project.rabbet("run").exits_with(0).prints("PASS=1 WARN=0 ERROR=0 SKIP=0 NO-OP=0 TOTAL=1");
        assert_eq!(project.rows("select n from total"), [["9"]]);
        assert_eq!(project.relation_type("base"), None);
        let ctes = &project.artifact("manifest.json")["nodes"]["model.demo.total"]["extra_ctes"];
        assert_eq!(
            [&ctes[0]["id"], &ctes[1]["id"], &ctes[2]],
            [&json!("model.demo.base"), &json!("model.demo.doubled"), &json!(null)]
        );
    });
}

#[test]
fn a_broken_ephemeral_model_skips_its_children_and_says_why() {
    let project = Project::on_duckdb()
        .with_model("base", &format!("{EPHEMERAL} {{{{ exceptions.raise_compiler_error('no good') if execute }}}}"))
        .with_model("child", "select * from {{ ref('base') }}");
    project.rabbet("run").exits_with(1).prints("Compilation Error in model base").prints("no good");
    assert_eq!(project.statuses(), ["child: skipped"]);
    assert!(project.result("child")["message"].as_str().unwrap().contains("model.demo.base"));
}

#[test]
fn without_python_a_python_model_compiles_and_fails_alone() {
    let project = Project::on_duckdb()
        .with_file("models/fitted.py", "def model(dbt, session):\n    return dbt.ref('plain')\n")
        .with_model("plain", "select 1 as id");
    let absent = [("RABBET_PYTHON", "no-such-python")];
    project.rabbet_with_env("compile", &absent).exits_with(0);
    project.rabbet_with_env("run", &absent).exits_with(1).prints("`no-such-python` cannot run Python models");
    assert_eq!(project.statuses(), ["fitted: error", "plain: success"]);
}

#[test]
fn a_materialization_that_breaks_its_contract_is_told_how() {
    let macros = "{% materialization mute, default %}{% endmaterialization %}
        {% materialization idle, default %}{{ return({'relations': []}) }}{% endmaterialization %}";
    let project = Project::on_duckdb()
        .with_file("macros/kinds.sql", macros)
        .with_model("a", "{{ config(materialized='mute') }} select 1")
        .with_model("b", "{{ config(materialized='idle') }} select 1");
    project
        .rabbet("run")
        .exits_with(1)
        .prints("`mute` did not return its relations")
        .prints("no statement named `main`");
}

#[test]
fn fail_fast_cancels_what_runs_and_starts_nothing_more() {
    let project = Project::on_postgres()
        .with_settings("on-run-end: create table main.ended as select {{ results | length }} as n")
        .with_table_model("slow", "select 1 as n from pg_sleep(600)")
        .with_table_model("broken", "select 1 / (count(*) - 1) as n from pg_sleep(0.5)")
        .with_model("later", "select * from {{ ref('slow') }}");
    project.rabbet("run --fail-fast").exits_with(1).prints("division by zero");
    assert_eq!(project.statuses(), ["broken: error", "demo-on-run-end-0: success", "later: skipped", "slow: error"]);
    assert_eq!(project.rows("select n from ended"), [["3"]]);
}

#[test]
fn retry_runs_what_failed_or_was_skipped_with_the_earlier_flags() {
    let project = Project::on_duckdb()
        .with_table_model("fine", "select 1 as id")
        .with_table_model("flaky", "select id * {{ var('factor', 1) }} as id from main.raw")
        .with_table_model("child", "select * from {{ ref('flaky') }}");
    project.rabbet("retry").exits_with(2).prints("Could not find previous run");
    project.rabbet("build --vars '{factor: 7}'").exits_with(1);
    project.execute("create table raw as select 2 as id");
    project.rabbet("retry").exits_with(0);
    assert_eq!(project.statuses(), ["child: success", "flaky: success"]);
    assert_eq!(project.rows("select id from child"), [["14"]]);
    project.rabbet("retry").exits_with(0).prints("Nothing to do");
}

#[test]
fn a_secret_var_stays_out_of_artifacts_and_is_asked_for_again() {
    let project = Project::on_duckdb()
        .with_table_model("keyed", "select '{{ var('DBT_ENV_SECRET_KEY', '') }}' as k from main.raw");
    project.rabbet("run --vars '{DBT_ENV_SECRET_KEY: hunter2}'").exits_with(1).omits("hunter2");
    for file in ["run_results.json", "manifest.json", "compiled/demo/models/keyed.sql", "run/demo/models/keyed.sql"] {
        assert!(!project.read(&format!("target/{file}")).contains("hunter2"), "{file}");
    }
    project.execute("create table raw as select 1 as id");
    project.rabbet("retry").exits_with(2).prints("give them again with --vars");
    project.rabbet("retry --vars '{DBT_ENV_SECRET_KEY: hunter2}'").exits_with(0);
    assert_eq!(project.rows("select k from keyed"), [["hunter2"]]);
}

#[test]
fn empty_builds_the_columns_and_no_rows() {
    on_both(|project| {
        let project = project
            .with_table_model("base", "select 1 as id")
            .with_table_model("copied", "select * from {{ ref('base') }}");
        project.rabbet("run --empty").exits_with(0);
        assert_eq!(project.rows("select count(id) from copied"), [["0"]]);
    });
}

#[test]
fn sample_keeps_the_window_of_each_input_that_has_an_event_time() {
    on_both(|project| {
        let project = project
            .with_model("visits", "{{ config(event_time='seen_at') }} select * from main.raw")
            .with_model("sites", "select 'shop' as site")
            .with_table_model("joined", "select id, site from {{ ref('visits') }} cross join {{ ref('sites') }}");
        project.execute(
            "create table raw as select * from (values (1, timestamp '2024-01-01 00:00:00'), \
             (2, timestamp '2024-01-02 00:00:00'), (3, cast(now() - interval '1 day' as timestamp))) t (id, seen_at)",
        );
        project.rabbet("run --sample '{start: 2024-01-01, end: 2024-01-02}'").exits_with(0);
        assert_eq!(project.rows("select * from joined"), [["1", "shop"]]);
        project.rabbet("build --sample '3 days'").exits_with(0);
        assert_eq!(project.rows("select * from joined"), [["3", "shop"]]);
    });
}

#[test]
fn a_sql_function_is_built_before_the_model_that_calls_it() {
    let properties =
        "functions: [{name: twice, arguments: [{name: n, data_type: integer}], returns: {data_type: integer}}]";
    on_both(|project| {
        let project = project
            .with_file("functions/twice.sql", "select n * 2")
            .with_file("functions/twice.yml", properties)
            .with_table_model("answer", "select {{ function('twice') }}(21) as n");
        project.rabbet("build").exits_with(0).prints("OK created function main.twice");
        assert_eq!(project.rows("select n from answer"), [["42"]]);
        project.write("functions/twice.sql", "select n * 2 + 1");
        project.rabbet("build --select twice+").exits_with(0);
        assert_eq!(project.rows("select n from answer"), [["43"]]);
    });
}

#[test]
fn an_exposure_is_a_no_op_and_skipped_work_is_counted() {
    let exposure = "exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: [\"ref('log')\"]}]";
    let model = "{{ config(materialized='incremental', skip_merge_on_empty_source=true) }} select 1 as id where false";
    let project = Project::on_duckdb().with_file("models/exposures.yml", exposure).with_model("log", model);
    project.rabbet("build").exits_with(0).omits("Skipped the work");
    project
        .rabbet("build")
        .exits_with(0)
        .prints("Skipped the work of 1 node (empty source: 1)")
        .prints("NO-OP=1 TOTAL=2");
    assert_eq!(project.result("log")["adapter_response"]["skip_reason"], "empty_source");
}

#[test]
fn a_foreign_key_names_the_relation_that_it_refs() {
    let properties = "models:
      - name: parent
        config: {contract: {enforced: true}}
        columns: [{name: id, data_type: int, constraints: [{type: primary_key}]}]
      - name: child
        config: {contract: {enforced: true}}
        columns: [{name: id, data_type: int, constraints: [{type: foreign_key, to: \"ref('parent')\", to_columns: [id]}]}]";
    let project = Project::on_postgres()
        .with_file("models/keys.yml", properties)
        .with_table_model("parent", "select 1 as id")
        .with_table_model("child", "select 2 as id");
    project.rabbet("run").exits_with(1).prints("violates foreign key");
    project.rewrite_model("child", "select 1 as id");
    project.rabbet("run").exits_with(0);
}
