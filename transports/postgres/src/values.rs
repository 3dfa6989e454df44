//! Reads cells from the text that Postgres prints. What does not fit its type's cell stays that text.

use std::io;
use std::iter::Peekable;
use std::str::Chars;

use fallible_iterator::FallibleIterator;
use jiff::tz::Offset;
use postgres_protocol::message::backend::DataRowBody;

use crate::types::{BuiltIn, Form};
use rabbet_transport::{Cell, Column, Interval};

/// Postgres's own limit.
const MAX_DIMENSIONS: usize = 6;

pub fn row(body: &DataRowBody, columns: &[Column]) -> io::Result<Vec<Cell>> {
    let mut types = columns.iter().map(|column| column.type_code.and_then(BuiltIn::of));
    let cells = body.ranges().map(|range| {
        let built_in = types.next().flatten();
        let Some(bytes) = range.and_then(|range| body.buffer().get(range)) else { return Ok(Cell::Null) };
        let text = String::from_utf8_lossy(bytes);
        let typed = built_in.and_then(|BuiltIn { form, is_array, .. }| match is_array {
            // Bounds other than the usual come first: `[0:1]={7,8}`.
            true => array(&mut text[text.find('{')?..].chars().peekable(), form, MAX_DIMENSIONS),
            false => scalar(&text, form),
        });
        Ok(typed.unwrap_or_else(|| Cell::Text(text.into_owned())))
    });
    cells.collect()
}

/// As with psycopg2, a scalar is its value.
fn json(text: &str) -> Cell {
    use serde_json::Value;
    let is_scalar = !text.trim_start().starts_with(['{', '[']);
    match is_scalar.then(|| serde_json::from_str(text).ok()).flatten() {
        Some(Value::Null) => Cell::Null,
        Some(Value::Bool(flag)) => Cell::Bool(flag),
        Some(Value::String(text)) => Cell::Text(text),
        Some(Value::Number(number)) if text.contains(['.', 'e', 'E']) => {
            number.as_f64().map_or(Cell::Null, Cell::Float)
        }
        Some(Value::Number(_)) => text.trim().parse().map_or_else(|_| Cell::Decimal(text.trim().into()), Cell::Int),
        _ => Cell::Json(text.to_owned()),
    }
}

fn scalar(text: &str, form: Form) -> Option<Cell> {
    Some(match form {
        Form::Text => return None,
        Form::Boolean => Cell::Bool(text == "t"),
        Form::Integer => Cell::Int(text.parse().ok()?),
        Form::Float => Cell::Float(text.parse().ok()?),
        Form::Decimal => Cell::Decimal(text.to_owned()),
        Form::Json => json(text),
        Form::Bytes => Cell::Bytes(bytes(text)?),
        Form::Date => Cell::Date(text.parse().ok().filter(|_| !text.ends_with("BC"))?),
        Form::Time => {
            let (clock, offset) = split_offset(text)?;
            Cell::Time(clock.parse().ok()?, offset)
        }
        Form::Timestamp => {
            let (clock, offset) = split_offset(text).filter(|_| !text.ends_with("BC"))?;
            Cell::Timestamp(clock.parse().ok()?, offset)
        }
        Form::Interval => Cell::Interval(interval(text)?),
    })
}

fn array(text: &mut Peekable<Chars<'_>>, form: Form, dimensions_left: usize) -> Option<Cell> {
    text.next_if_eq(&'{')?;
    let mut items = Vec::new();
    while text.next_if_eq(&'}').is_none() {
        text.next_if_eq(&',');
        if text.peek()? == &'{' {
            items.push(array(text, form, dimensions_left.checked_sub(1)?)?);
            continue;
        }
        let is_quoted = text.next_if_eq(&'"').is_some();
        let mut item = String::new();
        while let Some(next) = text.next_if(|c| if is_quoted { *c != '"' } else { !matches!(c, ',' | '}') }) {
            item.push(if next == '\\' { text.next()? } else { next });
        }
        text.next_if(|_| is_quoted);
        items.push(if item == "NULL" && !is_quoted {
            Cell::Null
        } else {
            scalar(&item, form).unwrap_or(Cell::Text(item))
        });
    }
    Some(Cell::List(items))
}

/// In either form of `bytea_output`.
fn bytes(text: &str) -> Option<Vec<u8>> {
    let number = |digits: &[u8], radix| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    if let Some(hex) = text.strip_prefix(r"\x") {
        return hex.as_bytes().chunks(2).map(|pair| number(pair, 16)).collect();
    }
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, length) = match rest {
            [] => return Some(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', octal @ ..] => (number(octal.get(..3)?, 8)?, 4),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The offset may have minutes and seconds: `+05:53:28`.
fn split_offset(text: &str) -> Option<(&str, Option<Offset>)> {
    let time = text.find(':')?;
    let Some(sign) = text[time..].find(['+', '-']) else { return Some((text, None)) };
    let (clock, offset) = text.split_at(time + sign);
    let seconds = i32::try_from(microseconds(offset)? / 1_000_000).ok()?;
    Some((clock, Some(Offset::from_seconds(seconds).ok()?)))
}

/// `-04:05:06.7`, of which only the hours are needed.
fn microseconds(clock: &str) -> Option<i64> {
    let (whole, fraction) =
        clock.trim_start_matches(['+', '-']).split_once('.').unwrap_or((clock.trim_start_matches(['+', '-']), ""));
    let mut total: i128 = format!("{fraction:0<6.6}").parse().ok()?;
    for (part, unit) in whole.split(':').zip([3_600_000_000, 60_000_000, 1_000_000]) {
        total += i128::from(part.parse::<u64>().ok()?) * unit;
    }
    i64::try_from(if clock.starts_with('-') { -total } else { total }).ok()
}

/// The default style: `1 year 2 mons -3 days +04:05:06.7`.
fn interval(text: &str) -> Option<Interval> {
    let (mut interval, mut words) = (Interval::default(), text.split(' '));
    while let Some(word) = words.next() {
        if word.contains(':') {
            interval.microseconds = microseconds(word)?;
            continue;
        }
        let count: i32 = word.parse().ok()?;
        match words.next()?.trim_end_matches('s') {
            "year" => interval.months = count.checked_mul(12)?,
            "mon" => interval.months = interval.months.checked_add(count)?,
            "day" => interval.days = count,
            _ => return None,
        }
    }
    Some(interval)
}
