//! The descriptor's rules for Jinja's `Column`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What `Column` knows of type names. The lists are in lower case.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct ColumnRules {
    /// What `translate_type` turns an upper-case label into.
    pub labels: BTreeMap<String, String>,
    pub strings: Vec<String>,
    pub integers: Vec<String>,
    pub floats: Vec<String>,
    pub decimals: Vec<String>,
    /// String types whose `data_type` stays as it is when the column has no size.
    pub unsized_strings: Vec<String>,
    /// Whether `STRUCT(a INTEGER, …)` types exist, which gives columns `is_struct`, `fields` and `flatten`.
    pub structs: bool,
    /// Whether a column is described by its name and whole type alone, as `describe` does, for the host to take apart.
    pub described: bool,
    /// Whether a described column's `dtype` stays whole, as in `array<decimal(10,2)>`.
    pub whole_types: bool,
    /// Whether `ARRAY<…>` and `STRUCT<…>` types exist, which Jinja sees as a `dtype`, a `mode` and `fields`.
    pub records: bool,
    /// The size that a string with none counts as.
    pub default_string_size: u64,
    /// Further methods of a column, each true if its type's name starts with this text.
    pub type_tests: BTreeMap<String, String>,
    /// Attributes of a column, each true if this wraps its type, as `Nullable` does in `Nullable(String)`.
    pub wrappers: BTreeMap<String, String>,
    /// As a relation's [`members`](RelationRules::members), with the macro `<adapter>__column_<name>`.
    pub members: Vec<String>,
}

impl Default for ColumnRules {
    fn default() -> Self {
        let list = |names: &str| names.split(',').map(str::to_owned).collect();
        Self {
            labels: BTreeMap::from([("STRING".to_owned(), "TEXT".to_owned())]),
            strings: list("text,character varying,character,varchar"),
            integers: list(
                "smallint,integer,bigint,smallserial,serial,bigserial,int2,int4,int8,serial2,serial4,serial8",
            ),
            floats: list("real,float4,float,double precision,float8,double"),
            decimals: list("numeric,decimal"),
            unsized_strings: Vec::new(),
            structs: false,
            described: false,
            whole_types: false,
            records: false,
            default_string_size: 256,
            type_tests: BTreeMap::new(),
            wrappers: BTreeMap::new(),
            members: Vec::new(),
        }
    }
}
