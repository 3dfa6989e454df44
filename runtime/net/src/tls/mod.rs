//! Sets up TLS to a database server, with the roots and the client's certificate that its profile names.

mod certificate;
mod chain;
mod names;
mod p521;
mod verifier;

use std::fmt::{self, Display};
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{AlertDescription, CertificateError, ClientConfig, ClientConnection, PeerIncompatible};
use socket2::Socket;

pub use self::certificate::channel_binding;
pub(crate) use self::verifier::Verifier;
use crate::{Error, Result};

pub struct Trust {
    pub roots: Option<Roots>,
    pub checks_name: bool,
    /// The client's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// What the profile calls the roots, the certificate and the key.
    pub slots: [&'static str; 3],
}

pub enum Roots {
    File(PathBuf),
    System,
}

/// Why a handshake failed.
#[derive(Clone, Debug)]
pub enum HandshakeError {
    /// The server is at fault, and OpenSSL would have failed too.
    Invalid(String),
    /// OpenSSL, which has more algorithms, may have succeeded.
    Unsupported(String),
}

impl Display for HandshakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(reason) | Self::Unsupported(reason)) = self;
        write!(f, "the TLS handshake failed: {reason}")
    }
}

impl std::error::Error for HandshakeError {}

pub fn client(trust: &Trust, host: &str) -> Result<ClientConnection> {
    let failed = |error: rustls::Error| Error::config(format!("TLS cannot be set up: {error}"));
    let mut provider = Arc::unwrap_or_clone(crate::crypto::provider());
    provider.kx_groups.push(&p521::P521);
    let roots = trust.roots.as_ref().map(|roots| match roots {
        Roots::File(file) => certificates(trust.slots[0], file),
        Roots::System => Ok(rustls_native_certs::load_native_certs().certs),
    });
    let verifier = Verifier {
        roots: roots.transpose()?,
        host: trust.checks_name.then(|| host.to_owned()),
        algorithms: provider.signature_verification_algorithms,
    };
    let identity = trust.identity.as_ref().map(|(certificate, key)| identity(&provider, certificate, key, trust.slots));
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
    let builder = builder.map_err(failed)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let config = match identity.transpose()? {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(identity)),
        None => builder.with_no_client_auth(),
    };
    // This name is only announced to the server. One that rustls finds malformed is left out, as an address is.
    let name = ServerName::try_from(host.to_owned()).unwrap_or(Ipv4Addr::UNSPECIFIED.into());
    ClientConnection::new(Arc::new(config), name).map_err(failed)
}

/// The outer error says that the server did not answer in time.
pub fn handshake(tls: &mut ClientConnection, socket: &mut Socket) -> io::Result<Result<(), HandshakeError>> {
    while tls.is_handshaking() {
        match tls.complete_io(socket) {
            Ok(_) => {}
            Err(error) if crate::socket::is_timeout(&error) => return Err(error),
            Err(error) => return Ok(Err(refusal(error))),
        }
    }
    Ok(Ok(()))
}

fn refusal(error: io::Error) -> HandshakeError {
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage};

    match error.downcast::<rustls::Error>() {
        Err(cause) => HandshakeError::Invalid(cause.to_string()),
        Ok(InvalidCertificate(CertificateError::Other(cause))) => {
            cause.0.downcast_ref().cloned().unwrap_or_else(|| HandshakeError::Unsupported(cause.to_string()))
        }
        Ok(
            AlertReceived(AlertDescription::ProtocolVersion)
            | rustls::Error::PeerIncompatible(PeerIncompatible::ServerDoesNotSupportTls12Or13),
        ) => HandshakeError::Invalid("the server has neither TLS 1.2 nor 1.3".into()),
        Ok(cause @ InvalidMessage(_)) => HandshakeError::Invalid(cause.to_string()),
        Ok(AlertReceived(AlertDescription::HandshakeFailure)) => {
            HandshakeError::Unsupported("the server's ciphers, curve or kind of key are not among rabbet's".into())
        }
        Ok(cause) => HandshakeError::Unsupported(cause.to_string()),
    }
}

fn unusable(slot: &str, file: &Path, reason: impl Display) -> Error {
    Error::config(format!("`{slot}` ({}) cannot be used: {reason}", file.display()))
}

fn certificates(slot: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    crate::crypto::certificates_in(file).map_err(|reason| unusable(slot, file, reason))
}

/// rustls's own way to add one would refuse a version 1 certificate.
pub(crate) fn identity(
    provider: &CryptoProvider,
    certificate: &Path,
    key: &Path,
    slots: [&str; 3],
) -> Result<SingleCertAndKey> {
    let [_, certificate_slot, key_slot] = slots;
    let bytes = std::fs::read(key).map_err(|error| unusable(key_slot, key, error))?;
    let parsed = PrivateKeyDer::from_pem_slice(&bytes).or_else(|_| PrivateKeyDer::try_from(bytes));
    let parsed = parsed.map_err(|_| unusable(key_slot, key, "it holds no private key, or one with a passphrase"))?;
    let signer = provider.key_provider.load_private_key(parsed).map_err(|error| unusable(key_slot, key, error))?;
    Ok(CertifiedKey::new(certificates(certificate_slot, certificate)?, signer).into())
}
