//! Tells from a statement's words what it does to the transaction and the session.

use rabbet_contract::Syntax;

use crate::lexer::{Kind, Token, code, leading_code};
use crate::statements::TRANSACTION_WORDS;

const STATELESS_VERBS: [&str; 16] = [
    "select", "with", "insert", "update", "delete", "merge", "create", "alter", "drop", "comment", "grant", "revoke",
    "truncate", "refresh", "describe", "explain",
];
const STATEFUL_WORDS: [&str; 11] = [
    "temp",
    "temporary",
    "volatile",
    "pg_temp",
    "call",
    "set_config",
    "setseed",
    "pg_advisory_lock",
    "pg_advisory_lock_shared",
    "pg_try_advisory_lock",
    "pg_try_advisory_lock_shared",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionControl {
    Begin,
    Commit,
    Rollback,
}

impl TransactionControl {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Begin => "BEGIN",
            Self::Commit => "COMMIT",
            Self::Rollback => "ROLLBACK",
        }
    }
}

/// Whether these keywords come first, behind any comments.
pub fn starts_with(sql: &str, keywords: &[&str], syntax: &Syntax) -> bool {
    let mut words = opening(sql, syntax);
    keywords.iter().all(|keyword| words.next().is_some_and(|word| word.is(keyword)))
}

pub fn is_query(sql: &str, syntax: &Syntax) -> bool {
    opening(sql, syntax).find(|token| !token.is("(")).is_some_and(|verb| verb.is_any(&["select", "with"]))
}

/// Whether it is one statement that only asks the catalog.
pub fn is_inspection(sql: &str, syntax: &Syntax) -> bool {
    let is_single = crate::statements(sql, syntax).count() == 1;
    is_single && opening(sql, syntax).next().is_some_and(|verb| verb.is_any(&["show", "describe", "desc"]))
        // MySQL's `describe analyze` runs the statement after it.
        && !code(sql, syntax).any(|token| token.is("analyze"))
}

/// What the text's first statement does to the transaction, if it succeeds.
pub fn transaction_control(sql: &str, syntax: &Syntax) -> Option<TransactionControl> {
    let mut words = opening(sql, syntax).take_while(|token| !token.is(";"));
    let verb = words.next()?;
    let is_followed_by = |known: &[&str]| words.clone().next().is_none_or(|word| word.is_any(known));
    if verb.is("begin") {
        is_followed_by(&TRANSACTION_WORDS).then_some(TransactionControl::Begin)
    } else if verb.is("start") {
        is_followed_by(&["transaction", "work"]).then_some(TransactionControl::Begin)
    } else if verb.is_any(&["commit", "end"]) {
        Some(TransactionControl::Commit)
    } else if verb.is_any(&["rollback", "abort"]) {
        // Going back to a savepoint leaves the transaction open.
        (!words.take(2).any(|word| word.is("to"))).then_some(TransactionControl::Rollback)
    } else {
        None
    }
}

/// As [`transaction_control`], if the text says nothing more: no option, and no other statement.
pub fn bare_transaction_control(sql: &str, syntax: &Syntax) -> Option<TransactionControl> {
    let control = transaction_control(sql, syntax)?;
    let mut rest = opening(sql, syntax).skip(1).peekable();
    rest.next_if(|word| word.is_any(&["transaction", "work"]));
    rest.all(|token| token.is(";")).then_some(control)
}

/// Whether the text may leave something on its connection that the next node would meet.
///
/// It errs towards yes, which only costs a reset. What a function or a trigger does cannot be read from the words, so
/// after a no the transport still undoes side effects, where its warehouse has any.
pub fn may_change_session(sql: &str, syntax: &Syntax) -> bool {
    any_is_stateful(code(sql, syntax))
}

/// As [`may_change_session`], where the caller sees to the first table that `create temporary table` makes.
pub fn may_change_session_besides_its_table(sql: &str, syntax: &Syntax) -> bool {
    let (tokens, phrase) = (code(sql, syntax), ["create", "temporary", "table"]);
    let triples = tokens.clone().zip(tokens.clone().skip(1)).zip(tokens.clone().skip(2));
    let mut found = triples.filter(|((a, b), c)| a.is(phrase[0]) && b.is(phrase[1]) && c.is(phrase[2]));
    let temporary = found.next().map(|((_, temporary), _)| temporary.start);
    any_is_stateful(tokens.filter(|token| Some(token.start) != temporary))
}

fn any_is_stateful<'s>(mut tokens: impl Iterator<Item = Token<'s>>) -> bool {
    let (mut words_so_far, mut previous) = (0, "");
    tokens.any(|token| {
        let is_stateful = match token.kind {
            Kind::Word if words_so_far == 0 => !token.is_any(&STATELESS_VERBS),
            Kind::Word => token.is_any(&STATEFUL_WORDS) || (words_so_far == 1 && token.is("session")),
            Kind::QuotedName => {
                let name = token.text.trim_matches(['"', '`']);
                STATEFUL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
            }
            // A user variable, where `select` can set one.
            Kind::Symbol => (previous, token.text) == (":", "="),
            // The warehouse may have quotes that its descriptor does not list.
            Kind::Unclosed => true,
            _ => false,
        };
        words_so_far = if token.is(";") { 0 } else { words_so_far + usize::from(token.kind == Kind::Word) };
        previous = token.text;
        is_stateful
    })
}

fn opening<'s>(sql: &'s str, syntax: &Syntax) -> impl Iterator<Item = Token<'s>> + Clone + use<'s> {
    leading_code(sql, syntax).skip_while(|token| token.is(";"))
}
