//! The request and reply of the `changes` interface: proof that a table's rows are as they were.
//!
//! The host sends an [`Inquiry`], runs the queries that come back, and sends it again with their answers, until the
//! adapter gives tokens.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Relation;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Inquiry {
    /// Their parts are spelled as the warehouse stores them.
    pub relations: Vec<Relation>,
    /// What the server said of itself at sign-in, such as `server_version`.
    pub server: BTreeMap<String, String>,
    /// Whether the queries will run in an open transaction, which they must neither end nor fail.
    pub in_transaction: bool,
    /// Whether tokens are needed straight after writes, so that they cannot rest on a clock.
    pub after_writes: bool,
    /// One for each query asked so far, in order.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Answer {
    /// Texts, numbers and booleans, as text.
    pub rows: Vec<Vec<Option<String>>>,
    /// Why the query failed, if it did. The queries after it run all the same.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Finding {
    Ask {
        queries: Vec<String>,
    },
    /// Its answer has a row for each resource, with one cell: the resource as JSON.
    Call {
        call: crate::ServiceCall,
    },
    /// One for each relation, in order.
    Tokens {
        tokens: Vec<Token>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Token {
    Absent,
    /// While `value` is equal, so are the table's columns and rows. It may also move when they have not.
    Rows {
        value: String,
        /// In seconds since 1970, where the warehouse knows it.
        #[serde(default)]
        modified_at: Option<i64>,
    },
    /// The value is `facts` with the answer to `sql`, which reads the whole table.
    Scan {
        facts: String,
        sql: String,
        /// Begins a transaction in which `sql` and a later read see the same rows.
        opening: String,
    },
    /// It proves the view's own SQL, and nothing of its rows.
    View {
        definition: String,
    },
    /// `reason` is a clause for the log, such as "it is a foreign table".
    Unknown {
        reason: String,
    },
}

impl Token {
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown { reason: reason.into() }
    }
}
