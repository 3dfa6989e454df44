//! Downloads over HTTP and HTTPS.

use rabbet_report::{Diagnostic, Result};

use crate::url::Url;

const NOT_FOUND: u16 = 404;

/// The body, or none if the server has no such page.
pub fn get(url: &Url) -> Result<Option<Vec<u8>>> {
    rabbet_report::debug(format!("GET {url}"));
    let failed = |reason: String| Diagnostic::runtime(url.scrub(&format!("{url} cannot be downloaded: {reason}")));
    match rabbet_net::http::download(url.expose()) {
        Ok(response) if response.is_success() => Ok(Some(response.body)),
        Ok(response) if response.status == NOT_FOUND => Ok(None),
        Ok(response) => Err(failed(format!("the server answered HTTP {}", response.status))),
        Err(error) => Err(failed(error.message).hint("check the address, the network, HTTPS_PROXY and SSL_CERT_FILE")),
    }
}
