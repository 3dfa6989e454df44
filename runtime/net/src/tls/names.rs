//! The names in a certificate: whether one is the host's, and whether an authority may vouch for them.

use std::net::IpAddr;

use x509_cert::der::asn1::Ia5String;
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::oid::db::{rfc3280, rfc4519};
use x509_cert::ext::pkix::constraints::name::GeneralSubtrees;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{NameConstraints, SubjectAltName};

use super::HandshakeError;
use super::certificate::{Certificate, canonical};

/// As in libpq, the common name counts only where no alternative name of the host's kind is listed.
pub fn check_host(server: &Certificate<'_>, host: &str) -> Result<(), HandshakeError> {
    let address = host.parse().ok().map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    let is_host = |name: &[u8]| match (name.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((_, parent))) => address.is_none() && domain.eq_ignore_ascii_case(parent.as_bytes()),
        _ => name.eq_ignore_ascii_case(host.as_bytes()),
    };
    let (mut is_named, mut is_superseded) = (false, false);
    for name in alternative_names(server)? {
        match name {
            GeneralName::DnsName(name) => {
                is_named |= is_host(name.as_bytes());
                is_superseded |= address.is_none();
            }
            GeneralName::IpAddress(octets) => {
                is_named |= address.as_deref() == Some(octets.as_bytes());
                is_superseded |= address.is_some();
            }
            _ => {}
        }
    }
    if is_named || (!is_superseded && attributes(server, rfc4519::CN).next().is_some_and(is_host)) {
        return Ok(());
    }
    Err(server.refused(&format!("does not name the host `{host}`")))
}

pub fn check_constraints(
    issuer: &Certificate<'_>,
    server: &Certificate<'_>,
    intermediates: &[&Certificate<'_>],
) -> Result<(), HandshakeError> {
    let Some(constraints) = issuer.extension::<NameConstraints>()? else { return Ok(()) };
    for certificate in intermediates.iter().copied().chain([server]) {
        let mut names = alternative_names(certificate)?;
        // A common name with a dot stands for a host's name where there is no other, so it is bound like one.
        if certificate.der == server.der && !names.iter().any(|name| matches!(name, GeneralName::DnsName(_))) {
            let hosts = attributes(server, rfc4519::CN).filter(|name| name.contains(&b'.') && !name.contains(&b' '));
            names.extend(hosts.filter_map(|name| Ia5String::new(name).ok()).map(GeneralName::DnsName));
        }
        for mailbox in attributes(certificate, rfc3280::EMAIL_ADDRESS) {
            names.push(GeneralName::Rfc822Name(Ia5String::new(mailbox)?));
        }
        let subject = Some(&certificate.fields().subject).filter(|subject| !subject.is_empty());
        names.extend(subject.cloned().map(GeneralName::DirectoryName));
        for name in &names {
            if lies_in(name, &constraints.permitted_subtrees)? == Some(false)
                || lies_in(name, &constraints.excluded_subtrees)? == Some(true)
            {
                let authority = &issuer.fields().subject;
                return Err(certificate.refused(&format!("has a name that `{authority}` may not vouch for")));
            }
        }
    }
    Ok(())
}

fn alternative_names(certificate: &Certificate<'_>) -> Result<Vec<GeneralName>, HandshakeError> {
    Ok(certificate.extension::<SubjectAltName>()?.map(|names| names.0).unwrap_or_default())
}

fn attributes<'c>(certificate: &'c Certificate<'_>, kind: ObjectIdentifier) -> impl Iterator<Item = &'c [u8]> {
    let all = certificate.fields().subject.0.iter().flat_map(|part| part.0.iter());
    all.filter(move |attribute| attribute.oid == kind).map(|attribute| attribute.value.value())
}

/// None if no subtree is of the name's kind.
fn lies_in(name: &GeneralName, subtrees: &Option<GeneralSubtrees>) -> Result<Option<bool>, HandshakeError> {
    use GeneralName::{DirectoryName, DnsName, IpAddress, Rfc822Name};

    let mut found = None;
    for subtree in subtrees.iter().flatten() {
        let is_inside = match (name, &subtree.base) {
            (DnsName(name), DnsName(domain)) => is_in_domain(name.as_str(), domain.as_str()),
            (Rfc822Name(mailbox), Rfc822Name(base)) => is_mailbox_of(mailbox.as_str(), base.as_str()),
            (IpAddress(address), IpAddress(network)) => is_in_network(address.as_bytes(), network.as_bytes()),
            (DirectoryName(name), DirectoryName(base)) => canonical(name).starts_with(&canonical(base)),
            (name, base) if std::mem::discriminant(name) != std::mem::discriminant(base) => continue,
            _ => {
                return Err(HandshakeError::Unsupported(
                    "an authority limits a kind of name that rabbet cannot check".into(),
                ));
            }
        };
        found = found.max(Some(is_inside));
    }
    Ok(found)
}

/// A domain that starts with a dot holds only the names below it.
fn is_in_domain(name: &str, domain: &str) -> bool {
    let (name, domain) = (name.to_ascii_lowercase(), domain.to_ascii_lowercase());
    let is_open = domain.is_empty() || domain.starts_with('.');
    name.strip_suffix(&domain).is_some_and(|rest| is_open || rest.is_empty() || rest.ends_with('.'))
}

/// `base` is one mailbox, one host, or a domain that starts with a dot.
fn is_mailbox_of(mailbox: &str, base: &str) -> bool {
    let host = mailbox.rsplit('@').next().unwrap_or(mailbox);
    base.eq_ignore_ascii_case(mailbox)
        || base.eq_ignore_ascii_case(host)
        || (base.starts_with('.') && is_in_domain(host, base))
}

/// `network` is an address, and then its mask.
fn is_in_network(address: &[u8], network: &[u8]) -> bool {
    let (base, mask) = network.split_at(network.len() / 2);
    network.len() == 2 * address.len() && address.iter().zip(base).zip(mask).all(|((a, b), mask)| (a ^ b) & mask == 0)
}
