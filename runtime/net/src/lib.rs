//! Reaches the network: sockets and TLS for database servers, and HTTP for all else. Every call blocks.

pub mod crypto;
mod error;
pub mod http;
mod runtime;
pub mod socket;
pub mod storage;
pub mod tls;

pub use error::{Error, ErrorKind, Result};
