//! A relation's documented columns, and the contract and constraints on them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Map, or_default};

fn yes() -> bool {
    true
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contract {
    pub enforced: bool,
    pub alias_types: bool,
    /// Of the columns and constraints, when enforced.
    pub checksum: Option<String>,
}

impl Default for Contract {
    fn default() -> Self {
        Self { enforced: false, alias_types: true, checksum: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    Check,
    NotNull,
    Unique,
    PrimaryKey,
    ForeignKey,
    Custom,
}

impl ConstraintKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::NotNull => "not_null",
            Self::Unique => "unique",
            Self::PrimaryKey => "primary_key",
            Self::ForeignKey => "foreign_key",
            Self::Custom => "custom",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    #[serde(rename = "type")]
    pub kind: ConstraintKind,
    pub name: Option<String>,
    pub expression: Option<String>,
    #[serde(default = "yes")]
    pub warn_unenforced: bool,
    #[serde(default = "yes")]
    pub warn_unsupported: bool,
    /// A foreign key's `ref(...)` or `source(...)`, as written.
    pub to: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub to_columns: Vec<String>,
    /// Present on a model's constraint, absent on a column's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColumnConfig {
    pub meta: Map,
    pub tags: Vec<String>,
    #[serde(flatten)]
    pub extra: Map,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Column {
    pub name: String,
    pub description: String,
    pub meta: Map,
    pub data_type: Option<String>,
    pub constraints: Vec<Constraint>,
    pub quote: Option<bool>,
    pub config: ColumnConfig,
    pub tags: Vec<String>,
    pub granularity: Option<String>,
    /// Its parts in a semantic model, each a type's name or a map.
    pub dimension: Option<Box<crate::Value>>,
    pub entity: Option<Box<crate::Value>>,
    pub doc_blocks: Vec<String>,
    #[serde(flatten)]
    pub extra: Map,
}

/// Documented columns in order. They serialize as a mapping by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns(pub Vec<Column>);

impl Columns {
    pub fn named(&self, name: &str) -> Option<&Column> {
        self.0.iter().find(|column| column.name == name)
    }
}

impl std::ops::Deref for Columns {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0
    }
}

impl Serialize for Columns {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|column| (&column.name, column)))
    }
}

impl<'de> Deserialize<'de> for Columns {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(indexmap::IndexMap::<String, Column>::deserialize(from)?.into_values().collect()))
    }
}
