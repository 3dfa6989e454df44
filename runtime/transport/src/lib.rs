//! What every wire protocol offers: statements in, rows out. A transport knows a protocol and no dialect.
//!
//! Every call blocks. A [`Transport`] is shared by all threads; each takes a [`Connection`] of its own.

mod cell;
mod connection;
mod error;
mod json_rows;
mod loading;
mod own_protocol;
mod remote_job;
mod results;
mod slots;
mod text_row;

pub use cell::{Cell, Interval};
pub use connection::{
    Cancel, Column, Connection, Fetch, Notice, PipelineError, Reply, Request, TransactionState, Transport,
    sign_in_withdrawn,
};
pub use error::{Error, ErrorKind, Facts, Result, position_of};
pub use json_rows::JsonRows;
pub use loading::{InsertLimits, ParquetFile, RowStream, Uploaded};
pub use own_protocol::{OwnProtocol, StateMachine};
use rabbet_contract::{OdbcRules, Syntax};
pub use remote_job::{Wait, python_failure};
pub use results::Results;
pub use slots::{Fields, Slot, Slots, scalar_text};
pub use text_row::TextRow;

/// What SQL may reach on this machine. It matters where the engine runs inside this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Full,
    /// No files beyond the profile's databases, no network, and no change of configuration.
    Confined,
}

/// A way to reach a kind of warehouse.
#[derive(Debug)]
pub struct Protocol {
    pub name: &'static str,
    pub slots: &'static [Slot],
    /// Whether temporary tables and transactions last from one statement to the next.
    pub has_sessions: bool,
    /// Whether the engine runs inside this process, which can then have a database open only once.
    pub is_embedded: bool,
    pub insert_limits: InsertLimits,
    /// Call it through [`Self::open`].
    pub create: fn(Settings<'_>) -> Result<Box<dyn Transport>>,
}

/// What a transport is opened with.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub slots: &'a Slots,
    pub access: Access,
    /// How the adapter says that its SQL is written, for finding where a statement starts and ends.
    pub syntax: &'a Syntax,
    /// What the adapter says of its warehouse's ODBC driver.
    pub odbc: &'a OdbcRules,
    pub own_protocol: Option<&'a OwnProtocol>,
}

impl Protocol {
    pub fn slot(&self, name: &str) -> Option<&'static Slot> {
        self.slots.iter().find(|slot| slot.name == name)
    }

    /// Checks the slots. Nothing is loaded or reached until the first [`Transport::connect`].
    pub fn open(&self, settings: Settings<'_>) -> Result<Box<dyn Transport>> {
        match settings.slots.keys().find(|name| self.slot(name).is_none()) {
            Some(name) => Err(Error::config(format!("the {} transport has no slot `{name}`", self.name))),
            None => (self.create)(settings),
        }
    }
}
