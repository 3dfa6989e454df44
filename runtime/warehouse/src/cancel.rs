//! Lets another thread cancel the statements that are running.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rabbet_transport::{Cancel, Connection, Error, ErrorKind, Result};

/// A cancel can arrive just before its statement does, so it is repeated.
const ROUNDS: usize = 20;
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(crate) struct Canceller {
    running: Mutex<HashMap<usize, Arc<dyn Cancel>>>,
    next_ticket: AtomicUsize,
    cancelled: AtomicBool,
}

/// While it lives, a cancel reaches its connection.
pub(crate) struct Running<'a> {
    canceller: &'a Canceller,
    ticket: usize,
}

impl Canceller {
    /// Call before each statement. It fails once the run is cancelled.
    pub fn watch(&self, connection: &dyn Connection) -> Result<Running<'_>> {
        let running = Running { canceller: self, ticket: self.next_ticket.fetch_add(1, Ordering::Relaxed) };
        self.running.lock().insert(running.ticket, connection.cancel_handle());
        if self.cancelled.load(Ordering::SeqCst) {
            return Err(Error::new(ErrorKind::Cancelled, "the run was cancelled"));
        }
        Ok(running)
    }

    pub fn cancel_all(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
        for _ in 0..ROUNDS {
            let handles: Vec<_> = self.running.lock().values().cloned().collect();
            if handles.is_empty() || !self.cancelled.load(Ordering::SeqCst) {
                return;
            }
            for error in handles.iter().filter_map(|handle| handle.cancel().err()) {
                rabbet_report::debug(format!("A statement could not be cancelled: {error}"));
            }
            std::thread::sleep(PAUSE);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::SeqCst)
    }

    pub fn resume(&self) {
        self.cancelled.store(false, Ordering::SeqCst);
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.canceller.running.lock().remove(&self.ticket);
    }
}
