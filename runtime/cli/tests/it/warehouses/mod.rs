//! Tests on engines and stand-ins that `scripts/test-warehouse` starts.

mod bigquery;
mod browser;
mod clickhouse;
mod databricks;
mod doris;
pub mod elsewhere;
mod mysql;
pub mod odbc;
pub mod oracle;
mod python;
mod python_jobs;
mod redshift;
mod snowflake;
mod third_party;
mod trino;
