//! Keeps connections between nodes, and opens those that the threads will need beside the first.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rabbet_transport::{Connection, Result, Transport};

/// Servers and firewalls drop idle connections, and a statement sent on a dead one could not safely be sent again.
const LONGEST_IDLE: Duration = Duration::from_secs(20);

pub(crate) struct Pool {
    transport: Box<dyn Transport>,
    stock: Mutex<Stock>,
    changed: Condvar,
}

#[derive(Default)]
struct Stock {
    idle: Vec<(Box<dyn Connection>, Instant)>,
    /// How many more to open beside the next.
    wanted: usize,
    /// Those on their way. Waiting for them keeps the connections from outnumbering the threads.
    opening: usize,
}

/// Tells the sign-ins behind the first how it went, even if it panics.
struct FirstSignIn(Arc<OnceLock<bool>>);

impl Drop for FirstSignIn {
    fn drop(&mut self) {
        self.0.get_or_init(|| false);
    }
}

impl Pool {
    pub fn new(transport: Box<dyn Transport>) -> Arc<Self> {
        Arc::new(Self { transport, stock: Mutex::default(), changed: Condvar::new() })
    }

    pub fn expect(&self, connections: usize) {
        self.stock.lock().wanted = connections.saturating_sub(1);
    }

    pub fn take(self: &Arc<Self>) -> Result<Box<dyn Connection>> {
        let mut stock = self.stock.lock();
        self.changed.wait_while(&mut stock, |stock| {
            stock.idle.retain(|(_, since)| since.elapsed() < LONGEST_IDLE);
            stock.idle.is_empty() && stock.opening > 0
        });
        if let Some((connection, _)) = stock.idle.pop() {
            return Ok(connection);
        }
        let first = FirstSignIn(Arc::default());
        for _ in 0..std::mem::take(&mut stock.wanted) {
            let (pool, accepted) = (self.clone(), first.0.clone());
            let started = std::thread::Builder::new().spawn(move || pool.open_behind(&accepted));
            stock.opening += usize::from(started.is_ok());
        }
        drop(stock);
        self.transport.connect().inspect(|_| _ = first.0.set(true))
    }

    /// A failure is dropped: the node that then connects by itself meets it too, and reports it.
    fn open_behind(&self, accepted: &OnceLock<bool>) {
        let opened = catch_unwind(AssertUnwindSafe(|| self.transport.connect_behind(&|| *accepted.wait())));
        let mut stock = self.stock.lock();
        stock.idle.extend(opened.into_iter().flatten().map(|connection| (connection, Instant::now())));
        stock.opening -= 1;
        self.changed.notify_all();
    }

    /// The connection must have no transaction, and nothing that a node's statements openly set.
    pub fn put_back(&self, mut connection: Box<dyn Connection>) {
        if connection.undo_side_effects().is_err() {
            return;
        }
        self.stock.lock().idle.push((connection, Instant::now()));
        self.changed.notify_all();
    }

    pub fn close(&self) -> Result<()> {
        let mut stock = self.stock.lock();
        self.changed.wait_while(&mut stock, |stock| stock.opening > 0);
        stock.idle.clear();
        self.transport.close()
    }
}
