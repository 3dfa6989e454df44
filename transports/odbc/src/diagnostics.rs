//! Turns what a driver reports into errors and notices.

use std::panic::{AssertUnwindSafe, catch_unwind};

use odbc_api::handles::{Diagnostics, Record, SqlResult, slice_to_cow_utf8};
use rabbet_transport::{Error, ErrorKind, Notice, Result};

/// A driver may leave a record for each row.
const MAX_RECORDS: i16 = 32;
/// Some drivers do not say how long a message is that did not fit.
const MESSAGE_CAPACITY: usize = 8192;
/// The SQLSTATEs of "operation canceled" and "query canceled".
const CANCELLED_STATES: [&str; 2] = ["HY008", "57014"];
const CONNECTION_EXCEPTION_CLASS: &str = "08";

/// The value of a call on `handle`.
pub fn check<T>(result: SqlResult<T>, handle: &impl Diagnostics) -> Result<T> {
    match result {
        SqlResult::Success(value) | SqlResult::SuccessWithInfo(value) => Ok(value),
        _ => Err(last_error(handle)),
    }
}

/// Why the last call on `handle` failed. odbc-api's own error has only the first record, and a driver may spread one
/// message over several.
pub fn last_error(handle: &impl Diagnostics) -> Error {
    from_records(&records(handle))
}

pub fn from_api(error: odbc_api::Error) -> Error {
    match error {
        odbc_api::Error::Diagnostics { record, .. } => from_records(&[record]),
        other => Error::statement(other.to_string()),
    }
}

/// What the driver remarked on the last call, which succeeded.
pub fn notices(handle: &impl Diagnostics) -> Vec<Notice> {
    records(handle).iter().map(|record| Notice { severity: "NOTICE".into(), message: message(record) }).collect()
}

/// odbc-api panics where a driver breaks the standard, and where it cannot free a handle. Drivers do both.
pub fn catch_driver_fault<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason is known");
        Err(Error::new(ErrorKind::Lost, format!("the ODBC driver gave an answer that ODBC does not allow: {cause}")))
    })
}

fn records(handle: &impl Diagnostics) -> Vec<Record> {
    let read = |number| {
        let mut record = Record::with_capacity(MESSAGE_CAPACITY);
        record.fill_from(handle, number).then_some(record)
    };
    (1..=MAX_RECORDS).map_while(read).collect()
}

fn message(record: &Record) -> String {
    slice_to_cow_utf8(&record.message).trim().to_owned()
}

fn from_records(records: &[Record]) -> Error {
    let Some(first) = records.first() else {
        return Error::statement("the ODBC driver failed, and gave no reason");
    };
    let state = String::from_utf8_lossy(&first.state.0).into_owned();
    let kind = match state.as_str() {
        state if CANCELLED_STATES.contains(&state) => ErrorKind::Cancelled,
        state if state.starts_with(CONNECTION_EXCEPTION_CLASS) => ErrorKind::Lost,
        _ => ErrorKind::Statement,
    };
    let messages: Vec<_> = records.iter().map(message).collect();
    let mut error = Error::new(kind, messages.join("\n"));
    error.code = Some(state);
    error
}
