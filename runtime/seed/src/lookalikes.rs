//! Numbers and dates in forms that are not read. They load as the text that they are, and a warning says why.

use std::sync::LazyLock;

use rabbet_report::{Diagnostic, Location, Result};
use regex::Regex;

use crate::cells::Cells;
use crate::number::Number;
use crate::strays::{Form, OddCell};
use crate::{Column, Kind, infer};

macro_rules! pattern {
    ($name:ident, $text:literal) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is a tested constant"));
    };
}

pattern!(DECIMAL_COMMA, r"^-?[0-9]+([. \u{a0}\u{202f}][0-9]{3})*,[0-9]+$");
pattern!(GROUPED, r"^-?[0-9]{1,3}([.' \u{a0}\u{202f}][0-9]{3})+(\.[0-9]+)?$");
pattern!(OTHER_MINUS, r"^(\([0-9.,]+\)|[0-9.,]+-|[−–][0-9.,]+)$");
pattern!(
    OTHER_DATE,
    r"^([0-9]{1,2}[-/. ]([0-9]{1,2}|[A-Za-z]{3,9})[-/. ][0-9]{4}|[0-9]{4}[/.][0-9]{1,2}[/.][0-9]{1,2})($|[ T][0-9]+:)"
);

fn is_number(value: &str) -> bool {
    Number::parse(value).is_some()
}

/// The first value in another form, if all the others are plain numbers.
fn first_among_numbers(cells: &Cells, column: usize, is_other: impl Fn(&str) -> bool) -> Option<(usize, &str)> {
    let mut others = cells.values(column).filter(|(_, value)| !is_number(value));
    let first = others.clone().next()?;
    others.all(|(_, value)| value.contains(|c: char| c.is_ascii_digit()) && is_other(value)).then_some(first)
}

/// Where commas may be decimal marks, `1,200` and `1.200` each have two readings.
pub fn refuse_ambiguous_numbers(columns: &[Column], cells: &Cells, delimiter: char, file: &str) -> Result<()> {
    let has_decimal_commas = || {
        let is_decimal = |value: &str| value.contains(',') && DECIMAL_COMMA.is_match(value);
        (0..columns.len()).any(|index| first_among_numbers(cells, index, is_decimal).is_some())
    };
    let is_numeric = |kind| !matches!(kind, Kind::Text | Kind::Boolean | Kind::Date | Kind::Timestamp);
    for (index, Column { name, .. }) in columns.iter().enumerate().filter(|(_, column)| is_numeric(column.kind)) {
        let mut marked = cells.values(index).filter(|(_, value)| value.contains(['.', ',']));
        let Some((row, value)) = marked.clone().next() else { continue };
        let mark = if value.contains(',') { ',' } else { '.' };
        let reads_both_ways = |(_, value): (usize, &str)| {
            let figure = value.trim_matches(|c: char| !c.is_ascii_digit());
            figure.split_once(mark).is_some_and(|(whole, rest)| {
                whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3 && rest.parse::<u16>().is_ok()
            })
        };
        if marked.all(reads_both_ways) && ((mark, delimiter) == (',', ';') || has_decimal_commas()) {
            let message = format!("the `{mark}` of `{value}`, in `{name}`, could mark thousands or a fraction");
            return Err(Diagnostic::compilation(message).at(Location::line(file, cells.lines[row])).hint(format!(
                "write numbers as 1234.5 throughout the file, or give `{name}` a type in `column_types`"
            )));
        }
    }
    Ok(())
}

pub fn explain_text_columns(columns: &[Column], cells: &Cells, odd: &[OddCell<'_>], file: &str) -> Vec<String> {
    let explain = |(index, Column { name, .. }): (usize, &Column)| {
        let ((row, value), why) = cause(cells, index, odd)?;
        Some(format!(
            "{file}:{}: `{name}` loads as text, because `{value}` {why}; change the file, or give the column a type in \
             `column_types`",
            cells.lines[row]
        ))
    };
    let inferred_text = columns.iter().enumerate().filter(|(_, it)| it.kind == Kind::Text && !it.is_declared);
    inferred_text.filter_map(explain).collect()
}

fn cause<'a>(cells: &'a Cells, column: usize, odd: &[OddCell<'a>]) -> Option<((usize, &'a str), &'static str)> {
    const NO_NUMBER: &str = "is not a number of the form -1234.5";
    const NO_DATE: &str = "is not a date of the form 2024-01-31";
    if let Some(cell) = odd.iter().find(|cell| cell.column == column) {
        let why = match cell.among {
            Form::Number => NO_NUMBER,
            Form::Date => NO_DATE,
            Form::Timestamp => "is not a time of the form 2024-01-31 12:00:00",
            Form::Boolean | Form::Text => "is neither true nor false",
        };
        return Some(((cell.row, cell.value), why));
    }
    let mut values = cells.values(column);
    let first = values.clone().next()?;
    if values.clone().all(|(_, value)| is_number(value)) {
        let unit = |value| Number::parse(value)?.unit;
        let is_fraction = |(_, value): (usize, &str)| value.contains('.');
        let too_long = values.clone().find(|(_, value)| !infer::survives_as_double(value));
        let too_long = too_long.filter(|_| values.clone().any(is_fraction));
        return (values.find(|(_, value)| unit(value) != unit(first.1)))
            .map(|cell| (cell, "does not have the currency or percent sign of the first value"))
            .or(too_long.map(|cell| (cell, "has more digits than a floating-point number holds")));
    }
    let is_other_number = |value: &str| [&DECIMAL_COMMA, &GROUPED, &OTHER_MINUS].iter().any(|it| it.is_match(value));
    let is_other_date = |value: &str| value.starts_with(|c: char| c.is_ascii_digit()) && OTHER_DATE.is_match(value);
    first_among_numbers(cells, column, is_other_number)
        .map(|cell| (cell, NO_NUMBER))
        .or_else(|| values.all(|(_, value)| is_other_date(value)).then_some((first, NO_DATE)))
}
