//! The way to a host: its proxy, and the pool of connections through it.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use http::header::ACCEPT_ENCODING;
use http::{HeaderMap, HeaderValue, Uri};
use parking_lot::Mutex;
use reqwest::Url;

use super::attempt::LONGEST_RETRANSMISSION;
use super::{Options, Proxies};
use crate::{Error, Result};

const USER_AGENT: &str = concat!("rabbet/", env!("CARGO_PKG_VERSION"), " (gzip)");
/// Servers close an idle connection after 3 seconds or more, and a request that meets the close is lost.
const IDLE_TIMEOUT: Duration = Duration::from_millis(2500);
/// A server may report a statement's progress with a header each time.
const MAX_HEADERS: usize = 4096;
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(30);
/// The most that Linux takes.
const MAX_KEEPALIVE_PROBES: u64 = 127;

pub(super) struct Route {
    /// The host and port, which are all of an address that a message may show.
    pub host: String,
    pub is_proxied: bool,
    pub client: reqwest::Client,
}

#[derive(Default)]
pub(super) struct Routes {
    environment: OnceLock<Proxies>,
    by_proxy: Mutex<HashMap<Option<Url>, reqwest::Client>>,
}

impl Routes {
    pub fn to(&self, url: &str, options: &Options) -> Result<Route> {
        let invalid =
            || Error::config("an address is not a valid URL").hint("check the host in the profile for spaces");
        let (scheme, rest) = url.split_once("://").ok_or_else(invalid)?;
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let host = authority.rsplit('@').next().unwrap_or_default();
        let origin: Uri = format!("{scheme}://{host}").parse().map_err(|_| invalid())?;
        if !matches!(origin.scheme_str(), Some("http" | "https")) || Url::parse(url).is_err() {
            return Err(invalid());
        }
        let proxies = options
            .proxies
            .as_ref()
            .unwrap_or_else(|| self.environment.get_or_init(|| Proxies::named_in(rabbet_report::environment())));
        let proxy = proxies.choose(&origin)?;
        let mut clients = self.by_proxy.lock();
        let client = match clients.get(&proxy) {
            Some(client) => client.clone(),
            None => clients.entry(proxy.clone()).or_insert(build(proxy.as_ref(), options)?).clone(),
        };
        Ok(Route { host: host.to_owned(), is_proxied: proxy.is_some(), client })
    }
}

/// With retries off, hyper still moves a request to a new connection if the pooled one closed before it was written.
fn build(proxy: Option<&Url>, options: &Options) -> Result<reqwest::Client> {
    // By default reqwest would have the system close a connection after half a minute of a gap.
    let probes = (options.max_outage + LONGEST_RETRANSMISSION).as_secs().div_ceil(KEEPALIVE_INTERVAL.as_secs());
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(options.trust.tls_config(options.client_certificate.as_ref())?)
        .user_agent(USER_AGENT)
        .default_headers(HeaderMap::from_iter([(ACCEPT_ENCODING, HeaderValue::from_static("gzip"))]))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .no_proxy()
        .connect_timeout(options.connect_timeout)
        .pool_idle_timeout(IDLE_TIMEOUT)
        .http1_max_headers(MAX_HEADERS)
        .tcp_keepalive(KEEPALIVE_INTERVAL)
        .tcp_keepalive_interval(KEEPALIVE_INTERVAL)
        .tcp_keepalive_retries(probes.min(MAX_KEEPALIVE_PROBES) as u32);
    #[cfg(any(target_os = "android", target_os = "linux"))]
    let builder = builder.tcp_user_timeout(None);
    let built = match proxy {
        Some(proxy) => reqwest::Proxy::all(proxy.clone()).and_then(|proxy| builder.proxy(proxy).build()),
        None => builder.build(),
    };
    built.map_err(|error| Error::config(format!("no HTTP client can be set up: {}", error.without_url())))
}
