//! Data tests, unit tests and source freshness.

use crate::support::{Project, on_both};

fn with_three_bad_rows(project: Project, name: &str, config: &str) -> Project {
    let sql = format!("{{{{ config({config}) }}}} select * from (values (1), (2), (3)) t (n)");
    project.with_file(&format!("tests/{name}.sql"), sql)
}

#[test]
fn a_tests_status_follows_its_severity_and_thresholds() {
    let tests = [
        ("strict", ""),
        ("mild", "severity='warn'"),
        ("between", "error_if='> 3', warn_if='> 1'"),
        ("tolerant", "error_if='> 3', warn_if='> 3'"),
        ("summed", "fail_calc='sum(n)', error_if='> 5'"),
    ];
    on_both(|project| {
        let project = tests.iter().fold(project, |project, (name, config)| with_three_bad_rows(project, name, config));
        project.rabbet("test").exits_with(1).prints("FAIL 6 summed").prints("Got 3 results, configured to warn if > 1");
        assert_eq!(
            project.statuses(),
            ["between: warn", "mild: warn", "strict: fail", "summed: fail", "tolerant: pass"]
        );
        project.rabbet("test --select mild").exits_with(0);
        project.rabbet("test --select mild --warn-error").exits_with(1);
    });
}

#[test]
fn stored_failures_land_in_a_schema_made_for_them() {
    on_both(|project| {
        let project = with_three_bad_rows(project, "strict", "");
        project.rabbet("test --store-failures").exits_with(1).prints("See test failures");
        let relation = project.result("strict")["relation_name"].as_str().unwrap().to_owned();
        assert_eq!(project.rows(&format!("select count(*) from {relation}")), [["3"]]);
    });
}

const UNIT_TEST: &str = "
sources: [{name: shop, schema: main, tables: [{name: rates}]}]
unit_tests:
  - name: converts
    model: totals
    overrides: {macros: {is_incremental: true}, vars: {fee: 1}}
    given:
      - {input: ref('orders'), rows: [{id: 1, amount: 5}, {id: 2, amount: 10}, {id: 3}]}
      - {input: \"source('shop', 'rates')\", format: csv, rows: \"rate\\n1.5\"}
      - {input: this, format: sql, rows: select 1 as id}
    expect:
      rows: [{id: 3, total: null}, {id: 2, total: 16}]
";

#[test]
fn a_unit_test_runs_on_its_fixtures_and_holds_back_its_model() {
    let totals = |fee: &str| {
        format!(
            "{{{{ config(materialized='incremental') }}}}
            select id, amount * rate {fee} as total from {{{{ ref('orders') }}}} cross join {{{{ source('shop', 'rates') }}}}
            {{% if is_incremental() %}} where id > (select max(id) from {{{{ this }}}}) {{% endif %}}"
        )
    };
    on_both(|project| {
        let project = project
            .with_file("models/checks.yml", UNIT_TEST)
            .with_model("orders", "select 9 as id, 100 as amount")
            .with_model("totals", &totals("+ {{ var('fee', 0) }}"));
        project.execute("create table rates as select cast(2 as decimal(4, 2)) as rate");
        project.rabbet("build").exits_with(0).prints("PASS totals::converts");
        assert_eq!(project.rows("select id from totals"), [["9"]]);

        project.write("models/totals.sql", totals(""));
        project.rabbet("build").exits_with(1).prints("actual differs from expected").prints("16→15");
        assert_eq!(project.statuses(), ["orders: success", "totals.converts: fail", "totals: skipped"]);
    });
}

const SOURCES: &str = "
sources:
  - name: shop
    schema: main
    config:
      loaded_at_field: loaded_at
      freshness: {warn_after: {count: 1, period: day}, error_after: {count: 5, period: day}}
    tables:
      - {name: fresh, identifier: loads}
      - {name: aging, identifier: loads, config: {freshness: {filter: age = 3}}}
      - {name: stale, identifier: loads, config: {loaded_at_query: 'select min(loaded_at) from {{ this }}'}}
      - {name: vacant, identifier: loads, config: {freshness: {filter: age < 0}}}
      - {name: missing}
      - {name: unwatched, config: {freshness: null}}
";

#[test]
fn each_source_is_judged_by_the_age_of_its_newest_row() {
    on_both(|project| {
        let project = project.with_file("models/sources.yml", SOURCES);
        project.execute(
            "create table loads as select age, now() - age * interval '1 day' as loaded_at from (values (0), (3), (9)) t (age)",
        );
        project.rabbet("source freshness").exits_with(1).prints("ERROR STALE freshness of shop.stale");
        let artifact = project.artifact("sources.json");
        let mut results = artifact["results"].as_array().unwrap().clone();
        results.sort_by_key(|result| result["unique_id"].to_string());
        let statuses: Vec<_> = results.iter().map(|result| result["status"].as_str().unwrap()).collect();
        assert_eq!(statuses, ["warn", "pass", "runtime error", "error", "error"]);
        assert_eq!((results[0]["max_loaded_at_time_ago_in_s"].as_f64().unwrap() / 86_400.0).round(), 3.0);
        project.rabbet("source freshness --select source:shop.aging").exits_with(0);
    });
}

#[test]
fn accepted_values_stay_text_and_may_be_escaped_as_for_dbt() {
    for project in [Project::on_duckdb(), Project::on_postgres(), Project::on_mysql()] {
        let properties = |values: &[&str]| {
            let test = serde_json::json!({"accepted_values": {"arguments": {"values": values}}});
            serde_json::json!({"seeds": [{"name": "words", "columns": [{"name": "word", "data_tests": [test]}]}]})
                .to_string()
        };
        let project = project
            .with_file("seeds/words.csv", "word\nit's\no'clock\nC:\\\n'quoted'\n")
            .with_file("seeds/words.yml", properties(&["it's", "o''clock", "C:\\", "'quoted'"]));
        project.rabbet("build").exits_with(0).prints("PASS=2");
        project.write("seeds/words.yml", properties(&["x') and ('a' = 'b"]));
        project.rabbet("test").exits_with(1).prints("Got 4 results");
    }
}
