//! Follows a query to the tables and columns that it reads. It scans nothing.
//!
//! A view is followed as the warehouse holds it, not as the project has it: it may be stale, or not selected.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rabbet_contract::{Descriptor, Token};
use rabbet_manifest::{Node, Resource};
use rabbet_sql::{Columns, Mentions, Wanted, stored_name};
use rabbet_warehouse::Session;

use crate::catalog::TableAttributes;
use crate::clock::Casting;
use crate::doubt::{Doubt, Proof, doubt};
use crate::functions::{SessionSettings, Versions};
use crate::name::table_case;
use crate::{Name, Prover};

#[derive(Clone, Default)]
pub struct Reads {
    /// Tables and views, but not the node's own.
    pub inputs: BTreeMap<Name, Read>,
    /// What it reads of its own table.
    pub own: Option<Columns>,
    pub functions: Versions,
    pub casting: Vec<Casting>,
    /// Why each run may give other rows, though it has no other effect.
    pub volatile: Option<String>,
    pub reads_date: bool,
    /// Every word of the SQL that was followed, in lower case.
    words: HashSet<String>,
    followed: BTreeSet<(Name, Wanted)>,
}

#[derive(Clone)]
pub struct Read {
    pub token: Token,
    /// If they came with the token.
    pub attributes: Option<Arc<TableAttributes>>,
    columns: Columns,
}

pub fn includes(columns: &Columns, name: &str) -> bool {
    match columns {
        Columns::All => true,
        Columns::Only(names) => names.iter().any(|it| it == name),
    }
}

fn add(columns: &mut Columns, more: &Columns) {
    match (columns, more) {
        (Columns::Only(names), Columns::Only(more)) => names.extend(more.iter().cloned()),
        (columns, _) => *columns = Columns::All,
    }
}

impl Reads {
    pub fn reads_column(&self, table: &Name, column: &str) -> bool {
        self.inputs.get(table).is_none_or(|read| includes(&read.columns, column))
    }

    /// Whether the SQL could depend on there being such a column, even if not on its values.
    pub fn may_name(&self, column: &str) -> bool {
        self.words.contains(&column.to_lowercase())
    }
}

pub struct Trace<'a> {
    pub prover: &'a Prover,
    pub session: &'a Session,
    pub settings: &'a SessionSettings,
    pub own: &'a Name,
    pub reads: Reads,
}

/// A relation as it is written, its name, and its node.
type Mentioned<'m, 'n> = (&'m [String], Name, Option<&'n Node>);

/// Whose query is being followed.
struct Origin<'a> {
    /// How a reason starts.
    subject: String,
    name: &'a Name,
    /// None for a source.
    node: Option<&'a Node>,
}

impl<'a> Trace<'a> {
    /// `subject` names the query in a reason, such as "its SQL". `wanted` is which of its columns matter.
    pub fn follow(&mut self, node: &Node, subject: &str, query: &str, wanted: &Wanted) -> Proof<()> {
        self.follow_query(&Origin { subject: subject.into(), name: self.own, node: Some(node) }, query, wanted)
    }

    fn follow_query(&mut self, origin: &Origin, query: &str, wanted: &Wanted) -> Proof<()> {
        let (prover, subject, is_view) = (self.prover, &origin.subject, origin.name != self.own);
        let (reader, rules) = (&prover.reader, &prover.descriptor().proof);
        let blame = |Doubt(reason)| Doubt(format!("{subject} {reason}"));
        let mentions = if is_view { reader.view(query) } else { reader.query(query) };
        let mentions = mentions.map_err(|error| blame(error.into()))?;
        let harmless: Vec<_> = rules.volatile_values.iter().chain(&rules.date_values).collect();
        let effects = self.settings.without(&mentions, &harmless);
        self.settings.check_purity(reader, &effects, &mut self.reads.functions).map_err(blame)?;
        if self.settings.time_types.are_cast_to(&mentions).map_err(|error| blame(error.into()))? {
            let view = is_view.then(|| origin.name.clone());
            if !self.reads.casting.iter().any(|casting| is_view && casting.view == view) {
                self.reads.casting.push(Casting { subject: subject.clone(), view, query: query.to_owned() });
            }
        }

        let found = self.relations(origin, &mentions)?;
        let columns_of = |parts: &[String]| {
            let (_, name, _) = found.iter().find(|(written, ..)| *written == parts)?;
            prover.tokens.columns(self.session, name)
        };
        let is_added = |name: &str| !self.settings.is_built_in(name);
        let usage = if is_view {
            reader.view_usage(query, wanted, &columns_of, &is_added)
        } else {
            reader.usage(query, wanted, &columns_of, &is_added)
        };
        let usage = usage.map_err(|error| blame(error.into()))?;
        let has_zone = |name: &String| usage.live.calls.iter().any(|call| call.name == *name && call.arguments > 0);
        let dates = rules.date_values.iter().filter(|name| !(rules.zoned_dates.contains(name) && has_zone(name)));
        let dates: Vec<_> = dates.collect();
        let undated = self.settings.without(&usage.live, &dates);
        let is_pure = |mentions| self.settings.check_purity(reader, mentions, &mut Versions::new());
        match is_pure(&undated) {
            Ok(()) => self.reads.reads_date |= is_pure(&usage.live).is_err(),
            Err(reason) => drop(self.reads.volatile.get_or_insert(blame(reason).0)),
        }
        self.reads.reads_date |= rules.dated_casts.iter().any(|word| usage.live.cast_types.contains(word));
        if rules.own_table_words.iter().any(|word| mentions.words.contains(word)) {
            self.reads.own = Some(Columns::All);
        }
        self.reads.words.extend(mentions.words.iter().cloned());

        for (parts, name, node) in found {
            self.follow_relation(&name, node, usage.reads.get(parts).unwrap_or(&Columns::All))?;
        }
        Ok(())
    }

    fn relations<'m, 'n>(&self, origin: &Origin<'n>, mentions: &'m Mentions) -> Proof<Vec<Mentioned<'m, 'n>>>
    where
        'a: 'n,
    {
        let known = origin.node.map(|node| self.prover.parents(node)).unwrap_or_default();
        let find = |parts: &'m Vec<String>| {
            let (subject, written) = (&origin.subject, parts.join("."));
            let unknown = || Doubt(format!("{subject} reads {written}, which is none of its refs and sources"));
            let name = self.settings.resolve(self.prover.descriptor(), parts, origin.name).ok_or_else(unknown)?;
            let node = known.iter().find(|(known, _)| known.resembles(&name)).map(|(_, node)| *node);
            let node = node.or((name == *self.own).then_some(None)).ok_or_else(unknown)?;
            Ok((&parts[..], name, node))
        };
        mentions.relations.iter().map(find).collect()
    }

    fn follow_relation(&mut self, name: &Name, node: Option<&Node>, columns: &Columns) -> Proof<()> {
        let prover = self.prover;
        if name == self.own {
            add(self.reads.own.get_or_insert_with(|| columns.clone()), columns);
            return Ok(());
        }
        let token = prover.tokens.token(self.session, name)?;
        let attributes = prover.tokens.surveyor().map(|_| prover.tokens.attributes(self.session, name)).transpose()?;
        let first = Read { token: token.clone(), attributes, columns: columns.clone() };
        add(&mut self.reads.inputs.entry(name.clone()).or_insert(first).columns, columns);
        match token {
            Token::View { .. } => {
                let wanted = match columns {
                    Columns::All => Wanted::All,
                    Columns::Only(names) => Wanted::Only(names.iter().cloned().collect()),
                };
                if !self.reads.followed.insert((name.clone(), wanted.clone())) {
                    return Ok(());
                }
                let attributes = prover.tokens.attributes(self.session, name)?;
                let view = Origin { subject: format!("the view {name}"), name, node };
                self.follow_query(&view, &attributes.view_query, &wanted)?;
                // The stored query can look purer than the model's: Postgres keeps 'today' as that day's date.
                match prover.doubted.lock().get(name) {
                    Some(reason) => doubt(format!("the view {name} always runs: {reason}")),
                    None => Ok(()),
                }
            }
            Token::Absent if !prover.is_pending(name) => doubt(format!("{name} does not exist")),
            _ => Ok(()),
        }
    }
}

impl SessionSettings {
    /// None if the name could mean more than one relation. Without a database, it is looked for both in the session's
    /// and in the reader's.
    pub fn resolve(&self, descriptor: &Descriptor, parts: &[String], reader: &Name) -> Option<Name> {
        let default = self.default_database.as_ref().map(|name| stored_name(table_case(descriptor), name, true));
        let (database, schema, identifier) = match parts {
            [database, schema, identifier] if reader.database.is_none() && default.as_ref() == Some(database) => {
                (None, schema, identifier)
            }
            [database, schema, identifier] => (Some(database.clone()), schema, identifier),
            [schema, identifier] if reader.database.is_none() => (None, schema, identifier),
            [schema, identifier] if reader.database == default => (default, schema, identifier),
            _ => return None,
        };
        Some(Name { database, schema: schema.clone(), identifier: identifier.clone() })
    }
}

impl Prover {
    /// The relations that the graph builds before a node, or declares, with the node of each.
    pub(crate) fn parents<'a>(&'a self, node: &'a Node) -> Vec<(Name, Option<&'a Node>)> {
        let (mut found, mut ephemerals) = (Vec::new(), Vec::new());
        let mut waiting: Vec<_> = node.depends_on.nodes.iter().collect();
        while let Some(id) = waiting.pop() {
            match self.manifest.resource(id) {
                _ if ephemerals.contains(&id) => {}
                Some(Resource::Node(parent)) if parent.is_ephemeral() => {
                    ephemerals.push(id);
                    waiting.extend(&parent.depends_on.nodes);
                }
                Some(Resource::Node(parent)) => {
                    let versions = std::iter::once(parent).chain(&parent.deferred);
                    found.extend(versions.map(|parent| (self.name_of(parent), Some(&**parent))));
                }
                Some(Resource::Source(source)) => {
                    let relation = self.globals.source_relation(source).ok();
                    found.extend(relation.map(|relation| (Name::of(self.descriptor(), &relation), None)));
                }
                _ => {}
            }
        }
        found
    }
}
