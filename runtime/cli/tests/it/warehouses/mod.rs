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
mod redshift;
mod snowflake;
mod third_party;
mod trino;
