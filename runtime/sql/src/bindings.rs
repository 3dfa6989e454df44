//! Puts values in the place of `?` and `%s`. A text stays a text: it never lands inside quotes or a comment.

use rabbet_contract::Syntax;

use crate::lexer::{Kind, code, tokens};
use crate::{Error, Result};

/// The text around each `?` that is outside strings, names and comments: one piece more than there are marks.
pub fn split_at_placeholders<'s>(sql: &'s str, syntax: &Syntax) -> Vec<&'s str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for mark in code(sql, syntax).filter(|token| token.is("?")) {
        pieces.push(&sql[start..mark.start]);
        start = mark.end();
    }
    pieces.push(&sql[start..]);
    pieces
}

/// Puts each literal in place of a `%s` or of a `?`, whichever the SQL uses.
pub fn bind(sql: &str, literals: &[String], syntax: &Syntax) -> Result<String> {
    let pieces = split_at_placeholders(sql, syntax);
    let fits_question_marks = pieces.len() == literals.len() + 1;
    let has_bare_format_mark = code(sql, syntax).any(|token| token.is("%") && sql[token.end()..].starts_with('s'));
    if has_bare_format_mark || (!fits_question_marks && sql.contains("%s")) {
        return bind_format_marks(sql, literals, syntax);
    }
    if !fits_question_marks {
        return Err(Error::BindingCount { places: pieces.len() - 1, given: literals.len() });
    }
    let literals = literals.iter().map(String::as_str).chain([""]);
    Ok(pieces.into_iter().zip(literals).flat_map(<[&str; 2]>::from).collect())
}

/// As Python's drivers do, this reads `%s` and `%%` inside quotes too: `interval '%s days'` takes a number.
fn bind_format_marks(sql: &str, literals: &[String], syntax: &Syntax) -> Result<String> {
    let (mut bound, mut copied, mut places, mut has_text_in_quotes) = (String::new(), 0, 0, false);
    for token in tokens(sql, syntax) {
        for at in token.text.match_indices('%').map(|(offset, _)| token.start + offset) {
            let replacement = match sql.as_bytes().get(at + 1) {
                _ if at < copied => continue,
                Some(b'%') => "%",
                Some(b's') => {
                    places += 1;
                    literals.get(places - 1).map_or("", String::as_str)
                }
                _ => continue,
            };
            has_text_in_quotes |= token.kind != Kind::Symbol && replacement.contains('\'');
            bound.extend([&sql[copied..at], replacement]);
            copied = at + 2;
        }
    }
    if places != literals.len() {
        return Err(Error::BindingCount { places, given: literals.len() });
    }
    if has_text_in_quotes { Err(Error::TextBoundInQuotes) } else { Ok(bound + &sql[copied..]) }
}
