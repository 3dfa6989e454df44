//! Where an error lies, in a file or in a statement, and the excerpt that shows it.

use std::fmt;

use crate::mask_secrets;

/// How many characters of a long line are shown on each side of the fault.
const EXCERPT_REACH: usize = 120;

/// A place in a file. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
    /// The text of that line, to show under the message.
    pub excerpt: Option<String>,
}

impl Location {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    pub fn line(file: impl Into<String>, line: usize) -> Self {
        Self { line: Some(line), ..Self::file(file) }
    }

    /// The place of a byte in the file's whole text.
    pub fn of_offset(file: impl Into<String>, source: &str, offset: usize) -> Self {
        let before = &source[..source.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Self { column: Some(column), ..Self::line(file, before.matches('\n').count() + 1) }.quoting(source)
    }

    /// Takes the excerpt from the file's whole text.
    pub fn quoting(mut self, source: &str) -> Self {
        self.excerpt = self.line.and_then(|line| source.lines().nth(line.checked_sub(1)?)).map(str::to_owned);
        self
    }

    /// Writes the line with a caret under the column. Secrets are masked first, as cutting could leave half of one.
    pub(crate) fn write_excerpt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line: Some(line), excerpt: Some(excerpt), .. } = self else { return Ok(()) };
        let before: String = excerpt.chars().take(self.column.unwrap_or(1).saturating_sub(1)).collect();
        let (caret, excerpt) = (mask_secrets(&before).chars().count(), mask_secrets(excerpt.trim_end()));
        let start = caret.saturating_sub(EXCERPT_REACH);
        let mut rest = excerpt.chars().skip(start);
        let shown: String = rest.by_ref().take(2 * EXCERPT_REACH).collect();
        let [opening, closing] = [start > 0, rest.next().is_some()].map(|is_cut| if is_cut { "..." } else { "" });
        write!(f, "\n  {line} | {opening}{shown}{closing}")?;
        if self.column.is_none() {
            return Ok(());
        }
        let before = opening.chars().chain(shown.chars().take(caret - start));
        let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
        write!(f, "\n  {} | {indent}^", " ".repeat(line.to_string().len()))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        [self.line, self.column].iter().map_while(|n| *n).try_for_each(|n| write!(f, ":{n}"))
    }
}

/// The place in a text of SQL that the warehouse pointed at.
#[derive(Clone, Debug)]
pub struct SqlPlace {
    /// The file that holds `sql`, if one does.
    pub file: Option<String>,
    pub sql: String,
    /// In bytes.
    pub offset: usize,
}

impl SqlPlace {
    /// Moves into the file, if the place lies in a part of the statement that is the file's text.
    pub fn narrow_to(&mut self, file: &str, text: &str) {
        let part = text.trim();
        let holds_place = |start: &usize| (*start..=start + part.len()).contains(&self.offset);
        if let Some(start) = self.sql.match_indices(part).map(|(start, _)| start).find(holds_place) {
            let offset = self.offset - start + text.len() - text.trim_start().len();
            *self = Self { file: Some(file.to_owned()), sql: text.to_owned(), offset };
        }
    }

    pub(crate) fn location(&self) -> Location {
        Location::of_offset(self.file.as_deref().unwrap_or("the statement sent"), &self.sql, self.offset)
    }
}
