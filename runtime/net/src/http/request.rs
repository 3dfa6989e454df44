//! A request, kept whole so that it can be sent again. It has no `Debug`, because it carries credentials.

use std::time::Duration;

use bytes::Bytes;
use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{Response, ResponseKind};

/// When a request that failed is sent again. One that never left this machine always is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resend {
    /// A repeat is harmless: it only reads, or it has an id by which the service knows a repeat.
    Freely,
    /// Only after [`ResponseKind::Refused`].
    IfRefused,
}

/// What a request has to do with a statement that runs in the service.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    None,
    Starts,
    Follows,
}

/// What another connection tells of a request that has had no answer yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Running,
    /// The service answers, and shows nothing of the request.
    NoTrace,
    Unreachable,
    /// The outcome can be had without the answer.
    Settled,
}

#[derive(Clone)]
pub struct Request<'a> {
    pub(super) method: Method,
    pub(super) url: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) body: Option<Bytes>,
    pub(super) resend: Resend,
    pub(super) classify: fn(&Response) -> ResponseKind,
    pub(super) retry_counter: Option<&'static str>,
    pub(super) read_timeout: Option<Duration>,
    pub(super) cancel_delay: Option<Duration>,
    pub(super) probe: Option<&'a (dyn Fn() -> Probe + Sync)>,
    pub(super) work: Work,
    pub(super) most_read: u64,
}

impl<'a> Request<'a> {
    pub fn new(method: Method, url: impl Into<String>, resend: Resend) -> Self {
        Self {
            body: matches!(method, Method::POST | Method::PUT | Method::PATCH).then(Bytes::new),
            method,
            url: url.into(),
            headers: Vec::new(),
            resend,
            classify: Response::kind,
            retry_counter: None,
            read_timeout: None,
            cancel_delay: None,
            probe: None,
            work: Work::None,
            most_read: u64::MAX,
        }
    }

    /// It is sent again [`Resend::Freely`].
    pub fn get(url: impl Into<String>) -> Self {
        Self::new(Method::GET, url, Resend::Freely)
    }

    pub fn post(url: impl Into<String>, resend: Resend) -> Self {
        Self::new(Method::POST, url, resend)
    }

    pub fn patch(url: impl Into<String>, resend: Resend) -> Self {
        Self::new(Method::PATCH, url, resend)
    }

    /// It is sent again [`Resend::Freely`].
    pub fn put(url: impl Into<String>) -> Self {
        Self::new(Method::PUT, url, Resend::Freely)
    }

    /// It is sent again [`Resend::Freely`].
    pub fn delete(url: impl Into<String>) -> Self {
        Self::new(Method::DELETE, url, Resend::Freely)
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.url = with_parameter(&self.url, name, value);
        self
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("Authorization", format!("Bearer {token}"))
    }

    pub fn basic(self, user: &str, password: &str) -> Self {
        let pair = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, format!("{user}:{password}"));
        self.header("Authorization", format!("Basic {pair}"))
    }

    pub fn body(self, content_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.untyped_body(bytes.into().into()).header("Content-Type", content_type)
    }

    pub fn untyped_body(self, bytes: Bytes) -> Self {
        Self { body: Some(bytes), ..self }
    }

    pub fn json(self, body: &Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        let pairs: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={}", encode(value))).collect();
        self.body("application/x-www-form-urlencoded", pairs.join("&"))
    }

    /// Replaces [`Response::kind`] as the judge of an answer that is no success.
    pub fn classified_by(self, classify: fn(&Response) -> ResponseKind) -> Self {
        Self { classify, ..self }
    }

    /// Cuts the answer's body off after this many bytes, counted once it is unpacked.
    pub fn reading_at_most(self, bytes: u64) -> Self {
        Self { most_read: bytes, ..self }
    }

    /// Names a query parameter that numbers each retry.
    pub fn counting_retries(self, parameter: &'static str) -> Self {
        Self { retry_counter: Some(parameter), ..self }
    }

    /// Replaces the client's limit on how long the service may stay silent.
    pub fn read_timeout(self, limit: Duration) -> Self {
        Self { read_timeout: Some(limit), ..self }
    }

    /// Once the request has left, a cancel waits for its answer until it is `age` old. A request to stop the
    /// statement could otherwise overtake it, or lack an id that only the answer has.
    pub fn delaying_cancel(self, age: Duration) -> Self {
        Self { cancel_delay: Some(age), ..self }
    }

    /// While the answer is awaited, `probe` is asked now and then. The read timeout then runs only while it finds
    /// [`Probe::NoTrace`], so the request keeps its connection through a long statement and through a gap.
    pub fn watched_by(self, probe: &'a (dyn Fn() -> Probe + Sync)) -> Self {
        Self { probe: Some(probe), ..self }
    }

    /// Once it may have arrived, it outlasts a gap in the network even if its host has never answered.
    pub fn starting_work(self) -> Self {
        Self { work: Work::Starts, ..self }
    }

    /// It outlasts a gap in the network even if its host has never answered. For polls and for parts of a result.
    pub fn following_work(self) -> Self {
        Self { work: Work::Follows, ..self }
    }
}

/// Makes any text one segment of a path, or one value of a query.
pub fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(super) fn with_parameter(url: &str, name: &str, value: &str) -> String {
    format!("{url}{}{}={}", if url.contains('?') { '&' } else { '?' }, encode(name), encode(value))
}
