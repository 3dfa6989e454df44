//! Calls that are not SQL, and the `services` interface, by which an adapter answers [`Metadata`] with one.
//!
//! The transport makes the call and gives the service's resources. The adapter shapes them into the answer's rows.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Metadata, Relation};

/// The transport says which methods there are, and what each takes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ServiceCall {
    pub method: String,
    #[serde(flatten)]
    pub arguments: Map<String, Value>,
}

impl ServiceCall {
    pub fn new(method: &str) -> Self {
        Self { method: method.to_owned(), arguments: Map::new() }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.arguments.insert(name.to_owned(), value.into());
        self
    }
}

/// Asks for the call that answers a question for which the adapter has no SQL.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CallRequest {
    pub question: Metadata,
    /// If there are any, the host keeps only the rows of these, so the call may leave out the rest.
    #[serde(default)]
    pub only: Vec<Relation>,
}

/// Asks for the rows that these resources add to the answer. Many resources come in several requests.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RowsRequest {
    pub question: Metadata,
    pub resources: Vec<Value>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct MetadataRows {
    pub columns: Vec<String>,
    /// Each cell is a text, a whole number, a boolean or null.
    pub rows: Vec<Vec<Value>>,
}
