//! For the transport of a server that took its protocol from Postgres, and has not followed it since.
//!
//! Such a session reads none of libpq's variables and files, and sends no statement of its own.

use std::sync::{Arc, Once};
use std::time::Duration;

use rabbet_net::tls::Trust;
use rabbet_transport::{Connection, Result};

use crate::profile::{Binding, Profile, Server, Ssl, SslMode};
use crate::session_attrs::SessionAttrs;
use crate::traces::Functions;

pub struct Login {
    /// What messages call the server.
    pub product: &'static str,
    pub host: String,
    pub port: u16,
    pub user: String,
    pub password: String,
    pub database: String,
    /// None for a connection in plain text.
    pub tls: Option<Trust>,
    pub connect_timeout: Option<Duration>,
    pub keepalives_idle: Option<Duration>,
    pub retries: u32,
}

/// Such a server may lack `discard all`, so the connection must be closed and never reset.
pub fn connect(login: Login, accepted: &dyn Fn() -> bool) -> Result<Box<dyn Connection>> {
    let Login { product, host, port, user, password, database, tls, connect_timeout, keepalives_idle, retries } = login;
    let mode = if tls.is_some() { SslMode::Require } else { SslMode::Disable };
    let trust = tls.unwrap_or(Trust { roots: None, checks_name: false, identity: None, slots: [""; 3] });
    let parameters =
        [("user", &*user), ("database", &database), ("client_encoding", "UTF8"), ("application_name", "dbt")];
    let profile = Profile {
        product,
        servers: vec![Server { host, address: None, port, password: Some(password) }],
        parameters: parameters.map(|(name, value)| (name, value.to_owned())).into(),
        user,
        role: None,
        sets_isolation: false,
        connect_timeout,
        keepalives_idle,
        retries,
        ssl: Ssl { mode, trust, channel_binding: Binding::Prefer, plain_text_warning: Once::new() },
        session_attrs: SessionAttrs::in_order(None)?,
        functions: Functions::default(),
        warnings: Vec::new(),
    };
    crate::connect(&Arc::new(profile), accepted)
}
