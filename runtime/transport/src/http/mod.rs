//! What the transports that speak HTTP share: TLS, back-off, cancellation and OAuth tokens.
//!
//! A request that may have run is sent again only if it says, with [`Resend`], that this is harmless.
//! No message quotes a URL's path or query, a header or a request's body: each can hold a credential.

mod client;
mod jwt;
mod oauth;
mod request;
mod response;
mod trust;
mod waiting;

pub use self::client::{Client, Options};
pub use self::jwt::RsaKey;
pub use self::oauth::{Token, Tokens};
pub use self::request::{Request, Resend, encode};
pub use self::response::{Response, Stream};
pub use self::trust::Trust;
pub use self::waiting::{Backoff, Interrupt};

use crate::{Error, Result};

/// A random UUID, to name a request or a job so that the service can tell a repeat from a new one.
pub fn unique_id() -> Result<String> {
    let mut bytes = random::<16>()?;
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    Ok([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::config("the system gives no random numbers"))?;
    Ok(bytes)
}
