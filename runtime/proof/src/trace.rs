//! Follows a query to the tables that it reads.
//!
//! A view is followed as the warehouse holds it, not as the project has it: it may be stale, or not selected.

use std::collections::BTreeMap;

use rabbet_manifest::{Node, Resource};
use rabbet_warehouse::Session;

use crate::clock::Casting;
use crate::doubt::{Doubt, Proof, doubt};
use crate::functions::{Surroundings, Versions};
use crate::name::stored;
use crate::sql::Mentions;
use crate::tokens::Seen;
use crate::{Name, Prover};

#[derive(Default)]
pub struct Reads {
    /// Tables and views, but not the node's own.
    pub inputs: BTreeMap<Name, Seen>,
    pub reads_itself: bool,
    pub functions: Versions,
    pub casting: Vec<Casting>,
}

pub struct Trace<'a> {
    pub prover: &'a Prover,
    pub session: &'a Session,
    pub surroundings: &'a Surroundings,
    pub own: &'a Name,
    pub reads: Reads,
}

/// Whose query is being followed.
struct Origin<'a> {
    /// How a reason starts.
    subject: String,
    name: &'a Name,
    /// None for a source.
    node: Option<&'a Node>,
}

impl Trace<'_> {
    /// `subject` names the query in a reason, such as "its SQL".
    pub fn follow(&mut self, node: &Node, subject: &str, query: &str) -> Proof<()> {
        let origin = Origin { subject: subject.into(), name: self.own, node: Some(node) };
        self.follow_mentions(&origin, query, self.prover.reader.query(query))
    }

    fn follow_mentions(&mut self, origin: &Origin, query: &str, mentions: Proof<Mentions>) -> Proof<()> {
        let (prover, subject) = (self.prover, &origin.subject);
        let blame = |Doubt(reason)| Doubt(format!("{subject} {reason}"));
        let mentions = mentions.map_err(blame)?;
        self.surroundings.check_purity(&prover.reader, &mentions, &mut self.reads.functions).map_err(blame)?;
        if self.surroundings.time_types.are_cast_to(&mentions).map_err(blame)? {
            let view = (origin.name != self.own).then(|| origin.name.clone());
            self.reads.casting.push(Casting { subject: subject.clone(), view, query: query.to_owned() });
        }

        let known = origin.node.map(|node| prover.parents(node)).unwrap_or_default();
        for parts in &mentions.relations {
            let unknown =
                || Doubt(format!("{subject} reads {}, which is none of its refs and sources", parts.join(".")));
            let name = self.resolve(parts, origin.name).ok_or_else(unknown)?;
            if name == *self.own {
                self.reads.reads_itself = true;
                continue;
            }
            let (_, node) = known.iter().find(|(known, _)| known.resembles(&name)).ok_or_else(unknown)?;
            if self.reads.inputs.contains_key(&name) {
                continue;
            }
            let seen = prover.tokens.seen(self.session, &name)?;
            self.reads.inputs.insert(name.clone(), seen.clone());
            match seen {
                Seen::View(_) => {
                    let query = prover.tokens.fittings(self.session, &name)?.view_query;
                    let view = Origin { subject: format!("the view {name}"), name: &name, node: *node };
                    self.follow_mentions(&view, &query, prover.reader.view(&query))?;
                    // The stored query can look purer than the model's: Postgres keeps 'today' as that day's date.
                    if let Some(reason) = prover.doubted.lock().get(&name) {
                        return doubt(format!("the view {name} always runs: {reason}"));
                    }
                }
                Seen::Absent if !prover.is_pending(&name) => return doubt(format!("{name} does not exist")),
                Seen::Absent | Seen::Table(_) => {}
            }
        }
        Ok(())
    }

    /// None if the name could mean more than one relation. Without a database, it is looked for both in the session's
    /// and in the reader's.
    fn resolve(&self, parts: &[String], reader: &Name) -> Option<Name> {
        let (database, schema, identifier) = match parts {
            [database, schema, identifier] => (Some(database.clone()), schema, identifier),
            [schema, identifier] if reader.database.is_none() => (None, schema, identifier),
            [schema, identifier] => {
                let case = self.prover.descriptor().relations.letter_case;
                let default = stored(case, self.surroundings.default_database.as_ref()?, true);
                (Some(reader.database.clone().filter(|own| *own == default)?), schema, identifier)
            }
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
