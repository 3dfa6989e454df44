//! Answers rustls's questions about a database server's certificate.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, SignatureScheme};

use super::certificate::Certificate;
use super::{HandshakeError, chain, names};

#[derive(Debug)]
pub struct Verifier {
    /// Without roots the connection is encrypted, but to whoever answers.
    pub roots: Option<Vec<CertificateDer<'static>>>,
    /// The name that the certificate must have.
    pub host: Option<String>,
    pub algorithms: WebPkiSupportedAlgorithms,
}

impl From<HandshakeError> for Error {
    fn from(refusal: HandshakeError) -> Self {
        CertificateError::Other(OtherError(Arc::new(refusal))).into()
    }
}

fn readable<'a>(all: &'a [CertificateDer<'_>]) -> Vec<Certificate<'a>> {
    all.iter().filter_map(|der| Certificate::parse(der).ok()).collect()
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let server = Certificate::parse(der)?;
            chain::verify(&server, &readable(intermediates), &readable(roots), now, self.algorithms.all)?;
            self.host.iter().try_for_each(|host| names::check_host(&server, host))?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let algorithms = schemes.flat_map(|(_, algorithms)| algorithms.iter().copied());
        match Certificate::parse(der)?.has_signed(message, signed.signature(), algorithms)? {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(message, &Certificate::parse(der)?.public_key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
