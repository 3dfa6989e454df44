//! A row as the warehouse prints it, for reads that are too long to hold.

use std::ops::Range;

use crate::{Error, Result};

/// Filled again for each row, so that a long read allocates nothing.
#[derive(Debug, Default)]
pub struct TextRow {
    text: String,
    cells: Vec<Option<Range<usize>>>,
}

impl TextRow {
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.cells.iter().map(|range| self.text.get(range.clone()?))
    }

    /// The length of all its cells, in bytes.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    pub fn push(&mut self, cell: Option<&[u8]>) -> Result<()> {
        let start = self.text.len();
        if let Some(bytes) = cell {
            let place = self.cells.len() + 1;
            let broken = |_| Error::statement(format!("column {place} holds text that is not valid UTF-8"));
            self.text.push_str(str::from_utf8(bytes).map_err(broken)?);
        }
        self.cells.push(cell.map(|_| start..self.text.len()));
        Ok(())
    }
}
