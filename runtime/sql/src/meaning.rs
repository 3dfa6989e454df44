//! Writes SQL in a form that comments and layout do not change.
//!
//! Texts that could give different results must never get one form. So whatever an engine might notice is kept, and
//! from the first thing that the lexer cannot vouch for, the rest is kept as it is.

use rabbet_contract::Syntax;

use crate::lexer::{Kind, Token, code, tokens};

/// Words that Postgres's grammar, and so DuckDB's, takes for a name only after `as` or a dot, or as a key.
const RESERVED: [&str; 38] = [
    "all",
    "and",
    "as",
    "asc",
    "case",
    "cast",
    "cross",
    "desc",
    "distinct",
    "else",
    "end",
    "except",
    "false",
    "from",
    "full",
    "group",
    "having",
    "in",
    "inner",
    "intersect",
    "is",
    "join",
    "limit",
    "not",
    "null",
    "offset",
    "on",
    "or",
    "order",
    "outer",
    "select",
    "then",
    "true",
    "union",
    "using",
    "when",
    "where",
    "with",
];
/// Other words, which are keywords for sure beside these.
const PAIRS: [[&str; 2]; 7] = [
    ["group", "by"],
    ["order", "by"],
    ["partition", "by"],
    ["left", "join"],
    ["left", "outer"],
    ["right", "join"],
    ["right", "outer"],
];
const HINTS: [&str; 2] = ["/*+", "--+"];
pub(crate) const EXECUTABLE: [&str; 2] = ["/*!", "/*M!"];
/// Signs that join with no other token.
const PUNCTUATION: [&str; 6] = ["(", ")", "[", "]", ",", ";"];
/// Signs that join only with other signs, or into a number's exponent.
const OPERATORS: [&str; 7] = ["+", "*", "/", "<", ">", "=", "|"];

/// Equal for two texts only if they mean the same.
pub fn meaning(sql: &str, syntax: &Syntax) -> String {
    if syntax.substitutes_variables && sql.contains("${") {
        return sql.to_owned();
    }
    let is_postgres_like = lexes_as_postgres(syntax);
    let code: Vec<_> = code(sql, syntax).collect();
    let (mut text, mut at, mut end) = (String::with_capacity(sql.len()), 0, 0);
    for token in tokens(sql, syntax) {
        let before = |steps: usize| usize::checked_sub(at, steps).map(|at| &code[at]);
        let starts_with = |marks: &[&str]| marks.iter().any(|mark| token.text.starts_with(mark));
        let is_unsure = match token.kind {
            // Postgres takes any other space for a letter.
            Kind::Space => !token.text.bytes().all(|byte| byte.is_ascii_whitespace()),
            Kind::Comment => starts_with(&EXECUTABLE),
            // Postgres joins two strings across a line end.
            Kind::String => before(1).is_some_and(|previous| previous.kind == Kind::String),
            _ => false,
        };
        if is_unsure {
            text.push_str(&sql[end..]);
            break;
        }
        if token.kind == Kind::Comment && starts_with(&HINTS) {
            text.extend([" ", token.text, "\n"]);
        } else if token.is_code() {
            if before(1).is_some_and(|previous| {
                previous.end() < token.start || are_apart(before(2), previous, &token, is_postgres_like)
            }) {
                text.push(' ');
            }
            if is_postgres_like && is_keyword(before(1), &token, code.get(at + 1)) {
                text.push_str(&token.text.to_ascii_lowercase());
            } else {
                text.push_str(token.text);
            }
            (at, end) = (at + 1, token.end());
        }
    }
    if !is_postgres_like {
        for item in unnamed_items(sql, &code) {
            text.push_str(&format!("\n-- {item:?}"));
        }
    }
    text
}

/// The engines that do so also share Postgres's reserved words, and name no column after its text as it is written.
fn lexes_as_postgres(syntax: &Syntax) -> bool {
    syntax.dollar_quotes && syntax.nested_comments && syntax.atomic_blocks_only && !syntax.backslash_escapes
}

/// Whether two tokens that touch would mean the same with a space between them.
fn are_apart(earlier: Option<&Token>, left: &Token, right: &Token, is_postgres_like: bool) -> bool {
    let opens_exponent = |token: &Token| token.kind == Kind::Number && token.text.ends_with(['e', 'E']);
    // Elsewhere, `-` can be part of a name and `:` of a parameter.
    let is_operator = |token: &Token| token.is_any(&OPERATORS) || (is_postgres_like && token.is_any(&["-", ":"]));
    if left.kind == Kind::Word && right.is("(") {
        // MySQL takes `count (` for a function of the user's.
        is_postgres_like
    } else if left.is_any(&PUNCTUATION) || right.is_any(&PUNCTUATION) {
        true
    } else if opens_exponent(left) || earlier.is_some_and(opens_exponent) {
        false
    } else {
        (is_operator(left) && right.kind != Kind::Symbol) || (left.kind != Kind::Symbol && is_operator(right))
    }
}

fn is_keyword(previous: Option<&Token>, word: &Token, next: Option<&Token>) -> bool {
    let is_pair = |a: Option<&Token>, b: Option<&Token>| {
        a.zip(b).is_some_and(|(a, b)| PAIRS.iter().any(|[first, second]| a.is(first) && b.is(second)))
    };
    let may_be_name =
        previous.is_some_and(|it| it.is_any(&["as", ".", "$"])) || next.is_some_and(|it| it.is_any(&[".", ":", "="]));
    !may_be_name && (word.is_any(&RESERVED) || is_pair(previous, Some(word)) || is_pair(Some(word), next))
}

/// The text of each outermost select item that an engine may name its column after, as MySQL and SQLite do.
fn unnamed_items<'s>(sql: &'s str, code: &[Token]) -> Vec<&'s str> {
    // For each open bracket, where the select item that it is in starts.
    let (mut starts, mut items) = (vec![None::<usize>], Vec::<(usize, usize)>::new());
    for at in 0..=code.len() {
        let token = code.get(at);
        let is = |texts: &[&str]| token.is_some_and(|token| token.is_any(texts));
        let is_from = is(&["from"]) && !code[..at].last().is_some_and(|it| it.is_any(&["distinct", "."]));
        if is(&["(", "[", "{"]) {
            starts.push(None);
            continue;
        }
        let closing = if token.is_none() { 0 } else { starts.len() - 1 };
        if token.is_none() || is_from || is(&[",", ";", ")", "]", "}", "select"]) {
            let start = starts[closing..].iter_mut().find_map(Option::take);
            if let Some(start) = start.filter(|start| !is_named(&code[*start..at])) {
                let from = code[start - 1].end();
                items.truncate(items.partition_point(|(inner, _)| *inner < from));
                items.push((from, token.map_or(sql.len(), |token| token.start)));
            }
            starts[closing] = (is(&["select"]) || (is(&[","]) && start.is_some())).then_some(at + 1);
        }
        if is(&[")", "]", "}"]) && closing > 0 {
            starts.pop();
        }
    }
    items.into_iter().map(|(start, end)| &sql[start..end]).collect()
}

/// Whether it has an alias, or is only a column or a star.
fn is_named(item: &[Token]) -> bool {
    let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName);
    match item {
        [.., word, alias] if word.is("as") => is_name(alias),
        [only] | [_, _, only] => (is_name(only) || only.is("*")) && item.get(1).is_none_or(|dot| dot.is(".")),
        _ => false,
    }
}
