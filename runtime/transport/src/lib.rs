//! Wire protocols: statements in, rows out. A transport knows a protocol and no dialect.
//!
//! Every call blocks. A [`Transport`] is shared by all threads; each takes a [`Connection`] of its own.

mod bigquery;
mod cell;
mod clickhouse;
mod comments;
mod connection;
mod crypto;
mod databricks;
mod duckdb;
mod error;
mod http;
mod masking;
mod mysql;
mod odbc;
mod parquet;
mod postgres;
mod results;
mod slots;
mod snowflake;
mod socket;
mod staged;
mod text_row;
mod tls;

pub use cell::{Cell, Interval};
pub use connection::{
    Cancel, Column, Connection, Destination, Fetch, Load, Notice, PipelineError, Reply, Request, TransactionState,
    Transport,
};
pub use error::{Error, ErrorKind, Facts, Result};
pub use masking::without_credentials;
pub use parquet::ParquetFile;
pub use slots::{Slot, Slots};
pub use staged::Staging;
pub use text_row::TextRow;

/// What SQL may reach on this machine. It matters where the engine runs inside this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Full,
    /// No files beyond the profile's databases, no network, and no change of configuration.
    Confined,
}

/// The form of [`Destination`] that a transport loads into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BulkPath {
    Statement,
    Table,
    Insert,
    Staged,
    /// The caller sends the rows as statements.
    None,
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
    pub bulk_path: BulkPath,
    open: fn(&Slots, Access) -> Result<Box<dyn Transport>>,
}

pub static PROTOCOLS: [&Protocol; 8] = [
    &bigquery::PROTOCOL,
    &clickhouse::PROTOCOL,
    &databricks::PROTOCOL,
    &duckdb::PROTOCOL,
    &mysql::PROTOCOL,
    &odbc::PROTOCOL,
    &postgres::PROTOCOL,
    &snowflake::PROTOCOL,
];

impl Protocol {
    pub fn named(name: &str) -> Result<&'static Self> {
        PROTOCOLS.into_iter().find(|protocol| protocol.name == name).ok_or_else(|| {
            let known = PROTOCOLS.map(|protocol| protocol.name).join(", ");
            Error::config(format!("no transport is named `{name}`")).hint(format!("this rabbet has: {known}"))
        })
    }

    pub fn slot(&self, name: &str) -> Option<&'static Slot> {
        self.slots.iter().find(|slot| slot.name == name)
    }

    /// Checks the slots. Nothing is loaded or reached until the first [`Transport::connect`].
    pub fn open(&self, slots: &Slots, access: Access) -> Result<Box<dyn Transport>> {
        match slots.keys().find(|name| self.slot(name).is_none()) {
            Some(name) => Err(Error::config(format!("the {} transport has no slot `{name}`", self.name))),
            None => (self.open)(slots, access),
        }
    }
}
