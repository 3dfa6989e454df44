//! Finds lines that are no part of the table: a second header, a row of units, a total.
//!
//! Data can look the same, so none is dropped. The seed fails, and the message says how to keep the line.

use rabbet_report::{Diagnostic, Location, Result};

use crate::cells::Cells;
use crate::moment::{self, Moment};
use crate::number::Number;
use crate::{Column, Kind, infer};

const MISSING: [&str; 12] = ["n/a", "#n/a", "na", "nan", "none", "null", "nil", "unknown", "tbd", "-", "?", "\\n"];
const TOTALS: [&str; 10] =
    ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totaal", "totale", "合計"];

/// What one value looks like, whatever its column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Number,
    Date,
    Timestamp,
    Boolean,
    Text,
}

impl Form {
    pub fn of(value: &str) -> Self {
        if Number::parse(value).is_some() {
            Self::Number
        } else if moment::date(value).is_some() {
            Self::Date
        } else if Moment::spaced(value).or_else(|| Moment::iso(value)).is_some() {
            Self::Timestamp
        } else if infer::is_boolean(value) {
            Self::Boolean
        } else {
            Self::Text
        }
    }
}

/// The one cell that makes its column text.
pub struct OddCell<'a> {
    pub row: usize,
    pub column: usize,
    pub value: &'a str,
    /// The form of the others.
    pub among: Form,
}

pub fn means_missing(value: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// Returns the odd cells, all of which stand in rows that pass for data.
pub fn check<'a>(columns: &[Column], cells: &'a Cells, file: &str) -> Result<Vec<OddCell<'a>>> {
    let fault = |row: usize, message: &str| Diagnostic::compilation(message).at(Location::line(file, cells.lines[row]));
    let repeats_header =
        |row: &usize| columns.iter().enumerate().all(|(index, it)| cells.value(*row, index) == Some(&it.name));
    if let Some(row) = (0..cells.lines.len()).find(repeats_header).filter(|_| columns.len() > 1) {
        return Err(fault(row, "this line repeats the header").hint("remove it"));
    }

    let is_inferred_text = |index: &usize| columns[*index].kind == Kind::Text && !columns[*index].is_declared;
    let odd: Vec<_> = (0..columns.len()).filter(is_inferred_text).filter_map(|index| odd_cell(cells, index)).collect();
    if let Some(row) = cells.lines.len().checked_sub(1).filter(|last| is_total(cells, *last, &odd)) {
        return Err(fault(row, "the last line looks like a total of the rows above it")
            .hint("remove it; if it is a row like the others, move it up from the end"));
    }
    if let Some(cell) = odd.iter().find(|cell| is_no_data(columns, cells, cell.row, &odd)) {
        let (name, value) = (&columns[cell.column].name, cell.value);
        let like = if cell.row == 0 { "a second header, or a row of units" } else { "a note or a heading" };
        return Err(fault(cell.row, &format!("this line looks like {like}: its `{value}` alone makes `{name}` text"))
            .hint(format!(
                "remove it, or any title above it; if it is a row like the others, give `{name}` a type in `column_types`"
            )));
    }
    Ok(odd)
}

fn odd_cell(cells: &Cells, column: usize) -> Option<OddCell<'_>> {
    let forms = || cells.values(column).map(|(row, value)| (row, value, Form::of(value)));
    let [a, b, c] = forms().take(3).map(|(.., form)| form).collect::<Vec<_>>()[..] else { return None };
    let among = Some(if a == b { a } else { c }).filter(|form| *form != Form::Text)?;
    let mut others = forms().filter(|(.., form)| *form != among);
    let ((row, value, _), None) = (others.next()?, others.next()) else { return None };
    Some(OddCell { row, column, value, among })
}

/// Whether this row alone leaves the column empty.
fn is_gap(cells: &Cells, row: usize, column: usize) -> bool {
    cells.value(row, column).is_none() && cells.values(column).count() + 1 == cells.lines.len()
}

/// No cell of the row has its column's type, and more than a word for a missing value, or a code, says why.
fn is_no_data(columns: &[Column], cells: &Cells, row: usize, odd: &[OddCell<'_>]) -> bool {
    if (0..columns.len()).any(|column| cells.value(row, column).is_some_and(|value| Form::of(value) != Form::Text)) {
        return false;
    }
    let words: Vec<_> = odd.iter().filter(|cell| cell.row == row && !means_missing(cell.value)).collect();
    let is_unit = |cell: &&OddCell<'_>| row == 0 && cell.column > 0 && !cell.value.contains(char::is_numeric);
    words.len() > 1 || words.iter().any(is_unit) || (0..columns.len()).any(|column| is_gap(cells, row, column))
}

fn is_total(cells: &Cells, last: usize, odd: &[OddCell<'_>]) -> bool {
    let values = || (0..cells.width).filter_map(|column| Some((column, cells.value(last, column)?)));
    let number = |value| Number::parse(value)?.to_double();
    let is_label = |(_, cell): (usize, &str)| {
        let cell = cell.trim_end_matches(':').to_lowercase();
        TOTALS.iter().any(|word| cell.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')))
    };
    let is_labelled = values().any(is_label);
    // A total that says so may be of one row, or of rounded figures.
    let (fewest, tolerance) = if is_labelled { (1, 5e-3) } else { (2, 1e-9) };
    let is_sum = |(column, _): (usize, &str)| {
        let Some(mut terms) = cells.values(column).map(|(_, value)| number(value)).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let total = terms.pop().unwrap_or_default();
        terms.retain(|term| *term != 0.0);
        terms.len() >= fewest && (terms.iter().sum::<f64>() - total).abs() <= total.abs() * tolerance
    };
    let is_odd = |column| odd.iter().any(|cell| (cell.row, cell.column) == (last, column));
    let mut numbers = values().filter(|(_, value)| Form::of(value) == Form::Number).peekable();
    let has_numbers = numbers.peek().is_some();
    if is_labelled {
        let changes_type = values().any(|cell| is_label(cell) && is_odd(cell.0));
        has_numbers && (changes_type || numbers.any(is_sum))
    } else {
        has_numbers && (is_odd(0) || is_gap(cells, last, 0)) && numbers.all(is_sum)
    }
}
