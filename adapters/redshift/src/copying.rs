//! Rows as text, on their way into Redshift and out of it.

use rabbet_sdk::sql::commas;
use rabbet_sdk::{Carried, Kind, Landing, OriginColumn, Read, Reading, types};

use crate::MOST_DIGITS;

pub fn read(read: &Read) -> Reading {
    let (cells, columns): (Vec<_>, _) = read.columns.iter().map(carry).unzip();
    // By default a float loses its last digits.
    let settings = "set extra_float_digits to 2;\nset timezone to 'UTC';";
    Reading { sql: format!("{settings}\nselect {} from {}", commas(cells), read.relation), columns }
}

fn carry(origin: &OriginColumn) -> (String, Carried) {
    let column = &origin.column;
    let (kind, cell) = match (origin.base_type.as_str(), types::kind_of(origin)) {
        ("super", _) => (Kind::Json, column.to_string()),
        ("varbyte" | "binary varying", _) => (Kind::Bytes, format!("to_hex({column})")),
        (_, Kind::Boolean) => {
            (Kind::Boolean, format!("case when {column} then 'true' when not {column} then 'false' end"))
        }
        (_, kind) => (kind, column.to_string()),
    };
    (cell, kind.into())
}

/// A longer text than any `varchar` holds is refused, and not cut short. Bytes stay hexadecimal text.
pub fn land(kind: Kind) -> Landing {
    Landing::of(match kind {
        Kind::Decimal { precision, .. } if precision > MOST_DIGITS => "character varying(65535)".into(),
        Kind::Numeric | Kind::Bytes | Kind::Json | Kind::Interval | Kind::Text => "character varying(65535)".into(),
        Kind::Uuid => "character varying(36)".into(),
        other => types::name_of(other),
    })
}
