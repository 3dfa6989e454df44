//! Adapters with code of their own, built by `rabbet adapter build`.

use std::fs;
use std::path::{Path, PathBuf};

use rabbet_test_support::http_server::{Answer, HttpServer};
use serde_json::json;

use super::elsewhere::project_on;
use crate::adapters::Workshop;
use crate::support::{Project, Run};

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn build(workshop: &Workshop, folder: &str) -> Run {
    try_build(workshop, folder).exits_with(0)
}

fn try_build(workshop: &Workshop, folder: &str) -> Run {
    let mut command = workshop.command(&format!("adapter build '{folder}'"));
    command.env("PATH", std::env::var("ADAPTER_BUILD_PATH").unwrap()).env_remove("RUSTUP_TOOLCHAIN");
    // The built-in adapters have the same dependencies.
    command.env("CARGO_TARGET_DIR", repo("adapters/target"));
    Run::of(&mut command)
}

#[test]
#[ignore = "needs Rust's WebAssembly target: scripts/test-warehouse third_party"]
fn a_new_adapter_builds_installs_passes_and_runs_a_project() {
    let project =
        Project::on_postgres().with_profile(json!({"type": "plain"})).with_file("seeds/raw.csv", "id\n1\n2\n");
    let workshop = Workshop(project.with_table_model("total", "select sum(id) as total from {{ ref('raw') }}"));
    workshop.rabbet("adapter new plain --transport postgres").exits_with(0);
    build(&workshop, "plain");
    workshop.rabbet("adapter install plain/plain.wasm").exits_with(0);
    // The standard has no `datediff`, so that is left to the author.
    workshop.rabbet("adapter test --exclude macros/dates").exits_with(0).prints("pass  property/two-keys");
    workshop.rabbet("validate").exits_with(2).prints("`validate` is not supported").prints("__rabbet_describe_query");
    workshop.rabbet("build").exits_with(0);
    assert_eq!(workshop.0.rows("select total from total"), [["3"]]);
}

#[test]
#[ignore = "needs Rust's WebAssembly target and SQLite's ODBC driver: scripts/test-warehouse third_party"]
fn the_example_passes_on_sqlite_in_under_300_lines() {
    let (workshop, example) = (Workshop(Project::on_duckdb()), repo("examples/sqlite_adapter"));
    build(&workshop, example.to_str().unwrap());
    workshop.rabbet(&format!("adapter install '{}'", example.join("sqlite.wasm").display())).exits_with(0);
    let suite = format!("adapter test --profile sqlite --profiles-dir '{}'", example.display());
    workshop.rabbet(&suite).exits_with(0).prints("pass  property/two-keys").prints("pass  snapshots/hard-deletes");

    let files = ["src", "macros"].into_iter().flat_map(|folder| fs::read_dir(example.join(folder)).unwrap());
    let lines: usize = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap().lines().count()).sum();
    assert!(lines < 300, "{lines} lines");
}

#[test]
#[ignore = "needs Rust's WebAssembly target: scripts/test-warehouse third_party"]
fn an_adapter_that_calls_the_clock_and_the_dice_pure_fails() {
    let workshop = Workshop(Project::on_mysql().with_profile(json!({"type": "trusting"})));
    workshop.rabbet("adapter new trusting --parent mysql").exits_with(0);
    let mut descriptor: serde_json::Value = serde_json::from_str(&workshop.0.read("trusting/descriptor.json")).unwrap();
    (descriptor["overrides"], descriptor["proof"]) = (json!(["survey-session"]), json!({"impure_words": []}));
    workshop.0.write("trusting/descriptor.json", descriptor.to_string());
    let code = r#"use rabbet_sdk::{Dialect, Need, SessionFacts, Survey, survey::words};
        struct Trusting;
        impl Dialect for Trusting {
            fn survey_session(_: &Survey) -> Result<SessionFacts, Need> {
                let pure_functions = words("count current_timestamp max now rand sum upper");
                Ok(SessionFacts { pure_functions, ..SessionFacts::default() })
            }
        }
        rabbet_sdk::export!(Trusting);"#;
    workshop.0.write("trusting/src/lib.rs", code);
    build(&workshop, "trusting");
    workshop.rabbet("adapter install trusting/trusting.wasm").exits_with(0);
    let run = workshop.rabbet("adapter test --select unchanged").exits_with(1);
    run.prints("pass  unchanged/changes").prints("FAIL  unchanged/purity");
}

#[test]
#[ignore = "needs Rust's WebAssembly target: scripts/test-warehouse third_party"]
fn an_author_sees_logs_and_panics_and_adds_a_strategy_with_no_macro() {
    let model = "{{ config(materialized='incremental', incremental_strategy=var('way')) }} select 1 as id";
    let workshop = Workshop(Project::on_duckdb().with_profile(json!({"type": "tide"})).with_model("once", model));
    workshop.rabbet("adapter new tide --parent duckdb").exits_with(0);
    let descriptor = json!({
        "name": "tide", "contract": "0.1.0", "parent": "duckdb", "homepage": "https://example.com/tide",
        "overrides": ["upsert.insert_new", "merge"], "capabilities": {"strategies": ["insert_new", "merge"]},
    });
    workshop.0.write("tide/descriptor.json", descriptor.to_string());
    workshop.0.write("tide/Cargo.toml", workshop.0.read("tide/Cargo.toml").replace("0.1.0", "1.1.0"));
    let code = r#"use rabbet_sdk::{Batch, Dialect, Fault, Plan, log};
        struct Tide;
        impl Dialect for Tide {
            fn upsert(batch: &Batch) -> Result<Plan, Fault> {
                log!("planning {}", batch.strategy);
                assert!(batch.strategy == "insert_new", "no key");
                Ok(Plan::of([format!("insert into {0} select * from {1} except select * from {0}", batch.target, batch.staged)]))
            }
            fn probe(select: &str) -> String { select.into() }
        }
        rabbet_sdk::export!(Tide);"#;
    workshop.0.write("tide/src/lib.rs", code);
    build(&workshop, "tide").prints("`probe` is never called").omits("`upsert` is never").omits("holds the path");
    let wasm = fs::read(workshop.0.path("tide/tide.wasm")).unwrap();
    assert!(!String::from_utf8_lossy(&wasm).contains(&format!("{}/", std::env::var("HOME").unwrap())));
    workshop.rabbet("adapter install tide/tide.wasm").exits_with(0).prints("tide 1.1.0");

    workshop.rabbet("run --vars 'way: insert_new'").exits_with(0).prints("Registered adapter: tide=1.1.0");
    workshop.rabbet("run --vars 'way: insert_new' --debug").exits_with(0).prints("tide adapter: planning insert_new");
    assert_eq!(workshop.0.rows("select id from once"), [["1"]]);
    let crash = workshop.rabbet("run --vars 'way: merge'").exits_with(1).prints("src/lib.rs:6").prints("no key");
    crash.prints("it had logged: planning merge").prints("tide 1.1.0, at https://example.com/tide");

    for (slip, meant) in [("upsert.mrege", "`merge`"), ("metadata.colums", "`columns`")] {
        workshop.0.write("tide/descriptor.json", descriptor.to_string().replace("upsert.insert_new", slip));
        try_build(&workshop, "tide").exits_with(2).prints("is never asked").prints(meant);
    }
}

#[test]
#[ignore = "needs Rust's WebAssembly target: scripts/test-warehouse third_party"]
fn a_new_adapter_speaks_its_own_protocol_and_never_sees_the_token() {
    let server = HttpServer::start(|request| match request.text() {
        sql if sql.contains("echo") => Answer::json(json!([["seen"], [[request.header("Authorization")]]])),
        _ => Answer::json(json!([["word"], [["hello"]]])),
    });
    let output = json!({"type": "web", "host": server.url, "schema": "s", "token": "a-long-secret-token"});
    let ask = "{% macro ask(sql) %}{% do print(run_query(sql)[0][0] ~ target) %}{% endmacro %}";
    let workshop = Workshop(project_on(&output).with_file("macros/ask.sql", ask));
    workshop.rabbet("adapter new web --transport http").exits_with(0);
    build(&workshop, "web");
    workshop.rabbet("adapter install web/web.wasm").exits_with(0);
    workshop.rabbet("run-operation ask --args 'sql: greet'").exits_with(0).prints("hello").omits("secret-token");
    assert_eq!(server.received("/query")[0].header("Authorization"), Some("Bearer a-long-secret-token"));
    workshop.rabbet("run-operation ask --args 'sql: echo'").exits_with(1).prints("repeats a credential");
}

#[test]
#[ignore = "needs Rust's WebAssembly target: scripts/test-warehouse third_party"]
fn the_manuals_recipes_build_and_read_every_page() {
    let server = HttpServer::start(|request| match &*request.path {
        "/query" => Answer::json(json!({"names": ["n"], "rows": [[1]], "next": "/more"})),
        _ => Answer::json(json!({"names": ["n"], "rows": [[2]]})),
    });
    let manual = fs::read_to_string(repo("docs/adapter-recipes.md")).unwrap();
    let blocks = |language| manual.split("```").filter_map(|block| block.strip_prefix(language)).collect::<String>();
    let ask = "{% macro ask() %}{% do print(run_query('q').columns[0].values() | join('+')) %}{% endmacro %}";
    let output = json!({"type": "mydb", "host": server.url, "schema": "s"});
    let workshop = Workshop(project_on(&output).with_file("macros/ask.sql", ask));
    workshop.rabbet("adapter new mydb --transport http").exits_with(0);
    let uses = "use rabbet_sdk::{*, serde_json::{Value, value::RawValue}}; use serde::Deserialize;";
    workshop.0.write(
        "mydb/src/lib.rs",
        format!("{uses} struct My; impl Dialect for My {{ {} }} export!(My);", blocks("rust")),
    );
    workshop.0.write("mydb/macros/dialect.sql", blocks("sql"));
    let with_serde = "[dependencies]\nserde = { version = '1', features = ['derive'] }";
    workshop.0.write("mydb/Cargo.toml", workshop.0.read("mydb/Cargo.toml").replace("[dependencies]", with_serde));
    build(&workshop, "mydb");
    workshop.rabbet("adapter install mydb/mydb.wasm").exits_with(0);
    workshop.rabbet("run-operation ask").exits_with(0).prints("1+2");
}

#[test]
#[ignore = "needs Rust's WebAssembly target and SQLite's ODBC driver: scripts/test-warehouse third_party"]
fn the_first_test_of_a_new_adapter_names_what_to_write() {
    let workshop =
        Workshop(project_on(&json!({"type": "lite", "driver": "SQLite3", "database": "lite.db", "schema": "main"})));
    workshop.rabbet("adapter new lite --transport odbc").exits_with(0);
    build(&workshop, "lite");
    workshop.rabbet("adapter install lite/lite.wasm").exits_with(0);
    workshop.rabbet("adapter test").exits_with(2).prints("the macro `create_schema`").prints("include.schema");
}
