//! How long a request is tried again, and the pauses between tries and between polls.
//!
//! A host that has never answered gets a few tries, since its name may be wrong. One that has answered gets time.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::{Interrupt, Options};
use crate::{Error, Result};

/// The longest gap in the network that a statement outlasts, unless the profile says otherwise.
pub const MAX_OUTAGE: Duration = Duration::from_secs(600);
/// The most by which a pause is shortened, so that threads that were turned away together do not come back together.
const JITTER: f32 = 0.25;

/// Asks until there is an outcome, however long that takes.
pub fn poll<T, E: From<Error>>(interrupt: &Interrupt, mut ask: impl FnMut() -> Result<Option<T>, E>) -> Result<T, E> {
    let mut backoff = Backoff::POLL;
    loop {
        match ask()? {
            Some(outcome) => return Ok(outcome),
            None => backoff.wait(interrupt)?,
        }
    }
}

/// Pauses that double up to a limit.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    next: Duration,
    longest: Duration,
}

impl Backoff {
    /// For a service that is busy.
    pub const RETRY: Self = Self { next: Duration::from_millis(250), longest: Duration::from_secs(32) };
    /// For a host that is out of reach, which the tries cost nothing.
    const RECONNECT: Self = Self { longest: Duration::from_secs(4), ..Self::RETRY };
    const POLL: Self = Self { next: Duration::from_millis(50), longest: Duration::from_secs(2) };

    pub fn wait(&mut self, interrupt: &Interrupt) -> Result<()> {
        interrupt.sleep(self.next_pause()?)
    }

    fn next_pause(&mut self) -> Result<Duration> {
        let [chance] = super::random()?;
        let pause = self.next.mul_f32(1.0 - JITTER * f32::from(chance) / f32::from(u8::MAX));
        self.next = self.longest.min(self.next * 2);
        Ok(pause)
    }
}

/// Times a run of failed tries.
#[derive(Clone, Copy, Debug)]
pub struct Outage {
    limit: Duration,
    noticed: Option<Instant>,
}

impl Outage {
    pub fn new(limit: Duration) -> Self {
        Self { limit, noticed: None }
    }

    /// Call after each failed try, with the moment at which it started. Only a try that started after the limit shows
    /// that the gap is longer: an earlier one may have waited in silence while the network came back.
    pub fn is_too_long(&mut self, started: Instant) -> bool {
        started.saturating_duration_since(*self.noticed.get_or_insert_with(Instant::now)) >= self.limit
    }

    pub fn end(&mut self) {
        self.noticed = None;
    }
}

/// Why a try failed.
#[derive(Clone, Copy)]
pub(super) enum RetryCause {
    Network,
    Busy { retry_after: Option<Duration> },
}

/// What is left of one request's tries.
pub(super) struct Retries {
    network: (Range<u32>, Backoff),
    busy: (Range<u32>, Backoff),
    outage: Outage,
    /// Whether the counted tries are used up, so that only the time is left.
    pub is_past_counts: bool,
}

impl Retries {
    pub fn new(options: &Options) -> Self {
        Self {
            network: (0..options.network_retries, Backoff::RECONNECT),
            busy: (0..options.busy_retries, Backoff::RETRY),
            outage: Outage::new(options.max_outage),
            is_past_counts: false,
        }
    }

    /// The pause before the next try, if there is to be one.
    pub fn next_pause(&mut self, cause: RetryCause, started: Instant, is_persistent: bool) -> Result<Option<Duration>> {
        let ((tries, backoff), retry_after) = match cause {
            RetryCause::Network => (&mut self.network, None),
            RetryCause::Busy { retry_after } => (&mut self.busy, retry_after),
        };
        let has_time = !self.outage.is_too_long(started) && is_persistent;
        if tries.next().is_some() {
            return retry_after.map_or_else(|| backoff.next_pause(), Ok).map(Some);
        }
        self.is_past_counts = true;
        let pause = backoff.next_pause()?.max(retry_after.unwrap_or_default());
        Ok(has_time.then_some(pause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How long after the first failure the last try starts, if each try fails after `each`.
    fn given_up_after(cause: RetryCause, each: Duration, is_persistent: bool) -> Duration {
        let (mut retries, first) = (Retries::new(&Options::default()), Instant::now());
        let mut started = first;
        while let Some(pause) = retries.next_pause(cause, started, is_persistent).unwrap() {
            started += each + pause;
        }
        started - first
    }

    #[test]
    fn by_default_a_try_starts_after_a_gap_of_ten_minutes_however_the_tries_fail() {
        let impatient = RetryCause::Busy { retry_after: Some(Duration::ZERO) };
        for cause in [RetryCause::Network, RetryCause::Busy { retry_after: None }, impatient] {
            for each in [0, 30, 120].map(Duration::from_secs) {
                let lasted = given_up_after(cause, each, true).as_secs();
                assert!((600..1500).contains(&lasted), "{lasted} s, with tries of {each:?}");
            }
        }
    }

    #[test]
    fn a_host_that_never_answered_is_given_up_in_seconds() {
        assert!(given_up_after(RetryCause::Network, Duration::ZERO, false) < Duration::from_secs(2));
    }
}
