//! The transports that this rabbet was built with.

use rabbet_transport::{Error, Protocol, Result};

pub(crate) static PROTOCOLS: &[&Protocol] = include!(concat!(env!("OUT_DIR"), "/protocols.rs"));

pub fn protocol_named(name: &str) -> Result<&'static Protocol> {
    PROTOCOLS.iter().copied().find(|protocol| protocol.name == name).ok_or_else(|| {
        let known: Vec<_> = PROTOCOLS.iter().map(|protocol| protocol.name).collect();
        Error::config(format!("no transport is named `{name}`")).hint(format!("this rabbet has: {}", known.join(", ")))
    })
}
