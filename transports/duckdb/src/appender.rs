//! Bulk loading through DuckDB's appender.
//!
//! The appender feeds texts to an `insert`, so they are cast as SQL casts them, in the session's time zone.

use std::ptr;
use std::sync::Arc;

use crate::errors::engine_error;
use crate::ffi::{Owned, SUCCESS, State, c_string, copy_text};
use crate::session::Session;
use crate::statement::Link;
use crate::{quote_name, types};
use rabbet_transport::{Error, Result, RowStream};

pub struct Appender<'a> {
    appender: Owned,
    link: Arc<Link>,
    session: &'a mut Session,
    rows: u64,
}

impl<'a> Appender<'a> {
    pub fn new(link: Arc<Link>, session: &'a mut Session, table: &str, columns: &[String]) -> Result<Self> {
        if columns.is_empty() {
            return Err(Error::config("a bulk load needs at least one column"));
        }
        let names: Vec<_> = columns.iter().map(|name| quote_name(name)).collect();
        let insert = c_string(&format!("insert into {table} ({}) select * from appended_data", names.join(", ")))?;
        let (api, connection) = (link.api, link.connection.handle);
        // SAFETY: the appender copies the statement and the types, and borrows the session for as long as it lives.
        unsafe {
            let text = Owned::new((api.create_logical_type)(types::VARCHAR), api.destroy_logical_type);
            let mut types = vec![text.handle; columns.len()];
            let mut load = Self { appender: Owned::empty(api.appender_destroy), link, session, rows: 0 };
            let state = (api.appender_create_query)(
                connection,
                insert.as_ptr(),
                types.len() as u64,
                types.as_mut_ptr(),
                ptr::null(),
                ptr::null_mut(),
                &mut load.appender.handle,
            );
            load.check(state).map(|()| load)
        }
    }

    fn check(&mut self, state: State) -> Result<()> {
        if state == SUCCESS {
            return Ok(());
        }
        // SAFETY: the text lives as long as the appender.
        let message = unsafe { copy_text((self.link.api.appender_error)(self.appender.handle)) };
        self.session.ask_transaction();
        Err(engine_error(message))
    }
}

impl RowStream for Appender<'_> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        let (api, appender) = (self.link.api, self.appender.handle);
        // SAFETY: the appender is live, copies each text, and checks the number of cells.
        unsafe {
            for cell in cells {
                self.check(match cell {
                    Some(text) => (api.append_varchar_length)(appender, text.as_ptr().cast(), text.len() as u64),
                    None => (api.append_null)(appender),
                })?;
            }
            self.rows += 1;
            self.check((api.appender_end_row)(appender))
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        // SAFETY: the appender is live.
        let state = unsafe { (self.link.api.appender_flush)(self.appender.handle) };
        self.check(state).map(|()| Some(self.rows))
    }
}

impl Drop for Appender<'_> {
    /// Destroying an appender would write the rows that it still holds.
    fn drop(&mut self) {
        // SAFETY: the handle is live or null, which DuckDB checks.
        unsafe { (self.link.api.appender_clear)(self.appender.handle) };
    }
}
