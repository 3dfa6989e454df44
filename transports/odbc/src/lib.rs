//! Any warehouse that has an ODBC driver, through the system's driver manager.
//!
//! It stands on odbc-api. That would link the manager, and its vendored copy is under the LGPL. So `manager` loads the
//! system's at the first connection, and rabbet builds and starts without one.

mod cancel;
mod connection;
mod diagnostics;
mod keywords;
#[cfg(not(windows))]
mod manager;
mod offsets;
mod profile;
mod session;
mod statement;
mod values;

use std::sync::Arc;

use rabbet_contract::{Syntax, ZonedTimestamps};
use rabbet_transport::{Connection, InsertLimits, Protocol, Result, Settings, Slot, Transport};

use crate::profile::Profile;

pub static PROTOCOL: Protocol = Protocol {
    name: "odbc",
    slots: &[
        Slot::public("driver").endpoint(),
        Slot::public("dsn").endpoint(),
        Slot::secret("connection_string").endpoint(),
        Slot::secret("odbc_options").endpoint(),
        Slot::public("host").endpoint(),
        Slot::public("port"),
        Slot::public("http_path").endpoint(),
        Slot::public("database"),
        Slot::public("schema"),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::secret("token"),
        Slot::public("client_id"),
        Slot::secret("client_secret"),
        Slot::public("connect_timeout"),
        Slot::public("sslmode"),
    ],
    has_sessions: true,
    is_embedded: false,
    insert_limits: InsertLimits::CAUTIOUS,
    create: |Settings { slots, syntax, odbc, .. }| {
        let profile = Profile::read(slots, &odbc.drivers)?;
        let config = Config { profile, syntax: *syntax, zoned_timestamps: odbc.zoned_timestamps.clone() };
        Ok(Box::new(Odbc(Arc::new(config))))
    },
};

struct Odbc(Arc<Config>);

/// What the profile and the adapter say, for every connection.
struct Config {
    profile: Profile,
    syntax: Syntax,
    zoned_timestamps: Option<ZonedTimestamps>,
}

impl Transport for Odbc {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(self.0.clone())?))
    }

    /// Some drivers refuse a second statement, and others pass over it in silence.
    fn takes_scripts(&self) -> bool {
        false
    }
}
