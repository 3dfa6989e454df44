//! Digests of a table's values. They take compute, so the host asks only to settle a model or to verify a skip.

use rabbet_sdk::sql::{backticked, commas};
use rabbet_sdk::{ScannedColumn, TableScan, survey};

pub fn query(scan: &TableScan) -> Option<String> {
    // The hash passes over a null, wherever it stands, and follows a collation.
    let exact = |column: &&ScannedColumn| match (backticked(&column.name), &column.data_type) {
        (_, kind) if kind.to_lowercase().contains("collate") => None,
        (name, kind) if kind.contains('<') => Some(format!("{name} is null, {name}, cast({name} as string)")),
        (name, _) => Some(format!("{name} is null, {name}")),
    };
    survey::digests(scan, |columns| {
        let row = commas(columns.iter().map(exact).collect::<Option<Vec<_>>>()?);
        Some(format!("coalesce(cast(sum(cast(xxhash64({row}) as decimal(38, 0))) as string), '')"))
    })
}
