//! What a service answered, whatever the status.

use std::borrow::Cow;
use std::io::{self, Read};
use std::time::Duration;

use http::HeaderMap;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Result};

const EXCERPT_CHARACTERS: usize = 300;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);
/// How Envoy, which stands before several services, says with a 503 that it passed a request on and lost the answer.
const LOST_BY_GATEWAY: [&str; 2] = ["reset reason: connection termination", "reset reason: remote reset"];

/// What an answer that is no success says of its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResponseKind {
    /// Another try would get the same answer.
    Final,
    /// The service turned the request away for now, and ran nothing.
    Refused,
    /// The service or a proxy failed, and the request may have run.
    Uncertain,
}

pub struct Response<Body = Vec<u8>> {
    pub status: u16,
    /// Already unpacked, if it was sent with gzip.
    pub body: Body,
    pub(crate) headers: HeaderMap,
    pub(super) host: String,
    /// Whether a gateway says in the body that it passed the request on.
    pub(super) was_passed_on: bool,
}

/// A response whose body is still arriving.
pub type Stream = Response<Box<dyn Read + Send>>;

impl<Body> Response<Body> {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// By the rules of HTTP alone.
    pub fn kind(&self) -> ResponseKind {
        match self.status {
            503 if self.was_passed_on => ResponseKind::Uncertain,
            429 | 503 => ResponseKind::Refused,
            408 | 500 | 502 | 504 => ResponseKind::Uncertain,
            _ => ResponseKind::Final,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The names are in lower case.
    pub fn headers(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        self.headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.header("Retry-After")?.trim().parse().ok()?).min(LONGEST_RETRY_AFTER))
    }

    pub(super) fn map_body<New>(self, convert: impl FnOnce(Body) -> New) -> Response<New> {
        let Self { status, body, headers, host, was_passed_on } = self;
        Response { status, body: convert(body), headers, host, was_passed_on }
    }
}

impl Stream {
    pub(super) fn read_whole(mut self) -> io::Result<Response> {
        let mut bytes = Vec::new();
        self.body.read_to_end(&mut bytes)?;
        let says = |words: &&str| String::from_utf8_lossy(&bytes).contains(words);
        self.was_passed_on = !self.is_success() && LOST_BY_GATEWAY.iter().any(says);
        Ok(self.map_body(|_| bytes))
    }
}

impl Response {
    pub fn into_stream(self) -> Stream {
        self.map_body(|bytes| Box::new(io::Cursor::new(bytes)) as _)
    }

    /// The error says where the body departs from the type, and quotes none of it: it may hold a token.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|error| {
            let (host, status, line, column) = (&self.host, self.status, error.line(), error.column());
            let message = format!("{host} answered HTTP {status} in a form that rabbet cannot read");
            Error::new(ErrorKind::Lost, format!("{message} (line {line}, column {column})"))
                .hint("check that the profile names the warehouse, and that no proxy answers in its place")
        })
    }

    /// For a failure that the service did not explain in its own format.
    pub fn unexpected(&self, kind: ErrorKind) -> Error {
        let text = String::from_utf8_lossy(&self.body);
        let text = rabbet_report::without_credentials(&rabbet_report::mask_secrets(text.trim()));
        let mut error = Error::new(kind, format!("{} answered HTTP {}", self.host, self.status));
        error.status = Some(self.status);
        error.detail = Some(text.chars().take(EXCERPT_CHARACTERS).collect()).filter(|_| !text.is_empty());
        error
    }
}
