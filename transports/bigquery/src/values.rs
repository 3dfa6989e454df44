//! BigQuery's schemas, and the values of its rows.

use base64::Engine;
use jiff::tz::Offset;
use serde::Deserialize;
use serde_json::{Map, Value};

use rabbet_transport::{Cell, Column};

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    name: String,
    fields: Vec<Field>,
    r#type: String,
    mode: Option<String>,
    range_element_type: Option<Box<Field>>,
}

/// The values of a row or a record, which come as `{"f": [{"v": …}, …]}`.
pub fn members(mut row: Map<String, Value>) -> Vec<Value> {
    unwrapped(row.remove("f").unwrap_or_default())
}

fn unwrapped(list: Value) -> Vec<Value> {
    let Value::Array(items) = list else { return Vec::new() };
    items.into_iter().map(|mut item| item.get_mut("v").map(Value::take).unwrap_or_default()).collect()
}

impl Field {
    fn is_repeated(&self) -> bool {
        self.mode.as_deref() == Some("REPEATED")
    }

    /// The API keeps the names of legacy SQL.
    fn base_type(&self) -> &str {
        match self.r#type.as_str() {
            "INTEGER" => "INT64",
            "FLOAT" => "FLOAT64",
            "BOOL" => "BOOLEAN",
            "RECORD" => "STRUCT",
            other => other,
        }
    }

    /// As a `cast` takes it, and so without sizes.
    fn whole_type(&self) -> String {
        let item = match (self.base_type(), &self.range_element_type) {
            ("STRUCT", _) => {
                let members = self.fields.iter().map(|field| format!("`{}` {}", field.name, field.whole_type()));
                format!("STRUCT<{}>", members.collect::<Vec<_>>().join(", "))
            }
            ("RANGE", Some(bound)) => format!("RANGE<{}>", bound.base_type()),
            (plain, _) => plain.to_owned(),
        };
        if self.is_repeated() { format!("ARRAY<{item}>") } else { item }
    }

    pub fn column(&self) -> Column {
        Column { name: self.name.clone(), type_name: Some(self.whole_type()), type_code: None }
    }

    pub fn cell(&self, value: Value) -> Cell {
        let text = match value {
            Value::Null => return Cell::Null,
            Value::Array(_) => return Cell::List(unwrapped(value).into_iter().map(|item| self.cell(item)).collect()),
            Value::Object(record) => {
                let named = |(field, value): (&Self, Value)| (field.name.clone(), field.cell(value));
                return Cell::Struct(self.fields.iter().zip(members(record)).map(named).collect());
            }
            Value::String(text) => text,
            other => other.to_string(),
        };
        let typed = match self.base_type() {
            "NUMERIC" | "BIGNUMERIC" => return Cell::Decimal(text),
            "JSON" => return Cell::Json(text),
            "INT64" => text.parse().ok().map(Cell::Int),
            "FLOAT64" => text.parse().ok().map(Cell::Float),
            "BOOLEAN" => Some(Cell::Bool(text.eq_ignore_ascii_case("true"))),
            "BYTES" => base64::prelude::BASE64_STANDARD.decode(&text).ok().map(Cell::Bytes),
            "DATE" => text.parse().ok().map(Cell::Date),
            "TIME" => text.parse().ok().map(|time| Cell::Time(time, None)),
            "DATETIME" => text.parse().ok().map(|local| Cell::Timestamp(local, None)),
            "TIMESTAMP" => instant(&text),
            _ => None,
        };
        typed.unwrap_or(Cell::Text(text))
    }
}

/// Counted from a civil time, because jiff's instants end before `9999-12-31`, a common end for a snapshot's rows.
fn instant(microseconds: &str) -> Option<Cell> {
    let since = jiff::SignedDuration::from_micros(microseconds.parse().ok()?);
    Some(Cell::Timestamp(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok()?, Some(Offset::UTC)))
}
