//! Snowflake: rows on a stand-in, and what a run sends on a scripted server.

mod sign_in;

use serde_json::{Value, json};

use super::elsewhere::{is_target_and_origin_of_extracts, loads_a_big_seed, passes_own_cases, project_on, row};
use super::oracle::{assert_builds_as_dbt, journal};
use super::python_jobs::assert_runs_python_as_dbt;
use crate::support::Project;
use crate::unchanged::anywhere;
use rabbet_test_support::http_server::{Answer, HttpServer};

/// The stand-in's own bookkeeping breaks on an apostrophe in a name.
const BEYOND_THE_STAND_IN: &str = "quoting/odd-characters";

fn output(port: &str) -> Value {
    json!({
        "type": "snowflake", "account": "acme", "user": "ann", "password": "hunter2", "database": "shop",
        "schema": "sales", "host": "127.0.0.1", "port": port.parse::<u16>().unwrap(), "protocol": "http", "threads": 2,
    })
}

fn stand_in() -> Value {
    output(&std::env::var("SNOWFLAKE_PORT").unwrap())
}

/// A server on which `ORDERS` is a table, granted to the roles `KEPT` and `Mixed`. Each other result is empty.
fn scripted(folder: &std::path::Path) -> (HttpServer, String) {
    let (server, authority) = HttpServer::start_tls(folder, |request| {
        let sql = request.json()["sqlText"].as_str().unwrap_or_default().to_owned();
        let (names, rows) = match sql {
            _ if sql.contains("show terse schemas") => ("name", json!([["SALES"]])),
            _ if sql.contains("show objects") => (
                "database_name schema_name name kind is_dynamic is_iceberg",
                json!([["SHOP", "SALES", "ORDERS", "TABLE", "N", "N"]]),
            ),
            _ if sql.contains("show grants") => (
                "privilege granted_to grantee_name",
                json!([
                    ["OWNERSHIP", "ROLE", "ME"],
                    ["SELECT", "ROLE", "KEPT"],
                    ["SELECT", "ROLE", "Mixed"],
                    ["SELECT", "SHARE", "S"]
                ]),
            ),
            _ => ("a", json!([])),
        };
        let rowtype: Vec<_> = names.split(' ').map(|name| json!({"name": name, "type": "text"})).collect();
        Answer::json(
            json!({"success": true, "data": {"token": "t", "queryId": "q-1", "rowtype": rowtype, "rowset": rows}}),
        )
    });
    (server, authority.display().to_string())
}

#[test]
fn a_run_over_tls_changes_only_the_grants_of_roles_that_differ() {
    let folder = tempfile::tempdir().unwrap();
    let (server, authority) = scripted(folder.path());
    let mut output = output(&server.port.to_string());
    (output["host"], output["protocol"]) = (json!("localhost"), json!("https"));
    let config =
        "materialized='table', copy_grants=true, grants={'select': ['kept', 'new']}, snowflake_warehouse='big'";
    let project = project_on(&output).with_model("orders", &format!("{{{{ config({config}) }}}} select 1 as id"));
    project.rabbet_with_env("run", &[("REQUESTS_CA_BUNDLE", &authority)]).exits_with(0);
    assert_eq!(project.result("orders")["adapter_response"]["query_id"], "q-1");
    assert!(!project.read("logs/dbt.log").contains("hunter2"));

    let sent = server.received("query-request").into_iter().map(|it| it.json()["sqlText"].as_str().unwrap().to_owned());
    // Snowflake's history drops a comment that comes first.
    let sent = sent.map(|sql| sql.split_once(r#"/* {"app": "dbt""#).map_or(&*sql, |it| it.0).trim().to_owned());
    let sent: Vec<_> = sent.skip_while(|sql| sql != "use warehouse big").collect();
    let changes = [r#"revoke SELECT on shop.sales.orders from "Mixed""#, "grant select on shop.sales.orders to new"];
    assert_eq!(sent[3..], changes);
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn the_conformance_suite_passes() {
    project_on(&stand_in()).rabbet(&format!("adapter test --exclude {BEYOND_THE_STAND_IN}")).exits_with(0);
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn the_dialects_own_cases_pass() {
    passes_own_cases(&stand_in(), "snowflake");
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn extracts_go_in_and_come_out() {
    is_target_and_origin_of_extracts(&stand_in());
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn a_big_seed_goes_encrypted_through_the_stage() {
    loads_a_big_seed(&stand_in());
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn a_time_leaves_whole_or_not_at_all() {
    let sources = "sources: [{name: times, config: {extract: {connection: origin}}, tables: [{name: events}]}]";
    let mut output = stand_in();
    output["schema"] = json!("times");
    let home = Project::on_duckdb().with_origin(output.clone()).with_file("models/sources.yml", sources);
    for (fraction, status) in [("123456", 0), ("123456789", 1)] {
        let select = format!("select cast('2024-01-02 03:04:05.{fraction}' as timestamp_ntz(9)) as seen_at");
        project_on(&output).with_table_model("events", &select).rabbet("run").exits_with(0);
        home.rabbet("extract").exits_with(status).prints(if status == 1 { "has nanoseconds" } else { "events" });
        assert_eq!(home.rows("select seen_at::text from origin_ext.times__events"), [["2024-01-02 03:04:05.123456"]]);
    }
}

fn as_user(name: &str) -> Value {
    let mut output = stand_in();
    for (field, value) in [("user", name), ("database", name), ("warehouse", "usual")] {
        output[field] = json!(value);
    }
    output["threads"] = json!(1);
    output
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("snowflake", as_user, |sql| sql.contains("_rabbet_marks"));
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn the_oracle_agrees_on_python() {
    assert_runs_python_as_dbt("snowflake", as_user, |_| false);
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn a_run_of_views_wakes_no_warehouse_and_passes_a_schema_that_it_cannot_list() {
    let project = project_on(&as_user("viewer"))
        .with_model("seen", "select {{ 1 if adapter.get_relation(this.database, 'hidden', 'x') else 0 }} as id")
        .with_model("unseen", "{{ config(schema='hidden') }} select 1 as id");
    for _ in 0..2 {
        project.rabbet("run --select seen").exits_with(0);
    }
    let sent = journal("viewer");
    let creations: Vec<_> = sent.iter().filter(|it| it.text.starts_with("create or replace view")).collect();
    assert_eq!(creations.len(), 2);
    // Snowflake's history drops a comment that comes first.
    assert!(creations[0].text.rsplit_once("/*").unwrap().1.contains("model.demo.seen"));
    assert_eq!(sent.iter().find(|it| it.is_billed).map(|it| &it.text), None);
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn a_plain_copy_of_dbts_test_for_a_null_key_does_not_store_a_row_twice() {
    let config = "target_schema='sales', strategy='check', check_cols='all', unique_key=['id', 'shop']";
    let select = "select 1 as id, cast(null as text) as shop";
    let project = project_on(&as_user("copier"))
        .with_file(
            "snapshots/kept.sql",
            format!("{{% snapshot kept %}}{{{{ config({config}) }}}} {select}{{% endsnapshot %}}"),
        )
        .with_file(
            "macros/own.sql",
            "{% macro unique_key_is_null(key, from) %}{{ from }}.dbt_unique_key_1 is null{% endmacro %}",
        );
    for _ in 0..2 {
        project.rabbet("snapshot").exits_with(0);
    }
    assert_eq!(row(&project, "select count(*) as n from {{ ref('kept') }}"), json!({"N": 1}));
}

fn in_schema(schema: &str) -> Value {
    let mut output = as_user(schema);
    (output["database"], output["schema"]) = (json!("proofs"), json!(schema));
    output
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn skipping_equals_a_full_run() {
    assert_eq!(anywhere::skipping_equals_a_full_run(&in_schema, 4, "skipping"), [""; 0]);
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn skipping_clones_in_a_slim_run() {
    anywhere::a_slim_run_clones(&in_schema);
}

#[test]
#[ignore = "needs fakesnow: scripts/test-warehouse snowflake"]
fn skipping_stops_at_a_policy() {
    anywhere::always_runs_over(
        &in_schema,
        "alter table #raw add row access policy own_rows on (id)",
        "a policy filters it",
    );
}
