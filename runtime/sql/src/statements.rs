//! Finds where a text's statements end.
//!
//! A wrong cut leaves a quote or a block open, or two statements together, and the warehouse refuses each of those.

use std::iter::Peekable;

use rabbet_contract::Syntax;

use crate::lexer::{Kind, Token, code, is_space};

/// What `create` can make that has statements in its body.
const ROUTINES: [&str; 5] = ["trigger", "procedure", "function", "event", "task"];
/// Words that show that a `create` makes something else, whatever its name.
const NO_ROUTINES: [&str; 6] = ["table", "view", "index", "schema", "database", "as"];
/// How far into a `create` its kind of object can stand, as in `create or replace definer = a@b.c aggregate function`.
const MOST_MODIFIERS: usize = 16;
/// Words after `begin` that make it a transaction's.
pub(crate) const TRANSACTION_WORDS: [&str; 10] =
    ["transaction", "tran", "work", "name", "isolation", "read", "deferrable", "deferred", "immediate", "exclusive"];
/// Words after `begin` that make it a column.
const AFTER_A_COLUMN: [&str; 6] = ["as", "from", "on", "and", "or", "is"];
/// Words after `end` that close a statement of their own name.
const OTHER_ENDS: [&str; 4] = ["if", "loop", "while", "for"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement<'s> {
    /// With its comments, and without its semicolon.
    pub text: &'s str,
    /// In bytes.
    pub start: usize,
}

/// Comments alone make no statement.
pub fn statements<'s>(sql: &'s str, syntax: &Syntax) -> impl Iterator<Item = Statement<'s>> + use<'s> {
    let (mut rest, mut start, syntax) = (code(sql, syntax).peekable(), 0, *syntax);
    std::iter::from_fn(move || {
        while let Some(semicolon) = rest.next_if(|token| token.is(";")) {
            start = semicolon.end();
        }
        rest.peek()?;
        let end = closing_semicolon(&mut rest, &syntax).map_or(sql.len(), |semicolon| semicolon.start);
        let text = sql[start..end].trim_start_matches(is_space);
        start = end + 1;
        Some(Statement { text: text.trim_end(), start: end - text.len() })
    })
}

/// Puts a block comment on a line of its own after the SQL, but before a closing semicolon: a warehouse may take what
/// follows that for another statement.
pub fn append_comment(sql: &str, comment: &str, syntax: &Syntax) -> String {
    match code(sql, syntax).last().filter(|last| last.is(";")) {
        Some(semicolon) => format!("{}\n{comment}{}", &sql[..semicolon.start], sql[semicolon.start..].trim_end()),
        None => format!("{sql}\n{comment}"),
    }
}

/// Takes the tokens of one statement. Brackets and blocks hold semicolons that end nothing.
fn closing_semicolon<'s>(
    rest: &mut Peekable<impl Iterator<Item = Token<'s>> + Clone>,
    syntax: &Syntax,
) -> Option<Token<'s>> {
    let has_blocks = may_have_blocks(rest.clone(), syntax);
    let (mut brackets, mut blocks, mut previous) = (0_usize, 0_usize, None::<Token>);
    while let Some(token) = rest.next() {
        let follows = |texts: &[&str]| previous.is_some_and(|previous| previous.is_any(texts));
        match token.text {
            ";" if brackets + blocks == 0 => return Some(token),
            "(" => brackets += 1,
            ")" => brackets = brackets.saturating_sub(1),
            _ if !has_blocks || brackets > 0 || follows(&["."]) => {}
            _ if token.is("begin") && opens_block(rest.clone(), syntax) => blocks += 1,
            _ if follows(&["as"]) => {}
            _ if token.is("case") && blocks > 0 && !follows(&["end"]) => blocks += 1,
            _ if token.is("end") => {
                // An expression's `end` follows no semicolon, and may come before `for update`.
                let closes_other = |next: &Token| next.is("repeat") || (follows(&[";"]) && next.is_any(&OTHER_ENDS));
                blocks = blocks.saturating_sub(usize::from(!rest.peek().is_some_and(closes_other)));
            }
            _ => {}
        }
        previous = Some(token);
    }
    None
}

/// In any other statement, `begin` can only be a name.
fn may_have_blocks<'s>(mut statement: impl Iterator<Item = Token<'s>> + Clone, syntax: &Syntax) -> bool {
    match statement.next() {
        Some(verb) if verb.is("begin") => opens_block(statement, syntax),
        Some(verb) if verb.is("create") => {
            let mut head = statement.take(MOST_MODIFIERS).take_while(|token| !token.is(";"));
            head.find(|word| word.is_any(&ROUTINES) || word.is_any(&NO_ROUTINES)).is_some_and(|it| it.is_any(&ROUTINES))
        }
        // A label, as in `outer: begin`.
        Some(first) if !first.is(";") => statement.next().is_some_and(|token| token.is(":")),
        _ => false,
    }
}

fn opens_block<'s>(mut after_begin: impl Iterator<Item = Token<'s>>, syntax: &Syntax) -> bool {
    match after_begin.next() {
        Some(word) if word.is("not") && !syntax.atomic_blocks_only => {
            after_begin.next().is_some_and(|word| word.is("atomic"))
        }
        Some(word) if syntax.atomic_blocks_only => word.is("atomic"),
        Some(symbol) if symbol.kind == Kind::Symbol => symbol.is("("),
        Some(word) => !word.is_any(&TRANSACTION_WORDS) && !word.is_any(&AFTER_A_COLUMN),
        None => false,
    }
}
