//! Change tokens, each read once in a run unless one of its nodes may have written the relation since.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_contract::{Descriptor, Token};
use rabbet_warehouse::Session;

use crate::catalog::{Catalog, Fittings};
use crate::doubt::{Proof, doubt};
use crate::functions::Surroundings;
use crate::{Name, digest};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seen {
    Absent,
    Table(String),
    View(String),
}

impl Seen {
    pub fn read(session: &Session, descriptor: &Arc<Descriptor>, names: &[&Name]) -> Vec<Proof<Self>> {
        let relations: Vec<_> = names.iter().map(|name| name.relation(descriptor)).collect();
        let tokens = match session.change_tokens(&relations) {
            Ok(tokens) => tokens,
            Err(error) => return vec![Err(error.into()); names.len()],
        };
        tokens.into_iter().zip(names).map(|(token, name)| Self::of(token, name)).collect()
    }

    fn of(token: Token, name: &Name) -> Proof<Self> {
        match token {
            Token::Absent => Ok(Self::Absent),
            Token::Rows { value, .. } => Ok(Self::Table(value)),
            Token::View { definition } => Ok(Self::View(digest(&definition))),
            Token::Unknown { reason } => doubt(format!("nothing proves {name} unchanged: {reason}")),
            Token::Scan { .. } => doubt(format!("{name} was not read")),
        }
    }

    pub fn read_one(session: &Session, descriptor: &Arc<Descriptor>, name: &Name) -> Proof<Self> {
        Self::read(session, descriptor, &[name]).pop().unwrap_or_else(|| doubt(format!("{name} has no token")))
    }

    pub fn token(&self) -> &str {
        match self {
            Self::Absent => "",
            Self::Table(token) | Self::View(token) => token,
        }
    }
}

/// What a node's work may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Relation(Name),
    AnyRows,
    /// Functions and settings too.
    Anything,
}

impl Reach {
    fn covers(&self, name: &Name) -> bool {
        !matches!(self, Self::Relation(own) if own != name)
    }
}

/// A cell is listed before it is filled, so a write during the reading discards the result.
#[derive(Default)]
struct Entry {
    seen: OnceLock<Proof<Seen>>,
    fittings: OnceLock<Proof<Fittings>>,
    /// Of a view. Its inputs are built before any node that reads it.
    clock_check: OnceLock<Proof<()>>,
}

#[derive(Default)]
struct State {
    entries: HashMap<Name, Arc<Entry>>,
    surroundings: Arc<OnceLock<Proof<Arc<Surroundings>>>>,
    under_way: Vec<Reach>,
    /// How often work has started or ended that may write any relation.
    upsets: usize,
}

pub struct Tokens {
    catalog: Catalog,
    state: Mutex<State>,
}

/// While it lives, no token within its reach is remembered.
pub struct Writing {
    tokens: Arc<Tokens>,
    reach: Reach,
    upsets: usize,
    pub(crate) outcome: Option<Seen>,
}

impl State {
    fn forget(&mut self, reach: &Reach) {
        match reach {
            Reach::Relation(name) => drop(self.entries.remove(name)),
            _ => (self.entries, self.upsets) = (HashMap::new(), self.upsets + 1),
        }
    }

    fn entry(&mut self, name: &Name) -> Arc<Entry> {
        if self.under_way.iter().any(|reach| reach.covers(name)) {
            return Arc::default();
        }
        self.entries.entry(name.clone()).or_default().clone()
    }
}

impl Tokens {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, state: Mutex::default() }
    }

    pub fn seen(&self, session: &Session, name: &Name) -> Proof<Seen> {
        let entry = self.state.lock().entry(name);
        entry.seen.get_or_init(|| Seen::of(session.scan(self.catalog.token(session, name)?), name)).clone()
    }

    /// Costs no scan.
    pub fn exists(&self, session: &Session, name: &Name) -> Proof<bool> {
        Ok(self.catalog.token(session, name)? != Token::Absent)
    }

    pub fn remembered(&self, name: &Name) -> Option<Seen> {
        self.state.lock().entries.get(name)?.seen.get()?.clone().ok()
    }

    pub fn fittings(&self, session: &Session, name: &Name) -> Proof<Fittings> {
        let entry = self.state.lock().entry(name);
        entry.fittings.get_or_init(|| self.catalog.fittings(session, name)).clone()
    }

    pub fn clock_check(&self, view: &Name, check: impl FnOnce() -> Proof<()>) -> Proof<()> {
        let entry = self.state.lock().entry(view);
        entry.clock_check.get_or_init(check).clone()
    }

    pub fn surroundings(&self, session: &Session) -> Proof<Arc<Surroundings>> {
        let cell = self.state.lock().surroundings.clone();
        cell.get_or_init(|| Surroundings::read(session).map(Arc::new)).clone()
    }

    pub fn writing(self: &Arc<Self>, reach: Reach) -> Writing {
        let mut state = self.state.lock();
        state.forget(&reach);
        state.under_way.push(reach.clone());
        Writing { tokens: self.clone(), reach, upsets: state.upsets, outcome: None }
    }
}

impl Writing {
    /// Spares the next reader a scan: the relation is left with this change token.
    pub fn ends_with(&mut self, token: String) {
        self.outcome = Some(Seen::Table(token));
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        self.tokens.catalog.forget();
        let mut state = self.tokens.state.lock();
        if let Some(place) = state.under_way.iter().position(|reach| *reach == self.reach) {
            state.under_way.swap_remove(place);
        }
        state.forget(&self.reach);
        match (&self.reach, self.outcome.take()) {
            (Reach::Anything, _) => state.surroundings = Arc::default(),
            (Reach::Relation(name), Some(seen @ Seen::Table(_))) if state.upsets == self.upsets => {
                state.entry(name).seen.get_or_init(|| Ok(seen));
            }
            _ => {}
        }
    }
}
