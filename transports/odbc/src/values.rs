//! Reads a cell of any length, and types it by its column's ODBC type. Text that does not fit the type stays text.

use std::borrow::Cow;

use odbc_api::CursorRow;
use odbc_api::handles::SqlChar;
use odbc_api::sys::{Pointer, SqlDataType as Type, SqlReturn};
use rabbet_transport::{Cell, Error, Result};

use crate::diagnostics::from_api;

pub const NAME_CAPACITY: usize = 2048;
/// A longer cell takes a second call.
const CELL_CAPACITY: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeFamily {
    Boolean,
    Integer,
    Decimal,
    Float,
    Date,
    Time,
    Timestamp,
    Bytes,
    Text,
}

impl TypeFamily {
    pub fn of(data_type: Type, type_name: &str) -> Self {
        match data_type {
            // Some drivers call a boolean a short string.
            _ if ["bool", "boolean"].iter().any(|name| type_name.eq_ignore_ascii_case(name)) => Self::Boolean,
            Type::EXT_BIT => Self::Boolean,
            Type::EXT_TINY_INT | Type::SMALLINT | Type::INTEGER | Type::EXT_BIG_INT => Self::Integer,
            Type::NUMERIC | Type::DECIMAL => Self::Decimal,
            Type::REAL | Type::FLOAT | Type::DOUBLE => Self::Float,
            // The second of each pair is ODBC 2's code.
            Type::DATE | Type::DATETIME => Self::Date,
            Type::TIME | Type::EXT_TIME_OR_INTERVAL => Self::Time,
            Type::TIMESTAMP | Type::EXT_TIMESTAMP => Self::Timestamp,
            Type::EXT_BINARY | Type::EXT_VAR_BINARY | Type::EXT_LONG_VAR_BINARY => Self::Bytes,
            _ => Self::Text,
        }
    }

    fn parse(self, text: &str) -> Option<Cell> {
        match self {
            Self::Boolean => match text {
                "1" | "t" | "true" => Some(Cell::Bool(true)),
                "0" | "f" | "false" => Some(Cell::Bool(false)),
                _ => None,
            },
            Self::Integer => text.parse().ok().map(Cell::Int),
            Self::Decimal if text.parse::<f64>().is_ok() => Some(Cell::Decimal(text.to_owned())),
            Self::Float => text.parse().ok().map(Cell::Float),
            Self::Date if text.len() == "YYYY-MM-DD".len() => text.parse().ok().map(Cell::Date),
            Self::Time if !text.contains(['+', '-']) => text.parse().ok().map(|time| Cell::Time(time, None)),
            Self::Timestamp => timestamp(text),
            _ => None,
        }
    }
}

fn timestamp(text: &str) -> Option<Cell> {
    let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some(Cell::Timestamp(local, pieces.to_numeric_offset()))
}

/// One buffer for all the cells of a result. Columns are counted from 1.
#[derive(Default)]
pub struct CellReader(Vec<SqlChar>);

impl CellReader {
    pub fn cell(&mut self, row: &mut CursorRow<'_>, column: u16, family: TypeFamily) -> Result<Cell> {
        if family == TypeFamily::Bytes {
            let mut bytes = Vec::new();
            let is_present = row.get_binary(column, &mut bytes).map_err(from_api)?;
            return Ok(if is_present { Cell::Bytes(bytes) } else { Cell::Null });
        }
        let Some(text) = self.text(row, column)? else { return Ok(Cell::Null) };
        Ok(family.parse(&text).unwrap_or_else(|| Cell::Text(text.into_owned())))
    }

    pub fn text(&mut self, row: &mut CursorRow<'_>, column: u16) -> Result<Option<Cow<'_, str>>> {
        // odbc-api fills the whole capacity with zeros, so one long cell would slow all that follow.
        self.0.clear();
        self.0.shrink_to(CELL_CAPACITY);
        self.0.reserve(CELL_CAPACITY);
        // Windows's narrow text is in a code page.
        #[cfg(windows)]
        let (is_present, text) = (row.get_wide_text(column, &mut self.0), String::from_utf16(&self.0).map(Cow::Owned));
        #[cfg(not(windows))]
        let (is_present, text) = (row.get_text(column, &mut self.0), str::from_utf8(&self.0).map(Cow::Borrowed));
        is_present.map_err(from_api)?.then_some(text).transpose().map_err(|_| {
            Error::statement(format!("column {column} holds text that is not valid Unicode"))
                .hint("use the driver's Unicode build, or set its encoding to UTF-8 in `odbc_options`")
        })
    }
}

/// For the two names that odbc-api has no call for: `fill` takes a buffer and its capacity. Empty if it fails.
pub fn read_name(fill: impl FnOnce(Pointer, i16) -> SqlReturn) -> String {
    let mut buffer = [0_u8; NAME_CAPACITY];
    let _ = fill(buffer.as_mut_ptr().cast(), NAME_CAPACITY as i16);
    String::from_utf8_lossy(buffer.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}
