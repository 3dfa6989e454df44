//! Finds the columns that can affect a query's rows, or some of its outputs.
//!
//! One pass turns the query into a [`graph::Graph`] of what depends on what; the answer is all that the wanted outputs
//! reach. Where engines differ on what a name means, it depends on every reading. A rule may only ever add a
//! dependency too many, and what no rule covers ends the pass: then everything is read.
//!
//! An unread column can still sway the engine's plan, and so how it settles a tie that the query leaves open.

mod expressions;
mod functions;
mod graph;
pub mod lineage;
mod list;
mod live;
mod queries;
mod scope;
mod select;
mod shape;
mod sources;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use sqlparser::ast::{Ident, Query};
use sqlparser::tokenizer::Span;

use self::graph::{Graph, Node};
use self::shape::{Found, Shape};
use super::{Mentions, Reader, walk};
use crate::{Result, stored_name};

/// Postgres cuts a longer name short, so two spellings could be one name.
const LONGEST_NAME: usize = 63;

/// The outputs that matter, named as the warehouse stores them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wanted {
    All,
    Only(BTreeSet<String>),
    Except(BTreeSet<String>),
}

/// What is read of one relation. Its number of rows always counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Columns {
    All,
    /// In the relation's order, which counts too, since a star's columns follow it.
    Only(Vec<String>),
}

#[derive(Debug)]
pub struct Usage {
    /// One entry for each of [`Mentions::relations`].
    pub reads: BTreeMap<Vec<String>, Columns>,
    /// Leaves out the aliased select items that affect nothing wanted. It still lists every relation.
    pub live: Mentions,
    /// What could not be placed, if that is why all is read.
    pub unplaced: Option<String>,
}

/// A relation's columns as they are stored, in order. None if they are not known.
pub type ColumnsOf<'a> = &'a dyn Fn(&[String]) -> Option<Vec<String>>;
/// Whether the warehouse has a function of this name, in lower case, that is not built in.
pub type IsAdded<'a> = &'a dyn Fn(&str) -> bool;

/// What ended the pass.
struct Unplaced(String);

type Placed<T> = std::result::Result<T, Unplaced>;

fn unplaced<T>(what: impl Into<String>) -> Placed<T> {
    Err(Unplaced(what.into()))
}

/// The result of a query, a CTE or a relation.
#[derive(Clone)]
struct Table {
    shape: Rc<Shape>,
    /// Depends on all that chooses, groups, orders or multiplies the rows.
    rows: Node,
}

struct Relation {
    table: Table,
    stored_columns: Option<Vec<String>>,
}

struct Resolver<'a> {
    reader: &'a Reader,
    columns_of: ColumnsOf<'a>,
    is_added: IsAdded<'a>,
    graph: Graph,
    relations: HashMap<Vec<String>, Relation>,
    /// For each enclosing `with`, its CTEs. One that is not resolved yet has no table.
    ctes: Vec<HashMap<String, Option<Table>>>,
    /// Each aliased select item, by where its alias stands. Those of a recursive CTE's anchor are resolved twice.
    items: HashMap<Span, Vec<Node>>,
    /// What calls a function that may do anything, and so counts wherever it stands.
    unknown_calls: Vec<Node>,
    trace: Option<lineage::Trace>,
}

impl Reader {
    /// As [`Reader::query`], for only what the wanted outputs and the rows depend on.
    pub fn usage(&self, sql: &str, wanted: &Wanted, columns_of: ColumnsOf, is_added: IsAdded) -> Result<Usage> {
        Resolver::new(self, columns_of, is_added).usage(sql, false, wanted)
    }

    /// As [`Reader::usage`], for a text that [`Reader::view`] takes.
    pub fn view_usage(&self, sql: &str, wanted: &Wanted, columns_of: ColumnsOf, is_added: IsAdded) -> Result<Usage> {
        Resolver::new(self, columns_of, is_added).usage(sql, true, wanted)
    }
}

impl<'a> Resolver<'a> {
    fn new(reader: &'a Reader, columns_of: ColumnsOf<'a>, is_added: IsAdded<'a>) -> Self {
        let (graph, relations) = (Graph::default(), HashMap::new());
        Self {
            reader,
            columns_of,
            is_added,
            graph,
            relations,
            ctes: Vec::new(),
            items: HashMap::new(),
            unknown_calls: Vec::new(),
            trace: None,
        }
    }

    fn usage(mut self, sql: &str, may_create_view: bool, wanted: &Wanted) -> Result<Usage> {
        let reader = self.reader;
        let tokens = reader.tokenize(sql)?;
        let (query, aliases, mentions) = reader.parse_tokens(tokens.clone(), may_create_view)?;
        let mentions = walk::collect(&query, reader, mentions)?;
        let reached = match self.reached(&query, &aliases, wanted, &mentions) {
            Ok(reached) => reached,
            Err(Unplaced(what)) => {
                let reads = mentions.relations.iter().map(|parts| (parts.clone(), Columns::All)).collect();
                return Ok(Usage { reads, live: mentions, unplaced: Some(what) });
            }
        };
        let read = |parts| self.relations.get(parts).map_or(Columns::All, |relation| relation.read(&reached));
        let reads = mentions.relations.iter().map(|parts| (parts.clone(), read(parts))).collect();
        let is_dead = |nodes: &[Node]| !nodes.iter().any(|node| reached.contains(node));
        let dead = self.items.iter().filter(|(_, nodes)| is_dead(nodes)).map(|(alias, _)| *alias).collect();
        let live = match live::without_items(reader, tokens, &dead) {
            Some(live) => Mentions { relations: mentions.relations, ..live },
            None => mentions,
        };
        Ok(Usage { reads, live, unplaced: None })
    }

    fn reached(&mut self, query: &Query, aliases: &[Ident], wanted: &Wanted, all: &Mentions) -> Placed<graph::Reached> {
        let table = self.query(query, None)?;
        let Table { shape, rows } = self.renamed(table, aliases.iter())?;
        if let Some(parts) = self.relations.keys().find(|parts| !all.relations.contains(*parts)) {
            return unplaced(format!("the relation {}", parts.join(".")));
        }
        let root = self.graph.node_over(self.unknown_calls.iter().copied().chain([rows]))?;
        match wanted {
            Wanted::Only(names) => {
                for name in names {
                    if shape.find(&self.key(name), root, &mut self.graph)? == Found::No {
                        self.graph.link(root, shape.whole)?;
                    }
                }
            }
            Wanted::Except(names) if shape.has_sure_names() => {
                let names: BTreeSet<_> = names.iter().map(|name| Some(self.key(name))).collect();
                for column in shape.columns.iter().filter(|column| !names.contains(&column.name)) {
                    self.graph.link(root, column.node)?;
                }
            }
            Wanted::All | Wanted::Except(_) => self.graph.link(root, shape.whole)?,
        }
        Ok(self.graph.reached_from(root))
    }

    /// The form in which a written name is compared.
    fn name(&self, ident: &Ident) -> Placed<String> {
        if ident.value.len() > LONGEST_NAME && !self.is_tracing() {
            return unplaced("a very long name");
        }
        Ok(stored_name(self.reader.letter_case, &ident.value, ident.quote_style.is_some()))
    }

    /// The form in which a stored name is compared.
    fn key(&self, stored: &str) -> String {
        stored_name(self.reader.letter_case, stored, true)
    }
}

impl Relation {
    fn read(&self, reached: &graph::Reached) -> Columns {
        let shape = &self.table.shape;
        let Some(names) = self.stored_columns.as_ref().filter(|_| !reached.contains(&shape.whole)) else {
            return Columns::All;
        };
        let read = names.iter().zip(&shape.columns).filter(|(_, column)| reached.contains(&column.node));
        Columns::Only(read.map(|(name, _)| name.clone()).collect())
    }
}
