//! Parses small projects from disk. Names, hashes and checksums are those that dbt-core 1.11 gives.

mod artifact;
mod cache;
mod configs;
mod errors;
mod files;
mod generic_tests;
mod macros;
mod resources;
mod settings;
mod support;
