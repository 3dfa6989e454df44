//! One run's proofs: what they share, and what the engine asks of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_context::{Context, Globals, Relation};
use rabbet_contract::Descriptor;
use rabbet_manifest::{Manifest, Node, NodeKind};
use rabbet_report::{Diagnostic, Result};
use rabbet_sql::{Reader, is_inspection};
use rabbet_warehouse::{Session, Warehouse};

use crate::catalog::{Catalog, TableAttributes};
use crate::decision::{Decision, Prepared, Skip, Work};
use crate::definition::{has_hooks, is_test, overrides};
use crate::demand::Demand;
use crate::doubt::{Doubt, Proof, doubt};
use crate::evidence::Depth;
use crate::functions::Versions;
use crate::hooks::Hooks;
use crate::record::{self, Record, Records, Stored};
use crate::reuse::Twins;
use crate::survey::Surveyor;
use crate::tokens::{Tokens, WriteGuard, WriteScope};
use crate::{Name, digest};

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
    names: Vec<Name>,
    /// The schemas that the project builds in, each as a name with no identifier.
    schemas: BTreeSet<Name>,
    stored: OnceLock<Stored>,
    /// How many decisions have begun.
    decisions: AtomicUsize,
    pub(crate) full_refresh: bool,
    pub(crate) reuses: bool,
    pub(crate) twins: Twins,
    /// In a plan, the relations that the run would have written by now.
    pending: Mutex<HashSet<Name>>,
}

/// What a run was asked to do.
pub struct Terms {
    pub full_refresh: bool,
    /// Whether a node may be a clone of the deferred target's.
    pub reuses: bool,
    pub selected_nodes: usize,
}

impl Prover {
    pub fn new(globals: Arc<Globals>, manifest: Arc<Manifest>, warehouse: Arc<Warehouse>, terms: Terms) -> Self {
        let Terms { full_refresh, reuses, selected_nodes } = terms;
        let macros: Vec<_> = warehouse.macro_files().iter().map(|file| file.text).collect();
        let descriptor = warehouse.descriptor();
        let twins = Twins::of(descriptor, &globals, &manifest);
        let built = manifest.nodes.values().filter(|node| node.is_refable() && !node.is_ephemeral());
        let built: Vec<_> = built.map(|node| (Name::of(descriptor, &globals.node_relation(node)), node)).collect();
        let own_names = || built.iter().map(|(name, _)| name.clone());
        let sources = manifest.sources.values().filter_map(|source| globals.source_relation(source).ok());
        let names = own_names().chain(sources.map(|it| Name::of(descriptor, &it))).chain(twins.names().cloned());
        let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
        let queried = built.iter().filter(|(_, node)| !matches!(node.kind, NodeKind::Seed { .. }));
        let queried = queried.flat_map(|(name, _)| twins.name_for(name).into_iter().chain([name])).cloned().collect();
        let surveyor = warehouse.survey_rules().map(|rules| Surveyor::new(descriptor, rules, own_names().collect()));
        let catalog = Catalog::new(descriptor.clone(), surveyor, names.clone(), selected_nodes);
        let adapter = digest(&(env!("CARGO_PKG_VERSION"), warehouse.adapter().checksum(), macros));
        Self {
            overrides: overrides(&globals, &manifest),
            reader: Reader::new(descriptor),
            tokens: Arc::new(Tokens::new(descriptor.clone(), adapter, catalog, queried)),
            schemas: built.iter().map(|(name, _)| name.sibling("")).collect(),
            reuses: reuses && warehouse.can_witness(),
            twins,
            doubted: Mutex::default(),
            records: Records::default(),
            stored: OnceLock::new(),
            decisions: AtomicUsize::new(0),
            pending: Mutex::default(),
            names,
            globals,
            manifest,
            warehouse,
            full_refresh,
        }
    }

    /// `render_hooks` gives those that are not empty, or None if that would run something.
    pub fn decide(
        &self,
        node: &Node,
        prepared: &Prepared,
        render_hooks: impl FnOnce() -> Option<Vec<String>>,
    ) -> Decision {
        let unproven = |reason, scope| {
            let scope = match scope {
                _ if is_test(node) && !prepared.had_effects => self.test_scope(node, prepared),
                WriteScope::AnyRows if self.writes_only_its_own(node) => WriteScope::Relation(self.name_of(node)),
                scope => scope,
            };
            Decision::Run(Work::new(reason, scope, None))
        };
        if let Some((reason, scope)) = self.obstacle(node) {
            return unproven(reason, scope);
        }
        if prepared.had_effects {
            return unproven("its Jinja runs SQL that is not a pure query".into(), WriteScope::Anything);
        }
        if prepared.stores_failures {
            return unproven("it stores its failures".into(), WriteScope::AnyRows);
        }
        let Some(hooks) =
            render_hooks().and_then(|texts| Hooks::harmless(self.descriptor(), &self.name_of(node), &texts))
        else {
            return unproven("it has hooks that may change rows".into(), WriteScope::Anything);
        };
        self.aside(node, |session| self.compare(session, node, prepared, hooks)).unwrap_or_else(|Doubt(reason)| {
            self.doubted.lock().insert(self.name_of(node), reason.clone());
            unproven(reason, if has_hooks(node) { WriteScope::Anything } else { WriteScope::AnyRows })
        })
    }

    /// For a run that does the work all the same, to see whether it changes anything.
    pub fn overrule(&self, node: &Node, Skip { mut evidence, last_cost, .. }: Skip) -> Work {
        let scope = self.aside(node, |session| {
            _ = self.read_before(session, node, &mut evidence, Depth::Values);
            self.scope(session, node, &evidence.name).unwrap_or(WriteScope::Anything)
        });
        Work { last_cost: Some(last_cost), ..Work::new("skips are being verified".into(), scope, Some(evidence)) }
    }

    /// Why the node runs whatever its SQL is, if it does.
    pub fn always_runs(&self, node: &Node) -> Option<String> {
        self.obstacle(node).map(|(reason, _)| reason)
    }

    /// Whether any of these statements may write, or change a setting.
    pub fn may_have_effects(&self, sent: &[String]) -> bool {
        let check = |sql: &String| {
            let (mentions, session) = (self.reader.query(sql)?, self.warehouse.session());
            if self.tokens.writes_are_contained() {
                return Ok(());
            }
            self.tokens.settings(&session)?.check_purity(&self.reader, &mentions, &mut Versions::new())
        };
        sent.iter().any(|sql| !is_inspection(sql, &self.descriptor().syntax) && check(sql).is_err())
    }

    /// Hold it while something other than a build writes the relation.
    pub fn writing(&self, relation: &Relation) -> WriteGuard {
        self.tokens.writing(WriteScope::Relation(Name::of(self.descriptor(), relation)))
    }

    /// Whether writing the relation may write others, as through a trigger.
    pub fn writes_reach_further(&self, relation: &Relation) -> bool {
        let (session, name) = (self.warehouse.session(), Name::of(self.descriptor(), relation));
        !self.tokens.writes_are_contained()
            && self.tokens.settings(&session).is_ok_and(|settings| {
                let attributes = match self.tokens.surveyor() {
                    Some(surveyor) => surveyor.survey_built(&session, &name),
                    None => TableAttributes::read_one(&session, self.descriptor(), &name),
                };
                settings.has_ddl_triggers || !attributes.is_ok_and(|it| it.effect.is_none())
            })
    }

    /// Hold it during work that no decision covers.
    pub fn writing_anything(&self) -> WriteGuard {
        self.tokens.writing(WriteScope::Anything)
    }

    /// Call after the hooks of a skipped node, which may have changed what is attached to other relations.
    pub fn ran_hooks(&self) {
        self.tokens.catalog.forget_all();
    }

    /// Makes the session refuse any statement of Jinja's that could write. Gives the list of those that it meets.
    pub fn allow_only_queries(&self, session: &Session) -> Arc<Mutex<Vec<String>>> {
        let met = Arc::new(Mutex::new(Vec::new()));
        let (reader, noted, syntax) = (self.reader.clone(), met.clone(), self.descriptor().syntax);
        session.check_statements_with(Some(Arc::new(move |session, sql| {
            noted.lock().push(sql.to_owned());
            let refusal = |reason| Diagnostic::runtime(format!("a plan runs only queries; this SQL {reason}"));
            if !is_inspection(sql, &syntax) {
                reader.query(sql).map_err(refusal)?;
            }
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
        self.records.save(session, self.tokens.surveyor(), context)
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

    /// With its database, unless that is the target's.
    pub(crate) fn label(&self, name: &Name) -> String {
        let own = self.globals.target().database.as_deref().unwrap_or_default();
        match &name.database {
            Some(database) if !database.eq_ignore_ascii_case(own) => name.in_full(),
            _ => name.to_string(),
        }
    }

    /// On a session of its own, where a query that fails cannot fail the node's transaction.
    pub(crate) fn aside<T>(&self, node: &Node, work: impl FnOnce(&Session) -> T) -> T {
        let session = self.warehouse.session();
        session.begin_node(&node.unique_id, None);
        work(&session)
    }

    /// The adapter's own materializations and Python may make several relations.
    fn writes_only_its_own(&self, node: &Node) -> bool {
        self.tokens.writes_are_contained() && self.obstacle(node).is_none()
    }

    /// Of a test that is not proved pure. It may call what writes, or store its failures in a table that a model reads.
    fn test_scope(&self, test: &Node, prepared: &Prepared) -> WriteScope {
        let sql = prepared.compiled.and_then(|it| it.compiled_code.as_deref()).unwrap_or_default();
        let found = self.tokens.settings(&self.warehouse.session()).ok().zip(self.reader.query(sql).ok());
        match found {
            Some((settings, mentions)) if settings.calls_unknown_code(&self.reader, &mentions) => WriteScope::AnyRows,
            _ if prepared.stores_failures => WriteScope::Relation(self.name_of(test)),
            _ => WriteScope::Nothing,
        }
    }

    pub(crate) fn scope(&self, session: &Session, node: &Node, name: &Name) -> Proof<WriteScope> {
        Ok(match self.tokens.settings(session)?.has_ddl_triggers {
            true => WriteScope::AnyRows,
            false if is_test(node) => WriteScope::Nothing,
            false => WriteScope::Relation(name.clone()),
        })
    }

    /// Every decision needs the settings, the catalog and the records. The first threads each read one of them.
    pub(crate) fn read_ahead(&self, session: &Session, name: &Name) {
        match self.decisions.fetch_add(1, Ordering::Relaxed) {
            1 => drop(self.tokens.catalog.token(session, name)),
            2 => _ = self.stored(session),
            _ => {}
        }
    }

    pub(crate) fn stored(&self, session: &Session) -> &Stored {
        self.stored.get_or_init(|| {
            let schemas = &self.schemas | &self.twins.schemas();
            let read = |schema| record::read(session, self.descriptor(), self.tokens.surveyor(), schema);
            let stored: Stored = schemas.iter().flat_map(read).collect();
            let names = self.names.iter().map(|name| (self.label(name), name.clone())).collect();
            let is_current = |record: &&Record| self.manifest.resource(&record.node).is_some();
            self.tokens.demand.get_or_init(|| Demand::of(stored.values().filter(is_current), &names));
            stored
        })
    }

    /// A test has no relation, so its record is beside one that it reads, or else in any schema of the project's.
    pub(crate) fn record_name(&self, node: &Node) -> Proof<Name> {
        if !is_test(node) {
            return Ok(self.name_of(node));
        }
        let schemas = self.parents(node).into_iter().map(|(name, _)| name.sibling(""));
        let schema = schemas.filter(|schema| self.schemas.contains(schema)).min().or(self.schemas.first().cloned());
        schema.map_or_else(|| doubt("the project has no schema for its record"), |it| Ok(it.sibling(&node.unique_id)))
    }
}
