//! Why a try got no answer, in words that quote no address beyond its host.

use std::error::Error as StdError;
use std::io;

use crate::{Error, ErrorKind};

pub(super) const SILENT: &str = "it did not answer in time";

pub(super) struct Failure {
    pub cause: Cause,
    pub reason: String,
    pub was_never_sent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The request cannot be written, so another try would fail the same way.
    Malformed,
    Certificate,
    Handshake,
    Network,
    /// The host stayed out of reach for too long while its answer was awaited.
    Outage,
}

impl Failure {
    pub fn after_sending(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), was_never_sent: false }
    }

    pub fn malformed() -> Self {
        Self { cause: Cause::Malformed, reason: String::new(), was_never_sent: true }
    }

    pub fn of(error: &reqwest::Error) -> Self {
        let cause = match causes(error).find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
            _ if error.is_builder() => return Self::malformed(),
            Some(rustls::Error::InvalidCertificate(_)) => Cause::Certificate,
            Some(_) if error.is_connect() => Cause::Handshake,
            _ => Cause::Network,
        };
        let reason = if error.is_timeout() { SILENT.to_owned() } else { root_cause(error) };
        Self { cause, reason, was_never_sent: error.is_connect() }
    }

    pub fn explain(&self, host: &str, is_proxied: bool, may_have_run: bool) -> Error {
        let (reason, way) = (&self.reason, if is_proxied { " through the proxy" } else { "" });
        match self.cause {
            Cause::Malformed => {
                Error::config(format!("a request to {host} holds a character that HTTP does not allow"))
                    .hint("check the profile's values, and any token, for line breaks")
            }
            _ if may_have_run => Error::new(ErrorKind::Lost, format!("the connection to {host} was lost: {reason}"))
                .hint("the statement may have run; check the network, then run the command again"),
            Cause::Certificate | Cause::Handshake => Error::connect(format!(
                "no secure connection to {host} could be made{way}: {reason}"
            ))
            .hint(
                "check the host and port; if your network has its own certificate authority, name it in SSL_CERT_FILE",
            ),
            _ => Error::connect(format!("{host} cannot be reached{way}: {reason}"))
                .hint("check the host in the profile, the network, and HTTPS_PROXY and NO_PROXY if you need a proxy"),
        }
    }
}

/// reqwest's own message would quote the whole address.
pub(super) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).skip(1).last().map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

fn causes<'e>(error: &'e (dyn StdError + 'static)) -> impl Iterator<Item = &'e (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        // Its `source` skips the error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn StdError + 'static)),
        None => error.source(),
    })
}
