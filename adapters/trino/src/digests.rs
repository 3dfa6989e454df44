//! Digests of a table's values.

use rabbet_sdk::sql::{joined, quoted};
use rabbet_sdk::{ScannedColumn, TableScan, survey};

pub fn query(scan: &TableScan) -> Option<String> {
    survey::digests(scan, |columns| {
        let row = joined(columns.iter().map(|column| cell(column)).collect::<Option<Vec<_>>>()?, " || ");
        let number = format!("cast(from_big_endian_64(substr(md5({row}), 1, 8)) as decimal(38, 0))");
        Some(format!("coalesce(cast(sum({number}) as varchar), '')"))
    })
}

/// Sixteen bytes for any value. None for a type whose values are not sure to be told apart.
fn cell(ScannedColumn { name, data_type }: &ScannedColumn) -> Option<String> {
    let name = quoted(name);
    let bytes = match data_type.split('(').next()? {
        "varbinary" => name,
        "real" => format!("to_ieee754_32({name})"),
        "double" => format!("to_ieee754_64({name})"),
        "boolean" | "integer" | "bigint" | "decimal" | "varchar" | "uuid" | "date" | "time" | "timestamp" => {
            format!("to_utf8(cast({name} as varchar))")
        }
        _ => return None,
    };
    Some(format!("coalesce(md5({bytes}), X'{}')", "00".repeat(16)))
}
