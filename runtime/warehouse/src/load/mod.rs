//! Loads rows of text into a table, for seeds, extracts and rabbet's own records.
//!
//! The adapter picks the method. The rows go by the protocol's own stream, as files, or as batches of `insert`.
//! Whichever it is, the rows loaded are compared with the rows sent.

mod batcher;
mod files;
mod parquet;
#[cfg(test)]
mod tests;

use rabbet_context::Relation;
use rabbet_contract::{Column, Load, LoadMethod, Syntax};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Cell, Connection, Fetch, InsertLimits, RowStream};

use self::batcher::Batcher;
use self::files::{FileLoader, FilePlan};
use crate::errors::diagnose;
use crate::{Session, names};

/// A load under way.
pub struct Rows<'a> {
    stream: Box<dyn RowStream + 'a>,
    sent: u64,
}

impl Rows<'_> {
    pub fn add<'c>(&mut self, mut cells: impl Iterator<Item = Option<&'c str>>) -> Result<()> {
        self.sent += 1;
        self.stream.row(&mut cells).map_err(diagnose)
    }
}

impl Session {
    /// Loads the rows that `fill` adds, inside the node's transaction, and says how many there were.
    pub fn load_rows(
        &self,
        relation: &Relation,
        columns: &[Column],
        is_new: bool,
        fill: impl FnOnce(&mut Rows<'_>) -> Result<()>,
    ) -> Result<u64> {
        let is_new = is_new && self.warehouse.target.uses_transactions;
        let target = names::for_adapter(relation);
        let load = Load { target, columns: columns.to_vec(), is_new, is_seed: false, id: names::unique() };
        let method = self.adapter().bulk_load(&load)?;
        self.load_by(&method, &load, fill)
    }

    pub(crate) fn load_by(
        &self,
        method: &LoadMethod,
        load: &Load,
        fill: impl FnOnce(&mut Rows<'_>) -> Result<()>,
    ) -> Result<u64> {
        let (syntax, inserts) = (&self.descriptor().syntax, &Default::default());
        let loader = Loader { load, method, syntax, limits: self.warehouse.target.insert_limits, inserts };
        let connection = &mut self.node().connection;
        connection.begin();
        let loaded = connection.with_connection(|connection| loader.run(connection, fill));
        (0..inserts.get()).for_each(|_| connection.ledger.sent("insert into", syntax));
        loaded?
    }
}

struct Loader<'a> {
    load: &'a Load,
    method: &'a LoadMethod,
    syntax: &'a Syntax,
    limits: InsertLimits,
    /// Counts them, since each may be a commit that the proof must know for the build's own.
    inserts: &'a std::cell::Cell<usize>,
}

struct Counts {
    sent: u64,
    /// What the warehouse said, if it said.
    loaded: Option<u64>,
}

impl Loader<'_> {
    /// The outer error is the connection's, and the inner one is `fill`'s or the comparison's.
    fn run(
        &self,
        connection: &mut dyn Connection,
        fill: impl FnOnce(&mut Rows<'_>) -> Result<()>,
    ) -> rabbet_transport::Result<Result<u64>> {
        match self.send(connection, fill)? {
            Ok(counts) => self.compare(connection, counts),
            Err(error) => Ok(Err(error)),
        }
    }

    fn send(
        &self,
        connection: &mut dyn Connection,
        fill: impl FnOnce(&mut Rows<'_>) -> Result<()>,
    ) -> rabbet_transport::Result<Result<Counts>> {
        let drain = |stream: Box<dyn RowStream + '_>| {
            let mut rows = Rows { stream, sent: 0 };
            match fill(&mut rows) {
                Ok(()) => Ok(Ok(Counts { sent: rows.sent, loaded: rows.stream.finish()? })),
                Err(error) => Ok(Err(error)),
            }
        };
        if let Some(stream) = connection.stream_into(self.load, self.method)? {
            return drain(stream);
        }
        let batcher = Batcher::new(connection, self);
        match FilePlan::of(self.method) {
            Some(plan) => drain(Box::new(FileLoader::new(batcher, plan, self.load.columns.len()))),
            None => drain(Box::new(batcher)),
        }
    }

    /// Where the warehouse's count is not the one expected, the table decides. Some drivers give no count, or always
    /// 0, and ClickHouse adds the rows that its materialized views wrote.
    fn compare(
        &self,
        connection: &mut dyn Connection,
        Counts { sent, loaded }: Counts,
    ) -> rabbet_transport::Result<Result<u64>> {
        if sent == 0 || loaded == Some(sent) {
            return Ok(Ok(sent));
        }
        let table = &self.load.target;
        let reply = connection.run(&format!("select count(*) from {table}"), Fetch::First(1))?;
        let held: Option<u64> = match reply.rows.first().and_then(|row| row.first()) {
            Some(Cell::Int(count)) => (*count).try_into().ok(),
            other => other.and_then(Cell::as_str).and_then(|digits| digits.parse().ok()),
        };
        let outcome = match (loaded.filter(|loaded| *loaded > 0), held) {
            (_, Some(held)) if held == sent => return Ok(Ok(sent)),
            // It may have held rows before.
            (None, Some(held)) if held > sent => return Ok(Ok(sent)),
            (Some(loaded), _) | (None, Some(loaded)) => format!("the warehouse loaded {loaded}"),
            (None, None) => "the warehouse does not say how many it loaded".to_owned(),
        };
        Ok(Err(Diagnostic::database(format!("{sent} rows were sent to {table}, but {outcome}"))
            .hint("look for a trigger or a setting that skips rows; if there is none, run it again")))
    }
}

/// A total of the warehouse's counts, which is unknown once one of them is.
fn add_count(total: &mut Option<u64>, count: Option<u64>) {
    *total = total.zip(count).map(|(total, count)| total.saturating_add(count));
}
