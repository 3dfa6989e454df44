//! Resolves a `from` clause: its sources, what joins them, and what a star stands for.

use std::collections::HashSet;

use sqlparser::ast::{
    FunctionArg, Ident, Join, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor, TableFunctionArgs,
    TableWithJoins, Visit,
};

use super::expressions::is_star;
use super::graph::Node;
use super::scope::{Scope, Source};
use super::shape::{Column, Found};
use super::{Placed, Relation, Resolver, Table, unplaced};

/// Kinds of join that the parser may take for the alias of the table before them.
const JOIN_WORDS: [&str; 4] = ["anti", "asof", "positional", "semi"];
/// DuckDB's functions that read a CTE which a string names.
const QUERYING: [&str; 2] = ["query", "query_table"];

/// How the names start of functions whose rows come from their arguments alone, and from no file or table.
const UNFOLDING: &str = "explode flatten generat json numbers posexplode range regexp_ sequence split_to_table \
    string_to_table strtok_split unnest";

pub struct Joined {
    pub sources: Vec<Source>,
    pub star: Vec<Column>,
    /// Of the star, as [`super::shape::Shape::is_ordered`].
    pub is_ordered: bool,
    pub rows: Node,
}

pub fn idents(name: &ObjectName) -> Placed<Vec<&Ident>> {
    name.0.iter().map(|part| part.as_ident().map_or_else(|| unplaced("a computed name"), Ok)).collect()
}

impl Resolver<'_> {
    pub(super) fn joined(&mut self, from: &[TableWithJoins], outer: Option<&Scope>) -> Placed<Joined> {
        let mut joined = Joined { sources: Vec::new(), star: Vec::new(), is_ordered: true, rows: self.graph.node() };
        from.iter().try_for_each(|tree| self.join_tree(tree, &mut joined, outer))?;
        Ok(joined)
    }

    pub(super) fn aliased(&mut self, table: Table, alias: Option<&TableAlias>) -> Placed<Table> {
        let Some(TableAlias { explicit, name, columns, at }) = alias else { return Ok(table) };
        if at.is_some() || (!explicit && JOIN_WORDS.iter().any(|word| name.value.eq_ignore_ascii_case(word))) {
            return unplaced("a join of a rare kind");
        }
        self.renamed(table, columns.iter().map(|column| &column.name))
    }

    /// A name of one part.
    pub(super) fn simple_name(&self, name: &ObjectName) -> Placed<String> {
        match idents(name)?[..] {
            [only] => self.name(only),
            _ => unplaced(format!("the name {name}")),
        }
    }

    fn join_tree(&mut self, tree: &TableWithJoins, joined: &mut Joined, outer: Option<&Scope>) -> Placed<()> {
        use JoinOperator as J;
        let TableWithJoins { relation, joins } = tree;
        let (first_source, first_column) = (joined.sources.len(), joined.star.len());
        self.factor(relation, joined, outer)?;
        for Join { relation, join_operator, global: _ } in joins {
            let (right_source, right_column) = (joined.sources.len(), joined.star.len());
            self.factor(relation, joined, outer)?;
            let mut right = joined.star.split_off(right_column);
            let constraint = match join_operator {
                J::Join(on) | J::Inner(on) | J::CrossJoin(on) | J::StraightJoin(on) | J::FullOuter(on) => on,
                J::Left(on) | J::LeftOuter(on) | J::Right(on) | J::RightOuter(on) => on,
                J::Semi(on) | J::LeftSemi(on) | J::Anti(on) | J::LeftAnti(on) => {
                    right.clear();
                    joined.sources[right_source..].iter_mut().for_each(|source| source.hides = false);
                    on
                }
                J::RightSemi(_) | J::RightAnti(_) | J::CrossApply | J::OuterApply | J::AsOf { .. } => {
                    return unplaced("a join of a rare kind");
                }
                J::ArrayJoin | J::LeftArrayJoin | J::InnerArrayJoin => return unplaced("an array join"),
            };
            let sides = &joined.sources[first_source..];
            let shared: HashSet<_> = match constraint {
                JoinConstraint::None => HashSet::new(),
                JoinConstraint::On(condition) => {
                    self.read(condition, &Scope::within_from(&joined.sources, outer), joined.rows)?;
                    HashSet::new()
                }
                JoinConstraint::Using(names) => {
                    names.iter().map(|name| self.join_key(name, sides, joined.rows)).collect::<Placed<_>>()?
                }
                JoinConstraint::Natural => {
                    sides.iter().try_for_each(|side| self.graph.link(joined.rows, side.shape.whole))?;
                    self.graph.spend(joined.star.len())?;
                    joined.star[first_column..].iter().filter_map(|column| column.name.clone()).collect()
                }
                JoinConstraint::UsingAlias(..) => return unplaced("a join's alias"),
            };
            // Engines agree on the order if the shared columns come first anyway.
            let is_shared = |column: &Column| column.name.as_ref().is_some_and(|name| shared.contains(name));
            let lead = self.is_tracing() && joined.star[first_column..].iter().take(shared.len()).all(is_shared);
            joined.is_ordered &= lead || matches!(constraint, JoinConstraint::None | JoinConstraint::On(_));
            for left in joined.star[first_column..].iter_mut().filter(|it| is_shared(it)) {
                let namesakes = right.iter().filter(|it| it.name == left.name).map(|it| it.node);
                left.node = self.graph.node_over(namesakes.chain([left.node]))?;
            }
            right.retain(|column| column.is_many || column.name.as_ref().is_none_or(|name| !shared.contains(name)));
            joined.star.extend(right);
        }
        Ok(())
    }

    fn join_key(&mut self, name: &ObjectName, sides: &[Source], rows: Node) -> Placed<String> {
        let (name, mut holders) = (self.simple_name(name)?, 0);
        for source in sides {
            holders += usize::from(source.shape.find(&name, rows, &mut self.graph)? != Found::No);
        }
        if holders < 2 { unplaced(format!("the name {name}")) } else { Ok(name) }
    }

    fn factor(&mut self, factor: &TableFactor, joined: &mut Joined, outer: Option<&Scope>) -> Placed<()> {
        // DuckDB needs no `lateral`.
        let scope = Scope::within_from(&joined.sources, outer);
        let (table, name, alias) = match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                partitions,
                index_directives,
                version: None,
                json_path: None,
                sample: None,
                with_ordinality: _,
                inheritance: _,
            } if with_hints.is_empty() && partitions.is_empty() && index_directives.is_empty() => {
                let table = match args {
                    None => self.named(name)?,
                    Some(TableFunctionArgs { args, settings: None }) => self.call(name, args, &scope)?,
                    Some(_) => return unplaced("a source of a rare kind"),
                };
                (table, idents(name)?.pop(), alias)
            }
            TableFactor::Function { name, args, alias, lateral: _, with_ordinality: _ } => {
                (self.call(name, args, &scope)?, idents(name)?.pop(), alias)
            }
            TableFactor::UNNEST { alias, array_exprs, with_offset: _, with_offset_alias: _, with_ordinality: _ } => {
                (self.function_result(array_exprs, &scope)?, None, alias)
            }
            TableFactor::Derived { subquery, alias, sample: None, lateral: _ } => {
                (self.query(subquery, Some(&scope))?, None, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                return self.join_tree(table_with_joins, joined, outer);
            }
            TableFactor::Pivot { .. } | TableFactor::Unpivot { .. } => return unplaced("a pivot"),
            _ => return unplaced("a source of a rare kind"),
        };
        let Table { shape, rows } = self.aliased(table, alias.as_ref())?;
        let name = alias.as_ref().map(|alias| &alias.name).or(name).map(|name| self.name(name)).transpose()?;
        self.graph.link(joined.rows, rows)?;
        self.graph.spend(shape.columns.len())?;
        joined.star.extend_from_slice(&shape.columns);
        joined.is_ordered &= shape.is_ordered;
        joined.sources.push(Source { name, shape, hides: true });
        Ok(())
    }

    fn call(&mut self, name: &ObjectName, arguments: &Vec<FunctionArg>, scope: &Scope) -> Placed<Table> {
        let is_querying = |name: &Ident| QUERYING.iter().any(|known| name.value.eq_ignore_ascii_case(known));
        if idents(name)?.pop().is_some_and(is_querying) || arguments.iter().any(is_star) {
            return unplaced(format!("the function {name}"));
        }
        let table = self.function_result(arguments, scope)?;
        let is_known = idents(name)?.pop().is_some_and(|name| {
            let name = name.value.to_lowercase();
            UNFOLDING.split(' ').any(|known| name.starts_with(known))
        });
        if !is_known {
            self.mark_unknown(table.rows, format!("the function {name}"));
        }
        Ok(table)
    }

    fn function_result(&mut self, arguments: &impl Visit, scope: &Scope) -> Placed<Table> {
        let rows = self.graph.node();
        self.read(arguments, scope, rows)?;
        self.unknown_calls.push(rows);
        self.table(vec![Column::many(rows)], false, rows)
    }

    /// A CTE or a relation.
    fn named(&mut self, name: &ObjectName) -> Placed<Table> {
        let idents = idents(name)?;
        idents.iter().try_for_each(|part| self.name(part).map(drop))?;
        let parts = self.reader.stored_parts(&idents);
        if let [only] = &parts[..]
            && let Some(cte) = self.ctes.iter().rev().find_map(|level| level.get(only))
            && !(self.is_tracing() && (self.columns_of)(&parts).is_some())
        {
            return cte.clone().map_or_else(|| unplaced(format!("{only}, which is named before it is defined")), Ok);
        }
        if let Some(relation) = self.relations.get(&parts) {
            return Ok(relation.table.clone());
        }
        let stored_columns = (self.columns_of)(&parts);
        let columns = match &stored_columns {
            Some(names) => names.iter().map(|name| Column::one(Some(self.key(name)), self.graph.node())).collect(),
            None => vec![Column::many(self.graph.node())],
        };
        let rows = self.graph.node();
        let table = self.table(columns, self.is_tracing(), rows)?;
        for column in table.shape.columns.iter().filter(|column| column.is_many) {
            self.mark_unknown(column.node, format!("the columns of {}", parts.join(".")));
        }
        self.relations.insert(parts, Relation { table: table.clone(), stored_columns });
        Ok(table)
    }
}
