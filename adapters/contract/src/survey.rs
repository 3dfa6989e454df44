//! The `survey` interface: proof for a warehouse that cannot read a token and build in one transaction.
//!
//! Order takes the transaction's place. The host surveys a node's inputs before its build, and its own table after.
//!
//! The host sends a [`Survey`], runs what the adapter [needs](Need), and sends it again with the replies, until the
//! adapter has its facts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Answer, Relation, ScannedColumn, ServiceCall, Token};

/// The descriptor's part. An adapter that has it must export the interface.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SurveyRules {
    /// Whether many relations cost no more queries than one, so that a run asks about them all at once.
    pub together: bool,
    /// Whether reading rows is billed. The host then compares no columns, and does not survey inputs again after a
    /// build, so a token must never return to an earlier value.
    pub bills_scans: bool,
    /// Whether a survey and a view's creation take no compute, so that their time is not set against what a skip saves.
    pub metadata_is_free: bool,
    /// Whether no query writes anything, and no write reaches a second table.
    pub writes_are_contained: bool,
    /// Whether a `merge` or an `insert` that reports no rows has changed none.
    pub counts_written_rows: bool,
    /// If set, the records are kept in the definitions of views of at most this many bytes, and not in a table.
    pub record_view_bytes: Option<usize>,
    /// The transport's calls that change nothing.
    pub reading_calls: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Survey {
    /// What the server said of itself at sign-in, such as `server_version`.
    pub server: BTreeMap<String, String>,
    /// The rest is empty in a survey of the session.
    pub memo: Value,
    pub subjects: Vec<Subject>,
    /// Whether the adapter may have the warehouse wait, for a token that needs its clock to move on.
    pub may_wait: bool,
    /// Whether [`RelationFacts::bytes`] is worth a query of its own.
    pub wants_bytes: bool,
    /// Set if the one subject has just been built.
    pub build: Option<Build>,
    /// One for each query or call so far, in order.
    pub replies: Vec<Reply>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Subject {
    /// Its parts are spelled as the warehouse stores them.
    pub relation: Relation,
    /// Whether the project builds it. Of any other, `attached`, `effect` and `upkeep` are not needed.
    pub is_built: bool,
}

/// Where the warehouse names its commits, the token must be unknown if any since `earlier` is not among these.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Build {
    /// The value of the table's [`Token::Rows`] before the build, if it had one.
    pub earlier: Option<String>,
    /// The first words of each statement that the build sent, in lower case and with one space between them.
    pub openings: Vec<String>,
}

/// A call's reply has a row for each resource, with one cell: the resource as JSON.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Reply {
    pub columns: Vec<String>,
    pub answer: Answer,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Queries(Vec<String>),
    Calls(Vec<ServiceCall>),
    /// Nothing can be proved. It is a clause for the log, such as "the settings cannot be read".
    Doubt(String),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step<T> {
    Needs(Need),
    Found(T),
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SessionFacts {
    /// It moves with the server's version, and with each setting that can change a result.
    pub settings: String,
    /// The database in which a name with only a schema is found, if that is sure.
    pub default_database: Option<String>,
    /// In lower case, the built-in functions whose result depends on their arguments and those settings alone. A call
    /// with a prefix, as in `safe.parse_date`, counts only if it is listed with it.
    pub pure_functions: Vec<String>,
    /// The same, for calls in `from`.
    pub pure_table_functions: Vec<String>,
    /// Functions that someone has added, if one could write or could take a built-in one's place.
    pub added_functions: Vec<String>,
    /// Each later survey gets it back.
    pub memo: Value,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct RelationFacts {
    /// Unknown if this reader's rows can change while it stays, as under a row policy.
    pub token: Token,
    /// With a [`Token::Scan`]: a text that moves with each write and never returns, if there is one just now.
    pub stamp: Option<String>,
    /// A text that usually moves with a write. A build proves nothing if that of an input moved while it ran.
    pub activity: Option<String>,
    /// Of a view: a text that moves with whatever else decides the rows that this reader gets from it.
    pub shown_as: String,
    /// A view's query, or the statement that made it.
    pub view_query: String,
    /// In order. Leave it empty if it may be out of date, or if these columns' values do not decide what a query gives.
    pub columns: Vec<ScannedColumn>,
    /// A text that moves with its grants, indexes, constraints and comments.
    pub attached: String,
    /// Why writing it may write other tables, such as "it has a trigger".
    pub effect: Option<String>,
    /// Why a build that gives the same rows is needed all the same, such as "it expires".
    pub upkeep: Option<String>,
    pub estimated_rows: Option<u64>,
    /// Only needed after a build.
    pub exact_rows: Option<u64>,
    /// What a scan of it would be billed for.
    pub bytes: Option<u64>,
}

impl Default for RelationFacts {
    fn default() -> Self {
        Self {
            token: Token::unknown("its adapter gives it no token"),
            stamp: None,
            activity: None,
            shown_as: String::new(),
            view_query: String::new(),
            columns: Vec::new(),
            attached: String::new(),
            effect: None,
            upkeep: None,
            estimated_rows: None,
            exact_rows: None,
            bytes: None,
        }
    }
}

impl From<Token> for RelationFacts {
    fn from(token: Token) -> Self {
        Self { token, ..Self::default() }
    }
}
