//! How a page describes its columns.

use rabbet_sdk::{Form, ResultColumn};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    name: String,
    r#type: String,
    type_signature: Signature,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Signature {
    raw_type: String,
    #[serde(default)]
    arguments: Vec<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    value: Parameter,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Parameter {
    Type(Signature),
    Field { field_name: Option<FieldName>, type_signature: Signature },
    Size(IgnoredAny),
}

#[derive(Deserialize)]
struct FieldName {
    name: String,
}

impl From<Column> for ResultColumn {
    /// As in dbt-trino, a contract compares only what comes before a type's first bracket.
    fn from(Column { name, r#type, type_signature }: Column) -> Self {
        let data_type = r#type.split('(').next().unwrap_or_default().to_uppercase();
        Self { name, data_type, form: type_signature.form() }
    }
}

impl Signature {
    fn form(self) -> Form {
        let mut parts = self.arguments.into_iter().enumerate().filter_map(|(place, argument)| match argument.value {
            Parameter::Type(signature) => Some((String::new(), signature.form())),
            Parameter::Field { field_name, type_signature } => {
                Some((field_name.map_or(format!("field{place}"), |it| it.name), type_signature.form()))
            }
            Parameter::Size(_) => None,
        });
        let mut part = || parts.next().unwrap_or_default().1;
        match self.raw_type.split(' ').next().unwrap_or_default() {
            "boolean" => Form::Boolean,
            "tinyint" | "smallint" | "integer" | "bigint" => Form::Integer,
            "real" | "double" => Form::Float,
            "decimal" => Form::Decimal,
            "varbinary" => Form::Base64,
            "json" => Form::Json,
            "date" => Form::Date,
            "time" => Form::Time,
            "timestamp" => Form::Timestamp,
            "array" => Form::List(part().into()),
            "map" => Form::Map((part(), part()).into()),
            "row" => Form::Struct(parts.collect()),
            _ => Form::Text,
        }
    }
}
