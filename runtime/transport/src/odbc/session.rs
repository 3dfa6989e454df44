//! A connection, and its transaction.
//!
//! Drivers keep transactions themselves, and not every warehouse has a `BEGIN`. So a statement that only begins or ends
//! one becomes ODBC's own call.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use regex::Regex;

use super::ffi::{encode, terminated};
use super::handle::{Handle, Kind};
use super::profile::Profile;
use super::psqlodbc;
use super::statement::Statement;
use crate::results::Results;
use crate::{Cancel, Connection, Destination, Error, Fetch, Load, Notice, Reply, Result, TextRow, TransactionState};

const ODBC_VERSION: i32 = 200;
const AUTOCOMMIT: i32 = 102;
const LOGIN_TIMEOUT: i32 = 103;
const ISOLATION: i32 = 108;
const READ_COMMITTED: usize = 2;
const DBMS_VERSION: u16 = 18;
const COMMIT: i16 = 0;
const ROLLBACK: i16 = 1;

pub struct Session {
    profile: Arc<Profile>,
    connection: Connected,
    running: Arc<Running>,
    is_in_transaction: bool,
    /// Whether a statement has run since the last reset.
    is_used: bool,
    notices: Vec<Notice>,
    server: BTreeMap<String, String>,
}

/// The handles are freed in this order.
struct Connected {
    handle: Handle,
    _environment: Handle,
}

#[derive(Default)]
struct Running(Mutex<Option<Arc<Handle>>>);

impl Connected {
    fn open(profile: &Profile) -> Result<Self> {
        let environment = Handle::new(Kind::Environment, None)?;
        let api = environment.api;
        // SAFETY: the handle is live, and the value is a number.
        environment.check(unsafe { (api.set_environment)(environment.raw, ODBC_VERSION, 3, 0) })?;
        let handle = Handle::new(Kind::Connection, Some(&environment))?;
        if let Some(seconds) = profile.connect_timeout {
            // SAFETY: as above. A driver with no timeout connects all the same.
            unsafe { (api.set_connection)(handle.raw, LOGIN_TIMEOUT, seconds as usize, 0) };
        }
        let text = encode(&profile.connection_string);
        let length = text.len().try_into().map_err(|_| Error::config("the ODBC connection string is too long"))?;
        let no_window = ptr::null_mut();
        // SAFETY: the text's length is stated, and no output or prompt is asked for.
        let code =
            unsafe { (api.connect)(handle.raw, no_window, text.as_ptr(), length, ptr::null_mut(), 0, &mut 0, 0) };
        handle.check(code).map_err(|error| profile.explain(error))?;
        // At a stricter level, a transaction would not see what was committed while it waited for its lock.
        // SAFETY: the handle is live, and the value is a number. A driver without that level keeps its own.
        unsafe { (api.set_connection)(handle.raw, ISOLATION, READ_COMMITTED, 0) };
        Ok(Self { handle, _environment: environment })
    }

    fn version(&self) -> String {
        let mut text = [0; 256];
        // SAFETY: the buffer has at least the stated room.
        unsafe { (self.handle.api.information)(self.handle.raw, DBMS_VERSION, text.as_mut_ptr(), 255, &mut 0) };
        terminated(&text)
    }

    fn set_autocommit(&self, is_on: bool) -> Result<()> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the handle is live, and the value is a number.
        self.handle.check(unsafe { (api.set_connection)(raw, AUTOCOMMIT, is_on.into(), 0) }).map(drop)
    }

    fn end_transaction(&self, completion: i16) -> Result<()> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the handle is live.
        self.handle.check(unsafe { (api.end_transaction)(Kind::Connection as i16, raw, completion) }).map(drop)
    }
}

impl Drop for Connected {
    fn drop(&mut self) {
        // A driver may refuse to disconnect inside a transaction, or commit it. A lost one has nothing to roll back.
        let _ = self.end_transaction(ROLLBACK);
        // SAFETY: the handle is live, and has no statement left.
        unsafe { (self.handle.api.disconnect)(self.handle.raw) };
    }
}

impl Session {
    pub fn open(profile: Arc<Profile>) -> Result<Self> {
        let connection = Connected::open(&profile)?;
        let server = BTreeMap::from([("server_version".to_owned(), connection.version())]);
        Ok(Self {
            profile,
            connection,
            running: Arc::default(),
            is_in_transaction: false,
            is_used: false,
            notices: Vec::new(),
            server,
        })
    }

    fn steer_transaction(&mut self, verb: &str) -> Result<()> {
        let begins = matches!(verb, "BEGIN" | "START");
        if !begins && self.is_in_transaction {
            self.connection.end_transaction(if verb == "COMMIT" { COMMIT } else { ROLLBACK })?;
        }
        if begins != self.is_in_transaction {
            self.connection.set_autocommit(!begins)?;
            self.is_in_transaction = begins;
        }
        Ok(())
    }

    /// Runs a statement where a cancel can reach it, and lets `read` take its results.
    fn execute<T>(&mut self, sql: &str, read: impl FnOnce(&Statement<'_>) -> Result<T>) -> Result<T> {
        let handle = Arc::new(Handle::new(Kind::Statement, Some(&self.connection.handle))?);
        self.is_used = true;
        *self.running.0.lock() = Some(handle.clone());
        let outcome = Statement::execute(&handle, sql, &mut self.notices).and_then(|statement| read(&statement));
        *self.running.0.lock() = None;
        outcome
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        match transaction_verb(sql) {
            Some(verb) => self.steer_transaction(&verb).map(|()| Reply { status: verb, ..Reply::default() }),
            None => {
                let mut reply = self.execute(sql, |statement| statement.last_reply(Results::of(sql), fetch))?;
                psqlodbc::restore_offsets(&mut reply, self).map(|()| reply)
            }
        }
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        self.execute(sql, |statement| statement.stream(take))
    }

    fn transaction(&self) -> TransactionState {
        if self.is_in_transaction { TransactionState::Open } else { TransactionState::Idle }
    }

    fn load(&mut self, _: &Destination<'_>) -> Result<Box<dyn Load + '_>> {
        Err(Error::config("ODBC has no bulk load; rows go in by `insert`"))
    }

    /// ODBC has no call that every driver resets a session on, so this connects anew.
    fn reset(&mut self) -> Result<()> {
        self.steer_transaction("ROLLBACK")?;
        (self.connection, self.is_used) = (Connected::open(&self.profile)?, false);
        Ok(())
    }

    /// A Spark cluster's functions cannot change its session, and signing in to one is slow.
    fn undo_side_effects(&mut self) -> Result<()> {
        if self.is_used && !self.profile.connection_string.contains("HTTPPath=") { self.reset() } else { Ok(()) }
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.running.clone()
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}

impl Cancel for Running {
    fn cancel(&self) -> Result<()> {
        // SAFETY: the lock keeps the statement, and so its connection, alive.
        match self.0.lock().as_ref().map(|statement| unsafe { (statement.api.cancel)(statement.raw) }) {
            Some(code) if code < 0 => Err(Error::statement("the ODBC driver refused to cancel")),
            _ => Ok(()),
        }
    }
}

/// In upper case, if the statement does nothing but begin or end a transaction.
fn transaction_verb(sql: &str) -> Option<String> {
    static STEERING: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let filler = r"(?:\s|;|--[^\n]*(?:\n|$)|/\*(?:[^*]|\*+[^*/])*\*+/)*";
        Regex::new(&format!(r"(?i)^{filler}(begin|start|commit|rollback)(?:\s+(?:transaction|work))?{filler}$")).ok()
    });
    Some(STEERING.as_ref()?.captures(sql)?.get(1)?.as_str().to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::transaction_verb;

    #[test]
    fn only_a_bare_statement_steers_the_transaction() {
        assert_eq!(transaction_verb("/* a */\ncommit work; -- b").as_deref(), Some("COMMIT"));
        for sql in ["rollback to savepoint s", "-- commit", "/* a */ select 1 /* b */ commit", "begin select 1; end"] {
            assert_eq!(transaction_verb(sql), None, "{sql}");
        }
    }
}
