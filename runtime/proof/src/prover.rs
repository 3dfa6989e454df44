//! Decides whether a node can be left out.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::{Context, Globals, Relation};
use rabbet_contract::Descriptor;
use rabbet_manifest::{Compiled, Manifest, Node, NodeKind};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::{Session, Warehouse};

use crate::catalog::{Catalog, Fittings};
use crate::definition::{is_incremental, key_columns, overrides, predicates};
use crate::doubt::{Doubt, Proof, doubt};
use crate::functions::Versions;
use crate::record::{Facts, Record, Records};
use crate::sql::Reader;
use crate::tokens::{Reach, Seen, Tokens, Writing};
use crate::trace::{Reads, Trace};
use crate::{Name, digest};

const ABSENT: &str = "it does not exist";

/// One run's proofs.
pub struct Prover {
    pub(crate) globals: Arc<Globals>,
    pub(crate) manifest: Arc<Manifest>,
    pub(crate) warehouse: Arc<Warehouse>,
    pub(crate) reader: Reader,
    pub(crate) tokens: Arc<Tokens>,
    pub(crate) records: Records,
    pub(crate) overrides: String,
    /// Why a node of this run could prove nothing, by its relation.
    pub(crate) doubted: Mutex<HashMap<Name, String>>,
    adapter: String,
    full_refresh: bool,
    /// In a plan, the relations that the run would have written by now.
    pending: Mutex<HashSet<Name>>,
}

pub enum Decision {
    Skip,
    /// Only in a plan: nothing has changed yet, but this input runs first.
    Awaits(Name),
    Run(Box<Work>),
}

pub struct Work {
    /// A clause for the log.
    pub reason: String,
    pub(crate) reach: Reach,
    /// None if the build can prove nothing.
    pub(crate) evidence: Option<Evidence>,
}

/// What became of the record of the node's last success.
enum Standing {
    Holds(Box<Record>),
    /// The first thing that is not as it was.
    Outdated(String),
}

/// What was found before the build.
pub(crate) struct Evidence {
    pub name: Name,
    /// Read only if the build depends on it.
    pub own: Option<Seen>,
    pub facts: Facts,
    pub reads: Reads,
    /// Whether the build starts from nothing, whatever the table holds.
    pub is_rebuilt: bool,
}

impl Prover {
    pub fn new(globals: Arc<Globals>, manifest: Arc<Manifest>, warehouse: Arc<Warehouse>, full_refresh: bool) -> Self {
        let macros: Vec<_> = warehouse.macro_files().iter().map(|file| file.text).collect();
        let descriptor = warehouse.descriptor();
        let built = manifest.nodes.values().filter(|node| node.is_refable() && !node.is_ephemeral());
        let sources = manifest.sources.values().filter_map(|source| globals.source_relation(source).ok());
        let relations = built.map(|node| globals.node_relation(node)).chain(sources);
        let names: HashSet<_> = relations.map(|relation| Name::of(descriptor, &relation)).collect();
        Self {
            adapter: digest(&(env!("CARGO_PKG_VERSION"), warehouse.adapter().checksum(), macros)),
            overrides: overrides(&globals, &manifest),
            reader: Reader::new(descriptor),
            tokens: Arc::new(Tokens::new(Catalog::new(descriptor.clone(), names.into_iter().collect()))),
            doubted: Mutex::default(),
            records: Records::default(),
            pending: Mutex::default(),
            globals,
            manifest,
            warehouse,
            full_refresh,
        }
    }

    /// `had_effects` is what [`Self::may_have_effects`] says of the statements that compiling the node sent.
    pub fn decide(&self, node: &Node, compiled: Option<&Compiled>, had_effects: bool) -> Decision {
        let unproven = |reason, reach| Decision::Run(Box::new(Work { reason, reach, evidence: None }));
        if let Some((reason, reach)) = self.obstacle(node) {
            return unproven(reason, reach);
        }
        if had_effects {
            return unproven("its Jinja runs SQL that is not a pure query".into(), Reach::Anything);
        }
        self.aside(node, |session| self.compare(session, node, compiled)).unwrap_or_else(|Doubt(reason)| {
            self.doubted.lock().insert(self.name_of(node), reason.clone());
            unproven(reason, Reach::AnyRows)
        })
    }

    /// Why the node runs whatever its SQL is, if it does.
    pub fn always_runs(&self, node: &Node) -> Option<String> {
        self.obstacle(node).map(|(reason, _)| reason)
    }

    /// Whether any of these statements may write, or change a setting.
    pub fn may_have_effects(&self, sent: &[String]) -> bool {
        let check = |sql: &String| {
            let (mentions, session) = (self.reader.query(sql)?, self.warehouse.session());
            self.tokens.surroundings(&session)?.check_purity(&self.reader, &mentions, &mut Versions::new())
        };
        sent.iter().any(|sql| check(sql).is_err())
    }

    /// Hold it while something other than a build writes the relation.
    pub fn writing(&self, relation: &Relation) -> Writing {
        self.tokens.writing(Reach::Relation(Name::of(self.descriptor(), relation)))
    }

    /// Whether writing the relation may write others, as through a trigger.
    pub fn writes_reach_further(&self, relation: &Relation) -> bool {
        let (session, name) = (self.warehouse.session(), Name::of(self.descriptor(), relation));
        self.tokens.surroundings(&session).is_ok_and(|surroundings| {
            let fittings = Fittings::read_one(&session, self.descriptor(), &name);
            surroundings.has_ddl_triggers || !fittings.is_ok_and(|it| it.effect.is_none())
        })
    }

    /// Hold it while a data test runs. It may store its failures in a table that a model reads, or call what writes.
    pub fn writing_in_test(&self, test: &Node, compiled: Option<&Compiled>, stores: bool) -> Option<Writing> {
        let sql = compiled.and_then(|it| it.compiled_code.as_deref()).unwrap_or_default();
        let surroundings = self.tokens.surroundings(&self.warehouse.session()).ok()?;
        if self.reader.query(sql).is_ok_and(|mentions| surroundings.calls_unknown_code(&self.reader, &mentions)) {
            return Some(self.tokens.writing(Reach::AnyRows));
        }
        stores.then(|| self.writing(&self.globals.node_relation(test)))
    }

    /// Hold it during work that no decision covers.
    pub fn writing_anything(&self) -> Writing {
        self.tokens.writing(Reach::Anything)
    }

    /// Makes the session refuse any statement of Jinja's that could write. Gives the list of those that it meets.
    pub fn allow_only_queries(&self, session: &Session) -> Arc<Mutex<Vec<String>>> {
        let met = Arc::new(Mutex::new(Vec::new()));
        let (reader, noted) = (self.reader.clone(), met.clone());
        session.screen_statements(Some(Arc::new(move |session, sql| {
            noted.lock().push(sql.to_owned());
            let refusal = |Doubt(reason)| Diagnostic::runtime(format!("a plan runs only queries; this SQL {reason}"));
            reader.query(sql).map_err(refusal)?;
            session.begin_read_only()
        })));
        met
    }

    /// For a plan: a relation that the node names, and that the run would write first.
    pub fn awaited_parent(&self, node: &Node) -> Option<Name> {
        self.parents(node).into_iter().map(|(name, _)| name).find(|name| self.is_pending(name))
    }

    /// For a plan: the run would write this relation.
    pub fn expect_write(&self, relation: &Relation) {
        self.pending.lock().insert(Name::of(self.descriptor(), relation));
    }

    /// Writes the records of this run's builds.
    pub fn save(&self, session: &Session, context: &Context) -> Result<()> {
        self.records.save(session, context)
    }

    pub(crate) fn descriptor(&self) -> &Arc<Descriptor> {
        self.warehouse.descriptor()
    }

    pub(crate) fn name_of(&self, node: &Node) -> Name {
        Name::of(self.descriptor(), &self.globals.node_relation(node))
    }

    pub(crate) fn is_pending(&self, name: &Name) -> bool {
        self.pending.lock().contains(name)
    }

    /// On a session of its own, where a query that fails cannot fail the node's transaction.
    fn aside<T>(&self, node: &Node, work: impl FnOnce(&Session) -> T) -> T {
        let session = self.warehouse.session();
        session.begin_node(&node.unique_id, None);
        work(&session)
    }

    fn compare(&self, session: &Session, node: &Node, compiled: Option<&Compiled>) -> Proof<Decision> {
        let evidence = self.gather(session, node, compiled)?;
        let reason = match self.standing_record(session, node, &evidence)? {
            Standing::Outdated(reason) => reason,
            Standing::Holds(record) => {
                if let Some(awaited) = evidence.reads.inputs.keys().find(|input| self.is_pending(input)) {
                    return Ok(Decision::Awaits(awaited.clone()));
                }
                match self.settle_clock(session, node, &evidence, *record) {
                    Ok(()) => return Ok(Decision::Skip),
                    Err(Doubt(reason)) => reason,
                }
            }
        };
        let has_ddl_triggers = self.tokens.surroundings(session)?.has_ddl_triggers;
        let reach = if has_ddl_triggers { Reach::AnyRows } else { Reach::Relation(evidence.name.clone()) };
        Ok(Decision::Run(Box::new(Work { reason, reach, evidence: Some(evidence) })))
    }

    /// A view holds no rows, so its casts matter only to the tables that read it.
    fn settle_clock(&self, session: &Session, node: &Node, now: &Evidence, record: Record) -> Proof<()> {
        if record.is_clock_checked || now.reads.casting.is_empty() || node.config.materialized == "view" {
            return Ok(());
        }
        now.reads.casting.iter().try_for_each(|casting| self.check_clock(session, casting))?;
        self.records.add(now.name.clone(), Record { is_clock_checked: true, ..record });
        Ok(())
    }

    fn gather(&self, session: &Session, node: &Node, compiled: Option<&Compiled>) -> Proof<Evidence> {
        let surroundings = self.tokens.surroundings(session)?;
        if !self.warehouse.builds_atomically() {
            return doubt("without transactions, nothing ties a table to the build that made it");
        }
        let name = self.name_of(node);
        let mut trace =
            Trace { prover: self, session, surroundings: &surroundings, own: &name, reads: Reads::default() };
        let code = match &node.kind {
            NodeKind::Seed { root_path } => self.seed_digest(node, root_path)?,
            _ => {
                let sql = compiled.and_then(|it| it.compiled_code.as_deref()).unwrap_or_default();
                trace.follow(node, "its SQL", sql)?;
                digest(&sql)
            }
        };
        if is_incremental(node) {
            for predicate in predicates(node) {
                trace.follow(node, "one of its predicates", &format!("select 1 where ({predicate}\n)"))?;
            }
            if key_columns(node, self.descriptor().relations.quote_character).is_none() {
                trace.follow(node, "its key", &format!("select {}", node.config.unique_key.join("\n, ")))?;
            }
        }
        let reads = trace.reads;
        let facts = Facts {
            code,
            config: self.config_digest(node),
            macros: self.macros_digest(node, compiled),
            adapter: self.adapter.clone(),
            settings: surroundings.settings.clone(),
            functions: digest(&reads.functions),
            inputs: reads.inputs.iter().map(|(input, seen)| (self.label(input), seen.token().to_owned())).collect(),
        };
        let own = (is_incremental(node) || reads.reads_itself).then(|| self.tokens.seen(session, &name)).transpose()?;
        let is_rebuilt = !is_incremental(node)
            || !matches!(own, Some(Seen::Table(_)))
            || node.config.full_refresh.unwrap_or(self.full_refresh);
        Ok(Evidence { name, own, facts, reads, is_rebuilt })
    }

    fn standing_record(&self, session: &Session, node: &Node, now: &Evidence) -> Proof<Standing> {
        let said = |reason: &str| Ok(Standing::Outdated(reason.to_owned()));
        if self.full_refresh && node.config.full_refresh != Some(false) {
            return said("a full refresh was asked for");
        }
        let Some(record) = self.records.find(session, self.descriptor(), &now.name) else {
            return said(if self.tokens.exists(session, &now.name)? {
                "no earlier build is on record"
            } else {
                ABSENT
            });
        };
        if let Some(change) = now.facts.change_since(&record.facts, node) {
            return said(&change);
        }
        let moved = record.settings_read.iter().find(|(it, then)| digest(&it.value(&self.globals, node)) != *then);
        if let Some((setting, _)) = moved {
            return said(&format!("{setting} changed, which its materialization reads"));
        }
        match self.tokens.seen(session, &now.name)? {
            Seen::Absent => return said(ABSENT),
            own if own.token() != record.own => return said("it was changed or rebuilt since its last recorded build"),
            _ => {}
        }
        let fittings = self.tokens.fittings(session, &now.name)?;
        if record.fittings != fittings.attached {
            return said("its grants, indexes, constraints or comments changed");
        }
        Ok(fittings.effect.or(record.unsettled.clone()).map_or(Standing::Holds(Box::new(record)), Standing::Outdated))
    }

    /// With its database, unless that is the target's.
    fn label(&self, name: &Name) -> String {
        let own = self.globals.target().database.as_deref().unwrap_or_default();
        match &name.database {
            Some(database) if !database.eq_ignore_ascii_case(own) => format!("{database}.{name}"),
            _ => name.to_string(),
        }
    }
}
