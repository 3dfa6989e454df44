//! Reads a chunk of an Arrow result into the texts that a JSON result has, but with every digit of a time.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, DurationMicrosecondType, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type, IntervalYearMonthType, TimestampMicrosecondType,
};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_schema::{ArrowError, DataType, IntervalUnit, TimeUnit};
use base64::Engine;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use rabbet_transport::{Error, Result};
use serde_json::Value;

use crate::session::Row;

const EPOCH: jiff::civil::DateTime = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);

pub fn rows(stream: &[u8]) -> Result<Vec<Row>> {
    let broken = |error: ArrowError| Error::statement(format!("a part of the result cannot be read: {error}"));
    let mut rows = Vec::new();
    for batch in StreamReader::try_new(stream, None).map_err(broken)? {
        let batch: RecordBatch = batch.map_err(broken)?;
        for place in 0..batch.num_rows() {
            let cells = batch.columns().iter().map(|column| value(column, place).map(text));
            rows.push(cells.collect::<Result<_>>()?);
        }
    }
    Ok(rows)
}

fn text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

fn value(column: &ArrayRef, place: usize) -> Result<Value> {
    let items = |list: &ArrayRef| (0..list.len()).map(|place| value(list, place)).collect::<Result<Vec<_>>>();
    Ok(match column.data_type() {
        _ if column.is_null(place) => Value::Null,
        DataType::Null => Value::Null,
        DataType::Boolean => column.as_boolean().value(place).into(),
        DataType::Int8 => column.as_primitive::<Int8Type>().value(place).into(),
        DataType::Int16 => column.as_primitive::<Int16Type>().value(place).into(),
        DataType::Int32 => column.as_primitive::<Int32Type>().value(place).into(),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(place).into(),
        DataType::Float32 => float(column.as_primitive::<Float32Type>().value(place).to_string()),
        DataType::Float64 => float(format!("{:?}", column.as_primitive::<Float64Type>().value(place))),
        DataType::Decimal128(..) => column.as_primitive::<Decimal128Type>().value_as_string(place).into(),
        DataType::Utf8 => column.as_string::<i32>().value(place).into(),
        DataType::LargeUtf8 => column.as_string::<i64>().value(place).into(),
        DataType::Binary => base64::prelude::BASE64_STANDARD.encode(column.as_binary::<i32>().value(place)).into(),
        DataType::Date32 => {
            let days = i64::from(column.as_primitive::<Date32Type>().value(place));
            after_epoch(SignedDuration::from_hours(days * 24))?.date().to_string().into()
        }
        DataType::Timestamp(TimeUnit::Microsecond, zone) => {
            timestamp(column.as_primitive::<TimestampMicrosecondType>().value(place), zone.as_deref())?.into()
        }
        DataType::Duration(TimeUnit::Microsecond) => {
            SignedDuration::from_micros(column.as_primitive::<DurationMicrosecondType>().value(place))
                .to_string()
                .into()
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            format!("P{}M", column.as_primitive::<IntervalYearMonthType>().value(place)).into()
        }
        DataType::List(_) => items(&column.as_list::<i32>().value(place))?.into(),
        DataType::Struct(fields) => {
            let members = fields.iter().zip(column.as_struct().columns());
            members.map(|(field, member)| Ok((field.name().clone(), value(member, place)?))).collect::<Result<_>>()?
        }
        DataType::Map(..) => {
            let entries = column.as_map().value(place);
            let [keys, values] = entries.columns() else { return Err(unknown(column)) };
            items(keys)?.into_iter().map(|key| text(key).unwrap_or_default()).zip(items(values)?).collect()
        }
        _ => return Err(unknown(column)),
    })
}

fn unknown(column: &ArrayRef) -> Error {
    Error::statement(format!("the result has a column of the type {}, which rabbet cannot read", column.data_type()))
        .hint("cast that column to a string")
}

/// JSON has no number for infinity, or for what is not a number.
fn float(digits: String) -> Value {
    digits.parse().map_or(Value::String(digits), Value::Number)
}

fn after_epoch(since: SignedDuration) -> Result<jiff::civil::DateTime> {
    EPOCH.checked_add(since).map_err(|_| Error::statement("the result has a date past the year 9999"))
}

/// On the clock of the column's zone, which is the session's. Any other offset names the same instant.
fn timestamp(microseconds: i64, zone: Option<&str>) -> Result<String> {
    let since = SignedDuration::from_micros(microseconds);
    let Some(zone) = zone else { return Ok(after_epoch(since)?.to_string()) };
    let known = TimeZone::get(zone).or_else(|_| jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(zone));
    let offset = known.ok().zip(Timestamp::from_microsecond(microseconds).ok());
    let offset = offset.map_or(Offset::UTC, |(zone, moment)| zone.to_offset(moment));
    let local = after_epoch(since.saturating_add(SignedDuration::from_secs(offset.seconds().into())))?;
    Ok(jiff::fmt::temporal::Pieces::from(local).with_offset(offset).to_string())
}
