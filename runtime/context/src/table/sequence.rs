//! Rows, columns and the lists of them: sequences whose items may also have names.

use std::sync::{Arc, OnceLock};

use rabbet_jinja::{Dict, Error, Iter, Method, Object, Result, Value, sequence_index, sort_by_key};

use super::{Row, Table};
use crate::Json;
use crate::values::{getter, or_none};

pub(super) enum Sequence {
    Row { names: Arc<[String]>, cells: Row },
    Rows(Table),
    Column { table: Table, index: usize, cells: OnceLock<Value> },
    Columns(Table),
}

impl Table {
    pub(super) fn row_value(&self, cells: &Row) -> Value {
        Sequence::Row { names: self.names.clone(), cells: cells.clone() }.into()
    }

    pub(super) fn row_values(&self) -> Iter {
        let table = self.clone();
        Box::new((0..self.len).filter_map(move |index| Some(Ok(table.row_value(table.rows().get(index)?)))))
    }
}

impl Sequence {
    fn len(&self) -> usize {
        match self {
            Self::Row { cells, .. } => cells.len(),
            Self::Rows(table) | Self::Column { table, .. } => table.len,
            Self::Columns(table) => table.names.len(),
        }
    }

    fn names(&self) -> Option<&[String]> {
        match self {
            Self::Row { names, .. } | Self::Columns(Table { names, .. }) => Some(names),
            Self::Rows(_) | Self::Column { .. } => None,
        }
    }

    fn row_names(&self) -> Option<&[Value]> {
        match self {
            Self::Rows(table) | Self::Column { table, .. } => table.row_names.as_deref(),
            Self::Row { .. } | Self::Columns(_) => None,
        }
    }

    fn at(&self, position: usize) -> Option<Value> {
        match self {
            Self::Row { cells, .. } => cells.get(position).cloned(),
            Self::Rows(table) => table.rows().get(position).map(|row| table.row_value(row)),
            Self::Column { table, index, .. } => table.rows().get(position)?.get(*index).cloned(),
            Self::Columns(table) => {
                Some(Self::Column { table: table.clone(), index: position, cells: OnceLock::new() }.into())
            }
        }
    }

    fn all(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).filter_map(|position| self.at(position))
    }

    fn values(&self) -> Value {
        match self {
            // Macros often call `values()[i]` in a loop.
            Self::Column { cells, .. } => cells.get_or_init(|| Value::tuple(self.all())).clone(),
            _ => Value::tuple(self.all()),
        }
    }

    fn named(&self) -> Result<impl Iterator<Item = (&String, Value)>> {
        Ok(self.names().ok_or_else(|| Error::new("rows have no names; use values()"))?.iter().zip(self.all()))
    }

    fn non_null(&self) -> impl Iterator<Item = Value> {
        self.all().filter(|cell| !cell.is_none())
    }

    fn distinct(&self) -> Result<Value> {
        let seen = Dict::default();
        self.all().try_for_each(|cell| seen.insert_key(cell, Value::none()))?;
        Ok(Value::tuple(seen.pairs().into_iter().map(|(cell, _)| cell)))
    }

    fn column_method(name: &str) -> Option<Method> {
        Some(match name {
            "values_distinct" => Method::new(|this: &Self, _| this.distinct()),
            "values_without_nulls" => getter(|this: &Self| Value::tuple(this.non_null())),
            "values_sorted" => Method::new(|this: &Self, _| sorted(this.all())),
            "values_without_nulls_sorted" => Method::new(|this: &Self, _| sorted(this.non_null())),
            _ => return None,
        })
    }
}

/// What to sort a cell by, so that nulls come last.
pub(super) fn nulls_last(cell: &Value) -> Value {
    Value::tuple([Value::from(cell.is_none()), cell.clone()])
}

fn sorted(cells: impl Iterator<Item = Value>) -> Result<Value> {
    sort_by_key(cells.collect(), false, |cell| Ok(nulls_last(cell))).map(Value::from)
}

impl Object for Sequence {
    fn type_name(&self) -> &str {
        match self {
            Self::Row { .. } => "Row",
            Self::Column { .. } => "Column",
            Self::Rows(_) | Self::Columns(_) => "MappedSequence",
        }
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        let Self::Column { table, index, .. } = self else { return Ok(None) };
        Ok(match name {
            "name" => table.names.get(*index).map(Value::from),
            "data_type" => table.types.get(*index).copied().map(Value::from),
            "index" => Some((*index).into()),
            _ => None,
        })
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "values" => getter(Self::values),
            "keys" => {
                getter(|this: &Self| this.names().map(Value::tuple).or_else(|| this.row_names().map(Value::tuple)))
            }
            "dict" => Method::new(|this: &Self, _| Ok(Value::dict(this.named()?))),
            "items" => Method::new(|this: &Self, _| {
                Ok(Value::tuple(this.named()?.map(|(name, value)| Value::tuple([name.into(), value]))))
            }),
            "get" => Method::new(|this: &Self, args| {
                let ([key], [default]) = args.bind("get", ["key"], ["default"])?;
                let found = if key.as_str().is_some() { this.item(&key)? } else { None };
                Ok(or_none(found.or(default.filter(Value::is_true))))
            }),
            "count" => Method::new(|this: &Self, args| this.values().call_method("count", args)),
            "index" => Method::new(|this: &Self, args| this.values().call_method("index", args)),
            _ if matches!(self, Self::Column { .. }) => Self::column_method(name)?,
            _ => return None,
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        let position = match key.as_str() {
            Some(name) => self.names().and_then(|names| names.iter().position(|known| known == name)),
            None => sequence_index(key, self.len()),
        };
        let position = position.or_else(|| self.row_names()?.iter().position(|known| known == key));
        Ok(position.and_then(|position| self.at(position)))
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(match self {
            Self::Rows(table) => table.row_values(),
            _ => rabbet_jinja::iterate(self.all().collect()),
        })
    }

    fn repr(&self) -> String {
        let sample: Vec<_> = self.all().take(5).map(|item| item.repr()).collect();
        format!("<agate.{}: ({}{})>", self.type_name(), sample.join(", "), if self.len() > 5 { ", ..." } else { "" })
    }

    fn equals(&self, other: &Value) -> bool {
        !other.is_mapping() && other.to_vec().is_ok_and(|items| self.all().eq(items))
    }

    fn to_json(&self) -> Option<Json> {
        self.values().to_json().ok()
    }
}
