//! agate's casts of a value to a column's type, and its guess at the type of a new column.

use rabbet_jinja::{Args, Date, DateTime, Decimal, Error, Result, Value, View, modules};

use super::CellType;

/// The texts that are null in dbt's own types, and those that agate adds when it guesses.
const NULLS: [&str; 2] = ["", "null"];
const GUESSED_NULLS: [&str; 4] = ["na", "n/a", "none", "."];

fn word(cell: &Value) -> Option<String> {
    cell.as_str().map(|text| text.trim().to_lowercase())
}

fn from_iso(class: &str, text: &str) -> Option<Value> {
    modules().attr("datetime").ok()?.attr(class).ok()?.call_method("fromisoformat", Args::of([text.trim().into()])).ok()
}

fn boolean(cell: &Value, words: &[(&str, bool)]) -> Option<Value> {
    let of_number = || [false, true].into_iter().find(|truth| *cell == Value::from(i64::from(*truth)));
    let of_word = |word: String| words.iter().find(|(known, _)| *known == word).map(|(_, truth)| *truth);
    word(cell).map_or_else(of_number, of_word).map(Value::from)
}

impl CellType {
    pub(super) fn cast(self, cell: &Value) -> Result<Value> {
        if cell.is_none() || (self != Self::Text && word(cell).is_some_and(|word| NULLS.contains(&word.as_str()))) {
            return Ok(Value::none());
        }
        let cast = match (self, cell.view()) {
            (Self::Text, _) => Some(cell.to_string().into()),
            (Self::Boolean, _) => boolean(cell, &[("true", true), ("false", false)]),
            (Self::Integer, View::Int(_)) => Some(cell.clone()),
            (Self::Integer, _) | (Self::Number, View::Bool(_)) => None,
            (Self::Number, _) => {
                let text = cell.to_string().replace(',', "");
                Decimal::parse(text.trim().trim_matches(['%', '$', '€', '£', '¥'])).map(Value::from)
            }
            (Self::Date, View::Str(text)) => from_iso("date", text),
            (Self::Date, _) => cell.downcast::<Date>().map(|_| cell.clone()),
            (Self::DateTime, _) if cell.downcast::<DateTime>().is_some() => Some(cell.clone()),
            (Self::DateTime, _) => from_iso("datetime", &cell.to_string()),
        };
        cast.ok_or_else(|| Error::new(format!("{} cannot be cast to {self:?}", cell.repr())))
    }
}

/// The first of agate's types that takes every cell, with the cells as that type holds them.
pub(super) fn guessed(cells: &[Value]) -> (CellType, Vec<Value>) {
    const WORDS: [(&str, bool); 10] = [
        ("yes", true),
        ("y", true),
        ("true", true),
        ("t", true),
        ("1", true),
        ("no", false),
        ("n", false),
        ("false", false),
        ("f", false),
        ("0", false),
    ];
    let is_null = |word: String| NULLS.iter().chain(&GUESSED_NULLS).any(|null| *null == word);
    let cast = |kind: CellType, cell: &Value| match kind {
        _ if cell.is_none() || word(cell).is_some_and(is_null) => Some(Value::none()),
        CellType::Boolean => boolean(cell, &WORDS),
        _ => kind.cast(cell).ok(),
    };
    let kinds = [CellType::Boolean, CellType::Number, CellType::Date, CellType::DateTime, CellType::Text];
    let all = |kind| Some((kind, cells.iter().map(|cell| cast(kind, cell)).collect::<Option<_>>()?));
    kinds.into_iter().find_map(all).unwrap_or((CellType::Text, cells.to_vec()))
}
