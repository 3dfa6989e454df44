//! Where a request may go: the profile's own origin, and the hosts that it allows.

use std::net::IpAddr;

use rabbet_net::http::Url;
use rabbet_transport::{Error, Fields, Result, scalar_text};

pub struct Origins {
    pub own: Url,
    allowed: Vec<Url>,
}

impl Origins {
    /// Credentials leave this machine only under TLS.
    pub fn read(fields: Fields<'_>, signs_in: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let host = fields.text("host")?.ok_or_else(|| Error::config("the profile names no `host`"))?;
        let (scheme, host) = match host.split_once("://") {
            Some((scheme, host)) => (Some(scheme.to_lowercase()), host.to_owned()),
            None => (fields.text("http_scheme")?.map(|scheme| scheme.to_lowercase()), host),
        };
        let port = fields.number("port")?;
        let usual = if signs_in || port == Some(443) { "https" } else { "http" };
        let mut own = origin(scheme.as_deref().unwrap_or(usual), &host, port).ok_or_else(|| {
            Error::config("`host`, `port` and `http_scheme` in the profile make no address")
                .hint("give a name alone as `host`, and `http` or `https` as `http_scheme`")
        })?;
        if signs_in && !is_private(&own) {
            warnings.push("profiles.yml: rabbet sends no credential over `http`, so it connects over `https`.".into());
            own = origin("https", &host, port).unwrap_or(own);
        }
        let allow = |entry: String| {
            let (scheme, host) = entry.split_once("://").unwrap_or((own.scheme(), &entry));
            origin(scheme, host, None).ok_or_else(|| {
                Error::config("an entry of `allowed_hosts` in the profile is no host")
                    .hint("write it as `name`, `name:port` or `https://name:port`")
            })
        };
        let allowed = fields.list("allowed_hosts")?.iter().map(scalar_text).map(allow).collect::<Result<_>>()?;
        Ok(Self { own, allowed })
    }

    pub fn is_own(&self, url: &Url) -> bool {
        url.origin() == self.own.origin()
    }

    /// The address that a link on the page `base` leads to, if a request may go there.
    pub fn follow(&self, base: &Url, link: &str) -> Result<Url> {
        let url = base.join(link).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        // The client would turn a name in the address into a header that signs in.
        let url = url.filter(|url| url.username().is_empty() && url.password().is_none());
        let url =
            url.ok_or_else(|| Error::statement("the adapter or the server named an address that is not valid"))?;
        if self.is_own(&url) || self.allowed.iter().any(|allowed| allowed.origin() == url.origin()) {
            return Ok(url);
        }
        let (wanted, own) = (url.origin().ascii_serialization(), self.own.origin().ascii_serialization());
        Err(Error::statement(format!("a request to {wanted} was not sent, since the profile names {own}"))
            .hint(format!("if you trust it, add `{wanted}` to `allowed_hosts` in the profile")))
    }
}

/// Whether no one else can read what is sent there.
pub fn is_private(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    url.scheme() == "https" || host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A port in `host` outranks `port`.
fn origin(scheme: &str, host: &str, port: Option<u32>) -> Option<Url> {
    let host = host.trim().trim_end_matches('/');
    let host = if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.to_owned() };
    if !matches!(scheme, "http" | "https") || host.contains(['/', '\\', '@', '?', '#']) {
        return None;
    }
    let has_port = host.rsplit(']').next()?.contains(':');
    let port = port.filter(|_| !has_port).map(|port| format!(":{port}")).unwrap_or_default();
    Url::parse(&format!("{scheme}://{host}{port}/")).ok()
}
