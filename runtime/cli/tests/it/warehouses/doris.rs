//! Doris, on a stand-in, and against its grammar if that is at hand.

use std::env;
use std::process::Command;

use serde_json::{Value, json};

use super::elsewhere::{self, project_on};
use crate::support::Run;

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

/// One test, so that the grammar sees every statement.
#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse doris"]
fn the_stand_in_gives_the_right_rows_and_the_grammar_takes_each_statement() {
    let output = output("doris", &env::var("DORIS_PORT").unwrap());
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
