//! Seed files as people save them, and the names, types and cells that they give.

mod files;
mod types;

use rabbet_contract::SeedRules;
use rabbet_report::Result;
use rabbet_seed::{Options, Seed};

const LENIENT: SeedRules = SeedRules {
    blank_is_null: true,
    keeps_offsets: true,
    unifies_line_ends: true,
    loads_by_type: false,
    unquoted_columns: false,
};

fn options<'a>(delimiter: Option<&'a str>, declared: &[&str], rules: &'a SeedRules) -> Options<'a> {
    Options { delimiter, encoding: None, declared: declared.iter().map(|name| (*name).to_owned()).collect(), rules }
}

fn read_with(text: impl Into<Vec<u8>>, delimiter: &str, declared: &[&str], rules: &SeedRules) -> Result<Seed> {
    Seed::from_bytes(text.into(), "seeds/a.csv", &options(Some(delimiter), declared, rules))
}

/// With no config.
fn read(text: impl Into<Vec<u8>>) -> Result<Seed> {
    Seed::from_bytes(text.into(), "seeds/a.csv", &options(None, &[], &SeedRules::default()))
}

/// A null shows as `∅`.
fn rows(seed: &Seed) -> Vec<Vec<&str>> {
    seed.rows().map(|row| row.map(|cell| cell.unwrap_or("∅")).collect()).collect()
}

fn names(seed: &Seed) -> Vec<&str> {
    seed.columns.iter().map(|column| column.name.as_str()).collect()
}
