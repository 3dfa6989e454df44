//! Opens a connection, turns on TLS, and proves the password by whichever plugin the account has.

use std::io;

use mysql_common::collations::CollationId;
use mysql_common::constants::CapabilityFlags;
use mysql_common::crypto::rsa::{GetRandom, Pkcs1OaepPadding, PublicKey};
use mysql_common::packets::{AuthPlugin, AuthSwitchRequest, HandshakeResponse, SslRequest};
use mysql_common::scramble::{create_response_for_ed25519, scramble_native, scramble_sha256};
use num_bigint::BigUint;
use rabbet_net::tls;
use rabbet_transport::{Error, Result};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use x509_cert::der::Decode;
use x509_cert::der::asn1::UintRef;
use x509_cert::spki::SubjectPublicKeyInfoRef;

use crate::packets::{self, AuthReply, malformed};
use crate::profile::{Address, Profile};
use crate::wire::{MAX_PACKET_LENGTH, Wire};

/// `CLIENT_LOCAL_FILES` is left out: with it, a server may ask for any of this machine's files.
const CAPABILITIES: CapabilityFlags = CapabilityFlags::CLIENT_LONG_PASSWORD
    .union(CapabilityFlags::CLIENT_LONG_FLAG)
    .union(CapabilityFlags::CLIENT_PROTOCOL_41)
    .union(CapabilityFlags::CLIENT_SECURE_CONNECTION)
    .union(CapabilityFlags::CLIENT_TRANSACTIONS)
    .union(CapabilityFlags::CLIENT_MULTI_STATEMENTS)
    .union(CapabilityFlags::CLIENT_MULTI_RESULTS)
    .union(CapabilityFlags::CLIENT_PLUGIN_AUTH);
/// Told this version, mysql_common asks for utf8mb4, whatever the server calls itself.
const FIRST_VERSION_WITH_UTF8MB4: (u16, u16, u16) = (5, 5, 3);
/// MariaDB 10 puts this before its version, for the sake of old replicas.
const REPLICATION_PREFIX: &str = "5.5.5-";
const MAX_EXCHANGES: usize = 8;
const NONCE_LENGTH: usize = 20;
const ED25519_NONCE_LENGTH: usize = 32;

/// mysql_common has no name for this plugin.
const SHA256_PASSWORD: &[u8] = b"sha256_password";
const SHA256_REQUEST_KEY: u8 = 1;
const CACHING_SHA2_REQUEST_KEY: u8 = 2;
/// The server has the password in its cache, and its OK follows.
const FAST_AUTH_SUCCESS: u8 = 3;
/// The server needs the whole password.
const PERFORM_FULL_AUTHENTICATION: u8 = 4;

pub struct Server {
    pub version: String,
    pub connection_id: u32,
}

pub fn connect(profile: &Profile) -> Result<(Wire, Server)> {
    let signed_in = Wire::connect(profile).and_then(|mut wire| {
        let server = sign_in(&mut wire, profile)?;
        wire.socket.set_read_timeout(None).map(|()| (wire, server))
    });
    signed_in.map_err(|cause| Error::connect(format!("cannot sign in to the server at {}: {cause}", profile.address)))
}

fn sign_in(wire: &mut Wire, profile: &Profile) -> io::Result<Server> {
    let handshake = packets::handshake(receive(wire)?)?.into_owned();
    let capabilities = negotiate_tls(wire, profile, handshake.capabilities())?;
    // The handshake names only the server's usual plugin. It asks for a switch if the account has another.
    let plugin = match handshake.auth_plugin() {
        Some(AuthPlugin::CachingSha2Password) => AuthPlugin::CachingSha2Password,
        _ => AuthPlugin::MysqlNativePassword,
    };
    let challenge = Challenge { plugin, nonce: handshake.nonce() };
    wire.send_packet(&HandshakeResponse::new(
        Some(challenge.first_response(profile, wire.is_private)?),
        FIRST_VERSION_WITH_UTF8MB4,
        Some(profile.user.as_bytes()),
        None::<&[u8]>,
        Some(challenge.plugin.clone()),
        capabilities,
        None,
        MAX_PACKET_LENGTH,
    ))?;
    authenticate(wire, profile, challenge)?;
    let version = handshake.server_version_str();
    let version = version.strip_prefix(REPLICATION_PREFIX).unwrap_or(&version).to_owned();
    Ok(Server { version, connection_id: handshake.connection_id() })
}

/// Gives the client's capabilities.
fn negotiate_tls(wire: &mut Wire, profile: &Profile, offered: CapabilityFlags) -> io::Result<CapabilityFlags> {
    match profile.tls.as_ref().filter(|_| offered.contains(CapabilityFlags::CLIENT_SSL)) {
        None if profile.requires_tls => Err(io::Error::other("it offers no TLS, which the profile requires")),
        None => Ok(CAPABILITIES),
        Some(trust) => {
            let capabilities = CAPABILITIES | CapabilityFlags::CLIENT_SSL;
            let host = if let Address::Tcp { host, .. } = &profile.address { host } else { "localhost" };
            wire.send_packet(&SslRequest::new(capabilities, MAX_PACKET_LENGTH, CollationId::UTF8MB4_GENERAL_CI as u8))?;
            wire.start_tls(tls::client(trust, host).map_err(io::Error::other)?)?;
            Ok(capabilities)
        }
    }
}

fn authenticate(wire: &mut Wire, profile: &Profile, mut challenge: Challenge) -> io::Result<()> {
    let is_private = wire.is_private;
    for _ in 0..MAX_EXCHANGES {
        let response = match AuthReply::parse(receive(wire)?)? {
            AuthReply::Accepted => return Ok(()),
            AuthReply::Switch(request) => {
                challenge = Challenge::after_switch(&request);
                challenge.first_response(profile, is_private)?
            }
            AuthReply::MoreData(more) if challenge.is_sha2() => match more.data() {
                [FAST_AUTH_SUCCESS] => continue,
                [PERFORM_FULL_AUTHENTICATION] if is_private => nul_terminated(&profile.password),
                [PERFORM_FULL_AUTHENTICATION] => vec![CACHING_SHA2_REQUEST_KEY],
                public_key => encrypt(&profile.password, challenge.nonce(NONCE_LENGTH)?, public_key)?,
            },
            AuthReply::MoreData(_) => break,
        };
        wire.send(response.as_slice())?;
    }
    Err(malformed())
}

fn receive(wire: &mut Wire) -> io::Result<&[u8]> {
    let packet = wire.receive()?;
    packets::error(packet).map_or(Ok(packet), |error| Err(io::Error::other(error)))
}

struct Challenge {
    plugin: AuthPlugin<'static>,
    nonce: Vec<u8>,
}

impl Challenge {
    fn after_switch(request: &AuthSwitchRequest<'_>) -> Self {
        // mysql_common takes a last zero for a terminator, but ed25519's nonce is random bytes and has none.
        Self { plugin: request.auth_plugin().into_owned(), nonce: [request.plugin_data(), &[0]].concat() }
    }

    fn nonce(&self, length: usize) -> io::Result<&[u8]> {
        self.nonce.get(..length).ok_or_else(malformed)
    }

    fn is_sha2(&self) -> bool {
        self.plugin == AuthPlugin::CachingSha2Password || self.plugin.as_bytes() == SHA256_PASSWORD
    }

    fn first_response(&self, profile: &Profile, is_private: bool) -> io::Result<Vec<u8>> {
        let password = profile.password.as_bytes();
        Ok(match &self.plugin {
            AuthPlugin::MysqlNativePassword => {
                scramble_native(self.nonce(NONCE_LENGTH)?, password).map(Vec::from).unwrap_or_default()
            }
            AuthPlugin::CachingSha2Password => {
                scramble_sha256(self.nonce(NONCE_LENGTH)?, password).map(Vec::from).unwrap_or_default()
            }
            AuthPlugin::Ed25519 => create_response_for_ed25519(password, self.nonce(ED25519_NONCE_LENGTH)?).into(),
            AuthPlugin::Other(name) if **name == *SHA256_PASSWORD => {
                let needs_key = !is_private && !password.is_empty();
                if needs_key { vec![SHA256_REQUEST_KEY] } else { nul_terminated(&profile.password) }
            }
            // An impostor could ask for this, so the server must have proved who it is.
            AuthPlugin::MysqlClearPassword if is_private && verifies_server(profile) => {
                nul_terminated(&profile.password)
            }
            AuthPlugin::MysqlClearPassword => {
                return Err(io::Error::other("it asks for the bare password, which rabbet sends only under `ssl_ca`"));
            }
            other => {
                let name = String::from_utf8_lossy(other.as_bytes());
                return Err(io::Error::other(format!("the sign-in method `{name}` is not supported")));
            }
        })
    }
}

fn verifies_server(profile: &Profile) -> bool {
    matches!(profile.address, Address::Unix(_)) || profile.tls.as_ref().is_some_and(|trust| trust.roots.is_some())
}

fn nul_terminated(password: &str) -> Vec<u8> {
    [password.as_bytes(), &[0]].concat()
}

/// The key is taken apart here, since mysql_common would panic on a malformed or short one.
fn encrypt(password: &str, nonce: &[u8], pem: &[u8]) -> io::Result<Vec<u8>> {
    const OAEP_PADDING_LENGTH: usize = 42;
    let der = SubjectPublicKeyInfoDer::from_pem_slice(pem).map_err(|_| malformed())?;
    let info = SubjectPublicKeyInfoRef::from_der(&der).map_err(|_| malformed())?;
    let numbers = <[UintRef<'_>; 2]>::from_der(info.subject_public_key.raw_bytes()).map_err(|_| malformed())?;
    let [modulus, exponent] = numbers.map(|number| BigUint::from_bytes_be(number.as_bytes()));
    let key = PublicKey::new(modulus, exponent);
    let masked: Vec<_> = nul_terminated(password).iter().zip(nonce.iter().cycle()).map(|(a, b)| a ^ b).collect();
    if masked.len() + OAEP_PADDING_LENGTH >= key.num_octets() {
        return Err(io::Error::other("the password is too long to send without TLS"));
    }
    Ok(key.encrypt_block(masked, Pkcs1OaepPadding::new(GetRandom)))
}
