//! Doris, on a stand-in, and against its grammar if that is at hand.

use std::env;
use std::process::Command;

use serde_json::{Value, json};

use super::elsewhere::{self, project_on, row};
use super::oracle::assert_builds_as_dbt;
use crate::support::Run;
use crate::unchanged::anywhere;

const OTHER_MACROS: &str = "select {{ dbt.listagg('a', \"'-'\", 'order by b desc', 2) }}, {{ dbt.bool_or('a') }},
  {{ dbt.any_value('a') }}, {{ dbt.array_concat(dbt.array_append(dbt.array_construct([1]), 2), dbt.array_construct([])) }},
  {{ dbt.hash('a') }}, {{ dbt.cast_bool_to_text('a') }}, {{ dbt.datediff('a', 'b', 'week') }}, {{ dbt.equals('a', 'b') }},
  {{ dbt.datediff('a', dbt.current_timestamp(), 'quarter') }}, {{ dbt.last_day(dbt.date(2024, 1, 1), 'quarter') }}
  {% for type in [dbt.type_numeric(), dbt.type_timestamp(), dbt.type_int(), dbt.type_bigint(), dbt.type_float(),
                  dbt.type_boolean()] %}, {{ dbt.safe_cast('a', type) }}{% endfor %}
from ({{ dbt.generate_series(3) }}) as series {{ dbt.except() }} select 1";

/// Configs of an incremental model whose statements no case sends, each with a part of that statement.
const OTHER_CONFIGS: [(&str, &str); 7] = [
    ("incremental_strategy='insert_overwrite', overwrite_partitions='*'", "partition (*)"),
    ("incremental_strategy='insert_overwrite', overwrite_partitions=['a', 'b']", "partition (`a`, `b`)"),
    ("partition_by='code', partition_type='auto list'", "auto partition by list"),
    ("partition_by='code', partition_type='list', partition_by_init='partition a values in (\"a\")'", "values in"),
    ("post_hook='{{ get_revoke_sql(this, \"insert\", [\"ann\"]) }}'", "revoke load_priv"),
    ("post_hook='{% do adapter.truncate_relation(this) %}'", "truncate table"),
    ("unique_key='code', post_hook='{% do alter_column_type(this, \"code\", \"varchar(9)\") %}'", "varchar(9) key"),
];

fn output(adapter: &str, port: &str) -> Value {
    json!({
        "type": adapter, "port": port, "username": "rabbet", "password": "password", "schema": "shop", "threads": 2,
        "ssl_mode": "disabled",
    })
}

#[test]
fn a_database_that_repeats_the_schema_is_no_catalog() {
    let mut output = output("doris", "1");
    output["database"] = output["schema"].clone();
    let project = project_on(&output).with_model("orders", "select 1").with_file(
        "models/sources.yml",
        "sources: [{name: raw, tables: [{name: a}]}, {name: far, database: hive, tables: [{name: b}]}]",
    );
    project.rabbet("parse").exits_with(0);
    let manifest = project.artifact("manifest.json");
    let names = [("nodes", "model.demo.orders"), ("sources", "source.demo.raw.a"), ("sources", "source.demo.far.b")]
        .map(|(kind, id)| manifest[kind][id]["relation_name"].clone());
    assert_eq!(names, ["`shop`.`orders`", "`raw`.`a`", "`hive`.`far`.`b`"]);
}

#[test]
fn debug_says_that_the_adapter_has_not_met_its_engine() {
    project_on(&output("velodb", "1")).rabbet("debug").exits_with(1).prints("has not met its real engine");
}

/// Both adapters give a `string` column a size of 256.
fn is_about_a_string(fact: &str) -> bool {
    fact.starts_with("column: shop ")
}

fn stand_in(schema: &str) -> Value {
    let mut output = output("doris", "0");
    (output["port"], output["schema"]) = (env::var("DORIS_PORT").unwrap().parse().unwrap(), json!(schema));
    output
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("doris", stand_in, is_about_a_string);
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn the_oracle_of_the_other_adapter_agrees() {
    assert_builds_as_dbt("apache_doris", |schema| stand_in(&format!("{schema}_apache")), is_about_a_string);
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn stream_load_stores_each_row_once_or_none() {
    let mut output = stand_in("streamed");
    output["stream_load_url"] = json!(format!("http://127.0.0.1:{}", env::var("DORIS_HTTP_PORT").unwrap()));
    let lines: String =
        (1..=12_000).map(|id| format!("{id},{}\n", if id % 2 == 0 { r"it's \ é" } else { "" })).collect();
    let project = project_on(&output).with_settings("seeds: {+column_types: {id: bigint}}");
    let load = |last_line: &str| {
        project.write("seeds/big.csv", format!("id,word\n{lines}{last_line}\n"));
        project.rabbet("seed")
    };
    load("0,answer is lost").exits_with(0);
    load("seven,words").exits_with(1).prints("Stream Load failed");
    let held = row(&project, "select count(*) as n, count(word) as words, max(word) as word from {{ ref('big') }}");
    assert_eq!(held, json!({"n": 12_001, "words": 6001, "word": r"it's \ é"}));
    assert!(!std::fs::read_to_string(env::var("DORIS_LOG").unwrap()).unwrap().contains("insert into `streamed`"));
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn the_clock_and_a_merge_with_no_key_get_a_warning_where_dbt_differs() {
    let model = "{{ config(materialized='incremental', incremental_strategy='merge') }} select {{ dbt.current_timestamp() }} as t";
    let run = |zone: &str| {
        let mut output = stand_in("warned");
        output["session_sql"] = json!(format!("set time_zone = '{zone}'"));
        project_on(&output).with_model("stamped", model).rabbet("run").exits_with(0)
    };
    run("+00:00").omits("local time").omits("only appends");
    run("+08:00").prints("local time").prints("only appends");
}

#[test]
fn stream_load_never_sends_in_the_clear_what_the_profile_wants_encrypted() {
    let mut output = output("doris", "1");
    (output["ssl_mode"], output["stream_load_url"]) = (json!("required"), json!("http://127.0.0.1:1"));
    project_on(&output).rabbet("debug").prints("its `stream_load_url` has none");
}

/// One test, so that the grammar sees every statement.
#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn the_stand_in_gives_the_right_rows_and_the_grammar_takes_each_statement() {
    let output = stand_in("shop");
    project_on(&output).rabbet("adapter test --exclude macros").exits_with(0);
    elsewhere::passes_own_cases(&output, "doris");
    elsewhere::is_target_and_origin_of_extracts(&output);

    if let Some(grammar) = env::var_os("DORIS_GRAMMAR") {
        // MariaDB lacks their functions, but their statements reach the log.
        project_on(&output).rabbet("adapter test --select macros");
        let project = project_on(&output).with_model("others", OTHER_MACROS);
        for (number, (config, _)) in OTHER_CONFIGS.iter().enumerate() {
            let model = format!("{{{{ config(materialized='incremental', {config}) }}}} select 'a' as code");
            project.write(&format!("models/other_{number}.sql"), model);
        }
        for command in ["run", "run", "docs generate"] {
            project.rabbet(command);
        }
        let log = env::var("DORIS_LOG").unwrap();
        let sent = std::fs::read_to_string(&log).unwrap();
        OTHER_CONFIGS.iter().for_each(|(_, part)| assert!(sent.contains(part), "{part}"));

        let mut check = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/check-doris-grammar"));
        Run::of(check.arg(grammar).arg(log)).exits_with(0);
    }
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn skipping_equals_a_full_run() {
    anywhere::skipping_equals_a_full_run(&stand_in, 4, "");
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn skipping_clones_in_a_slim_run() {
    anywhere::a_slim_run_clones(&stand_in);
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn skipping_stops_at_a_policy() {
    let policy = "create row policy own_rows on #raw as restrictive to rabbet using (id = 1)";
    anywhere::always_runs_over(&stand_in, policy, "a row policy filters it");
}
