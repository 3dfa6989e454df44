//! Python's literals.

use std::iter::Peekable;
use std::str::Chars;

use minijinja::machinery::ast::{Const, Expr, Stmt, UnaryOpKind};

use super::Source;
use super::scan::{Kind, Scanner, Token};
use crate::{Dict, Value};

/// The value of a string literal, given with its quotes.
pub(crate) fn decode_string(quoted: &str) -> Result<String, String> {
    let mut chars = quoted[1..quoted.len() - 1].chars().peekable();
    let mut value = String::with_capacity(quoted.len());
    while let Some(c) = chars.next() {
        let Some(escape) = chars.next_if(|_| c == '\\') else {
            value.push(c);
            continue;
        };
        let decoded = match escape {
            '\n' => continue,
            '\\' | '\'' | '"' => escape,
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            'x' => hexadecimal(&mut chars, escape, 2)?,
            'u' => hexadecimal(&mut chars, escape, 4)?,
            'U' => hexadecimal(&mut chars, escape, 8)?,
            'N' => named(&mut chars)?,
            '0'..='7' => {
                let more = std::iter::from_fn(|| chars.next_if(|digit| digit.is_digit(8))).take(2);
                let code = std::iter::once(escape).chain(more).fold(0, |code, digit| code * 8 + digit as u32 - 48);
                char::from_u32(code).unwrap_or_default()
            }
            _ => {
                value.push('\\');
                escape
            }
        };
        value.push(decoded);
    }
    Ok(value)
}

fn named(chars: &mut Peekable<Chars<'_>>) -> Result<char, String> {
    let name = chars.next_if_eq(&'{').map(|_| chars.take_while(|c| *c != '}').collect::<String>());
    name.as_deref().and_then(unicode_names2::character).ok_or_else(|| {
        "`\\N` needs a character's Unicode name, as in `\\N{EM DASH}`; for a backslash, write `\\\\`".into()
    })
}

fn hexadecimal(chars: &mut Peekable<Chars<'_>>, escape: char, length: usize) -> Result<char, String> {
    let digits: String = chars.take(length).filter(char::is_ascii_hexdigit).collect();
    let code = u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == length);
    code.and_then(char::from_u32).ok_or_else(|| {
        format!("`\\{escape}` needs the {length} hexadecimal digits of a character; for a backslash, write `\\\\`")
    })
}

/// The value of a number, a string, a boolean or none.
pub(crate) fn constant(literal: &Const) -> Value {
    Value(literal.value.clone())
}

/// Python's `ast.literal_eval`.
pub fn literal_eval(text: &str) -> Option<Value> {
    let template = format!("{{{{ {text} }}}}");
    let mut scanner = Scanner::new(&template);
    let tokens = scanner.next_tag().ok()??.tokens;
    let after_point = |index: usize| index > 0 && matches!(tokens[index - 1].text, "." | "-" | "+");
    if !tokens.iter().enumerate().all(|(index, token)| is_python(token) || (after_point(index) && index > 1)) {
        return None;
    }
    let parsed = Source::parse("".into(), 1, &template, |_, statements| match statements {
        [Stmt::EmitExpr(only)] => Ok(literal(&only.expr)),
        _ => Ok(None),
    });
    parsed.ok()?
}

/// Jinja reads these words as literals, and Python does not.
fn is_python(token: &Token<'_>) -> bool {
    let padded = token.text.starts_with('0') && token.text.bytes().all(|byte| byte.is_ascii_digit());
    let padded = padded && token.text.bytes().any(|digit| digit != b'0');
    token.kind != Kind::Word || !(padded || matches!(token.text, "true" | "false" | "none"))
}

fn literal(expression: &Expr<'_>) -> Option<Value> {
    let all = |items: &[Expr<'_>]| items.iter().map(literal).collect::<Option<Vec<_>>>();
    match expression {
        Expr::Const(value) => Some(constant(value)),
        Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Neg) => literal(&unary.expr)?.negated().ok(),
        Expr::List(list) => all(&list.items).map(Value::list),
        Expr::Tuple(tuple) => all(&tuple.items).map(Value::tuple),
        Expr::Map(map) => {
            let dict = Dict::default();
            all(&map.keys)?.into_iter().zip(all(&map.values)?).try_for_each(|(k, v)| dict.insert_key(k, v)).ok()?;
            Some(dict.into())
        }
        _ => None,
    }
}
