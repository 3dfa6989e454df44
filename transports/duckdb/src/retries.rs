//! The profile's `retries`: which of DuckDB's errors are tried again, and after how long.

use std::time::Duration;

use rabbet_transport::{Error, Result};
use rabbet_transport::{Fields, scalar_text};

#[derive(Clone)]
pub struct Retries {
    pub connect_attempts: u32,
    pub query_attempts: u32,
    /// The names that Python gives DuckDB's classes of error.
    exceptions: Vec<String>,
}

impl Retries {
    pub fn read(fields: Fields<'_>) -> Result<Self> {
        let mut retries = Self { connect_attempts: 1, query_attempts: 1, exceptions: vec!["IOException".to_owned()] };
        if let Some(given) = fields.mapping("retries")? {
            retries.connect_attempts = given.number("connect_attempts")?.unwrap_or(1);
            retries.query_attempts = given.number("query_attempts")?.unwrap_or(1);
            if given.0.contains_key("retryable_exceptions") {
                retries.exceptions = given.list("retryable_exceptions")?.iter().map(scalar_text).collect();
            }
        }
        Ok(retries)
    }

    /// How long to wait before another try, if one is due. `failures` counts this one.
    pub fn pause(&self, error: &Error, failures: u32, attempts: u32) -> Option<Duration> {
        let class = error.code.as_ref()?.replace("TransactionContext", "Transaction").replace(' ', "") + "Exception";
        let is_due = failures < attempts && self.exceptions.iter().any(|name| name.eq_ignore_ascii_case(&class));
        is_due.then(|| Duration::from_secs(1 << (failures - 1).min(10)))
    }
}
