//! Reads a row of texts into a struct. The first field takes the first cell, and so on.
//!
//! A field is a `String`, a whole number, a `bool`, an enum of plain names, or an `Option` of one. Only an `Option`
//! takes a null, or a cell that the row lacks. Cells after the last field are passed over.

use std::fmt::{self, Display};

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

/// Why a row does not fit its struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowError(String);

impl Display for RowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RowError {}

impl de::Error for RowError {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

pub fn from_row<T: DeserializeOwned>(row: &[Option<String>]) -> Result<T, RowError> {
    T::deserialize(Row { cells: row, fields: &mut &[][..], next: 0 })
}

pub fn from_rows<T: DeserializeOwned>(rows: &[Vec<Option<String>>]) -> Result<Vec<T>, RowError> {
    rows.iter().map(|row| from_row(row)).collect()
}

/// The names of a struct's fields, in order: the select list that gives its rows.
pub fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut fields = &[][..];
    _ = T::deserialize(Row { cells: &[], fields: &mut fields, next: 0 });
    fields
}

/// For `deserialize_with`: a cell that does not fit counts as null. Use it only where that allows no skip.
pub fn or_none<'de, D: Deserializer<'de>, T: Deserialize<'de>>(cell: D) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(cell).unwrap_or(None))
}

struct Row<'r> {
    cells: &'r [Option<String>],
    fields: &'r mut &'static [&'static str],
    next: usize,
}

impl<'de> Deserializer<'de> for Row<'_> {
    type Error = RowError;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, RowError> {
        Err(RowError("a row can be read only into a struct with named fields".into()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, RowError> {
        *self.fields = fields;
        visitor.visit_seq(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> SeqAccess<'de> for Row<'_> {
    type Error = RowError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, RowError> {
        let Some(field) = self.fields.get(self.next) else { return Ok(None) };
        let cell = Cell(self.cells.get(self.next).and_then(Option::as_deref));
        self.next += 1;
        seed.deserialize(cell).map(Some).map_err(|error| RowError(format!("column {} (`{field}`): {error}", self.next)))
    }
}

struct Cell<'r>(Option<&'r str>);

impl<'r> Cell<'r> {
    fn text(&self) -> Result<&'r str, RowError> {
        self.0.ok_or_else(|| RowError("it is null or missing".into()))
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, RowError> {
            let text = self.text()?;
            match (text.parse(), text.parse()) {
                (Ok(unsigned), _) => visitor.visit_u64(unsigned),
                (_, Ok(signed)) => visitor.visit_i64(signed),
                _ => Err(RowError(format!("`{text}` is no whole number"))),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = RowError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, RowError> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, RowError> {
        if self.0.is_some() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, RowError> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, RowError> {
        match self.text()? {
            "true" | "t" | "1" => visitor.visit_bool(true),
            "false" | "f" | "0" => visitor.visit_bool(false),
            other => Err(RowError(format!("`{other}` is neither true nor false"))),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, RowError> {
        visitor.visit_enum(StrDeserializer::new(self.text()?))
    }

    whole_numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple tuple_struct map struct
        identifier
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Kind {
        Table,
        View,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Facts {
        name: String,
        kind: Kind,
        pending: u32,
        is_empty: bool,
        comment: Option<String>,
    }

    fn read(row: &str) -> Result<Facts, String> {
        let cells: Vec<_> = row.split(',').map(|cell| (cell != "null").then(|| cell.to_owned())).collect();
        from_row(&cells).map_err(|error| error.to_string())
    }

    #[test]
    fn fields_take_cells_in_order() {
        let facts = |comment| Facts { name: "7".into(), kind: Kind::View, pending: 3, is_empty: true, comment };
        assert_eq!(read("7,view,3,true,,extra"), Ok(facts(Some(String::new()))));
        assert_eq!(read("7,view,3,1,null"), Ok(facts(None)));
        assert_eq!(read("7,view,3,t"), Ok(facts(None)));
        assert_eq!(field_names::<Facts>(), ["name", "kind", "pending", "is_empty", "comment"]);
    }

    #[test]
    fn a_cell_that_does_not_fit_is_named() {
        for (row, start) in [
            ("null,table,0,0", "column 1 (`name`): it is null or missing"),
            ("a,index,0,0", "column 2 (`kind`): unknown variant `index`"),
            ("a,table,,0", "column 3 (`pending`): `` is no whole number"),
            ("a,table,-1,0", "column 3 (`pending`): invalid value"),
            ("a,table,0,maybe", "column 4 (`is_empty`): `maybe` is neither true nor false"),
            ("a,table,0", "column 4 (`is_empty`): it is null or missing"),
        ] {
            let error = read(row).unwrap_err();
            assert!(error.starts_with(start), "{row}: {error}");
        }
    }
}
