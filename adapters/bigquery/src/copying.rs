//! Rows as text: reading them for a copy, and loading them from a copy or a seed.

use rabbet_sdk::sql::commas;
use rabbet_sdk::{Carried, Kind, Landing, Load, LoadMethod, OriginColumn, Read, Reading, StagedLoad};

pub fn read(read: &Read) -> Reading {
    let (cells, columns): (Vec<_>, _) = read.columns.iter().map(|column| carry(column, read.same_adapter)).unzip();
    Reading { sql: format!("select {} from {} as origin", commas(cells), read.relation), columns }
}

fn carry(origin: &OriginColumn, same_adapter: bool) -> (String, Carried) {
    let (column, data_type) = (format!("origin.{}", origin.column), origin.column.data_type.as_str());
    let (text, is_nested) = (format!("cast({column} as string)"), data_type.contains('<'));
    let (cell, kind) = match data_type {
        "STRING" => (column, Kind::Text),
        "BOOLEAN" => (column, Kind::Boolean),
        "INT64" => (column, Kind::BigInteger),
        "FLOAT64" => (column, Kind::Double),
        "NUMERIC" => (column, Kind::Decimal { precision: 38, scale: 9 }),
        "BIGNUMERIC" => (column, Kind::Numeric),
        "DATE" => (column, Kind::Date),
        "TIME" => (column, Kind::Time),
        "DATETIME" => (text, Kind::Timestamp),
        "TIMESTAMP" => (format!("format_timestamp('%F %H:%M:%E6S+00', {column}, 'UTC')"), Kind::Instant),
        "BYTES" => (format!("to_hex({column})"), Kind::Bytes),
        "JSON" => (column, Kind::Json),
        "GEOGRAPHY" => (format!("st_astext({column})"), Kind::Text),
        _ if is_nested => (format!("if({column} is null, null, to_json_string({column}))"), Kind::Json),
        _ => (text, Kind::Text),
    };
    (cell, Carried { kind, own_type: (same_adapter && !is_nested).then(|| data_type.to_owned()) })
}

pub fn land(kind: Kind) -> Landing {
    Landing::of(match kind {
        Kind::Boolean => "BOOLEAN",
        Kind::SmallInteger | Kind::Integer | Kind::BigInteger => "INT64",
        Kind::Decimal { precision, scale: scale @ ..=9 } if precision <= scale + 29 => "NUMERIC",
        Kind::Decimal { precision, scale: scale @ ..=38 } if precision <= scale + 38 => "BIGNUMERIC",
        Kind::Float | Kind::Double => "FLOAT64",
        Kind::Bytes => "BYTES",
        Kind::Date => "DATE",
        Kind::Time => "TIME",
        Kind::Timestamp => "DATETIME",
        Kind::Instant => "TIMESTAMP",
        // `json` would reorder keys, drop repeated ones, and refuse long numbers.
        Kind::Json | Kind::Decimal { .. } | Kind::Numeric | Kind::Uuid | Kind::Interval | Kind::Text => "STRING",
    })
}

/// Those that a load job reads from text as a `cast` does.
const LOADABLE: [&str; 10] =
    ["STRING", "INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC", "BOOLEAN", "DATE", "TIME", "DATETIME", "TIMESTAMP"];

/// A seed goes straight into its table, by load jobs, which are free. Other tables are written too often for the daily
/// quota on those. Their files go into a table of strings, which expires if a run dies.
pub fn load(load: &Load) -> LoadMethod {
    if load.is_seed && load.columns.iter().all(|column| LOADABLE.contains(&column.data_type.as_str())) {
        return LoadMethod::Append;
    }
    let insert = format!("insert into {} ({})", load.target, commas(&load.columns));
    let [project, dataset] =
        [&load.target.database, &load.target.schema].map(|part| part.as_deref().unwrap_or_default());
    let name = format!("rabbet_load_{}", load.id);
    let staged = format!("`{project}`.`{dataset}`.`{name}`");
    let places = || load.columns.iter().enumerate();
    LoadMethod::Staged(StagedLoad {
        prefix: format!("{insert} values"),
        values: load.columns.iter().map(|column| converted("?", &column.data_type)).collect(),
        place: format!("{project}.{dataset}.{name}"),
        opening: vec![format!(
            "create table {staged} ({})\noptions (expiration_timestamp = timestamp_add(current_timestamp(), interval 24 hour))",
            commas(places().map(|(place, _)| format!("c{place} string")))
        )],
        closing: format!(
            "{insert}\nselect {} from {staged}",
            commas(places().map(|(place, column)| converted(&format!("c{place}"), &column.data_type)))
        ),
        tidying: vec![format!("drop table if exists {staged}")],
    })
}

fn converted(text: &str, data_type: &str) -> String {
    match data_type {
        "" | "STRING" => text.to_owned(),
        "BYTES" => format!("from_hex({text})"),
        "JSON" => format!("parse_json({text})"),
        "GEOGRAPHY" => format!("st_geogfromtext({text})"),
        _ => format!("cast({text} as {data_type})"),
    }
}
