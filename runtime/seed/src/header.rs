//! Makes sure that the first line names the columns, and gives each column a name of its own.

use std::collections::{HashMap, HashSet};

use rabbet_report::{Diagnostic, Location, Result};

use crate::cells::Cells;
use crate::strays::Form;
use crate::{Options, delimiter};

pub fn check(header: &[String], cells: &Cells, options: &Options<'_>, at: &Location) -> Result<()> {
    let fault = |message: &str, hint: &str| Err(Diagnostic::compilation(message).at(at.clone()).hint(hint));
    if header.iter().any(|name| name.contains('\0')) {
        return fault(
            "the header holds zero bytes, as UTF-16 with no byte order mark does",
            "save it as UTF-8, or name its encoding in the seed's config, as in `encoding: utf-16le`",
        );
    }
    if header.iter().all(String::is_empty) || lacks_names(header, cells) {
        return fault(
            "this line looks like a title, or a row of groups: it gives some columns no name of their own",
            "remove all above the header, or else give each column a name",
        );
    }
    if let [only] = header
        && !options.declared.contains(only)
        && is_title_of_one_cell(only, cells)
    {
        return fault(
            "this line looks like a title, with the header below it",
            "remove it; if it does name the only column, give that a type in `column_types`",
        );
    }
    if options.declared.is_empty() && is_data(header, cells) {
        return fault(
            "this line looks like a row, and not like the names of columns",
            "add a header above it; if these are the names, give one of them a type in `column_types`",
        );
    }
    Ok(())
}

/// A spreadsheet pads a title with empty cells, and repeats a merged one. A data frame's index has no name either.
fn lacks_names(header: &[String], cells: &Cells) -> bool {
    let filled = || (0..header.len()).filter(|column| cells.values(*column).next().is_some());
    let Some(next) = filled().filter_map(|column| Some(cells.values(column).next()?.0)).min() else { return false };
    let is_year = |value: &str| value.parse().is_ok_and(|year: u16| (1900..2200).contains(&year));
    let could_name = |value: &str| Form::of(value) == Form::Text || is_year(value);
    let has_unnamed = filled().any(|column| column > 0 && header[column].is_empty());
    let named = header.iter().filter(|name| !name.is_empty()).count();
    let repeats = header.windows(2).any(|pair| !pair[0].is_empty() && pair[0] == pair[1]);
    let is_header_below = || filled().filter_map(|column| cells.value(next, column)).all(could_name);
    (has_unnamed && named == 1) || ((has_unnamed || repeats) && is_header_below())
}

/// The rest of the file is a table with another delimiter, or a name above values.
fn is_title_of_one_cell(title: &str, cells: &Cells) -> bool {
    let mut lines = cells.values(0).map(|(_, line)| line);
    let (Some(first), Some(second)) = (lines.next(), lines.clone().next()) else { return false };
    let is_header_of = |other: char| {
        let is_typed_below = |(name, cell)| Form::of(name) == Form::Text && Form::of(cell) != Form::Text;
        let count = first.matches(other).count();
        count > 0
            && (title.contains(' ') || first.split(other).zip(second.split(other)).any(is_typed_below))
            && lines.clone().all(|line| line.matches(other).count() == count)
    };
    let names_values = title.contains(' ')
        && Form::of(first) == Form::Text
        && !crate::strays::means_missing(first)
        && lines.clone().all(|line| Form::of(line) != Form::Text);
    names_values || delimiter::COMMON.into_iter().filter(|other| *other != ',').any(is_header_of)
}

/// Years may name columns, though hardly the first. A data frame with no names numbers its columns from 0.
fn is_data(header: &[String], cells: &Cells) -> bool {
    let is_numbered = header.iter().enumerate().all(|(index, name)| *name == index.to_string());
    let is_like_its_column = |(column, name): (usize, &String)| {
        cells.values(column).next().is_some_and(|(_, value)| Form::of(value) == Form::of(name))
    };
    !is_numbered && Form::of(&header[0]) != Form::Text && header.iter().enumerate().all(is_like_its_column)
}

/// Leaves out each column with no name and no value. Returns the others' names, and a warning for each made-up one.
///
/// As in dbt, an empty header takes its column's letter, and a repeated one a number: `a`, `a_2`.
pub fn name_columns(header: &[String], cells: &mut Cells, file: &str) -> (Vec<String>, Vec<String>) {
    let is_kept = |(column, name): (usize, &String)| !name.is_empty() || cells.values(column).next().is_some();
    let kept: Vec<_> = header.iter().enumerate().map(is_kept).collect();
    if kept.contains(&false) {
        cells.retain_columns(&kept);
    }
    let (mut names, mut warnings, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for (index, written) in header.iter().enumerate().filter(|(index, _)| kept[*index]) {
        let base = if written.is_empty() { letters(index) } else { written.clone() };
        let count = repeats.entry(base.clone()).or_insert(1);
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            *count += 1;
            name = format!("{base}_{count}");
        }
        if name != *written {
            let column = index + 1;
            warnings
                .push(format!("{file}: column {column} loads as `{name}`; give it a name of its own in the header"));
        }
        names.push(name);
    }
    (names, warnings)
}

/// After `z` come `aa` and `bb`, as in dbt.
fn letters(index: usize) -> String {
    char::from(b'a' + (index % 26) as u8).to_string().repeat(index / 26 + 1)
}
