//! Chooses the proxy for an address as Python's `requests` does, so that a setup that serves dbt serves rabbet.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use http::Uri;
use rabbet_report::Environment;
use reqwest::Url;

use crate::{Error, Result};

const SUFFIX: &str = "_proxy";
const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

/// It has no `Debug`, because a proxy's address can hold a password.
#[derive(Clone, Default)]
pub struct Proxies {
    /// By what comes before `_proxy` in the variable's name, in lower case.
    variables: BTreeMap<String, String>,
    /// `no_proxy`, or if that is empty, `NO_PROXY`.
    exemptions: String,
}

impl Proxies {
    /// One proxy for every address, whatever the environment says.
    pub fn fixed(proxy: String) -> Self {
        Self { variables: BTreeMap::from([("all".to_owned(), proxy)]), ..Self::default() }
    }

    pub fn named_in(environment: &Environment) -> Self {
        let mut variables = BTreeMap::new();
        for (name, value) in environment.iter().filter(|(_, value)| !value.is_empty()) {
            variables.extend(name.to_lowercase().strip_suffix(SUFFIX).map(|key| (key.to_owned(), value.to_owned())));
        }
        // In a CGI script, a visitor's `Proxy` header arrives as HTTP_PROXY.
        if environment.get("REQUEST_METHOD").is_some() {
            variables.remove("http");
        }
        // Lower case wins, and an empty one switches off its namesake.
        for (name, value) in environment.iter() {
            match name.strip_suffix(SUFFIX).map(str::to_lowercase) {
                Some(key) if value.is_empty() => drop(variables.remove(&key)),
                Some(key) => drop(variables.insert(key, value.to_owned())),
                None => {}
            }
        }
        let exemptions = environment.non_empty("no_proxy").or(environment.get("NO_PROXY"));
        Self { variables, exemptions: exemptions.unwrap_or_default().to_owned() }
    }

    /// None for a direct connection. A proxy that cannot be used is an error, and is never passed by.
    pub(super) fn choose(&self, address: &Uri) -> Result<Option<Url>> {
        let host = address.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
        if self.is_exempt(&host, address.port_u16()) || self.is_exempt_by_name(&host) {
            return Ok(None);
        }
        let keys = [address.scheme_str().unwrap_or_default(), "all"];
        let Some((key, proxy)) = keys.into_iter().find_map(|key| self.variables.get_key_value(key)) else {
            return Ok(None);
        };
        let written = if proxy.contains("://") { proxy.clone() } else { format!("http://{proxy}") };
        let is_usable = |url: &Url| SCHEMES.contains(&url.scheme()) && url.has_host();
        let parsed = Url::parse(&written).ok().filter(is_usable).filter(|url| url.as_str().parse::<Uri>().is_ok());
        parsed.map(Some).ok_or_else(|| {
            Error::config(format!("the proxy in the profile or in {}_PROXY is not a valid address", key.to_uppercase()))
                .hint("write it as http://host:port or socks5h://host:port, and percent-encode a password in it")
        })
    }

    /// The test of `requests` itself. A port counts only where the address spells it out.
    fn is_exempt(&self, host: &str, port: Option<u16>) -> bool {
        let list = self.exemptions.replace(' ', "");
        let mut entries = list.split(',').filter(|entry| !entry.is_empty());
        if let Ok(address) = host.parse() {
            return entries.any(|entry| entry == host || is_in_network(address, entry) == Some(true));
        }
        let with_port = port.map(|port| format!("{host}:{port}"));
        entries.any(|entry| is_in_domain(host, entry) || with_port.as_ref().is_some_and(|it| is_in_domain(it, entry)))
    }

    /// The test of urllib, which `requests` asks second.
    fn is_exempt_by_name(&self, host: &str) -> bool {
        let Some(list) = self.variables.get("no").map(|list| list.to_lowercase()) else { return false };
        list == "*" || list.split(',').map(str::trim).any(|entry| !entry.is_empty() && is_in_domain(host, entry))
    }
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain.trim_start_matches('.')).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// None if `network` is not in CIDR notation.
fn is_in_network(address: Ipv4Addr, network: &str) -> Option<bool> {
    let (base, bits) = network.split_once('/')?;
    let bits = bits.parse().ok().filter(|bits| (1..=Ipv4Addr::BITS).contains(bits))?;
    let differences = address.to_bits() ^ base.parse::<Ipv4Addr>().ok()?.to_bits();
    Some(differences.leading_zeros() >= bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line has variables, an address, and the proxy that requests 2.34 chooses.
    const CASES: &str = include_str!("../../tests/proxy_choices.tsv");

    fn choose(variables: &str, address: &str) -> Result<Option<Url>> {
        let pairs = variables.split(';').filter_map(|pair| pair.split_once('='));
        Proxies::named_in(&pairs.collect()).choose(&address.parse().unwrap())
    }

    #[test]
    fn the_choice_is_that_of_requests() {
        for case in CASES.lines() {
            let [variables, address, expected] = case.split('\t').collect::<Vec<_>>()[..] else { panic!("{case}") };
            let expected = (expected != "direct").then(|| Url::parse(expected).unwrap());
            assert_eq!(choose(variables, address).unwrap(), expected, "{case}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_an_error_without_its_password() {
        for proxy in ["ftp://ann:hunter2@proxy", "http://ann:hunter2@proxy:port", "socks5://"] {
            let error = choose(&format!("https_proxy={proxy}"), "https://warehouse.test").unwrap_err();
            assert!(error.message.contains("HTTPS_PROXY") && !format!("{error:?}").contains("hunter2"), "{error}");
        }
    }
}
