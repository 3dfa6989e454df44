//! HTTP, for a protocol that the adapter supplies.
//!
//! The adapter says what to send, and reads the answers. Where a request may go, who it is from, and how long and how
//! large an exchange may grow are decided here.

mod cells;
mod challenge;
mod courier;
mod credentials;
mod origins;
mod profile;
mod session;

use std::sync::Arc;

use rabbet_transport::{Connection, Error, InsertLimits, Protocol, Result, Settings, Slot, Transport};

use self::profile::Profile;

pub static PROTOCOL: Protocol = Protocol {
    name: "http",
    slots: &[
        Slot::public("host").endpoint(),
        Slot::public("port"),
        Slot::public("http_scheme").endpoint(),
        Slot::public("allowed_hosts").endpoint(),
        Slot::public("cert").endpoint(),
        Slot::public("method"),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::secret("token"),
        Slot::public("client_certificate").endpoint(),
        Slot::secret("client_private_key").endpoint(),
        Slot::public("token_url").endpoint(),
        Slot::public("client_id"),
        Slot::secret("client_secret"),
        Slot::public("scope"),
        Slot::secret("http_headers"),
        Slot::public("retries"),
        Slot::public("max_outage_seconds"),
        Slot::public("statement_timeout_seconds"),
        Slot::public("max_result_mib"),
    ],
    has_sessions: true,
    is_embedded: false,
    insert_limits: InsertLimits::CAUTIOUS,
    create: |Settings { slots, own_protocol, .. }| {
        let protocol = own_protocol.ok_or_else(|| Error::config("the http transport needs an adapter's protocol"))?;
        Ok(Box::new(Http(Arc::new(Profile::read(slots, protocol)?))))
    },
};

struct Http(Arc<Profile>);

impl Transport for Http {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(self.0.clone())?))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}
