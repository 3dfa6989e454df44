//! Columns of a warehouse that has `ARRAY<…>` and `STRUCT<…>`, which dbt describes by a `dtype`, a `mode` and `fields`.

use std::sync::Arc;

use rabbet_contract::Descriptor;
use rabbet_jinja::{Args, Result, Value};

use super::Column;
use crate::values::given;

const RECORD: &str = "RECORD";
const REPEATED: &str = "REPEATED";
const REQUIRED: &str = "REQUIRED";

impl Column {
    /// `api.Column(column, dtype, fields, mode)`.
    pub(super) fn record(descriptor: &Arc<Descriptor>, args: Args) -> Result<Value> {
        let ([name, dtype], [fields, mode]) = args.bind("Column", ["column", "dtype"], ["fields", "mode"])?;
        let (mut whole, mode) = (dtype.to_string(), given(mode).map(|mode| mode.to_string().to_uppercase()));
        if whole.eq_ignore_ascii_case(RECORD) {
            let member = |field: &Value| Self::of(field).map(|it| format!("{} {}", it.quoted(), it.data_type()));
            let fields = given(fields).map_or(Ok(Vec::new()), |fields| fields.to_vec())?;
            whole = format!("STRUCT<{}>", fields.iter().map(member).collect::<Result<Vec<_>, _>>()?.join(", "));
        }
        if mode.as_deref() == Some(REPEATED) {
            whole = format!("ARRAY<{whole}>");
        }
        let column = Self::new(descriptor, &name.to_string(), &whole);
        Ok(Self { is_required: mode.as_deref() == Some(REQUIRED), ..column }.into())
    }

    /// The type of an array's items, or else the column's own.
    pub(super) fn item_type(&self) -> &str {
        let is_array = self.descriptor.columns.records && self.type_starts_with("array<");
        let inside = self.dtype.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
        inside.filter(|_| is_array).unwrap_or(&self.dtype)
    }

    pub(super) fn record_dtype(&self) -> &str {
        if self.fields().is_empty() { self.item_type() } else { RECORD }
    }

    pub(super) fn mode(&self) -> &'static str {
        match self.is_required {
            _ if self.item_type() != self.dtype => REPEATED,
            true => REQUIRED,
            false => "NULLABLE",
        }
    }
}
