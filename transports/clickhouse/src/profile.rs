//! What a profile says of the server, and the parts that every request shares.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rabbet_net::http::{Client, MAX_OUTAGE, Options, Request, Resend, Trust};
use rabbet_sql::Syntax;
use rabbet_transport::{Error, Fields, Result, Slots, scalar_text};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SEND_RECEIVE_TIMEOUT: Duration = Duration::from_secs(300);
/// Below the minute after which proxies tend to close a silent connection. An answer has room for a day of them.
const PROGRESS_INTERVAL_MILLISECONDS: &str = "50000";
const HTTP_PORT: u32 = 8123;
const HTTPS_PORT: u32 = 8443;
const NATIVE_PORTS: [u32; 2] = [9000, 9440];
/// Parameters of a request that are the transport's own.
const RESERVED: [&str; 7] =
    ["query", "query_id", "session_id", "user", "password", "default_format", "wait_end_of_query"];

pub struct Profile {
    pub client: Client,
    pub syntax: Syntax,
    pub database: Option<String>,
    /// Until the run creates it. A request that names an absent database is refused.
    pub lacks_database: AtomicBool,
    pub server: OnceLock<BTreeMap<String, String>>,
    /// Those that the server does not let this user change.
    pub fixed_settings: OnceLock<BTreeSet<String>>,
    pub warnings: Vec<String>,
    url: String,
    user: String,
    password: String,
    settings: BTreeMap<String, String>,
    /// Of `settings`, those that the profile asks for by name.
    custom: BTreeSet<String>,
}

impl Profile {
    pub fn read(slots: &Slots, syntax: &Syntax) -> Result<Self> {
        let fields = Fields(slots);
        for name in ["client_cert", "client_cert_key", "server_host_name"] {
            if fields.text(name)?.is_some() {
                return Err(Error::config(format!("rabbet does not support `{name}` on ClickHouse"))
                    .hint("sign in with `user` and `password`, at a `host` that the server's certificate names"));
            }
        }
        let is_secure = fields.switch("secure")?.unwrap_or(matches!(fields.number("port")?, Some(443 | HTTPS_PORT)));
        let mut warnings = Vec::new();
        let port = http_port(fields, is_secure, &mut warnings)?;
        let host = fields.text("host")?.unwrap_or_else(|| "localhost".into());
        if host.contains(['/', '@', '?', '#']) {
            return Err(Error::config("`host` in the profile must be a name alone").hint("use `secure` and `port`"));
        }
        let host = if host.contains(':') && !host.starts_with('[') { format!("[{host}]") } else { host };
        let read_timeout = fields.seconds("send_receive_timeout")?.unwrap_or(SEND_RECEIVE_TIMEOUT);
        let options = Options {
            connect_timeout: fields.seconds("connect_timeout")?.unwrap_or(CONNECT_TIMEOUT),
            read_timeout: Some(read_timeout).filter(|limit| !limit.is_zero()),
            max_outage: fields.seconds("max_outage_seconds")?.unwrap_or(MAX_OUTAGE),
            network_retries: fields.number("retries")?.unwrap_or(1),
            trust: if fields.switch("verify")? == Some(false) { Trust::Anyone } else { Trust::Usual },
            ..Options::default()
        };
        Ok(Self {
            syntax: *syntax,
            client: Client::new(options),
            database: fields.text("default_database")?,
            lacks_database: AtomicBool::new(false),
            server: OnceLock::new(),
            fixed_settings: OnceLock::new(),
            warnings,
            url: format!("{}://{host}:{port}/", if is_secure { "https" } else { "http" }),
            user: fields.text("user")?.unwrap_or_else(|| "default".into()),
            password: fields.text("password")?.unwrap_or_default(),
            settings: settings(fields)?,
            custom: fields.mapping("custom_settings")?.into_iter().flat_map(|it| it.0.keys().cloned()).collect(),
        })
    }

    /// The server holds its answer back until the statement ends, so that a failure cannot follow a success's header.
    pub fn request(&self, resend: Resend, body: &[u8]) -> Request<'static> {
        Request::post(&self.url, resend)
            .basic(&self.user, &self.password)
            .query("default_format", "TabSeparatedWithNamesAndTypes")
            .query("wait_end_of_query", "1")
            .body("application/octet-stream", body)
    }

    /// A setting that the server has fixed would fail every statement, so one that nobody asked for is left out.
    pub fn with_settings<'a>(&self, request: Request<'a>) -> Request<'a> {
        let is_fixed = |name: &str| self.fixed_settings.get().is_some_and(|fixed| fixed.contains(name));
        let sent = self.settings.iter().filter(|(name, _)| self.custom.contains(*name) || !is_fixed(name));
        sent.fold(request, |request, (name, value)| request.query(name, value))
    }

    pub fn with_password<'s>(&self, sql: &'s str) -> Cow<'s, str> {
        crate::dictionary::with_password(sql, &self.password, &self.syntax)
    }
}

fn http_port(fields: Fields<'_>, is_secure: bool, warnings: &mut Vec<String>) -> Result<u32> {
    let (usual, port) = (if is_secure { HTTPS_PORT } else { HTTP_PORT }, fields.number("port")?);
    let is_native_port = port.is_some_and(|port| NATIVE_PORTS.contains(&port));
    match fields.text("driver")?.as_deref() {
        Some("http") => Ok(port.unwrap_or(usual)),
        None if !is_native_port => Ok(port.unwrap_or(usual)),
        None | Some("native") if is_native_port || port.is_none() => {
            warnings.push(format!("rabbet reaches ClickHouse over HTTP, not its native protocol, on port {usual}."));
            Ok(usual)
        }
        _ => Err(Error::config("rabbet reaches ClickHouse over HTTP only, and not by this `driver`, such as `native`")
            .hint("set `driver: http`, and `port` to the server's HTTP port")),
    }
}

/// A later layer outranks an earlier one, and a null in it removes a setting.
fn settings(fields: Fields<'_>) -> Result<BTreeMap<String, String>> {
    // Progress headers keep a long statement's connection from falling silent.
    let mut own = vec![
        ("send_progress_in_http_headers", "1"),
        ("http_headers_progress_interval_ms", PROGRESS_INTERVAL_MILLISECONDS),
    ];
    let engine = fields.text("database_engine")?.unwrap_or_default();
    if fields.switch("cluster_mode")? == Some(true) || engine == "Replicated" {
        own.extend([("database_replicated_enforce_synchronous_settings", "1"), ("insert_quorum", "auto")]);
    }
    own.extend((engine == "Shared").then_some(("select_sequential_consistency", "1")));
    own.extend(fields.text("compression")?.filter(|kind| kind != "false").map(|_| ("enable_http_compression", "1")));

    let mut settings: BTreeMap<_, _> = own.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    for layer in ["base_settings", "custom_settings"] {
        if layer == "custom_settings" && engine == "Shared" {
            // A shared database stops and starts its replicas, so only the active ones can be waited for.
            settings
                .extend(["mutations_sync", "lightweight_deletes_sync", "alter_sync"].map(|it| (it.into(), "3".into())));
        }
        for (name, value) in fields.mapping(layer)?.into_iter().flat_map(|mapping| mapping.0) {
            if RESERVED.contains(&name.as_str()) {
                return Err(Error::config(format!("`{layer}` in the profile cannot set `{name}`")));
            }
            let text = value.as_bool().map_or_else(|| scalar_text(value), |is_on| u8::from(is_on).to_string());
            drop(if value.is_null() { settings.remove(name) } else { settings.insert(name.clone(), text) });
        }
    }
    Ok(settings)
}
