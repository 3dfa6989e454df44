//! Rewrites what Jinja2 and dbt accept and minijinja's parser does not. Each line stays where it was.

use std::ops::Range;

use super::scan::{Kind, Scanner, Tag, Token};
use super::{Fault, decode_string};
use crate::limits::MAX_CHAIN;
use crate::types::BigInteger;

/// `do x` becomes an assignment to this name.
pub(crate) const DISCARDED: &str = "__discarded__";
/// Added to the names that minijinja reserves and Jinja2 does not.
const RESERVED_SUFFIX: &str = "__reserved__";

pub(crate) fn original_name(name: &str) -> &str {
    name.strip_suffix(RESERVED_SUFFIX).unwrap_or(name)
}

/// For the end of each edit, its offset in the patched text and in the original.
#[derive(Default)]
pub(super) struct Shifts(Vec<(usize, usize)>);

impl Shifts {
    pub fn original(&self, offset: usize) -> usize {
        let edits_before = &self.0[..self.0.partition_point(|(patched, _)| *patched <= offset)];
        edits_before.last().map_or(offset, |(patched, original)| original + (offset - patched))
    }
}

/// The patched text, or `None` if it needs no change.
pub(super) fn for_minijinja(text: &str) -> Result<(Option<String>, Shifts), Fault> {
    let mut edits = Edits::default();
    let mut scanner = Scanner::new(text);
    let mut branches = 0;
    while let Some(tag) = scanner.next_tag()? {
        branches += usize::from(tag.keyword() == "elif");
        let has_long_run = || tag.tokens.split(|token| token.text == ",").any(|run| run.len() > MAX_CHAIN);
        if branches > MAX_CHAIN || (tag.tokens.len() > MAX_CHAIN && has_long_run()) {
            let message =
                format!("more than {MAX_CHAIN} operators or `elif` tags follow each other, which is the limit");
            return Err(Fault::new(tag.span.start, message));
        }
        edits.tag(&tag);
        edits.tokens(text, &tag)?;
    }
    Ok(edits.apply(text))
}

#[derive(Default)]
struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    fn replace(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    fn remove(&mut self, tokens: &[Token<'_>]) {
        if let (Some(first), Some(last)) = (tokens.first(), tokens.last()) {
            self.replace(first.start..last.end(), "");
        }
    }

    fn tag(&mut self, tag: &Tag<'_, '_>) {
        let mut tokens = tag.tokens;
        if !tag.is_statement {
            return self.bracket_tuple(tokens);
        }
        if let [before @ .., colon] = tokens
            && colon.text == ":"
        {
            self.replace(colon.span(), "");
            tokens = before;
        }
        let [keyword, rest @ ..] = tokens else { return };
        match keyword.text {
            "do" => self.replace(keyword.span(), format!("set {DISCARDED} =")),
            "print" if !rest.is_empty() => {
                self.replace(tag.span.start..tag.span.start + 2, "{{");
                self.replace(keyword.span(), "");
                let commas = rest.iter().filter(|token| token.depth == 0 && token.text == ",");
                commas.for_each(|comma| self.replace(comma.span(), "}}{{ "));
                self.replace(tag.span.end - 2..tag.span.end, "}}");
            }
            "macro" | "test" | "data_test" => {
                if keyword.text != "macro" {
                    self.replace(keyword.span(), "macro");
                }
                self.remove_types(rest);
            }
            "materialization" | "docs" => {
                self.replace(keyword.start..rest.last().unwrap_or(keyword).end(), "macro body()");
            }
            "endtest" | "enddata_test" | "endmaterialization" | "enddocs" => self.replace(keyword.span(), "endmacro"),
            "for" => {
                let mut parts = rest.splitn(2, |token| token.text == "in").skip(1);
                let ends_items = |token: &Token<'_>| token.depth == 0 && matches!(token.text, "if" | "recursive");
                self.bracket_tuple(parts.next().and_then(|after| after.split(ends_items).next()).unwrap_or_default());
            }
            _ => {}
        }
    }

    fn bracket_tuple(&mut self, tokens: &[Token<'_>]) {
        if let [first, .., last] = tokens
            && tokens.iter().any(|token| token.depth == 0 && token.text == ",")
        {
            self.replace(first.start..first.start, "(");
            self.replace(last.end()..last.end(), ")");
        }
    }

    /// `tokens` follow the opening bracket, and those directly inside it have this depth.
    fn bracket_subscript(&mut self, depth: usize, tokens: &[Token<'_>]) {
        let inside = tokens.split(|token| token.depth < depth).next().unwrap_or_default();
        let has = |text: &str| inside.iter().any(|token| token.depth == depth && token.text == text);
        if let [first, .., last] = inside
            && has(",")
            && !has(":")
        {
            self.replace(first.start..first.start, "(");
            self.replace(last.end()..last.end(), ")");
        }
    }

    /// dbt lets a parameter have a type, and does not check it.
    fn remove_types(&mut self, signature: &[Token<'_>]) {
        for parameter in signature.split(|token| token.depth == 0 || (token.depth == 1 && token.text == ",")) {
            if let [_, typed @ ..] = parameter
                && typed.first().is_some_and(|token| token.text == ":")
            {
                self.remove(typed.split(|token| token.text == "=").next().unwrap_or_default());
            }
        }
    }

    fn tokens(&mut self, text: &str, tag: &Tag<'_, '_>) -> Result<(), Fault> {
        let assigns = matches!(tag.keyword(), "set" | "for" | "with" | "macro" | "test" | "call");
        let mut previous = None;
        for (place, token) in tag.tokens.iter().enumerate() {
            let (before, after) =
                (&tag.tokens[usize::from(tag.is_statement).min(place)..place], &tag.tokens[place + 1..]);
            match token.text {
                "[" if ends_with_operand(before) => self.bracket_subscript(token.depth + 1, after),
                digits if token.kind == Kind::Word && digits.len() > 32 && digits.starts_with(char::is_numeric) => {
                    let is_float = [before.last(), after.first()].iter().flatten().any(|it| it.text == ".");
                    if let Some(number) = BigInteger::of_literal(digits).filter(|_| !is_float) {
                        self.replace(token.span(), format!("('{number}'|int)"));
                    }
                }
                "self" | "loop" if assigns && previous.is_none_or(|before: &Token<'_>| before.text != ".") => {
                    self.replace(token.end()..token.end(), RESERVED_SUFFIX);
                }
                "+" if previous.is_none_or(expects_operand) => self.replace(token.span(), " "),
                quoted if token.kind == Kind::String && quoted.contains('\\') => {
                    let value = decode_string(quoted).map_err(|message| Fault::new(token.start, message))?;
                    self.replace(token.span(), plain_literal(&value));
                }
                _ => {}
            }
            previous = Some(token);
        }
        // Python counts a no-break space, which text pasted from a web page often holds, as white space.
        if !text[tag.span.clone()].is_ascii() {
            let spaces = text[tag.span.clone()].match_indices(|c: char| c.is_whitespace() && !c.is_ascii());
            for (start, space) in spaces.map(|(offset, space)| (tag.span.start + offset, space)) {
                if !tag.tokens.iter().any(|token| token.span().contains(&start)) {
                    self.replace(start..start + space.len(), " ");
                }
            }
        }
        Ok(())
    }

    fn apply(mut self, text: &str) -> (Option<String>, Shifts) {
        let mut shifts = Shifts::default();
        if self.0.is_empty() {
            return (None, shifts);
        }
        self.0.sort_by_key(|(span, new)| (span.start, span.end, new == ")"));
        let (mut patched, mut copied) = (String::with_capacity(text.len() + 64), 0);
        for (span, new) in self.0 {
            // An edit inside a wider one has nothing left to change.
            if span.start >= copied {
                patched.push_str(&text[copied..span.start]);
                patched.push_str(&new);
                patched.extend(text[span.clone()].matches('\n'));
                copied = span.end;
                shifts.0.push((patched.len(), copied));
            }
        }
        patched.push_str(&text[copied..]);
        (Some(patched), shifts)
    }
}

/// After the name of a test, as in `x is sameas [1, 2]`, a bracket opens its argument.
fn ends_with_operand(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [] => false,
        [.., is, _] if is.text == "is" => false,
        [.., is, not, _] if (is.text, not.text) == ("is", "not") => false,
        [.., last] => !expects_operand(last),
    }
}

fn expects_operand(token: &Token<'_>) -> bool {
    match token.kind {
        Kind::Symbol => !matches!(token.text, ")" | "]" | "}"),
        Kind::Word => matches!(token.text, "and" | "or" | "not" | "in" | "if" | "elif" | "else"),
        Kind::String => false,
    }
}

/// A literal on one line, with only those escapes that minijinja reads as Python does.
fn plain_literal(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
