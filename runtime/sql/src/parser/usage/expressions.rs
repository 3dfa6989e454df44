//! Finds what an expression reads, and whether it can do more than give one value.
//!
//! The parser takes some columns for syntax, such as the `a` of DuckDB's `if(a = 1, …)` and `a -> '$.b'`. So any name
//! that no rule here accounts for is read too, if a column has it.

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ptr::from_ref;

use sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentList, FunctionArguments,
    Ident, InTarget, Query, UnaryOperator, Value, Visit, Visitor, WindowType,
};

use super::functions::FunctionKind;
use super::graph::Node;
use super::scope::Scope;
use super::shape::Found;
use super::sources::idents;
use super::{Placed, Resolver, Unplaced, unplaced};

/// Some dialects take these bare, as in `dateadd(day, 1, seen_at)`.
const DATE_PARTS: &str = "year isoyear quarter month week isoweek day dayofweek dayofyear hour minute second millisecond \
    microsecond nanosecond";

#[derive(Clone, Copy, Default)]
pub struct Effects {
    /// It may return a set, or change a setting.
    pub may_do_anything: bool,
    pub aggregates: bool,
    /// It may give several columns.
    pub spreads: bool,
}

struct Reading<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    scope: &'r Scope<'r>,
    reader: Node,
    effects: Effects,
    /// How deep the walk is in subqueries, which are resolved apart.
    depth: usize,
    /// The next subquery is that of an `exists`.
    is_exists: bool,
    /// Only compared.
    accounted: HashSet<*const Ident>,
    /// Names that need not be columns: a lambda's parameters, and those of arguments.
    locals: HashSet<String>,
}

impl Resolver<'_> {
    /// Makes `reader` depend on all that this part of the tree reads.
    pub(super) fn read(&mut self, tree: &impl Visit, scope: &Scope, reader: Node) -> Placed<Effects> {
        let (effects, accounted, locals) = Default::default();
        let mut reading =
            Reading { resolver: self, scope, reader, effects, depth: 0, is_exists: false, accounted, locals };
        let (outcome, effects) = (tree.visit(&mut reading), reading.effects);
        match outcome {
            Break(Unplaced(what)) if self.is_tracing() => self.mark_unknown(reader, what),
            Break(unplaced) => return Err(unplaced),
            Continue(()) => {}
        }
        self.unknown_calls.extend(effects.may_do_anything.then_some(reader));
        Ok(effects)
    }

    pub(super) fn read_window(&mut self, name: &Ident, scope: &Scope, reader: Node) -> Placed<()> {
        let name = self.name(name)?;
        match scope.defined.and_then(|defined| defined.windows.get(&name)) {
            Some(window) => self.graph.link(reader, *window),
            None => unplaced(format!("the window {name}")),
        }
    }
}

pub fn is_star(argument: &FunctionArg) -> bool {
    let (FunctionArg::Named { arg, .. } | FunctionArg::ExprNamed { arg, .. } | FunctionArg::Unnamed(arg)) = argument;
    !matches!(arg, FunctionArgExpr::Expr(_))
}

impl Reading<'_, '_> {
    fn account_for<'i>(&mut self, idents: impl IntoIterator<Item = &'i Ident>) {
        self.accounted.extend(idents.into_iter().map(from_ref));
    }

    fn look_up(&mut self, idents: &[&Ident]) -> Placed<(Vec<String>, Found)> {
        self.account_for(idents.iter().copied());
        let parts = idents.iter().map(|ident| self.resolver.name(ident)).collect::<Placed<Vec<_>>>()?;
        let found = self.resolver.look_up(&parts, self.scope, self.reader)?;
        Ok((parts, found))
    }

    fn column(&mut self, idents: &[&Ident]) -> Placed<()> {
        if idents.iter().all(|ident| self.accounted.contains(&from_ref(*ident))) {
            return Ok(());
        }
        let (parts, found) = self.look_up(idents)?;
        let is_date_part =
            matches!(&parts[..], [only] if DATE_PARTS.split(' ').any(|it| only.eq_ignore_ascii_case(it)));
        if found == Found::No && !is_date_part && !parts.first().is_some_and(|first| self.locals.contains(first)) {
            return unplaced(format!("the name {}", parts.join(".")));
        }
        self.effects.may_do_anything |=
            parts.len() > 1 && found != Found::Yes && self.resolver.reader.has_field_calls();
        Ok(())
    }

    fn access(&mut self, root: &Expr, chain: &[AccessExpr]) -> Placed<()> {
        let mut dotted: Vec<_> = if let Expr::Identifier(first) = root { vec![first] } else { Vec::new() };
        let mut is_in_name = !dotted.is_empty();
        for access in chain {
            match access {
                AccessExpr::Dot(Expr::Identifier(name)) if is_in_name => dotted.push(name),
                AccessExpr::Dot(Expr::Identifier(field)) => {
                    self.account_for([field]);
                    // As in `(list).unnest`.
                    self.effects.may_do_anything |= self.resolver.reader.has_field_calls();
                }
                AccessExpr::Dot(Expr::Function(_)) | AccessExpr::Subscript(_) => is_in_name = false,
                AccessExpr::Dot(_) => return unplaced("a computed field"),
            }
        }
        self.column(&dotted)
    }

    fn star(&mut self) -> Placed<()> {
        self.effects.spreads = true;
        self.resolver.read_all(self.scope, self.reader)
    }

    fn function(&mut self, function: &Function) -> Placed<()> {
        // The walk reaches the expressions in those that are passed over.
        let Function {
            name,
            args,
            over,
            parameters,
            uses_odbc_syntax: _,
            within_group: _,
            filter: _,
            null_treatment: _,
        } = function;
        let mut owner = idents(name)?;
        let (Some(name), FunctionArguments::None) = (owner.pop(), parameters) else {
            return unplaced("a function with parameters");
        };
        self.account_for([name]);
        // DuckDB's `a.upper()` is `upper(a)`.
        self.look_up(&owner)?;
        let name = name.value.to_lowercase();
        if let FunctionArguments::List(list) = args {
            self.arguments(&name, list)?;
        }
        let window = over.as_ref().and_then(|over| match over {
            WindowType::NamedWindow(name) => Some(name),
            WindowType::WindowSpec(spec) => spec.window_name.as_ref(),
        });
        if let Some(window) = window {
            self.account_for([window]);
            self.resolver.read_window(window, self.scope, self.reader)?;
        }
        // A macro may stand for any expression.
        let is_added = (self.resolver.is_added)(&name);
        self.effects.may_do_anything |= is_added;
        self.effects.spreads |= is_added;
        match FunctionKind::of(&name) {
            FunctionKind::Picking => self.star()?,
            FunctionKind::Spreading => (self.effects.may_do_anything, self.effects.spreads) = (true, true),
            FunctionKind::Aggregate => self.effects.aggregates |= over.is_none(),
            FunctionKind::Unknown => self.effects.may_do_anything |= over.is_none(),
            FunctionKind::Scalar => {}
        }
        Ok(())
    }

    fn arguments(&mut self, function: &str, list: &FunctionArgumentList) -> Placed<()> {
        let FunctionArgumentList { duplicate_treatment, args, clauses: _ } = list;
        let is_bare_star = matches!(args[..], [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)]);
        if function == "count" && is_bare_star && duplicate_treatment.is_none() {
            return Ok(());
        }
        for argument in args {
            if let FunctionArg::ExprNamed { name: Expr::Identifier(name), .. } = argument {
                self.locals.insert(self.resolver.name(name)?);
            }
        }
        if args.iter().any(is_star) { self.star() } else { Ok(()) }
    }

    fn expression(&mut self, expr: &Expr) -> Placed<()> {
        use Expr as E;
        match expr {
            E::Identifier(name) => self.column(&[name])?,
            E::CompoundIdentifier(parts) => self.column(&Vec::from_iter(parts))?,
            E::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain)?,
            E::Function(function) => self.function(function)?,
            E::Wildcard(_) | E::QualifiedWildcard(..) => self.star()?,
            E::Exists { subquery: _, negated: _ } => self.is_exists = true,
            E::Dictionary(fields) => self.account_for(fields.iter().map(|field| &field.key)),
            E::Lambda(lambda) => {
                for parameter in lambda.params.iter() {
                    self.locals.insert(self.resolver.name(&parameter.name)?);
                }
            }
            E::BinaryOp { op: BinaryOperator::Custom(_) | BinaryOperator::PGCustomBinaryOperator(_), .. } => {
                self.effects.may_do_anything = true;
            }
            E::UnaryOp { op: UnaryOperator::Hash, .. } => return unplaced("a column's position"),
            E::Value(value) if matches!(value.value, Value::Placeholder(_) | Value::DoubleQuotedString(_)) => {
                return unplaced(format!("the value {value}"));
            }
            E::Convert { .. } | E::Named { .. } | E::OuterJoin(_) if self.resolver.is_tracing() => {}
            E::In { target: InTarget::Table { .. }, .. }
            | E::Convert { .. }
            | E::MatchAgainst { .. }
            | E::Named { .. }
            | E::OuterJoin(_)
            | E::Prior(_) => return unplaced("an expression of a rare kind"),
            // These read nothing but their operands, which the walk reaches.
            E::In { target: InTarget::List(_) | InTarget::Subquery(_) | InTarget::Unnest(_), .. }
            | E::IsFalse(_)
            | E::IsNotFalse(_)
            | E::IsTrue(_)
            | E::IsNotTrue(_)
            | E::IsNull(_)
            | E::IsNotNull(_)
            | E::IsUnknown(_)
            | E::IsNotUnknown(_)
            | E::IsDistinctFrom(..)
            | E::IsNotDistinctFrom(..)
            | E::IsJson { .. }
            | E::IsNormalized { .. }
            | E::Between { .. }
            | E::MemberOf(_)
            | E::Like { .. }
            | E::ILike { .. }
            | E::SimilarTo { .. }
            | E::RLike { .. }
            | E::BinaryOp { .. }
            | E::UnaryOp { .. }
            | E::AnyOp { .. }
            | E::AllOp { .. }
            | E::Cast { .. }
            | E::AtTimeZone { .. }
            | E::Collate { .. }
            | E::Case { .. }
            | E::Nested(_)
            | E::Extract { .. }
            | E::Ceil { .. }
            | E::Floor { .. }
            | E::Position { .. }
            | E::Substring { .. }
            | E::Trim { .. }
            | E::Overlay { .. }
            | E::Subquery(_)
            | E::Value(_)
            | E::Prefixed { .. }
            | E::TypedString(_)
            | E::Interval(_)
            | E::GroupingSets(_)
            | E::Cube(_)
            | E::Rollup(_)
            | E::Tuple(_)
            | E::JsonAccess { .. }
            | E::Struct { .. }
            | E::Map(_)
            | E::Array(_) => {}
        }
        Ok(())
    }

    fn subquery(&mut self, query: &Query) -> Placed<()> {
        let unknown_calls = self.resolver.unknown_calls.len();
        let table = self.resolver.query(query, Some(self.scope))?;
        self.effects.may_do_anything |= self.resolver.unknown_calls.len() > unknown_calls;
        if !std::mem::take(&mut self.is_exists) {
            self.resolver.graph.link(self.reader, table.shape.whole)?;
        }
        self.resolver.link_to_rows(self.reader, table.rows)
    }

    fn step(&mut self, step: impl FnOnce(&mut Self) -> Placed<()>) -> ControlFlow<Unplaced> {
        let outcome = if self.depth == 0 { step(self) } else { self.resolver.graph.spend(1) };
        outcome.map_or_else(Break, Continue)
    }
}

impl Visitor for Reading<'_, '_> {
    type Break = Unplaced;

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<Unplaced> {
        self.step(|reading| reading.subquery(query))?;
        self.depth += 1;
        Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<Unplaced> {
        self.depth -= 1;
        Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<Unplaced> {
        self.step(|reading| reading.expression(expr))
    }

    fn pre_visit_ident(&mut self, ident: &Ident) -> ControlFlow<Unplaced> {
        self.step(|it| if it.accounted.contains(&from_ref(ident)) { Ok(()) } else { it.look_up(&[ident]).map(drop) })
    }
}
