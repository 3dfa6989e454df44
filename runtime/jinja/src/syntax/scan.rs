//! Finds the tags of a template and the tokens in each, judging no syntax but where they end.

use std::ops::Range;

use super::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, a keyword or the digits of a number.
    Word,
    String,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are open around it. A bracket is outside its own pair.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// A `{% … %}` or a `{{ … }}`.
pub(crate) struct Tag<'s, 'a> {
    pub is_statement: bool,
    pub span: Range<usize>,
    pub tokens: &'s [Token<'a>],
}

impl<'a> Tag<'_, 'a> {
    /// The first word of a statement.
    pub fn keyword(&self) -> &'a str {
        self.tokens.first().filter(|_| self.is_statement).map_or("", |token| token.text)
    }
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    position: usize,
    tokens: Vec<Token<'a>>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0, tokens: Vec::with_capacity(32) }
    }

    /// The next tag outside comments and `raw` blocks.
    pub fn next_tag(&mut self) -> Result<Option<Tag<'_, 'a>>, Fault> {
        while let Some(brace) = self.text[self.position..].find('{') {
            let start = self.position + brace;
            self.position = start + 1;
            match self.text.as_bytes().get(start + 1) {
                Some(b'#') => self.skip_comment(start)?,
                Some(&opener @ (b'%' | b'{')) => {
                    let is_statement = opener == b'%';
                    self.read_tokens(start, if is_statement { "%}" } else { "}}" })?;
                    if is_statement && matches!(&self.tokens[..], [only] if only.text == "raw") {
                        self.skip_raw(start)?;
                    } else {
                        return Ok(Some(Tag { is_statement, span: start..self.position, tokens: &self.tokens }));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn skip_comment(&mut self, start: usize) -> Result<(), Fault> {
        let length = self.text[start + 2..].find("#}");
        self.position = start + 4 + length.ok_or_else(|| Fault::new(start, "this comment has no closing `#}`"))?;
        Ok(())
    }

    fn skip_raw(&mut self, start: usize) -> Result<(), Fault> {
        let after_end = self.text[self.position..].match_indices("{%").find_map(|(offset, _)| {
            let inside = &self.text[self.position + offset + 2..];
            without_sign(without_sign(inside).trim_start().strip_prefix("endraw")?.trim_start()).strip_prefix("%}")
        });
        let after_end = after_end.ok_or_else(|| Fault::new(start, "this `raw` block has no `endraw`"))?;
        self.position = self.text.len() - after_end.len();
        Ok(())
    }

    fn read_tokens(&mut self, start: usize, closer: &str) -> Result<(), Fault> {
        self.tokens.clear();
        let mut rest = without_sign(&self.text[start + 2..]);
        let (mut depth, mut braces) = (0_usize, 0_usize);
        loop {
            rest = rest.trim_ascii_start();
            if rest.as_bytes().first().is_some_and(|byte| !byte.is_ascii_graphic()) {
                rest = rest.trim_start();
            }
            let may_close = matches!(rest.as_bytes().first(), Some(b'-' | b'+' | b'%' | b'}'));
            if may_close
                && let Some(after) = without_sign(rest).strip_prefix(closer).filter(|_| braces == 0 || closer == "%}")
            {
                self.position = self.text.len() - after.len();
                return Ok(());
            }
            let offset = self.text.len() - rest.len();
            let (kind, length) = match rest.chars().next() {
                None => return Err(Fault::new(start, format!("this tag has no closing `{closer}`"))),
                Some('\'' | '"') => {
                    let length = string_length(rest.as_bytes());
                    (Kind::String, length.ok_or_else(|| Fault::new(offset, "this string has no closing quote"))?)
                }
                Some(c) if is_word(c) => (Kind::Word, word_length(rest)),
                Some(c) => (Kind::Symbol, c.len_utf8()),
            };
            let text = &rest[..length];
            let first = text.as_bytes()[0];
            depth = depth.saturating_sub(matches!(first, b')' | b']' | b'}').into());
            self.tokens.push(Token { kind, text, start: offset, depth });
            depth += usize::from(matches!(first, b'(' | b'[' | b'{'));
            braces = (braces + usize::from(first == b'{')).saturating_sub((first == b'}').into());
            rest = &rest[length..];
        }
    }
}

/// Passes over the sign that controls white space.
fn without_sign(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn word_length(text: &str) -> usize {
    let plain = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(text.len());
    plain + text[plain..].find(|c| !is_word(c)).unwrap_or(text.len() - plain)
}

fn string_length(from_quote: &[u8]) -> Option<usize> {
    let mut index = 1;
    while *from_quote.get(index)? != from_quote[0] {
        index += if from_quote[index] == b'\\' { 2 } else { 1 };
    }
    Some(index + 1)
}
