//! Types the API's cells, which are all text. One that does not read as its type stays text.

use base64::Engine;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use rabbet_transport::{Cell, Column};

pub fn cell(text: Option<String>, column: &Column) -> Cell {
    let Some(text) = text else { return Cell::Null };
    let typed = match column.type_name.as_deref().unwrap_or_default() {
        "boolean" => text.parse().ok().map(Cell::Bool),
        "tinyint" | "smallint" | "int" | "bigint" => text.parse().ok().map(Cell::Int),
        "float" | "double" => text.parse().ok().map(Cell::Float),
        "decimal" => return Cell::Decimal(plain_digits(&text).unwrap_or(text)),
        "binary" => base64::prelude::BASE64_STANDARD.decode(&text).ok().map(Cell::Bytes),
        "date" => text.parse().ok().map(Cell::Date),
        "timestamp" | "timestamp_ntz" => timestamp(&text, column),
        "array" | "map" | "struct" | "variant" => return Cell::Json(text),
        _ => None,
    };
    typed.unwrap_or(Cell::Text(text))
}

fn timestamp(text: &str, column: &Column) -> Option<Cell> {
    let has_zone = column.type_name.as_deref() == Some("timestamp");
    let pieces = Pieces::parse(text).ok()?;
    let offset = has_zone.then(|| pieces.to_numeric_offset().unwrap_or(Offset::UTC));
    Some(Cell::Timestamp(pieces.date().to_datetime(pieces.time()?), offset))
}

/// Java writes a small decimal with an exponent: `1.5E-7`, and zero as `0E-10`.
fn plain_digits(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once("E-")?;
    let (sign, mantissa) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let zeros = "0".repeat(exponent.parse::<u8>().ok()?.checked_sub(1)?.into());
    Some(format!("{sign}0.{zeros}{}", mantissa.replace('.', "")))
}
