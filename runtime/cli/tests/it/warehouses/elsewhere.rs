//! Checks that any warehouse with no transactions must pass, on a project whose database only rabbet reaches.

use serde_json::{Value, json};

use crate::background::{finish, start};
use crate::extracts::fresh;
use crate::support::Project;

pub fn project_on(output: &Value) -> Project {
    let profiles = json!({"demo": {"target": "dev", "outputs": {"dev": output}}});
    Project::on_duckdb().with_file("profiles.yml", profiles.to_string())
}

pub fn passes_own_cases(output: &Value, name: &str) {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
    project_on(output).rabbet(&format!("adapter test --cases '{cases}' --select {name}")).exits_with(0);
}

/// The first row of a query, which is Jinja.
#[track_caller]
pub fn row(project: &Project, sql: &str) -> Value {
    let shown = project.rabbet(&format!("show --quiet --output json --inline \"{sql}\"")).exits_with(0).stdout;
    serde_json::from_str::<Value>(&shown).unwrap()["show"][0].clone()
}

/// Copies a table of DuckDB's into the warehouse, builds on it there, and copies that back.
pub fn is_target_and_origin_of_extracts(output: &Value) {
    // With no change tokens, each run copies.
    let unchanged = |table| if output["type"] == "redshift" { vec![] } else { vec![table] };
    let home = Project::on_duckdb();
    home.execute(
        r"create table items as select * from (values
          (1, 'it''s \ é' || chr(10), 12345678901234567890.12::decimal(30, 2), date '1950-01-02', true), (2, null, null, null, null)
        ) as rows (id, word, price, sold_on, is_open)",
    );
    let source = |schema: &Value, table: &str| {
        let config = json!({"extract": {"connection": "origin", "refresh": "on_change"}});
        json!({"sources": [{"name": "app", "schema": schema, "config": config, "tables": [{"name": table}]}]})
            .to_string()
    };
    let outputs = |output: &Value| json!({"target": "dev", "outputs": {"dev": output}});
    let profiles = json!({"demo": outputs(output), "origin": outputs(&home.database().output())});
    let away = project_on(output)
        .with_file("profiles.yml", profiles.to_string())
        .with_file("models/app.yml", source(&json!("main"), "items"))
        .with_table_model("kept", "select * from {{ source('app', 'items') }}");
    away.rabbet("run").exits_with(0);
    away.rabbet("run").exits_with(0);
    assert_eq!(fresh(&away), unchanged("items"));

    let home = home.with_origin(output.clone()).with_file("models/app.yml", source(&output["schema"], "kept"));
    home.rabbet("extract").exits_with(0);
    let compared = "select id, word, price::decimal(38, 9), sold_on, is_open::boolean from";
    assert_eq!(
        home.rows(&format!("{compared} origin_ext.app__kept order by id")),
        home.rows(&format!("{compared} items"))
    );
    home.rabbet("extract").exits_with(0);
    assert_eq!(fresh(&home), unchanged("kept"));

    away.write(
        "macros/add.sql",
        "{% macro add() %}{% do run_query('insert into ' ~ ref('kept') ~ ' (id) values (3)') %}{% endmacro %}",
    );
    away.rabbet("run-operation add").exits_with(0);
    home.rabbet("extract").exits_with(0);
    assert_eq!(home.rows("select count(*) from origin_ext.app__kept"), [["3"]]);
}

/// Loads more rows than one statement takes. A fall-back to inserts would warn.
pub fn loads_a_big_seed(output: &Value) {
    let line = |id: u32| format!("{id},{},2024-02-29\n", if id.is_multiple_of(3) { "" } else { r"it's \ é" });
    let seed = "id,word,sold_on\n".to_owned() + &(1..=12_000).map(line).collect::<String>();
    let project = project_on(output).with_file("seeds/many.csv", seed);
    project.rabbet("seed").exits_with(0).omits("slower inserts");
    let summary = row(
        &project,
        "select cast(sum(id) as bigint) as a, count(word) as b, max(word) as c, min(sold_on) as d from {{ ref('many') }}",
    );
    let cells: Vec<_> = summary.as_object().unwrap().values().collect();
    assert_eq!(json!(cells), json!([72_006_000, 8000, r"it's \ é", "2024-02-29"]));
}

/// Four runs make the first build at once, and then four more a later one. Each adds the next number.
pub fn runs_on_one_machine_take_turns(output: &Value) {
    let next = "{{ run_query('select max(n) from ' ~ this)[0][0] if is_incremental() else 0 }} + 1";
    let config = "materialized='incremental', incremental_strategy='append'";
    let project = project_on(output).with_model("counted", &format!("{{{{ config({config}) }}}} select {next} as n"));
    for _ in 0..2 {
        let runs: Vec<_> = (0..4).map(|run| start(&project, &format!("run --target-path target/{run}"))).collect();
        runs.into_iter().map(finish).collect::<Vec<_>>().into_iter().for_each(|run| _ = run.exits_with(0));
    }
    let found = row(&project, "select count(*) as runs, max(n) as highest from {{ ref('counted') }}");
    assert_eq!(found.as_object().unwrap().values().collect::<Vec<_>>(), [8, 8]);
}
