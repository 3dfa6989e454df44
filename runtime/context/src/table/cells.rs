//! The types of a table's columns, and how cells are brought to them.

use rabbet_jinja::{Date, DateTime, Decimal, JsonStyle, Method, Object, Result, Value, View, json_dumps};

use crate::{Json, unsupported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    Integer,
    Number,
    Boolean,
    Date,
    DateTime,
    Text,
}

impl CellType {
    /// None for a null.
    fn of(cell: &Value) -> Option<Self> {
        Some(match cell.view() {
            View::None | View::Undefined => return None,
            View::Bool(_) => Self::Boolean,
            View::Int(_) => Self::Integer,
            View::Float(_) => Self::Number,
            _ if cell.downcast::<Decimal>().is_some() => Self::Number,
            _ if cell.downcast::<Date>().is_some() => Self::Date,
            _ if cell.downcast::<DateTime>().is_some() => Self::DateTime,
            _ => Self::Text,
        })
    }

    fn widened(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer | Self::Number, Self::Integer | Self::Number) => Self::Number,
            _ => Self::Text,
        }
    }

    fn converted(self, cell: &Value) -> Option<Value> {
        match (self, cell.view()) {
            (Self::Number, View::Int(_) | View::Float(_)) => Decimal::parse(&cell.to_string()).map(Value::from),
            (_, View::None | View::Undefined | View::Str(_)) => None,
            (Self::Text, _) if matches!(cell.type_name(), "list" | "tuple" | "dict") => {
                let plain = Value::from(to_json(cell));
                json_dumps(&plain, &JsonStyle::default()).ok().map(Value::from)
            }
            (Self::Text, _) => Some(cell.to_string().into()),
            _ => None,
        }
    }
}

/// Gives a column's cells one type. As in dbt, a column of nulls counts as integers.
pub(super) fn unify_column(rows: &mut [Vec<Value>], column: usize) -> CellType {
    let types = rows.iter().filter_map(|row| CellType::of(row.get(column)?));
    let common = types.reduce(CellType::widened).unwrap_or(CellType::Integer);
    for cell in rows.iter_mut().filter_map(|row| row.get_mut(column)) {
        if let Some(cast) = common.converted(cell) {
            *cell = cast;
        }
    }
    common
}

pub(super) fn to_json(cell: &Value) -> Json {
    match cell.downcast::<Decimal>() {
        Some(number) => number.to_f64().into(),
        None => cell.to_json().unwrap_or_else(|_| cell.to_string().into()),
    }
}

fn as_text(cell: Value) -> Value {
    cell.given().map(|cell| cell.downcast::<DateTime>().map_or_else(|| cell.to_string(), DateTime::isoformat)).into()
}

impl Object for CellType {
    fn type_name(&self) -> &str {
        match self {
            Self::Integer => "Integer",
            Self::Number => "Number",
            Self::Boolean => "Boolean",
            Self::Date => "Date",
            Self::DateTime => "DateTime",
            Self::Text => "Text",
        }
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::CELL_TYPE.has(name)
    }

    fn method(&self, name: &str) -> Option<Method> {
        let convert: fn(Self, Value) -> Result<Value> = match name {
            "cast" => |kind, cell| kind.cast(&cell),
            "test" => |kind, cell| Ok(kind.cast(&cell).is_ok().into()),
            "csvify" => |_, cell| Ok(as_text(cell)),
            "jsonify" => |kind, cell| {
                Ok(match kind {
                    Self::Integer | Self::Boolean => cell,
                    Self::Number => cell.as_f64().into(),
                    _ => as_text(cell),
                })
            },
            _ => return None,
        };
        Some(Method::new(move |this: &Self, args| {
            let ([cell], []) = args.bind("the method", ["d"], [])?;
            convert(*this, cell)
        }))
    }

    fn repr(&self) -> String {
        format!("<agate.data_types.{}.{} object>", self.type_name().to_lowercase(), self.type_name())
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>() == Some(self)
    }
}
