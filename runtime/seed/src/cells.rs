//! A table of cells that point into the file's text, so that most are never copied.

/// A stretch of the text. An empty one is null.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Debug)]
pub struct Cells {
    /// The file, then each cell that had to be rewritten.
    pub text: String,
    /// Row after row.
    pub spans: Vec<Span>,
    /// The line that each row starts on.
    pub lines: Vec<usize>,
    /// At least 1.
    pub width: usize,
}

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "null" | "NULL")
}

impl Cells {
    fn get(&self, span: Span) -> Option<&str> {
        (span.start < span.end).then(|| &self.text[span.start..span.end])
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = Option<&str>>> {
        self.spans.chunks(self.width).map(|row| row.iter().map(|span| self.get(*span)))
    }

    /// A cell without the spaces around it, unless it is null.
    pub fn value(&self, row: usize, column: usize) -> Option<&str> {
        self.get(*self.spans.get(row * self.width + column)?).map(str::trim).filter(|value| !is_null(value))
    }

    /// Each [`Self::value`] of a column, after its row's index.
    pub fn values(&self, column: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
        (0..self.lines.len()).filter_map(move |row| Some((row, self.value(row, column)?)))
    }

    pub fn retain_columns(&mut self, kept: &[bool]) {
        let mut is_kept = kept.iter().cycle();
        self.spans.retain(|_| is_kept.next() == Some(&true));
        self.width = kept.iter().filter(|is_kept| **is_kept).count();
    }

    /// Where `change` returns true, a cell becomes what it wrote: null, if that is nothing.
    pub fn rewrite(&mut self, index: usize, mut change: impl FnMut(&str, &mut String) -> bool) {
        let mut written = String::new();
        for span in self.spans.iter_mut().skip(index).step_by(self.width).filter(|span| span.start < span.end) {
            written.clear();
            if change(&self.text[span.start..span.end], &mut written) {
                *span = Span { start: self.text.len(), end: self.text.len() + written.len() };
                self.text.push_str(&written);
            }
        }
    }
}
