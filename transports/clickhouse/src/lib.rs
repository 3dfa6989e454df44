//! ClickHouse's HTTP interface. Each request holds one statement, and a session id keeps what `set` changed.

mod dictionary;
mod exchange;
mod insert_data;
mod profile;
mod query;
mod session;
mod text;
mod values;

use std::sync::Arc;

use rabbet_transport::{Connection, InsertLimits, Protocol, Result, Settings, Slot, Transport};

use self::profile::Profile;

pub static PROTOCOL: Protocol = Protocol {
    name: "clickhouse-http",
    slots: &[
        Slot::public("driver"),
        Slot::public("host").endpoint(),
        Slot::public("port").endpoint(),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::public("default_database"),
        Slot::public("secure").endpoint(),
        Slot::public("verify").endpoint(),
        Slot::public("client_cert"),
        Slot::secret("client_cert_key"),
        Slot::public("server_host_name"),
        Slot::public("connect_timeout"),
        Slot::public("send_receive_timeout"),
        Slot::public("retries"),
        Slot::public("max_outage_seconds"),
        Slot::public("compression"),
        Slot::public("cluster_mode"),
        Slot::public("database_engine"),
        Slot::public("base_settings"),
        Slot::public("custom_settings"),
    ],
    has_sessions: true,
    is_embedded: false,
    insert_limits: InsertLimits::CAUTIOUS,
    create: |Settings { slots, syntax, .. }| Ok(Box::new(ClickHouse(Arc::new(Profile::read(slots, syntax)?)))),
};

struct ClickHouse(Arc<Profile>);

impl Transport for ClickHouse {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(self.0.clone())?))
    }

    fn takes_scripts(&self) -> bool {
        false
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}
