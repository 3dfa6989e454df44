//! The session protocol of Snowflake's own drivers, with results in JSON.
//!
//! snowflake-connector-rs does not serve: it sends a statement and each poll only once, cannot repeat a statement under
//! its `requestId`, renews no session and has no `PUT`.

mod channel;
mod credential;
mod encryption;
mod okta;
mod profile;
mod results;
mod session;
mod sign_in;
mod stage;
mod traces;
mod values;

use std::sync::Arc;

use rabbet_transport::{Connection, InsertLimits, Protocol, Result, Settings, Slot, Transport};

use self::profile::Profile;

pub static PROTOCOL: Protocol = Protocol {
    name: "snowflake",
    slots: &[
        Slot::public("account").endpoint(),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::public("authenticator").endpoint(),
        Slot::secret("private_key"),
        Slot::secret("private_key_path").endpoint(),
        Slot::secret("private_key_passphrase"),
        Slot::secret("token"),
        Slot::public("oauth_client_id"),
        Slot::secret("oauth_client_secret"),
        Slot::public("workload_identity_provider").endpoint(),
        Slot::public("workload_identity_entra_resource").endpoint(),
        Slot::public("database"),
        Slot::public("schema"),
        Slot::public("warehouse"),
        Slot::public("role"),
        Slot::public("query_tag"),
        Slot::public("client_session_keep_alive"),
        Slot::public("s3_stage_vpce_dns_name"),
        Slot::public("host").endpoint(),
        Slot::public("port").endpoint(),
        Slot::public("protocol").endpoint(),
        Slot::public("proxy_host").endpoint(),
        Slot::public("proxy_port").endpoint(),
        Slot::public("connect_retries"),
        Slot::public("connect_timeout"),
        Slot::public("retry_on_database_errors"),
        Slot::public("retry_all"),
        Slot::public("max_outage_seconds"),
    ],
    has_sessions: true,
    is_embedded: false,
    insert_limits: InsertLimits { bytes: 900_000, rows: 10_000 },
    create: |Settings { slots, syntax, .. }| Ok(Box::new(Snowflake(Arc::new(Profile::read(slots, syntax)?)))),
};

struct Snowflake(Arc<Profile>);

impl Transport for Snowflake {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(&self.0)?))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}
