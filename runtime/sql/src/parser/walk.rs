//! Walks a query's tree. A name counts as a CTE's only where that is sure, since a table may have the same one.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use sqlparser::ast::{
    AccessExpr, Expr, FunctionArguments, Ident, InTarget, ObjectName, Query, Select, SetExpr, TableAlias, TableFactor,
    ValueWithSpan, Visit, Visitor,
};

use super::casts::{is_plain_constant, type_words};
use super::{Call, Mentions, Reader};
use crate::{Error, Result, stored_name};

type Step = ControlFlow<Error>;

/// The parser's own limit does not cover chains such as `a + b + …`, each link of which is a level of the tree.
const MAX_DEPTH: usize = 2000;

/// The CTEs of one query.
struct Scope {
    ctes: Vec<Cte>,
    /// How many of them can be named at this point of the walk.
    visible: usize,
    is_recursive: bool,
}

struct Cte {
    name: String,
    /// Only compared, to know when the walk enters and leaves it.
    query: *const Query,
}

struct Walk<'a> {
    reader: &'a Reader,
    scopes: Vec<Scope>,
    /// The `x` and the `f` of each `x.f`.
    qualified: BTreeSet<(String, String)>,
    /// The alias of each function in `from`, with the names that are sure to be its columns.
    results: Vec<(String, Vec<String>)>,
    mentions: Mentions,
    depth: usize,
}

pub fn collect(query: &Query, reader: &Reader, mentions: Mentions) -> Result<Mentions> {
    let mut walk =
        Walk { reader, scopes: Vec::new(), qualified: BTreeSet::new(), results: Vec::new(), mentions, depth: 0 };
    if let Break(error) = query.visit(&mut walk) {
        return Err(error);
    }
    let Walk { qualified, results, mut mentions, .. } = walk;
    for (owner, name) in qualified {
        let is_of_value = results.iter().any(|(alias, columns)| *alias == owner && !columns.contains(&name));
        if is_of_value { &mut mentions.fields } else { &mut mentions.columns }.insert(name);
    }
    Ok(mentions)
}

fn lowered(ident: &Ident) -> String {
    ident.value.to_lowercase()
}

fn is_name(mut expr: &Expr) -> bool {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
}

fn check_body(mut body: &SetExpr) -> Step {
    while let SetExpr::SetOperation { left, right, .. } = body {
        check_body(right)?;
        body = left;
    }
    match body {
        SetExpr::Select(_) | SetExpr::Query(_) | SetExpr::Values(_) => Continue(()),
        _ => Break(Error::InnerStatement),
    }
}

/// How many set operations lie above a query's first `select`.
fn chain_length(query: &Query) -> usize {
    let chain = std::iter::successors(Some(&*query.body), |body| match body {
        SetExpr::SetOperation { left, .. } => Some(left),
        _ => None,
    });
    chain.count() - 1
}

impl Walk<'_> {
    fn descend(&mut self, levels: usize) -> Step {
        self.depth += levels;
        if self.depth > MAX_DEPTH { Break(Error::Unparsed("it nests too deeply".to_owned())) } else { Continue(()) }
    }

    fn stored(&self, ident: &Ident) -> String {
        stored_name(self.reader.letter_case, &ident.value, ident.quote_style.is_some())
    }

    fn call(&mut self, name: &ObjectName, arguments: usize, is_table: bool) -> Step {
        let Some(last) = name.0.last().and_then(|part| part.as_ident()) else { return Break(Error::ComputedName) };
        if name.0.len() > 1 || last.quote_style.is_some() {
            self.mentions.qualified_calls.insert(name.to_string().to_lowercase());
        }
        self.mentions.calls.insert(Call { name: lowered(last), arguments, is_table });
        Continue(())
    }

    fn function_result(&mut self, alias: &TableAlias) {
        let columns = alias.columns.iter().map(|column| &column.name).chain([&alias.name]);
        self.results.push((lowered(&alias.name), columns.map(lowered).collect()));
        let types = alias.columns.iter().filter_map(|column| column.data_type.as_ref());
        self.mentions.result_types.extend(types.flat_map(type_words));
    }

    fn relation(&mut self, name: &ObjectName) -> Step {
        let idents = name.0.iter().map(|part| part.as_ident().filter(|ident| ident.quote_style != Some('\'')));
        let Some(idents) = idents.collect::<Option<Vec<_>>>() else { return Break(Error::ReadsFile(name.to_string())) };
        let parts = self.reader.stored_parts(&idents);
        let mut ctes = self.scopes.iter().flat_map(|scope| &scope.ctes[..scope.visible]);
        if !matches!(&parts[..], [only] if ctes.any(|cte| cte.name == *only)) {
            self.mentions.relations.insert(parts);
        }
        Continue(())
    }

    /// The enclosing query's scope, if this query is the next of its CTEs.
    fn scope_awaiting(&mut self, query: &Query) -> Option<&mut Scope> {
        self.scopes.last_mut().filter(|it| it.ctes.get(it.visible).is_some_and(|cte| std::ptr::eq(cte.query, query)))
    }
}

impl Visitor for Walk<'_> {
    type Break = Error;

    fn pre_visit_query(&mut self, query: &Query) -> Step {
        self.descend(chain_length(query))?;
        check_body(&query.body)?;
        let is_recursive = self.scope_awaiting(query).is_some_and(|scope| scope.is_recursive);
        if let (true, None, SetExpr::SetOperation { left: anchor, .. }) = (is_recursive, &query.with, &*query.body) {
            anchor.visit(self)?;
            self.scope_awaiting(query).into_iter().for_each(|scope| scope.visible += 1);
        }
        let ctes = query.with.iter().flat_map(|with| &with.cte_tables);
        let ctes = ctes.map(|cte| Cte { name: self.stored(&cte.alias.name), query: &*cte.query }).collect();
        let is_recursive = query.with.as_ref().is_some_and(|with| with.recursive);
        self.scopes.push(Scope { ctes, visible: 0, is_recursive });
        Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> Step {
        self.depth -= chain_length(query);
        self.scopes.pop();
        self.scope_awaiting(query).into_iter().for_each(|scope| scope.visible += 1);
        Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> Step {
        if select.into.is_some() { Break(Error::SelectInto) } else { Continue(()) }
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> Step {
        if let TableFactor::Table { args: Some(_), alias: Some(alias), .. }
        | TableFactor::Function { alias: Some(alias), .. }
        | TableFactor::UNNEST { alias: Some(alias), .. } = factor
        {
            self.function_result(alias);
        }
        match factor {
            TableFactor::Table { sample: Some(_), .. } | TableFactor::Derived { sample: Some(_), .. } => {
                Break(Error::Sample)
            }
            TableFactor::Table { name, args: Some(call), .. } => self.call(name, call.args.len(), true),
            TableFactor::Function { name, args, .. } => self.call(name, args.len(), true),
            TableFactor::Table { name, version: None, .. } => self.relation(name),
            TableFactor::Derived { .. }
            | TableFactor::NestedJoin { .. }
            | TableFactor::UNNEST { .. }
            | TableFactor::TableFunction { expr: Expr::Function(_), .. }
            | TableFactor::Pivot { .. }
            | TableFactor::Unpivot { .. } => Continue(()),
            _ => Break(Error::UnknownSource),
        }
    }

    fn post_visit_expr(&mut self, _: &Expr) -> Step {
        self.depth -= 1;
        Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> Step {
        self.descend(1)?;
        match expr {
            Expr::Function(function) => {
                let arguments = match &function.args {
                    FunctionArguments::None => 0,
                    FunctionArguments::Subquery(_) => 1,
                    FunctionArguments::List(list) => list.args.len(),
                };
                return self.call(&function.name, arguments, false);
            }
            Expr::Cast { expr, data_type, .. } if !is_plain_constant(expr, &self.reader.rules.clock_words) => {
                self.mentions.cast_types.extend(type_words(data_type));
            }
            Expr::In { target: InTarget::Table { name, .. }, .. } => return Break(Error::InTable(name.to_string())),
            Expr::In { target: InTarget::List(items), .. } if self.reader.rules.in_takes_tables => {
                if let [only] = &items[..]
                    && is_name(only)
                {
                    return Break(Error::InTable(only.to_string()));
                }
            }
            Expr::CompoundIdentifier(parts) => {
                self.qualified.extend(parts.last_chunk().map(|[owner, name]| (lowered(owner), lowered(name))));
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                let mut owner = if let Expr::Identifier(name) = &**root { Some(name) } else { None };
                for access in access_chain {
                    let names = match access {
                        AccessExpr::Dot(Expr::Identifier(name)) => std::slice::from_ref(name),
                        AccessExpr::Dot(Expr::CompoundIdentifier(names)) => names,
                        _ => &[],
                    };
                    for name in names {
                        match owner {
                            Some(owner) => self.qualified.insert((lowered(owner), lowered(name))),
                            None => self.mentions.fields.insert(lowered(name)),
                        };
                    }
                    owner = owner.and(names.last());
                }
            }
            _ => {}
        }
        Continue(())
    }

    fn pre_visit_value(&mut self, value: &ValueWithSpan) -> Step {
        self.mentions.strings.extend(value.clone().into_string());
        Continue(())
    }
}
