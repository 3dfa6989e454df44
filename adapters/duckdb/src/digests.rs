//! Digests of a table's values, from one scan.
//!
//! `hash()` is made for joins, so it takes equal values for the same, and is weak on some types. Each column goes in as
//! parts that it does tell apart.

use std::collections::BTreeSet;

use rabbet_sdk::TableScan;
use rabbet_sdk::sql::{commas, quoted, sizes};

/// A macro of the user's may have the bare name.
const HASH: &str = "system.main.hash";
/// The most digits of a decimal that is stored in 64 bits.
const NARROW_DIGITS: u32 = 18;
/// `hash()` mixes strings of up to this many bytes well.
const SHORT_STRING: usize = 10;

/// How a type's values reach `hash()`.
#[derive(Clone, Copy)]
enum Form {
    /// An integer of up to 64 bits, of which the hash is a permutation.
    Word,
    /// The hash drops the sign of zero and NaN.
    Float,
    /// The hash of 128 bits is that of one half xor that of the other, so 0 and -1 collide. So too for the next two.
    /// It holds the type of the upper half.
    WideInteger(&'static str),
    WideDecimal,
    Uuid,
    Blob,
    /// The hash would apply a collation, take a month for 30 days, and flatten lists and structs.
    Text,
    /// Its text does not say which type a value has. A sort key does.
    Tagged,
}

impl Form {
    fn of(data_type: &str) -> Self {
        match data_type {
            "BOOLEAN" | "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" => Self::Word,
            "UTINYINT" | "USMALLINT" | "UINTEGER" | "UBIGINT" => Self::Word,
            "DATE" | "TIME" | "TIME_NS" | "TIMESTAMP" | "TIMESTAMP WITH TIME ZONE" => Self::Word,
            "TIMESTAMP_S" | "TIMESTAMP_MS" | "TIMESTAMP_NS" => Self::Word,
            "FLOAT" | "DOUBLE" => Self::Float,
            "HUGEINT" => Self::WideInteger("bigint"),
            "UHUGEINT" => Self::WideInteger("ubigint"),
            "UUID" => Self::Uuid,
            "BLOB" => Self::Blob,
            _ if data_type.starts_with("DECIMAL(") && data_type.ends_with(')') => match sizes(data_type).first() {
                Some(..=NARROW_DIGITS) => Self::Word,
                _ => Self::WideDecimal,
            },
            _ if data_type.contains("UNION(") || data_type.contains("VARIANT") => Self::Tagged,
            _ => Self::Text,
        }
    }

    fn value(self, column: &str) -> String {
        match self {
            Self::Text => format!("cast({column} as varchar)"),
            Self::Tagged => {
                format!("concat(cast({column} as varchar), hex(create_sort_key({column}, 'asc nulls last')))")
            }
            _ => column.to_owned(),
        }
    }

    /// What is hashed for a [`Self::value`].
    ///
    /// A string is mixed eight bytes at a time by multiplication alone, so changes to bytes 7 and 15 cancel once in 256
    /// times. A second hash, four bytes out of step, sees them.
    fn parts(self, value: &str) -> Vec<String> {
        let with = |second: String| vec![value.to_owned(), second];
        let if_long = |size: &str, shifted: String| {
            format!("case when {size}({value}) > {SHORT_STRING} then {HASH}({shifted}) end")
        };
        match self {
            Self::Word => vec![value.to_owned()],
            Self::Float => with(format!("signbit({value})")),
            Self::WideInteger(half) => with(format!("cast({value} >> 64 as {half})")),
            Self::WideDecimal => with(format!("cast({value} as double)")),
            Self::Uuid => with(format!("cast({value} as uhugeint) >> 64")),
            Self::Blob => with(if_long("octet_length", format!("cast('....' as blob) || {value}"))),
            Self::Text | Self::Tagged => {
                let exact = |text: &str| format!("({text}) collate \"binary\"");
                vec![format!("{HASH}({})", exact(value)), if_long("strlen", exact(&format!("'....' || {value}")))]
            }
        }
    }
}

/// None if the scan has no columns, or a set has one that the scan lacks.
pub fn query(TableScan { relation, columns, is_ordered, sets }: &TableScan) -> Option<String> {
    if columns.is_empty() {
        return None;
    }
    // `rowid` has gaps, changes at a commit, and may be a column's name.
    let order = is_ordered.then_some("place");
    let mut values: Vec<_> = order.iter().map(|name| format!("row_number() over () as {name}")).collect();
    let mut parts: Vec<_> = order.iter().map(ToString::to_string).collect();
    let mut part_names = Vec::new();
    for (place, column) in columns.iter().enumerate() {
        let (form, value) = (Form::of(&column.data_type), format!("value_{place}"));
        values.push(format!("{} as {value}", form.value(&format!("scanned.{}", quoted(&column.name)))));
        let mut names = Vec::new();
        for part in form.parts(&value) {
            let name = format!("part_{}", parts.len());
            parts.push(format!("{part} as {name}"));
            names.push(name);
        }
        part_names.push(commas(names));
    }

    // Xor is the faster, and cancels only equal rows, which differ in their place. The second hash mixes in the last part.
    let total = if *is_ordered { "bit_xor" } else { "sum" };
    let digest = |set: BTreeSet<usize>| {
        let names: Option<Vec<_>> = set.iter().map(|place| part_names.get(*place).map(String::as_str)).collect();
        let row = commas(order.into_iter().chain(names?));
        let hashes = if set.is_empty() { String::new() } else { format!(", ':', {total}({HASH}({HASH}({row})))") };
        Some(format!("concat(count(*){hashes})"))
    };
    // DuckDB computes equal aggregates once.
    let sets = sets.iter().map(|set| set.iter().copied().collect());
    let digests: Option<Vec<_>> = std::iter::once((0..columns.len()).collect()).chain(sets).map(digest).collect();
    Some(format!(
        "select count(*), {} from (\n  select {} from (\n    select {} from {relation} as scanned\n  )\n)",
        commas(digests?),
        commas(parts),
        commas(values)
    ))
}
