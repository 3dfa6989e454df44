//! Cuts SQL into tokens. It is lazy, allocates nothing, and takes time in proportion to the text.
//!
//! The tokens of any text concatenate to that text. What the warehouse would refuse is left for it to refuse.

use rabbet_contract::{Backticks, Syntax};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Space,
    /// Of an executable comment, only the marks at each end: what is between them is code.
    Comment,
    /// A keyword, or a name without quotes.
    Word,
    Number,
    String,
    /// Also text in double quotes, on a warehouse that reads it as a string.
    QuotedName,
    /// One character.
    Symbol,
    /// A string, name or comment that runs to the end of the text.
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    /// In bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.kind, Kind::Space | Kind::Comment)
    }

    /// Whether it is this keyword, in any case, or this symbol.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }
}

pub fn tokens<'s>(sql: &'s str, syntax: &Syntax) -> impl Iterator<Item = Token<'s>> + Clone + use<'s> {
    Lexer { sql, at: 0, syntax: *syntax, is_in_executable_comment: false }
}

/// The tokens that are neither white space nor comments.
pub fn code<'s>(sql: &'s str, syntax: &Syntax) -> impl Iterator<Item = Token<'s>> + Clone + use<'s> {
    tokens(sql, syntax).filter(Token::is_code)
}

/// As [`code`], for a statement's first words. Among those, `#` and `//` can be nothing but comments, so they are
/// passed over even if the descriptor does not list them.
pub(crate) fn leading_code<'s>(sql: &'s str, syntax: &Syntax) -> impl Iterator<Item = Token<'s>> + Clone + use<'s> {
    code(sql, &Syntax { hash_comments: true, slash_comments: true, ..*syntax })
}

#[derive(Clone)]
struct Lexer<'s> {
    sql: &'s str,
    at: usize,
    syntax: Syntax,
    is_in_executable_comment: bool,
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        let (start, rest) = (self.at, &self.sql[self.at..]);
        let (kind, length) = match self.measure(rest, rest.chars().next()?) {
            (kind, Some(length)) => (kind, length),
            (_, None) => (Kind::Unclosed, rest.len()),
        };
        self.at += length;
        Some(Token { kind, text: &rest[..length], start })
    }
}

impl Lexer<'_> {
    /// The kind and the length of the first token. It has no length if it does not close.
    fn measure(&mut self, text: &str, first: char) -> (Kind, Option<usize>) {
        let (syntax, bytes) = (&self.syntax, text.as_bytes());
        match bytes {
            [b'-', b'-', after @ ..] if !syntax.spaced_dash_comments || after.first().is_none_or(is_blank) => {
                self.line_comment(bytes)
            }
            [b'#', ..] if syntax.hash_comments => self.line_comment(bytes),
            [b'/', b'/', ..] if syntax.slash_comments => self.line_comment(bytes),
            [b'/', b'*', b'!', version @ ..] | [b'/', b'*', b'M', b'!', version @ ..] if syntax.executable_comments => {
                self.is_in_executable_comment = true;
                (Kind::Comment, Some(bytes.len() - version.len() + digits(version)))
            }
            [b'*', b'/', ..] if self.is_in_executable_comment => {
                self.is_in_executable_comment = false;
                (Kind::Comment, Some(2))
            }
            [b'/', b'*', ..] => (Kind::Comment, block_comment(bytes, syntax.nested_comments)),
            [b'\'', ..] => (Kind::String, self.string(bytes, syntax.backslash_escapes)),
            [b'"', ..] => {
                (Kind::QuotedName, self.string(bytes, syntax.backslash_escapes && !syntax.plain_double_quotes))
            }
            [b'`', ..] if syntax.backticks != Backticks::Operators => {
                (Kind::QuotedName, quoted(bytes, b'`', syntax.backticks == Backticks::EscapedNames))
            }
            [b'[', ..] if syntax.bracket_names => (Kind::QuotedName, quoted(bytes, b']', false)),
            [b'e' | b'E', b'\'', ..] if syntax.dollar_quotes => (Kind::String, escape_string(bytes)),
            [b'r' | b'R', b'\'' | b'"', ..] if syntax.raw_strings => {
                (Kind::String, self.string(&bytes[1..], false).map(|length| length + 1))
            }
            [b'$', ..]
                if syntax.dollar_quotes
                    && let Some(tag) = dollar_tag(text) =>
            {
                (Kind::String, text[tag.len()..].find(tag).map(|body| body + 2 * tag.len()))
            }
            [b'0'..=b'9', ..] => (Kind::Number, Some(number(text))),
            _ if is_space(first) => (Kind::Space, Some(span(text, is_space))),
            _ if is_in_word(first) => (Kind::Word, Some(span(text, |c| is_in_word(c) || c == '$'))),
            _ => (Kind::Symbol, Some(first.len_utf8())),
        }
    }

    fn line_comment(&self, text: &[u8]) -> (Kind, Option<usize>) {
        let ends_it = |byte: &u8| *byte == b'\n' || (*byte == b'\r' && self.syntax.cr_ends_comments);
        (Kind::Comment, Some(text.iter().position(ends_it).unwrap_or(text.len())))
    }

    fn string(&self, text: &[u8], backslash_escapes: bool) -> Option<usize> {
        let triple = [text[0]; 3];
        if !self.syntax.triple_quotes || !text.starts_with(&triple) {
            return quoted(text, text[0], backslash_escapes);
        }
        let mut at = triple.len();
        while text.get(at..at + triple.len())? != triple {
            at += if backslash_escapes && text[at] == b'\\' { 2 } else { 1 };
        }
        Some(at + triple.len())
    }
}

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == BYTE_ORDER_MARK
}

pub(crate) fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_space(c))
}

fn is_blank(byte: &u8) -> bool {
    *byte == b' ' || byte.is_ascii_control()
}

fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Takes the point of `1.`, which is then not mistaken for that of `table.column`.
fn number(text: &str) -> usize {
    let whole = digits(text.as_bytes());
    let mantissa = whole + usize::from(text[whole..].starts_with('.'));
    mantissa + span(&text[mantissa..], is_in_word)
}

/// A doubled `close` stands for itself.
fn quoted(text: &[u8], close: u8, backslash_escapes: bool) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match *text.get(at)? {
            b'\\' if backslash_escapes => 2,
            byte if byte == close && text.get(at + 1) == Some(&close) => 2,
            byte if byte == close => return Some(at + 1),
            _ => 1,
        };
    }
}

/// `E'…'`. A string at the start of the next line continues it, escapes and all.
fn escape_string(text: &[u8]) -> Option<usize> {
    let mut start = 1;
    loop {
        let end = start + quoted(&text[start..], b'\'', true)?;
        start = end + text[end..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        if text.get(start) != Some(&b'\'') || !text[end..start].contains(&b'\n') {
            return Some(end);
        }
    }
}

/// The `$tag$` that the text starts with. `$1` is a parameter.
pub(crate) fn dollar_tag(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('$').filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))?;
    let name = span(rest, is_in_word);
    rest[name..].starts_with('$').then(|| &text[..name + 2])
}

fn block_comment(text: &[u8], nests: bool) -> Option<usize> {
    let (mut depth, mut at) = (1_usize, 2);
    while depth > 0 {
        (depth, at) = match text.get(at..at + 2)? {
            b"*/" => (depth - 1, at + 2),
            b"/*" if nests => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
