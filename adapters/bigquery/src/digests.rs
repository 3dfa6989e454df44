//! Digests of a table's values. They are billed, so the host asks only to settle a model or to verify a skip.

use rabbet_sdk::sql::commas;
use rabbet_sdk::{TableScan, survey};

pub fn query(scan: &TableScan) -> Option<String> {
    survey::digests(scan, |columns| {
        // Without escapes, since BigQuery allows neither of these in a column's name.
        let is_plain = columns.iter().all(|column| !column.name.contains(['`', '\\']));
        let row = commas(columns.iter().map(|column| format!("`{}`", column.name)));
        let sum = format!("sum(cast(farm_fingerprint(to_json_string(struct({row}))) as numeric))");
        is_plain.then(|| format!("coalesce(cast({sum} as string), '')"))
    })
}
