//! Compares a unit test's rows with those it expects, in any order, and lays out what differs.

use std::collections::HashMap;

use rabbet_report::{Colour, Style};

/// Cells in a form that is equal exactly when their values are; `None` is null.
pub type Row = Vec<Option<String>>;

/// The difference as a table, or `None` if the rows are the same. `+++` is a row that was not expected, `---` one
/// that is missing, and `→` one whose cells differ.
pub fn describe(columns: &[String], expected: &[Row], actual: &[Row], style: Style) -> Option<String> {
    let (missing, mut surplus) = (unmatched(expected, actual), unmatched(actual, expected));
    if missing.is_empty() && surplus.is_empty() {
        return None;
    }
    let text = |cell: &Option<String>| cell.clone().unwrap_or_else(|| "NULL".into());
    let whole = |mark: &str, row: &Row| std::iter::once(mark.to_owned()).chain(row.iter().map(text)).collect();
    let mut lines: Vec<(Colour, Vec<String>)> = vec![(Colour::Plain, [&["@@".to_owned()], columns].concat())];
    for row in missing {
        let Some(twin) = nearest(row, &surplus).map(|index| surplus.remove(index)) else {
            lines.push((Colour::Red, whole("---", row)));
            continue;
        };
        let cells =
            row.iter().zip(twin).map(|(a, b)| if a == b { text(a) } else { format!("{}→{}", text(a), text(b)) });
        lines.push((Colour::Yellow, std::iter::once("→".to_owned()).chain(cells).collect()));
    }
    lines.extend(surplus.into_iter().map(|row| (Colour::Green, whole("+++", row))));

    let width =
        |column: usize| lines.iter().filter_map(|(_, cells)| cells.get(column)).map(|c| c.chars().count()).max();
    let widths: Vec<usize> = (0..=columns.len()).map(|column| width(column).unwrap_or(0).min(200)).collect();
    let laid_out = lines.iter().map(|(colour, cells)| {
        let cells: Vec<_> = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        style.paint(*colour, cells.join(",").trim_end())
    });
    Some(laid_out.collect::<Vec<_>>().join("\n"))
}

/// The rows that `others` lacks; a repeated row has to be there as often.
fn unmatched<'a>(rows: &'a [Row], others: &[Row]) -> Vec<&'a Row> {
    let mut available: HashMap<&Row, usize> = HashMap::new();
    others.iter().for_each(|row| *available.entry(row).or_default() += 1);
    let mut take = |row: &Row| available.get_mut(row).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    rows.iter().filter(|row| !take(row)).collect()
}

/// The first candidate that shares the most cells with the row, if that is at least half of them.
fn nearest(row: &Row, candidates: &[&Row]) -> Option<usize> {
    let shared = |other: &Row| row.iter().zip(other).filter(|(a, b)| a == b).count();
    let (index, best) = candidates.iter().enumerate().rev().max_by_key(|(_, other)| shared(other))?;
    (shared(best) * 2 >= row.len()).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(expected: &[[&str; 2]], actual: &[[&str; 2]]) -> Option<String> {
        let cell = |text: &&str| (!text.is_empty()).then(|| text.to_string());
        let rows = |rows: &[[&str; 2]]| rows.iter().map(|row| row.iter().map(cell).collect()).collect::<Vec<Row>>();
        describe(&["id".into(), "name".into()], &rows(expected), &rows(actual), Style::default())
    }

    #[test]
    fn order_is_no_difference_but_a_repeat_is() {
        assert_eq!(diff(&[["1", "a"], ["2", ""]], &[["2", ""], ["1", "a"]]), None);
        assert_eq!(diff(&[["1", "a"]], &[["1", "a"], ["1", "a"]]).unwrap(), "@@ ,id,name\n+++,1 ,a");
    }

    #[test]
    fn a_changed_cell_shows_both_values() {
        let shown = diff(&[["1", "a"], ["7", "z"]], &[["1", ""]]).unwrap();
        assert_eq!(shown, "@@ ,id,name\n→  ,1 ,a→NULL\n---,7 ,z");
    }
}
