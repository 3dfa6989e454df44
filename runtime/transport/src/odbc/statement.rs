//! Runs one statement, and reads its results.

use super::ffi::{C_TEXT, Unit, decode, encode, terminated};
use super::handle::{Handle, NO_DATA, SUCCESS_WITH_INFO};
use super::values::Family;
use crate::results::Results;
use crate::{Cell, Column, Error, Fetch, Notice, Reply, Result, TextRow};

const NO_SCAN: i32 = 2;
const C_BINARY: i16 = -2;
const NULL_DATA: isize = -1;
const CONCISE_TYPE: u16 = 2;
const TYPE_NAME: u16 = 14;
const NAME: u16 = 1011;
/// How much of a cell is read at a time.
const PIECE: usize = 2048;

pub struct Statement<'a> {
    handle: &'a Handle,
}

impl<'a> Statement<'a> {
    pub fn execute(handle: &'a Handle, sql: &str, notices: &mut Vec<Notice>) -> Result<Self> {
        if sql.contains('\0') {
            return Err(Error::statement("the SQL holds a NUL character, at which an ODBC driver would cut it short"));
        }
        let mut text = encode(sql);
        let length = text.len().try_into().map_err(|_| Error::statement("the SQL is too long for ODBC"))?;
        text.push(0);
        // SAFETY: the handle is live. Braces are the warehouse's, not ODBC's escapes; a driver may not know the switch.
        unsafe { (handle.api.set_statement)(handle.raw, NO_SCAN, 1, 0) };
        // SAFETY: the text's length is stated.
        if handle.check(unsafe { (handle.api.execute)(handle.raw, text.as_ptr(), length) })? == SUCCESS_WITH_INFO {
            let notice = |message| Notice { severity: "NOTICE".into(), message };
            notices.extend(handle.records().into_iter().map(|record| notice(record.message)));
        }
        Ok(Self { handle })
    }

    /// Goes through every result and row, since a driver may run the statement, or report its failure, only then.
    pub fn last_reply(&self, mut results: Results, fetch: Fetch) -> Result<Reply> {
        loop {
            results.add(self.reply(fetch)?);
            // SAFETY: the handle is live.
            if self.handle.check(unsafe { (self.handle.api.more_results)(self.handle.raw) })? == NO_DATA {
                return Ok(results.finish());
            }
        }
    }

    pub fn stream(&self, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let (count, mut row) = (self.column_count()?, TextRow::default());
        while count > 0 && self.next_row()? {
            row.clear();
            for place in 1..=count {
                row.push(self.text(place)?.as_deref().map(str::as_bytes))?;
            }
            if !take(&row) {
                return Err(Error::abandoned());
            }
        }
        Ok(())
    }

    fn reply(&self, fetch: Fetch) -> Result<Reply> {
        let described = (1..=self.column_count()?).map(|place| self.describe(place)).collect::<Result<Vec<_>>>()?;
        let (columns, families): (Vec<_>, Vec<_>) = described.into_iter().unzip();
        let (mut rows, mut count) = (Vec::new(), 0);
        if columns.is_empty() {
            count = -1;
            // SAFETY: the handle is live. A driver that does not count leaves -1.
            unsafe { (self.handle.api.row_count)(self.handle.raw, &mut count) };
        }
        while !columns.is_empty() && self.next_row()? {
            count += 1;
            if rows.len() < fetch.limit() {
                rows.push(
                    families.iter().zip(1..).map(|(family, place)| self.cell(place, *family)).collect::<Result<_>>()?,
                );
            }
        }
        Ok(Reply { columns, rows, rows_affected: count.try_into().ok(), status: "OK".into() })
    }

    fn column_count(&self) -> Result<u16> {
        let mut count = 0;
        // SAFETY: the handle is live.
        self.handle.check(unsafe { (self.handle.api.column_count)(self.handle.raw, &mut count) })?;
        Ok(count.try_into().unwrap_or_default())
    }

    fn describe(&self, place: u16) -> Result<(Column, Family)> {
        let attribute = |field| {
            let (Handle { api, raw, .. }, mut text, mut number) = (self.handle, [0; 2048], 0);
            // SAFETY: the buffer has at least the stated room.
            let code =
                unsafe { (api.column_attribute)(*raw, place, field, text.as_mut_ptr(), 2046, &mut 0, &mut number) };
            self.handle.check(code).map(|_| (terminated(&text), number))
        };
        let type_name = attribute(TYPE_NAME)?.0;
        // Some drivers fill only the low half of the number.
        let family = Family::of(attribute(CONCISE_TYPE)?.1 as i16, &type_name);
        Ok((Column { name: attribute(NAME)?.0, type_name: Some(type_name), type_code: None }, family))
    }

    fn next_row(&self) -> Result<bool> {
        // SAFETY: the handle is live.
        Ok(self.handle.check(unsafe { (self.handle.api.fetch)(self.handle.raw) })? != NO_DATA)
    }

    fn cell(&self, place: u16, family: Family) -> Result<Cell> {
        Ok(match family {
            Family::Bytes => self.read::<u8>(place, C_BINARY)?.map_or(Cell::Null, Cell::Bytes),
            _ => self.text(place)?.map_or(Cell::Null, |text| family.cell(text)),
        })
    }

    fn text(&self, place: u16) -> Result<Option<String>> {
        let broken = |_| {
            Error::statement(format!("column {place} holds text that is not valid Unicode"))
                .hint("use the driver's Unicode build, or set its encoding to UTF-8 in `odbc_options`")
        };
        self.read::<Unit>(place, C_TEXT)?.map(|units| decode(units).map_err(broken)).transpose()
    }

    /// Reads a cell of any length, piece by piece. `T` is an integer of the width that `c_type` writes.
    fn read<T: Copy + Default>(&self, place: u16, c_type: i16) -> Result<Option<Vec<T>>> {
        let (Handle { api, raw, .. }, mut value) = (self.handle, Vec::new());
        let room = PIECE - usize::from(c_type != C_BINARY);
        loop {
            let (mut piece, mut left) = ([T::default(); PIECE], 0);
            let size = size_of_val(&piece) as isize;
            // SAFETY: the buffer's size is stated.
            let code = unsafe { (api.data)(*raw, place, c_type, piece.as_mut_ptr().cast(), size, &mut left) };
            if self.handle.check(code)? == NO_DATA {
                return Ok(Some(value));
            }
            if left == NULL_DATA {
                return Ok(None);
            }
            // Another negative length means that the driver cannot tell how much is left.
            let left = usize::try_from(left).map_or(usize::MAX, |bytes| bytes / size_of::<T>());
            value.extend_from_slice(&piece[..left.min(room)]);
            if left <= room {
                return Ok(Some(value));
            }
        }
    }
}
