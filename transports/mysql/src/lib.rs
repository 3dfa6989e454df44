//! The wire protocol of MySQL and MariaDB, blocking, on rustls and the packets of `mysql_common`.
//!
//! The `mysql` crate does not serve: it hides the transaction's state, and allocates for every cell.

mod packets;
mod profile;
mod session;
mod sign_in;
mod stream_load;
mod values;
mod wire;

use std::sync::Arc;

use self::profile::Profile;
use rabbet_transport::{Connection, InsertLimits, Protocol, Result, Settings, Slot, Transport};

pub static PROTOCOL: Protocol = Protocol {
    name: "mysql",
    slots: &[
        Slot::public("host"),
        Slot::public("port"),
        Slot::public("unix_socket"),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::public("database"),
        Slot::public("schema"),
        Slot::public("charset"),
        Slot::public("collation"),
        Slot::public("session_sql"),
        Slot::public("connect_timeout"),
        Slot::public("ssl_disabled"),
        Slot::public("ssl_mode"),
        Slot::public("ssl_ca"),
        Slot::public("ssl_cert"),
        Slot::public("ssl_key"),
        Slot::public("stream_load_url").endpoint(),
    ],
    has_sessions: true,
    is_embedded: false,
    // Well within any server's `max_allowed_packet`. `load data local` does not serve: MySQL has it off, and it makes
    // every refused value a mere warning.
    insert_limits: InsertLimits { bytes: 512 << 10, rows: u64::MAX },
    create: |Settings { slots, .. }| Ok(Box::new(MySql(Arc::new(Profile::read(slots)?)))),
};

struct MySql(Arc<Profile>);

impl Transport for MySql {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(&self.0)?))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}
