//! Reads a table once, for its version and for digests of its values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use rabbet_contract::{Descriptor, ProofQuestion, TableScan, Token};
use rabbet_warehouse::Session;

use crate::catalog::TableAttributes;
use crate::doubt::{Doubt, Proof, doubt, unprovable};
use crate::{Name, digest, millis};

/// Names of a table's columns, in the table's order.
pub type ColumnSet = Vec<String>;

/// Warehouses limit the columns of a result.
const MOST_SETS: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Scanned {
    /// It moves whenever the rows do, and may move when they have not.
    pub version: String,
    /// Of the values in each set's columns, and of their types.
    pub digests: BTreeMap<ColumnSet, String>,
    pub millis: u64,
}

pub struct Scan {
    pub name: Name,
    pub token: Token,
    pub attributes: Arc<TableAttributes>,
    pub is_ordered: bool,
    pub is_surveyed: bool,
    /// One that names a column which the table lacks is left out.
    pub sets: BTreeSet<ColumnSet>,
}

impl Scan {
    fn places(&self) -> Vec<(&ColumnSet, Vec<usize>)> {
        let place = |name: &String| self.attributes.columns.iter().position(|column| column.name == *name);
        let placed = self.sets.iter().filter_map(|set| Some((set, set.iter().map(place).collect::<Option<_>>()?)));
        placed.take(MOST_SETS).collect()
    }

    /// Whether its version is its token, so that it is read only for digests, which it can do without.
    pub fn is_by_token(&self) -> bool {
        self.is_surveyed && matches!(self.token, Token::Rows { .. })
    }

    /// None if the token needs no scan, or the adapter knows only the token's own.
    fn question(&self, session: &Session, descriptor: &Arc<Descriptor>) -> Option<ProofQuestion> {
        let is_needed = matches!(self.token, Token::Scan { .. }) || self.is_by_token() && !self.sets.is_empty();
        (is_needed && !self.attributes.columns.is_empty()).then(|| {
            ProofQuestion::Digests(TableScan {
                relation: session.as_stored(&self.name.relation(descriptor)),
                columns: self.attributes.columns.clone(),
                is_ordered: self.is_ordered,
                sets: self.places().into_iter().map(|(_, places)| places).collect(),
            })
        })
    }

    pub fn run(&self, session: &Session, descriptor: &Arc<Descriptor>) -> Proof<Scanned> {
        match Self::run_all(&[self], session, descriptor) {
            Err(_) if self.is_by_token() => self.read_token(session),
            found => found?.pop().ok_or_else(|| Doubt(format!("{} was not read", self.name))),
        }
    }

    /// In one round trip.
    pub fn run_all(scans: &[&Self], session: &Session, descriptor: &Arc<Descriptor>) -> Proof<Vec<Scanned>> {
        let started = Instant::now();
        let questions: Vec<_> = scans.iter().map(|scan| scan.question(session, descriptor)).collect();
        let asked: Vec<_> = questions.iter().flatten().collect();
        let mut answers = session.answers_for_proof(&asked)?.into_iter();
        let read = |(scan, question): (&&Self, &Option<_>)| match question.as_ref().and_then(|_| answers.next()?) {
            Some(mut rows) => scan.read(rows.pop().unwrap_or_default()),
            None => scan.read_token(session),
        };
        let mut found = scans.iter().zip(&questions).map(read).collect::<Proof<Vec<_>>>()?;
        let share = millis(started.elapsed()) / scans.len().max(1) as u64;
        found.iter_mut().for_each(|scanned| scanned.millis = share);
        Ok(found)
    }

    fn read(&self, row: Vec<Option<String>>) -> Proof<Scanned> {
        let (cells, places) = (row.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default(), self.places());
        let (version, digests) = match (&self.token, &cells[..]) {
            (_, cells) if cells.len() != places.len() + 2 => None,
            (Token::Scan { facts, .. }, [rows, version, digests @ ..]) => {
                Some((digest(&(facts, rows, version)), digests))
            }
            (Token::Rows { value, .. }, [_, _, digests @ ..]) => Some((digest(value), digests)),
            _ => None,
        }
        .ok_or_else(|| Doubt(format!("the scan of {} gave no digests", self.name)))?;
        let typed = |((set, places), values): ((&ColumnSet, Vec<usize>), _)| {
            let columns: Vec<_> = places.iter().map(|place| self.attributes.columns.get(*place)).collect();
            (set.clone(), digest(&(columns, values)))
        };
        Ok(Scanned { version, digests: places.into_iter().zip(digests).map(typed).collect(), millis: 0 })
    }

    fn read_token(&self, session: &Session) -> Proof<Scanned> {
        match session.scan(self.token.clone()) {
            Token::Rows { value, .. } => Ok(Scanned { version: digest(&value), ..Scanned::default() }),
            Token::Unknown { reason } => unprovable(&self.name, &reason),
            _ => doubt(format!("{} is no table", self.name)),
        }
    }
}
