//! Text that is rendered: a model, a hook, a value in YAML.

use std::sync::Arc;

use minijinja::machinery::ast::Stmt;
use rabbet_report::{Diagnostic, Location, SourceMap};

use crate::machine::{Frame, Function, Mode, Outcome, Output};
use crate::syntax::Source;
use crate::value::Mark;
use crate::{Context, Undefined, Value, View, compile, literal_eval};

/// Whether the text holds the start or the end of a tag.
pub fn has_jinja(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [b'{', b'{' | b'%' | b'#'] | [b'#' | b'%' | b'}', b'}']))
}

/// A compiled template. Rendering needs a thread whose stack is [`crate::STACK_SIZE`].
#[derive(Clone)]
pub struct Template(Content);

#[derive(Clone)]
enum Content {
    Plain(Arc<str>),
    Code(Arc<Function>),
}

impl Template {
    pub fn new(file: &str, text: &str) -> Result<Self, Diagnostic> {
        Self::starting_at(file, 1, text)
    }

    /// For text that is part of a file.
    pub fn starting_at(file: &str, first_line: usize, text: &str) -> Result<Self, Diagnostic> {
        if !has_jinja(text) {
            return Ok(Self(Content::Plain(text.into())));
        }
        Ok(Self(Content::Code(Source::parse(file.into(), first_line, text, compile::template)?.into())))
    }

    pub fn render(&self, context: Arc<dyn Context>, undefined: Undefined) -> Result<String, Diagnostic> {
        match &self.0 {
            Content::Plain(text) => Ok((**text).to_owned()),
            Content::Code(code) => Ok(run(code, context, undefined, false)?.output.text),
        }
    }

    pub fn render_mapped(
        &self,
        context: Arc<dyn Context>,
        undefined: Undefined,
    ) -> Result<(String, SourceMap), Diagnostic> {
        let code = match &self.0 {
            Content::Plain(text) => return Ok(((**text).to_owned(), SourceMap::identity(text.len()))),
            Content::Code(code) => code,
        };
        let mode = Mode { undefined, native: false, in_macro: false, maps: true };
        let Output { text, mut pieces, .. } = code.run(Frame::new(context, mode, Vec::new()))?.output;
        pieces.iter_mut().for_each(|piece| piece.origin = code.source.original(piece.origin));
        let map = SourceMap { pieces, length: text.len() };
        Ok((text, map))
    }

    /// As dbt renders YAML: a value that is the whole output keeps its type, and `as_bool` and its kin convert.
    pub fn render_native(&self, context: Arc<dyn Context>, undefined: Undefined) -> Result<Value, Diagnostic> {
        let code = match &self.0 {
            Content::Plain(text) => return Ok(text.strip_suffix('\n').unwrap_or(text).into()),
            Content::Code(code) => code,
        };
        let output = run(code, context, undefined, true)?.output;
        let Some(value) = output.lone_value else { return Ok(output.text.into()) };
        let Some(mark) = value.mark().filter(|mark| *mark != Mark::Enumerated) else { return Ok(value) };
        let converted = literal_eval(&output.text).filter(|_| mark != Mark::Text);
        let wanted = match (mark, converted.as_ref().map(Value::view)) {
            (Mark::Bool, Some(View::Bool(_))) | (Mark::Number, Some(View::Int(_) | View::Float(_))) => None,
            (Mark::Bool, _) => Some("bool"),
            (Mark::Number, _) => Some("number"),
            (Mark::Text | Mark::Native | Mark::Enumerated, _) => None,
        };
        match wanted {
            Some(wanted) => {
                let message = format!("Could not convert value '{}' into type '{wanted}'", output.text);
                Err(Diagnostic::compilation(message).at(code.source.locate(0)))
            }
            None => Ok(converted.unwrap_or_else(|| output.text.into())),
        }
    }
}

/// The value of one expression, given without braces.
pub fn evaluate(
    file: &str,
    expression: &str,
    context: Arc<dyn Context>,
    undefined: Undefined,
) -> Result<Value, Diagnostic> {
    let text = format!("{{{{ {expression} }}}}");
    let code = Source::parse(file.into(), 1, &text, |source, statements| match statements {
        [Stmt::EmitExpr(only)] => compile::expression(source, &only.expr),
        _ => Err(Diagnostic::compilation(format!("`{expression}` is not one expression")).at(Location::file(file))),
    })?;
    Ok(run(&code, context, undefined, false)?.value)
}

fn run(code: &Function, context: Arc<dyn Context>, undefined: Undefined, native: bool) -> Result<Outcome, Diagnostic> {
    Ok(code.run(Frame::new(context, Mode { undefined, native, in_macro: false, maps: false }, Vec::new()))?)
}
