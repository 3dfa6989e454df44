//! Waits for work that a service runs by itself, and that would go on, and be billed, if nobody waited.

use std::time::{Duration, Instant};

use rabbet_net::http::{Interrupt, MAY_STILL_RUN, poll};

use crate::{Error, Result};

/// As under dbt's adapters.
const USUAL_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Copy)]
pub struct Wait<'a> {
    pub interrupt: &'a Interrupt,
    limit: Duration,
}

impl<'a> Wait<'a> {
    pub fn new(interrupt: &'a Interrupt, timeout_seconds: Option<f64>) -> Result<Self> {
        let limit = timeout_seconds.map_or(Ok(USUAL_LIMIT), Duration::try_from_secs_f64);
        Ok(Self { interrupt, limit: limit.map_err(|_| Error::config("`timeout` must be a number of seconds"))? })
    }

    /// Asks until there is an answer.
    pub fn until<T>(self, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        let started = Instant::now();
        poll(self.interrupt, || match ask()? {
            None if started.elapsed() > self.limit => {
                let message = format!("the job did not end within {} seconds", self.limit.as_secs_f64());
                Err(Error::statement(message).hint("raise the model's `timeout`"))
            }
            answer => Ok(answer),
        })
    }

    /// As [`Self::until`], and whatever else ends the wait also cancels the job.
    pub fn until_or_cancel<T>(
        self,
        ask: impl FnMut() -> Result<Option<T>>,
        cancel: impl FnOnce(&Interrupt) -> Result<()>,
    ) -> Result<T> {
        self.until(ask).map_err(|cause| match cancel(&Interrupt::cleanup()) {
            Ok(()) => cause,
            Err(_) => cause.hint(MAY_STILL_RUN),
        })
    }
}

/// A traceback as a notebook prints it, less its colours.
pub fn python_failure(traceback: &str) -> Error {
    Error::statement(format!("the Python model failed:\n{}", anstream::adapter::strip_str(traceback.trim())))
}
