//! Copies sources from other warehouses into the target, and leaves out those that are proved unchanged.
//!
//! The origin's token is read before the copy. A write during the copy then costs one more copy; read afterwards, the
//! token would hide that write for good.

mod landing;
mod origin;
mod pump;
mod state;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use rabbet_context::{Context, Globals, Relation, RelationKind};
use rabbet_contract::Token;
use rabbet_manifest::{Extract, Refresh, Source};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::{Session, Warehouse};

use crate::landing::Landing;
use crate::origin::{Opened, Origin};
use crate::pump::Pump;
use crate::state::{Copied, ExtractState, Freshness, Provenance, copy_token};

/// Reads a profile's target, given their names. It makes no connection.
pub type Opener = Box<dyn Fn(&str, Option<&str>) -> Result<Arc<Warehouse>> + Send + Sync>;

/// The extracts of one run. Nothing is opened or read until one of them asks for it.
pub struct Extracts {
    target: Arc<Warehouse>,
    globals: Arc<Globals>,
    open: Opener,
    /// Whether to copy whatever the tokens say.
    is_forced: bool,
    origins: HashMap<(String, Option<String>), Origin>,
    /// By schema.
    states: HashMap<String, ExtractState>,
}

pub enum Outcome {
    Fresh,
    Copied { rows: u64, bytes: u64 },
}

/// One source, with its origin opened.
struct Job<'a> {
    extract: &'a Extract,
    origin: &'a Opened,
    state: &'a ExtractState,
    /// The session on the origin.
    reader: Arc<Session>,
    copy: Relation,
    provenance: Provenance,
    /// Why the source gives no token, if it gives none.
    doubt: Option<String>,
}

impl Extracts {
    pub fn new<'a>(
        target: Arc<Warehouse>,
        globals: Arc<Globals>,
        sources: impl IntoIterator<Item = &'a Arc<Source>>,
        open: Opener,
        is_forced: bool,
    ) -> Self {
        let (mut origins, mut states) = (HashMap::<_, Origin>::new(), HashMap::new());
        for (source, extract) in sources.into_iter().filter_map(|it| Some((it, it.extract.as_ref()?))) {
            origins.entry((extract.connection.clone(), extract.target.clone())).or_default().add(source);
            states
                .entry(source.schema.clone())
                .or_insert_with(|| ExtractState::beside(&globals, source))
                .copies
                .extend(globals.source_relation(source).ok());
        }
        Self { target, globals, open, is_forced, origins, states }
    }

    /// Copies the source, unless its copy is proved fresh. `session` is the node's, on the target.
    pub fn run(&self, session: &Session, context: &Context, source: &Source) -> Result<Outcome> {
        let started_at = Timestamp::now();
        let job = self.job(source)?;
        let reason = match self.freshness(session, &job)? {
            Freshness::Fresh => return Ok(Outcome::Fresh),
            Freshness::Stale(reason) => reason,
        };
        if job.extract.refresh == Refresh::OnChange && !self.is_forced {
            rabbet_report::info(format!("Copying {}: {reason}", job.provenance.source));
        }

        let relation = job.origin.relation(job.extract)?;
        let same_adapter =
            !job.extract.portable_types && job.origin.warehouse.descriptor().name == self.target.descriptor().name;
        let (names, reading) = job.reader.plan_reading(&relation, same_adapter)?.ok_or_else(|| {
            Diagnostic::database(format!("{} is not in the origin `{}`", relation.render(), job.extract.connection))
                .hint("check the source's `schema` and `identifier`, and that the origin's user may read it")
        })?;
        let mut pump = Pump::new(session, &job.provenance.source, job.extract, &reading)?;
        let (theirs, ours) = (&job.origin.warehouse.descriptor().relations, &self.target.descriptor().relations);
        let names: Vec<_> = names.iter().map(|name| pump::respelled(name, theirs, ours)).collect();
        let columns = pump.columns(ours, &names);

        job.state.create(session, context)?;
        let is_own = || job.state.owns_copy(session, &job.provenance);
        let landing = Landing::prepare(&self.target, session, context, &job.copy, &columns, is_own)?;
        let is_transactional = landing.is_transactional();
        let loaded = session.load_rows(landing.table(), &columns, is_transactional, |rows| pump.run(&job.reader, rows));
        let (rows, bytes) = pump.finish(loaded)?;
        job.reader.end_node();

        let mut copied = Copied { at: started_at, rows, columns: &names, token: None };
        if !is_transactional {
            job.state.record_pending(session, &job.provenance, &copied)?;
        }
        landing.publish()?;
        if job.provenance.token.is_some() {
            copied.token = copy_token(session.change_tokens(std::slice::from_ref(&job.copy))?.pop()).ok();
        }
        job.state.record(session, context, &job.provenance, &copied)?;
        if !is_transactional {
            job.state.clear_pending(session, context, &job.provenance)?;
        }
        session.commit()?;
        Ok(Outcome::Copied { rows, bytes })
    }

    /// Why [`Self::run`] would copy the source, if it would. It writes nothing.
    pub fn forecast(&self, session: &Session, source: &Source) -> Result<Option<String>> {
        Ok(match self.freshness(session, &self.job(source)?)? {
            Freshness::Fresh => None,
            Freshness::Stale(reason) => Some(reason),
        })
    }

    /// Stops the reads that are under way, and refuses new ones.
    pub fn cancel_all(&self) {
        self.other_warehouses().for_each(|warehouse| warehouse.cancel_all());
    }

    /// Lets go of the origins.
    pub fn close(&self) -> Result<()> {
        self.other_warehouses().try_for_each(|warehouse| warehouse.close())
    }

    fn other_warehouses(&self) -> impl Iterator<Item = &Arc<Warehouse>> {
        self.origins.values().filter_map(Origin::warehouse).filter(|it| !Arc::ptr_eq(it, &self.target))
    }

    fn job<'a>(&'a self, source: &'a Source) -> Result<Job<'a>> {
        let unplanned = || Diagnostic::runtime("it is no extract of this run");
        let extract = source.extract.as_ref().ok_or_else(unplanned)?;
        let origin = self.origins.get(&(extract.connection.clone(), extract.target.clone())).ok_or_else(unplanned)?;
        let origin = origin.open(extract, &self.open, &self.target)?;
        let reader = origin.warehouse.session();
        let copy = self.globals.source_relation(source)?.with_kind(RelationKind::Table);
        let mut provenance = Provenance::new(source, extract, &origin.identity, &origin.relation(extract)?);
        let mut doubt = None;
        match origin.token(&reader, source, extract.refresh) {
            Token::Rows { value, modified_at } => {
                (provenance.token, provenance.modified_at) = (Some(value), modified_at)
            }
            Token::View { .. } => doubt = Some("it is a view".to_owned()),
            Token::Unknown { reason } => doubt = Some(reason),
            Token::Absent | Token::Scan { .. } => doubt = Some("the origin gives no token for it".to_owned()),
        }
        let state = self.states.get(&source.schema).ok_or_else(unplanned)?;
        Ok(Job { extract, origin, state, reader, copy, provenance, doubt })
    }

    fn freshness(&self, session: &Session, job: &Job<'_>) -> Result<Freshness> {
        Ok(Freshness::Stale(match (self.is_forced, job.extract.refresh, &job.doubt) {
            (true, ..) => "this is a full refresh".to_owned(),
            (_, Refresh::Always, _) => "its `refresh` is `always`".to_owned(),
            (.., Some(doubt)) => doubt.clone(),
            _ => return job.state.freshness(session, &job.provenance, &job.copy),
        }))
    }
}
