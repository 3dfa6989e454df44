//! Gives a Python model its place in the graph, from its syntax tree and without running it.

use rabbet_context::Context;
use rabbet_jinja::{Args, Dict, Set, Value, on_template_line};
use rabbet_report::{Diagnostic, Location, Result};
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, ExprCall, Number, Stmt, StmtFunctionDef, UnaryOp};
use ruff_text_size::{Ranged, TextSize};

use super::Draft;
use crate::parser::Parser;

/// How deep expressions may nest. Walking the tree, and freeing it, take stack for each level.
const MAX_DEPTH: usize = 1000;

pub fn read_model(parser: &Parser, code: &str, draft: &mut Draft) -> Result<()> {
    let path = draft.node.original_file_path.clone();
    let file = PythonFile { path: &path, code };
    if let Some(tag) = ["{{", "{%", "{#"].iter().filter_map(|opening| code.find(opening)).min() {
        return Err(Diagnostic::parsing("a Python model cannot hold Jinja")
            .at(Location::of_offset(&path, code, tag))
            .hint(
                "pass the value in through `meta` and `dbt.config.meta_get`. For a brace as text, write `chr(123)`",
            ));
    }
    let module = ruff_python_parser::parse_module(code)
        .map_err(|error| file.error(error.location.start(), format!("this is not valid Python: {}", error.error)))?;
    let mut found = Findings::default();
    found.visit_body(module.suite());
    if let Some(at) = found.too_deep {
        std::mem::forget(module);
        return Err(file.error(at, format!("the code nests more than {MAX_DEPTH} levels deep, which is the limit")));
    }
    if !module.suite().is_empty() {
        file.check_signature(&found.models)?;
    }
    draft.record(parser, |context, _| file.make_calls(context, &found.calls))
}

#[derive(Clone, Copy)]
enum Member {
    /// `dbt.ref`, `dbt.source` or `dbt.config`, each of which is Jinja's function of that name.
    Function(&'static str),
    ConfigGet,
    MetaGet,
}

impl Member {
    fn of(callee: &Expr) -> Option<Self> {
        let is_dbt = |owner: &Expr| owner.as_name_expr().is_some_and(|name| name.id == "dbt");
        let is_config =
            |owner: &Expr| owner.as_attribute_expr().is_some_and(|it| &it.attr == "config" && is_dbt(&it.value));
        let member = callee.as_attribute_expr()?;
        match member.attr.as_str() {
            "get" if is_config(&member.value) => Some(Self::ConfigGet),
            "meta_get" if is_config(&member.value) => Some(Self::MetaGet),
            name if is_dbt(&member.value) => {
                ["ref", "source", "config"].into_iter().find(|it| *it == name).map(Self::Function)
            }
            _ => None,
        }
    }
}

#[derive(Default)]
struct Findings<'a> {
    models: Vec<&'a StmtFunctionDef>,
    calls: Vec<(Member, &'a ExprCall)>,
    depth: usize,
    too_deep: Option<TextSize>,
}

impl Findings<'_> {
    fn descend(&mut self, at: TextSize, walk: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.too_deep.get_or_insert(at);
            return;
        }
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }
}

impl<'a> SourceOrderVisitor<'a> for Findings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        // A method or an inner function may have the same name.
        self.models.extend(statement.as_function_def_stmt().filter(|it| self.depth == 0 && &it.name == "model"));
        self.descend(statement.start(), |findings| walk_stmt(findings, statement));
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let Some(call) = expression.as_call_expr() else {
            return self.descend(expression.start(), |findings| walk_expr(findings, expression));
        };
        self.calls.extend(Member::of(&call.func).map(|member| (member, call)));
        // dbt lists the `ref`s of a call's arguments before those of its owner.
        self.descend(call.start(), |findings| {
            findings.visit_arguments(&call.arguments);
            findings.visit_expr(&call.func);
        });
    }
}

struct PythonFile<'a> {
    path: &'a str,
    code: &'a str,
}

impl PythonFile<'_> {
    fn locate(&self, at: TextSize) -> Location {
        Location::of_offset(self.path, self.code, at.into())
    }

    fn error(&self, at: TextSize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::parsing(message).at(self.locate(at))
    }

    fn check_signature(&self, models: &[&StmtFunctionDef]) -> Result<()> {
        let model = match models {
            [only] => only,
            [] => {
                return Err(Diagnostic::parsing("the file defines no function `model`")
                    .at(Location::file(self.path))
                    .hint("add `def model(dbt, session):`, or move the file out of the model paths"));
            }
            [_, second, ..] => return Err(self.error(second.name.start(), "the file defines `model` more than once")),
        };
        if !matches!(&model.parameters.args[..], [first, _] if first.name() == "dbt") {
            return Err(self
                .error(model.parameters.start(), "`model` takes two parameters, and the first is named `dbt`")
                .hint("write `def model(dbt, session):`"));
        }
        let last = model.body.last();
        match last.and_then(Stmt::as_return_stmt).and_then(|it| it.value.as_deref()) {
            Some(value) if !value.is_tuple_expr() => Ok(()),
            _ => {
                Err(self.error(last.map_or(model.start(), Stmt::start), "`model` must end by returning one data frame"))
            }
        }
    }

    fn make_calls(&self, context: &Context, calls: &[(Member, &ExprCall)]) -> Result<()> {
        let call_function =
            |name: &str, args| context.get(name).unwrap_or_default().call(args).map_err(Diagnostic::from);
        let (mut config_reads, mut meta_reads) = (Vec::new(), Vec::new());
        for (member, call) in calls {
            let (args, at) = (self.arguments(call)?, self.locate(call.start()));
            let outcome = match member {
                Member::Function(name) => {
                    on_template_line(at.line.unwrap_or(1), || call_function(name, args).map(drop))
                }
                Member::ConfigGet => key_and_default(args, "dbt.config.get").map(|read| config_reads.push(read)),
                Member::MetaGet => key_and_default(args, "dbt.config.meta_get").map(|read| meta_reads.push(read)),
            };
            outcome.map_err(|error| error.at(at))?;
        }
        if config_reads.is_empty() && meta_reads.is_empty() {
            return Ok(());
        }
        let mut lists = Args::default();
        for (kind, reads) in [("config", config_reads), ("meta", meta_reads)] {
            let (keys, defaults): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
            lists = lists.with(&format!("{kind}_keys_used"), keys).with(&format!("{kind}_keys_defaults"), defaults);
        }
        call_function("config", lists).map(drop)
    }

    fn arguments(&self, call: &ExprCall) -> Result<Args> {
        let mut args = Args::of(self.literals(&call.arguments.args)?);
        for keyword in &call.arguments.keywords {
            let name = keyword.arg.as_ref().ok_or_else(|| self.no_literal(keyword.start()))?;
            args = args.with(name.as_str(), self.literal(&keyword.value)?);
        }
        Ok(args)
    }

    fn literals(&self, expressions: &[Expr]) -> Result<Vec<Value>> {
        expressions.iter().map(|expression| self.literal(expression)).collect()
    }

    fn literal(&self, expression: &Expr) -> Result<Value> {
        let refusal = || self.no_literal(expression.start());
        let number = |operand: &Expr, sign: i8| match &operand.as_number_literal_expr()?.value {
            Number::Int(whole) => whole.as_i64().map(|whole| Value::from(whole * i64::from(sign))),
            Number::Float(real) => Some(Value::from(real * f64::from(sign))),
            Number::Complex { .. } => None,
        };
        Ok(match expression {
            Expr::StringLiteral(text) => text.value.to_str().into(),
            Expr::BooleanLiteral(flag) => flag.value.into(),
            Expr::NoneLiteral(_) => Value::none(),
            Expr::UnaryOp(signed) if signed.op == UnaryOp::USub => number(&signed.operand, -1).ok_or_else(refusal)?,
            Expr::UnaryOp(signed) if signed.op == UnaryOp::UAdd => number(&signed.operand, 1).ok_or_else(refusal)?,
            Expr::List(list) => Value::list(self.literals(&list.elts)?),
            Expr::Tuple(tuple) => Value::tuple(self.literals(&tuple.elts)?),
            Expr::Set(set) => Value::object(Set::new(self.literals(&set.elts)?)?),
            Expr::Dict(dict) => {
                let entries = Dict::default();
                for item in &dict.items {
                    entries.insert_key(
                        self.literal(item.key.as_ref().ok_or_else(refusal)?)?,
                        self.literal(&item.value)?,
                    )?;
                }
                Value::object(entries)
            }
            other => number(other, 1).ok_or_else(refusal)?,
        })
    }

    fn no_literal(&self, at: TextSize) -> Diagnostic {
        self.error(at, "`dbt.ref`, `dbt.source` and `dbt.config` take only literal values")
            .hint("they are read before the model runs, so write the value out")
    }
}

fn key_and_default(args: Args, function: &str) -> Result<(Value, Value)> {
    let ([key], [default]) = args.bind(function, ["key"], ["default"])?;
    Ok((key, default.unwrap_or_else(Value::none)))
}
