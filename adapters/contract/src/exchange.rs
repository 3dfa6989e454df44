//! The `exchange` interface: a warehouse's own protocol over HTTP, as a state machine.
//!
//! The host tells the adapter of an [`Event`]. The adapter answers with any rows that it has read, and with what comes
//! [`Next`]. The host sends each request, adds the profile's credentials to it, and tries it again where that is safe.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{Fault, ServiceCall};

/// The descriptor's part.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct HttpRules {
    /// The way to sign in, by each value that the profile's `method` can have. A profile with no `method` then sends no
    /// credentials. If this is empty, the credentials that the profile has choose the way.
    pub sign_ins: BTreeMap<String, SignIn>,
    /// The header in which the host sends the profile's `user`, unless a request has that header already.
    pub user_header: Option<String>,
    /// For [`SignIn::Browser`] and [`SignIn::Console`].
    pub challenge: Option<Challenge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SignIn {
    Anonymous,
    /// `user` and `password`.
    Basic,
    /// `token`.
    Bearer,
    /// `client_certificate` and `client_private_key`.
    Certificate,
    /// OAuth, with `token_url`, `client_id`, `client_secret` and `scope`.
    ClientCredentials,
    /// OAuth, at the page that the server's [`Challenge`] names.
    Browser,
    /// The same, but the page's address is only printed.
    Console,
}

/// How a server that refuses a request says where a person can sign in, and where the token will then be.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Challenge {
    /// These two are parameters of `WWW-Authenticate`.
    pub page_parameter: String,
    pub poll_parameter: String,
    /// These two are keys of a poll's JSON answer: the token, or else the address to poll next.
    pub token_key: String,
    pub next_key: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Exchange {
    pub event: Event,
    /// The profile's fields that are no secret.
    pub profile: Map<String, Value>,
    /// The name of this machine's time zone, such as `Europe/Paris`.
    pub time_zone: Option<String>,
    /// The last [`Advance::session`] of this connection. It is null again at each [`Event::Open`].
    pub session: Value,
    /// The last [`Advance::state`]. It is null at each event but [`Event::Answer`].
    pub state: Value,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// A connection starts, or starts again after a reset.
    Open,
    Statement {
        sql: String,
    },
    /// From `adapter.call_service`. Each row's first cell is a resource.
    Call {
        call: ServiceCall,
    },
    /// The answer to the last request, whose body comes beside it. Headers that sign in are left out.
    Answer {
        status: u16,
        /// The names are in lower case.
        headers: Vec<(String, String)>,
    },
    Close,
    /// An event of a later host. Answer it with [`Next::Done`].
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Advance {
    pub next: Next,
    /// None leaves it as it is.
    pub session: Option<Value>,
    pub state: Value,
    /// They must come with the first rows, or before them.
    pub columns: Option<Vec<ResultColumn>>,
    /// A JSON list of rows, each a list of cells in their column's [`Form`].
    pub rows: Option<Box<RawValue>>,
    /// Stops the statement. The host keeps the latest, and sends it if it gives the statement up.
    pub cancel: Option<HttpRequest>,
    pub warnings: Vec<String>,
}

impl From<Next> for Advance {
    fn from(next: Next) -> Self {
        Self { next, ..Self::default() }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    Send(HttpRequest),
    Done(Outcome),
    /// The warehouse has refused the statement, or has ended it with an error.
    Failed(Failure),
}

impl Default for Next {
    fn default() -> Self {
        Self::Done(Outcome::default())
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct HttpRequest {
    pub method: HttpMethod,
    /// A path on the profile's host, or a whole address that the server gave.
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// Whether sending it twice does no harm. If not, it is sent again only when it is known not to have run.
    pub may_repeat: bool,
    /// How long the host waits before it sends this.
    pub after_milliseconds: u32,
}

impl HttpRequest {
    /// It may be repeated.
    pub fn get(url: impl Into<String>) -> Self {
        Self { url: url.into(), may_repeat: true, ..Self::default() }
    }

    pub fn post(url: impl Into<String>, body: impl Into<String>) -> Self {
        Self { method: HttpMethod::Post, url: url.into(), body: body.into(), ..Self::default() }
    }

    /// It may be repeated.
    pub fn delete(url: impl Into<String>) -> Self {
        Self { method: HttpMethod::Delete, ..Self::get(url) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum HttpMethod {
    #[default]
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Outcome {
    /// What the warehouse did, such as `INSERT 3`.
    pub status: Option<String>,
    pub rows_affected: Option<u64>,
    pub in_transaction: bool,
    /// More for `adapter_response`, such as a `query_id`.
    pub statistics: Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Failure {
    #[serde(flatten)]
    pub fault: Fault,
    #[serde(default)]
    pub code: Option<String>,
    /// The line and the column of the statement at fault, each from 1.
    #[serde(default)]
    pub place: Option<(usize, usize)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct ResultColumn {
    pub name: String,
    /// As contracts compare it.
    pub data_type: String,
    pub form: Form,
}

/// What a cell is, and how its JSON is written. A number or a boolean may come as a string. Any cell may be null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Text,
    Boolean,
    Integer,
    Decimal,
    /// Also `NaN`, `Infinity` and `-Infinity`.
    Float,
    Base64,
    Json,
    /// `2024-01-31`.
    Date,
    /// `23:59:59.999`, and any offset.
    Time,
    /// `2024-01-31 23:59:59.999`, and any offset, or a space and the name of a zone.
    Timestamp,
    List(Box<Form>),
    /// A list with a cell for each of these fields.
    Struct(Vec<(String, Form)>),
    /// An object. The forms are those of its keys and of its values.
    Map(Box<(Form, Form)>),
}
