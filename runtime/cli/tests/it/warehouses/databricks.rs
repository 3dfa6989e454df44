//! Databricks: rows on a stand-in, and the cost of an idle model on a scripted server.

use std::process::Command;

use serde_json::{Value, json};

use super::browser::{kept_token, rabbet_at_a_desk};
use super::elsewhere::{passes_own_cases, project_on, row};
use super::oracle::{assert_builds_as_dbt, journal};
use super::python_jobs::assert_runs_python_as_dbt;
use crate::background::{finish, start, wait_for};
use crate::support::{Project, Run, overlaid};
use crate::unchanged::anywhere;
use rabbet_test_support::http_server::{Answer, HttpServer, Received, closed_port};

fn output(host: &str, fields: Value) -> Value {
    overlaid(
        json!({
            "type": "databricks", "host": host, "http_path": "/sql/1.0/warehouses/w1", "token": "stand-in-token",
            "catalog": "main", "schema": "shop", "threads": 2,
        }),
        fields,
    )
}

fn stand_in(fields: Value) -> Value {
    output(&format!("http://127.0.0.1:{}", std::env::var("DATABRICKS_PORT").unwrap()), fields)
}

/// What an incremental model with tags and a mask sends when its source has no rows.
fn statements_of_an_idle_model(skips: bool, on_schema_change: &str) -> Vec<String> {
    let server = HttpServer::start(|request| {
        if request.path.contains("/sessions") {
            return Answer::json(json!({"session_id": "session"}));
        }
        let rows = match request.json()["statement"].as_str().unwrap() {
            sql if sql.contains("show schemas") => json!([["shop"]]),
            sql if sql.contains("`tables`") => json!([["main", "orders", "shop", "table"]]),
            sql if sql.contains("describe table") => json!([["id", "int"]]),
            sql if sql.contains("as facts") => {
                json!([["tag", "", "tier", "gold"], ["mask", "id", "main.shop.hide", ""]])
            }
            sql if sql.contains("show tblproperties") => json!([["rabbet.mask.id", "true"]]),
            _ => json!([]),
        };
        let width = rows[0].as_array().map_or(1, Vec::len);
        let columns: Vec<_> = (0..width).map(|at| json!({"name": format!("c{at}"), "type_text": "STRING"})).collect();
        let (status, manifest) = (json!({"state": "SUCCEEDED"}), json!({"schema": {"columns": columns}}));
        Answer::json(
            json!({"statement_id": "s", "status": status, "manifest": manifest, "result": {"data_array": rows}}),
        )
    });
    let config = format!(
        "materialized='incremental', unique_key='id', on_schema_change='{on_schema_change}', databricks_tags={{'tier': 'gold'}}"
    );
    let column = "{name: id, column_mask: {function: hide}}";
    let project = project_on(&output(&server.url, json!({})))
        .with_settings("flags: {use_materialization_v2: true}")
        .with_model(
            "orders",
            &format!("{{{{ config({config}, skip_merge_on_empty_source={skips}) }}}} select id from raw"),
        )
        .with_file("models/schema.yml", format!("models: [{{name: orders, columns: [{column}]}}]"));
    project.rabbet("run").exits_with(0);
    assert_eq!(project.result("orders")["adapter_response"]["skip_reason"].as_str(), skips.then_some("empty_source"));

    let sent = server.received("/statements").into_iter().map(|it| it.json()["statement"].as_str().unwrap().to_owned());
    let (own, shared): (Vec<_>, Vec<_>) = sent.partition(|sql| sql.contains("model.demo.orders"));
    assert_eq!(shared.len(), 2, "a run lists the schemas and the relations: {shared:#?}");
    own.iter().map(|sql| sql.split_once("*/").unwrap().1.trim().to_owned()).collect()
}

#[test]
fn tags_merge_across_levels_and_properties_do_not() {
    let project = project_on(&output("http://127.0.0.1:1", json!({})))
        .with_settings("models: {+databricks_tags: {owner: data, tier: tin}, +tblproperties: {a: b}}")
        .with_model("orders", "{{ config(databricks_tags={'tier': 'gold'}, tblproperties={'c': 'd'}) }} select 1");
    project.rabbet("parse").exits_with(0);
    let manifest: Value = serde_json::from_str(&project.read("target/manifest.json")).unwrap();
    let config = &manifest["nodes"]["model.demo.orders"]["config"];
    assert_eq!(config["databricks_tags"], json!({"owner": "data", "tier": "gold"}));
    assert_eq!(config["tblproperties"], json!({"c": "d"}));
}

#[test]
fn a_snapshot_takes_its_target_catalog() {
    let config = "target_catalog='vault', target_schema='history', strategy='check', check_cols='all', unique_key='id'";
    let snapshot = format!("{{% snapshot kept %}}{{{{ config({config}) }}}} select 7 as id{{% endsnapshot %}}");
    let project = project_on(&output("http://127.0.0.1:1", json!({}))).with_file("snapshots/kept.sql", snapshot);
    project.rabbet("parse").exits_with(0);
    let manifest: Value = serde_json::from_str(&project.read("target/manifest.json")).unwrap();
    assert_eq!(manifest["nodes"]["snapshot.demo.kept"]["relation_name"], "`vault`.`history`.`kept`");
}

#[test]
fn an_idle_model_sends_only_what_tells_that_it_is_idle() {
    let verbs = |skips, on_schema_change| -> Vec<_> {
        let sent = statements_of_an_idle_model(skips, on_schema_change);
        sent.iter().filter_map(|sql| sql.split(' ').next().map(str::to_owned)).collect()
    };
    assert_eq!(verbs(true, "ignore"), ["select"]);
    assert_eq!(verbs(true, "fail"), ["create", "describe", "describe", "select"]);
    assert_eq!(verbs(false, "fail"), ["create", "describe", "describe", "select", "show", "select", "merge"]);
}

/// Opens any session, grants any token, and gives any statement no rows.
fn anything(_: &Received) -> Answer {
    let (status, manifest) =
        (json!({"state": "SUCCEEDED"}), json!({"schema": {"columns": [{"name": "c", "type_text": "STRING"}]}}));
    Answer::json(json!({
        "session_id": "session", "statement_id": "s", "status": status, "manifest": manifest, "result": {"data_array": []},
        "access_token": "granted", "refresh_token": "earned-refresh", "expires_in": 3600,
    }))
}

#[test]
fn a_browser_opens_once_for_all_threads_and_the_next_run() {
    let server = HttpServer::start(|request| match ["redirect_uri", "state"].map(|name| request.query(name)) {
        [Some(back), Some(state)] => Answer::new(302, "").header("Location", &format!("{back}/?code=c1&state={state}")),
        _ => anything(request),
    });
    let back = format!("http://127.0.0.1:{}", closed_port());
    let fields = json!({"token": null, "auth_type": "oauth", "oauth_redirect_url": back});
    let project = project_on(&output(&server.url, fields)).with_model("a", "select 1").with_model("b", "select 1");
    for _ in 0..2 {
        rabbet_at_a_desk(&project, "run").exits_with(0);
    }
    let ([page], [first, second]) =
        (server.received("authorize").try_into().unwrap(), server.received("/token").try_into().unwrap());
    assert_eq!(page.query("code_challenge_method").unwrap(), "S256");
    assert!(first.form("code").unwrap() == "c1" && first.form("code_verifier").is_some());
    assert_eq!(second.form("refresh_token").unwrap(), kept_token(&project));
}

#[test]
fn a_model_runs_on_its_own_compute_with_its_own_tags_and_the_next_does_not() {
    let server = HttpServer::start(anything);
    let fields = json!({"compute": {"big": {"http_path": "/sql/1.0/warehouses/w2"}}, "threads": 1});
    let project = project_on(&output(&server.url, fields))
        .with_model("heavy", r#"{{ config(databricks_compute='big', query_tags='{"team": "sales"}') }} select 1"#)
        .with_model("light", "select * from {{ ref('heavy') }}");
    project.rabbet("run").exits_with(0);
    let sent: Vec<_> = server.received("/statements").iter().map(Received::json).collect();
    for (name, warehouse, team) in [("heavy", "w2", Some("sales")), ("light", "w1", None)] {
        let is_own = |it: &&Value| it["statement"].as_str().unwrap().contains(&format!("model.demo.{name}"));
        let own = sent.iter().rfind(is_own).unwrap();
        let tag =
            |key: &str| own["query_tags"].as_array().unwrap().iter().find(|it| it["key"] == key)?["value"].as_str();
        assert_eq!(
            (own["warehouse_id"].as_str(), tag("@@dbt_model_name"), tag("team")),
            (Some(warehouse), Some(name), team)
        );
    }
    project.rewrite_model("heavy", "{{ config(databricks_compute='huge') }} select 1");
    project.rabbet("run").exits_with(1).prints("`compute` has no `huge`");
}

#[test]
fn a_job_claims_its_queries_by_its_headers() {
    let server = HttpServer::start(anything);
    let project = project_on(&output(&server.url, json!({}))).with_model("a", "select 1");
    let headers = r#"{"X-Databricks-Sql-Query-Source": "job 7"}"#;
    Run::of(project.command("run").env("DBT_DATABRICKS_HTTP_SESSION_HEADERS", headers)).exits_with(0);
    assert_eq!(server.received("/statements")[0].header("x-databricks-sql-query-source"), Some("job 7"));
}

#[test]
fn a_profile_that_names_a_driver_goes_through_odbc() {
    let project = project_on(&output("localhost", json!({"driver": "/no/such/driver.so"})));
    project.rabbet("debug").exits_with(1).prints("ODBC").prints("stand-in").omits("stand-in-token");
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn the_conformance_suite_passes() {
    project_on(&stand_in(json!({}))).rabbet("adapter test").exits_with(0).prints("pass  property/two-keys");
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn the_dialects_own_cases_pass() {
    passes_own_cases(&stand_in(json!({})), "databricks");
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn the_hive_metastore_is_listed_without_an_information_schema() {
    let suite = "adapter test --select basics/views-and-tables basics/catalog incremental/full-refresh";
    project_on(&stand_in(json!({"catalog": null}))).rabbet(suite).exits_with(0).prints("pass  basics/catalog");
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn a_big_seed_arrives_whole_by_inserts_and_as_parquet() {
    let lines: String = (1..=12_000).map(|id| format!("{id},{}\n", if id % 2 == 0 { r"it's \" } else { "" })).collect();
    for (schema, volume) in [("inserted", None), ("uploaded", Some("main.default.files"))] {
        let project = project_on(&stand_in(json!({"schema": schema, "staging_volume": volume})))
            .with_file("seeds/big.csv", format!("id,word\n{lines}"));
        project.rabbet("seed").exits_with(0);
        let facts = "sum(id) as total, count(word) as words, max(word) as word";
        let facts = row(&project, &format!("select {facts} from {{{{ ref('big') }}}}"));
        assert_eq!(facts, json!({"total": 72_006_000, "words": 6000, "word": r"it's \"}));
        // One commit makes the table, and each batch or file is another.
        let history = row(&project, "select version from (describe history {{ ref('big') }} limit 1)");
        assert_eq!(history["version"], if volume.is_some() { 1 } else { 2 });
    }
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn an_extract_is_exact_in_both_directions_and_waits_for_a_new_version() {
    let values = "9007199254740993 as big, cast(1.25 as decimal(10, 2)) as price, unhex('00ff') as bytes, \
                  cast('2024-02-29 01:02:03.456789' as timestamp) as seen_at";
    let lake = stand_in(json!({"schema": "lake"}));
    let origin = project_on(&lake).with_table_model("facts", &format!("select id, {values} from range(1200)"));
    origin.rabbet("run").exits_with(0);

    let extracting = |project: Project, origin: &Value, schema: &str| {
        let mut profiles: Value = serde_json::from_str(&project.read("profiles.yml")).unwrap();
        profiles["far"] = json!({"target": "dev", "outputs": {"dev": origin}});
        let source =
            format!("{{name: far, schema: {schema}, config: {{extract: {{connection: far, refresh: on_change}}}}");
        project
            .with_file("profiles.yml", profiles.to_string())
            .with_file("models/sources.yml", format!("sources: [{source}, tables: [{{name: facts}}]}}]"))
            .with_table_model("facts", "select * from {{ source('far', 'facts') }}")
    };
    let near = extracting(Project::on_duckdb(), &lake, "lake");
    let skip_reason = || {
        near.rabbet("run").exits_with(0);
        near.result("far.facts")["adapter_response"]["skip_reason"].as_str().map(str::to_owned)
    };
    assert_eq!([skip_reason(), skip_reason()], [None, Some("fresh".into())]);
    origin.rabbet("run").exits_with(0);
    assert_eq!(skip_reason(), None);

    let duckdb = json!({"type": "duckdb", "path": near.path("demo.duckdb"), "schema": "main"});
    let back = extracting(project_on(&stand_in(json!({"schema": "back"}))), &duckdb, "main");
    back.rabbet("run").exits_with(0);
    let same =
        "select count(*) as same from {{ ref('facts') }} join main.lake.facts using (id, big, price, bytes, seen_at)";
    assert_eq!(row(&back, same), json!({"same": 1200}));
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn a_bare_name_means_the_profiles_schema() {
    for (schema, id) in [("default", 1), ("own", 2)] {
        let project = project_on(&stand_in(json!({"schema": schema})))
            .with_table_model("rates", &format!("select {id} as id"))
            .with_table_model("read", "-- {{ ref('rates') }}\nselect id from rates");
        project.rabbet("run").exits_with(0);
        assert_eq!(row(&project, "select id from {{ ref('read') }}"), json!({"id": id}));
    }
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn a_source_with_no_loaded_at_field_is_as_fresh_as_its_last_commit() {
    let table = "{name: events, config: {freshness: {error_after: {count: 1, period: day}}}}";
    let project = project_on(&stand_in(json!({"catalog": null, "schema": "recent"})))
        .with_table_model("events", "select 1 as id")
        .with_file("models/sources.yml", format!("sources: [{{name: recent, tables: [{table}]}}]"));
    project.rabbet("run").exits_with(0);
    project.rabbet("source freshness").exits_with(0);
    assert_eq!(project.artifact("sources.json")["results"][0]["status"], "pass");
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("databricks", for_either_tool, |text| {
        text.contains("_rabbet_marks") || text.starts_with("column: shop ")
    });
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn the_oracle_agrees_on_python() {
    // dbt sets a single run's permissions a second time.
    assert_runs_python_as_dbt("databricks", for_either_tool, |fact| fact.starts_with("PATCH permissions"));
}

fn for_either_tool(schema: &str) -> Value {
    let mut output = stand_in(json!({"schema": schema, "threads": 1}));
    if schema.ends_with("_dbt") {
        // Only an address of its own lets the vendor's driver do without HTTPS.
        let [host, path] = ["host", "http_path"].map(|field| output[field].as_str().unwrap().to_owned());
        output["connection_parameters"] = json!({"_connection_uri": host + &path, "enable_telemetry": false, "_retry_delay_min": 1, "_retry_delay_max": 5});
    }
    output
}

fn cluster(runtime: &str, schema: &str) -> Value {
    stand_in(json!({"http_path": format!("/sql/protocolv1/o/1/{runtime}"), "schema": schema}))
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn a_cluster_without_replace_on_leaves_the_same_rows() {
    let rows = "select * from values (1, 'east'), (2, 'east'), (3, 'west'), (4, null) as rows (id, region)";
    let next = "select id + 10 as id, region from {{ this }} where id <> 3";
    let model = |config: &str| {
        let select = format!("{{% if is_incremental() %}} {next} {{% else %}} {rows} {{% endif %}}");
        format!("{{{{ config(materialized='incremental', {config}) }}}} {select}")
    };
    let project = project_on(&cluster("15.4", "older"))
        .with_settings("flags: {enable_truthy_nulls_equals_macro: true}")
        .with_model("keyed", &model("incremental_strategy='delete+insert', unique_key='region'"))
        .with_model("parted", &model("incremental_strategy='insert_overwrite', partition_by='region'"));
    for _ in 0..2 {
        project.rabbet("run").exits_with(0);
    }
    for name in ["keyed", "parted"] {
        let held = row(&project, &format!("select count(*) as n, sum(id) as ids from {{{{ ref('{name}') }}}}"));
        assert_eq!(held, json!({"n": 4, "ids": 40}), "{name}");
    }
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn a_cluster_gives_typed_rows_over_many_pages_and_stops_a_statement() {
    let select = "select id, cast(1.25 as decimal(5, 2)), timestamp '2024-02-29 01:02:03.456789' from range(1200)";
    let listing = format!(
        "{{% macro listing() %}}{{% set rows = run_query(\"{select}\").rows %}}\
         {{{{ print([rows | length, rows | sum(attribute=0), rows[0][1] * 2, rows[0][2].microsecond] | join(' ')) }}}}{{% endmacro %}}"
    );
    let project = project_on(&cluster("17.3", "paged"))
        .with_file("macros/listing.sql", listing)
        .with_model("broken", "select no_such_column")
        .with_model("endless", "select 'until cancelled' as word");
    project.rabbet("run-operation listing").exits_with(0).prints("1200 719400 2.5").prints(" 456789");
    project.rabbet("run --select broken").exits_with(1).prints("no_such_column");
    project.rabbet("adapter test --select basics/views-and-tables seeds").exits_with(0);

    // Only a refusal is sure to have run nothing.
    let after = |status: u16| {
        project.write("models/faulty.sql", format!("select 1 as id -- fail once with {status} for paged"));
        project.rabbet("run --select faulty")
    };
    after(503).exits_with(0);
    after(502).exits_with(1).prints("was not sent again");

    let run = start(&project, "run --select endless");
    wait_for(|| journal("paged").iter().any(|it| it.text.contains("until cancelled")).then_some(()));
    Run::of(Command::new("kill").args(["-INT", &run.id().to_string()])).exits_with(0);
    finish(run).omits("may still");
    assert_eq!(journal("paged").iter().filter(|it| it.kind == "cancel").count(), 1);
}

#[test]
fn copy_into_quotes_its_texts_and_takes_no_key() {
    let server = HttpServer::start(anything);
    let project = project_on(&output(&server.url, json!({})));
    let copy = |more: &str| {
        let call = format!(r#"databricks_copy_into('raw', "/it's", 'csv', {more})"#);
        project.write("macros/load.sql", format!("{{% macro load() %}}{{{{ {call} }}}}{{% endmacro %}}"));
        project.rabbet("run-operation load")
    };
    copy("source_credential={'a': 'b'}").exits_with(1).prints("not supported");
    copy("files=['a.csv'], format_options={'header': 'true'}").exits_with(0);
    let sent = server.received("/statements").pop().unwrap().json();
    let copying = "copy into `main`.`shop`.`raw`\nfrom '/it\\'s'\nfileformat = csv\nfiles = ('a.csv')\nformat_options ('header' = 'true')";
    assert!(sent["statement"].as_str().unwrap().contains(copying), "{sent}");
}

fn in_schema(schema: &str) -> Value {
    stand_in(json!({"schema": schema}))
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn skipping_equals_a_full_run() {
    let billed = anywhere::skipping_equals_a_full_run(&in_schema, 4, "skipping");
    assert!(billed.len() <= 10, "{billed:#?}");
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn skipping_clones_in_a_slim_run() {
    anywhere::a_slim_run_clones(&in_schema);
}

#[test]
#[ignore = "needs Sail: scripts/test-warehouse databricks"]
fn skipping_stops_at_a_policy() {
    anywhere::always_runs_over(
        &in_schema,
        "alter table #raw set row filter main.shop.own_rows on (id)",
        "it has a row filter",
    );
}
