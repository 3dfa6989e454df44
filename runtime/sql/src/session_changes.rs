//! Names what one statement leaves in its session, for a warehouse that has no statement to reset a session.

use rabbet_contract::Syntax;

use crate::lexer::{Kind, Token, code};

const HARMLESS_VERBS: [&str; 21] = [
    "select", "insert", "update", "delete", "merge", "truncate", "comment", "grant", "revoke", "describe", "desc",
    "explain", "show", "list", "copy", "put", "remove", "commit", "rollback", "undrop", "(",
];
const MODIFIERS: [&str; 7] = ["or", "replace", "secure", "local", "global", "transient", "recursive"];
const TEMPORARY: [&str; 3] = ["temp", "temporary", "volatile"];

/// Names are in upper case, but for their quoted parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SessionChange {
    None,
    /// The current role, warehouse, database or schema may be another.
    Place,
    SetsParameters(Vec<String>),
    UnsetsParameters(Vec<String>),
    SetsVariables(Vec<String>),
    CreatesTemporary(String),
    Drops(String),
    /// It may have changed anything, as a procedure can.
    Unknown,
}

pub fn session_change(sql: &str, syntax: &Syntax) -> SessionChange {
    let tokens: Vec<_> = code(sql, syntax).take_while(|token| !token.is(";")).collect();
    let is_at = |place: usize, words: &[&str]| tokens.get(place).is_some_and(|token| token.is_any(words));
    let Some(verb) = tokens.first() else { return SessionChange::None };
    match verb.text.to_lowercase().as_str() {
        "use" if !is_at(1, &["secondary"]) => SessionChange::Place,
        "alter" if is_at(1, &["session"]) && is_at(2, &["set"]) => {
            let assigned = tokens.windows(2).filter(|pair| pair[1].is("=")).map(|pair| pair[0]);
            SessionChange::SetsParameters(words(assigned))
        }
        "alter" if is_at(1, &["session"]) => SessionChange::UnsetsParameters(words(tokens.iter().skip(3).copied())),
        "set" => SessionChange::SetsVariables(words(tokens.iter().skip(1).take_while(|it| !it.is("=")).copied())),
        "create" => creation(&tokens[1..]),
        "drop" if is_at(1, &["table", "view"]) => SessionChange::Drops(name(&tokens[2..])),
        "drop" if is_at(1, &["schema", "database", "warehouse"]) => SessionChange::Place,
        "alter" | "drop" => SessionChange::None,
        "with" if !tokens.iter().any(|token| token.is("procedure")) => SessionChange::None,
        _ if verb.is_any(&HARMLESS_VERBS) || crate::transaction_control(sql, syntax).is_some() => SessionChange::None,
        _ => SessionChange::Unknown,
    }
}

fn creation(tokens: &[Token<'_>]) -> SessionChange {
    let start = tokens.iter().take_while(|token| token.is_any(&MODIFIERS) || token.is_any(&TEMPORARY)).count();
    let is_temporary = tokens[..start].iter().any(|token| token.is_any(&TEMPORARY));
    match &tokens[start..] {
        [kind, rest @ ..] if is_temporary && kind.is_any(&["table", "view"]) => {
            SessionChange::CreatesTemporary(name(rest))
        }
        _ if is_temporary => SessionChange::Unknown,
        // A new one becomes the session's own.
        [kind, ..] if kind.is_any(&["schema", "database", "warehouse"]) => SessionChange::Place,
        _ => SessionChange::None,
    }
}

fn words<'s>(tokens: impl Iterator<Item = Token<'s>>) -> Vec<String> {
    tokens.filter(|token| matches!(token.kind, Kind::Word | Kind::QuotedName)).map(|token| spelled(&token)).collect()
}

/// The dotted name that comes first, behind any `if not exists`.
fn name(tokens: &[Token<'_>]) -> String {
    let mut rest = tokens.iter().skip_while(|token| token.is_any(&["if", "not", "exists"]));
    let mut name = rest.next().map(spelled).unwrap_or_default();
    while let (Some(_), Some(part)) = (rest.next().filter(|token| token.is(".")), rest.next()) {
        name = format!("{name}.{}", spelled(part));
    }
    name
}

fn spelled(token: &Token<'_>) -> String {
    if token.kind == Kind::Word { token.text.to_uppercase() } else { token.text.to_owned() }
}
