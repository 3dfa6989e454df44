//! Recognises the statements that cannot change any row. One that does not fit a known form is not among them.

use rabbet_contract::{LetterCase, Syntax};

use crate::lexer::{Kind, Token, code};
use crate::{statements, stored_name};

/// Words that start another statement. Some engines need no semicolon before one, and MariaDB's `analyze` runs it.
const VERBS: [&str; 16] = [
    "alter", "begin", "call", "copy", "create", "delete", "drop", "exec", "execute", "insert", "merge", "replace",
    "select", "set", "truncate", "update",
];
const RELATION_KINDS: [&[&str]; 4] = [&["table"], &["view"], &["materialized", "view"], &["foreign", "table"]];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maintenance {
    pub kind: MaintenanceKind,
    /// Spelled as [`crate::Mentions::relations`]. Empty if it is about anything else, such as a schema or an index.
    pub relations: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaintenanceKind {
    Analyze,
    Grant,
    Revoke,
    Comment,
    CreateIndex {
        is_unique: bool,
        if_not_exists: bool,
        /// Or a predicate. Either may call a function.
        has_expression: bool,
    },
    DropIndex,
}

/// None unless every statement is maintenance.
pub fn maintenance(sql: &str, syntax: &Syntax, case: LetterCase) -> Option<Vec<Maintenance>> {
    let read = |text| {
        let tokens: Vec<_> = code(text, syntax).collect();
        let is_whole = tokens.iter().all(|token| token.kind != Kind::Unclosed && !token.is(";"));
        is_whole.then(|| Words { rest: &tokens, case }.statement())?
    };
    statements(sql, syntax).map(|statement| read(statement.text)).collect()
}

#[derive(Clone, Copy)]
struct Words<'t> {
    rest: &'t [Token<'t>],
    case: LetterCase,
}

fn is_name(token: &Token) -> bool {
    matches!(token.kind, Kind::Word | Kind::QuotedName)
}

impl<'t> Words<'t> {
    fn statement(mut self) -> Option<Maintenance> {
        let (kind, relations) = if self.take(&["analyze"]) || self.take(&["analyse"]) {
            (MaintenanceKind::Analyze, self.analyzed()?)
        } else if self.take(&["grant"]) {
            (MaintenanceKind::Grant, self.privileged("to")?)
        } else if self.take(&["revoke"]) {
            (MaintenanceKind::Revoke, self.privileged("from")?)
        } else if self.take(&["comment", "on"]) {
            (MaintenanceKind::Comment, Vec::from_iter(self.commented()?))
        } else if self.take(&["drop", "index"]) {
            (!self.has(&["cascade"]) && !self.has(&VERBS)).then_some(())?;
            (MaintenanceKind::DropIndex, Vec::new())
        } else {
            return self.index();
        };
        Some(Maintenance { kind, relations })
    }

    fn analyzed(mut self) -> Option<Vec<Vec<String>>> {
        if self.has(&VERBS) {
            return None;
        }
        let is_plain = |list: &[Token]| list.iter().all(|token| token.kind != Kind::Symbol || token.is(","));
        self.bracketed().is_none_or(is_plain).then_some(())?;
        self.take(&["verbose"]);
        self.take(&["table"]);
        let mut relations = Vec::new();
        while !self.rest.is_empty() && !self.take(&["compute", "statistics"]) {
            (relations.is_empty() || self.take(&[","])).then_some(())?;
            relations.push(self.name()?);
            self.bracketed().is_none_or(is_plain).then_some(())?;
        }
        is_plain(self.rest).then_some(relations)
    }

    /// `preposition` comes before the grantees.
    fn privileged(self, preposition: &str) -> Option<Vec<Vec<String>>> {
        let (subject, grantees) = self.split_at(preposition)?;
        if grantees.has(&VERBS) {
            return None;
        }
        let Some((_, mut objects)) = subject.split_at("on") else { return Some(Vec::new()) };
        objects.take_relation_kind();
        let mut relations = Vec::from_iter(objects.name());
        while objects.take(&[","]) {
            relations.extend(objects.name());
        }
        Some(if objects.rest.is_empty() { relations } else { Vec::new() })
    }

    /// The inner None is for an object that is no relation, nor part of one.
    fn commented(self) -> Option<Option<Vec<String>>> {
        let (mut object, text) = self.split_at("is")?;
        let is_text = |token: &Token| matches!(token.kind, Kind::String | Kind::QuotedName) || token.is("null");
        if text.rest.is_empty() || !text.rest.iter().all(is_text) {
            return None;
        }
        let is_column = object.take(&["column"]);
        if !is_column && !object.take_relation_kind() {
            // As in `constraint c on t`.
            let owner = object.split_at("on");
            return Some(owner.and_then(|(_, mut owner)| owner.name().filter(|_| owner.rest.is_empty())));
        }
        let mut parts = object.name()?;
        parts.truncate(parts.len() - usize::from(is_column));
        (object.rest.is_empty() && !parts.is_empty()).then_some(Some(parts))
    }

    fn index(mut self) -> Option<Maintenance> {
        let is_unique = self.take(&["create", "unique", "index"]);
        if !(is_unique || self.take(&["create", "index"])) || self.has(&VERBS) {
            return None;
        }
        self.take(&["concurrently"]);
        let if_not_exists = self.take(&["if", "not", "exists"]);
        let (_, mut on) = self.split_at("on")?;
        on.take(&["only"]);
        let relations = vec![on.name()?];
        if on.take(&["using"]) {
            on.name()?;
        }
        // A column may be followed by words such as `desc`, or by the name of a collation.
        let is_plain = |token: &Token| is_name(token) || token.is(",");
        let has_expression = !on.bracketed()?.iter().all(is_plain) || on.has(&["where"]);
        Some(Maintenance { kind: MaintenanceKind::CreateIndex { is_unique, if_not_exists, has_expression }, relations })
    }

    fn take(&mut self, words: &[&str]) -> bool {
        let Some((head, rest)) = self.rest.split_at_checked(words.len()) else { return false };
        let matches = head.iter().zip(words).all(|(token, word)| token.is(word));
        if matches {
            self.rest = rest;
        }
        matches
    }

    fn take_relation_kind(&mut self) -> bool {
        RELATION_KINDS.iter().any(|kind| self.take(kind))
    }

    /// Where one of the words first stands, other than as a part of a dotted name.
    fn position(&self, words: &[&str]) -> Option<usize> {
        (0..self.rest.len())
            .find(|at| self.rest[*at].is_any(words) && !self.rest[..*at].last().is_some_and(|it| it.is(".")))
    }

    fn has(&self, words: &[&str]) -> bool {
        self.position(words).is_some()
    }

    fn split_at(self, word: &str) -> Option<(Self, Self)> {
        let at = self.position(&[word])?;
        Some((Self { rest: &self.rest[..at], ..self }, Self { rest: &self.rest[at + 1..], ..self }))
    }

    /// Takes a pair of brackets, and gives what is between them.
    fn bracketed(&mut self) -> Option<&'t [Token<'t>]> {
        self.rest.first().filter(|token| token.is("("))?;
        let mut depth = 0;
        let close = self.rest.iter().position(|token| {
            depth += isize::from(token.is("(")) - isize::from(token.is(")"));
            depth == 0
        })?;
        let inside = &self.rest[1..close];
        self.rest = &self.rest[close + 1..];
        Some(inside)
    }

    /// Takes a dotted name, and gives its stored parts.
    fn name(&mut self) -> Option<Vec<String>> {
        let (mut parts, mut words) = (Vec::new(), *self);
        while parts.is_empty() || words.take(&["."]) {
            let (part, rest) = words.rest.split_first().filter(|(part, _)| is_name(part))?;
            parts.push(match part.kind {
                Kind::QuotedName => {
                    let (inner, quote) = part.text[1..].split_at(part.text.len() - 2);
                    stored_name(self.case, &inner.replace(&quote.repeat(2), quote), true)
                }
                _ => stored_name(self.case, part.text, false),
            });
            words.rest = rest;
        }
        *self = words;
        Some(parts)
    }
}
