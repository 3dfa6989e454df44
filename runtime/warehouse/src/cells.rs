//! Converts between the warehouse's values and Jinja's.

use jiff::civil;
use jiff::tz::Offset;
use rabbet_context::{AdapterResponse, Table};
use rabbet_contract::Syntax;
use rabbet_jinja::{Date, DateTime, Decimal, Dict, Time, TimeDelta, Value, View, Zone};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Cell, Column, Interval, Reply};

pub(crate) fn response(reply: &Reply) -> AdapterResponse {
    // A warehouse that does not name what it did gives no `code`, and a count only where it has one.
    if reply.status == "OK" {
        let rows_affected = reply.rows_affected.and_then(|rows| i64::try_from(rows).ok());
        let message = rows_affected.map_or_else(|| reply.status.clone(), |rows| format!("OK {rows}"));
        return AdapterResponse { message, rows_affected, ..Default::default() };
    }
    let words: Vec<_> = reply.status.split(' ').filter(|word| word.parse::<u64>().is_err()).collect();
    let rows_affected = reply.rows_affected.and_then(|rows| i64::try_from(rows).ok()).or(Some(-1));
    AdapterResponse { message: reply.status.clone(), code: Some(words.join(" ")), rows_affected, ..Default::default() }
}

pub(crate) fn table(reply: Reply) -> Table {
    let row = |row: Vec<Cell>| row.into_iter().zip(&reply.columns).map(|(cell, it)| value(finite(cell, it))).collect();
    Table::new(
        reply.columns.iter().map(|column| column.name.clone()).collect(),
        reply.rows.into_iter().map(row).collect(),
    )
}

/// Python has no infinite dates, so its drivers give the last or the first one.
fn finite(cell: Cell, column: &Column) -> Cell {
    let moment = match cell.as_str() {
        Some("infinity") => civil::datetime(9999, 12, 31, 23, 59, 59, 999_999_000),
        Some("-infinity") => civil::datetime(1, 1, 1, 0, 0, 0, 0),
        _ => return cell,
    };
    match column.type_name.as_deref().unwrap_or_default().to_lowercase() {
        name if name == "date" => Cell::Date(moment.date()),
        name if name.starts_with("timestamp") => {
            Cell::Timestamp(moment, name.ends_with(" with time zone").then_some(Offset::UTC))
        }
        _ => cell,
    }
}

pub(crate) fn value(cell: Cell) -> Value {
    match cell {
        Cell::Null => Value::none(),
        Cell::Bool(flag) => flag.into(),
        Cell::Int(number) => number.into(),
        Cell::Float(number) => number.into(),
        Cell::Decimal(digits) => Decimal::parse(&digits).map_or_else(|| digits.into(), Value::from),
        Cell::Text(text) | Cell::Json(text) => text.into(),
        Cell::Bytes(bytes) => Value::bytes(bytes),
        Cell::Date(date) => Date(date).into(),
        Cell::Time(time, offset) => Time { time, zone: offset.map(|offset| Zone::fixed(offset.seconds())) }.into(),
        Cell::Timestamp(local, None) => DateTime::naive(local).into(),
        Cell::Timestamp(local, Some(offset)) => DateTime::with_offset(local, offset.seconds()).into(),
        Cell::Interval(Interval { months, days, microseconds }) => {
            // Python has no months; its drivers count a year as 365 days and a month as 30.
            let days = i128::from(months / 12) * 365 + i128::from(months % 12) * 30 + i128::from(days);
            TimeDelta { microseconds: days * 86_400_000_000 + i128::from(microseconds) }.into()
        }
        Cell::List(items) => items.into_iter().map(value).collect(),
        Cell::Struct(fields) => Value::dict(fields.into_iter().map(|(name, field)| (name, value(field)))),
        Cell::Map(entries) => {
            let dict = Dict::default();
            entries.into_iter().for_each(|(key, entry)| dict.insert(&value(key).to_string(), value(entry)));
            dict.into()
        }
    }
}

/// Every cell as text that is equal only for equal values.
pub(crate) fn texts(reply: Reply) -> Vec<Vec<Option<String>>> {
    reply.rows.into_iter().map(|row| row.into_iter().map(into_text).collect()).collect()
}

fn into_text(cell: Cell) -> Option<String> {
    Some(match cell {
        Cell::Null => return None,
        Cell::Text(text) | Cell::Decimal(text) | Cell::Json(text) => text,
        Cell::Int(number) => number.to_string(),
        Cell::Bool(flag) => flag.to_string(),
        Cell::Bytes(bytes) => String::from_utf8(bytes).unwrap_or_else(|error| format!("{:x?}", error.as_bytes())),
        other => format!("{other:?}"),
    })
}

pub(crate) fn literal(value: &Value, syntax: &Syntax) -> String {
    match value.view() {
        View::None | View::Undefined => "null".into(),
        View::Bool(flag) => flag.to_string(),
        // In brackets, so that `1-%s` cannot turn into a comment.
        View::Int(number) if number < 0 => format!("({number})"),
        View::Int(number) => number.to_string(),
        _ if value.as_f64().is_some_and(|number| number.is_finite() && number.is_sign_positive()) => value.to_string(),
        _ => syntax.literal(&value.to_string()),
    }
}

pub(crate) fn bind(sql: &str, bindings: &[Value], syntax: &Syntax) -> Result<String> {
    let literals: Vec<_> = bindings.iter().map(|value| literal(value, syntax)).collect();
    rabbet_sql::bind(sql, &literals, syntax).map_err(|error| Diagnostic::compilation(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bound_values_stay_values() {
        let bindings = [Value::from("it's %s"), Value::from(-1), Value::none()];
        let bound = bind("select %s, 1-%s, %s like '1%%s'", &bindings, &Syntax::default()).unwrap();
        assert_eq!(bound, "select 'it''s %s', 1-(-1), null like '1%s'");
        assert!(bind("select ?", &[], &Syntax::default()).is_err());
    }
}
