//! A call's arguments as they were written, in the form that dbt keeps in `unrendered_config`.
//!
//! A literal is its value. Anything else is text: the expression where dbt can spell it, or else Jinja2's syntax tree.
//! The two tools compare each other's manifests, so the text must be the same.

use minijinja::machinery::ast::{BinOpKind, CallArg, CompareOpKind, Expr, Spanned, Stmt, UnaryOp, UnaryOpKind};
use serde_json::{Map, Value as Json};

use crate::Value;
use crate::syntax::scan::Scanner;
use crate::syntax::{Source, constant};

/// The keyword arguments of the template's first call of this name.
pub fn written_keywords(text: &str, name: &str) -> Option<Map<String, Json>> {
    let read = |_, statements: &[Stmt<'_>]| {
        let [Stmt::EmitExpr(only)] = statements else { return Ok(None) };
        let Expr::Call(call) = &only.expr else { return Ok(None) };
        Ok(Some(Arguments::of(&call.args).keywords.iter().map(|(key, it)| ((*key).to_owned(), value(it))).collect()))
    };
    Source::parse("".into(), 1, &format!("{{{{ {} }}}}", first_call(text, name)?), read).ok()?
}

/// Only this is parsed, and not the whole template again.
fn first_call<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let mut scanner = Scanner::new(text);
    loop {
        let tokens = scanner.next_tag().ok()??.tokens;
        let starts_call = |at: &usize| {
            (tokens[*at].text, tokens[at + 1].text) == (name, "(")
                && tokens[..*at].last().is_none_or(|it| it.text != ".")
        };
        if let Some(at) = (0..tokens.len().saturating_sub(1)).find(starts_call) {
            let close = tokens[at + 2..].iter().find(|token| token.depth <= tokens[at].depth)?;
            return text.get(tokens[at].start..close.end());
        }
    }
}

fn value(expression: &Expr<'_>) -> Json {
    let key = |key| match value(key) {
        Json::String(text) => text,
        other => other.to_string(),
    };
    let number = |expression: &Expr<'_>| match expression {
        Expr::Const(literal) => Some(constant(literal)).filter(|it| it.as_f64().is_some()),
        _ => None,
    };
    let json = |known: Value| known.to_json().unwrap_or_default();
    match expression {
        Expr::Const(literal) => json(constant(literal)),
        Expr::List(list) => list.items.iter().map(value).collect(),
        Expr::Tuple(tuple) => tuple.items.iter().map(value).collect(),
        Expr::Map(map) => Json::Object(map.keys.iter().map(key).zip(map.values.iter().map(value)).collect()),
        Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Neg) => {
            number(&unary.expr).and_then(|it| it.negated().ok()).map_or_else(|| spelled(expression).into(), json)
        }
        _ => spelled(expression).into(),
    }
}

#[derive(Default)]
struct Arguments<'e, 's> {
    positional: Vec<&'e Expr<'s>>,
    keywords: Vec<(&'s str, &'e Expr<'s>)>,
    more_positional: Option<&'e Expr<'s>>,
    more_keywords: Option<&'e Expr<'s>>,
}

impl<'e, 's> Arguments<'e, 's> {
    fn of(arguments: &'e [CallArg<'s>]) -> Self {
        let mut all = Self::default();
        for argument in arguments {
            match argument {
                CallArg::Pos(it) => all.positional.push(it),
                CallArg::Kwarg(key, it) => all.keywords.push((key, it)),
                CallArg::PosSplat(it) => all.more_positional = Some(it),
                CallArg::KwargSplat(it) => all.more_keywords = Some(it),
            }
        }
        all
    }

    fn spelled(&self) -> String {
        let keywords = self.keywords.iter().map(|(key, it)| format!("{key}={}", spelled(it)));
        let more = [("*", self.more_positional), ("**", self.more_keywords)];
        let more = more.into_iter().filter_map(|(stars, it)| Some(format!("{stars}{}", spelled(it?))));
        commas(self.positional.iter().map(|it| spelled(it)).chain(keywords).chain(more))
    }

    fn tree(&self) -> String {
        format!(
            "args=[{}], kwargs=[{}], dyn_args={}, dyn_kwargs={}",
            commas(self.positional.iter().map(|it| tree(it))),
            commas(self.keywords.iter().map(|(key, it)| format!("Keyword(key='{key}', value={})", tree(it)))),
            optional_tree(self.more_positional),
            optional_tree(self.more_keywords),
        )
    }
}

fn commas(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

/// Jinja2's name for a comparison, and its sign.
type Comparison = (&'static str, &'static str);

/// The first operand of a comparison, and each that follows it.
fn comparisons<'e, 's>(expression: &'e Expr<'s>) -> Option<(&'e Expr<'s>, Vec<(Comparison, &'e Expr<'s>)>)> {
    let named = |kind| match kind {
        CompareOpKind::Eq => ("eq", "=="),
        CompareOpKind::Ne => ("ne", "!="),
        CompareOpKind::Lt => ("lt", "<"),
        CompareOpKind::Lte => ("lteq", "<="),
        CompareOpKind::Gt => ("gt", ">"),
        CompareOpKind::Gte => ("gteq", ">="),
        CompareOpKind::In => ("in", "in"),
        CompareOpKind::NotIn => ("notin", "not in"),
    };
    let (binary, kind) = match expression {
        Expr::Compare(chain) => {
            return Some((&chain.expr, chain.ops.iter().map(|it| (named(it.op), &it.expr)).collect()));
        }
        Expr::UnaryOp(unary) if is_infix(unary) => match &unary.expr {
            Expr::BinOp(binary) if matches!(binary.op, BinOpKind::In) => (binary, CompareOpKind::NotIn),
            _ => return None,
        },
        Expr::BinOp(binary) => match binary.op {
            BinOpKind::Eq => (binary, CompareOpKind::Eq),
            BinOpKind::Ne => (binary, CompareOpKind::Ne),
            BinOpKind::Lt => (binary, CompareOpKind::Lt),
            BinOpKind::Lte => (binary, CompareOpKind::Lte),
            BinOpKind::Gt => (binary, CompareOpKind::Gt),
            BinOpKind::Gte => (binary, CompareOpKind::Gte),
            BinOpKind::In => (binary, CompareOpKind::In),
            _ => return None,
        },
        _ => return None,
    };
    Some((&binary.left, vec![(named(kind), &binary.right)]))
}

/// minijinja makes a negation of `a not in b`, which starts where its operand does. `not a in b` looks the same.
fn is_infix(unary: &Spanned<UnaryOp<'_>>) -> bool {
    matches!(unary.op, UnaryOpKind::Not) && unary.span().start_offset == unary.expr.span().start_offset
}

/// The operands of a chain of `~`.
fn joined<'e, 's>(expression: &'e Expr<'s>) -> Vec<&'e Expr<'s>> {
    match expression {
        Expr::BinOp(it) if matches!(it.op, BinOpKind::Concat) => [joined(&it.left), vec![&it.right]].concat(),
        _ => vec![expression],
    }
}

fn spelled(expression: &Expr<'_>) -> String {
    if let Some((first, rest)) = comparisons(expression) {
        return rest.iter().fold(spelled(first), |text, ((_, sign), it)| format!("{text} {sign} {}", spelled(it)));
    }
    match expression {
        Expr::Const(literal) => constant(literal).repr(),
        Expr::Var(variable) => variable.id.to_owned(),
        Expr::Call(call) => format!("{}({})", spelled(&call.expr), Arguments::of(&call.args).spelled()),
        Expr::List(list) => format!("[{}]", commas(list.items.iter().map(spelled))),
        Expr::Tuple(tuple) => {
            format!("({}{})", commas(tuple.items.iter().map(spelled)), if tuple.items.len() == 1 { "," } else { "" })
        }
        Expr::Map(map) => {
            let pairs = map.keys.iter().zip(&map.values).map(|(key, it)| format!("{}: {}", spelled(key), spelled(it)));
            format!("{{{}}}", commas(pairs))
        }
        Expr::GetAttr(access) => format!("{}.{}", spelled(&access.expr), access.name),
        Expr::GetItem(access) => format!("{}[{}]", spelled(&access.expr), spelled(&access.subscript_expr)),
        Expr::Slice(slice) => format!("{}[{}]", spelled(&slice.expr), bounds([&slice.start, &slice.stop, &slice.step])),
        Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Not) => format!("not {}", spelled(&unary.expr)),
        Expr::UnaryOp(unary) => format!("-{}", spelled(&unary.expr)),
        Expr::BinOp(binary) => match binary.op {
            BinOpKind::Concat => joined(expression).into_iter().map(spelled).collect::<Vec<_>>().join(" ~ "),
            BinOpKind::ScAnd => format!("{} and {}", spelled(&binary.left), spelled(&binary.right)),
            BinOpKind::ScOr => format!("{} or {}", spelled(&binary.left), spelled(&binary.right)),
            _ => tree(expression),
        },
        _ => tree(expression),
    }
}

fn optional_tree(expression: Option<&Expr<'_>>) -> String {
    expression.map_or_else(|| "None".into(), tree)
}

fn bounds(bounds: [&Option<Expr<'_>>; 3]) -> String {
    let [start, stop, step] = bounds.map(|bound| optional_tree(bound.as_ref()));
    format!("Slice(start={start}, stop={stop}, step={step})")
}

/// As Python prints Jinja2's nodes.
fn tree(expression: &Expr<'_>) -> String {
    if let Some((first, rest)) = comparisons(expression) {
        let links = rest.iter().map(|((name, _), it)| format!("Operand(op='{name}', expr={})", tree(it)));
        return format!("Compare(expr={}, ops=[{}])", tree(first), commas(links));
    }
    let item = |owner: &Expr<'_>, key: String| format!("Getitem(node={}, arg={key}, ctx='load')", tree(owner));
    match expression {
        Expr::Const(literal) => format!("Const(value={})", constant(literal).repr()),
        Expr::Var(variable) => format!("Name(name='{}', ctx='load')", variable.id),
        Expr::Call(call) => format!("Call(node={}, {})", tree(&call.expr), Arguments::of(&call.args).tree()),
        Expr::Filter(it) => {
            format!(
                "Filter(node={}, name='{}', {})",
                optional_tree(it.expr.as_ref()),
                it.name,
                Arguments::of(&it.args).tree()
            )
        }
        Expr::Test(it) => {
            format!("Test(node={}, name='{}', {})", tree(&it.expr), it.name, Arguments::of(&it.args).tree())
        }
        Expr::List(list) => format!("List(items=[{}])", commas(list.items.iter().map(tree))),
        Expr::Tuple(tuple) => format!("Tuple(items=[{}], ctx='load')", commas(tuple.items.iter().map(tree))),
        Expr::Map(map) => {
            let pair = |(key, it)| format!("Pair(key={}, value={})", tree(key), tree(it));
            format!("Dict(items=[{}])", commas(map.keys.iter().zip(&map.values).map(pair)))
        }
        Expr::GetAttr(access) => format!("Getattr(node={}, attr='{}', ctx='load')", tree(&access.expr), access.name),
        Expr::GetItem(access) => item(&access.expr, tree(&access.subscript_expr)),
        Expr::Slice(slice) => item(&slice.expr, bounds([&slice.start, &slice.stop, &slice.step])),
        Expr::IfExpr(it) => {
            let otherwise = optional_tree(it.false_expr.as_ref());
            format!("CondExpr(test={}, expr1={}, expr2={otherwise})", tree(&it.test_expr), tree(&it.true_expr))
        }
        Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Not) => format!("Not(node={})", tree(&unary.expr)),
        Expr::UnaryOp(unary) => format!("Neg(node={})", tree(&unary.expr)),
        Expr::BinOp(binary) => {
            let class = match binary.op {
                BinOpKind::Concat => {
                    return format!("Concat(nodes=[{}])", commas(joined(expression).into_iter().map(tree)));
                }
                BinOpKind::ScAnd => "And",
                BinOpKind::ScOr => "Or",
                BinOpKind::Add => "Add",
                BinOpKind::Sub => "Sub",
                BinOpKind::Mul => "Mul",
                BinOpKind::Div => "Div",
                BinOpKind::FloorDiv => "FloorDiv",
                BinOpKind::Rem => "Mod",
                _ => "Pow",
            };
            format!("{class}(left={}, right={})", tree(&binary.left), tree(&binary.right))
        }
        Expr::Compare(_) => String::new(),
    }
}
