//! Lays out a select list's columns, with its stars expanded.

use sqlparser::ast::{
    ExcludeSelectItem, Expr, Ident, ReplaceSelectElement, SelectFlavor, SelectItem, SelectItemQualifiedWildcardKind,
    WildcardAdditionalOptions,
};

use super::scope::{Defined, Scope};
use super::shape::Column;
use super::sources::{Joined, idents};
use super::{Placed, Resolver, unplaced};

/// A select list whose expressions are not read yet, since one may name another's alias.
pub struct List<'q> {
    pub columns: Vec<Column>,
    pub is_ordered: bool,
    /// Each with the position of its column.
    pub expressions: Vec<(usize, &'q Expr)>,
    pub defined: Defined,
}

/// The name that every engine gives an item with no alias, if there is one.
fn implied_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        _ => None,
    }
}

impl Resolver<'_> {
    pub(super) fn list<'q>(
        &mut self,
        items: &'q [SelectItem],
        flavor: SelectFlavor,
        joined: &Joined,
        outer: Option<&Scope>,
    ) -> Placed<List<'q>> {
        let mut list =
            List { columns: Vec::new(), is_ordered: true, expressions: Vec::new(), defined: Defined::default() };
        if flavor == SelectFlavor::FromFirstNoSelect {
            (list.columns, list.is_ordered) = (joined.star.clone(), joined.is_ordered);
        }
        for item in items {
            let (expr, column) = match item {
                SelectItem::UnnamedExpr(expr) => {
                    let name = implied_name(expr).map(|name| self.name(name)).transpose()?;
                    (expr, Column::one(name, self.graph.node()))
                }
                SelectItem::ExprWithAlias { expr, alias } => (expr, self.item(alias, &mut list.defined)?),
                SelectItem::Wildcard(options) => {
                    self.star(joined.star.clone(), joined.is_ordered, options, &mut list)?;
                    continue;
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                    let parts = idents(name)?.into_iter().map(|part| self.name(part)).collect::<Placed<Vec<_>>>()?;
                    self.graph.spend(joined.sources.len())?;
                    let mut named = joined.sources.iter().filter(|it| it.hides && it.name.as_slice() == parts);
                    if let (Some(source), None) = (named.next(), named.next()) {
                        self.star(source.shape.columns.clone(), source.shape.is_ordered, options, &mut list)?;
                    } else {
                        // A struct's fields, an outer row, or a table named with its schema.
                        let node = self.graph.node_over(list.defined.aliases.values().copied())?;
                        self.read_all(&Scope::within_from(&joined.sources, outer), node)?;
                        self.star(vec![Column::many(node)], false, options, &mut list)?;
                    }
                    continue;
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(_), _)
                | SelectItem::ExprWithAliases { .. } => return unplaced("a select item of a rare kind"),
            };
            list.expressions.push((list.columns.len(), expr));
            list.columns.push(column);
        }
        Ok(list)
    }

    /// The column of an expression that has an alias.
    fn item(&mut self, alias: &Ident, defined: &mut Defined) -> Placed<Column> {
        let (name, node) = (self.name(alias)?, self.graph.node());
        self.items.entry(alias.span).or_default().push(node);
        let earlier = defined.aliases.get(&name).copied();
        let meant = earlier.map_or(Ok(node), |earlier| self.graph.node_over([earlier, node]))?;
        defined.aliases.insert(name.clone(), meant);
        Ok(Column::one(Some(name), node))
    }

    fn star<'q>(
        &mut self,
        mut columns: Vec<Column>,
        is_ordered: bool,
        options: &'q WildcardAdditionalOptions,
        list: &mut List<'q>,
    ) -> Placed<()> {
        let WildcardAdditionalOptions {
            opt_exclude,
            opt_except,
            opt_replace,
            opt_rename: None,
            opt_ilike: None,
            opt_alias: None,
            wildcard_token: _,
        } = options
        else {
            return unplaced("a star of a rare kind");
        };
        self.graph.spend(columns.len())?;
        let excluded = opt_exclude.iter().flat_map(|exclude| match exclude {
            ExcludeSelectItem::Single(name) => std::slice::from_ref(name),
            ExcludeSelectItem::Multiple(names) => names,
        });
        let excepted = opt_except.iter().flat_map(|it| [&it.first_element].into_iter().chain(&it.additional_elements));
        let dropped = excluded.map(|name| self.simple_name(name)).chain(excepted.map(|name| self.name(name)));
        for name in dropped.collect::<Placed<Vec<_>>>()? {
            columns.remove(self.only_position(&columns, &name)?);
        }
        for replaced in opt_replace.iter().flat_map(|replace| &replace.items) {
            let ReplaceSelectElement { expr, column_name, as_keyword: _ } = &**replaced;
            let position = self.only_position(&columns, &self.name(column_name)?)?;
            columns[position] = self.item(column_name, &mut list.defined)?;
            list.expressions.push((list.columns.len() + position, expr));
        }
        list.columns.extend(columns);
        list.is_ordered &= is_ordered;
        Ok(())
    }

    /// Where a star has the one column of this name.
    fn only_position(&mut self, columns: &[Column], name: &str) -> Placed<usize> {
        self.graph.spend(columns.len())?;
        let mut named = (0..columns.len()).filter(|at| columns[*at].name.as_deref() == Some(name));
        match (named.next(), named.next()) {
            (Some(position), None) if columns.iter().all(Column::has_sure_name) => Ok(position),
            _ => unplaced(format!("the name {name}, after a star")),
        }
    }
}
