//! The descriptor's rules for seeds.

use serde::{Deserialize, Serialize};

/// Where dbt's adapters read the same seed file differently.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SeedRules {
    /// A cell of spaces is null, not text.
    pub blank_is_null: bool,
    /// A timestamp's offset reaches the warehouse, which shifts it to the connection's zone. Otherwise it is
    /// shifted to UTC.
    pub keeps_offsets: bool,
    /// CRLF inside a quoted cell becomes LF.
    pub unifies_line_ends: bool,
    /// The bulk load must be told each column's type.
    pub loads_by_type: bool,
    /// Whether `quote_columns` is false unless a seed sets it.
    pub unquoted_columns: bool,
}

/// The type that each kind of seed column gets.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct SeedTypes {
    pub integer: String,
    pub big_integer: String,
    /// For whole numbers past 64 bits, of up to 38 digits.
    pub wide_integer: String,
    pub wider_integer: String,
    pub double: String,
    pub boolean: String,
    pub date: String,
    pub timestamp: String,
    pub text: String,
}

impl Default for SeedTypes {
    fn default() -> Self {
        Self {
            integer: "integer".into(),
            big_integer: "bigint".into(),
            wide_integer: "numeric(38, 0)".into(),
            wider_integer: "numeric".into(),
            double: "float8".into(),
            boolean: "boolean".into(),
            date: "date".into(),
            timestamp: "timestamp without time zone".into(),
            text: "text".into(),
        }
    }
}
