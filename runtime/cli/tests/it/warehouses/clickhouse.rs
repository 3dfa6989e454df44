//! ClickHouse, on its own engine.

use serde_json::{Value, json};

use super::elsewhere::{self, project_on, row};
use super::oracle::assert_builds_as_dbt;
use crate::unchanged::anywhere;

fn output(schema: &str) -> Value {
    let port: u16 = std::env::var("CLICKHOUSE_PORT").unwrap().parse().unwrap();
    json!({"type": "clickhouse", "host": "127.0.0.1", "port": port, "password": "secret", "schema": schema, "threads": 2})
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn the_conformance_suite_passes() {
    project_on(&output("default")).rabbet("adapter test").exits_with(0);
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn the_dialects_own_cases_pass() {
    elsewhere::passes_own_cases(&output("default"), "clickhouse");
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn it_is_the_target_and_the_origin_of_extracts() {
    elsewhere::is_target_and_origin_of_extracts(&output("extracts"));
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn runs_on_one_machine_take_turns() {
    elsewhere::runs_on_one_machine_take_turns(&output("turns"));
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn a_big_seed_loads_whole_into_a_database_that_did_not_exist() {
    let rows: String = (1..=20_000).map(|id| format!("{id},{}\n", "x".repeat(id % 200))).collect();
    let project = project_on(&output("big")).with_file("seeds/wide.csv", format!("id,word\n{rows}"));
    project.rabbet("seed").exits_with(0);
    let found =
        row(&project, "select sum(id) as ids, countIf(word != '') as words, sum(length(word)) as letters from wide");
    assert_eq!(found, json!({"ids": 200_010_000, "words": 19_900, "letters": 1_990_000}));
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn with_lightweight_deletes_a_keyed_model_changes_its_table_in_place() {
    let mut output = output("in_place");
    output["use_lw_deletes"] = json!(true);
    let config = "materialized='incremental', incremental_strategy='auto', unique_key='id'";
    let model = format!("{{{{ config({config}) }}}} select 1 as id, {{{{ 2 if is_incremental() else 1 }}}} as version");
    let project = project_on(&output).with_model("keyed", &model);
    let identity = "select uuid from system.tables where database = 'in_place' and name = 'keyed'";
    project.rabbet("run --full-refresh").exits_with(0);
    let before = row(&project, identity);
    project.rabbet("run").exits_with(0);
    assert_eq!(row(&project, identity), before);
    assert_eq!(row(&project, "select sum(version) as versions from keyed"), json!({"versions": 2}));
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("clickhouse", on_cluster, |_| false);
}

fn on_cluster(schema: &str) -> Value {
    let mut output = output(schema);
    (output["cluster"], output["use_lw_deletes"]) = (json!("solo"), json!(true));
    output
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn a_distributed_model_keeps_its_rows_until_it_has_new_ones() {
    let mut profile = on_cluster("spread");
    profile["local_db_prefix"] = json!("shards");
    let model = |config: &str, value: &str| {
        format!(
            "{{{{ config(materialized={config}) }}}} select {value} as id, toInt8({{{{ is_incremental() | int }}}}) as run"
        )
    };
    let project = project_on(&profile).with_model("kept", &model("'incremental'", "1"));
    let run = |config: &str, value: &str, command: &str| {
        project.rewrite_model("kept", &model(config, value));
        project.rabbet(command)
    };
    let held = || row(&project, "select count() as n, sum(id) as ids, sum(run) as runs from kept");
    project.rabbet("run").exits_with(0);
    run("'distributed_incremental'", "2", "run").exits_with(1).prints("was not built as a distributed model");
    run("'distributed_incremental'", "2", "run --full-refresh").exits_with(0);
    run("'distributed_incremental', unique_key='id', incremental_strategy='legacy'", "3", "run").exits_with(0);
    run("'distributed_incremental', incremental_strategy='auto'", "3", "run").exits_with(1).prints("not supported");
    run("'distributed_table'", "throwIf(randConstant() >= 0, 'no rows today')", "run").exits_with(1);
    assert_eq!(held(), json!({"n": 2, "ids": 5, "runs": 1}));
    run("'distributed_table'", "7", "run").exits_with(0);
    assert_eq!(held(), json!({"n": 1, "ids": 7, "runs": 0}));
    let tables = "select arrayStringConcat(arraySort(groupArray(database || '.' || name)), ' ') as names \
                  from system.tables where database like '%spread'";
    assert_eq!(row(&project, tables), json!({"names": "shards_spread.kept_local spread.kept"}));

    let alone = project_on(&output("spread")).with_model("kept", &model("'distributed_table'", "1"));
    alone.rabbet("run").exits_with(1).prints("needs a `cluster`");
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn a_models_query_settings_hold_for_each_batch() {
    let config = "materialized='incremental', unique_key='n', incremental_strategy='delete+insert', partition_by='n', \
                  query_settings={'max_partitions_per_insert_block': 200}";
    let model =
        format!("{{{{ config({config}) }}}} select number as n from numbers({{{{ 102 if is_incremental() else 1 }}}})");
    let project = project_on(&output("many_parts")).with_model("parted", &model);
    for _ in 0..2 {
        project.rabbet("run").exits_with(0);
    }
    assert_eq!(row(&project, "select count() as n from parted"), json!({"n": 102}));
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn skipping_equals_a_full_run() {
    anywhere::skipping_equals_a_full_run(&output, 4, "");
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn skipping_clones_in_a_slim_run() {
    anywhere::a_slim_run_clones(&output);
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn skipping_stops_at_an_alias_column() {
    let column = "alter table #raw add column seen_at DateTime alias now()";
    anywhere::always_runs_over(&output, column, "a column is computed when it is read");
}

#[test]
#[ignore = "needs ClickHouse: scripts/test-warehouse clickhouse"]
fn skipping_stops_at_a_policy() {
    let project = project_on(&output("filtered"))
        .with_file("seeds/raw.csv", "id\n1\n")
        .with_table_model("reader", "select id from {{ ref('raw') }}");
    project.rabbet("build --skip-unchanged").exits_with(0);
    project.rabbet("plan --select reader").exits_with(0).prints("it has a row policy");
}
