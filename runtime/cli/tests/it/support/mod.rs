//! The harness: a [`Project`] in a temporary folder, with a database of its own.

mod database;
mod project;
mod run;

pub use project::Project;
pub use run::Run;
use serde_json::Value;

/// A JSON object, with these fields added or replaced.
pub fn overlaid(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

/// Runs a test on DuckDB and then on Postgres.
pub fn on_both(test: impl Fn(Project)) {
    for (warehouse, project) in [("DuckDB", Project::on_duckdb as fn() -> Project), ("Postgres", Project::on_postgres)]
    {
        println!("--- on {warehouse}");
        test(project());
    }
}
