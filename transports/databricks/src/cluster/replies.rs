//! The replies of Databricks' `TCLIService`. The fields' numbers are those of its Python driver.

use base64::Engine;
use rabbet_transport::{Column, Error, ErrorKind, Result};

use super::wire::{Struct, Value};
use crate::arrow;
use crate::session::{Row, failure};

/// In the order of `TTypeId`.
const TYPES: [&str; 22] = [
    "boolean",
    "tinyint",
    "smallint",
    "int",
    "bigint",
    "float",
    "double",
    "string",
    "timestamp",
    "binary",
    "array",
    "map",
    "struct",
    "union",
    "user_defined",
    "decimal",
    "void",
    "date",
    "varchar",
    "char",
    "interval",
    "interval",
];

pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Lost, format!("the cluster answered in a form that rabbet cannot read: {cause}"))
        .hint("check that the profile names the cluster, and that no proxy answers in its place")
}

/// Every reply starts with a status.
pub fn checked(reply: &Struct) -> Result<&Struct> {
    const SQL_STATE: i16 = 3;
    const ERROR_MESSAGE: i16 = 5;
    const DISPLAY_MESSAGE: i16 = 6;
    let status = reply.part(1).ok_or_else(|| unreadable("it has no status"))?;
    if matches!(status.number(1), Some(0..=2)) {
        return Ok(reply);
    }
    let message = status.text(DISPLAY_MESSAGE).or(status.text(ERROR_MESSAGE));
    Err(failure(message, status.text(SQL_STATE).map(str::to_owned)))
}

/// Gives the handle. An old runtime would take each name in its own catalog, whatever was asked.
pub fn session(reply: &Struct, catalog: Option<&str>) -> Result<Struct> {
    const HANDLE: i16 = 3;
    const CAN_USE_MULTIPLE_CATALOGS: i16 = 1285;
    if catalog.is_some() && !reply.is_true(CAN_USE_MULTIPLE_CATALOGS) {
        return Err(Error::config("the cluster's runtime is too old to have catalogs").hint("use a newer runtime"));
    }
    reply.part(HANDLE).cloned().ok_or_else(|| unreadable("it has no session"))
}

/// A statement, with as much as its first answer said of it.
pub struct Operation {
    pub handle: Struct,
    pub state: State,
    pub layout: Option<Layout>,
    pub first_page: Option<Struct>,
    pub is_closed: bool,
}

impl Operation {
    pub fn read(reply: &Struct) -> Result<Self> {
        const HANDLE: i16 = 2;
        const DIRECT_RESULTS: i16 = 1281;
        let direct = |field| reply.part(DIRECT_RESULTS).and_then(|it| it.part(field)).map(checked).transpose();
        let state = direct(1)?.map_or(State::Running, State::read);
        let has_result = matches!(state, State::Finished { .. });
        let result = |field| if has_result { direct(field) } else { Ok(None) };
        Ok(Self {
            handle: reply.part(HANDLE).cloned().ok_or_else(|| unreadable("it has no operation"))?,
            state,
            layout: result(2)?.map(Layout::read),
            first_page: result(3)?.cloned(),
            is_closed: direct(4)?.is_some(),
        })
    }
}

pub enum State {
    Running,
    Finished { rows_affected: Option<u64> },
    Cancelled,
    Failed(Error),
}

impl State {
    pub fn read(reply: &Struct) -> Self {
        const STATE: i16 = 2;
        const SQL_STATE: i16 = 3;
        const ERROR_MESSAGE: i16 = 5;
        const MODIFIED_ROWS: i16 = 11;
        const DISPLAY_MESSAGE: i16 = 1281;
        let message = match reply.number(STATE) {
            Some(0 | 1 | 7) => return Self::Running,
            Some(2) => {
                return Self::Finished { rows_affected: reply.number(MODIFIED_ROWS).and_then(|it| it.try_into().ok()) };
            }
            Some(3) => return Self::Cancelled,
            Some(4) => Some("the cluster has closed the statement, and no longer has its outcome"),
            Some(8) => Some("the statement ran out of time in the cluster"),
            _ => reply.text(DISPLAY_MESSAGE).or(reply.text(ERROR_MESSAGE)),
        };
        Self::Failed(failure(message, reply.text(SQL_STATE).map(str::to_owned)))
    }
}

/// A result's columns.
pub struct Layout {
    pub columns: Vec<Column>,
    /// The start of an Arrow stream, which each page's batches continue.
    arrow_schema: Vec<u8>,
}

pub struct Page {
    /// How many rows came before it.
    pub start: Option<usize>,
    pub rows: Vec<Row>,
    pub is_last: bool,
}

impl Layout {
    pub fn read(reply: &Struct) -> Self {
        const SCHEMA: i16 = 2;
        const ARROW_SCHEMA: i16 = 1283;
        let type_name = |column: &Struct| {
            let id = column.part(2)?.parts(1).next()?.part(1)?.number(1)?;
            TYPES.get(usize::try_from(id).ok()?).map(|name| (*name).to_owned())
        };
        let column = |it: &Struct| Column {
            name: it.text(1).unwrap_or_default().into(),
            type_name: type_name(it),
            type_code: None,
        };
        let columns = reply.part(SCHEMA).into_iter().flat_map(|schema| schema.parts(1)).map(column).collect();
        Self { columns, arrow_schema: reply.bytes(ARROW_SCHEMA).unwrap_or_default().to_vec() }
    }

    pub fn page(&self, reply: &Struct) -> Result<Page> {
        const HAS_MORE_ROWS: i16 = 2;
        const RESULTS: i16 = 3;
        const COLUMNS: i16 = 3;
        const ARROW_BATCHES: i16 = 1281;
        const RESULT_LINKS: i16 = 1282;
        let is_last = !reply.is_true(HAS_MORE_ROWS);
        let Some(set) = reply.part(RESULTS) else { return Ok(Page { start: None, rows: Vec::new(), is_last }) };
        if !set.list(RESULT_LINKS).is_empty() {
            return Err(unreadable("it has links in place of rows"));
        }
        let batches: Vec<_> = set.parts(ARROW_BATCHES).filter_map(|batch| batch.bytes(1)).collect();
        let rows = match batches[..] {
            [] => self.rows_of(set.parts(COLUMNS))?,
            _ => arrow::rows(&[self.arrow_schema.as_slice(), &batches.concat()].concat())?,
        };
        Ok(Page { start: set.number(1).and_then(|start| start.try_into().ok()), rows, is_last })
    }

    /// The cluster may answer in Thrift's own columns, each a list of values and a bitmap of nulls.
    fn rows_of<'a>(&self, columns: impl Iterator<Item = &'a Struct>) -> Result<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        for (of_one_type, column) in columns.zip(&self.columns) {
            let Some(Value::Struct(cells)) = of_one_type.0.values().next() else {
                return Err(unreadable("a column has no values"));
            };
            let (values, nulls) = (cells.list(1), cells.bytes(2).unwrap_or_default());
            rows.resize_with(rows.len().max(values.len()), Row::new);
            for (place, (row, value)) in rows.iter_mut().zip(values).enumerate() {
                let is_null = nulls.get(place / 8).is_some_and(|bits| bits & (1 << (place % 8)) != 0);
                row.push(if is_null { None } else { Some(text(value, column)?) });
            }
        }
        Ok(rows)
    }
}

fn text(value: &Value, column: &Column) -> Result<String> {
    Ok(match value {
        Value::Bool(value) => value.to_string(),
        Value::I8(value) => value.to_string(),
        Value::I16(value) => value.to_string(),
        Value::I32(value) => value.to_string(),
        Value::I64(value) => value.to_string(),
        Value::Double(value) => format!("{value:?}"),
        Value::Bytes(bytes) if column.type_name.as_deref() == Some("binary") => {
            base64::prelude::BASE64_STANDARD.encode(bytes)
        }
        Value::Bytes(bytes) => str::from_utf8(bytes).map_err(unreadable)?.to_owned(),
        _ => return Err(unreadable("a cell is no plain value")),
    })
}
