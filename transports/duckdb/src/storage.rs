//! The call `storage_digest`: a digest of a table as the file holds it, which costs far less than reading its rows.
//!
//! Equal digests mean equal rows. A block's number would not do, since DuckDB reuses freed blocks, so its bytes are
//! hashed. Whatever is not wholly in the blocks, or is laid out in a way not known here, has no digest.

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::OnceLock;

use rabbet_contract::ServiceCall;
use rabbet_transport::{Cell, Error, Fetch, Result};
use serde::Deserialize;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::statement::Link;
use crate::{quote_name, quote_text};

const METHOD: &str = "storage_digest";
/// The releases whose layout is known.
const RELEASES: &str = "2.0.";
/// Three headers come before the first block.
const FIRST_BLOCK: u64 = 3 * 4096;
/// Each keeps a segment in the blocks that it lists, or, for a constant, in its statistics.
const COMPRESSIONS: [&str; 12] = [
    "ALP",
    "ALPRD",
    "BitPacking",
    "Constant",
    "DICT_FSST",
    "Dictionary",
    "Empty Validity",
    "FSST",
    "RLE",
    "Roaring",
    "Uncompressed",
    "ZSTD",
];

#[derive(Deserialize)]
pub struct Table {
    database: String,
    schema: String,
    name: String,
    /// With any generated ones, which are not stored.
    columns: usize,
}

impl Table {
    pub fn of(call: &ServiceCall) -> Result<Self> {
        let table = serde_json::from_value(call.arguments.clone().into()).ok().filter(|_| call.method == METHOD);
        table.ok_or_else(|| {
            Error::config(format!("DuckDB's call `{METHOD}` takes `database`, `schema`, `name` and `columns`"))
        })
    }
}

pub struct Storage {
    /// Never closed: that would give up the process's lock on the file, which is DuckDB's.
    file: &'static File,
    block_size: OnceLock<Option<u64>>,
}

impl Storage {
    /// Call before DuckDB opens the file. If the path names this file afterwards too, then DuckDB has the same.
    pub fn open(path: &str, release: &str) -> Option<Self> {
        // Windows does not share the file.
        let is_readable = cfg!(unix) && release.starts_with(RELEASES) && std::path::Path::new(path).is_file();
        let file = is_readable.then(|| File::open(path))?.ok()?;
        Some(Self { file: Box::leak(Box::new(file)), block_size: OnceLock::new() })
    }

    pub fn digest(&self, link: &Link, table: &Table) -> Option<String> {
        let name = [&table.database, &table.schema, &table.name].map(|part| quote_name(part)).join(".");
        let block_size = self.block_size(link, &table.database)?;
        let sql = format!("select * replace (stats::varchar as stats) from pragma_storage_info({})", quote_text(&name));
        let listing = link.run(&sql, Fetch::All).ok()?;
        let field =
            |row: &'_ [Cell], name: &str| row.get(listing.columns.iter().position(|it| it.name == name)?).cloned();
        let (mut columns, mut blocks, mut stored_rows) = (BTreeSet::new(), BTreeSet::new(), 0);
        for row in &listing.rows {
            let text = |name| Some(field(row, name)?.as_str()?.to_owned());
            let (column, path) = (text("column_name")?, text("column_path")?);
            let Cell::List(more_blocks) = field(row, "additional_block_ids")? else { return None };
            // A column of plain values has itself, `[3]`, and its nulls, `[3, 0]`.
            let is_known = path.split_once(", ").is_none_or(|(_, child)| child == "0]")
                && COMPRESSIONS.contains(&text("compression")?.as_str())
                && !column.eq_ignore_ascii_case("rowid");
            let is_stored =
                (field(row, "persistent")?, field(row, "has_updates")?) == (Cell::Bool(true), Cell::Bool(false));
            (is_known && is_stored).then_some(())?;
            stored_rows += if path == "[0]" { number(&field(row, "count")?)? } else { 0 };
            blocks.extend(more_blocks.iter().chain([&field(row, "block_id")?]).filter_map(number));
            columns.insert(column);
        }
        (columns.len() == table.columns).then_some(())?;

        // Deleted rows stay in their blocks.
        let mut kept = rows(link, &format!("select count(*) from {name}"))?;
        if number(kept.first()?.first()?)? != stored_rows {
            kept = rows(link, &format!("select count(*), bit_xor(hash(rowid)) from {name}"))?;
        }
        let layout: BTreeSet<_> = listing.rows.iter().chain(&kept).map(|row| format!("{row:?}\n")).collect();
        let (mut whole, mut bytes) = (Xxh3::new(), vec![0; usize::try_from(block_size).ok()?]);
        layout.iter().for_each(|line| whole.update(line.as_bytes()));
        for block in blocks {
            read_at(self.file, &mut bytes, FIRST_BLOCK.checked_add(block.checked_mul(block_size)?)?)?;
            whole.update(&xxh3_128(&bytes).to_le_bytes());
        }
        Some(format!("{:032x}", whole.digest128()))
    }

    /// None if the database is not in this file. That is asked each time, since a hook may attach another.
    fn block_size(&self, link: &Link, database: &str) -> Option<u64> {
        let row_of = |sql: &str| {
            let is_named = |row: &Vec<Cell>| {
                row.first().and_then(Cell::as_str).is_some_and(|it| it.eq_ignore_ascii_case(database))
            };
            rows(link, sql)?.into_iter().find(is_named)
        };
        let [_, Cell::Text(kind), Cell::Text(path)] =
            &row_of("select database_name, type, path from duckdb_databases()")?[..]
        else {
            return None;
        };
        (kind == "duckdb" && same_file(self.file, path)).then_some(())?;
        *self
            .block_size
            .get_or_init(|| number(row_of("select database_name, block_size from pragma_database_size()")?.last()?))
    }
}

fn rows(link: &Link, sql: &str) -> Option<Vec<Vec<Cell>>> {
    link.run(sql, Fetch::All).ok().map(|reply| reply.rows)
}

/// None for -1, which stands for no block.
fn number(cell: &Cell) -> Option<u64> {
    if let Cell::Int(number) = cell { (*number).try_into().ok() } else { None }
}

#[cfg(unix)]
fn same_file(file: &File, path: &str) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |found: std::io::Result<std::fs::Metadata>| found.ok().map(|it| (it.dev(), it.ino()));
    identity(file.metadata()).is_some_and(|own| identity(std::fs::metadata(path)) == Some(own))
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> Option<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset).ok()
}

#[cfg(not(unix))]
fn same_file(_: &File, _: &str) -> bool {
    false
}

#[cfg(not(unix))]
fn read_at(_: &File, _: &mut [u8], _: u64) -> Option<()> {
    None
}
