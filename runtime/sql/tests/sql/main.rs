//! Each test reads SQL under the `syntax` of a built-in adapter's descriptor.
#![allow(clippy::disallowed_methods, reason = "tests take their settings from variables")]

mod bindings;
mod clauses;
#[path = "../../../cli/tests/it/dice.rs"]
mod dice;
mod effects;
mod lineage;
mod maintenance;
mod meaning;
mod on_engines;
mod properties;
mod random_queries;
mod statements;
mod usage;

use rabbet_contract::Descriptor;
use rabbet_sql::Syntax;

const ADAPTERS: [&str; 8] =
    ["bigquery", "clickhouse", "databricks", "doris", "duckdb", "mysql", "postgres", "snowflake"];

fn descriptor(adapter: &str) -> Descriptor {
    let path = format!("{}/../../adapters/{adapter}/descriptor.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn syntax(adapter: &str) -> Syntax {
    descriptor(adapter).syntax
}
