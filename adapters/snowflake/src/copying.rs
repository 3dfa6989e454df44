//! Rows as text: reading them for a copy, and loading them from a copy or a seed.

use rabbet_sdk::sql::{commas, escaped_literal};
use rabbet_sdk::{Carried, Column, Kind, Landing, Load, LoadMethod, OriginColumn, Read, Reading, StagedLoad};

pub fn read(read: &Read) -> Reading {
    let (cells, columns): (Vec<_>, _) = read.columns.iter().map(|column| carry(column, read.same_adapter)).unzip();
    Reading { sql: format!("select {} from {}", commas(cells), read.relation), columns }
}

/// Each format is named, since a session's defaults are the account's to change.
fn carry(origin: &OriginColumn, same_adapter: bool) -> (String, Carried) {
    let (column, base) = (&origin.column, origin.base_type.as_str());
    let clock = if same_adapter { "HH24:MI:SS.FF9" } else { "HH24:MI:SS.FF6" };
    let (cell, kind) = match base {
        "NUMBER" => match (origin.precision.unwrap_or(38), origin.scale.unwrap_or(0)) {
            (..=18, 0) => (column.to_string(), Kind::BigInteger),
            (precision, scale) => (column.to_string(), Kind::Decimal { precision, scale }),
        },
        "FLOAT" => (all_digits(column), Kind::Double),
        "BOOLEAN" => (format!("cast({column} as varchar)"), Kind::Boolean),
        "BINARY" => (format!("hex_encode({column})"), Kind::Bytes),
        "DATE" => (format!("to_varchar({column}, 'YYYY-MM-DD')"), Kind::Date),
        "TIME" => (format!("to_varchar({column}, '{clock}')"), Kind::Time),
        "TIMESTAMP_NTZ" => (format!("to_varchar({column}, 'YYYY-MM-DD {clock}')"), Kind::Timestamp),
        "TIMESTAMP_TZ" if same_adapter => {
            (format!("to_varchar({column}, 'YYYY-MM-DD {clock} TZH:TZM')"), Kind::Instant)
        }
        "TIMESTAMP_TZ" | "TIMESTAMP_LTZ" => {
            (format!("to_varchar(convert_timezone('UTC', {column}), 'YYYY-MM-DD {clock}') || '+00'"), Kind::Instant)
        }
        "VARIANT" | "OBJECT" | "ARRAY" | "MAP" => (format!("to_json(cast({column} as variant))"), Kind::Json),
        "VECTOR" => (format!("to_json(cast({column} as array))"), Kind::Json),
        "GEOGRAPHY" | "GEOMETRY" => (format!("st_asewkt({column})"), Kind::Text),
        "VARCHAR" => (column.to_string(), Kind::Text),
        _ => (format!("cast({column} as varchar)"), Kind::Text),
    };
    let is_cut = !same_adapter && base.starts_with("TIME");
    let cell = if is_cut { format!("{cell} || {}", refusal_of_nanoseconds(column)) } else { cell };
    let keeps_type = same_adapter && base != "VECTOR";
    (cell, Carried { kind, own_type: keeps_type.then(|| column.data_type.clone()) })
}

/// No text at all, or a cast that fails with the cause. Other warehouses would round a time to microseconds.
fn refusal_of_nanoseconds(column: &Column) -> String {
    let cause = format!("{} has nanoseconds: extract a view that gives it as text, or as microseconds: ", column.name);
    let shown = format!("{} || cast({column} as varchar)", escaped_literal(&cause));
    format!("repeat('', cast(iff(date_part(nanosecond, {column}) % 1000 > 0, {shown}, '0') as integer))")
}

/// Left to itself, Snowflake prints too few digits to tell neighbouring floats apart.
fn all_digits(column: &Column) -> String {
    format!(
        "case {column} when cast('NaN' as float) then 'NaN' when cast('inf' as float) then 'inf' \
         when cast('-inf' as float) then '-inf' else trim(to_varchar({column}, 'S0.0000000000000000EE')) end"
    )
}

pub fn land(kind: Kind) -> Landing {
    Landing::of(match kind {
        Kind::Boolean => "BOOLEAN",
        Kind::SmallInteger | Kind::Integer | Kind::BigInteger => "NUMBER(38,0)",
        Kind::Decimal { precision: precision @ ..=38, scale: scale @ ..=37 } => {
            return Landing::of(format!("NUMBER({precision},{scale})"));
        }
        Kind::Float | Kind::Double => "FLOAT",
        Kind::Bytes => "BINARY(8388608)",
        Kind::Date => "DATE",
        Kind::Time => "TIME(9)",
        Kind::Timestamp => "TIMESTAMP_NTZ(9)",
        Kind::Instant => "TIMESTAMP_TZ(9)",
        // A `variant` would reorder keys, round long numbers, and refuse a repeated key.
        Kind::Json | Kind::Decimal { .. } | Kind::Numeric | Kind::Uuid | Kind::Interval | Kind::Text => {
            "VARCHAR(16777216)"
        }
    })
}

/// Files go to the user's own stage, which needs no right and no DDL.
pub fn load(load: &Load) -> LoadMethod {
    let into = format!("into {} ({})", load.target, commas(&load.columns));
    let read = |cell: fn(usize) -> String| {
        commas(load.columns.iter().enumerate().map(|(place, column)| converted(&cell(place), &column.data_type)))
    };
    let place = format!("@~/rabbet/{}/", load.id);
    LoadMethod::Staged(StagedLoad {
        prefix: format!("insert {into}\nselect {} from values", read(|place| format!("column{}", place + 1))),
        values: vec!["?".into(); load.columns.len()],
        opening: Vec::new(),
        closing: format!(
            "copy {into}\nfrom (select {} from {place})\nfile_format = (type = parquet) on_error = abort_statement",
            read(|place| format!("$1:c{place}::varchar"))
        ),
        tidying: vec![format!("remove {place}")],
        place,
    })
}

fn converted(text: &str, data_type: &str) -> String {
    match data_type.split(['(', ' ']).next().unwrap_or_default() {
        "" | "VARCHAR" => text.to_owned(),
        "BINARY" => format!("to_binary({text}, 'HEX')"),
        "GEOGRAPHY" => format!("to_geography({text})"),
        "GEOMETRY" => format!("to_geometry({text})"),
        "VARIANT" => format!("parse_json({text})"),
        "OBJECT" | "ARRAY" | "MAP" => format!("cast(parse_json({text}) as {data_type})"),
        _ => format!("cast({text} as {data_type})"),
    }
}
