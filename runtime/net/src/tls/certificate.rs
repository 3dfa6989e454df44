//! The facts of an X.509 certificate that rustls does not give, or gives only for those that follow the web's rules.

use aws_lc_rs::digest;
use rustls::pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use x509_cert::TbsCertificate;
use x509_cert::der::asn1::AnyRef;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc5912;
use x509_cert::der::{self, Decode, Encode};
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectKeyIdentifier};
use x509_cert::name::Name;

use super::HandshakeError;

pub struct Certificate<'a> {
    pub der: &'a [u8],
    pub public_key: SubjectPublicKeyInfoDer<'static>,
    parsed: x509_cert::Certificate,
}

impl From<der::Error> for HandshakeError {
    fn from(error: der::Error) -> Self {
        Self::Unsupported(format!("a certificate cannot be read: {error}"))
    }
}

impl<'a> Certificate<'a> {
    pub fn parse(der: &'a [u8]) -> Result<Self, HandshakeError> {
        let parsed = x509_cert::Certificate::from_der(der)?;
        Ok(Self { der, public_key: parsed.tbs_certificate.subject_public_key_info.to_der()?.into(), parsed })
    }

    pub fn fields(&self) -> &TbsCertificate {
        &self.parsed.tbs_certificate
    }

    pub fn extension<T: for<'d> Decode<'d> + AssociatedOid>(&self) -> Result<Option<T>, HandshakeError> {
        Ok(self.fields().get()?.map(|(_, extension)| extension))
    }

    /// `fault` ends the sentence "the certificate of … ".
    pub fn refused(&self, fault: &str) -> HandshakeError {
        HandshakeError::Invalid(format!("the certificate of `{}` {fault}", self.fields().subject))
    }

    /// Whether this one names `issuer` as its issuer. That proves nothing until the signature is checked.
    pub fn names_as_issuer(&self, issuer: &Self) -> bool {
        let wanted = self.extension::<AuthorityKeyIdentifier>().ok().flatten().and_then(|id| id.key_identifier);
        let found = issuer.extension::<SubjectKeyIdentifier>().ok().flatten();
        canonical(&self.fields().issuer) == canonical(&issuer.fields().subject)
            && wanted.zip(found).is_none_or(|(wanted, found)| wanted == found.0)
    }

    pub fn is_self_signed(&self) -> bool {
        self.names_as_issuer(self)
    }

    /// Fails if none of the algorithms takes this certificate's key.
    pub fn has_signed<'s>(
        &self,
        message: &[u8],
        signature: &[u8],
        algorithms: impl IntoIterator<Item = &'s dyn SignatureVerificationAlgorithm>,
    ) -> Result<bool, HandshakeError> {
        let unsupported = || {
            HandshakeError::Unsupported(format!("`{}` signs by an algorithm that rabbet lacks", self.fields().subject))
        };
        let key = webpki::RawPublicKeyEntity::try_from(&self.public_key).map_err(|_| unsupported())?;
        let mut outcome = Err(unsupported());
        for algorithm in algorithms {
            match key.verify_signature(algorithm, message, signature) {
                Ok(()) => return Ok(true),
                Err(webpki::Error::InvalidSignatureForPublicKey) => outcome = Ok(false),
                Err(_) => {}
            }
        }
        outcome
    }

    pub fn has_issued(
        &self,
        other: &Self,
        known: &[&dyn SignatureVerificationAlgorithm],
    ) -> Result<bool, HandshakeError> {
        // The bytes as they were signed: writing the parsed fields again could put a name's parts in another order.
        let [signed, algorithm, _] = <[AnyRef<'_>; 3]>::from_der(other.der)?;
        let named = known.iter().copied().filter(|known| known.signature_alg_id().as_ref() == algorithm.value());
        self.has_signed(&signed.to_der()?, other.parsed.signature.raw_bytes(), named)
    }
}

/// A name's parts, from the widest down, whatever their letter case and their kind of string.
pub fn canonical(name: &Name) -> Vec<String> {
    name.0.iter().map(|part| part.to_string().to_ascii_lowercase()).collect()
}

/// The hash that ties a sign-in to this certificate (RFC 5929), if its signature names a hash.
pub fn channel_binding(der: &[u8]) -> Option<Vec<u8>> {
    let hash = match Certificate::parse(der).ok()?.parsed.signature_algorithm.oid {
        rfc5912::SHA_1_WITH_RSA_ENCRYPTION | rfc5912::SHA_256_WITH_RSA_ENCRYPTION | rfc5912::ECDSA_WITH_SHA_256 => {
            &digest::SHA256
        }
        rfc5912::SHA_384_WITH_RSA_ENCRYPTION | rfc5912::ECDSA_WITH_SHA_384 => &digest::SHA384,
        rfc5912::SHA_512_WITH_RSA_ENCRYPTION | rfc5912::ECDSA_WITH_SHA_512 => &digest::SHA512,
        _ => return None,
    };
    Some(digest::digest(hash, der).as_ref().to_vec())
}
