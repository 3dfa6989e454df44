//! Adapters with code of their own, built by `rabbet adapter build`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::adapters::Workshop;
use crate::support::{Project, Run};

fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn build(workshop: &Workshop, folder: &str) {
    let mut command = workshop.command(&format!("adapter build '{folder}'"));
    command.env("PATH", std::env::var("ADAPTER_BUILD_PATH").unwrap()).env_remove("RUSTUP_TOOLCHAIN");
    // The built-in adapters have the same dependencies.
    command.env("CARGO_TARGET_DIR", repo("adapters/target"));
    Run::of(&mut command).exits_with(0);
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
