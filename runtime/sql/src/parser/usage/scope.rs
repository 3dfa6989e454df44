//! Finds what a name can mean where it stands.

use std::collections::HashMap;
use std::iter::successors;
use std::rc::Rc;

use super::graph::Node;
use super::shape::{Found, Shape};
use super::{Placed, Resolver, unplaced};

/// As in `database.schema.table.column`.
pub const MOST_QUALIFIERS: usize = 3;

/// One item of `from`.
pub struct Source {
    pub name: Option<String>,
    pub shape: Rc<Shape>,
    /// Whether its names hide those of outer queries. They do not on the right of a semi join.
    pub hides: bool,
}

/// The names that a select list and its `window` clause define.
#[derive(Default)]
pub struct Defined {
    pub aliases: HashMap<String, Node>,
    pub windows: HashMap<String, Node>,
}

#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub outer: Option<&'s Scope<'s>>,
    pub sources: &'s [Source],
    /// None inside `from`. There, engines differ on which sources are seen, so none hides an outer name.
    pub defined: Option<&'s Defined>,
    /// In the clauses that can name an output which has no alias.
    pub outputs: Option<&'s Shape>,
}

impl<'s> Scope<'s> {
    pub fn within_from(sources: &'s [Source], outer: Option<&'s Scope<'s>>) -> Self {
        Self { outer, sources, defined: None, outputs: None }
    }

    pub fn levels(&self) -> impl Iterator<Item = &Scope<'s>> {
        successors(Some(self), |scope| scope.outer)
    }
}

impl Resolver<'_> {
    /// Makes `reader` depend on all that a dotted name can mean: a column, its field, an alias, or a whole row.
    pub(super) fn look_up(&mut self, parts: &[String], scope: &Scope, reader: Node) -> Placed<Found> {
        let Some(first) = parts.first() else { return Ok(Found::No) };
        // DuckDB's name for a subquery that has none.
        if first.starts_with("unnamed_subquery") {
            return unplaced(format!("the name {first}"));
        }
        if self.is_tracing() {
            return self.look_up_likeliest(parts, scope, reader);
        }
        let mut found = Found::No;
        for level in scope.levels() {
            let (here, is_hidden) = self.look_in_sources(first, parts, level, reader)?;
            found = found.max(here);
            // DuckDB also takes `alias.name`.
            let aliases = parts.iter().take(if first == "alias" { 2 } else { 1 });
            for alias in aliases.filter_map(|name| level.defined?.aliases.get(name)).filter(|it| **it != reader) {
                self.graph.link(reader, *alias)?;
                found = found.max(Found::Maybe);
            }
            if let Some(outputs) = level.outputs {
                found = found.max(outputs.find(first, reader, &mut self.graph)?.min(Found::Maybe));
            }
            if is_hidden && level.defined.is_some() {
                break;
            }
        }
        Ok(found)
    }

    /// Also tells whether the name is sure to be a column of one of them, and so of no outer query.
    fn look_in_sources(&mut self, first: &str, parts: &[String], level: &Scope, reader: Node) -> Placed<(Found, bool)> {
        let (all, mut found, mut is_hidden) = (level.sources, Found::No, false);
        for source in all {
            let column = source.shape.find(first, reader, &mut self.graph)?;
            is_hidden |= column == Found::Yes && parts.len() == 1 && source.hides;
            found = found.max(if parts.len() == 1 { column } else { column.min(Found::Maybe) });
        }
        let is_column = is_hidden && level.defined.is_some();
        for (at, part) in parts.iter().enumerate().take(MOST_QUALIFIERS) {
            for source in all.iter().filter(|source| source.name.as_ref() == Some(part)) {
                let column = match parts.get(at + 1) {
                    Some(name) => source.shape.find(name, reader, &mut self.graph)?,
                    None => Found::No,
                };
                is_hidden |= column == Found::Yes && parts.len() == 2 && source.hides;
                // `t` is a whole row, and so may be that of `t.f`, which can mean `f(t)`.
                let is_qualified_column = at + 1 == parts.len() && found == Found::Yes;
                if column != Found::Yes && !is_column && (at == 0 || !is_qualified_column) {
                    self.graph.link(reader, source.shape.whole)?;
                }
                found = found.max(column).max(Found::Maybe);
            }
        }
        Ok((found, is_hidden))
    }

    /// Makes `reader` depend on every column that it can see.
    pub(super) fn read_all(&mut self, scope: &Scope, reader: Node) -> Placed<()> {
        self.mark_unknown(reader, "a star inside an expression");
        let shapes = scope.levels().flat_map(|level| level.sources.iter().map(|it| &*it.shape).chain(level.outputs));
        shapes.into_iter().try_for_each(|shape| self.graph.link(reader, shape.whole))
    }
}
