//! Finds a chain from a server's certificate to a trusted root, by the rules that OpenSSL applies for libpq.
//!
//! webpki does not serve. It takes a root for a bare key, whatever its dates and limits, and it refuses the version 1
//! and self-signed certificates that Postgres's manual tells people to make.

use rustls::pki_types::{SignatureVerificationAlgorithm, UnixTime};
use x509_cert::Version;
use x509_cert::der::asn1::BitStringRef;
use x509_cert::der::oid::db::rfc5280;
use x509_cert::der::{Decode, oid::ObjectIdentifier};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};

use super::certificate::Certificate;
use super::{HandshakeError, names};

/// The search takes time by the square of this.
const MAX_INTERMEDIATES: usize = 32;
const NETSCAPE_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.113730.1.1");
const NETSCAPE_SERVER_BIT: usize = 1;
/// The extensions that may be critical. libpq asks for no policy, so those about policies limit nothing.
const UNDERSTOOD: [ObjectIdentifier; 11] = [
    NETSCAPE_TYPE,
    rfc5280::ID_CE_BASIC_CONSTRAINTS,
    rfc5280::ID_CE_CERTIFICATE_POLICIES,
    rfc5280::ID_CE_CRL_DISTRIBUTION_POINTS,
    rfc5280::ID_CE_EXT_KEY_USAGE,
    rfc5280::ID_CE_INHIBIT_ANY_POLICY,
    rfc5280::ID_CE_KEY_USAGE,
    rfc5280::ID_CE_NAME_CONSTRAINTS,
    rfc5280::ID_CE_POLICY_CONSTRAINTS,
    rfc5280::ID_CE_POLICY_MAPPINGS,
    rfc5280::ID_CE_SUBJECT_ALT_NAME,
];

/// Only a self-signed certificate among `trusted` is a root. The others there are links, like those that were `sent`.
pub fn verify(
    server: &Certificate<'_>,
    sent: &[Certificate<'_>],
    trusted: &[Certificate<'_>],
    now: UnixTime,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
) -> Result<(), HandshakeError> {
    check_alone(server, now)?;
    check_server(server)?;
    let links = trusted.iter().chain(sent.iter().take(MAX_INTERMEDIATES));
    let mut unused: Vec<_> = links.filter(|link| link.der != server.der).collect();
    let mut refusal = server.refused("leads to no trusted root");
    let mut chains = vec![vec![server]];
    while let Some(chain) = chains.pop() {
        let last = chain[chain.len() - 1];
        if last.is_self_signed() && trusted.iter().any(|root| root.der == last.der) {
            return Ok(());
        }
        // An authority that was renewed has two certificates, so one that fails does not end the search.
        unused.retain(|issuer| {
            let has_issued = last.names_as_issuer(issuer).then(|| issuer.has_issued(last, algorithms));
            let checked = match has_issued {
                None | Some(Ok(false)) => return true,
                Some(signed) => signed.and(check_alone(issuer, now)).and(check_issuer(issuer, &chain)),
            };
            checked.map(|()| chains.push([&chain[..], &[*issuer]].concat())).map_err(|fault| refusal = fault).is_err()
        });
    }
    Err(refusal)
}

fn check_alone(certificate: &Certificate<'_>, now: UnixTime) -> Result<(), HandshakeError> {
    let fields = certificate.fields();
    let mut extensions = fields.extensions.iter().flatten();
    let purposes = certificate.extension::<ExtendedKeyUsage>()?;
    if now.as_secs() < fields.validity.not_before.to_unix_duration().as_secs() {
        Err(certificate.refused(&format!("is not valid before {}", fields.validity.not_before)))
    } else if now.as_secs() >= fields.validity.not_after.to_unix_duration().as_secs() {
        Err(certificate.refused(&format!("expired at {}", fields.validity.not_after)))
    } else if let Some(unknown) = extensions.find(|it| it.critical && !UNDERSTOOD.contains(&it.extn_id)) {
        Err(certificate.refused(&format!("has the unknown critical extension {}", unknown.extn_id)))
    } else if purposes.is_some_and(|purposes| !purposes.0.contains(&rfc5280::ID_KP_SERVER_AUTH)) {
        Err(certificate.refused("is not meant for servers"))
    } else {
        Ok(())
    }
}

fn check_server(server: &Certificate<'_>) -> Result<(), HandshakeError> {
    let fits = |usage: KeyUsage| usage.digital_signature() || usage.key_encipherment() || usage.key_agreement();
    let netscape = server.fields().extensions.iter().flatten().find(|it| it.extn_id == NETSCAPE_TYPE);
    let netscape = netscape.map(|it| BitStringRef::from_der(it.extn_value.as_bytes())).transpose()?;
    let is_for_servers = server.extension()?.is_none_or(fits)
        && netscape.is_none_or(|types| types.bits().nth(NETSCAPE_SERVER_BIT) == Some(true));
    if is_for_servers { Ok(()) } else { Err(server.refused("is not meant for servers")) }
}

/// `below` starts with the server's certificate.
fn check_issuer(issuer: &Certificate<'_>, below: &[&Certificate<'_>]) -> Result<(), HandshakeError> {
    let (basic, usage) = (issuer.extension::<BasicConstraints>()?, issuer.extension::<KeyUsage>()?);
    let is_authority = match &basic {
        Some(basic) => basic.ca,
        None => issuer.is_self_signed() && (issuer.fields().version == Version::V1 || usage.is_some()),
    };
    if !is_authority || usage.is_some_and(|usage| !usage.key_cert_sign()) {
        return Err(issuer.refused("may not issue certificates"));
    }
    let intermediates = &below[1..];
    if basic.and_then(|basic| basic.path_len_constraint).is_some_and(|most| intermediates.len() > most.into()) {
        return Err(issuer.refused("allows fewer authorities below it"));
    }
    names::check_constraints(issuer, below[0], intermediates)
}
