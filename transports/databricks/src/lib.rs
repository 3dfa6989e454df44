//! Databricks with no driver: the Statement Execution API for a SQL warehouse, and Thrift for an all-purpose cluster.
//!
//! A connection is a session of either, opened as the vendor's own driver opens it.

mod arrow;
mod cluster;
mod connection;
mod profile;
mod python;
mod route;
mod service;
mod session;
mod sign_in;
mod values;
mod warehouse;

use std::sync::Arc;

use rabbet_transport::{Connection, InsertLimits, Protocol, Result, Settings, Slot, Transport};

use self::service::Service;

pub static PROTOCOL: Protocol = Protocol {
    name: "databricks-sql",
    slots: &[
        Slot::public("host").endpoint(),
        Slot::public("http_path").endpoint(),
        Slot::public("database"),
        Slot::public("schema"),
        Slot::secret("token"),
        Slot::public("auth_type").endpoint(),
        Slot::public("client_id"),
        Slot::secret("client_secret"),
        Slot::public("oauth_scopes"),
        Slot::public("oauth_redirect_url").endpoint(),
        Slot::public("oidc_token_filepath").endpoint(),
        Slot::public("compute").endpoint(),
        Slot::public("azure_client_id"),
        Slot::secret("azure_client_secret"),
        Slot::public("session_properties").binding(),
        Slot::secret("connection_parameters").endpoint(),
        Slot::public("query_tags"),
        Slot::public("connect_retries"),
        Slot::public("connect_timeout"),
        Slot::public("max_outage_seconds"),
        Slot::public("staging_volume").endpoint(),
    ],
    has_sessions: true,
    is_embedded: false,
    insert_limits: InsertLimits::CAUTIOUS,
    create: |Settings { slots, .. }| {
        Ok(Box::new(Databricks(profile::Profile::read(slots).map(Service::new).map(Arc::new))))
    },
};

/// A fault in the profile waits for the first connection: as in dbt, a project parses with placeholders for a profile.
struct Databricks(Result<Arc<Service>>);

impl Transport for Databricks {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(connection::Link::open(self.0.clone()?)?))
    }

    fn takes_scripts(&self) -> bool {
        false
    }

    fn warnings(&self) -> Vec<String> {
        self.0.as_ref().map(|service| service.profile.warnings.clone()).unwrap_or_default()
    }
}
