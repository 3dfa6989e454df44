//! Digests of a table's values.

use rabbet_sdk::sql::{backticked, commas};
use rabbet_sdk::{ScannedColumn, TableScan, survey};

/// How the names of the types start whose text tells all their values apart. A float's may not.
const EXACT: [&str; 11] =
    ["tinyint", "smallint", "int", "bigint", "largeint", "boolean", "decimal", "date", "char", "varchar", "text"];

pub fn query(scan: &TableScan) -> Option<String> {
    let cell = |column: &&ScannedColumn| {
        let kind = column.data_type.to_lowercase().replace("string", "text");
        let is_exact = EXACT.iter().any(|name| kind.starts_with(name));
        is_exact.then(|| format!("ifnull(md5(cast({} as string)), '-')", backticked(&column.name)))
    };
    survey::digests(scan, |columns| {
        let row = commas(columns.iter().map(cell).collect::<Option<Vec<_>>>()?);
        let number = format!("cast(conv(substr(md5(concat({row})), 1, 15), 16, 10) as decimal(38, 0))");
        Some(format!("ifnull(cast(sum({number}) as string), '')"))
    })
}
