//! What a session of a SQL warehouse and one of a cluster both do.

use std::collections::BTreeMap;

use rabbet_net::http::Interrupt;
use rabbet_transport::{Column, Error, ErrorKind, Fetch, Result};

pub const UNKNOWN_OUTCOME: &str =
    "the statement may have run, or still be running, so it was not sent again: look in the warehouse's query history";

pub type Row = Vec<Option<String>>;

/// Takes each row of a result, until it says false.
pub type RowHandler<'a> = &'a mut dyn FnMut(&[Column], Row) -> Result<bool>;

/// Dropping it closes it, which stops any statement that it still runs.
pub trait Session: Send {
    /// Runs a statement to its end.
    fn run(&mut self, query: &Query<'_>, interrupt: &Interrupt, take: RowHandler<'_>) -> Result<Outcome>;
}

pub struct Query<'a> {
    pub sql: &'a str,
    pub tags: &'a BTreeMap<String, String>,
    pub fetch: Fetch,
    /// Whether it reads a whole table, as text.
    pub is_export: bool,
}

pub struct Outcome {
    pub columns: Vec<Column>,
    pub rows_affected: Option<u64>,
}

/// A write answers with a row of counts.
pub fn has_counts(columns: &[Column]) -> bool {
    columns.first().is_some_and(|column| column.name == "num_affected_rows")
}

/// The error of a statement, in the service's words, which may say that its session is gone.
pub fn failure(message: Option<&str>, code: Option<String>) -> Error {
    let mut error = Error::statement(message.map_or("the statement failed", str::trim));
    error.code = code;
    if error.message.contains("SESSION_") || error.message.contains("SessionHandle") {
        error.kind = ErrorKind::Lost;
    }
    error
}
