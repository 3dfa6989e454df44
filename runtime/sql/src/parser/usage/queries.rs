//! Resolves a query's CTEs, set operations and closing clauses.

use std::rc::Rc;

use sqlparser::ast::{Cte, Ident, Query, SetExpr, SetOperator, SetQuantifier, Values, With};

use super::graph::Node;
use super::scope::Scope;
use super::shape::{Column, Shape};
use super::{Placed, Resolver, Table, unplaced};

impl Resolver<'_> {
    pub(super) fn query(&mut self, query: &Query, outer: Option<&Scope>) -> Placed<Table> {
        let enclosing = self.ctes.len();
        let table = self.clauses(query, outer);
        self.ctes.truncate(enclosing);
        self.or_unknown_table(table)
    }

    fn clauses(&mut self, query: &Query, outer: Option<&Scope>) -> Placed<Table> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks: _,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        let has_settings = settings.is_some() && !self.is_tracing();
        if for_clause.is_some() || has_settings || format_clause.is_some() || !pipe_operators.is_empty() {
            return unplaced("a clause of a rare kind");
        }
        if let Some(with) = with {
            self.with(with, outer)?;
        }
        let table = match (&**body, order_by) {
            (SetExpr::Select(select), _) => self.select(select, order_by.as_ref(), outer)?,
            (_, None) => self.body(body, outer)?,
            // It can name what the inner query does not select.
            (SetExpr::Query(_), Some(_)) => return unplaced("an `order by` after brackets"),
            (_, Some(order_by)) => {
                let table = self.body(body, outer)?;
                let scope = Scope { outputs: Some(&table.shape), ..Scope::within_from(&[], outer) };
                self.graph.link(table.rows, table.shape.whole)?;
                self.read(order_by, &scope, table.rows)?;
                table
            }
        };
        let scope = Scope::within_from(&[], outer);
        self.read(limit_clause, &scope, table.rows)?;
        self.read(fetch, &scope, table.rows)?;
        Ok(table)
    }

    pub(super) fn table(&mut self, columns: Vec<Column>, is_ordered: bool, rows: Node) -> Placed<Table> {
        Ok(Table { shape: Rc::new(Shape::new(columns, is_ordered, &mut self.graph)?), rows })
    }

    /// Applies a list of column aliases, which may be short.
    pub(super) fn renamed<'i>(&mut self, table: Table, aliases: impl Iterator<Item = &'i Ident>) -> Placed<Table> {
        let names = aliases.map(|alias| self.name(alias).map(Some)).collect::<Placed<Vec<_>>>()?;
        let Table { shape, rows } = &table;
        if names.is_empty() {
            Ok(table)
        } else if shape.is_ordered {
            let mut columns = shape.columns.clone();
            columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
            self.table(columns, true, *rows)
        } else {
            let named = names.into_iter().map(|name| Column::one(name, shape.whole));
            self.table(named.chain([Column::many(shape.whole)]).collect(), false, *rows)
        }
    }

    fn with(&mut self, with: &With, outer: Option<&Scope>) -> Placed<()> {
        let With { with_token: _, recursive, cte_tables } = with;
        // Engines differ on whether a CTE sees those after it.
        let waiting = cte_tables.iter().map(|cte| Ok((self.name(&cte.alias.name)?, None))).collect::<Placed<_>>()?;
        let level = self.ctes.len();
        self.ctes.push(waiting);
        for Cte { alias, query, from, materialized: _, closing_paren_token: _ } in cte_tables {
            if from.is_some() {
                return unplaced("a CTE of a rare kind");
            }
            let name = self.name(&alias.name)?;
            let table = match &*query.body {
                SetExpr::SetOperation { left: anchor, .. } if *recursive && query.with.is_none() => {
                    // Within itself it has the anchor's names, and all of it is read. A trace pairs the columns.
                    let anchor = self.body(anchor, outer)?;
                    let anchor = self.aliased(anchor, Some(alias))?;
                    let itself = self.graph.node();
                    let columns =
                        anchor.shape.columns.iter().map(|it| Column { node: self.graph.node(), ..it.clone() });
                    let columns: Vec<_> = columns.collect();
                    let inner = self.table(columns.clone(), anchor.shape.is_ordered, itself)?;
                    self.ctes[level].insert(name.clone(), Some(inner));
                    let table = self.query(query, outer)?;
                    let is_paired = self.is_tracing() && columns.len() == table.shape.columns.len();
                    for (position, column) in columns.iter().enumerate() {
                        self.graph
                            .link(column.node, if is_paired { table.shape.columns[position].node } else { itself })?;
                    }
                    if !is_paired {
                        self.graph.link(itself, table.shape.whole)?;
                    }
                    table
                }
                _ if *recursive => self.query(query, outer)?,
                _ => {
                    self.ctes[level].remove(&name);
                    self.query(query, outer)?
                }
            };
            let table = self.aliased(table, Some(alias))?;
            self.ctes[level].insert(name, Some(table));
        }
        Ok(())
    }

    /// Its `rows` is its own, so the caller may add to that.
    fn body(&mut self, mut body: &SetExpr, outer: Option<&Scope>) -> Placed<Table> {
        let mut operations = Vec::new();
        let mut table = loop {
            match body {
                SetExpr::SetOperation { left, op, set_quantifier, right } => {
                    operations.push((*op, *set_quantifier, right));
                    body = left;
                }
                SetExpr::Select(select) => break self.select(select, None, outer)?,
                SetExpr::Query(query) => break self.query(query, outer)?,
                SetExpr::Values(values) => break self.values(values, outer)?,
                SetExpr::Insert(_)
                | SetExpr::Update(_)
                | SetExpr::Delete(_)
                | SetExpr::Merge(_)
                | SetExpr::Table(_) => {
                    return unplaced("a statement that is no `select`");
                }
            }
        };
        for (operator, quantifier, right) in operations.into_iter().rev() {
            let right = self.body(right, outer)?;
            table = self.set_operation(&table, operator, quantifier, &right)?;
        }
        Ok(table)
    }

    fn values(&mut self, values: &Values, outer: Option<&Scope>) -> Placed<Table> {
        let rows = self.graph.node();
        let effects = self.read(values, &Scope::within_from(&[], outer), rows)?;
        let width = values.rows.first().map_or(0, |row| row.len());
        self.table(vec![Column { name: None, node: rows, is_many: effects.spreads }; width], true, rows)
    }

    fn set_operation(&mut self, a: &Table, operator: SetOperator, how: SetQuantifier, b: &Table) -> Placed<Table> {
        let (left, right) = (&a.shape, &b.shape);
        let rows = self.graph.node_over([a.rows, b.rows])?;
        let (keeps_all, is_by_name) = match how {
            SetQuantifier::All => (true, false),
            SetQuantifier::AllByName => (true, true),
            SetQuantifier::Distinct | SetQuantifier::None => (false, false),
            SetQuantifier::ByName | SetQuantifier::DistinctByName => (false, true),
        };
        if is_by_name && !(left.has_sure_names() && right.has_sure_names()) {
            return unplaced("a union by unknown names");
        }
        let is_ordered = left.is_ordered && right.is_ordered;
        let is_paired = is_by_name || (is_ordered && left.columns.len() == right.columns.len());
        let both = self.graph.node_over([left.whole, right.whole])?;
        if !(operator == SetOperator::Union && keeps_all && is_paired) {
            self.graph.link(rows, both)?;
        }
        if !is_paired {
            self.mark_unknown(both, "a union of columns whose order is not known");
        }
        let mut columns = Vec::new();
        for column in &left.columns {
            let node = self.graph.node_over([if is_paired { column.node } else { both }])?;
            columns.push(Column { node, ..column.clone() });
        }
        for (position, column) in right.columns.iter().enumerate().filter(|_| is_paired) {
            match if is_by_name { column.name.as_ref().and_then(|name| left.position(name)) } else { Some(position) } {
                Some(position) => self.graph.link(columns[position].node, column.node)?,
                None => columns.push(column.clone()),
            }
        }
        self.table(columns, is_ordered, rows)
    }
}
