//! Downloads over HTTP and HTTPS.

use std::sync::Arc;
use std::time::Duration;

use rabbet_report::{Diagnostic, Result};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::url::Url;

const MAX_DOWNLOAD_BYTES: u64 = 512 << 20;
const ATTEMPTS: u32 = 3;
/// The variables by which dbt's users name their own certificate authorities.
const BUNDLE_VARIABLES: [&str; 3] = ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"];

/// The body, or none if the server has no such page.
pub fn get(url: &Url) -> Result<Option<Vec<u8>>> {
    let agent = agent()?;
    let mut attempt = 1;
    loop {
        rabbet_report::debug("Note", &format!("GET {url}"));
        let response = agent.get(url.expose()).call();
        match response
            .and_then(|response| response.into_body().into_with_config().limit(MAX_DOWNLOAD_BYTES).read_to_vec())
        {
            Ok(body) => return Ok(Some(body)),
            Err(ureq::Error::StatusCode(404)) => return Ok(None),
            Err(ureq::Error::StatusCode(429 | 500..) | ureq::Error::Io(_) | ureq::Error::Timeout(_))
                if attempt < ATTEMPTS =>
            {
                std::thread::sleep(Duration::from_millis(500) * attempt);
                attempt += 1;
            }
            Err(error) => return Err(Diagnostic::runtime(url.scrub(&format!("{url} cannot be downloaded: {error}")))),
        }
    }
}

fn agent() -> Result<ureq::Agent> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(root_certificates()?).build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("rabbet/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_recv_body(Some(Duration::from_secs(600)));
    Ok(config.build().into())
}

fn root_certificates() -> Result<RootCerts> {
    let named = BUNDLE_VARIABLES.iter().filter_map(std::env::var_os).find(|path| !path.is_empty());
    let Some(path) = named else { return Ok(RootCerts::WebPki) };
    let bundle = std::fs::read(&path).map_err(crate::failed_at(path.as_ref()))?;
    let certificates = parse_pem(&bundle).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(RootCerts::new_with_certs(&certificates.collect::<Vec<_>>()))
}
