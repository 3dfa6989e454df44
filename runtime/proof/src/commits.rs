//! Shows, with no scan, that no one but this run has written anything since a table was read.
//!
//! A build must have seen the very rows that its record names. Where others can write, that takes a second scan, in the
//! build's own snapshot. It is needless if each transaction that has committed since the first scan was one of this
//! run's, whose writes are known.

use std::collections::{BTreeSet, HashSet};

use parking_lot::Mutex;
use rabbet_contract::ProofQuestion;
use rabbet_warehouse::Session;
use serde::Deserialize;

use crate::functions::ask;

/// Which transactions had committed at some moment, in the warehouse's own words.
pub type Position = String;

/// [`ProofQuestion::Commits`] says what each field means.
#[derive(Deserialize)]
pub struct CommitsRow {
    pub position: Position,
    own: Option<String>,
    committed: Option<String>,
}

#[derive(Default)]
pub struct Commits {
    /// Some(None) if the warehouse has no positions.
    latest: Mutex<Option<Option<Position>>>,
    own: Mutex<HashSet<String>>,
}

impl Commits {
    pub fn ask(session: &Session, since: BTreeSet<Position>) -> Option<CommitsRow> {
        ask(session, &ProofQuestion::Commits { since: since.into_iter().collect() }).ok()?.pop()
    }

    /// A position that is no later than now. Call it outside any snapshot, before the scan that it is to date.
    pub fn earlier_position(&self, session: &Session) -> Option<Position> {
        self.latest.lock().get_or_insert_with(|| Some(Self::ask(session, BTreeSet::new())?.position)).clone()
    }

    pub fn reached(&self, position: Position) {
        *self.latest.lock() = Some(Some(position));
    }

    /// Call before the commit, once all that the transaction wrote is under a guard.
    pub fn add_own(&self, row: &CommitsRow) {
        self.own.lock().extend(row.own.iter().flat_map(|ids| ids.split_whitespace()).map(str::to_owned));
    }

    pub fn are_all_own(&self, row: &CommitsRow) -> bool {
        let own = self.own.lock();
        row.committed.as_ref().is_some_and(|ids| ids.split_whitespace().all(|id| own.contains(id)))
    }
}
