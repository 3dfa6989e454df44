//! Reads the texts of a JSON result as exact values.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use rabbet_transport::{Cell, Column, Error, Result};
use serde::Deserialize;

/// An offset comes as minutes, with a day added so that it is never negative.
const MINUTES_A_DAY: i32 = 1440;
const EPOCH: Date = jiff::civil::date(1970, 1, 1);

#[derive(Clone, Deserialize)]
pub struct Field {
    pub name: String,
    r#type: String,
}

pub fn column(field: &Field) -> Column {
    Column { name: field.name.clone(), type_name: Some(field.r#type.to_uppercase()), type_code: None }
}

/// The zone that a result's `timestamp_ltz` columns are shown in, given the name of the session's.
pub fn local_zone(fields: &[Field], name: Option<&str>) -> Result<TimeZone> {
    let is_needed = fields.iter().any(|field| field.r#type.eq_ignore_ascii_case("timestamp_ltz"));
    name.filter(|_| is_needed).map_or(Ok(TimeZone::UTC), |name| {
        TimeZone::get(name).map_err(|_| {
            Error::statement(format!("the session's time zone is {name}, which this machine does not know"))
                .hint("install the time zone database, or cast the column to `timestamp_tz`")
        })
    })
}

pub fn cell(field: &Field, text: Option<String>, zone: &TimeZone) -> Cell {
    let Some(text) = text else { return Cell::Null };
    let typed = match field.r#type.to_ascii_lowercase().as_str() {
        "fixed" | "decfloat" => return text.parse().map_or(Cell::Decimal(text), Cell::Int),
        "variant" | "object" | "array" | "map" => return Cell::Json(text),
        "real" => text.parse().ok().map(Cell::Float),
        "boolean" => Some(Cell::Bool(text == "1" || text.eq_ignore_ascii_case("true"))),
        "binary" => bytes(&text).map(Cell::Bytes),
        "date" => date(&text).map(Cell::Date),
        "time" => utc(&text).map(|moment| Cell::Time(moment.time(), None)),
        "timestamp_ntz" => utc(&text).map(|moment| Cell::Timestamp(moment, None)),
        "timestamp_ltz" => local(&text, zone),
        "timestamp_tz" => zoned(&text),
        _ => None,
    };
    typed.unwrap_or(Cell::Text(text))
}

fn bytes(hex: &str) -> Option<Vec<u8>> {
    (0..hex.len()).step_by(2).map(|place| u8::from_str_radix(hex.get(place..place + 2)?, 16).ok()).collect()
}

fn date(days: &str) -> Option<Date> {
    EPOCH.checked_add(jiff::Span::new().try_days(days.parse::<i64>().ok()?).ok()?).ok()
}

fn zoned(text: &str) -> Option<Cell> {
    let (seconds, minutes) = text.split_once(' ')?;
    let offset = Offset::from_seconds((i32::from(minutes.parse::<i16>().ok()?) - MINUTES_A_DAY) * 60).ok()?;
    shifted(utc(seconds)?, offset)
}

/// jiff's instants end before `9999-12-31`, a common end for a snapshot's rows.
fn local(text: &str, zone: &TimeZone) -> Option<Cell> {
    let moment = utc(text)?;
    shifted(moment, zone.to_offset(Offset::UTC.to_timestamp(moment).unwrap_or(Timestamp::MAX)))
}

fn shifted(utc: DateTime, offset: Offset) -> Option<Cell> {
    Some(Cell::Timestamp(utc.checked_add(SignedDuration::from_secs(offset.seconds().into())).ok()?, Some(offset)))
}

/// Seconds since 1970, with up to nine decimals. The sign belongs to the decimals too.
fn utc(text: &str) -> Option<DateTime> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let nanoseconds: i32 = format!("{fraction:0<9.9}").parse().ok()?;
    let fraction = SignedDuration::from_nanos(if whole.starts_with('-') { -nanoseconds } else { nanoseconds }.into());
    EPOCH.at(0, 0, 0, 0).checked_add(SignedDuration::from_secs(whole.parse().ok()?).checked_add(fraction)?).ok()
}
