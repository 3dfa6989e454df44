//! Any warehouse that has an ODBC driver, through the system's driver manager.
//!
//! The manager is loaded at the first connection, so rabbet builds and starts without it. odbc-api does not serve: it
//! links the manager at build time, and its vendored copy is under the LGPL.

mod ffi;
mod handle;
mod profile;
mod psqlodbc;
mod session;
mod statement;
mod values;

use std::sync::Arc;

use self::profile::Profile;
use crate::{BulkPath, Connection, Protocol, Result, Slot, Transport};

pub static PROTOCOL: Protocol = Protocol {
    name: "odbc",
    slots: &[
        Slot::public("driver").endpoint(),
        Slot::public("dsn").endpoint(),
        Slot::secret("connection_string").endpoint(),
        Slot::secret("odbc_options").endpoint(),
        Slot::public("host").endpoint(),
        Slot::public("port").endpoint(),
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
    bulk_path: BulkPath::None,
    open: |slots, _| Ok(Box::new(Odbc(Arc::new(Profile::read(slots)?)))),
};

struct Odbc(Arc<Profile>);

impl Transport for Odbc {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(self.0.clone())?))
    }

    /// Some drivers refuse a second statement, and others pass over it in silence.
    fn takes_scripts(&self) -> bool {
        false
    }
}
