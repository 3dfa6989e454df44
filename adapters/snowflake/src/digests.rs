//! Digests of a table's values. They are billed, so the host asks only to settle a model or to verify a skip.

use rabbet_sdk::sql::{commas, quoted};
use rabbet_sdk::{ScannedColumn, TableScan, survey};

pub fn query(scan: &TableScan) -> Option<String> {
    // A hash follows a column's collation, under which `a` may equal `A`.
    let exact = |column: &&ScannedColumn| match quoted(&column.name) {
        name if column.data_type.contains(" COLLATE ") => format!("hex_encode({name})"),
        name => name,
    };
    survey::digests(scan, |columns| Some(format!("hash_agg({})", commas(columns.iter().map(exact)))))
}
