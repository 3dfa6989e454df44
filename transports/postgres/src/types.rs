//! Postgres's built-in types, whose OIDs are fixed: their names, and how their text is read.

use std::io;

use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::RowDescriptionBody;

use rabbet_transport::Column;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Boolean,
    Integer,
    Float,
    Decimal,
    Text,
    Bytes,
    Json,
    Date,
    Time,
    Timestamp,
    Interval,
}

/// The OID of a type, that of its array, its name and its form.
const BUILT_IN: [(u32, u32, &str, Form); 38] = [
    (16, 1000, "boolean", Form::Boolean),
    (17, 1001, "bytea", Form::Bytes),
    (18, 1002, "\"char\"", Form::Text),
    (19, 1003, "name", Form::Text),
    (20, 1016, "bigint", Form::Integer),
    (21, 1005, "smallint", Form::Integer),
    (23, 1007, "integer", Form::Integer),
    (25, 1009, "text", Form::Text),
    (26, 1028, "oid", Form::Integer),
    (114, 199, "json", Form::Json),
    (142, 143, "xml", Form::Text),
    (600, 1017, "point", Form::Text),
    (650, 651, "cidr", Form::Text),
    (700, 1021, "real", Form::Float),
    (701, 1022, "double precision", Form::Float),
    (790, 791, "money", Form::Text),
    (829, 1040, "macaddr", Form::Text),
    (869, 1041, "inet", Form::Text),
    (1042, 1014, "character", Form::Text),
    (1043, 1015, "character varying", Form::Text),
    (1082, 1182, "date", Form::Date),
    (1083, 1183, "time without time zone", Form::Time),
    (1114, 1115, "timestamp without time zone", Form::Timestamp),
    (1184, 1185, "timestamp with time zone", Form::Timestamp),
    (1186, 1187, "interval", Form::Interval),
    (1266, 1270, "time with time zone", Form::Time),
    (1560, 1561, "bit", Form::Text),
    (1562, 1563, "bit varying", Form::Text),
    (1700, 1231, "numeric", Form::Decimal),
    (2950, 2951, "uuid", Form::Text),
    (3614, 3643, "tsvector", Form::Text),
    (3802, 3807, "jsonb", Form::Json),
    (3904, 3905, "int4range", Form::Text),
    (3906, 3907, "numrange", Form::Text),
    (3908, 3909, "tsrange", Form::Text),
    (3910, 3911, "tstzrange", Form::Text),
    (3912, 3913, "daterange", Form::Text),
    (3926, 3927, "int8range", Form::Text),
];

pub struct BuiltIn {
    name: &'static str,
    /// For an array, that of its items.
    pub form: Form,
    pub is_array: bool,
}

impl BuiltIn {
    pub fn of(oid: u32) -> Option<Self> {
        let (_, array, name, form) = *BUILT_IN.iter().find(|(plain, array, ..)| oid == *plain || oid == *array)?;
        Some(Self { name, form, is_array: oid == array })
    }

    /// As `format_type` spells it, save for an interval's fields.
    fn spell(&self, modifier: i32) -> String {
        let size = modifier - 4;
        let name = match (self.name, self.name.split_once(" with")) {
            ("character", _) if modifier < 0 => "bpchar".to_owned(),
            (name, _) if modifier < 0 => name.to_owned(),
            (name @ ("character" | "character varying"), _) => format!("{name}({size})"),
            (name @ ("bit" | "bit varying"), _) => format!("{name}({modifier})"),
            // The scale is eleven bits, with a sign.
            ("numeric", _) => format!("numeric({},{})", size >> 16, ((size & 0x7ff) ^ 0x400) - 0x400),
            (_, Some((name, zone))) => format!("{name}({modifier}) with{zone}"),
            (name, None) => name.to_owned(),
        };
        if self.is_array { name + "[]" } else { name }
    }
}

pub fn columns(description: &RowDescriptionBody) -> io::Result<Vec<Column>> {
    let columns = description.fields().map(|field| {
        let type_name = BuiltIn::of(field.type_oid()).map(|built_in| built_in.spell(field.type_modifier()));
        Ok(Column { name: field.name().to_owned(), type_name, type_code: Some(field.type_oid()) })
    });
    columns.collect()
}
