//! The requests of the `incremental` interface.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Column, Index, Relation, Strategy};

/// How the name of an index starts that an adapter made for `auto`. The host drops it when it no longer fits the key.
pub const KEY_INDEX_PREFIX: &str = "rabbet_key_";

/// Staged rows, and the table that they go into.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Batch {
    pub strategy: Strategy,
    pub target: Relation,
    pub staged: Relation,
    /// The columns to write, with the table's types.
    pub columns: Vec<Column>,
    /// The columns that a matched row takes from the batch, as SQL.
    pub updated: Vec<String>,
    pub key: Key,
    /// The key's columns, if it is made of plain names.
    pub key_columns: Option<Vec<Column>>,
    /// The key's expressions, if the batch has a null in one and that null must match a null. Else empty.
    pub nullable_key: Vec<KeyPart>,
    /// The project's way to match a string key, between `DBT_INTERNAL_SOURCE` and `DBT_INTERNAL_DEST`.
    pub key_match: Option<String>,
    /// Conditions, as SQL, that an old row must meet to match.
    pub predicates: Vec<String>,
    /// The table's indexes.
    pub indexes: Vec<Index>,
    /// The span of a microbatch.
    pub window: Option<Window>,
    /// The model's config.
    pub config: Map<String, Value>,
}

impl Batch {
    pub fn is_keyed(&self) -> bool {
        !self.key.parts().is_empty()
    }

    /// Whether the table is promised to hold each key once.
    pub fn is_keyed_auto(&self) -> bool {
        self.strategy == Strategy::Auto && self.is_keyed()
    }
}

/// `unique_key` as the user wrote it. Its parts are SQL, and dbt treats a string and a list differently.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Key {
    #[default]
    None,
    Text(String),
    List(Vec<String>),
}

impl Key {
    pub fn parts(&self) -> &[String] {
        match self {
            Self::Text(text) if !text.trim().is_empty() => std::slice::from_ref(text),
            Self::List(parts) => parts,
            _ => &[],
        }
    }
}

/// One column or expression of a key.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct KeyPart {
    pub sql: String,
    /// Whether it is null in some staged row. If not, a plain `=` matches it, which can use an index.
    pub has_null: bool,
}

/// The rows whose `column` is at or after `start`, and before `end`. The times are in UTC, with their offset.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Window {
    pub column: String,
    pub start: String,
    pub end: String,
}

/// Asks how to tell that a model has no rows, so that its batch can be left out.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Probe {
    pub select: String,
    /// None if the question is only whether there are rows.
    pub strategy: Option<Strategy>,
    pub config: Map<String, Value>,
}

/// A column whose whole type differs between the table and the batch.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Widening {
    pub current: String,
    pub incoming: String,
}
