//! What rabbet and `server.py` say to each other, as one line of JSON each.

use std::str::FromStr;

use jiff::tz::Offset;
use rabbet_transport::{Cell, Column, Error, Interval, Reply};
use serde::{Deserialize, Serialize};

use crate::errors::engine_error;

#[derive(Serialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Request<'a> {
    Start { module_paths: &'a [String] },
    Create { path: &'a str, options: &'a [(String, String)] },
    Open { path: &'a str, options: &'a [(String, String)] },
    Connect,
    Run { cursor: u64, sql: &'a str, limit: usize },
    RunModel { cursor: u64, model: Model },
    Disconnect { cursor: u64 },
    Close,
}

#[derive(Deserialize, Serialize)]
pub struct Model {
    code: String,
    file: String,
    /// The code is the file's up to this line. The rest is generated.
    last_line: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer<T> {
    Done(T),
    DatabaseError(String),
    PythonError(String),
}

impl<T> Answer<T> {
    pub fn into_result(self) -> Result<T, Error> {
        match self {
            Self::Done(value) => Ok(value),
            Self::DatabaseError(message) => Err(engine_error(Some(message))),
            Self::PythonError(message) => Err(Error::config(message)),
        }
    }
}

#[derive(Deserialize)]
pub struct Rows {
    /// Each name and type.
    columns: Vec<(String, String)>,
    rows: Vec<Vec<Value>>,
}

/// Numbers are text, since JSON would round some. An offset is in seconds.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Value {
    Null,
    Bool(bool),
    Int(String),
    Float(String),
    Decimal(String),
    Text(String),
    Bytes(Vec<u8>),
    Date(String),
    Time(String, Option<i32>),
    Timestamp(String, Option<i32>),
    Interval(i32, i64),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

impl Rows {
    pub fn into_reply(self) -> Reply {
        let column = |(name, kind)| Column { name, type_name: Some(kind), type_code: None };
        Reply {
            columns: self.columns.into_iter().map(column).collect(),
            rows: self.rows.into_iter().map(|row| row.into_iter().map(Value::into_cell).collect()).collect(),
            rows_affected: None,
            status: "OK".to_owned(),
        }
    }
}

impl Value {
    fn into_cell(self) -> Cell {
        fn parsed<T: FromStr>(text: String, cell: impl FnOnce(T) -> Cell) -> Cell {
            text.parse().map_or(Cell::Text(text), cell)
        }
        let offset = |seconds: Option<i32>| Offset::from_seconds(seconds?).ok();
        match self {
            Self::Null => Cell::Null,
            Self::Bool(flag) => Cell::Bool(flag),
            Self::Int(digits) => digits.parse().map_or(Cell::Decimal(digits), Cell::Int),
            Self::Float(text) => parsed(text, Cell::Float),
            Self::Decimal(digits) => Cell::Decimal(digits),
            Self::Text(text) => Cell::Text(text),
            Self::Bytes(bytes) => Cell::Bytes(bytes),
            Self::Date(text) => parsed(text, Cell::Date),
            Self::Time(text, seconds) => parsed(text, |time| Cell::Time(time, offset(seconds))),
            Self::Timestamp(text, seconds) => parsed(text, |moment| Cell::Timestamp(moment, offset(seconds))),
            Self::Interval(days, microseconds) => Cell::Interval(Interval { months: 0, days, microseconds }),
            Self::List(items) => Cell::List(items.into_iter().map(Self::into_cell).collect()),
            Self::Map(pairs) => {
                Cell::Map(pairs.into_iter().map(|(key, it)| (key.into_cell(), it.into_cell())).collect())
            }
        }
    }
}
