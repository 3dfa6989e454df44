//! A source that lives in another warehouse, and is copied into the target.

use serde::{Deserialize, Serialize};

use crate::Quoting;

/// The table, beside the copies, that says what each was made from.
pub const EXTRACT_STATE_TABLE: &str = "_rabbet_extracts";

/// The source's own `database`, `schema` and `identifier` name the copy, since that is what models read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extract {
    /// A profile's name.
    pub connection: String,
    /// One of that profile's outputs; none for its default.
    pub target: Option<String>,
    pub refresh: Refresh,
    pub max_rows: Option<u64>,
    pub max_bytes: Option<u64>,
    /// Whether columns land in the types of a copy between unlike warehouses, even if both have one adapter.
    #[serde(default)]
    pub portable_types: bool,
    pub origin: OriginTable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OriginTable {
    /// None for the profile's own.
    pub database: Option<String>,
    pub schema: String,
    pub identifier: String,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refresh {
    #[default]
    Always,
    OnChange,
}
