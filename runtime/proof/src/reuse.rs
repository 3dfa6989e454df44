//! Finds that the deferred target already holds what a node's work would give, so that a clone can take its place.
//!
//! The node is compared with that target's record as it would be with its own, once each of this target's names is
//! read as its twin's.

use std::collections::{BTreeSet, HashMap, HashSet};

use parking_lot::Mutex;
use rabbet_context::{Globals, Relation, RelationKind, Setting};
use rabbet_contract::{Descriptor, Token};
use rabbet_manifest::{Manifest, Node};
use rabbet_sql::{meaning, plain_view, renamed};
use rabbet_warehouse::Session;

use crate::decision::{Decision, Skip, Work};
use crate::definition::{is_test, is_view, keeps_its_rows};
use crate::doubt::{Doubt, Proof, doubt};
use crate::evidence::Evidence;
use crate::inputs::Input;
use crate::name::table_case;
use crate::record::{Facts, Record};
use crate::tokens::WriteScope;
use crate::trace::Read;
use crate::{Cost, Name, Prover, digest};

/// Fields of `target` that only say where a relation goes.
const PLACES: [&str; 3] = ["database", "schema", "name"];

/// The deferred target's relation for a node.
#[derive(Clone)]
pub struct Origin {
    pub relation: Relation,
    /// Of the work that built it.
    pub cost: Cost,
    /// Whether this run has already copied its rows.
    pub is_copied: bool,
    name: Name,
    pub(crate) version: String,
    pub(crate) unsettled: Option<String>,
}

struct Twin {
    name: Name,
    relation: Relation,
}

#[derive(Default)]
pub struct Twins {
    by_own_name: HashMap<Name, Twin>,
    names: HashSet<Name>,
    /// The tables that this run has cloned, each with its version and its origin's.
    clones: Mutex<HashMap<Name, (String, String)>>,
    /// The nodes whose clone failed.
    refused: Mutex<HashSet<String>>,
}

impl Twins {
    pub fn of(descriptor: &Descriptor, globals: &Globals, manifest: &Manifest) -> Self {
        let twin = |node: &Node| {
            let relation = globals.node_relation(node.deferred.as_ref()?);
            let (own, name) = (Name::of(descriptor, &globals.node_relation(node)), Name::of(descriptor, &relation));
            (!own.resembles(&name)).then_some((own, Twin { name, relation }))
        };
        let built = manifest.nodes.values().filter(|node| node.is_refable() && !node.is_ephemeral());
        let by_own_name: HashMap<_, _> = built.filter_map(|node| twin(node)).collect();
        Self { names: by_own_name.values().map(|twin| twin.name.clone()).collect(), by_own_name, ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.iter()
    }

    pub fn name_for(&self, own: &Name) -> Option<&Name> {
        self.by_own_name.get(own).map(|twin| &twin.name)
    }

    /// Each as a name with no identifier.
    pub fn schemas(&self) -> BTreeSet<Name> {
        self.names().map(|name| name.sibling("")).collect()
    }
}

impl Prover {
    fn may_reuse(&self, node: &Node) -> bool {
        let is_refreshed = node.config.full_refresh.unwrap_or(self.full_refresh);
        self.reuses && !is_refreshed && !self.twins.refused.lock().contains(&node.unique_id)
    }

    /// The table that an incremental model or a snapshot starts from, where this target has none.
    pub fn start_for(&self, node: &Node) -> Option<Origin> {
        let name = self.name_of(node);
        let twin = self.twins.by_own_name.get(&name).filter(|_| keeps_its_rows(node) && self.may_reuse(node))?;
        // Another kind's table is no earlier run of this one.
        let is_alike = node.deferred.as_ref()?.config.materialized == node.config.materialized;
        let find = |session: &Session| {
            self.tokens.settings(session).ok()?;
            self.stored(session);
            let is_table =
                matches!(self.tokens.token(session, &twin.name).ok()?, Token::Rows { .. } | Token::Scan { .. });
            let is_absent = self.tokens.token(session, &name).ok()? == Token::Absent;
            (is_table && is_absent).then(|| self.origin(session, twin).ok())?
        };
        (is_alike && self.is_built_in(node)).then(|| self.aside(node, find))?
    }

    /// Call once the table that [`Self::start_for`] gave has been cloned.
    pub fn started_from(&self, node: &Node, origin: &Origin) {
        let name = self.name_of(node);
        if let Ok(own) = self.aside(node, |session| self.tokens.scanned(session, &name, &[]))
            && self.origin_stood(node, origin)
        {
            self.note_clone(&name, &own.version, Some(&origin.version));
        }
    }

    /// Whether the origin is still as it was before the clone.
    pub fn origin_stood(&self, node: &Node, origin: &Origin) -> bool {
        drop(self.tokens.writing(WriteScope::Relation(origin.name.clone())));
        self.aside(node, |session| self.version_of(session, &origin.name)).is_ok_and(|it| it == origin.version)
    }

    /// From now on the node is built.
    pub fn give_up_cloning(&self, node: &Node) {
        self.twins.refused.lock().insert(node.unique_id.clone());
    }

    pub(crate) fn note_clone(&self, name: &Name, version: &str, origin_version: Option<&str>) {
        let clone = origin_version.map(|origin| (name.clone(), (version.to_owned(), origin.to_owned())));
        self.twins.clones.lock().extend(clone);
    }

    /// None if the node must do its own work.
    pub(crate) fn reuse(&self, session: &Session, node: &Node, now: &Evidence) -> Proof<Option<Decision>> {
        if !self.may_reuse(node) || now.futility(node).is_some() {
            return Ok(None);
        }
        let (stored, twin) = (self.stored(session), self.twins.by_own_name.get(&now.name));
        let record = match twin {
            _ if is_test(node) => self.twins.schemas().iter().find_map(|it| stored.get(&it.sibling(&node.unique_id))),
            twin => twin.and_then(|twin| stored.get(&twin.name)),
        };
        let Some(record) = record else { return Ok(None) };
        if let Some(awaited) = now.reads.inputs.keys().find(|input| self.is_pending(input)) {
            return Ok(Some(Decision::Awaits(awaited.clone())));
        }
        let found = self
            .match_record(session, node, now, record)
            .and_then(|()| twin.map(|twin| self.matching_origin(session, node, now, twin, record)).transpose());
        Ok(match found {
            Ok(None) => {
                let evidence = Box::new(now.clone());
                Some(Decision::Skip(Skip { hooks: Vec::new(), last_cost: record.cost(), evidence }))
            }
            Ok(origin) => {
                let (reason, scope) =
                    ("the deferred target has its rows".into(), self.scope(session, node, &now.name)?);
                Some(Decision::Run(Work::new(reason, scope, Some(Box::new(Evidence { origin, ..now.clone() })))))
            }
            Err(Doubt(reason)) => {
                rabbet_report::debug(format!("The deferred target's {} will not do: {reason}", node.unique_id));
                None
            }
        })
    }

    fn version_of(&self, session: &Session, name: &Name) -> Proof<String> {
        Ok(match self.tokens.token(session, name)? {
            Token::View { definition } => self.tokens.of_view(&definition).version,
            _ => self.tokens.scanned(session, name, &[])?.version,
        })
    }

    fn origin(&self, session: &Session, twin: &Twin) -> Proof<Origin> {
        Ok(Origin {
            relation: twin.relation.clone().with_kind(RelationKind::Table),
            version: self.version_of(session, &twin.name)?,
            name: twin.name.clone(),
            cost: Cost::default(),
            is_copied: false,
            unsettled: None,
        })
    }

    fn matching_origin(
        &self,
        session: &Session,
        node: &Node,
        now: &Evidence,
        twin: &Twin,
        record: &Record,
    ) -> Proof<Origin> {
        let origin = self.origin(session, twin)?;
        if origin.version != record.own && (is_view(node) || !self.is_as_left(session, &twin.name, record)?) {
            return doubt("it was changed since its last recorded build");
        }
        let is_copied = self.twins.clones.lock().get(&now.name).is_some_and(|(_, from)| *from == origin.version);
        // Its own rows are what its next run starts from, so only a clone of the origin's may be taken for those.
        let has_own_rows = !now.is_rebuilt || now.reads.own.is_some() && !keeps_its_rows(node);
        if has_own_rows && !is_copied {
            return doubt("this target's own rows count too");
        }
        Ok(Origin { cost: record.cost(), is_copied, unsettled: record.unsettled.clone(), ..origin })
    }

    /// Passes if the record is of this code and these inputs.
    fn match_record(&self, session: &Session, node: &Node, now: &Evidence, record: &Record) -> Proof<()> {
        if let Some(reason) = record.unsettled.as_ref().filter(|_| record.is_tainted) {
            return doubt(reason);
        }
        let as_twin = |name: &Name| Some(self.twins.by_own_name.get(name)?.relation.render());
        let code = now.sql.as_ref().map(|sql| self.meaning_with(session, sql, &now.name, as_twin)).transpose()?;
        let facts = Facts {
            code: code.map_or_else(|| now.facts.code.clone(), |code| digest(&code)),
            // A clone gets its own grants and comments, and runs its own hooks.
            config: if now.facts.shape == record.facts.shape { record.facts.config.clone() } else { String::new() },
            hooks: record.facts.hooks.clone(),
            ..now.facts.clone()
        };
        let each = now.reads.inputs.iter();
        let inputs = each
            .filter_map(|(name, read)| Some((self.label(name), self.input_there(session, node, name, read, record)?)));
        let translated = Record { inputs: inputs.collect(), ..record.clone() };
        let inputs = self.inputs(session, node, &now.reads, Some(&translated))?;
        if let Some(change) = record.change_to(&facts, &inputs, node) {
            return doubt(change);
        }
        let matters = |setting: &Setting| match setting {
            Setting::TargetField(name) => !PLACES.contains(&name.as_str()),
            other => *other != Setting::Properties,
        };
        let mut settings = record.settings_read.iter().filter(|(setting, _)| matters(setting));
        if let Some((setting, _)) = settings.find(|(it, then)| digest(&it.value(&self.globals, node)) != *then) {
            return doubt(format!("{setting} differs, which its materialization reads"));
        }
        self.check_casts(session, node, now, record).map(drop)
    }

    /// What the record says of an input's twin, with the input's own version if that stands for the same thing.
    fn input_there(&self, session: &Session, node: &Node, name: &Name, read: &Read, record: &Record) -> Option<Input> {
        let twin = self.twins.name_for(name);
        let there = twin.unwrap_or(name);
        // A label has no database if that was its target's.
        let mut input = record.inputs.get(&there.in_full()).or_else(|| record.inputs.get(&there.to_string()))?.clone();
        let same = twin.and_then(|twin| match &read.token {
            Token::View { definition } => {
                let (own, twins) =
                    (self.view_version(node, definition, &read.attributes), self.same_view(session, node, name, twin)?);
                Some((own, twins))
            }
            _ => {
                let recorded =
                    self.stored(session).get(name).and_then(|it| Some((it.own.clone(), it.cloned_from.clone()?)));
                self.twins.clones.lock().get(name).cloned().or(recorded)
            }
        });
        if let Some((own, _)) = same.filter(|(_, twins)| input.version.as_ref() == Some(twins)) {
            input.version = Some(own);
        }
        Some(input)
    }

    /// The twin's version for this reader, if it is the same query over the twins of the same relations.
    fn same_view(&self, session: &Session, reader: &Node, name: &Name, twin: &Name) -> Option<String> {
        let Token::View { definition } = self.tokens.token(session, twin).ok()? else { return None };
        let descriptor = self.descriptor();
        let in_common = |name: &Name| {
            let there = self.twins.name_for(name).or(self.twins.names.get(name))?;
            Some(there.relation(descriptor).render())
        };
        let [own, twins] = [name, twin].map(|view| {
            let attributes = self.tokens.attributes(session, view).ok()?;
            let query = plain_view(&attributes.view_query, &descriptor.syntax);
            Some(((self.meaning_with(session, &query, view, in_common).ok()?, attributes.shown_as.clone()), attributes))
        });
        let ((own, _), (twins, attributes)) = (own?, twins?);
        (own == twins).then(|| self.view_version(reader, &definition, &Some(attributes)))
    }

    /// What a query of `reader`'s means, with other text for some relations.
    fn meaning_with(
        &self,
        session: &Session,
        sql: &str,
        reader: &Name,
        rename: impl Fn(&Name) -> Option<String>,
    ) -> Proof<String> {
        let (descriptor, settings) = (self.descriptor(), self.tokens.settings(session)?);
        let rename = |parts: &[String]| rename(&settings.resolve(descriptor, parts, reader)?);
        let sql = renamed(sql, &descriptor.syntax, &descriptor.relations, table_case(descriptor), rename);
        Ok(meaning(&sql, &descriptor.syntax))
    }
}
