//! Reaches the network: sockets and TLS for database servers, and HTTP for all else. Every call blocks.

pub mod browser;
pub mod crypto;
mod error;
pub mod http;
pub mod identity;
mod runtime;
pub mod socket;
pub mod storage;
pub mod tls;
pub mod token_cache;

pub use error::{Error, ErrorKind, Result};
