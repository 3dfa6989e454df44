//! A column of a relation. What its type means comes from the adapter's descriptor alone.

mod object;
mod records;

use std::fmt;
use std::sync::Arc;

use rabbet_contract::Descriptor;
use rabbet_jinja::Value;
use rabbet_report::{Diagnostic, Result};

pub(crate) use self::object::ColumnClass;
use crate::values::class_name;

#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// The type's name, without its size.
    pub dtype: String,
    pub char_size: Option<u64>,
    pub numeric_precision: Option<u64>,
    pub numeric_scale: Option<i64>,
    /// Whether it is known to take no null.
    pub is_required: bool,
    /// The type inside all that wraps it, where the adapter has `wrappers`.
    pub wrapped_type: Option<String>,
    descriptor: Arc<Descriptor>,
}

impl Column {
    pub fn new(descriptor: &Arc<Descriptor>, name: &str, dtype: &str) -> Self {
        Self {
            name: name.to_owned(),
            dtype: dtype.to_owned(),
            char_size: None,
            numeric_precision: None,
            numeric_scale: None,
            is_required: false,
            wrapped_type: None,
            descriptor: descriptor.clone(),
        }
    }

    /// Splits a type such as `numeric(10,2)` into its name and sizes.
    pub fn from_description(descriptor: &Arc<Descriptor>, name: &str, data_type: &str) -> Result<Self> {
        let unreadable = || Diagnostic::runtime(format!("`{data_type}`, the type of `{name}`, cannot be understood"));
        let (dtype, sizes) = data_type.split_once('(').unwrap_or((data_type, ""));
        if dtype.is_empty() {
            return Err(unreadable());
        }
        let mut column = Self::new(descriptor, name, dtype);
        let sizes = sizes.split_once(')').map_or("", |(sizes, _)| sizes);
        match sizes.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [size] if !size.is_empty() => column.char_size = Some(size.parse().map_err(|_| unreadable())?),
            [precision, scale] => {
                column.numeric_precision = Some(precision.parse().map_err(|_| unreadable())?);
                column.numeric_scale = Some(scale.parse().map_err(|_| unreadable())?);
            }
            _ => {}
        }
        Ok(column)
    }

    /// The column that a Jinja value holds.
    pub fn of(value: &Value) -> Result<Self> {
        value.downcast::<Self>().cloned().ok_or_else(|| {
            Diagnostic::compilation(format!("a column is needed here, not {} {}", value.type_name(), value.repr()))
        })
    }

    /// The adapter's type for a label such as `string`. Any other name stays as it is.
    pub fn translate_type<'a>(descriptor: &'a Descriptor, label: &'a str) -> &'a str {
        descriptor.columns.labels.get(&label.to_uppercase()).map_or(label, String::as_str)
    }

    pub fn string_type(size: impl fmt::Display) -> String {
        format!("character varying({size})")
    }

    pub fn quoted(&self) -> String {
        self.descriptor.relations.quote(&self.name)
    }

    /// The type with its sizes, as DDL would give it.
    pub fn data_type(&self) -> String {
        if let Some(wrapped) = &self.wrapped_type {
            return wrapped.clone();
        }
        let stays_bare = self.char_size.is_none() && self.is_among(&self.descriptor.columns.unsized_strings);
        match (self.string_size(), self.numeric_precision, self.numeric_scale) {
            (Some(size), ..) if !stays_bare => Self::string_type(size),
            (_, Some(precision), Some(scale)) if self.is_numeric() => format!("{}({precision},{scale})", self.dtype),
            _ => self.dtype.clone(),
        }
    }

    pub fn is_string(&self) -> bool {
        self.is_among(&self.descriptor.columns.strings)
    }

    pub fn is_integer(&self) -> bool {
        self.is_among(&self.descriptor.columns.integers)
    }

    pub fn is_float(&self) -> bool {
        self.is_among(&self.descriptor.columns.floats)
    }

    /// Whether it is an exact decimal.
    pub fn is_numeric(&self) -> bool {
        self.is_among(&self.descriptor.columns.decimals)
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float() || self.is_numeric()
    }

    /// None unless it is a string. As in dbt, a string with no limit counts as having a usual size.
    pub fn string_size(&self) -> Option<u64> {
        let size = self.char_size.filter(|_| self.dtype != "text");
        self.is_string().then(|| size.unwrap_or(self.descriptor.columns.default_string_size))
    }

    pub fn can_expand_to(&self, other: &Self) -> bool {
        self.string_size().zip(other.string_size()).is_some_and(|(own, other)| other > own)
    }

    fn is_among(&self, types: &[String]) -> bool {
        types.iter().any(|name| name.eq_ignore_ascii_case(&self.dtype))
    }

    fn type_starts_with(&self, name: &str) -> bool {
        self.dtype.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
    }

    fn is_struct(&self) -> bool {
        self.type_starts_with("struct")
    }

    fn is_wrapped_in(&self, wrapper: &str) -> bool {
        let (whole, wrappers) = (self.data_type(), &self.descriptor.columns.wrappers);
        whole.split('(').take_while(|name| wrappers.values().any(|it| it == name)).any(|name| name == wrapper)
    }

    /// The members of `STRUCT(a INTEGER, "b c" STRUCT(…))`. A list of structs has none, unless it is a record.
    fn fields(&self) -> Vec<Self> {
        let quote = self.descriptor.relations.quote_character.to_string();
        let field = |(written, data_type): (&str, &str)| {
            let unquoted = written.strip_prefix(&quote).and_then(|name| name.strip_suffix(&quote));
            Self::new(&self.descriptor, &unquoted.unwrap_or(written).replace(&quote.repeat(2), &quote), data_type)
        };
        rabbet_sql::struct_fields(self.item_type(), &self.descriptor.syntax).into_iter().map(field).collect()
    }

    fn flatten(&self) -> Vec<Self> {
        let fields = self.fields();
        if fields.is_empty() {
            return vec![self.clone()];
        }
        let leaves = fields.iter().flat_map(Self::flatten);
        leaves.map(|leaf| Self { name: format!("{}.{}", self.name, leaf.name), ..leaf }).collect()
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}(column={:?}, dtype={:?}, char_size={}, numeric_precision={}, numeric_scale={})",
            class_name(&self.descriptor.name, "Column"),
            Value::from(&self.name),
            Value::from(&self.dtype),
            Value::from(self.char_size),
            Value::from(self.numeric_precision),
            Value::from(self.numeric_scale),
        )
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.dtype, self.char_size, self.numeric_precision, self.numeric_scale)
            == (&other.name, &other.dtype, other.char_size, other.numeric_precision, other.numeric_scale)
    }
}
