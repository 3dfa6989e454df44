//! Rows as text, on their way into Trino and out of it.

use rabbet_sdk::sql::{commas, sizes};
use rabbet_sdk::{Carried, Column, Kind, Landing, Load, LoadMethod, OriginColumn, Read, Reading};

use crate::MOST_DIGITS;

/// Trino turns no text into another type unless it is told to.
pub fn insert(load: &Load) -> LoadMethod {
    let value = |Column { data_type, .. }: &Column| match base(data_type).as_str() {
        // A cast would cut a long text short, where an insert refuses it.
        "" | "varchar" | "char" => "?".to_owned(),
        "json" => "json_parse(?)".to_owned(),
        "varbinary" if load.is_seed => "to_utf8(?)".to_owned(),
        "varbinary" => "from_hex(?)".to_owned(),
        "array" | "map" | "row" => format!("cast(json_parse(?) as {data_type})"),
        "double" | "real" if !load.is_seed => {
            format!("cast(regexp_replace(replace(?, 'nan', 'NaN'), 'inf(inity)?', 'Infinity') as {data_type})")
        }
        _ => format!("cast(? as {data_type})"),
    };
    LoadMethod::Insert {
        prefix: format!("insert into {} ({}) values", load.target, commas(&load.columns)),
        values: load.columns.iter().map(value).collect(),
    }
}

fn base(data_type: &str) -> String {
    data_type.split('(').next().unwrap_or_default().trim().to_lowercase()
}

pub fn read(read: &Read) -> Reading {
    let (cells, columns): (Vec<_>, _) = read.columns.iter().map(carry).unzip();
    Reading { sql: format!("select {} from {}", commas(cells), read.relation), columns }
}

fn carry(OriginColumn { column, .. }: &OriginColumn) -> (String, Carried) {
    let (whole, as_it_is) = (&column.data_type, column.to_string());
    let (is_zoned, sizes) = (whole.ends_with(" with time zone"), sizes(whole));
    let (kind, cell) = match (base(whole).as_str(), &sizes[..]) {
        ("boolean", _) => (Kind::Boolean, as_it_is),
        ("tinyint" | "smallint", _) => (Kind::SmallInteger, as_it_is),
        ("integer", _) => (Kind::Integer, as_it_is),
        ("bigint", _) => (Kind::BigInteger, as_it_is),
        ("decimal", &[precision, scale]) => (Kind::Decimal { precision, scale }, as_it_is),
        ("real", _) => (Kind::Float, as_it_is),
        ("double", _) => (Kind::Double, as_it_is),
        ("varbinary", _) => (Kind::Bytes, format!("lower(to_hex({column}))")),
        ("uuid", _) => (Kind::Uuid, as_it_is),
        ("json", _) => (Kind::Json, as_it_is),
        ("array" | "map" | "row", _) => (Kind::Json, as_it_is),
        ("date", _) => (Kind::Date, as_it_is),
        // No kind holds digits past the microsecond.
        ("time" | "timestamp", &[7..=12]) => (Kind::Text, as_it_is),
        ("time", _) if !is_zoned => (Kind::Time, as_it_is),
        ("timestamp", _) if !is_zoned => (Kind::Timestamp, as_it_is),
        ("timestamp", _) => {
            (Kind::Instant, format!("replace(cast({column} at time zone 'UTC' as varchar), ' UTC', '+00')"))
        }
        _ => (Kind::Text, as_it_is),
    };
    (cell, kind.into())
}

/// These are the types that Iceberg has.
pub fn land(kind: Kind) -> Landing {
    Landing::of(match kind {
        Kind::Boolean => "boolean",
        Kind::SmallInteger | Kind::Integer => "integer",
        Kind::BigInteger => "bigint",
        Kind::Decimal { precision, scale } if precision <= MOST_DIGITS => {
            return Landing::of(format!("decimal({precision},{scale})"));
        }
        Kind::Float => "real",
        Kind::Double => "double",
        Kind::Bytes => "varbinary",
        Kind::Date => "date",
        Kind::Timestamp => "timestamp(6)",
        Kind::Instant => "timestamp(6) with time zone",
        _ => "varchar",
    })
}
