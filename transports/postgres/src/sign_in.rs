//! Reaches a server and proves who the user is. Also reaches it again, to cancel a statement.

use std::sync::Arc;
use std::{io, iter};

use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, SCRAM_SHA_256_PLUS, ScramSha256};
use postgres_protocol::message::backend::{AuthenticationSaslBody, Message};
use postgres_protocol::message::frontend;
use socket2::{Domain, SockAddr};

use crate::digest;
use crate::profile::{Binding, Profile, Server, SslMode};
use crate::session::Session;
use crate::wire::{Wire, server_error};
use rabbet_net::tls::HandshakeError;
use rabbet_net::{socket, tls};
use rabbet_transport::sign_in_withdrawn;
use rabbet_transport::{Cancel, Error, ErrorKind, Result};

/// `pg_hba.conf` has no line for this user, with TLS or without.
const NO_RULE: &str = "28000";

/// Asked just before the password, or the proof of it, is sent. It may wait.
pub type MayProve<'a> = &'a dyn Fn() -> bool;

/// One way to one server.
#[derive(Clone)]
pub struct Route {
    profile: Arc<Profile>,
    server: Server,
    address: SockAddr,
    encrypted: bool,
}

/// Tries the profile's servers in order.
pub fn connect(profile: &Arc<Profile>, may_prove: MayProve<'_>) -> Result<Session> {
    let mut failure = Error::config("the profile names no `host`");
    for (wanted, server) in profile.session_attrs.iter().flat_map(|kind| iter::repeat(kind).zip(&profile.servers)) {
        let addresses = addresses(server).inspect_err(|error| failure = unreachable(profile, server, error));
        for address in addresses.unwrap_or_default() {
            let encrypted = address.domain() != Domain::UNIX && profile.ssl.mode >= SslMode::Prefer;
            let mut route = Route { profile: profile.clone(), server: server.clone(), address, encrypted };
            match route.sign_in(may_prove).and_then(|wire| Session::open(profile, wire, &route)) {
                Ok(mut session) => {
                    let Some(fault) = wanted.mismatch(&mut session)? else { return Ok(session) };
                    failure = route.failed(io::Error::other(format!("{fault}, which PGTARGETSESSIONATTRS rules out")));
                    break;
                }
                // A server that refuses the user has the last word; one that is down or starting does not.
                Err(error) if !crate::may_pass(&error) => return Err(error),
                Err(error) => failure = error,
            }
        }
    }
    Err(failure)
}

fn addresses(server: &Server) -> io::Result<Vec<SockAddr>> {
    match server.socket_file() {
        Some(file) => Ok(vec![SockAddr::unix(file)?]),
        None => socket::resolve(server.address.as_deref().unwrap_or(&server.host), server.port),
    }
}

fn unreachable(profile: &Profile, server: &Server, error: &io::Error) -> Error {
    let reason = match socket::is_timeout(error) {
        true => "it did not answer within `connect_timeout`".to_owned(),
        false => error.to_string(),
    };
    Error::connect(format!("cannot connect to {} at {server}: {reason}", profile.product))
}

/// Whether the server's refusal may be about encryption, unlike a wrong password or a server that is full or starting.
fn may_suit_otherwise(error: &Error) -> bool {
    error.code.as_deref().is_some_and(|code| !["28P01", "53300", "57P03"].contains(&code))
}

impl Route {
    fn failed(&self, error: io::Error) -> Error {
        unreachable(&self.profile, &self.server, &error)
    }

    /// Gives the wire just after the server has accepted the user.
    ///
    /// `allow` and `prefer` try their second choice when the server refuses their first. A failure that libpq might
    /// not have met, such as a cipher that rustls lacks, never leads to plain text.
    fn sign_in(&mut self, may_prove: MayProve<'_>) -> Result<Wire> {
        let (mode, first_choice) = (self.profile.ssl.mode, self.encrypted);
        let is_flexible = matches!(mode, SslMode::Allow | SslMode::Prefer) && self.address.domain() != Domain::UNIX;
        let mut wire = self.dial()?;
        let first = match self.encrypt(&mut wire)? {
            Ok(()) => match self.authenticate(wire, may_prove) {
                Err(error) if is_flexible && self.encrypted == first_choice && may_suit_otherwise(&error) => error,
                outcome => return outcome,
            },
            Err(refusal @ HandshakeError::Invalid(_)) if is_flexible => self.handshake_failed(refusal),
            Err(refusal) if is_flexible => {
                return Err(self.handshake_failed(refusal).hint("to connect without TLS, set `sslmode: disable`"));
            }
            Err(refusal) => return Err(self.handshake_failed(refusal)),
        };
        self.encrypted = !first_choice;
        match self.reach().and_then(|wire| self.authenticate(wire, may_prove)) {
            Ok(wire) if first.code.is_none() => {
                let message = format!("The connection is not encrypted, as `sslmode: prefer` allows: {first}");
                self.profile.ssl.plain_text_warning.call_once(|| rabbet_report::warn(message));
                Ok(wire)
            }
            // Where the server has no rule for one way, the failure of the other is the one that tells.
            Err(second) if second.kind == ErrorKind::Connect && second.code.as_deref().is_none_or(|c| c == NO_RULE) => {
                Err(first)
            }
            second => second,
        }
    }

    fn handshake_failed(&self, refusal: HandshakeError) -> Error {
        self.failed(io::Error::other(refusal))
    }

    /// Connects, with TLS if this route has it.
    fn reach(&mut self) -> Result<Wire> {
        let mut wire = self.dial()?;
        self.encrypt(&mut wire)?.map(|()| wire).map_err(|refusal| self.handshake_failed(refusal))
    }

    fn dial(&self) -> Result<Wire> {
        let opened = socket::open(&self.address, self.profile.connect_timeout, self.profile.keepalives_idle);
        opened.map(Wire::new).map_err(|error| self.failed(error))
    }

    fn encrypt(&mut self, wire: &mut Wire) -> Result<Result<(), HandshakeError>> {
        self.encrypted = self.encrypted && wire.offer_tls().map_err(|error| self.failed(error))?;
        if self.encrypted {
            let client = tls::client(&self.profile.ssl.trust, &self.server.host)?;
            wire.start_tls(client).map_err(|error| self.failed(error))
        } else if self.profile.ssl.mode >= SslMode::Require && self.address.domain() != Domain::UNIX {
            Err(self.failed(io::Error::other("it does not offer TLS, which `sslmode` requires")))
        } else {
            Ok(Ok(()))
        }
    }

    fn authenticate(&self, mut wire: Wire, may_prove: MayProve<'_>) -> Result<Wire> {
        let failed = |error| self.failed(error);
        let parameters = self.profile.parameters.iter().map(|(name, value)| (*name, value.as_str()));
        frontend::startup_message(parameters, &mut wire.outbox).map_err(failed)?;
        wire.flush().map_err(failed)?;
        if let Some(challenge) = wire.take_if(digest::is_challenge).map_err(failed)? {
            if self.profile.ssl.channel_binding == Binding::Require {
                return Err(self.no_binding());
            }
            may_prove().then_some(()).ok_or_else(sign_in_withdrawn)?;
            digest::answer(&challenge, self.password()?, &mut wire.outbox).ok_or_else(|| self.unsupported())?;
        }
        let mut request = self.exchange(&mut wire)?;
        if self.profile.ssl.channel_binding == Binding::Require && !matches!(request, Message::AuthenticationSasl(_)) {
            return Err(self.no_binding());
        }
        if !matches!(request, Message::AuthenticationOk) {
            self.answer(&request, &mut wire, may_prove)?;
            request = self.exchange(&mut wire)?;
        }
        if matches!(request, Message::AuthenticationOk) { Ok(wire) } else { Err(self.out_of_turn()) }
    }

    fn answer(&self, request: &Message, wire: &mut Wire, may_prove: MayProve<'_>) -> Result<()> {
        let password = match request {
            Message::AuthenticationCleartextPassword => self.password()?.to_vec(),
            Message::AuthenticationMd5Password(body) => {
                md5_hash(self.profile.user.as_bytes(), self.password()?, body.salt()).into_bytes()
            }
            Message::AuthenticationSasl(offer) => return self.scram(offer, wire, may_prove),
            _ => return Err(self.unsupported()),
        };
        may_prove().then_some(()).ok_or_else(sign_in_withdrawn)?;
        frontend::password_message(&password, &mut wire.outbox).map_err(|error| self.failed(error))
    }

    fn scram(&self, offer: &AuthenticationSaslBody, wire: &mut Wire, may_prove: MayProve<'_>) -> Result<()> {
        let (failed, binding) = (|error| self.failed(error), self.profile.ssl.channel_binding);
        let offered: Vec<&str> = offer.mechanisms().collect().map_err(failed)?;
        let peer = wire.tls.as_ref().and_then(|tls| tls.peer_certificates()?.first());
        let hash = peer.filter(|_| binding != Binding::Disable).and_then(|der| tls::channel_binding(der));
        let (mechanism, channel) = match hash {
            Some(hash) if offered.contains(&SCRAM_SHA_256_PLUS) => {
                (SCRAM_SHA_256_PLUS, ChannelBinding::tls_server_end_point(hash))
            }
            _ if binding == Binding::Require => return Err(self.no_binding()),
            _ if !offered.contains(&SCRAM_SHA_256) => return Err(self.unsupported()),
            Some(_) => (SCRAM_SHA_256, ChannelBinding::unrequested()),
            None => (SCRAM_SHA_256, ChannelBinding::unsupported()),
        };
        let mut scram = ScramSha256::new(self.password()?, channel);
        frontend::sasl_initial_response(mechanism, scram.message(), &mut wire.outbox).map_err(failed)?;
        let Message::AuthenticationSaslContinue(challenge) = self.exchange(wire)? else {
            return Err(self.out_of_turn());
        };
        scram.update(challenge.data()).map_err(failed)?;
        may_prove().then_some(()).ok_or_else(sign_in_withdrawn)?;
        frontend::sasl_response(scram.message(), &mut wire.outbox).map_err(failed)?;
        let Message::AuthenticationSaslFinal(proof) = self.exchange(wire)? else { return Err(self.out_of_turn()) };
        scram.finish(proof.data()).map_err(failed)
    }

    fn exchange(&self, wire: &mut Wire) -> Result<Message> {
        wire.flush().map_err(|error| self.failed(error))?;
        loop {
            match wire.receive().map_err(|error| self.failed(error))? {
                Message::ErrorResponse(body) => return Err(self.refused(server_error(body.fields()))),
                Message::NoticeResponse(_) => {}
                message => return Ok(message),
            }
        }
    }

    pub fn refused(&self, mut error: Error) -> Error {
        error.message =
            format!("{} at {} refused the connection: {}", self.profile.product, self.server, error.message);
        error.kind = ErrorKind::Connect;
        error
    }

    fn password(&self) -> Result<&[u8]> {
        self.server.password.as_deref().map(str::as_bytes).ok_or_else(|| {
            Error::config(format!("Postgres at {} asks for a password, and none was given", self.server))
                .hint("set `password` in the profile, or add a line to ~/.pgpass")
        })
    }

    fn unsupported(&self) -> Error {
        Error::config(format!(
            "{} at {} asks for a way to sign in that rabbet lacks",
            self.profile.product, self.server
        ))
        .hint("rabbet has passwords and client certificates, but not Kerberos, SSPI or OAuth")
    }

    fn no_binding(&self) -> Error {
        Error::config(format!("Postgres at {} offers no channel binding, which PGCHANNELBINDING requires", self.server))
    }

    fn out_of_turn(&self) -> Error {
        self.failed(io::Error::other("it broke the order of the sign-in"))
    }
}

pub struct Canceller {
    pub route: Route,
    pub process: i32,
    pub key: i32,
}

impl Cancel for Canceller {
    fn cancel(&self) -> Result<()> {
        let mut route = self.route.clone();
        let mut wire = route.reach()?;
        frontend::cancel_request(self.process, self.key, &mut wire.outbox);
        wire.flush().map_err(|error| route.failed(error))?;
        // The server hangs up once it has passed the request on. Until then it could hit a later statement.
        let _ = wire.receive();
        Ok(())
    }
}
