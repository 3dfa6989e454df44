//! Gives a Python model its place in the graph without running it.
//!
//! dbt allows only literals in `dbt.ref`, `dbt.source` and `dbt.config`, and Jinja reads those as Python does.

use rabbet_report::{Diagnostic, Result};

use super::Draft;
use crate::parser::Parser;
use crate::python_text::repr;

pub fn read_calls(parser: &Parser, draft: &mut Draft) -> Result<()> {
    let pieces = split(&draft.node.raw_code);
    let mut template = String::new();
    let mut reads = [("config", Vec::new()), ("meta", Vec::new())];
    for (function, arguments) in calls(&pieces) {
        match function {
            "config.get" => reads[0].1.push(arguments),
            "config.meta_get" => reads[1].1.push(arguments),
            _ => template += &format!("{{{{ {function}({arguments}) }}}}"),
        }
    }
    if reads.iter().any(|(_, calls)| !calls.is_empty()) {
        let lists = reads.map(|(what, calls)| {
            let column = |at| calls.iter().map(|call| format!("([{call}] + [none])[{at}],")).collect::<String>();
            format!("{what}_keys_used=[{}], {what}_keys_defaults=[{}]", column(0), column(1))
        });
        template += &format!("{{{{ config({}) }}}}", lists.join(", "));
    }
    let at = draft.location();
    draft.record(parser, |context, _| context.render(&template, &at).map(drop)).map_err(|error| {
        Diagnostic::parsing(format!("a call to `dbt` cannot be read: {}", error.message))
            .hint("`dbt.ref`, `dbt.source` and `dbt.config` take only literal values")
    })
}

/// Source without its comments: code, a character at a time, or a whole string literal.
enum Token {
    Code(char),
    Literal(String),
}

fn split(code: &str) -> Vec<Token> {
    let (mut pieces, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) else {
            let length = if first == '#' { rest.find('\n').unwrap_or(rest.len()) } else { first.len_utf8() };
            pieces.push(Token::Code(if first == '#' { ' ' } else { first }));
            rest = &rest[length..];
            continue;
        };
        let body = &rest[quote.len()..];
        let mut escaped = false;
        let end = body.char_indices().find(|(at, c)| {
            let closes = !escaped && body[*at..].starts_with(quote);
            escaped = !escaped && *c == '\\';
            closes
        });
        let length = end.map_or(rest.len(), |(at, _)| at + 2 * quote.len());
        let (literal, after) = rest.split_at(length);
        let is_formatted = matches!(pieces.last(), Some(Token::Code('f' | 'F')));
        if is_formatted && literal.contains("{dbt.") {
            pieces.extend(split(&body[..end.map_or(body.len(), |(at, _)| at)].replace('#', " ")));
        } else if quote.len() == 3 {
            pieces.push(Token::Literal(repr(literal.trim_start_matches(quote).trim_end_matches(quote))));
        } else {
            pieces.push(Token::Literal(literal.to_owned()));
        }
        rest = after;
    }
    pieces
}

/// Each call's function, without `dbt.`, and the text of its arguments.
fn calls(pieces: &[Token]) -> Vec<(&'static str, String)> {
    let (mut found, mut name) = (Vec::new(), String::new());
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Token::Code(c) if c.is_alphanumeric() || "_.".contains(*c) => {
                name.push(*c);
                continue;
            }
            Token::Code('(') => {
                let functions = ["ref", "source", "config", "config.get", "config.meta_get"];
                let called = functions.into_iter().find(|function| name.strip_prefix("dbt.") == Some(function));
                found.extend(called.map(|function| (function, arguments(&pieces[at + 1..]))));
            }
            _ => {}
        }
        name.clear();
    }
    found
}

fn arguments(pieces: &[Token]) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for piece in pieces {
        match piece {
            Token::Code(')') if depth == 0 => break,
            Token::Code(c) => {
                depth += i32::from(*c == '(') - i32::from(*c == ')');
                text.push(*c);
            }
            Token::Literal(literal) => text += literal,
        }
    }
    text
}
