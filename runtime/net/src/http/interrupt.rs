//! Ends a wait early: on a cancel, at a deadline, or when the process shuts down.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::{Error, ErrorKind, Result, runtime};

/// For a request that cancels a statement or signs out, with its retries.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(3);
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
/// For all that is cancelled and closed after a signal.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(15);

/// Once the process shuts down, the moment at which every wait ends.
static SHUTDOWN: LazyLock<watch::Sender<Option<Instant>>> = LazyLock::new(watch::Sender::default);

/// Call on a signal. It ends sign-ins and downloads now, and leaves a short time to cancel and close the rest.
pub fn shut_down() {
    SHUTDOWN.send_replace(Some(Instant::now() + SHUTDOWN_TIMEOUT));
}

/// Raised by a connection's cancel handle, and cleared when its next statement starts. Clones are raised together.
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    raised: watch::Sender<bool>,
    deadline: Option<Instant>,
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Purpose {
    #[default]
    Statement,
    UntilShutdown,
    Cleanup,
}

impl Interrupt {
    /// For work that has no cancel handle and leaves nothing behind, such as a sign-in or a download.
    pub fn on_shutdown() -> Self {
        Self { purpose: Purpose::UntilShutdown, ..Self::default() }
    }

    /// For tidying up, which a cancel must not stop and which is not worth a long wait.
    pub fn cleanup() -> Self {
        Self { purpose: Purpose::Cleanup, ..Self::default() }.within(CLEANUP_TIMEOUT)
    }

    /// For the requests of a [`super::Probe`].
    pub fn for_probe(&self) -> Self {
        self.within(PROBE_TIMEOUT)
    }

    /// A clone that also ends its waits once `limit` has passed.
    pub fn within(&self, limit: Duration) -> Self {
        Self { deadline: self.deadline.into_iter().chain([Instant::now() + limit]).min(), ..self.clone() }
    }

    pub fn raise(&self) {
        self.raised.send_replace(true);
    }

    pub fn clear(&self) {
        self.raised.send_replace(false);
    }

    pub fn check(&self) -> Result<()> {
        let (shutdown, now) = (*SHUTDOWN.borrow(), Instant::now());
        if *self.raised.borrow() || shutdown.is_some_and(|end| self.purpose == Purpose::UntilShutdown || end <= now) {
            return Err(Error::new(ErrorKind::Cancelled, "the statement was cancelled"));
        }
        if self.deadline.is_none_or(|deadline| now < deadline) {
            return Ok(());
        }
        if shutdown.is_some() && self.purpose == Purpose::Cleanup {
            // The service is silent. Waiting for it again, for each thing left to close, would only delay the exit.
            SHUTDOWN.send_replace(Some(now));
        }
        Err(Error::new(ErrorKind::Lost, "the service did not answer in time"))
    }

    pub fn sleep(&self, pause: Duration) -> Result<()> {
        self.run(async { tokio::time::sleep(pause).await })
    }

    pub(super) fn ends_within(&self, time: Duration) -> bool {
        self.deadline.is_some_and(|deadline| deadline < Instant::now() + time)
    }

    /// Blocks until the work is done, or drops it when this ends the wait.
    pub(super) fn run<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        runtime::block_on(async {
            tokio::select! {
                biased;
                error = self.ended() => Err(error),
                outcome = work => Ok(outcome),
            }
        })?
    }

    async fn ended(&self) -> Error {
        let (mut raised, mut shutdown) = (self.raised.subscribe(), SHUTDOWN.subscribe());
        loop {
            if let Err(error) = self.check() {
                return error;
            }
            let nearest = self.deadline.into_iter().chain(*shutdown.borrow()).min();
            let deadline = async {
                match nearest {
                    Some(moment) => tokio::time::sleep_until(moment.into()).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                _ = raised.changed() => {}
                _ = shutdown.changed() => {}
                () = deadline => {}
            }
        }
    }
}
