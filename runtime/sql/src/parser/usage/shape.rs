//! A table's columns, as far as their names, number and order are known.

use std::collections::HashMap;

use super::Placed;
use super::graph::{Graph, Node};

#[derive(Clone)]
pub struct Column {
    /// None if the engine makes one up.
    pub name: Option<String>,
    pub node: Node,
    /// It may stand for any number of columns, of any names.
    pub is_many: bool,
}

impl Column {
    pub fn one(name: Option<String>, node: Node) -> Self {
        Self { name, node, is_many: false }
    }

    pub fn many(node: Node) -> Self {
        Self { name: None, node, is_many: true }
    }

    pub fn has_sure_name(&self) -> bool {
        self.name.is_some() && !self.is_many
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    No,
    Maybe,
    Yes,
}

pub struct Shape {
    pub columns: Vec<Column>,
    /// Whether the query's text alone fixes each column's position. A relation's order can change, and engines differ
    /// on where the columns of `using` go.
    pub is_ordered: bool,
    /// Depends on every column.
    pub whole: Node,
    positions: HashMap<String, usize>,
    /// Depends on the columns whose names are not sure, if there are any.
    unsure: Option<Node>,
}

impl Shape {
    pub fn new(mut columns: Vec<Column>, is_ordered: bool, graph: &mut Graph) -> Placed<Self> {
        let whole = graph.node_over(columns.iter().map(|column| column.node))?;
        let mut positions = HashMap::new();
        for (position, column) in columns.iter_mut().enumerate() {
            // DuckDB renames a second `a` to `a_1`.
            column.name.take_if(|name| *positions.entry(name.clone()).or_insert(position) != position);
        }
        let unsure: Vec<_> = columns.iter().filter(|it| !it.has_sure_name()).map(|it| it.node).collect();
        let unsure = if unsure.is_empty() { None } else { Some(graph.node_over(unsure)?) };
        let is_ordered = is_ordered && !columns.iter().any(|column| column.is_many);
        Ok(Self { columns, is_ordered, whole, positions, unsure })
    }

    pub fn has_sure_names(&self) -> bool {
        self.unsure.is_none()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Makes `reader` depend on each column that may have this name.
    pub fn find(&self, name: &str, reader: Node, graph: &mut Graph) -> Placed<Found> {
        graph.spend(1)?;
        let column = self.position(name).map(|position| &self.columns[position]);
        if let Some(column) = column {
            graph.link(reader, column.node)?;
        }
        if let Some(unsure) = self.unsure {
            // An unknown name may clash with any other, which then gets a number.
            let may_be_renamed = name.ends_with(|c: char| c.is_ascii_digit());
            graph.link(reader, if may_be_renamed { self.whole } else { unsure })?;
        }
        Ok(match column {
            Some(column) if !column.is_many => Found::Yes,
            _ if self.unsure.is_some() => Found::Maybe,
            _ => Found::No,
        })
    }
}
