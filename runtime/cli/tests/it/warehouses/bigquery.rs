//! BigQuery: rows on a stand-in, and sign-in and change tokens on a scripted server.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::elsewhere::{is_target_and_origin_of_extracts, loads_a_big_seed, passes_own_cases, project_on, row};
use super::oracle::{assert_builds_as_dbt, journal};
use super::python_jobs::assert_runs_python_as_dbt;
use crate::extracts::fresh;
use crate::support::{Project, overlaid};
use crate::unchanged::anywhere;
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

fn jobs(server: &HttpServer) -> Vec<Received> {
    server.received("/jobs").into_iter().filter(|request| request.method == "POST").collect()
}

#[test]
fn gclouds_saved_credentials_sign_in_and_the_query_comment_labels_the_jobs() {
    let tokens = HttpServer::start(|_| Answer::json(json!({"access_token": "granted-token"})));
    let server = HttpServer::start(any_job);
    let mut output = output(&server.url);
    output["method"] = json!("oauth");
    let project = project_on(&output).with_settings("query-comment: {job-label: true}").with_model("Seen", "select 1");
    let folder = project.path("gcloud").display().to_string();
    let variables = [("CLOUDSDK_CONFIG", folder.as_str()), ("GOOGLE_APPLICATION_CREDENTIALS", "")];
    project.rabbet_with_env("run", &variables).exits_with(2).prints("gcloud auth application-default login");

    let saved = json!({"type": "authorized_user", "refresh_token": "saved", "token_uri": tokens.url, "quota_project_id": "payer"});
    project.write("gcloud/application_default_credentials.json", saved.to_string());
    project.rabbet_with_env("run", &variables).exits_with(0);
    let job = jobs(&server).pop().unwrap();
    assert_eq!(
        [job.header("Authorization"), job.header("x-goog-user-project")],
        ["Bearer granted-token", "payer"].map(Some)
    );
    let labels = &job.json()["configuration"]["labels"];
    assert_eq!(labels["node_id"], "model_demo_seen");
    assert_eq!(labels["dbt_invocation_id"], project.artifact("run_results.json")["metadata"]["invocation_id"]);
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
    let queries: Vec<_> = jobs(&server).iter().filter_map(sent).collect();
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
    assert_eq!(jobs(&server).len(), 4);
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

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn the_oracle_agrees_on_python() {
    let output = |name: &str| {
        let endpoint = &stand_in()["api_endpoint"];
        let mut python = json!({
            "compute_region": "us-central1", "gcs_bucket": "code",
            "dataproc_batch": {"runtime_config": {"properties": {"spark.driver.memory": "8g"}}, "labels": {"team": "sales"}},
        });
        if name.ends_with("rabbet") {
            python["service_endpoints"] =
                json!({"storage": endpoint, "dataproc": endpoint, "aiplatform": endpoint, "www": endpoint});
        }
        overlaid(in_project(name), python)
    };
    assert_runs_python_as_dbt("bigquery", output, |_| false);
}

#[test]
#[ignore = "needs a network with only loopback: scripts/test-warehouse bigquery"]
fn an_attached_or_a_federated_account_signs_in() {
    let google = HttpServer::start(|request| {
        let token = request.form("subject_token").map_or("attached".into(), |subject| format!("traded-{subject}"));
        let kind = "urn:ietf:params:oauth:token-type:access_token";
        Answer::json(
            json!({"access_token": token, "expires_in": 3600, "token_type": "Bearer", "issued_token_type": kind}),
        )
        .header("Metadata-Flavor", "Google")
    });
    let server = HttpServer::start(any_job);
    let mut output = output(&server.url);
    output["method"] = json!("oauth");
    let project = project_on(&output).with_model("seen", "select 1").with_file("subject", "job");
    let federation = json!({
        "type": "external_account", "audience": "//pool", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": format!("{}/token", google.url), "credential_source": {"file": project.path("subject")},
    });
    project.write("federation.json", federation.to_string());
    let host = format!("127.0.0.1:{}", google.port);
    for (file, bearer) in [("", "Bearer attached"), ("federation.json", "Bearer traded-job")] {
        let variables = [
            ("NO_GCE_CHECK", ""),
            ("GCE_METADATA_HOST", &host),
            ("CLOUDSDK_CONFIG", "absent"),
            ("GOOGLE_APPLICATION_CREDENTIALS", file),
        ];
        project.rabbet_with_env("run", &variables).exits_with(0);
        assert_eq!(jobs(&server).pop().unwrap().header("Authorization"), Some(bearer));
    }
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn a_seed_is_free_and_a_model_reports_all_that_it_was_billed() {
    let config = "materialized='incremental', unique_key='id', on_schema_change='fail'";
    let project = project_on(&in_project("thrifty"))
        .with_file("seeds/few.csv", "id\n1\n2\n")
        .with_model("merged", &format!("{{{{ config({config}) }}}} select id from {{{{ ref('few') }}}}"));
    project.rabbet("seed").exits_with(0);
    assert!(!journal("thrifty").iter().any(|entry| entry.is_billed));
    for statements in [1, 2] {
        project.rabbet("run").exits_with(0);
        let response = &project.result("merged")["adapter_response"];
        assert_eq!(
            [&response["bytes_billed"], &response["slot_ms"], &response["rows_affected"]],
            [statements * (10 << 20), statements, 2]
        );
    }
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn looking_for_an_empty_batch_adds_no_billed_statement() {
    let config =
        "materialized='incremental', unique_key='id', on_schema_change='fail', skip_merge_on_empty_source=true";
    let select = "select id from {{ ref('few') }} where id <= {{ var('last') }} and id > {{ var('last') - 1 }}";
    let project = project_on(&in_project("idle"))
        .with_file("seeds/few.csv", "id\n1\n2\n")
        .with_model("merged", &format!("{{{{ config({config}) }}}} {select}"));
    let billed = [1, 2, 3].map(|last| {
        let earlier = journal("idle").len();
        project.rabbet(&format!("build --vars '{{last: {last}}}'")).exits_with(0);
        journal("idle")[earlier..].iter().filter(|entry| entry.is_billed).count()
    });
    assert_eq!(billed, [1, 2, 1]);
    assert_eq!(project.result("merged")["adapter_response"]["skip_reason"], "empty_source");
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn a_dataset_that_cannot_be_listed_stops_nothing_and_its_table_is_not_taken_for_absent() {
    let model = "{{ config(materialized='incremental', schema='far') }} select 1 as id";
    let project =
        project_on(&in_project("blind")).with_model("near", "select 1 as id").with_model("far", model).with_file(
            "macros/names.sql",
            "{% macro generate_schema_name(custom, node) %}{{ 'hidden' if custom else 'sales' }}{% endmacro %}",
        );
    for _ in 0..2 {
        project.rabbet("run").exits_with(0);
    }
    assert_eq!(row(&project, "select count(*) as n from {{ ref('far') }}"), json!({"n": 2}));
}

/// The journal knows a run by the project that pays for it.
fn in_dataset(dataset: &str) -> Value {
    let mut output = stand_in();
    (output["project"], output["schema"], output["execution_project"]) =
        (json!("proofs"), json!(dataset), json!(dataset));
    output
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn skipping_equals_a_full_run() {
    assert_eq!(anywhere::skipping_equals_a_full_run(&in_dataset, 4, "skipping"), [""; 0]);
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn skipping_clones_in_a_slim_run() {
    anywhere::a_slim_run_clones(&in_dataset);
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn skipping_stops_at_a_policy() {
    let policy = "create row access policy own_rows on #raw grant to ('allAuthenticatedUsers') filter using (id = 1)";
    anywhere::always_runs_over(&in_dataset, policy, "it has a row access policy");
}

#[test]
#[ignore = "needs bqemulator: scripts/test-warehouse bigquery"]
fn skipping_counts_bytes_and_knows_whose_date_it_reads() {
    let project = project_on(&in_dataset("dated"))
        .with_file("seeds/raw.csv", "id\n1\n")
        .with_table_model("here", "select id, current_date() as today from {{ ref('raw') }}")
        .with_table_model("there", "select id, current_date('Asia/Tokyo') as today from {{ ref('raw') }}");
    project.rabbet("build --skip-unchanged").exits_with(0);
    project.rabbet("build --skip-unchanged").exits_with(0).prints("Skipping saved 10.0 MiB billed");
    let saved = ["here", "there"].map(|name| project.result(name)["adapter_response"]["bytes_saved"].as_u64());
    assert_eq!(saved, [Some(10 << 20), None]);
}
