//! Reads the names of columns and relations out of SQL.

use rabbet_contract::{Backticks, LetterCase, RelationRules, Syntax};

use crate::lexer::{Kind, Token, code, is_in_word, tokens};
use crate::lists::split;

/// Words that look like a column's name, and are values.
const VALUE_WORDS: [&str; 5] = ["true", "false", "null", "current_date", "current_timestamp"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identifier<'s> {
    /// As it is written.
    pub sql: &'s str,
    /// As the warehouse stores it. Where letter case is ignored, it keeps the case that it is written in.
    pub name: String,
}

/// The form in which two spellings of one name are equal.
pub fn stored_name(case: LetterCase, written: &str, is_quoted: bool) -> String {
    match case {
        LetterCase::Ignored => written.to_ascii_lowercase(),
        _ if is_quoted => written.to_owned(),
        LetterCase::Lower => written.to_ascii_lowercase(),
        LetterCase::Kept => written.to_owned(),
        LetterCase::Upper => written.to_ascii_uppercase(),
    }
}

/// The columns of a list such as `id, "Order Date"`. None if any item is an expression.
pub fn column_names<'s>(list: &'s str, rules: &RelationRules) -> Option<Vec<Identifier<'s>>> {
    let syntax = syntax_of_names(rules);
    // A comment makes it an expression, since only the dialect can tell where that ends.
    if tokens(list, &syntax).any(|token| token.kind == Kind::Comment) {
        return None;
    }
    split(list, ",", &syntax)?.into_iter().map(|item| column_name(item, rules, &syntax)).collect()
}

/// The parts of `database.schema.table`, as they are written.
pub fn name_parts<'s>(name: &'s str, rules: &RelationRules) -> Vec<&'s str> {
    split(name, ".", &syntax_of_names(rules)).unwrap_or_else(|| vec![name])
}

/// Whether `schema.name` stands outside the comments, in any quoting and letter case. One in a string counts, since a
/// function may read it.
pub fn mentions_relation(sql: &str, [schema, name]: [&str; 2], syntax: &Syntax) -> bool {
    let bare = |text: &str| text.to_lowercase().replace(['"', '`', '[', ']'], "");
    let mut text = String::new();
    for token in code(sql, syntax) {
        let is_joined = token.is(".") || text.ends_with('.');
        text.extend([if is_joined { "" } else { " " }, token.text]);
    }
    let (text, wanted) = (bare(&text), bare(&format!("{schema}.{name}")));
    let is_whole = |at: usize| !text[..at].ends_with(is_in_word) && !text[at + wanted.len()..].starts_with(is_in_word);
    text.match_indices(&wanted).any(|(at, _)| is_whole(at))
}

/// The SQL with other text for some dotted names. `rename` is offered each name's stored parts, and then fewer of them
/// from the left, down to two. Strings and comments stay as they are.
pub fn renamed(
    sql: &str,
    syntax: &Syntax,
    rules: &RelationRules,
    case: LetterCase,
    rename: impl Fn(&[String]) -> Option<String>,
) -> String {
    let (mut written, mut copied) = (String::new(), 0);
    for (names, parts) in dotted_names(sql, syntax, rules, case) {
        if let Some((length, text)) =
            (2..=parts.len()).rev().find_map(|length| Some((length, rename(&parts[..length])?)))
        {
            written.extend([&sql[copied..names[0].start], &text]);
            copied = names[length - 1].end();
        }
    }
    written + &sql[copied..]
}

/// Each word or dotted name: the token of each of its parts, and that part as it is stored.
pub fn dotted_names<'s>(
    sql: &'s str,
    syntax: &Syntax,
    rules: &RelationRules,
    case: LetterCase,
) -> Vec<(Vec<Token<'s>>, Vec<String>)> {
    let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName);
    let stored = |token: &Token| {
        let quote = rules.quote_character;
        match token.text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
            Some(inner) => stored_name(case, &inner.replace(&format!("{quote}{quote}"), &quote.to_string()), true),
            None => stored_name(case, token.text, false),
        }
    };
    let code: Vec<_> = code(sql, syntax).collect();
    let runs = code.chunk_by(|a, b| is_name(a) && b.is(".") || a.is(".") && is_name(b));
    let with_parts = |dotted: &[Token<'s>]| {
        let names: Vec<_> = dotted.iter().copied().step_by(2).take_while(is_name).collect();
        let parts = names.iter().map(stored).collect();
        (names, parts)
    };
    runs.filter(|run| is_name(&run[0])).map(with_parts).collect()
}

fn syntax_of_names(rules: &RelationRules) -> Syntax {
    let backticks = if rules.backslash_escapes { Backticks::EscapedNames } else { Backticks::Names };
    Syntax { backslash_escapes: rules.backslash_escapes, backticks, ..Syntax::default() }
}

fn column_name<'s>(sql: &'s str, rules: &RelationRules, syntax: &Syntax) -> Option<Identifier<'s>> {
    let token = code(sql, syntax).next().filter(|token| token.text == sql)?;
    let quote = rules.quote_character;
    let name = match sql.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
        Some(inner) => {
            let name = inner.replace(&format!("{quote}{quote}"), &quote.to_string());
            // Any other escape is left to the warehouse.
            (rules.quote(&name) == sql).then_some(name)?
        }
        None if token.kind != Kind::Word || token.is_any(&VALUE_WORDS) => return None,
        None if rules.letter_case == LetterCase::Ignored => sql.to_owned(),
        None => stored_name(rules.letter_case, sql, false),
    };
    Some(Identifier { sql, name })
}
