//! Resolves one `select`: what its items read, and the clauses that decide its rows.

use sqlparser::ast::{
    Distinct, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr, NamedWindowDefinition,
    NamedWindowExpr, OrderBy, OrderByKind, Select, Value,
};

use super::graph::Node;
use super::list::List;
use super::scope::Scope;
use super::shape::Shape;
use super::{Placed, Resolver, Table, unplaced};

/// The calls in `group by` whose arguments can be positions.
const GROUPINGS: [&str; 3] = ["cube", "rollup", "row"];

impl Resolver<'_> {
    pub(super) fn select(&mut self, select: &Select, order: Option<&OrderBy>, outer: Option<&Scope>) -> Placed<Table> {
        let Select {
            projection,
            flavor,
            from,
            distinct,
            selection,
            group_by,
            having,
            named_window,
            qualify,
            select_modifiers: None,
            top: None,
            exclude: None,
            into: None,
            prewhere: None,
            value_table_mode: None,
            lateral_views,
            connect_by,
            cluster_by,
            distribute_by,
            sort_by,
            select_token: _,
            optimizer_hints: _,
            top_before_distinct: _,
            window_before_qualify: _,
        } = select
        else {
            return unplaced("a clause of a rare kind");
        };
        if lateral_views.len() + connect_by.len() + cluster_by.len() + distribute_by.len() + sort_by.len() > 0 {
            return unplaced("a clause of a rare kind");
        }
        let joined = self.joined(from, outer)?;
        let rows = joined.rows;
        let List { mut columns, is_ordered, expressions, mut defined } =
            self.list(projection, *flavor, &joined, outer)?;
        for NamedWindowDefinition(name, _) in named_window {
            defined.windows.insert(self.name(name)?, self.graph.node());
        }
        let scope = Scope { outer, sources: &joined.sources, defined: Some(&defined), outputs: None };
        named_window.iter().try_for_each(|window| self.window(window, &scope, rows))?;

        let is_grouped = !matches!(group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty());
        for (position, expr) in expressions {
            let column = &mut columns[position];
            let effects = self.read(expr, &scope, column.node)?;
            self.guess_name(column.node, expr);
            // An alias most likely stands for one column, and an aggregate chooses no row.
            column.is_many |= effects.spreads && !(self.is_tracing() && column.name.is_some());
            if effects.aggregates && !is_grouped && !self.is_tracing() {
                self.graph.link(rows, column.node)?;
            }
        }
        let table = self.table(columns, is_ordered, rows)?;
        self.read(selection, &scope, rows)?;
        let scope = Scope { outputs: Some(&table.shape), ..scope };
        self.read(having, &scope, rows)?;
        self.read(qualify, &scope, rows)?;
        let Keys { listed, takes_all } = keys(distinct.as_ref(), group_by, order)?;
        if takes_all {
            self.graph.link(rows, table.shape.whole)?;
        }
        for key in listed {
            self.read(key, &scope, rows)?;
            self.read_positions(key, &table.shape, rows)?;
        }
        Ok(table)
    }

    fn window(&mut self, window: &NamedWindowDefinition, scope: &Scope, rows: Node) -> Placed<()> {
        let NamedWindowDefinition(name, definition) = window;
        let name = self.name(name)?;
        let node = scope.defined.and_then(|defined| defined.windows.get(&name).copied()).unwrap_or(rows);
        let base = match definition {
            NamedWindowExpr::NamedWindow(base) => Some(base),
            NamedWindowExpr::WindowSpec(spec) => spec.window_name.as_ref(),
        };
        base.into_iter().try_for_each(|base| self.read_window(base, scope, node))?;
        let effects = self.read(definition, scope, node)?;
        if effects.aggregates { self.graph.link(rows, node) } else { Ok(()) }
    }

    /// Reads the outputs that a key names by number.
    fn read_positions(&mut self, key: &Expr, outputs: &Shape, rows: Node) -> Placed<()> {
        let mut waiting = vec![key];
        while let Some(key) = waiting.pop() {
            match key {
                Expr::Value(value) => {
                    let Value::Number(number, _) = &value.value else { continue };
                    let position = number.parse::<usize>().ok().filter(|_| outputs.is_ordered);
                    let column = position.and_then(|position| outputs.columns.get(position.checked_sub(1)?));
                    self.graph.link(rows, column.map_or(outputs.whole, |column| column.node))?;
                }
                Expr::Nested(expr) | Expr::UnaryOp { expr, .. } | Expr::Collate { expr, .. } => waiting.push(expr),
                Expr::Tuple(keys) => waiting.extend(keys),
                Expr::GroupingSets(sets) | Expr::Cube(sets) | Expr::Rollup(sets) => {
                    waiting.extend(sets.iter().flatten())
                }
                Expr::Function(call) if GROUPINGS.contains(&&*call.name.to_string().to_lowercase()) => {
                    let FunctionArguments::List(list) = &call.args else { continue };
                    waiting.extend(list.args.iter().filter_map(|argument| match argument {
                        FunctionArg::Unnamed(FunctionArgExpr::Expr(key)) => Some(key),
                        _ => None,
                    }));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// What a `select` is grouped, ordered and made distinct by.
#[derive(Default)]
struct Keys<'q> {
    listed: Vec<&'q Expr>,
    /// Every output is one.
    takes_all: bool,
}

fn keys<'q>(distinct: Option<&'q Distinct>, group_by: &'q GroupByExpr, order: Option<&'q OrderBy>) -> Placed<Keys<'q>> {
    let mut keys = Keys::default();
    match distinct {
        None | Some(Distinct::All) => {}
        Some(Distinct::Distinct) => keys.takes_all = true,
        Some(Distinct::On(listed)) => keys.listed.extend(listed),
    }
    match group_by {
        GroupByExpr::All(modifiers) if modifiers.is_empty() => keys.takes_all = true,
        GroupByExpr::Expressions(listed, modifiers) if modifiers.is_empty() => keys.listed.extend(listed),
        GroupByExpr::All(_) | GroupByExpr::Expressions(..) => return unplaced("a `group by` of a rare kind"),
    }
    match order {
        None => {}
        Some(OrderBy { kind: OrderByKind::All(_), interpolate: None }) => keys.takes_all = true,
        Some(OrderBy { kind: OrderByKind::Expressions(listed), interpolate: None })
            if listed.iter().all(|key| key.with_fill.is_none()) =>
        {
            keys.listed.extend(listed.iter().map(|key| &key.expr));
        }
        Some(_) => return unplaced("an `order by` of a rare kind"),
    }
    Ok(keys)
}
