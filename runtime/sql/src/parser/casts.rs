//! Changes a query so that it fails where it would cast a word such as `today` to a time.
//!
//! Only running it can tell: the word may come from any row, or be put together from several.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::ControlFlow::{self, Continue};

use rabbet_contract::ClockCheck;
use sqlparser::ast::{
    DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, Query, Select, SelectItem,
    VisitMut, VisitorMut,
};

use super::Mentions;
use crate::{Error, Result};

/// The types that can be read from a clock word, and whether calling each one's name is a cast.
#[derive(Default)]
pub struct TimeTypes(HashMap<String, bool>);

impl TimeTypes {
    pub fn add(&mut self, name: String, is_callable: bool) {
        *self.0.entry(name).or_default() |= is_callable;
    }

    /// Whether the query casts to one. It is an error if it may do so where no check can be put.
    pub fn are_cast_to(&self, mentions: &Mentions) -> Result<bool> {
        let called = || mentions.calls.iter().filter(|call| call.arguments == 1 && self.is_callable(&call.name));
        let unchecked = (mentions.result_types.iter().find(|word| self.has(word)))
            .or_else(|| mentions.fields.iter().find(|name| self.is_callable(name)))
            .or_else(|| called().find(|call| call.is_table).map(|call| &call.name));
        match unchecked {
            Some(name) => Err(Error::UncheckedCast(name.clone())),
            None => Ok(called().next().is_some() || mentions.cast_types.iter().any(|word| self.has(word))),
        }
    }

    /// An array's own name is its item's after an underscore.
    fn has(&self, word: &str) -> bool {
        self.0.contains_key(word) || word.strip_prefix('_').is_some_and(|item| self.0.contains_key(item))
    }

    fn is_callable(&self, name: &str) -> bool {
        self.0.get(name) == Some(&true)
    }
}

/// In lower case. A quoted name may hold any sign, so it counts whole too.
pub fn type_words(data_type: &DataType) -> Vec<String> {
    let text = data_type.to_string().to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.chain(text.split('"').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// Whether this is a constant with no clock word in it.
pub fn is_plain_constant(expr: &Expr, clock_words: &[String]) -> bool {
    let Expr::Value(constant) = expr else { return false };
    let text = constant.to_string().to_lowercase();
    !text.starts_with('$') && !clock_words.iter().any(|word| text.contains(word))
}

pub fn checked(mut query: Query, check: &ClockCheck, types: &TimeTypes, clock_words: &[String]) -> String {
    let Continue(()) = VisitMut::visit(&mut query, &mut Wrap { template: &check.value, types, clock_words });
    check.query.replace("{}", &query.to_string())
}

struct Wrap<'a> {
    template: &'a str,
    types: &'a TimeTypes,
    clock_words: &'a [String],
}

fn function_name(function: &Function) -> Option<&Ident> {
    function.name.0.last()?.as_ident()
}

/// The name that a column with no alias gets.
fn implied_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Cast { expr, .. } | Expr::Nested(expr) => implied_name(expr),
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        Expr::Function(function) => function_name(function),
        _ => None,
    }
}

impl Wrap<'_> {
    fn value_cast_to_time<'e>(&self, expr: &'e mut Expr) -> Option<&'e mut Expr> {
        match expr {
            Expr::Cast { expr, data_type, .. } => {
                type_words(data_type).iter().any(|word| self.types.has(word)).then_some(&mut **expr)
            }
            Expr::Function(function) if self.types.is_callable(&function_name(function)?.value.to_lowercase()) => {
                let FunctionArguments::List(list) = &mut function.args else { return None };
                let [FunctionArg::Unnamed(FunctionArgExpr::Expr(value))] = &mut list.args[..] else { return None };
                Some(value)
            }
            _ => None,
        }
    }
}

impl VisitorMut for Wrap<'_> {
    type Break = Infallible;

    /// A cast is named after its value, so the name is fixed before that is wrapped.
    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Infallible> {
        for item in &mut select.projection {
            if let SelectItem::UnnamedExpr(expr @ (Expr::Cast { .. } | Expr::Nested(_))) = item
                && let Some(alias) = implied_name(expr).cloned()
            {
                *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
            }
        }
        Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
        if let Some(value) = self.value_cast_to_time(expr).filter(|value| !is_plain_constant(value, self.clock_words)) {
            // A name without quotes prints as it is.
            *value = Expr::Identifier(Ident::new(self.template.replace("{}", &value.to_string())));
        }
        Continue(())
    }
}
