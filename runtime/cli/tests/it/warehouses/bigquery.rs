//! BigQuery: rows on a stand-in, and sign-in and change tokens on a scripted server.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::elsewhere::{is_target_and_origin_of_extracts, loads_a_big_seed, passes_own_cases, project_on, row};
use super::oracle::assert_builds_as_dbt;
use crate::extracts::fresh;
use crate::support::Project;
use rabbet_test_support::http_server::{Answer, HttpServer, Received};

fn output(endpoint: &str) -> Value {
    json!({
        "type": "bigquery", "method": "oauth-secrets", "token": "stand-in-token", "project": "test-project",
        "schema": "sales", "api_endpoint": endpoint, "threads": 2,
    })
}

fn stand_in() -> Value {
    output(&format!("http://127.0.0.1:{}", std::env::var("BIGQUERY_PORT").unwrap()))
}

fn one_column() -> Value {
    json!({"fields": [{"name": "id", "type": "INTEGER"}]})
}

/// Serves as the start of any job, and as its result of one row.
fn any_job(_: &Received) -> Answer {
    let rows = json!([{"f": [{"v": "1"}]}]);
    Answer::json(json!({"jobReference": {"jobId": "j"}, "jobComplete": true, "schema": one_column(), "rows": rows}))
}

#[test]
fn gclouds_saved_credentials_sign_in_and_the_query_comment_labels_the_jobs() {
    let tokens = HttpServer::start(|_| Answer::json(json!({"access_token": "granted-token"})));
    let server = HttpServer::start(any_job);
    let mut output = output(&server.url);
    output["method"] = json!("oauth");
    let project = project_on(&output).with_settings("query-comment: {job-label: true}").with_model("Seen", "select 1");
    let folder = project.path("gcloud").display().to_string();
    let variables =
        [("CLOUDSDK_CONFIG", folder.as_str()), ("GOOGLE_APPLICATION_CREDENTIALS", ""), ("NO_GCE_CHECK", "true")];
    project.rabbet_with_env("run", &variables).exits_with(2).prints("gcloud auth application-default login");

    let saved = json!({"type": "authorized_user", "refresh_token": "saved", "token_uri": tokens.url, "quota_project_id": "payer"});
    project.write("gcloud/application_default_credentials.json", saved.to_string());
    project.rabbet_with_env("run", &variables).exits_with(0);
    let job = server.received("/jobs").pop().unwrap();
    assert_eq!(
        [job.header("Authorization"), job.header("x-goog-user-project")],
        ["Bearer granted-token", "payer"].map(Some)
    );
    assert_eq!(job.json()["configuration"]["labels"]["node_id"], "model_demo_seen");
}

#[test]
fn a_query_behind_a_comment_or_a_bracket_repeats_the_header() {
    let server = HttpServer::start(any_job);
    let project = project_on(&output(&server.url)).with_settings("query-comment: null").with_file(
        "macros/ask.sql",
        "{% macro ask() %}
           {% do adapter.run_sql_header('create temp function one() as (1);') %}
           {% do run_query('# why\nselect one()') %}{% do run_query('(select one())') %}
         {% endmacro %}",
    );
    project.rabbet("run-operation ask").exits_with(0);
    let sent = |job: &Received| job.json()["configuration"]["query"]["query"].as_str().map(str::to_owned);
    let queries: Vec<_> = server.received("/jobs").iter().filter_map(sent).collect();
    let headed =
        ["# why\nselect one()", "(select one())"].map(|sql| format!("create temp function one() as (1);\n{sql}"));
    assert_eq!(queries, headed);
}

#[test]
fn an_extract_is_fresh_only_while_the_time_stands_and_nothing_streams_in() {
    static STEP: AtomicUsize = AtomicUsize::new(0);
    let server = HttpServer::start(|request| {
        let step = STEP.load(Ordering::SeqCst);
        let (time, buffer) = (if step < 2 { "1000" } else { "1001" }, (step > 3).then(|| json!({})));
        let table =
            json!({"type": "TABLE", "lastModifiedTime": time, "streamingBuffer": buffer, "schema": one_column()});
        if request.path.ends_with("/tables/items") { Answer::json(table) } else { any_job(request) }
    });
    let config = json!({"extract": {"connection": "origin", "refresh": "on_change"}});
    let sources = json!({"sources": [{"name": "sales", "config": config, "tables": [{"name": "items"}]}]});
    let project =
        Project::on_duckdb().with_origin(output(&server.url)).with_file("models/sales.yml", sources.to_string());
    for (step, is_fresh) in [false, true, false, true, false, false].into_iter().enumerate() {
        STEP.store(step, Ordering::SeqCst);
        project.rabbet("extract").exits_with(0);
        assert_eq!(!fresh(&project).is_empty(), is_fresh, "step {step}");
    }
    assert_eq!(server.received("/jobs").len(), 4);
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn the_conformance_suite_passes() {
    // The stand-in takes names of 255 characters, and BigQuery of 1,024.
    project_on(&stand_in()).rabbet("adapter test --exclude basics/long-names").exits_with(0);
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn the_dialects_own_cases_pass() {
    passes_own_cases(&stand_in(), "bigquery");
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn extracts_go_in_and_come_out() {
    is_target_and_origin_of_extracts(&stand_in());
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn a_big_seed_goes_through_a_load_job() {
    loads_a_big_seed(&stand_in());
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn a_snapshot_lands_in_its_target_dataset() {
    let config =
        "target_project='test-project', target_dataset='history', strategy='check', check_cols='all', unique_key='id'";
    let snapshot = format!("{{% snapshot kept %}}{{{{ config({config}) }}}} select 7 as id{{% endsnapshot %}}");
    let project = project_on(&stand_in()).with_file("snapshots/kept.sql", snapshot);
    project.rabbet("snapshot").exits_with(0).omits("target_database");
    assert_eq!(row(&project, "select id from history.kept"), json!({"id": 7}));
}

fn in_project(name: &str) -> Value {
    let mut output = stand_in();
    (output["project"], output["threads"]) = (json!(name), json!(1));
    output
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("bigquery", in_project, |_| false);
}
