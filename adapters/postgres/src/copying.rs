//! Postgres as the origin and as the target of a copy.

use rabbet_sdk::sql::commas;
use rabbet_sdk::{Carried, Kind, Landing, OriginColumn, Read, Reading, types};

/// The text of a value depends on these. They last until the read's transaction ends.
const SETTINGS: &str = "set transaction read only; set local timezone = 'UTC'; set local intervalstyle = 'postgres'; \
                        set local extra_float_digits = 3; set local synchronize_seqscans = off";
/// The items of an array that any other database has too.
const COMMON_ITEMS: [&str; 17] = [
    "boolean",
    "smallint",
    "integer",
    "bigint",
    "numeric",
    "real",
    "double",
    "text",
    "character",
    "bytea",
    "json",
    "jsonb",
    "uuid",
    "date",
    "time",
    "timestamp",
    "inet",
];

pub fn read(read: &Read) -> Reading {
    let (cells, columns): (Vec<_>, _) = read.columns.iter().map(|column| carry(column, read.same_adapter)).unzip();
    Reading { sql: format!("{SETTINGS};\nselect {} from {}", commas(cells), read.relation), columns }
}

fn carry(origin: &OriginColumn, same_adapter: bool) -> (String, Carried) {
    let (column, base) = (&origin.column, origin.base_type.as_str());
    let first_word = column.data_type.split([' ', '(', '[']).next().unwrap_or_default();
    // A domain, an enum and the like exist in the origin alone.
    let is_common = match base {
        "ARRAY" => COMMON_ITEMS.contains(&first_word),
        _ => base.split(' ').next() == Some(first_word),
    };
    let keeps_type = same_adapter && is_common && base != "money" && !base.starts_with("reg");
    let (cell, kind) = match base {
        "boolean" => (format!("{column}::text"), Kind::Boolean),
        "bytea" => (format!("encode({column}, 'hex')"), Kind::Bytes),
        "money" => (format!("{column}::numeric"), Kind::Numeric),
        "ARRAY" if !keeps_type => (format!("to_json({column})"), Kind::Json),
        // Other warehouses do not read the sign in `-1 days +02:00:00`.
        "interval" if !same_adapter => (format!("replace({column}::text, '+', '')"), Kind::Interval),
        "date" | "timestamp without time zone" | "timestamp with time zone" if !same_adapter => {
            let early = format!("regexp_replace({column}::text, '^([^ ]+)(.*) BC$', E'\\\\1 (BC)\\\\2')");
            (format!("case when {column} < '0001-01-01' then {early} else {column}::text end"), plain_kind(origin))
        }
        // The ODBC driver would drop an offset and an era, and turn `infinity` into a day.
        "date" | "timestamp without time zone" | "timestamp with time zone" => {
            (format!("{column}::text"), plain_kind(origin))
        }
        _ => (column.to_string(), plain_kind(origin)),
    };
    (cell, Carried { kind, own_type: keeps_type.then(|| column.data_type.clone()) })
}

fn plain_kind(origin: &OriginColumn) -> Kind {
    match origin.base_type.as_str() {
        "oid" => Kind::BigInteger,
        "jsonb" => Kind::Json,
        _ => types::kind_of(origin),
    }
}

/// JSON lands as `json`, since `jsonb` would reorder keys and drop repeated ones.
pub fn land(kind: Kind) -> Landing {
    match kind {
        Kind::Bytes => Landing { value_prefix: r"\x".into(), ..Landing::of("bytea") },
        other => Landing::of(types::name_of(other)),
    }
}
