//! The one HTTP client: TLS, proxies, retries, polling, cancellation and OAuth tokens.
//!
//! A request that may have run is sent again only if it says, with [`Resend`], that this is harmless.
//! No message quotes a URL's path or query, a header or a request's body: each can hold a credential.

mod attempt;
mod body;
mod client;
mod download;
mod failure;
mod interrupt;
mod jwt;
mod oauth;
mod proxy;
mod request;
mod response;
mod retry;
mod route;
mod trust;

pub use self::attempt::LONGEST_RETRANSMISSION;
pub use self::client::{Client, Options};
pub use self::download::download;
pub use self::interrupt::{Interrupt, shut_down};
pub use self::jwt::RsaKey;
pub use self::oauth::{Token, Tokens};
pub use self::proxy::Proxies;
pub use self::request::{Probe, Request, Resend, encode};
pub use self::response::{Response, ResponseKind, Stream};
pub use self::retry::{Backoff, MAX_OUTAGE, Outage, poll};
pub use self::trust::{ClientCertificate, Trust};
use crate::{Error, Result};
pub use http::Method;
pub use url::Url;

/// The hint for a statement that is no longer followed, and whose cancel was not confirmed.
pub const MAY_STILL_RUN: &str = "the statement may still be running: look for it in the warehouse's query history";

/// Names a request or a job, so that the service can tell a repeat from a new one.
pub fn unique_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::config("the system gives no random numbers"))?;
    Ok(bytes)
}
