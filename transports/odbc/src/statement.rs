//! Runs one statement, and reads its results.
//!
//! Cells are fetched one by one, since a buffer that is bound to a column would cut a long value short.

use std::ptr;

use odbc_api::handles::{AsStatementRef, SqlResult, SqlText, Statement as _, StatementImpl, slice_to_cow_utf8};
use odbc_api::sys::{self, Desc, StatementAttribute};
use odbc_api::{ColumnDescription, Cursor, CursorImpl, CursorRow};
use rabbet_transport::{Column, Error, Fetch, Notice, Reply, Result, Results, TextRow};

use crate::diagnostics::{check, last_error, notices};
use crate::values::{CellReader, NAME_CAPACITY, TypeFamily, read_name};

/// `SQL_NOSCAN_ON`.
const NO_ESCAPE_SCANNING: usize = 1;

pub struct Statement<'a>(CursorImpl<StatementImpl<'a>>);

impl<'a> Statement<'a> {
    pub fn new(handle: StatementImpl<'a>) -> Self {
        // SAFETY: rows are fetched only from a result that has columns, and no buffer is ever bound.
        Self(unsafe { CursorImpl::new(handle) })
    }

    /// Gives what the driver remarked.
    pub fn execute(&mut self, sql: &str) -> Result<Vec<Notice>> {
        if sql.contains('\0') {
            return Err(Error::statement("the SQL holds a NUL character, at which an ODBC driver would cut it short"));
        }
        if i32::try_from(sql.len()).is_err() {
            return Err(Error::statement("the SQL is too long for ODBC"));
        }
        let mut handle = self.0.as_stmt_ref();
        // Braces are the warehouse's, not ODBC's escapes.
        let no_scanning = ptr::without_provenance_mut(NO_ESCAPE_SCANNING);
        // SAFETY: the handle is live, and the value is a number. A driver may not know the switch.
        let _ = unsafe { sys::SQLSetStmtAttr(handle.as_sys(), StatementAttribute::NoScan, no_scanning, 0) };
        // A driver may look for a terminator, though it is told the length.
        let terminated = format!("{sql}\0");
        // SAFETY: no parameter is bound.
        match unsafe { handle.exec_direct(&SqlText::new(&terminated[..sql.len()])) } {
            // A write that finds no row gives "no data".
            SqlResult::Success(()) | SqlResult::NoData => Ok(Vec::new()),
            SqlResult::SuccessWithInfo(()) => Ok(notices(&handle)),
            _ => Err(last_error(&handle)),
        }
    }

    /// Goes through every result and row, since a driver may run the statement, or report its failure, only then.
    pub fn last_reply(&mut self, mut results: Results, fetch: Fetch) -> Result<Reply> {
        loop {
            results.add(self.reply(fetch)?);
            let mut handle = self.0.as_stmt_ref();
            // SAFETY: no buffer is bound.
            if check(unsafe { handle.more_results() }.or_no_data(), &handle)?.is_none() {
                return Ok(results.finish());
            }
        }
    }

    pub fn stream(&mut self, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let column_count = self.column_count()?;
        if column_count == 0 {
            return Ok(());
        }
        let (mut reader, mut texts) = (CellReader::default(), TextRow::default());
        self.for_each_row(|row| {
            texts.clear();
            for column in 1..=column_count {
                texts.push(reader.text(row, column)?.as_deref().map(str::as_bytes))?;
            }
            if take(&texts) { Ok(()) } else { Err(Error::abandoned()) }
        })
    }

    fn reply(&mut self, fetch: Fetch) -> Result<Reply> {
        let described = (1..=self.column_count()?).map(|column| self.describe(column));
        let (columns, families): (Vec<_>, Vec<_>) = described.collect::<Result<_>>()?;
        let mut reply = Reply { columns, status: "OK".into(), ..Reply::default() };
        if families.is_empty() {
            return Ok(Reply { rows_affected: self.rows_written(), ..reply });
        }
        let (mut reader, mut row_count) = (CellReader::default(), 0);
        self.for_each_row(|row| {
            row_count += 1;
            if reply.rows.len() < fetch.limit() {
                let cells = families.iter().zip(1..).map(|(family, column)| reader.cell(row, column, *family));
                reply.rows.push(cells.collect::<Result<_>>()?);
            }
            Ok(())
        })?;
        Ok(Reply { rows_affected: Some(row_count), ..reply })
    }

    fn for_each_row(&mut self, mut read: impl FnMut(&mut CursorRow<'_>) -> Result<()>) -> Result<()> {
        loop {
            match self.0.next_row() {
                Ok(Some(mut row)) => read(&mut row)?,
                Ok(None) => return Ok(()),
                Err(_) => return Err(last_error(&self.0.as_stmt_ref())),
            }
        }
    }

    /// A driver that does not count fails, or gives -1.
    fn rows_written(&mut self) -> Option<u64> {
        let mut handle = self.0.as_stmt_ref();
        check(handle.row_count(), &handle).ok()?.try_into().ok()
    }

    fn column_count(&mut self) -> Result<u16> {
        let mut handle = self.0.as_stmt_ref();
        Ok(check(handle.num_result_cols(), &handle)?.try_into().unwrap_or_default())
    }

    fn describe(&mut self, column: u16) -> Result<(Column, TypeFamily)> {
        let mut handle = self.0.as_stmt_ref();
        let mut description = ColumnDescription { name: Vec::with_capacity(NAME_CAPACITY), ..Default::default() };
        check(handle.describe_col(column, &mut description), &handle)?;
        // SAFETY: the handle is live, and the buffer's capacity is stated.
        let type_name = read_name(|text, capacity| unsafe {
            sys::SQLColAttribute(handle.as_sys(), column, Desc::TypeName, text, capacity, &mut 0, &mut 0)
        });
        let family = TypeFamily::of(description.data_type.data_type(), &type_name);
        let name = slice_to_cow_utf8(&description.name).into_owned();
        Ok((Column { name, type_name: Some(type_name), type_code: None }, family))
    }
}
