//! A connection to DuckDB that knows the state of its transaction, which the C API does not tell.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::appender::Appender;
use crate::cursor::Cursor;
use crate::database::{Database, Engine};
use crate::python::RUN_MODEL;
use crate::retries::Retries;
use crate::statement::{Contents, Effect};
use crate::storage::Table;
use rabbet_contract::{Load, LoadMethod, ServiceCall};
use rabbet_transport::{Cancel, Connection, Error, Fetch, Reply, Result, RowStream, TextRow, TransactionState};

pub struct Session {
    cursor: Arc<Cursor>,
    database: Arc<Database>,
    retries: Retries,
    transaction: TransactionState,
    canceller: Arc<Canceller>,
    server: BTreeMap<String, String>,
}

/// Weak, so that a handle that is kept does not keep the file locked.
struct Canceller(Mutex<Weak<Cursor>>);

impl Cancel for Canceller {
    fn cancel(&self) -> Result<()> {
        self.0.lock().upgrade().inspect(|cursor| cursor.interrupt());
        Ok(())
    }
}

impl Session {
    pub fn new(database: Arc<Database>, retries: Retries) -> Result<Self> {
        let cursor = Arc::new(database.cursor()?);
        let server = BTreeMap::from([("server_version".to_owned(), database.engine.version())]);
        let canceller = Arc::new(Canceller(Mutex::new(Arc::downgrade(&cursor))));
        Ok(Self { cursor, database, retries, transaction: TransactionState::Idle, canceller, server })
    }

    /// Outside a transaction, each statement has an id of its own.
    pub(super) fn ask_transaction(&mut self) {
        let id = || self.cursor.run("select txid_current()", Fetch::All).map(|reply| reply.rows);
        self.transaction = match (id(), id()) {
            (Ok(first), Ok(second)) if first == second => TransactionState::Open,
            (Ok(_), Ok(_)) => TransactionState::Idle,
            _ => TransactionState::Failed,
        };
    }

    fn run_once(&mut self, sql: &str, fetch: Fetch, contents: &mut Contents) -> Result<Reply> {
        let reply = self.cursor.run_noting(sql, fetch, contents);
        if reply.is_ok() {
            self.database.handover.note(sql);
        }
        match (contents.effect, reply.is_ok()) {
            (Effect::Begins, true) => self.transaction = TransactionState::Open,
            (Effect::Ends, true) => self.transaction = TransactionState::Idle,
            (Effect::None, succeeded) if succeeded || self.transaction != TransactionState::Open => {}
            _ => self.ask_transaction(),
        }
        reply
    }

    /// False if a cancel cut the pause short.
    fn wait(&self, pause: Duration) -> bool {
        let end = Instant::now() + pause;
        while Instant::now() < end && !self.cursor.is_interrupted() {
            thread::sleep(Duration::from_millis(50));
        }
        !self.cursor.is_interrupted()
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let was_idle = self.transaction == TransactionState::Idle;
        let mut failures = 0;
        loop {
            let mut contents = Contents::default();
            let error = match self.run_once(sql, fetch, &mut contents) {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            failures += 1;
            // Only a lone statement outside a transaction has left nothing behind.
            let pause = self.retries.pause(&error, failures, self.retries.query_attempts);
            if !pause.is_some_and(|pause| was_idle && contents.statements == 1 && self.wait(pause)) {
                return Err(error);
            }
        }
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let Cursor::Library(link) = &*self.cursor else {
            return Err(Error::config("rows cannot be copied while a Python model has the database"));
        };
        let outcome = crate::stream::read(link, sql, take);
        self.ask_transaction();
        outcome
    }

    fn call(&mut self, call: &ServiceCall) -> Result<Vec<serde_json::Value>> {
        if let (RUN_MODEL, Cursor::Python(link)) = (call.method.as_str(), &*self.cursor) {
            let outcome = link.run_model(call);
            self.ask_transaction();
            return outcome.map(|()| Vec::new());
        }
        let table = Table::of(call)?;
        // A transaction's own writes are not among the table's segments yet.
        let digest = match (&self.database.engine, &*self.cursor, self.transaction) {
            (Engine::Library { storage: Some(storage), .. }, Cursor::Library(link), TransactionState::Idle) => {
                storage.digest(link, &table)
            }
            _ => None,
        };
        Ok(digest.into_iter().map(Into::into).collect())
    }

    fn transaction(&self) -> TransactionState {
        self.transaction
    }

    fn stream_into(&mut self, load: &Load, method: &LoadMethod) -> Result<Option<Box<dyn RowStream + '_>>> {
        let (LoadMethod::Append, Cursor::Library(link)) = (method, &*self.cursor) else { return Ok(None) };
        let table = [load.target.database.as_deref(), load.target.schema.as_deref(), Some(&load.target.name)];
        let table: Vec<_> = table.into_iter().flatten().map(crate::quote_name).collect();
        let columns: Vec<_> = load.columns.iter().map(|column| column.name.clone()).collect();
        Ok(Some(Box::new(Appender::new(link.clone(), self, &table.join("."), &columns)?)))
    }

    fn reset(&mut self) -> Result<()> {
        self.cursor = Arc::new(self.database.cursor()?);
        *self.canceller.0.lock() = Arc::downgrade(&self.cursor);
        self.transaction = TransactionState::Idle;
        Ok(())
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.canceller.clone()
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}
