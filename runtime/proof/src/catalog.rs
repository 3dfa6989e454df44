//! Asks the warehouse's catalog about relations: one at a time while nodes are being built, since each build may
//! outdate any answer, and all at once when the run has gone quiet.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_contract::{Descriptor, ProofQuestion, ScannedColumn, Survey, Token};
use rabbet_warehouse::Session;
use serde::Deserialize;

use crate::doubt::{Doubt, Proof};
use crate::functions::ask;
use crate::scan::ColumnSet;
use crate::survey::{Surveyed, Surveyor};
use crate::{Name, digest};

/// The lookups in a row that make a run quiet: at least this many, and so many that it lists all only so often.
const FEWEST_LOOKUPS: usize = 6;
const MOST_LISTINGS: usize = 32;
/// In a smaller project the round trips do not matter, and one locked table should not hold up the scans of others.
const FEWEST_TO_SCAN_TOGETHER: usize = 64;
/// Up to this many rows, a table is scanned for whatever may spare a node, without counting the cost.
const SMALL_ROWS: f64 = 100_000.0;
/// Up to this many, a scan costs less than a round trip of its own.
const TINY_ROWS: f64 = 10_000.0;

#[derive(Clone, Debug, Default)]
pub struct TableAttributes {
    /// A digest of the grants, indexes, constraints and comments.
    pub attached: String,
    /// Why writing the same rows again could have an effect, on this table or any other.
    pub effect: Option<String>,
    /// Empty for a table.
    pub view_query: String,
    /// Empty if the adapter does not say.
    pub columns: Vec<ScannedColumn>,
    pub estimated_rows: Option<f64>,
    /// It usually moves when the rows do, and proves nothing.
    pub activity: Option<String>,
    /// Only a survey gives the rest. [`rabbet_contract::RelationFacts`] says what each means.
    pub upkeep: Option<String>,
    pub shown_as: String,
    /// A digest of what `view_query` means. A view's token may also move when it is only made again.
    pub view_meaning: Option<String>,
    pub stamp: Option<String>,
    pub exact_rows: Option<u64>,
    pub bytes: Option<u64>,
}

#[derive(Deserialize)]
struct AttributesRow {
    /// The relation's place in the question.
    place: usize,
    attached: String,
    effect: Option<String>,
    view_query: Option<String>,
    #[serde(default)]
    columns: Option<String>,
    #[serde(default)]
    estimated_rows: Option<String>,
    #[serde(default)]
    activity: Option<String>,
}

impl TableAttributes {
    fn read(session: &Session, descriptor: &Arc<Descriptor>, names: &[Name]) -> Proof<HashMap<Name, Arc<Self>>> {
        let relations = names.iter().map(|name| session.as_stored(&name.relation(descriptor))).collect();
        let parse = |row: AttributesRow| {
            let unasked = || Doubt("the catalog describes a relation that was not asked about".into());
            let attributes = Self {
                attached: digest(&row.attached),
                effect: row.effect.filter(|it| !it.is_empty()),
                view_query: row.view_query.unwrap_or_default(),
                columns: row.columns.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
                estimated_rows: row.estimated_rows.and_then(|number| number.parse().ok()),
                activity: row.activity,
                ..Self::default()
            };
            Ok((names.get(row.place).ok_or_else(unasked)?.clone(), Arc::new(attributes)))
        };
        ask(session, &ProofQuestion::Fittings { relations })?.into_iter().map(parse).collect()
    }

    pub fn read_one(session: &Session, descriptor: &Arc<Descriptor>, name: &Name) -> Proof<Arc<Self>> {
        let found = Self::read(session, descriptor, std::slice::from_ref(name))?.remove(name);
        found.ok_or_else(|| Doubt(format!("{name} went away while it was checked")))
    }

    pub fn is_small(&self) -> bool {
        self.estimated_rows.is_none_or(|rows| rows <= SMALL_ROWS)
    }

    /// None if the columns are not known.
    pub fn columns_where(&self, is_kept: impl Fn(&str) -> bool) -> Option<ColumnSet> {
        let names = self.columns.iter().map(|column| &column.name);
        (!self.columns.is_empty()).then(|| names.filter(|name| is_kept(name)).cloned().collect())
    }
}

/// It may be a [`Token::Scan`].
pub fn read_token(session: &Session, descriptor: &Arc<Descriptor>, name: &Name) -> Proof<Token> {
    Ok(session.unscanned_tokens(&[name.relation(descriptor)])?.pop().unwrap_or(Token::Absent))
}

#[derive(Default)]
struct Listing {
    tokens: HashMap<Name, Token>,
    attributes: HashMap<Name, Arc<TableAttributes>>,
    /// The tiny tables that have not been handed out.
    tiny: Mutex<Vec<Name>>,
}

impl Listing {
    fn both(&self, name: &Name) -> Option<(Token, Arc<TableAttributes>)> {
        Some((self.tokens.get(name)?.clone(), self.attributes.get(name)?.clone()))
    }
}

fn unhurried() -> Survey {
    Survey { may_wait: true, ..Survey::default() }
}

#[derive(Default)]
struct State {
    lookups: usize,
    listing: Arc<OnceLock<Listing>>,
    /// Written since the listing was begun.
    outdated: HashSet<Name>,
}

pub struct Catalog {
    descriptor: Arc<Descriptor>,
    /// Every relation of the project.
    names: Vec<Name>,
    /// Whether the run will scan a good share of them, so that it pays to send many scans at once.
    scans_together: bool,
    pub surveyor: Option<Surveyor>,
    state: Mutex<State>,
}

impl Catalog {
    pub fn new(
        descriptor: Arc<Descriptor>,
        surveyor: Option<Surveyor>,
        names: Vec<Name>,
        selected_nodes: usize,
    ) -> Self {
        let is_broad = names.len() >= FEWEST_TO_SCAN_TOGETHER && selected_nodes >= names.len() / 2;
        let scans_together = is_broad && descriptor.proof.storage_call.is_none() && surveyor.is_none();
        let state = Mutex::new(State { lookups: selected_nodes, ..State::default() });
        Self { descriptor, names, scans_together, surveyor, state }
    }

    pub fn forget_all(&self) {
        *self.state.lock() = State::default();
    }

    /// Where what depends on a relation goes with it, a build can change any other.
    pub fn forget(&self, name: &Name) {
        if self.descriptor.capabilities.drops_cascade {
            return self.forget_all();
        }
        self.state.lock().outdated.insert(name.clone());
    }

    /// A survey gives the attributes with it.
    pub fn token(&self, session: &Session, name: &Name) -> Proof<(Token, Option<Arc<TableAttributes>>)> {
        if let Some(surveyor) = &self.surveyor {
            return self.surveyed(surveyor, session, name).map(|(token, attributes)| (token, Some(attributes)));
        }
        let listed = self.listed(session, name, |listing| listing.tokens.get(name).cloned());
        Ok((listed.map_or_else(|| read_token(session, &self.descriptor, name), Ok)?, None))
    }

    pub fn attributes(&self, session: &Session, name: &Name) -> Proof<Arc<TableAttributes>> {
        if let Some(surveyor) = &self.surveyor {
            return self.surveyed(surveyor, session, name).map(|(_, attributes)| attributes);
        }
        let listed = self.listed(session, name, |listing| listing.attributes.get(name).cloned());
        listed.map_or_else(|| TableAttributes::read_one(session, &self.descriptor, name), Ok)
    }

    fn surveyed(&self, surveyor: &Surveyor, session: &Session, name: &Name) -> Proof<Surveyed> {
        let listed = surveyor.rules.together.then(|| self.listed(session, name, |listing| listing.both(name)));
        listed.flatten().map_or_else(|| surveyor.survey_one(session, name, unhurried()), Ok)
    }

    /// Some tiny tables to scan along with another, if the run is quiet. Each is handed out once.
    pub fn take_tiny_tables(&self, most: usize) -> Vec<Name> {
        let state = self.state.lock();
        let Some(listing) = state.listing.get().filter(|_| self.scans_together) else { return Vec::new() };
        let mut tiny = listing.tiny.lock();
        let rest = tiny.len().saturating_sub(most);
        tiny.drain(rest..).filter(|name| !state.outdated.contains(name)).collect()
    }

    /// Asks nothing of the warehouse.
    pub fn already_listed(&self, name: &Name) -> Option<(Token, Arc<TableAttributes>)> {
        let state = self.state.lock();
        state.listing.get().filter(|_| !state.outdated.contains(name))?.both(name)
    }

    fn listed<T>(&self, session: &Session, name: &Name, find: impl FnOnce(&Listing) -> Option<T>) -> Option<T> {
        let listing = {
            let mut state = self.state.lock();
            state.lookups += 1;
            let is_quiet = state.lookups > FEWEST_LOOKUPS.max(self.names.len() / MOST_LISTINGS);
            (is_quiet && !state.outdated.contains(name)).then(|| state.listing.clone())?
        };
        find(listing.get_or_init(|| self.list(session).unwrap_or_default()))
    }

    fn list(&self, session: &Session) -> Proof<Listing> {
        if let Some(surveyor) = &self.surveyor {
            let found = self.names.iter().zip(surveyor.survey(session, &self.names, unhurried())?);
            let (tokens, attributes) = found.map(|(name, it)| ((name.clone(), it.0), (name.clone(), it.1))).unzip();
            return Ok(Listing { tokens, attributes, ..Listing::default() });
        }
        let relations: Vec<_> = self.names.iter().map(|name| name.relation(&self.descriptor)).collect();
        let tokens = self.names.iter().cloned().zip(session.unscanned_tokens(&relations)?);
        // One relation that cannot be read must not put the others in doubt.
        let tokens: HashMap<_, _> = tokens.filter(|(_, token)| !matches!(token, Token::Unknown { .. })).collect();
        let attributes = TableAttributes::read(session, &self.descriptor, &self.names)?;
        let is_tiny = |name: &&Name| {
            matches!(tokens.get(name), Some(Token::Scan { .. }))
                && attributes.get(name).and_then(|it| it.estimated_rows).is_some_and(|rows| rows <= TINY_ROWS)
        };
        let tiny = Mutex::new(self.names.iter().filter(is_tiny).cloned().collect());
        Ok(Listing { tokens, attributes, tiny })
    }
}
