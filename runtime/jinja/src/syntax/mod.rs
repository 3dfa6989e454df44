//! From a template's text to minijinja's syntax tree, and from a place in that tree back to the text.

mod literal;
mod patch;
pub(crate) mod scan;

use std::sync::Arc;

use minijinja::machinery::ast::Stmt;
use rabbet_report::{Diagnostic, Location, Origin};

pub use self::literal::literal_eval;
pub(crate) use self::literal::{constant, decode_string};
use self::patch::Shifts;
pub(crate) use self::patch::{DISCARDED, original_name};

/// A template's text, and where it came from.
pub(crate) struct Source {
    file: Arc<str>,
    first_line: usize,
    text: String,
    shifts: Shifts,
}

impl Source {
    /// Parses the text and hands its statements to `read`.
    pub fn parse<T>(
        file: Arc<str>,
        first_line: usize,
        text: &str,
        read: impl FnOnce(Arc<Self>, &[Stmt<'_>]) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        let (patched, shifts) = patch::for_minijinja(&text).map_err(|fault| fault.placed(&file, first_line, &text))?;
        let source = Arc::new(Self { file, first_line, text, shifts });
        let patched = patched.as_deref().unwrap_or(&source.text);
        match minijinja::machinery::parse(patched, "", Default::default()) {
            Ok(Stmt::Template(template)) => read(Arc::clone(&source), &template.children),
            Ok(statement) => read(Arc::clone(&source), &[statement]),
            Err(error) => Err(source.syntax_error(&error)),
        }
    }

    fn syntax_error(&self, error: &minijinja::Error) -> Diagnostic {
        let line = error.line().unwrap_or(1).max(1);
        let excerpt = self.text.lines().nth(line - 1).map(str::to_owned);
        let message = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        Diagnostic::compilation(message).at(Location { excerpt, ..Location::line(&*self.file, self.line(line)) })
    }

    /// The file's line for a line of the text.
    pub fn line(&self, line: usize) -> usize {
        self.first_line + line.saturating_sub(1)
    }

    /// The same place in the text, given its offset in the syntax tree.
    pub fn original(&self, origin: Origin) -> Origin {
        match origin {
            Origin::Written(offset) => Origin::Written(self.shifts.original(offset)),
            Origin::Printed(offset) => Origin::Printed(self.shifts.original(offset)),
        }
    }

    /// The place in the file of an offset in the syntax tree.
    pub fn locate(&self, offset: u32) -> Location {
        locate(&self.file, self.first_line, &self.text, self.shifts.original(offset as usize))
    }
}

/// A mistake at an offset of a text.
pub(crate) struct Fault {
    offset: usize,
    message: String,
}

impl Fault {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    pub fn placed(self, file: &str, first_line: usize, text: &str) -> Diagnostic {
        Diagnostic::compilation(self.message).at(locate(file, first_line, text, self.offset))
    }
}

fn locate(file: &str, first_line: usize, text: &str, offset: usize) -> Location {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    Location {
        column: Some(before[line_start..].chars().count() + 1),
        excerpt: text[line_start..].lines().next().map(str::to_owned),
        ..Location::line(file, first_line + before.matches('\n').count())
    }
}
