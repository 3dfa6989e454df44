//! Asks the warehouse's catalog about relations: one at a time while nodes are being built, since each build may
//! outdate any answer, and all at once when the run has gone quiet.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_contract::{Descriptor, ProofQuestion, Token};
use rabbet_warehouse::Session;

use crate::doubt::{Doubt, Proof};
use crate::functions::{ask, cells};
use crate::{Name, digest};

/// The lookups in a row that make a run quiet: at least this many, and so many that it lists all only so often.
const FEWEST_LOOKUPS: usize = 6;
const MOST_LISTINGS: usize = 32;

#[derive(Clone, Debug)]
pub struct Fittings {
    /// A digest of the grants, indexes, constraints and comments.
    pub attached: String,
    /// Why writing the same rows again could have an effect, on this table or any other.
    pub effect: Option<String>,
    /// Empty for a table.
    pub view_query: String,
}

impl Fittings {
    fn read(session: &Session, descriptor: &Arc<Descriptor>, names: &[Name]) -> Proof<HashMap<Name, Self>> {
        let relations = names.iter().map(|name| session.as_stored(&name.relation(descriptor))).collect();
        let parse = |[place, attached, effect, view_query]: [String; 4]| {
            let effect = Some(effect).filter(|it| !it.is_empty());
            let name = names.get(place.parse::<usize>().ok()?)?;
            Some((name.clone(), Self { attached: digest(&attached), effect, view_query }))
        };
        Ok(ask(session, &ProofQuestion::Fittings { relations })?.into_iter().map(cells).filter_map(parse).collect())
    }

    pub fn read_one(session: &Session, descriptor: &Arc<Descriptor>, name: &Name) -> Proof<Self> {
        let found = Self::read(session, descriptor, std::slice::from_ref(name))?.remove(name);
        found.ok_or_else(|| Doubt(format!("{name} went away while it was checked")))
    }
}

#[derive(Default)]
struct Listing {
    tokens: HashMap<Name, Token>,
    fittings: HashMap<Name, Fittings>,
}

/// Since the last write.
#[derive(Default)]
struct Quiet {
    lookups: usize,
    listing: Arc<OnceLock<Listing>>,
}

pub struct Catalog {
    descriptor: Arc<Descriptor>,
    /// Every relation of the project.
    names: Vec<Name>,
    quiet: Mutex<Quiet>,
}

impl Catalog {
    pub fn new(descriptor: Arc<Descriptor>, names: Vec<Name>) -> Self {
        Self { descriptor, names, quiet: Mutex::default() }
    }

    pub fn forget(&self) {
        *self.quiet.lock() = Quiet::default();
    }

    /// It may be a [`Token::Scan`].
    pub fn token(&self, session: &Session, name: &Name) -> Proof<Token> {
        if let Some(token) = self.listed(session, |listing| listing.tokens.get(name).cloned()) {
            return Ok(token);
        }
        Ok(session.unscanned_tokens(&[name.relation(&self.descriptor)])?.pop().unwrap_or(Token::Absent))
    }

    pub fn fittings(&self, session: &Session, name: &Name) -> Proof<Fittings> {
        let listed = self.listed(session, |listing| listing.fittings.get(name).cloned());
        listed.map_or_else(|| Fittings::read_one(session, &self.descriptor, name), Ok)
    }

    fn listed<T>(&self, session: &Session, find: impl FnOnce(&Listing) -> Option<T>) -> Option<T> {
        let listing = {
            let mut quiet = self.quiet.lock();
            quiet.lookups += 1;
            (quiet.lookups > FEWEST_LOOKUPS.max(self.names.len() / MOST_LISTINGS)).then(|| quiet.listing.clone())?
        };
        find(listing.get_or_init(|| self.list(session).unwrap_or_default()))
    }

    fn list(&self, session: &Session) -> Proof<Listing> {
        let relations: Vec<_> = self.names.iter().map(|name| name.relation(&self.descriptor)).collect();
        let tokens = self.names.iter().cloned().zip(session.unscanned_tokens(&relations)?);
        // One relation that cannot be read must not put the others in doubt.
        let tokens = tokens.filter(|(_, token)| !matches!(token, Token::Unknown { .. })).collect();
        Ok(Listing { tokens, fittings: Fittings::read(session, &self.descriptor, &self.names)? })
    }
}
