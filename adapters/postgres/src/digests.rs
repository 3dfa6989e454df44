//! Digests of a table's values, from one scan.
//!
//! Most of Postgres's hashes take equal values for the same (`1.0` and `1.00`), and some take others too (a numeric's
//! sign; the halves of a bigint or a time). So only those of 32-bit integers, uuids and bytes are used.

use std::collections::BTreeSet;

use rabbet_sdk::sql::{commas, joined, quoted, stable_hash};
use rabbet_sdk::{ScannedColumn, TableScan};

use crate::changes::row_versions;

/// Whether the session writes each float and time in full.
const IS_TEXT_EXACT: &str =
    "(select current_setting('extra_float_digits')::int > 0 and current_setting('datestyle') like 'ISO%')";
/// Bracketing this many terms at a time keeps a wide table's expression shallow.
const TERMS: usize = 40;

/// None if a set has a column that the scan lacks.
pub fn query(TableScan { relation, columns, sets, .. }: &TableScan) -> Option<String> {
    let table = format!("{}.{}", quoted(relation.schema.as_deref().unwrap_or_default()), quoted(&relation.name));
    let cells = ["count(*)".to_owned(), row_versions(&table)].into_iter().chain(sets.iter().map(|set| digest(set)));
    let used: BTreeSet<_> = sets.iter().flatten().collect();
    if used.is_empty() {
        return Some(format!("select {} from {table}", commas(cells)));
    }
    let named = |place: &usize| Some(format!("coalesce({}, 0) as hash_{place}", hash(columns.get(*place)?)));
    let hashes: Option<Vec<_>> = used.into_iter().map(named).collect();
    // Without the offset, each set would hash its columns anew. Without its quotes, the scan would not be parallel.
    Some(format!(
        "select {} from (\n  select tableoid, ctid, xmin, {} from {table} as scanned offset '0'\n) as {}",
        commas(cells),
        commas(hashes?),
        quoted(&relation.name)
    ))
}

/// A row's hashes are mixed again before the sum, which would otherwise miss values that swap rows.
fn digest(set: &[usize]) -> String {
    if set.is_empty() {
        return "count(*)::text".into();
    }
    let terms: Vec<_> = BTreeSet::from_iter(set).into_iter().map(|place| format!("hash_{place}")).collect();
    let row = joined(terms.chunks(TERMS).map(|terms| format!("({})", terms.join(" # "))), " # ");
    format!("concat(count(*), ':', sum({}))", mixed(&row))
}

/// A hash of all 64 bits, which only a seed can take.
fn mixed(bigint: &str) -> String {
    format!("hashint4extended(0, {bigint})")
}

/// Null for a null. The seed is from the column's name, so that values which swap columns do not cancel.
fn hash(ScannedColumn { name, data_type }: &ScannedColumn) -> String {
    let (column, seed) = (format!("scanned.{}", quoted(name)), stable_hash(name) >> 1);
    let of_text = |text: String| format!("hashtextextended({text} collate \"C\", {seed})");
    let of_bytes = |send: &str| of_text(format!("encode({send}({column}), 'hex')"));
    match base_type(data_type).as_str() {
        "boolean" | "smallint" | "integer" => format!("hashint4extended({column}::int4, {seed})"),
        "bigint" => mixed(&format!("{column} # {seed}")),
        "uuid" => format!("uuid_hash_extended({column}, {seed})"),
        "text" | "character varying" | "numeric" | "json" | "jsonb" | "xml" => of_text(format!("{column}::text")),
        "real" => of_bytes("float4send"),
        "double precision" => of_bytes("float8send"),
        "date" => of_bytes("date_send"),
        "timestamp without time zone" => of_bytes("timestamp_send"),
        "timestamp with time zone" => of_bytes("timestamptz_send"),
        "bytea" => format!("hash_array_extended(array[{column}], {seed})"),
        // A row is written by its type's own output, where a cast may trim. Not every type has a binary form.
        _ => of_text(format!(
            "case when {IS_TEXT_EXACT} then row({column})::text else encode(record_send(row({column})), 'hex') end"
        )),
    }
}

/// Without its size and collation: `timestamp with time zone` for `timestamp(3) with time zone`.
fn base_type(data_type: &str) -> String {
    let name = data_type.split(" collate ").next().unwrap_or_default();
    name.split(['(', ')']).step_by(2).collect()
}
