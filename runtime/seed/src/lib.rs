//! Reads a seed file into names, inferred types and cells that are ready for a bulk load.

mod cells;
mod delimiter;
mod header;
mod infer;
mod lookalikes;
mod moment;
mod number;
mod records;
mod strays;

use std::path::Path;

use jiff::tz::TimeZone;
use rabbet_contract::SeedRules;
use rabbet_files::Encoding;
use rabbet_manifest::{Config, Value};
use rabbet_report::{Diagnostic, Location, Result, nearest};

use crate::cells::Cells;
use crate::moment::Moment;

/// The largest seed that is read. It is held in memory.
pub const MAX_SEED_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Options<'a> {
    pub delimiter: Option<&'a str>,
    pub encoding: Option<String>,
    /// The keys of the seed's `column_types`. These columns stay text, for the warehouse to cast.
    pub declared: Vec<String>,
    pub rules: &'a SeedRules,
}

impl<'a> Options<'a> {
    pub fn of(config: &'a Config, rules: &'a SeedRules) -> Self {
        let set = |key| config.explicit().get(key).filter(|value| !value.is_null());
        let label = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Self {
            delimiter: set("delimiter").map(|_| config.delimiter.as_str()),
            encoding: set("encoding").map(label),
            declared: config.mapping("column_types").keys().cloned().collect(),
            rules,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// Whether `column_types` names it.
    pub is_declared: bool,
}

/// A column's type, which fixes the form of its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Plain digits that fit 32 bits. Also a column of nulls.
    Integer,
    BigInt,
    /// Plain digits, at most 1,000.
    WideInteger {
        digits: usize,
    },
    /// As `f64` parses it.
    Double,
    /// `true` or `false`.
    Boolean,
    /// `2024-01-02`.
    Date,
    /// `2024-01-02 03:04:05`, then perhaps six digits of fraction. See [`Seed::shift_to_zone`] for offsets.
    Timestamp,
    Text,
}

#[derive(Debug)]
pub struct Seed {
    pub columns: Vec<Column>,
    /// What may surprise in a table whose cells are all right. Each names the file, and the fix.
    pub warnings: Vec<String>,
    cells: Cells,
    file: String,
}

impl Seed {
    /// `file` is the name that messages give it.
    pub fn read(path: &Path, file: &str, options: &Options<'_>) -> Result<Self> {
        let bytes = rabbet_files::read_bytes(path, MAX_SEED_BYTES).map_err(|mut error| {
            error.at = Some(Location::file(file));
            error
        })?;
        Self::from_bytes(bytes, file, options)
    }

    pub fn from_bytes(bytes: Vec<u8>, file: &str, options: &Options<'_>) -> Result<Self> {
        let text = decode(&bytes, options.encoding.as_deref(), file)?;
        drop(bytes);
        let records = delimiter::split(&text, options.delimiter, options.rules.unifies_line_ends, file)?;
        let (written, delimiter) = (records.header.clone(), records.delimiter);
        let header_at = Location::line(file, records.header_line);
        let mut cells = records.into_cells(text);
        header::check(&written, &cells, options, &header_at)?;

        let (names, mut warnings) = header::name_columns(&written, &mut cells, file);
        let column = |(index, name): (usize, String)| {
            let is_declared = options.declared.contains(&name);
            Column { kind: if is_declared { Kind::Text } else { infer::kind(&cells, index) }, name, is_declared }
        };
        let columns: Vec<_> = names.into_iter().enumerate().map(column).collect();
        let odd_cells = strays::check(&columns, &cells, file)?;
        lookalikes::refuse_ambiguous_numbers(&columns, &cells, delimiter, file)?;
        warnings.extend(lookalikes::explain_text_columns(&columns, &cells, &odd_cells, file));
        for name in options.declared.iter().filter(|name| columns.iter().all(|column| column.name != **name)) {
            let fix = nearest(name, columns.iter().map(|column| column.name.as_str()))
                .map_or_else(|| "remove it".to_owned(), |near| format!("did you mean `{near}`?"));
            warnings.push(format!("{file} has no column `{name}`, which `column_types` names; {fix}"));
        }

        for (index, column) in columns.iter().enumerate() {
            infer::normalize(&mut cells, index, column.kind, options.rules);
        }
        Ok(Self { columns, warnings, cells, file: file.to_owned() })
    }

    pub fn len(&self) -> usize {
        self.cells.rows().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each row has a cell for each column; `None` is null.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = Option<&str>>> {
        self.cells.rows()
    }

    /// The characters in a column's longest cell, which is 0 if all are null.
    pub fn longest(&self, column: usize) -> usize {
        self.rows().filter_map(|mut row| row.nth(column)?).map(|cell| cell.chars().count()).max().unwrap_or(0)
    }

    /// Under [`SeedRules::keeps_offsets`] a timestamp ends in its offset, as `+02:00`, which a bulk load would
    /// drop. This turns each such cell into the plain time in the connection's zone.
    pub fn shift_to_zone(&mut self, zone: &str) -> Result<()> {
        let known = TimeZone::get(zone).or_else(|_| TimeZone::posix(zone)).ok();
        let mut stuck = false;
        for (index, _) in self.columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Timestamp) {
            self.cells.rewrite(index, |cell, out| {
                let zoned = Moment::normalized(cell).filter(|moment| moment.offset.is_some());
                let shifted = zoned.and_then(|moment| moment.in_zone(known.as_ref()?));
                stuck |= zoned.is_some() && shifted.is_none();
                shifted.map(|moment| moment.write(out)).is_some()
            });
        }
        if stuck {
            let message = format!("a timestamp with an offset cannot be shifted to the connection's zone, `{zone}`");
            return Err(Diagnostic::runtime(message)
                .at(Location::file(&self.file))
                .hint("give the column a type with a time zone in `column_types`"));
        }
        Ok(())
    }
}

fn decode(bytes: &[u8], label: Option<&str>, file: &str) -> Result<String> {
    const NAME_IT: &str = "save it as UTF-8, or name its encoding in the seed's config, as in `encoding: windows-1252`";
    let fault = |message: String| Diagnostic::compilation(message).at(Location::file(file));
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(fault("the seed is a workbook or an archive, not text".into()).hint("export it as CSV"));
    }
    let label = label.unwrap_or("utf-8");
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        fault(format!("`{label}` is not an `encoding` that rabbet knows"))
            .hint("write a label of the Encoding Standard, such as windows-1252, latin2, shift_jis or utf-16le")
    })?;
    rabbet_files::decode(bytes, encoding)
        .map_err(|bad| Diagnostic::compilation(bad.to_string()).at(Location::line(file, bad.line)).hint(NAME_IT))
}
