//! Whose certificates an HTTP client accepts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::{ClientConfig, RootCertStore};

use crate::tls::{self, Verifier};
use crate::{Error, Result, crypto};

/// The variables by which dbt's users name their own certificate authorities.
const BUNDLE_VARIABLES: [&str; 3] = ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"];

#[derive(Clone, Debug, Default)]
pub enum Trust {
    /// The bundle that a variable names, else the system's authorities, else Mozilla's.
    #[default]
    Usual,
    Bundle(PathBuf),
    /// Encrypts, but to whoever answers. Only for a profile that asks for it.
    Anyone,
}

/// The PEM files by which a client proves who it is.
#[derive(Clone, Debug)]
pub struct ClientCertificate {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Trust {
    pub(super) fn tls_config(&self, client: Option<&ClientCertificate>) -> Result<ClientConfig> {
        let provider = crypto::provider();
        let slots = ["cert", "client_certificate", "client_private_key"];
        let identity = client.map(|it| tls::identity(&provider, &it.certificate, &it.key, slots)).transpose()?;
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| Error::config(format!("TLS cannot be set up: {error}")))?;
        let builder = match self {
            Self::Usual => builder.with_root_certificates(usual_roots()?),
            Self::Bundle(file) => builder.with_root_certificates(roots_in(file)?),
            Self::Anyone => {
                let verifier = Verifier { roots: None, host: None, algorithms };
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
        };
        Ok(match identity {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(identity)),
            None => builder.with_no_client_auth(),
        })
    }
}

fn usual_roots() -> Result<RootCertStore> {
    if let Some(file) = BUNDLE_VARIABLES.iter().find_map(|name| rabbet_report::environment().path(name)) {
        return roots_in(file);
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if roots.is_empty() {
        roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
    }
    Ok(roots)
}

fn roots_in(file: &Path) -> Result<RootCertStore> {
    let unusable =
        |reason| Error::config(format!("the certificate bundle {} cannot be used: {reason}", file.display()));
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(crypto::certificates_in(file).map_err(unusable)?);
    Ok(roots)
}
