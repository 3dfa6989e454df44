//! What work costs: its time, and the bytes billed where the warehouse counts those.

use std::ops::{Add, AddAssign};
use std::time::{Duration, Instant};

use rabbet_warehouse::Session;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub time: Duration,
    pub bytes: u64,
}

impl Cost {
    pub fn since(started: Instant) -> Self {
        Self { time: started.elapsed(), bytes: 0 }
    }

    /// Of the work, and of all that it sends on this session.
    pub(crate) fn of<T>(session: &Session, work: impl FnOnce() -> T) -> (T, Self) {
        let (started, earlier) = (Instant::now(), session.ledger().bytes_billed);
        let outcome = work();
        (outcome, Self { time: started.elapsed(), bytes: session.ledger().bytes_billed.saturating_sub(earlier) })
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { time: self.time + other.time, bytes: self.bytes.saturating_add(other.bytes) }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
