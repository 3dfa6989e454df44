//! Digests of a table's values. That of all its columns is also its version.

use rabbet_sdk::sql::{backticked, commas};
use rabbet_sdk::{ScannedColumn, TableScan};

/// An aggregate over columns, each given by its name and its bare type. Each cell is digested or quoted first, so that
/// no two rows join into one text.
pub fn of_columns<'c>(columns: impl Iterator<Item = (&'c str, &'c str)>) -> String {
    let digested = |(name, kind): (&str, &str)| match (backticked(name), kind) {
        (name, "timestamp") => format!("quote(unix_timestamp({name}))"),
        (name, "float") => format!("quote({name} + 0e0)"),
        (name, "decimal" | "double" | "date" | "datetime" | "time") => format!("quote({name})"),
        (name, kind) if kind.ends_with("int") && !kind.ends_with("point") => format!("quote({name})"),
        (name, _) => format!("quote(sha2({name}, 256))"),
    };
    let row = format!("concat_ws(',', {})", commas(columns.map(digested)));
    format!("sum(cast(conv(left(sha2({row}, 256), 16), 16, 10) as unsigned))")
}

pub fn query(scan: &TableScan) -> Option<String> {
    let all = Vec::from_iter(0..scan.columns.len());
    let digest = |places: &Vec<usize>| {
        let columns = places.iter().map(|place| scan.columns.get(*place)).collect::<Option<Vec<&ScannedColumn>>>()?;
        let bare = columns.iter().map(|it| (&*it.name, it.data_type.split(['(', ' ']).next().unwrap_or_default()));
        Some(if columns.is_empty() { "count(*)".into() } else { format!("coalesce({}, 0)", of_columns(bare)) })
    };
    // Each is computed once, however many sets it serves.
    let mut distinct: Vec<_> = [&all].into_iter().chain(&scan.sets).collect();
    distinct.sort();
    distinct.dedup();
    let inner = distinct.iter().enumerate().map(|(at, places)| Some(format!("{} as d{at}", digest(places)?)));
    let outer =
        [&all].into_iter().chain(&scan.sets).map(|places| Some(format!("d{}", distinct.binary_search(&places).ok()?)));
    let (inner, outer) = (inner.collect::<Option<Vec<_>>>()?, outer.collect::<Option<Vec<_>>>()?);
    Some(format!(
        "select n, {} from (select count(*) as n, {} from {}) as digests",
        commas(outer),
        commas(inner),
        scan.relation
    ))
}
