//! End-to-end tests: each runs the binary on a small project, and checks rows, output and artifacts.

mod adapters;
mod background;
mod batch_values;
mod conformance;
mod connections;
mod deferring;
mod dependent_views;
mod dependents;
mod dice;
mod docs_serve;
mod errors;
mod example;
mod external_files;
mod extracts;
mod faults;
mod flags;
mod header_comments;
#[allow(dead_code, reason = "the transports' own tests use the rest")]
#[path = "../../../transport/tests/it/http_server.rs"]
mod http_server;
mod init;
mod inspecting;
mod irreplaceable;
#[cfg(target_os = "linux")]
mod limits;
mod logs;
mod microbatch;
#[cfg(unix)]
mod mishaps;
mod mysql;
mod packages_in_use;
mod rebuilds;
mod run_hooks;
mod running;
mod secrets;
mod seeds;
mod selection;
#[cfg(unix)]
mod signals;
pub mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod testing;
mod unchanged;
mod untrusted_text;
mod warehouses;
