//! Lets another thread cancel the statement that a connection is running.

use odbc_api::handles::{Statement, StatementImpl};
use odbc_api::sys::{self, HStmt, SqlReturn};
use parking_lot::Mutex;
use rabbet_transport::{Cancel, Error, Result};

#[derive(Default)]
pub struct Canceller(Mutex<Option<RunningStatement>>);

struct RunningStatement(HStmt);

// SAFETY: the one call on it is `SQLCancel`, which is meant for a second thread.
unsafe impl Send for RunningStatement {}

impl Canceller {
    /// # Safety
    ///
    /// [`Self::clear`] must be called before the statement is dropped.
    pub unsafe fn watch(&self, statement: &StatementImpl<'_>) {
        *self.0.lock() = Some(RunningStatement(statement.as_sys()));
    }

    /// Waits for a cancel that is under way.
    pub fn clear(&self) {
        *self.0.lock() = None;
    }
}

impl Cancel for Canceller {
    fn cancel(&self) -> Result<()> {
        let running = self.0.lock();
        // SAFETY: the lock keeps the statement, and so its connection, alive.
        match running.as_ref().map(|statement| unsafe { sys::SQLCancel(statement.0) }) {
            Some(SqlReturn::ERROR) => Err(Error::statement("the ODBC driver refused to cancel")),
            _ => Ok(()),
        }
    }
}
