//! Digests of a table's values, which stay as they are when its parts are merged.

use rabbet_sdk::sql::commas;
use rabbet_sdk::{TableScan, survey};

pub fn query(scan: &TableScan) -> Option<String> {
    survey::digests(scan, |columns| {
        let quoted = columns.iter().map(|column| format!("`{}`", column.name.replace('\\', r"\\").replace('`', r"\`")));
        Some(format!("toString(sum(reinterpretAsUInt128(sipHash128(formatRow('RowBinary', {})))))", commas(quoted)))
    })
}
