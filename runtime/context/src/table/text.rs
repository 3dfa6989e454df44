//! A table as text: agate's grid, and CSV.

use rabbet_jinja::{Args, DateTime, Decimal, Object, Value};

use super::{CellType, Table};

const ELLIPSIS: &str = "...";

/// Limits on a printed table. The default is agate's.
#[derive(Clone, Copy, Debug)]
pub struct TableLayout {
    pub max_rows: Option<usize>,
    pub max_columns: Option<usize>,
    pub max_column_width: Option<usize>,
}

impl TableLayout {
    pub const WHOLE: Self = Self { max_rows: None, max_columns: None, max_column_width: None };
    pub(super) const MAX_PRECISION: usize = 3;

    fn fit(self, text: String) -> String {
        match self.max_column_width {
            Some(most) if text.chars().count() > most => {
                text.chars().take(most.saturating_sub(ELLIPSIS.len())).chain(ELLIPSIS.chars()).collect()
            }
            _ => text,
        }
    }
}

impl Default for TableLayout {
    fn default() -> Self {
        Self { max_rows: Some(20), max_columns: Some(6), max_column_width: Some(20) }
    }
}

impl Table {
    /// The grid that agate's `print_table` draws, each line ended.
    pub fn to_text(&self, layout: TableLayout) -> String {
        self.to_text_with(layout, Some(TableLayout::MAX_PRECISION))
    }

    /// For each column that is shown: its type, and its name followed by its cells.
    fn shown_columns(&self, layout: TableLayout, max_precision: Option<usize>) -> Vec<(CellType, Vec<String>)> {
        let shown_rows = layout.max_rows.map_or(self.len, |most| most.min(self.len));
        let shown_columns = layout.max_columns.unwrap_or(usize::MAX);
        let columns = self.names.iter().zip(self.types.iter()).enumerate().take(shown_columns.saturating_add(1));
        let columns = columns.map(|(index, (name, kind))| {
            let cells: Vec<_> = self.cells(index).take(shown_rows).collect();
            let mut texts = if index == shown_columns {
                vec![ELLIPSIS.to_owned(); shown_rows + 1]
            } else {
                let texts = std::iter::once(name.clone()).chain(cell_texts(&cells, *kind, max_precision));
                texts.map(|text| layout.fit(text)).collect()
            };
            texts.extend((shown_rows < self.len).then(|| ELLIPSIS.to_owned()));
            (*kind, texts)
        });
        columns.collect()
    }

    pub(super) fn to_html(&self, layout: TableLayout, max_precision: Option<usize>) -> String {
        let columns = self.shown_columns(layout, max_precision);
        let row = |line: usize| {
            let cell = |(kind, texts): &(CellType, Vec<String>)| {
                let text = texts[line].replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let side = if *kind == CellType::Text { "left" } else { "right" };
                if line == 0 {
                    format!("<th>{text}</th>\n")
                } else {
                    format!("<td style=\"text-align: {side};\">{text}</td>\n")
                }
            };
            format!("<tr>\n{}</tr>\n", columns.iter().map(cell).collect::<String>())
        };
        let body: String = (1..columns.first().map_or(0, |(_, texts)| texts.len())).map(row).collect();
        format!("<table>\n<thead>\n{}</thead>\n<tbody>\n{body}</tbody>\n</table>\n", row(0))
    }

    pub(super) fn to_text_with(&self, layout: TableLayout, max_precision: Option<usize>) -> String {
        let is_cut = layout.max_rows.is_some_and(|most| most < self.len);
        let columns = self.shown_columns(layout, max_precision).into_iter().map(|(kind, mut texts)| {
            let measured = &texts[..texts.len() - usize::from(is_cut)];
            let width = measured.iter().map(|text| text.chars().count()).max().unwrap_or(0);
            texts.insert(1, "-".repeat(width));
            let pad = |text| if kind == CellType::Text { format!("{text:<width$}") } else { format!("{text:>width$}") };
            texts.into_iter().map(pad).collect::<Vec<_>>()
        });
        let columns: Vec<_> = columns.collect();
        let line = |line| {
            let cells: Vec<_> = columns.iter().filter_map(|texts| texts.get(line).map(String::as_str)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        (0..columns.first().map_or(0, Vec::len)).map(line).collect()
    }

    /// A grid of the columns and their types.
    pub(super) fn structure(&self) -> String {
        let rows = self.names.iter().zip(self.types.iter());
        let rows = rows.map(|(name, kind)| vec![name.into(), kind.type_name().into()]).collect();
        Self::new(vec!["column".into(), "data_type".into()], rows).to_text(TableLayout::WHOLE)
    }

    pub(super) fn to_csv(&self, delimiter: &str) -> String {
        let field = |cell: &Value| {
            let text = cell.downcast::<DateTime>().map_or_else(|| plain(cell), DateTime::isoformat);
            let needs_quotes = text.contains(delimiter) || text.contains(['"', '\n', '\r']);
            if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
        };
        let header: Vec<_> = self.names.iter().map(Value::from).collect();
        let lines = std::iter::once(&header[..]).chain(self.rows().iter().map(|row| &row[..]));
        lines.map(|cells| cells.iter().map(field).collect::<Vec<_>>().join(delimiter) + "\n").collect()
    }
}

fn plain(cell: &Value) -> String {
    if cell.is_none() { String::new() } else { cell.to_string() }
}

/// The decimals of one column share a number of places, and have commas between their thousands.
fn cell_texts(cells: &[&Value], kind: CellType, max_precision: Option<usize>) -> Vec<String> {
    if kind != CellType::Number {
        return cells.iter().map(|cell| plain(cell)).collect();
    }
    let needed = cells.iter().filter_map(|cell| decimal_places(cell)).max().unwrap_or(0);
    let places = max_precision.map_or(needed, |most| most.min(needed));
    let pattern = Value::from(format!("{{:,.{places}f}}{}", if places < needed { "…" } else { "" }));
    let format = |cell: &Value| pattern.call_method("format", Args::of([cell.clone()])).ok();
    cells.iter().map(|cell| format(cell).map_or_else(|| plain(cell), |text| text.to_string())).collect()
}

fn decimal_places(cell: &Value) -> Option<usize> {
    let normalized = cell.call_method("normalize", Args::default()).ok()?;
    normalized.downcast::<Decimal>()?.scale().try_into().ok()
}
