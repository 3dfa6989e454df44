//! `--skip-unchanged` and `plan`. Most tests set many traps in one project, since each run takes a moment.

pub mod anywhere;
mod clock;
mod columns;
mod concurrency;
mod dialects;
mod effects;
mod hooks;
mod incremental;
mod inputs;
mod kinds;
mod objects;
mod plan;
mod property;
mod purity;
mod reuse;
mod savings;
mod state;

use rabbet_transport::{Connection, Fetch};
use serde_json::Value;

use crate::support::Project;

const SKIPPING: &str = "build --skip-unchanged";
const NONE: [&str; 0] = [];

/// Models are tables by default. `app.raw` is a source that holds the row (1, 10), and so is each of `others`.
fn with_sources(project: Project, others: &[&str]) -> Project {
    let tables: Vec<_> = ["raw"].iter().chain(others).map(|name| format!("{{name: {name}}}")).collect();
    project.execute("create table main.raw as select 1 as id, 10 as amount");
    project.with_settings("models: {demo: {+materialized: table}}").with_file(
        "models/sources.yml",
        format!("sources: [{{name: app, schema: main, tables: [{}]}}]", tables.join(", ")),
    )
}

/// Writes models, with `@name` for a source and `#name` for a ref.
fn with_models(project: Project, models: &[(&str, &str)]) -> Project {
    models.iter().fold(project, |project, (name, sql)| project.with_model(name, &expanded(sql)))
}

fn expanded(sql: &str) -> String {
    let word = |word: &str| match (word.strip_prefix('@'), word.strip_prefix('#')) {
        (Some(name), _) => format!("{{{{ source('app', '{name}') }}}}"),
        (_, Some(name)) => format!("{{{{ ref('{name}') }}}}"),
        _ => word.to_owned(),
    };
    sql.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// The sorted names of the last run's models, seeds and snapshots that were, or were not, left out as unchanged.
fn names_where(project: &Project, skipped: bool) -> Vec<String> {
    let results = project.artifact("run_results.json");
    let name = |result: &Value| {
        let id = result["unique_id"].as_str().unwrap();
        let name = ["model.demo.", "seed.demo.", "snapshot.demo."].iter().find_map(|kind| id.strip_prefix(kind))?;
        ((result["adapter_response"]["skip_reason"] == "unchanged") == skipped).then(|| name.to_owned())
    };
    let mut names: Vec<_> = results["results"].as_array().unwrap().iter().filter_map(name).collect();
    names.sort();
    names
}

/// The sorted names of the last run's tests that ran.
fn tests_run(project: &Project) -> Vec<String> {
    let results = project.artifact("run_results.json");
    let name = |result: &Value| {
        let parts: Vec<_> = result["unique_id"].as_str().unwrap().split('.').collect();
        let name = match parts[..] {
            ["test", _, name, ..] | ["unit_test", _, _, name] => name,
            _ => return None,
        };
        result["adapter_response"]["skip_reason"].is_null().then(|| name.to_owned())
    };
    let mut names: Vec<_> = results["results"].as_array().unwrap().iter().filter_map(name).collect();
    names.sort();
    names
}

/// Builds with the flag, and gives what ran.
#[track_caller]
fn ran(project: &Project) -> Vec<String> {
    project.rabbet(SKIPPING).exits_with(0);
    names_where(project, false)
}

/// Builds with the flag, and gives what was left out.
#[track_caller]
fn skipped(project: &Project) -> Vec<String> {
    project.rabbet(SKIPPING).exits_with(0);
    names_where(project, true)
}

/// A connection to the project's Postgres that stays open across runs.
struct Writer(Box<dyn Connection>);

impl Writer {
    fn of(project: &Project) -> Self {
        Self(project.database().connect())
    }

    fn execute(&mut self, sql: &str) {
        self.0.run(sql, Fetch::Nothing).unwrap();
    }
}
