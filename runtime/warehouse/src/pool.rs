//! Keeps connections between nodes, and opens those that the threads will need beside the first.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use rabbet_transport::{Connection, Result, Transport};

/// Servers and firewalls drop idle connections, and a statement sent on a dead one could not safely be sent again.
const LONGEST_IDLE: Duration = Duration::from_secs(20);

pub(crate) struct Pool {
    transport: Box<dyn Transport>,
    longest_idle: Duration,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<(Box<dyn Connection>, Instant)>,
    /// How many more to open beside the next.
    wanted: usize,
    /// Those on their way. Waiting for them keeps the connections from outnumbering the threads.
    opening: usize,
}

/// Tells the sign-ins that follow the first how it went, even if it panics.
struct FirstSignIn(Arc<OnceLock<bool>>);

impl Drop for FirstSignIn {
    fn drop(&mut self) {
        self.0.get_or_init(|| false);
    }
}

impl Pool {
    pub fn new(transport: Box<dyn Transport>) -> Arc<Self> {
        Arc::new(Self { transport, longest_idle: LONGEST_IDLE, state: Mutex::default(), changed: Condvar::new() })
    }

    pub fn warm_up(&self) {
        self.transport.warm_up();
    }

    pub fn expect(&self, connections: usize) {
        self.state.lock().wanted = connections.saturating_sub(1);
    }

    pub fn take(self: &Arc<Self>) -> Result<Box<dyn Connection>> {
        let mut state = self.state.lock();
        loop {
            let expired: Vec<_> =
                state.idle.extract_if(.., |(_, since)| since.elapsed() >= self.longest_idle).collect();
            if !expired.is_empty() {
                // Closing one can wait on the network, and the other threads must not.
                MutexGuard::unlocked(&mut state, || drop(expired));
            } else if state.idle.is_empty() && state.opening > 0 {
                self.changed.wait(&mut state);
            } else {
                break;
            }
        }
        if let Some((connection, _)) = state.idle.pop() {
            return Ok(connection);
        }
        let first = FirstSignIn(Arc::default());
        for _ in 0..std::mem::take(&mut state.wanted) {
            let (pool, accepted) = (self.clone(), first.0.clone());
            let started = std::thread::Builder::new().spawn(move || pool.open_after_first(&accepted));
            state.opening += usize::from(started.is_ok());
        }
        drop(state);
        self.transport.connect().inspect(|_| _ = first.0.set(true))
    }

    /// A failure is dropped: the node that then connects by itself meets it too, and reports it.
    fn open_after_first(&self, accepted: &OnceLock<bool>) {
        let opened = catch_unwind(AssertUnwindSafe(|| self.transport.connect_after_first(&|| *accepted.wait())));
        let mut state = self.state.lock();
        state.idle.extend(opened.into_iter().flatten().map(|connection| (connection, Instant::now())));
        state.opening -= 1;
        self.changed.notify_all();
    }

    /// The connection must have no transaction, and nothing that a node's statements openly set.
    pub fn put_back(&self, mut connection: Box<dyn Connection>) {
        if connection.undo_side_effects().is_err() {
            return;
        }
        self.state.lock().idle.push((connection, Instant::now()));
        self.changed.notify_all();
    }

    /// Closes the idle connections, for what the transport can do only when it has none.
    pub fn emptied(&self) -> &dyn Transport {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.opening > 0);
        let idle = std::mem::take(&mut state.idle);
        drop(state);
        drop(idle);
        &*self.transport
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::Weak;

    use rabbet_transport::{Cancel, Fetch, Reply, TextRow, TransactionState};

    use super::*;

    /// For each connection that was closed, whether other threads could use the pool meanwhile.
    type Closings = Arc<Mutex<Vec<bool>>>;

    #[derive(Clone)]
    struct Watcher(Weak<Pool>, Closings);

    struct Watched(Watcher);

    impl Transport for Watcher {
        fn connect(&self) -> Result<Box<dyn Connection>> {
            Ok(Box::new(Watched(self.clone())))
        }
    }

    impl Drop for Watched {
        fn drop(&mut self) {
            let Watcher(pool, closings) = &self.0;
            closings.lock().extend(pool.upgrade().map(|pool| !pool.state.is_locked()));
        }
    }

    impl Connection for Watched {
        fn run(&mut self, _: &str, _: Fetch) -> Result<Reply> {
            unreachable!()
        }

        fn stream(&mut self, _: &str, _: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
            unreachable!()
        }

        fn transaction(&self) -> TransactionState {
            unreachable!()
        }

        fn reset(&mut self) -> Result<()> {
            unreachable!()
        }

        fn cancel_handle(&self) -> Arc<dyn Cancel> {
            unreachable!()
        }

        fn server(&self) -> &BTreeMap<String, String> {
            unreachable!()
        }
    }

    #[test]
    fn idle_connections_are_closed_outside_the_lock() {
        let closings = Closings::default();
        let pool = Arc::new_cyclic(|pool| Pool {
            transport: Box::new(Watcher(pool.clone(), closings.clone())),
            longest_idle: Duration::ZERO,
            state: Mutex::default(),
            changed: Condvar::new(),
        });
        pool.put_back(pool.take().unwrap());
        let fresh = pool.take().unwrap();
        assert_eq!(*closings.lock(), [true]);

        pool.put_back(fresh);
        pool.emptied();
        assert_eq!(*closings.lock(), [true, true]);
    }
}
