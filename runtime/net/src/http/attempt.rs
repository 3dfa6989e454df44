//! One try of a request: sends it, and waits for the head of its answer.

use std::io::Read;
use std::pin::{Pin, pin};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::header::CONTENT_LENGTH;

use super::body::{Incoming, Outgoing};
use super::failure::{Cause, Failure, SILENT};
use super::request::with_parameter;
use super::route::Route;
use super::{Interrupt, Options, Outage, Probe, Request, Resend, Response, Stream};

const PROBE_INTERVAL: Duration = Duration::from_secs(30);
/// Behind a load balancer, only some probes reach the server that has the request. So a miss leads to many more.
const PROBE_INTERVAL_AFTER_MISS: Duration = Duration::from_secs(5);
/// After a gap, TCP can take this long to send again what was lost.
pub const LONGEST_RETRANSMISSION: Duration = Duration::from_secs(120);

pub(super) struct Attempt<'a> {
    pub request: &'a Request<'a>,
    pub route: &'a Route,
    pub options: &'a Options,
    pub interrupt: &'a Interrupt,
    /// How many tries came before.
    pub number: u32,
}

impl Attempt<'_> {
    pub fn run(&self) -> Result<Stream, Failure> {
        let bytes = self.request.body.clone().unwrap_or_default();
        let outgoing = Outgoing::new(bytes.clone());
        let prepared = self.prepare(&outgoing)?;
        let answer = pin!(async { prepared.send().await });
        let (response, interrupt) = self.wait(answer, &outgoing).map_err(|failure| {
            let has_left = outgoing.withdraw();
            Failure { was_never_sent: if bytes.is_empty() { failure.was_never_sent } else { !has_left }, ..failure }
        })?;
        Ok(self.open(response, interrupt))
    }

    fn prepare(&self, outgoing: &Outgoing) -> Result<reqwest::RequestBuilder, Failure> {
        let Request { method, url, headers, body, retry_counter, .. } = self.request;
        let url = match retry_counter.filter(|_| self.number > 0) {
            Some(counter) => with_parameter(url, counter, &self.number.to_string()),
            None => url.clone(),
        };
        let url = reqwest::Url::parse(&url).map_err(|_| Failure::malformed())?;
        let headers = headers.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(CONTENT_LENGTH.as_str()));
        let prepared = self.route.client.request(method.clone(), url);
        let prepared = headers.fold(prepared, |prepared, (name, value)| prepared.header(name, value));
        Ok(match body {
            Some(bytes) => prepared.header(CONTENT_LENGTH, bytes.len()).body(reqwest::Body::wrap(outgoing.clone())),
            None => prepared,
        })
    }

    fn read_timeout(&self) -> Duration {
        self.request.read_timeout.or(self.options.read_timeout).unwrap_or(Duration::MAX)
    }

    /// Also gives the interrupt under which the body is to be read.
    fn wait(
        &self,
        mut answer: Pin<&mut impl Future<Output = reqwest::Result<reqwest::Response>>>,
        outgoing: &Outgoing,
    ) -> Result<(reqwest::Response, Interrupt), Failure> {
        let (started, mut interrupt) = (Instant::now(), self.interrupt.clone());
        let mut cancel_delay = self.request.cancel_delay;
        let mut watch = Watch::new(self.read_timeout(), self.options.max_outage);
        let mut silent_since = started;
        let mut allowed =
            if self.request.probe.is_some() { watch.interval(Probe::Running) } else { watch.read_timeout };
        loop {
            silent_since = silent_since.max(outgoing.last_sent().unwrap_or(started));
            let left = allowed.saturating_sub(silent_since.elapsed());
            match interrupt.run(async { tokio::time::timeout(left, &mut answer).await }) {
                Ok(Ok(Ok(response))) => return Ok((response, interrupt)),
                Ok(Ok(Err(error))) => return Err(Failure::of(&error)),
                Ok(Err(_)) if outgoing.last_sent() > Some(silent_since) => {}
                Ok(Err(_)) => {
                    let probe = self.request.probe.ok_or_else(|| Failure::after_sending(Cause::Network, SILENT))?;
                    allowed = watch.ask(probe)?;
                    silent_since = Instant::now();
                }
                Err(ended) => match cancel_delay.take().zip(outgoing.last_sent()) {
                    Some((age, sent)) => interrupt = Interrupt::default().within(age.saturating_sub(sent.elapsed())),
                    None => return Err(Failure::after_sending(Cause::Network, ended.message)),
                },
            }
        }
    }

    fn open(&self, mut response: reqwest::Response, interrupt: Interrupt) -> Stream {
        let read_timeout = match self.request.resend {
            Resend::Freely => self.read_timeout(),
            // It cannot be asked for again, so its connection is kept through a gap.
            Resend::IfRefused => self.read_timeout().max(self.options.max_outage + LONGEST_RETRANSMISSION),
        };
        let (status, headers) = (response.status().as_u16(), std::mem::take(response.headers_mut()));
        let incoming = Incoming { response, unread: Bytes::new(), interrupt, read_timeout };
        let response =
            Response { status, body: incoming, headers, host: self.route.host.clone(), was_passed_on: false };
        let is_gzipped = response.header("Content-Encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("gzip"));
        let is_gzipped = is_gzipped && response.header("Content-Length") != Some("0");
        response.map_body(|body| -> Box<dyn Read + Send> {
            let most = self.request.most_read;
            if is_gzipped {
                Box::new(flate2::read::MultiGzDecoder::new(body).take(most))
            } else {
                Box::new(body.take(most))
            }
        })
    }
}

/// Judges the probes of a request whose answer is late.
struct Watch {
    read_timeout: Duration,
    unreachable: Outage,
    untraced: Outage,
}

impl Watch {
    fn new(read_timeout: Duration, max_outage: Duration) -> Self {
        Self { read_timeout, unreachable: Outage::new(max_outage), untraced: Outage::new(read_timeout) }
    }

    fn interval(&self, after: Probe) -> Duration {
        self.read_timeout.min(if after == Probe::Running { PROBE_INTERVAL } else { PROBE_INTERVAL_AFTER_MISS })
    }

    /// How much longer to wait before the next probe.
    fn ask(&mut self, probe: &dyn Fn() -> Probe) -> Result<Duration, Failure> {
        let (started, found) = (Instant::now(), probe());
        if found != Probe::Unreachable {
            self.unreachable.end();
        }
        if found != Probe::NoTrace {
            self.untraced.end();
        }
        let cause = match found {
            Probe::Unreachable if self.unreachable.is_too_long(started) => Cause::Outage,
            Probe::NoTrace if self.untraced.is_too_long(started) => Cause::Network,
            Probe::Settled => Cause::Network,
            _ => return Ok(self.interval(found)),
        };
        Err(Failure::after_sending(cause, SILENT))
    }
}
