//! What is known of each relation. It is read once in a run, unless one of its nodes may have written the relation since.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_contract::{Descriptor, Token};
use rabbet_warehouse::{Execute, Session};

use crate::catalog::{Catalog, TableAttributes};
use crate::commits::{Commits, Position};
use crate::demand::Demand;
use crate::doubt::{Proof, doubt};
use crate::functions::SessionSettings;
use crate::scan::{ColumnSet, Scan, Scanned};
use crate::survey::Surveyor;
use crate::{Name, digest};

/// Each is locked until the round trip ends.
const MOST_SCANS_AT_ONCE: usize = 100;

/// What a node's work may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WriteScope {
    Nothing,
    Relation(Name),
    AnyRows,
    /// Functions and settings too.
    Anything,
}

impl WriteScope {
    fn covers(&self, name: &Name) -> bool {
        match self {
            Self::Nothing => false,
            Self::Relation(own) => own == name,
            Self::AnyRows | Self::Anything => true,
        }
    }
}

/// A scan, and a position from before it began.
#[derive(Clone)]
pub struct Dated {
    pub scanned: Scanned,
    pub since: Option<Position>,
    /// A digest of the table as it was then stored.
    pub storage: Option<String>,
}

/// An entry is listed before it is filled, so a write during the reading discards the result.
#[derive(Default)]
struct Entry {
    token: OnceLock<Proof<Token>>,
    attributes: OnceLock<Proof<Arc<TableAttributes>>>,
    /// Locked during a scan, so that other readers wait for it.
    rows: Mutex<Option<Proof<Dated>>>,
    /// Of a view whose columns the catalog does not know.
    bound_columns: OnceLock<Option<ColumnSet>>,
    /// Of a view. Its inputs are built before any node that reads it.
    clock_check: OnceLock<Proof<()>>,
}

#[derive(Default)]
struct State {
    entries: HashMap<Name, Arc<Entry>>,
    settings: Arc<OnceLock<Proof<Arc<SessionSettings>>>>,
    under_way: Vec<WriteScope>,
    /// How often work has started or ended that may write any relation.
    invalidations: usize,
}

pub struct Tokens {
    pub catalog: Catalog,
    pub commits: Commits,
    /// Set once the records are read, which is before any scan.
    pub demand: OnceLock<Demand>,
    descriptor: Arc<Descriptor>,
    /// A digest of rabbet and the adapter, which decide how a version is taken.
    pub adapter: String,
    /// The tables that a query builds, which promises no order.
    unordered: HashSet<Name>,
    state: Mutex<State>,
    /// By storage digest, those that no record had.
    versions: Mutex<HashMap<String, String>>,
}

/// While it lives, nothing within its scope is remembered.
pub struct WriteGuard {
    tokens: Arc<Tokens>,
    scope: WriteScope,
    invalidations: usize,
    /// What the relation is left as, which spares the next reader a scan.
    pub(crate) outcome: Option<(Token, Arc<TableAttributes>, Option<Dated>)>,
}

impl State {
    fn forget(&mut self, scope: &WriteScope) {
        match scope {
            WriteScope::Nothing => {}
            WriteScope::Relation(name) => drop(self.entries.remove(name)),
            _ => (self.entries, self.invalidations) = (HashMap::new(), self.invalidations + 1),
        }
    }

    fn entry(&mut self, name: &Name) -> Arc<Entry> {
        if self.under_way.iter().any(|scope| scope.covers(name)) {
            return Arc::default();
        }
        self.entries.entry(name.clone()).or_default().clone()
    }
}

impl Tokens {
    pub fn new(descriptor: Arc<Descriptor>, adapter: String, catalog: Catalog, unordered: HashSet<Name>) -> Self {
        let (commits, demand, state, versions) = Default::default();
        Self { catalog, commits, demand, descriptor, adapter, unordered, state, versions }
    }

    fn entry(&self, name: &Name) -> Arc<Entry> {
        self.state.lock().entry(name)
    }

    /// What the catalog says. It costs no scan.
    pub fn token(&self, session: &Session, name: &Name) -> Proof<Token> {
        let entry = self.entry(name);
        let read = || {
            let (token, attributes) = self.catalog.token(session, name)?;
            attributes.into_iter().for_each(|attributes| _ = entry.attributes.set(Ok(attributes)));
            Ok(token)
        };
        entry.token.get_or_init(read).clone()
    }

    pub fn surveyor(&self) -> Option<&Surveyor> {
        self.catalog.surveyor.as_ref()
    }

    pub fn writes_are_contained(&self) -> bool {
        self.surveyor().is_some_and(|it| it.rules.writes_are_contained)
    }

    pub fn bills_scans(&self) -> bool {
        self.surveyor().is_some_and(|it| it.rules.bills_scans)
    }

    pub fn attributes(&self, session: &Session, name: &Name) -> Proof<Arc<TableAttributes>> {
        if self.surveyor().is_some() {
            self.token(session, name)?;
        }
        self.entry(name).attributes.get_or_init(|| self.catalog.attributes(session, name)).clone()
    }

    /// None if they cannot be known.
    pub fn columns(&self, session: &Session, name: &Name) -> Option<ColumnSet> {
        let is_view = match self.token(session, name).ok()? {
            Token::Absent => return None,
            token => matches!(token, Token::View { .. }) && !self.bills_scans(),
        };
        let bind = || {
            let sql = format!("select * from {} where 1 = 0", name.relation(&self.descriptor).render());
            let (_, table) = session.execute(&sql, Execute { fetch: true, ..Execute::default() }).ok()?;
            Some(table.names().iter().map(ToString::to_string).collect())
        };
        let listed = self.attributes(session, name).ok()?.columns_where(|_| true);
        listed.or_else(|| is_view.then(|| self.entry(name).bound_columns.get_or_init(bind).clone())?)
    }

    /// A scan for the version alone.
    pub fn scan_of(&self, name: &Name, token: Token, attributes: Arc<TableAttributes>) -> Scan {
        let is_ordered = !self.unordered.contains(name);
        let is_surveyed = self.surveyor().is_some();
        Scan { name: name.clone(), token, attributes, is_ordered, is_surveyed, sets: BTreeSet::new() }
    }

    /// Adds what the table's readers are likely to ask, so that one scan serves them all.
    pub fn for_readers(&self, mut scan: Scan, is_written: bool) -> Scan {
        let demand = self.demand.get().filter(|_| !self.bills_scans()).into_iter();
        scan.sets.extend(demand.flat_map(|demand| demand.sets(&scan.name, &scan.attributes, is_written)).cloned());
        scan
    }

    /// It stands for the version only with all else that the version is taken from.
    pub fn storage_digest(&self, session: &Session, scan: &Scan) -> Option<String> {
        let facts = match &scan.token {
            Token::Scan { facts, .. } => facts,
            // A table that a run left with the same rows keeps its version under its new token.
            Token::Rows { value, .. } if scan.is_surveyed => return Some(digest(value)),
            _ => return None,
        };
        let (columns, stamp) = (&scan.attributes.columns, scan.attributes.stamp.clone());
        let stored = stamp.or_else(|| session.storage_digest(&scan.name.relation(&self.descriptor), columns.len()))?;
        Some(digest(&(stored, facts, columns, scan.is_ordered, &self.adapter, &self.settings(session).ok()?.digest)))
    }

    /// A view that was made again as it was keeps its version.
    pub fn of_view(&self, definition: &str) -> Scanned {
        let stored = digest(&definition);
        Scanned { version: self.version_stored_as(&stored).unwrap_or(stored), ..Scanned::default() }
    }

    fn version_stored_as(&self, storage: &str) -> Option<String> {
        let recorded = self.demand.get().and_then(|demand| demand.stored_as(storage));
        recorded.map(|it| it.version).or_else(|| self.versions.lock().get(storage).cloned())
    }

    pub fn note_version(&self, storage: String, version: String) {
        self.versions.lock().insert(storage, version);
    }

    /// The version that the scan would find. It is spared if the table has been scanned as it is now stored.
    pub fn version_now(&self, session: &Session, scan: &Scan) -> Proof<String> {
        let storage = self.storage_digest(session, scan);
        let known = storage.as_ref().and_then(|storage| self.version_stored_as(storage));
        let version = known.map_or_else(|| scan.run(session, &self.descriptor).map(|it| it.version), Ok)?;
        self.versions.lock().extend(storage.map(|storage| (storage, version.clone())));
        Ok(version)
    }

    /// The table's version, and its digests for these sets and for any others that are known.
    pub fn scanned(&self, session: &Session, name: &Name, sets: &[&ColumnSet]) -> Proof<Scanned> {
        let entry = self.entry(name);
        let mut scan = self.scan_of(name, self.token(session, name)?, self.attributes(session, name)?);
        let mut rows = entry.rows.lock();
        let mut storage = None;
        if rows.is_none() {
            storage = self.storage_digest(session, &scan);
            let scanned = storage.as_ref().and_then(|storage| self.demand.get()?.stored_as(storage));
            *rows = scanned.map(|scanned| Ok(Dated { scanned, since: None, storage: storage.clone() }));
        }
        let known = rows.as_ref().map(Result::as_ref).transpose().map_err(Clone::clone)?;
        let is_missing = |set: &&&ColumnSet| known.is_none_or(|it| !it.scanned.digests.contains_key(**set));
        scan.sets = sets.iter().filter(is_missing).map(|set| (*set).clone()).collect();
        if let Some(known) = known.filter(|_| scan.sets.is_empty()) {
            return Ok(known.scanned.clone());
        }
        let since = if scan.is_surveyed { None } else { self.commits.earlier_position(session) };
        let is_by_token = scan.is_by_token();
        // A second scan shows that the hint lagged.
        let scan = if is_by_token && scan.sets.is_empty() { scan } else { self.for_readers(scan, known.is_some()) };
        let found = self.scan_with_others(session, &scan, &since);
        let known = known.cloned();
        let found = found.and_then(|scanned| match known {
            None => Ok(Dated { scanned, since, storage }),
            Some(mut known) if is_by_token || known.scanned.version == scanned.version => {
                known.scanned.digests.extend(scanned.digests);
                Ok(known)
            }
            Some(_) => doubt(format!("{name} changed while it was checked")),
        });
        rows.insert(found).clone().map(|dated| dated.scanned)
    }

    fn scan_with_others(&self, session: &Session, scan: &Scan, since: &Option<Position>) -> Proof<Scanned> {
        let tiny = self.catalog.take_tiny_tables(MOST_SCANS_AT_ONCE);
        if tiny.is_empty() {
            return scan.run(session, &self.descriptor);
        }
        let entries: Vec<_> = tiny.iter().filter(|name| **name != scan.name).map(|it| (it, self.entry(it))).collect();
        let others: Vec<_> = entries
            .iter()
            .filter_map(|(name, entry)| {
                let rows = entry.rows.try_lock().filter(|rows| rows.is_none())?;
                let (token, attributes) = self.catalog.already_listed(name)?;
                Some((self.for_readers(self.scan_of(name, token, attributes), false), rows))
            })
            .collect();
        let scans: Vec<_> = others.iter().map(|(other, _)| other).chain([scan]).collect();
        match Scan::run_all(&scans, session, &self.descriptor) {
            // Another table may be what failed.
            Err(_) if !others.is_empty() => scan.run(session, &self.descriptor),
            found => {
                let mut found = found?.into_iter();
                for ((_, mut rows), scanned) in others.into_iter().zip(found.by_ref()) {
                    *rows = Some(Ok(Dated { scanned, since: since.clone(), storage: None }));
                }
                found.next().map_or_else(|| doubt(format!("{} was not read", scan.name)), Ok)
            }
        }
    }

    /// None if a scan is yet to come, or the table may have been written since.
    pub fn remembered(&self, name: &Name) -> Option<Dated> {
        let entry = self.state.lock().entries.get(name)?.clone();
        entry.rows.lock().clone()?.ok()
    }

    /// The storage digests of those of the tables that no node has written since, each with its version.
    pub fn stored_as<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> BTreeMap<String, String> {
        let each = names.into_iter().filter_map(|name| self.remembered(name));
        each.filter_map(|dated| Some((dated.storage?, dated.scanned.version))).filter(|(a, b)| a != b).collect()
    }

    /// Notes that the table still had this version at that position.
    pub fn confirm(&self, name: &Name, version: &str, position: &Position) {
        if let Some(Ok(dated)) = self.entry(name).rows.lock().as_mut()
            && dated.scanned.version == version
        {
            dated.since = Some(position.clone());
        }
    }

    pub fn clock_check(&self, view: &Name, check: impl FnOnce() -> Proof<()>) -> Proof<()> {
        self.entry(view).clock_check.get_or_init(check).clone()
    }

    pub fn settings(&self, session: &Session) -> Proof<Arc<SessionSettings>> {
        let cell = self.state.lock().settings.clone();
        cell.get_or_init(|| SessionSettings::read(session, self.surveyor()).map(Arc::new)).clone()
    }

    pub fn writing(self: &Arc<Self>, scope: WriteScope) -> WriteGuard {
        let mut state = self.state.lock();
        state.forget(&scope);
        state.under_way.push(scope.clone());
        WriteGuard { tokens: self.clone(), scope, invalidations: state.invalidations, outcome: None }
    }
}

impl Drop for WriteGuard {
    fn drop(&mut self) {
        match &self.scope {
            WriteScope::Nothing => {}
            WriteScope::Relation(name) => self.tokens.catalog.forget(name),
            WriteScope::AnyRows | WriteScope::Anything => self.tokens.catalog.forget_all(),
        }
        let mut state = self.tokens.state.lock();
        if let Some(place) = state.under_way.iter().position(|scope| *scope == self.scope) {
            state.under_way.swap_remove(place);
        }
        state.forget(&self.scope);
        match (&self.scope, self.outcome.take()) {
            (WriteScope::Anything, _) => state.settings = Arc::default(),
            (WriteScope::Relation(name), Some((token, attributes, rows)))
                if state.invalidations == self.invalidations =>
            {
                let entry = state.entry(name);
                entry.token.get_or_init(|| Ok(token));
                entry.attributes.get_or_init(|| Ok(attributes));
                *entry.rows.lock() = rows.map(Ok);
            }
            _ => {}
        }
    }
}
