//! Reads a dbt-snowflake profile.

use std::time::Duration;

use rabbet_net::http::{Client, MAX_OUTAGE, Options, Proxies};
use rabbet_sql::Syntax;
use rabbet_transport::{Error, Fields, Result, Slots};
use serde_json::{Map, Value};

use crate::credential::Credential;

pub struct Profile {
    pub client: Client,
    pub syntax: Syntax,
    /// Scheme, host and port.
    pub origin: String,
    /// The account without its region.
    pub account: String,
    pub user: Option<String>,
    pub credential: Credential,
    /// The session's first database, schema, warehouse and role.
    pub defaults: Vec<(&'static str, String)>,
    pub parameters: Map<String, Value>,
    pub connect_retries: u32,
    pub connect_pause: Option<Duration>,
    /// Whether a sign-in that was refused is tried again too.
    pub retries_refusals: bool,
    pub warnings: Vec<String>,
}

impl Profile {
    pub fn read(slots: &Slots, syntax: &Syntax) -> Result<Self> {
        let fields = Fields(slots);
        let account = fields.text("account")?.unwrap_or_default().replace('_', "-");
        let origin = origin(fields, &account)?;
        let proxy_port = fields.number("proxy_port")?.map(|port| format!(":{port}")).unwrap_or_default();
        let proxies = fields.text("proxy_host")?.map(|host| Proxies::fixed(host + &proxy_port));
        let max_outage = fields.seconds("max_outage_seconds")?.unwrap_or(MAX_OUTAGE);
        let client = Client::new(Options { proxies, max_outage, ..Options::default() });

        let mut defaults = Vec::new();
        for (slot, name) in DEFAULTS {
            defaults.extend(fields.text(slot)?.map(|value| (name, value)));
        }
        let keeps_alive = fields.switch("client_session_keep_alive")?.unwrap_or_default();
        let mut parameters = Map::from_iter([("AUTOCOMMIT".to_owned(), true.into())]);
        parameters.extend(keeps_alive.then(|| ("CLIENT_SESSION_KEEP_ALIVE".to_owned(), true.into())));
        for slot in ["query_tag", "s3_stage_vpce_dns_name"] {
            parameters.extend(fields.text(slot)?.map(|value| (slot.to_uppercase(), value.into())));
        }

        let credential = Credential::read(fields, &client, &origin)?;
        let is_unused = !credential.uses_token() && fields.text("token")?.is_some();
        let unused = "The profile's `token` is not used: `authenticator` names no method that takes one.";
        let is_on = |slot| Ok::<_, Error>(fields.switch(slot)?.unwrap_or_default());
        Ok(Self {
            syntax: *syntax,
            account: account_name(&account).to_owned(),
            user: fields.text("user")?,
            connect_retries: fields.number("connect_retries")?.unwrap_or(1),
            connect_pause: fields.seconds("connect_timeout")?,
            retries_refusals: is_on("retry_all")? || is_on("retry_on_database_errors")?,
            warnings: is_unused.then(|| unused.to_owned()).into_iter().collect(),
            client,
            origin,
            credential,
            defaults,
            parameters,
        })
    }
}

const DEFAULTS: [(&str, &str); 4] =
    [("database", "databaseName"), ("schema", "schemaName"), ("warehouse", "warehouse"), ("role", "roleName")];

fn origin(fields: Fields<'_>, account: &str) -> Result<String> {
    let is_in_china = account.split('.').nth(1).is_some_and(|region| region.to_lowercase().starts_with("cn-"));
    let own = || format!("{account}.snowflakecomputing.{}", if is_in_china { "cn" } else { "com" });
    let scheme = fields.text("protocol")?.unwrap_or_else(|| "https".into());
    let usual_port = if scheme == "http" { 80 } else { 443 };
    let port = fields.number("port")?.filter(|port| *port != usual_port).map(|port| format!(":{port}"));
    Ok(format!("{scheme}://{}{}", fields.text("host")?.unwrap_or_else(own), port.unwrap_or_default()))
}

fn account_name(account: &str) -> &str {
    match account.split_once('.') {
        Some((name, region)) if region.starts_with("global") => name.rsplit_once('-').map_or(name, |(name, _)| name),
        Some((name, _)) => name,
        None => account,
    }
}
