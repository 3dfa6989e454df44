//! Splits CSV text into a header and rows.
//!
//! The `csv` crate would hide what seeds must tell apart: a blank line, and a quote that is out of place.

use crate::cells::{Cells, Span};

pub struct Records {
    pub header: Vec<String>,
    pub header_line: usize,
    pub delimiter: char,
    spans: Vec<Span>,
    lines: Vec<usize>,
    unescaped: String,
}

pub enum Flaw {
    Empty,
    /// A row with more or fewer cells than the header.
    Ragged {
        line: usize,
        found: usize,
        wanted: usize,
        header_line: usize,
        is_first_row: bool,
    },
    UnclosedQuote {
        line: usize,
    },
    TextAfterQuote {
        opened: usize,
        closed: usize,
    },
}

/// Reads a file's text with one delimiter.
pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Where the empty rows at the end start.
    end: usize,
    line: usize,
    delimiter: char,
    unify_line_ends: bool,
    /// Whether the header has a space after each delimiter, so that those in the rows are no part of their cells.
    is_spaced: bool,
    /// Cells that differ from their source. Their spans count on from the end of `text`.
    unescaped: String,
}

impl Records {
    /// `text` is what was scanned.
    pub fn into_cells(self, text: String) -> Cells {
        Cells { text: text + &self.unescaped, spans: self.spans, lines: self.lines, width: self.header.len() }
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, delimiter: char, unify_line_ends: bool) -> Self {
        let empty = text.rsplit(['\n', '\r']).take_while(|line| is_empty_row(line, delimiter));
        let end = text.len().saturating_sub(empty.map(|line| line.len() + 1).sum());
        Self { text, at: 0, end, line: 1, delimiter, unify_line_ends, is_spaced: false, unescaped: String::new() }
    }

    pub fn skip_line(&mut self) {
        self.at += self.rest_of_line().len();
        self.end_line();
    }

    /// The number of the header's cells, if it can be read.
    pub fn width(mut self) -> Option<usize> {
        self.header().ok().map(|(_, header)| header.len())
    }

    pub fn records(mut self) -> Result<Records, Flaw> {
        let (header_line, header) = self.header()?;
        let width = header.len();
        let named = header.iter().rposition(|name| !name.is_empty()).map_or(width, |last| last + 1);
        let (mut spans, mut lines, mut rows_end_in_delimiter) = (Vec::new(), Vec::new(), false);
        while self.at < self.end {
            // With one column, a blank line is the only way to write a null.
            if width > 1 && self.is_at_blank_line() {
                self.skip_line();
                continue;
            }
            let (line, before) = (self.line, spans.len());
            self.record(&mut spans)?;
            let (found, is_first_row) = (spans.len() - before, lines.is_empty());
            let ends_in_delimiter = found == width + 1 && spans.last().is_some_and(|last| last.start == last.end);
            rows_end_in_delimiter |= is_first_row && ends_in_delimiter;
            if rows_end_in_delimiter && !ends_in_delimiter {
                let (line, found) = (lines[0], width + 1);
                return Err(Flaw::Ragged { line, found, wanted: width, header_line, is_first_row: true });
            }
            if !rows_end_in_delimiter && !(named..=width).contains(&found) {
                return Err(Flaw::Ragged { line, found, wanted: width, header_line, is_first_row });
            }
            spans.resize(before + width, Span::default());
            lines.push(line);
        }
        Ok(Records { header, header_line, delimiter: self.delimiter, spans, lines, unescaped: self.unescaped })
    }

    /// Its line, and its cells without the spaces around them.
    fn header(&mut self) -> Result<(usize, Vec<String>), Flaw> {
        while self.at < self.end && is_empty_row(self.rest_of_line(), self.delimiter) {
            self.skip_line();
        }
        if self.at >= self.end {
            return Err(Flaw::Empty);
        }
        let (line, mut spans) = (self.line, Vec::new());
        let mut later = self.rest_of_line().split(self.delimiter).skip(1).filter(|name| !name.is_empty()).peekable();
        let is_spaced = later.peek().is_some() && later.all(|name| name.starts_with(' '));
        self.is_spaced = is_spaced;
        self.record(&mut spans)?;
        self.is_spaced &= spans.len() > 1;
        Ok((line, spans.into_iter().map(|span| self.cell(span).trim().to_owned()).collect()))
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        self.text[self.at..].split(['\n', '\r']).next().unwrap_or_default()
    }

    fn cell(&self, Span { start, end }: Span) -> &str {
        match start.checked_sub(self.text.len()) {
            Some(offset) => &self.unescaped[offset..end - self.text.len()],
            None => &self.text[start..end],
        }
    }

    fn padding(&self) -> usize {
        let is_padding = |byte: &&u8| matches!(**byte, b' ' | b'\t') && char::from(**byte) != self.delimiter;
        self.rest().iter().take_while(is_padding).count()
    }

    fn is_at_blank_line(&self) -> bool {
        matches!(self.rest().get(self.padding()), None | Some(b'\n' | b'\r'))
    }

    fn end_line(&mut self) {
        self.at += match self.rest() {
            [b'\r', b'\n', ..] => 2,
            [] => 0,
            _ => 1,
        };
        self.line += 1;
    }

    fn record(&mut self, spans: &mut Vec<Span>) -> Result<(), Flaw> {
        loop {
            spans.push(if self.rest().first() == Some(&b'"') { self.quoted()? } else { self.bare() });
            if matches!(self.rest().first(), None | Some(b'\n' | b'\r')) {
                self.end_line();
                return Ok(());
            }
            self.at += self.delimiter.len_utf8();
            if self.is_spaced {
                self.at += self.padding();
            }
        }
    }

    /// Reads up to a delimiter or the line's end. A quote on the way is text.
    fn bare(&mut self) -> Span {
        let mut buffer = [0; 4];
        let (start, bytes) = (self.at, self.text.as_bytes());
        let delimiter = self.delimiter.encode_utf8(&mut buffer).as_bytes();
        let mut end = start;
        while let Some(&byte) = bytes.get(end) {
            let is_delimiter = byte == delimiter[0] && (delimiter.len() == 1 || bytes[end..].starts_with(delimiter));
            if is_delimiter || byte == b'\n' || byte == b'\r' {
                break;
            }
            end += 1;
        }
        self.at = end;
        Span { start, end }
    }

    fn quoted(&mut self) -> Result<Span, Flaw> {
        let (start, opened) = (self.at + 1, self.line);
        let end = closing_quote(self.text, start).ok_or(Flaw::UnclosedQuote { line: opened })?;
        let (inside, mut span) = (&self.text[start..end], Span { start, end });
        if inside.bytes().any(|byte| matches!(byte, b'"' | b'\r' | b'\n')) {
            let unified = inside.replace("\r\n", "\n").replace('\r', "\n");
            self.line += unified.matches('\n').count();
            span.start = self.text.len() + self.unescaped.len();
            self.unescaped += &(if self.unify_line_ends { &unified } else { inside }).replace("\"\"", "\"");
            span.end = self.text.len() + self.unescaped.len();
        }
        self.at = end + 1;
        self.at += self.padding();
        let tail = self.bare();
        if tail.start == tail.end { Ok(span) } else { Err(Flaw::TextAfterQuote { opened, closed: self.line }) }
    }
}

/// Blank, or delimiters with nothing between them. `""` alone is a null, in a file of one column.
fn is_empty_row(line: &str, delimiter: char) -> bool {
    line.trim() != "\"\"" && line.split(delimiter).all(|cell| matches!(cell.trim(), "" | "\"\""))
}

fn closing_quote(text: &str, mut from: usize) -> Option<usize> {
    loop {
        let quote = from + text[from..].find('"')?;
        if text.as_bytes().get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
