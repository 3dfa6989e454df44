//! Traces each output to the columns that give its value, and the rows to those that choose them.
//!
//! The pass is the one that finds what a query reads, but it takes the likeliest reading of a name and not every one.
//! What no rule covers is unknown, as far as it reaches, and does not end the pass.

use std::collections::{BTreeSet, HashMap, HashSet};

use sqlparser::ast::{Expr, Ident};

use super::graph::Node;
use super::scope::{MOST_QUALIFIERS, Scope};
use super::shape::{Column, Found, Shape};
use super::{ColumnsOf, Placed, Resolver, Table, Unplaced};
use crate::Result;
use crate::parser::{Reader, walk};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// The stored parts of its name.
    pub relation: Vec<String>,
    pub column: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins {
    pub known: BTreeSet<Origin>,
    /// What could not be followed, if there may be more.
    pub unknown: Option<String>,
}

#[derive(Debug)]
pub struct Output {
    /// None if the engine makes one up.
    pub name: Option<String>,
    pub origins: Origins,
}

#[derive(Debug)]
pub struct Lineage {
    pub outputs: Vec<Output>,
    /// Why there may be other outputs, as under a star over what is not known.
    pub unknown: Option<String>,
    pub rows: Origins,
}

/// What the pass keeps only when it traces.
#[derive(Default)]
pub struct Trace {
    unknown: HashMap<Node, String>,
    /// Each leads from an expression to the rows of a subquery in it.
    choosers: HashSet<Node>,
    /// The name that Postgres gives an item with no alias.
    guesses: HashMap<Node, String>,
}

impl Reader {
    /// A CTE whose name `columns_of` knows is taken for a relation.
    pub fn lineage(&self, sql: &str, columns_of: ColumnsOf) -> Result<Lineage> {
        let (query, mentions) = self.parse(sql, false)?;
        walk::collect(&query, self, mentions)?;
        let mut resolver = Resolver { trace: Some(Trace::default()), ..Resolver::new(self, columns_of, &|_| false) };
        Ok(match resolver.query(&query, None) {
            Ok(table) => resolver.lineage(&table),
            Err(Unplaced(what)) => {
                let rows = Origins { unknown: Some(what.clone()), ..Origins::default() };
                Lineage { outputs: Vec::new(), unknown: Some(what), rows }
            }
        })
    }
}

fn guessed_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        Expr::Cast { expr, .. } | Expr::Nested(expr) => guessed_name(expr),
        Expr::Function(function) => function.name.0.last()?.as_ident(),
        _ => None,
    }
}

impl Resolver<'_> {
    pub(super) fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// Only a trace takes note.
    pub(super) fn mark_unknown(&mut self, node: Node, what: impl Into<String>) {
        if let Some(trace) = &mut self.trace {
            trace.unknown.insert(node, what.into());
        }
    }

    /// A trace goes on with a table of which nothing is known.
    pub(super) fn or_unknown_table(&mut self, table: Placed<Table>) -> Placed<Table> {
        match table {
            Err(Unplaced(what)) if self.is_tracing() => {
                let unknown = self.graph.node();
                self.mark_unknown(unknown, what);
                self.table(vec![Column::many(unknown)], false, unknown)
            }
            table => table,
        }
    }

    pub(super) fn link_to_rows(&mut self, reader: Node, rows: Node) -> Placed<()> {
        let chooser = self.graph.node_over([rows])?;
        self.trace.iter_mut().for_each(|trace| _ = trace.choosers.insert(chooser));
        self.graph.link(reader, chooser)
    }

    pub(super) fn guess_name(&mut self, node: Node, expr: &Expr) {
        let name = self.trace.as_ref().and_then(|_| self.name(guessed_name(expr)?).ok());
        self.trace.iter_mut().zip(name).for_each(|(trace, name)| _ = trace.guesses.insert(node, name));
    }

    /// As [`Self::look_up`], for the nearest meaning alone.
    pub(super) fn look_up_likeliest(&mut self, parts: &[String], scope: &Scope, reader: Node) -> Placed<Found> {
        let mut found = Found::No;
        for level in scope.levels() {
            let sure = self.meanings(parts, level, reader);
            let is_sure = !sure.is_empty();
            let qualifiers = || parts.iter().take(parts.len() - 1);
            let is_qualified = level.sources.iter().any(|it| qualifiers().any(|name| it.name.as_ref() == Some(name)));
            let possible = level
                .sources
                .iter()
                .filter(|it| !is_qualified || qualifiers().any(|name| it.name.as_ref() == Some(name)));
            let unsure =
                possible.flat_map(|it| &it.shape.columns).filter(|it| !is_sure && it.is_many).map(|it| it.node);
            for node in sure.into_iter().chain(unsure) {
                self.graph.link(reader, node)?;
                found = Found::Maybe;
            }
            if is_sure {
                return Ok(Found::Yes);
            }
        }
        Ok(found)
    }

    /// A column of `using` has two.
    fn meanings(&self, parts: &[String], level: &Scope, reader: Node) -> Vec<Node> {
        let named = |name: &String| Vec::from_iter(level.sources.iter().filter(|it| it.name.as_ref() == Some(name)));
        for pair in parts.windows(2).take(MOST_QUALIFIERS) {
            if let Some(node) = named(&pair[0]).iter().find_map(|source| self.column_of(&source.shape, &pair[1])) {
                return vec![node];
            }
        }
        let (first, visible) = (&parts[0], level.sources.iter().filter(|it| it.hides));
        let columns: Vec<_> = visible.filter_map(|source| self.column_of(&source.shape, first)).collect();
        if !columns.is_empty() {
            return columns;
        }
        let alias = level.defined.and_then(|it| it.aliases.get(first).copied()).filter(|alias| *alias != reader);
        let whole_row = named(first).first().filter(|_| parts.len() == 1).map(|source| source.shape.whole);
        Vec::from_iter(whole_row.or(alias).or_else(|| self.column_of(level.outputs?, first)))
    }

    fn column_of(&self, shape: &Shape, name: &str) -> Option<Node> {
        let is_guessed =
            |node: &Node| self.trace.as_ref().and_then(|it| it.guesses.get(node)).is_some_and(|it| it == name);
        let guessed = || shape.columns.iter().map(|column| column.node).find(is_guessed);
        shape.position(name).map(|position| shape.columns[position].node).or_else(guessed)
    }

    fn lineage(&mut self, table: &Table) -> Lineage {
        let trace = self.trace.take().unwrap_or_default();
        let mut stored = HashMap::new();
        for (parts, relation) in &self.relations {
            let columns = relation.table.shape.columns.iter().zip(relation.stored_columns.iter().flatten());
            stored
                .extend(columns.map(|(it, name)| (it.node, Origin { relation: parts.clone(), column: name.clone() })));
        }
        let origins = |reached: &HashSet<Node>| Origins {
            known: reached.iter().filter_map(|node| stored.get(node)).cloned().collect(),
            unknown: reached.iter().filter_map(|node| trace.unknown.get(node)).min().cloned(),
        };
        let (mut outputs, mut unknown, mut choosing) = (Vec::new(), None, vec![table.rows]);
        for Column { name, node, is_many } in &table.shape.columns {
            let reached = self.graph.reached_until(vec![*node], |node| trace.choosers.contains(&node));
            choosing.extend(reached.intersection(&trace.choosers));
            let origins = origins(&reached);
            match is_many {
                true => unknown = origins.unknown.or(unknown).or_else(|| Some("a function's columns".into())),
                false => outputs.push(Output { name: name.clone(), origins }),
            }
        }
        Lineage { outputs, unknown, rows: origins(&self.graph.reached_until(choosing, |_| false)) }
    }
}
