//! Sends rows as the data of an `insert`, tab-separated. Each request is an insert of its own.

use rabbet_transport::{Result, RowStream};

use crate::session::Session;
use crate::text::write_row;

/// Each insert makes a part that the server must merge, so they should be few.
const REQUEST_BYTES: usize = 32 << 20;

pub struct InsertData<'a> {
    session: &'a Session,
    statement: String,
    data: Vec<u8>,
    written: Option<u64>,
}

impl<'a> InsertData<'a> {
    pub fn new(session: &'a Session, statement: &str) -> Self {
        Self { session, statement: format!("{statement} format TabSeparated"), data: Vec::new(), written: Some(0) }
    }

    fn send(&mut self) -> Result<()> {
        if !self.data.is_empty() {
            let written = self.session.send(&self.statement, Some(&self.data))?.written_rows;
            self.written = self.written.zip(written).map(|(before, now)| before.saturating_add(now));
            self.data.clear();
        }
        Ok(())
    }
}

impl RowStream for InsertData<'_> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        write_row(cells, &mut self.data);
        if self.data.len() >= REQUEST_BYTES { self.send() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        self.send().map(|()| self.written)
    }
}
