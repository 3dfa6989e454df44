//! A result's columns, and their cells from the text that the server prints. What fits no other cell stays that text.

use mysql_common::collations::CollationId;
use mysql_common::constants::ColumnType;
use rabbet_transport::{Cell, Column, Interval};

pub struct Field(pub mysql_common::packets::Column);

/// The server picks the width of an expression's own type as it sees fit, so only the family is told.
#[derive(Clone, Copy)]
enum TypeFamily {
    Decimal,
    Integer,
    Double,
    Null,
    DateTime,
    Date,
    Time,
    Bit,
    Json,
    Blob,
    Text,
}

impl TypeFamily {
    fn name(self) -> &'static str {
        match self {
            Self::Decimal => "decimal",
            Self::Integer => "integer",
            Self::Double => "double",
            Self::Null => "null",
            Self::DateTime => "datetime",
            Self::Date => "date",
            Self::Time => "time",
            Self::Bit => "bit",
            Self::Json => "json",
            Self::Blob => "blob",
            Self::Text => "text",
        }
    }
}

impl Field {
    fn family(&self) -> TypeFamily {
        use ColumnType::*;
        match self.0.column_type() {
            MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => TypeFamily::Decimal,
            MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG | MYSQL_TYPE_LONGLONG
            | MYSQL_TYPE_YEAR => TypeFamily::Integer,
            MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => TypeFamily::Double,
            MYSQL_TYPE_NULL => TypeFamily::Null,
            MYSQL_TYPE_TIMESTAMP | MYSQL_TYPE_DATETIME => TypeFamily::DateTime,
            MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => TypeFamily::Date,
            MYSQL_TYPE_TIME => TypeFamily::Time,
            MYSQL_TYPE_BIT => TypeFamily::Bit,
            MYSQL_TYPE_JSON => TypeFamily::Json,
            _ if self.0.character_set() == CollationId::BINARY as u16 => TypeFamily::Blob,
            _ => TypeFamily::Text,
        }
    }

    pub fn column(&self) -> Column {
        Column {
            name: self.0.name_str().into_owned(),
            type_name: Some(self.family().name().to_owned()),
            type_code: None,
        }
    }

    pub fn cell(&self, bytes: Option<&[u8]>) -> Cell {
        let Some(bytes) = bytes else { return Cell::Null };
        let text = || String::from_utf8_lossy(bytes);
        let typed = match self.family() {
            TypeFamily::Blob => Some(Cell::Bytes(bytes.to_vec())),
            TypeFamily::Bit => {
                Some(Cell::Int(bytes.iter().fold(0, |number, byte| number << u8::BITS | i128::from(*byte))))
            }
            TypeFamily::Decimal => Some(Cell::Decimal(text().into_owned())),
            TypeFamily::Integer => text().parse().ok().map(Cell::Int),
            TypeFamily::Double => text().parse().ok().map(Cell::Float),
            TypeFamily::DateTime => text().parse().ok().map(|local| Cell::Timestamp(local, None)),
            TypeFamily::Date => text().parse().ok().map(Cell::Date),
            TypeFamily::Time => duration(&text()),
            TypeFamily::Json => Some(Cell::Json(text().into_owned())),
            TypeFamily::Null | TypeFamily::Text => None,
        };
        typed.unwrap_or_else(|| Cell::Text(text().into_owned()))
    }
}

/// A `time` may be negative, or longer than a day: `-838:59:59.5`.
fn duration(text: &str) -> Option<Cell> {
    let span: jiff::SignedDuration = text.parse().ok()?;
    Some(Cell::Interval(Interval { microseconds: span.as_micros().try_into().ok()?, ..Interval::default() }))
}
