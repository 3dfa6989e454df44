//! The requests and replies of the `loading` interface.

use serde::{Deserialize, Serialize};

use crate::{Column, Relation};

/// Asks how to put rows of text into these columns of a table.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Load {
    pub target: Relation,
    pub columns: Vec<Column>,
    /// Whether the open transaction has just created or truncated the table.
    #[serde(default)]
    pub is_new: bool,
    /// Whether the rows are a seed's, and not an extract's or a record of rabbet's own.
    #[serde(default)]
    pub is_seed: bool,
    /// Letters and digits that no other load has, for the names of scratch places.
    #[serde(default)]
    pub id: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum LoadMethod {
    /// Run this statement, and stream the rows to it in the transport's format.
    Stream { statement: String },
    /// Hand the rows to the transport's appender.
    Append,
    /// Send batches: `prefix`, and then each row in brackets. A column's entry in `values` is its SQL, in which each
    /// `?` stands for the cell as a string or null.
    Insert { prefix: String, values: Vec<String> },
    /// Insert a few rows, and upload many as Parquet.
    Staged(StagedLoad),
    /// As `Insert`, in batches of up to `batch_rows`. Where the transport can upload, many rows go as Parquet files of
    /// the text columns `col1`, `col2`…, each read by the statement `before_file`, its path, `after_file`.
    InsertOrUpload { prefix: String, values: Vec<String>, batch_rows: u64, before_file: String, after_file: String },
}

/// The files' columns hold text, and are named `c0`, `c1` and so on.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct StagedLoad {
    /// These two are as for [`LoadMethod::Insert`].
    pub prefix: String,
    pub values: Vec<String>,
    /// Where the files go, in the transport's terms.
    pub place: String,
    /// These run before the first upload.
    pub opening: Vec<String>,
    /// Moves the files' rows into the table.
    pub closing: String,
    /// These run last, after a failure too.
    pub tidying: Vec<String>,
}
