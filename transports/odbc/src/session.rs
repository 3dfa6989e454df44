//! A connection, and its transaction.
//!
//! Drivers keep transactions themselves, and not every warehouse has a `BEGIN`. So a statement that only begins or ends
//! one becomes ODBC's own call.

use std::collections::BTreeMap;
use std::sync::Arc;

use rabbet_sql::{TransactionControl, bare_transaction_control};
use rabbet_transport::{Cancel, Connection, Fetch, Notice, Reply, Result, Results, TextRow, TransactionState};

use crate::cancel::Canceller;
use crate::connection::DriverConnection;
use crate::diagnostics::catch_driver_fault;
use crate::statement::Statement;
use crate::{Config, offsets};

pub struct Session {
    config: Arc<Config>,
    connection: DriverConnection,
    canceller: Arc<Canceller>,
    is_in_transaction: bool,
    /// Whether a statement has run since the last reset.
    is_used: bool,
    notices: Vec<Notice>,
    server: BTreeMap<String, String>,
}

impl Session {
    pub fn open(config: Arc<Config>) -> Result<Self> {
        let connection = DriverConnection::open(&config.profile)?;
        let server = BTreeMap::from([("server_version".to_owned(), connection.server_version())]);
        Ok(Self {
            config,
            connection,
            canceller: Arc::default(),
            is_in_transaction: false,
            is_used: false,
            notices: Vec::new(),
            server,
        })
    }

    fn control_transaction(&mut self, control: TransactionControl) -> Result<()> {
        match (control, self.is_in_transaction) {
            (TransactionControl::Begin, false) => {}
            (TransactionControl::Commit, true) => self.connection.commit()?,
            (TransactionControl::Rollback, true) => self.connection.rollback()?,
            _ => return Ok(()),
        }
        let begins = control == TransactionControl::Begin;
        self.connection.set_autocommit(!begins)?;
        self.is_in_transaction = begins;
        Ok(())
    }

    /// Runs a statement where a cancel can reach it, and lets `read` take its results.
    fn execute<T>(&mut self, sql: &str, read: impl FnOnce(&mut Statement<'_>) -> Result<T>) -> Result<T> {
        let handle = self.connection.allocate_statement()?;
        self.is_used = true;
        // SAFETY: it is cleared below, even after a panic.
        unsafe { self.canceller.watch(&handle) };
        let mut statement = Statement::new(handle);
        let outcome = catch_driver_fault(|| {
            self.notices.extend(statement.execute(sql)?);
            read(&mut statement)
        });
        self.canceller.clear();
        // The outcome stands, even if the driver cannot free the handle.
        let _ = catch_driver_fault(move || {
            drop(statement);
            Ok(())
        });
        outcome
    }

    fn query(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.execute(sql, |statement| statement.last_reply(Results::of(sql), fetch))
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        if let Some(control) = bare_transaction_control(sql, &self.config.syntax) {
            self.control_transaction(control)?;
            return Ok(Reply { status: control.keyword().to_owned(), ..Reply::default() });
        }
        let mut reply = self.query(sql, fetch)?;
        if let Some(zoned) = &self.config.clone().zoned_timestamps {
            offsets::restore(&mut reply, zoned, |sql| self.query(sql, Fetch::All))?;
        }
        Ok(reply)
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        self.execute(sql, |statement| statement.stream(take))
    }

    fn transaction(&self) -> TransactionState {
        if self.is_in_transaction { TransactionState::Open } else { TransactionState::Idle }
    }

    /// ODBC has no call that every driver resets a session on, so this connects anew.
    fn reset(&mut self) -> Result<()> {
        self.control_transaction(TransactionControl::Rollback)?;
        self.connection = DriverConnection::open(&self.config.profile)?;
        self.is_used = false;
        Ok(())
    }

    fn undo_side_effects(&mut self) -> Result<()> {
        if self.is_used && !self.config.profile.reuses_sessions { self.reset() } else { Ok(()) }
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.canceller.clone()
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}
