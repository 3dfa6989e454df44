//! Reads the JSON of an adapter's rows. A number keeps all of its digits, and a cell that fits no variant stays text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use rabbet_contract::{Form, ResultColumn};
use rabbet_transport::{Cell, Error, Result};
use serde_json::value::RawValue;

pub fn rows<'j>(json: &'j RawValue, columns: &[ResultColumn]) -> Result<Vec<Vec<&'j RawValue>>> {
    let rows = serde_json::from_str::<Vec<Vec<_>>>(json.get()).ok();
    rows.filter(|rows| rows.iter().all(|row| row.len() == columns.len())).ok_or_else(|| {
        Error::statement(format!("the adapter gave rows that are not lists of {} cells", columns.len()))
            .hint("this is a fault in the adapter")
    })
}

/// A string's own text, or else the JSON. None for a null.
pub fn text(json: &RawValue) -> Option<Cow<'_, str>> {
    match json.get() {
        "null" => None,
        quoted if quoted.starts_with('"') && !quoted.contains('\\') => Some(quoted[1..quoted.len() - 1].into()),
        other => Some(serde_json::from_str::<String>(other).map_or(other.into(), Cow::from)),
    }
}

pub fn cell(json: &RawValue, form: &Form) -> Cell {
    text(json).map_or(Cell::Null, |text| typed(text, form))
}

fn typed(text: Cow<'_, str>, form: &Form) -> Cell {
    let items = || serde_json::from_str::<Vec<&RawValue>>(&text).ok();
    let cell = match form {
        Form::Text => None,
        Form::Decimal => return Cell::Decimal(text.into_owned()),
        Form::Json => return Cell::Json(text.into_owned()),
        Form::Boolean => text.parse().ok().map(Cell::Bool),
        Form::Integer => text.parse().ok().map(Cell::Int),
        Form::Float => text.parse().ok().map(Cell::Float),
        Form::Base64 => BASE64_STANDARD.decode(&*text).ok().map(Cell::Bytes),
        Form::Date => text.parse().ok().map(Cell::Date),
        Form::Time => moment(&format!("2000-01-01 {text}")).map(|(moment, offset)| Cell::Time(moment.time(), offset)),
        Form::Timestamp => moment(&text).map(|(moment, offset)| Cell::Timestamp(moment, offset)),
        Form::List(item) => items().map(|items| Cell::List(items.iter().map(|json| cell(json, item)).collect())),
        Form::Struct(fields) => items().filter(|items| items.len() == fields.len()).map(|items| {
            Cell::Struct(
                fields.iter().zip(items).map(|((name, form), json)| (name.clone(), cell(json, form))).collect(),
            )
        }),
        Form::Map(forms) => serde_json::from_str::<BTreeMap<String, &RawValue>>(&text).ok().map(|entries| {
            let entry = |(key, json): (String, &RawValue)| (typed(key.into(), &forms.0), cell(json, &forms.1));
            Cell::Map(entries.into_iter().map(entry).collect())
        }),
    };
    cell.unwrap_or_else(|| Cell::Text(text.into_owned()))
}

fn moment(text: &str) -> Option<(DateTime, Option<Offset>)> {
    let (day, rest) = text.split_once([' ', 'T'])?;
    let (clock, zone) = rest.split_at(rest.find([' ', '+', '-', 'Z']).unwrap_or(rest.len()));
    // Digits past the nanosecond have no place in a time here.
    let local = DateTime::from_parts(day.parse().ok()?, clock.get(..18).unwrap_or(clock).parse().ok()?);
    let offset = match zone.trim() {
        "" => None,
        "Z" | "UTC" => Some(Offset::UTC),
        offset if offset.starts_with(['+', '-']) => {
            Some(Pieces::parse(&format!("2000-01-01T00:00{offset}")).ok()?.to_numeric_offset()?)
        }
        name => Some(local.to_zoned_datetime(TimeZone::get(name).ok()?).ok()?.offset()),
    };
    Some((local, offset))
}
