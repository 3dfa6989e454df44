//! What every transport offers, and what it answers with.

use std::collections::BTreeMap;
use std::sync::Arc;

use rabbet_contract::{Load, LoadMethod, ServiceCall};

use crate::{Cell, Error, ErrorKind, ParquetFile, Result, RowStream, TextRow, Uploaded};

/// One warehouse, ready to be connected to.
pub trait Transport: Send + Sync {
    fn connect(&self) -> Result<Box<dyn Connection>>;

    /// Connects beside another sign-in, and sends no credential until `accepted` has waited for that one and said
    /// true. Several refusals at once could lock the account.
    fn connect_after_first(&self, accepted: &dyn Fn() -> bool) -> Result<Box<dyn Connection>> {
        if accepted() { self.connect() } else { Err(sign_in_withdrawn()) }
    }

    /// Call before the first connection, if none will write. A database in a file is then opened for reading alone.
    fn only_read(&mut self) {}

    /// Does any slow work that connecting needs and that touches no database. If it fails, connecting says why.
    fn warm_up(&self) {}

    /// Whether [`Connection::run`] takes a text of several statements.
    fn takes_scripts(&self) -> bool {
        true
    }

    /// Parts of the profile that have no effect, each as a sentence to warn with.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Call before the first connection, if the project has a Python model.
    fn expect_python(&self) {}

    /// Where the engine runs inside this process: moves the database to a new Python process, where each connection
    /// then goes. Drop the connections first.
    fn lend_to_python(&self) -> Result<()> {
        Err(Error::config("this transport cannot run Python"))
    }

    /// Ends that process, if there is one. Drop the connections first. If it fails, connecting says why.
    fn take_back_from_python(&self) {}

    /// Makes the work durable and lets go of any file. Drop the connections first.
    fn close(&self) -> Result<()> {
        Ok(())
    }
}

pub fn sign_in_withdrawn() -> Error {
    Error::new(ErrorKind::Cancelled, "the first sign-in failed")
}

/// A session. It begins no transaction by itself, and dropping it rolls back an open one.
pub trait Connection: Send {
    /// Runs a text of any number of statements in one round trip, and gives the last one's reply.
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply>;

    /// Runs several texts in one round trip, and none after one that fails.
    ///
    /// Postgres takes texts outside `begin` … `commit` as one transaction with those that follow them, so a
    /// failure undoes them too. Send a text that must commit alone through [`Self::run`], or `begin` first.
    fn pipeline(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, PipelineError> {
        let mut replies = Vec::with_capacity(requests.len());
        for request in requests {
            match self.run(request.sql, request.fetch) {
                Ok(reply) => replies.push(reply),
                Err(error) => return Err(PipelineError { replies, error }),
            }
        }
        Ok(replies)
    }

    /// Hands over each row of a text's last statement as it arrives, in bounded memory.
    ///
    /// If `take` says false the read fails, and the connection may be lost.
    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()>;

    /// Makes a call that is not SQL, and gives the resources that the service answers with.
    fn call(&mut self, call: &ServiceCall) -> Result<Vec<serde_json::Value>> {
        Err(Error::config(format!("the transport takes only SQL, and has no call `{}`", call.method)))
    }

    /// The state after the last statement, whoever wrote it. Costs no round trip.
    fn transaction(&self) -> TransactionState;

    /// Starts the protocol's own bulk load, which joins the open transaction. None if it has none of that method.
    fn stream_into(&mut self, _load: &Load, _method: &LoadMethod) -> Result<Option<Box<dyn RowStream + '_>>> {
        Ok(None)
    }

    /// Puts a file where the warehouse can read it. `place` is in the transport's own terms. None if it has nowhere.
    fn upload(&mut self, _file: ParquetFile, _place: &str) -> Result<Option<Uploaded>> {
        Ok(None)
    }

    /// Runs an `insert` of a load, and gives its count of rows. It must fail if the warehouse changed a value to fit.
    fn insert(&mut self, sql: &str) -> Result<Option<u64>> {
        Ok(self.run(sql, Fetch::Nothing)?.rows_affected)
    }

    /// A text as a string of SQL, where the session's state decides how to write one, and not the adapter's syntax.
    fn literal(&self, _text: &str) -> Option<String> {
        None
    }

    /// Rolls back, and undoes all that SQL did to the session: role, settings, temporary tables and locks.
    /// After a failure the connection must be dropped.
    fn reset(&mut self) -> Result<()>;

    /// As [`Self::reset`], after statements that by their words leave nothing and with no transaction open. A function
    /// or a trigger may have changed the session all the same. The default is for warehouses where none can.
    ///
    /// It does nothing if no statement has run since the last reset.
    fn undo_side_effects(&mut self) -> Result<()> {
        Ok(())
    }

    /// Stays valid for the connection's life, across [`Self::reset`].
    fn cancel_handle(&self) -> Arc<dyn Cancel>;

    /// What the server has remarked since the last call.
    fn take_notices(&mut self) -> Vec<Notice> {
        Vec::new()
    }

    /// What the server said of itself at sign-in. `server_version` is always there.
    fn server(&self) -> &BTreeMap<String, String>;

    /// Labels the jobs that follow with the run's id and a query comment, where the warehouse has labels.
    fn label_jobs(&mut self, _invocation_id: Option<&str>, _comment: Option<&str>) {}

    /// What else the warehouse said of the last statement, such as its `query_id`.
    fn statistics(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::Map::new()
    }
}

/// Stops a connection's running statement, from any thread. Harmless when none runs.
pub trait Cancel: Send + Sync {
    fn cancel(&self) -> Result<()>;
}

/// For a connection whose own thread stops the statement, once it sees this.
impl Cancel for rabbet_net::http::Interrupt {
    fn cancel(&self) -> Result<()> {
        self.raise();
        Ok(())
    }
}

/// How many of a reply's rows to keep. The statement runs to its end all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    All,
    First(usize),
    /// The columns alone.
    Nothing,
}

impl Fetch {
    pub fn limit(self) -> usize {
        match self {
            Self::All => usize::MAX,
            Self::First(rows) => rows,
            Self::Nothing => 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub sql: &'a str,
    pub fetch: Fetch,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    /// Rows written or selected, where the warehouse counts them.
    pub rows_affected: Option<u64>,
    /// Such as `INSERT 0 3` from Postgres; `OK` from DuckDB, which has no tags.
    pub status: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    /// As the warehouse spells it: `DECIMAL(18,3)`, `character varying(5)`. Postgres names only built-in types.
    pub type_name: Option<String>,
    /// Postgres's OID.
    pub type_code: Option<u32>,
}

#[derive(Debug)]
pub struct PipelineError {
    /// Of the texts before the one that failed.
    pub replies: Vec<Reply>,
    pub error: Error,
}

impl PipelineError {
    /// The index of the text that failed.
    pub fn failed(&self) -> usize {
        self.replies.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionState {
    Idle,
    Open,
    /// Open, and good only for a rollback.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// Such as `NOTICE` or `WARNING`.
    pub severity: String,
    pub message: String,
}
