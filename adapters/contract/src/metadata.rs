//! The questions that the host asks about a warehouse's contents. Each fixes the columns of its answer.

use serde::{Deserialize, Serialize};

use crate::Relation;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Schema {
    pub database: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Metadata {
    /// Each schema's name.
    Schemas { database: Option<String> },
    /// Database, name, schema, type (`table`, `view`, `materialized_view` or `function`).
    /// Schemas match in any letter case.
    Relations { schemas: Vec<Schema> },
    /// For each view on a relation in these schemas: its schema and name, then that relation's schema and name.
    Dependents { schemas: Vec<Schema> },
    /// In order: name, type as `information_schema` has it, string size, precision, scale, whole type, and
    /// optionally whether it takes no null.
    /// For a relation that is absent, no rows or an error. A relation with no schema is a temporary one.
    Columns { relation: Relation },
    /// For each column of each index or key, in order: the index's name, whether it is unique, its method, the
    /// column, and whether `on conflict` can name the index.
    Indexes { relation: Relation },
    /// The columns of dbt's catalog query: `table_database`, `table_schema`, `table_name`, `table_type`,
    /// `table_comment`, `column_name`, `column_index`, `column_type`, `column_comment`, `table_owner`.
    Catalog { schemas: Vec<Schema> },
    /// `grantee` and `privilege_type`, for all but the current user.
    Grants { relation: Relation },
    /// A question from a later host.
    #[serde(other)]
    Unknown,
}

/// An answer to [`Metadata::Indexes`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Index {
    pub name: String,
    pub unique: bool,
    pub method: String,
    pub columns: Vec<String>,
    pub arbitrates: bool,
}
