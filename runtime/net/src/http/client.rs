//! Sends requests, and decides which failures are tried again.
//!
//! Redirects are not followed, so that a credential goes to no host but the one that it was given for.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::attempt::Attempt;
use super::failure::{Cause, Failure};
use super::request::Work;
use super::retry::{Retries, RetryCause};
use super::route::Routes;
use super::{
    ClientCertificate, Interrupt, MAX_OUTAGE, MAY_STILL_RUN, Proxies, Request, Resend, Response, ResponseKind, Stream,
    Trust,
};
use crate::Result;

#[derive(Clone)]
pub struct Options {
    pub connect_timeout: Duration,
    /// How long the service may stay silent. Without a limit, only a cancel ends the wait.
    pub read_timeout: Option<Duration>,
    /// Further tries to reach a host that has not answered yet.
    pub network_retries: u32,
    /// Further tries after such a host said that it is busy or failing.
    pub busy_retries: u32,
    /// How long a request is tried beyond those counts, once its host has answered.
    pub max_outage: Duration,
    pub trust: Trust,
    pub client_certificate: Option<ClientCertificate>,
    /// In place of those that the environment names.
    pub proxies: Option<Proxies>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            connect_timeout: Duration::from_secs(30),
            read_timeout: Some(Duration::from_secs(120)),
            network_retries: 3,
            busy_retries: 10,
            max_outage: MAX_OUTAGE,
            trust: Trust::Usual,
            client_certificate: None,
            proxies: None,
        }
    }
}

/// Clones share their connections. Nothing is read or reached until the first request.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    options: Options,
    routes: Routes,
    /// The hosts that have answered. One leaves when a request gives up on it, so that the next does not wait as long.
    reachable: Mutex<HashSet<String>>,
}

impl Client {
    pub fn new(options: Options) -> Self {
        Self(Arc::new(Shared { options, routes: Routes::default(), reachable: Mutex::default() }))
    }

    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// Gives the last answer, whatever its status. An error is `Connect` if the request never left, and `Lost` if
    /// it may have run.
    pub fn send(&self, request: &Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        self.exchange(request, interrupt, Stream::read_whole, |failed| failed)
    }

    /// As [`Self::send`], but a success is handed over before its body has arrived.
    pub fn stream(&self, request: &Request<'_>, interrupt: &Interrupt) -> Result<Stream> {
        self.exchange(request, interrupt, Ok, Response::into_stream)
    }

    pub(super) fn exchange<T>(
        &self,
        request: &Request<'_>,
        interrupt: &Interrupt,
        on_success: impl Fn(Stream) -> io::Result<T>,
        on_other: impl Fn(Response) -> T,
    ) -> Result<T> {
        let Shared { options, routes, reachable } = &*self.0;
        let route = &routes.to(&request.url, options)?;
        let (host, is_repeatable) = (&route.host, request.resend == Resend::Freely);
        let has_answered = reachable.lock().contains(host);
        let answered = |answer| {
            reachable.lock().insert(host.clone());
            Ok(answer)
        };
        let broken = |error: io::Error| Failure::after_sending(Cause::Network, error.to_string());
        let (mut retries, mut may_have_run) = (Retries::new(options), request.work == Work::Follows);
        let mut attempt = Attempt { request, route, options, interrupt, number: 0 };
        loop {
            interrupt.check()?;
            let started = Instant::now();
            let outcome = match attempt.run() {
                Ok(stream) if stream.is_success() => match on_success(stream) {
                    Ok(answer) => return answered(answer),
                    Err(error) => Err(broken(error)),
                },
                Ok(stream) => stream.read_whole().map_err(broken),
                Err(failure) => Err(failure),
            };
            let (cause, last_outcome) = match outcome {
                Ok(response) => {
                    match (request.classify)(&response) {
                        ResponseKind::Final => return answered(on_other(response)),
                        ResponseKind::Uncertain if !is_repeatable => return Ok(on_other(response)),
                        ResponseKind::Uncertain => may_have_run = true,
                        ResponseKind::Refused => {}
                    }
                    (RetryCause::Busy { retry_after: response.retry_after() }, Ok(on_other(response)))
                }
                Err(failure) => {
                    may_have_run |= !failure.was_never_sent;
                    let is_unfollowed = may_have_run && !is_repeatable;
                    interrupt.check().map_err(|ended| if is_unfollowed { ended.hint(MAY_STILL_RUN) } else { ended })?;
                    let error = failure.explain(host, route.is_proxied, may_have_run);
                    let is_transient = match failure.cause {
                        Cause::Malformed => false,
                        Cause::Outage => {
                            reachable.lock().remove(host);
                            false
                        }
                        // During a gap, something else may answer in the host's place.
                        Cause::Certificate => has_answered,
                        Cause::Handshake => has_answered || may_have_run,
                        Cause::Network => true,
                    };
                    if !is_transient || is_unfollowed {
                        return Err(error);
                    }
                    (RetryCause::Network, Err(error))
                }
            };
            let is_persistent = has_answered || (may_have_run && request.work != Work::None);
            let was_past_counts = retries.is_past_counts;
            let Some(pause) = retries.next_pause(cause, started, is_persistent)? else {
                reachable.lock().remove(host);
                return last_outcome;
            };
            if retries.is_past_counts && !was_past_counts && !interrupt.ends_within(options.max_outage) {
                let seconds = options.max_outage.as_secs();
                rabbet_report::info(format!("{host} is not available. Trying for up to {seconds} seconds."));
            }
            interrupt.sleep(pause)?;
            attempt.number += 1;
        }
    }
}
