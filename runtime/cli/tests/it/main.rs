//! End-to-end tests: each runs the binary on a small project, and checks rows, output and artifacts.
#![allow(clippy::disallowed_methods, reason = "tests take their settings from variables")]

mod adapters;
mod background;
mod batch_values;
mod companions;
mod conformance;
mod connections;
mod dbt_names;
mod deferring;
mod dependent_views;
mod dependents;
mod deprecations;
mod dice;
mod digests;
mod docs_serve;
mod errors;
mod example;
mod external_files;
mod extracts;
mod faults;
mod flags;
mod header_comments;
mod init;
mod inspecting;
mod irreplaceable;
#[cfg(target_os = "linux")]
mod limits;
mod lineage;
mod logs;
mod microbatch;
#[cfg(unix)]
mod mishaps;
mod model_columns;
mod mysql;
mod overrides;
mod packages_in_use;
mod parse_cache;
mod rebuilds;
mod repeated_calls;
mod run_hooks;
mod running;
mod secrets;
mod seeds;
mod selection;
mod semantics;
mod settings_files;
#[cfg(unix)]
mod signals;
mod sql_text;
mod state_configs;
pub mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod testing;
mod unchanged;
mod untrusted_text;
mod validate;
mod warehouses;
