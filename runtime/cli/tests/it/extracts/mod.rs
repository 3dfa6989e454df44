//! Extracts, between real warehouses. An origin is the database of another [`Project`].

mod attributes;
pub mod changes;
mod copies;
mod declarations;
mod origins;
mod ownership;
pub mod property;
pub mod values;

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Project, overlaid};

/// Declares the source `app`, whose tables are the origin's and land in the target's own schema.
pub fn extracting(target: Project, origin: &Project, tables: &[&str], settings: Value) -> Project {
    let extract = overlaid(
        json!({"connection": "origin", "refresh": "on_change", "schema": target.database().schema()}),
        settings,
    );
    let tables: Vec<_> = tables.iter().map(|name| json!({"name": name})).collect();
    let source =
        json!({"name": "app", "schema": origin.database().schema(), "config": {"extract": extract}, "tables": tables});
    target.with_origin(origin.database().output()).with_file("models/app.yml", json!({"sources": [source]}).to_string())
}

/// The tables of `app` that the last run left out as fresh.
pub fn fresh(project: &Project) -> Vec<String> {
    let results = project.artifact("run_results.json")["results"].as_array().unwrap().clone();
    let skipped = results.iter().filter(|result| result["adapter_response"]["skip_reason"] == "fresh");
    let mut names: Vec<_> =
        skipped.map(|it| it["unique_id"].as_str().unwrap().replace("source.demo.app.", "")).collect();
    names.sort();
    names
}

/// MySQL's times of change count whole seconds, and prove nothing until theirs is over.
pub fn let_the_second_pass(origin: &Project) {
    if origin.warehouse() == "mysql" {
        sleep(Duration::from_millis(1150));
    }
}

/// Runs `extract` until it leaves out just these tables. Any transaction on a MySQL server, such as another test's,
/// can cast doubt on a token for as long as it is open.
#[track_caller]
pub fn settles_on(project: &Project, expected: &[&str]) {
    for _ in 0..40 {
        project.rabbet("extract").exits_with(0);
        if fresh(project) == expected {
            return;
        }
        sleep(Duration::from_millis(250));
    }
    assert_eq!(fresh(project), expected);
}
