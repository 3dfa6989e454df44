//! What a transport lends to the loader: a stream of rows, a place for files, and its limits on an `insert`.

use crate::Result;

/// The most that one `insert … values` should hold.
#[derive(Clone, Copy, Debug)]
pub struct InsertLimits {
    pub bytes: usize,
    pub rows: u64,
}

impl InsertLimits {
    /// Some warehouses take no more than 1,000 rows or 1 MB in a statement.
    pub const CAUTIOUS: Self = Self { bytes: 512 << 10, rows: 1000 };
}

/// Rows on their way into a table. Dropping it unfinished abandons them; the transaction must then be rolled back.
pub trait RowStream {
    /// Adds a row of texts, which the warehouse casts to the columns' types.
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()>;

    /// Gives the number of rows that the warehouse says it loaded, if it says.
    fn finish(self: Box<Self>) -> Result<Option<u64>>;
}

pub struct ParquetFile {
    /// No other file of the same load has it.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file that the warehouse can now read.
pub struct Uploaded {
    /// What a statement calls it.
    pub path: String,
    remove: Option<Box<dyn FnOnce()>>,
}

impl Uploaded {
    /// It stays until a statement removes it.
    pub fn at(path: String) -> Self {
        Self { path, remove: None }
    }

    /// It is removed when this is dropped, for a place that no statement can clear.
    pub fn until_dropped(path: String, remove: impl FnOnce() + 'static) -> Self {
        Self { path, remove: Some(Box::new(remove)) }
    }
}

impl Drop for Uploaded {
    fn drop(&mut self) {
        if let Some(remove) = self.remove.take() {
            remove();
        }
    }
}
