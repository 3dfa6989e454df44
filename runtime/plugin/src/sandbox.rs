//! The limits that an adapter runs under, and the engine that enforces them.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use wasmtime::{Config, Engine, ResourceLimiter, Store};

const TICK: Duration = Duration::from_millis(50);
const MAX_TABLE_ENTRIES: usize = 100_000;
/// Of core instances, tables and memories, each.
const MAX_PARTS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For all of an instance's memories together.
    pub memory_bytes: usize,
    /// For one call.
    pub time: Duration,
    pub reply_bytes: usize,
}

impl Limits {
    /// A page of rows passes through whole, and is held as an answer, as rows and as a reply.
    pub fn for_exchange() -> Self {
        Self { memory_bytes: 1 << 30, reply_bytes: 256 << 20, ..Self::default() }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 256 << 20, time: Duration::from_secs(10), reply_bytes: 32 << 20 }
    }
}

pub fn engine() -> Result<&'static Engine, &'static str> {
    static ENGINE: LazyLock<Result<Engine, String>> = LazyLock::new(|| start().map_err(|error| format!("{error:#}")));
    ENGINE.as_ref().map_err(String::as_str)
}

fn start() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    // By default each instance reserves over 4 GiB of addresses, which fails under `ulimit -v`.
    config.memory_reservation(16 << 20).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10);
    // Copy-on-write puts an adapter's data in a file, which fails under `ulimit -f`. The data is small enough to copy.
    config.memory_init_cow(false);
    config.epoch_interruption(true).generate_address_map(false);
    // It leads to the memory of an adapter that has crashed, where its last words are.
    config.coredump_on_trap(true);
    let engine = Engine::new(&config)?;
    let clock = engine.clone();
    thread::Builder::new().name("adapter clock".into()).spawn(move || {
        loop {
            thread::sleep(TICK);
            clock.increment_epoch();
        }
    })?;
    Ok(engine)
}

/// Waits for the compiler no longer than `limit`. Nothing can stop it, so its thread then runs on until the process ends.
pub fn within<T: Send + 'static>(limit: Duration, compile: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    let (sender, receiver) = mpsc::channel();
    let compiler = thread::Builder::new().name("adapter compiler".into()).spawn(move || drop(sender.send(compile())));
    compiler.map_err(|error| format!("no thread can be started ({error})"))?;
    receiver.recv_timeout(limit).map_err(|error| match error {
        RecvTimeoutError::Timeout => format!("it passed the time limit of {limit:?}"),
        RecvTimeoutError::Disconnected => "it crashed the compiler".to_owned(),
    })
}

pub fn new_store(engine: &Engine, limits: Limits) -> Store<Budget> {
    let mut store = Store::new(engine, Budget { memory_left: limits.memory_bytes, is_exceeded: false });
    store.limiter(|budget| budget);
    store
}

pub fn start_clock(store: &mut Store<Budget>, limits: Limits) {
    store.set_epoch_deadline(limits.time.div_duration_f64(TICK) as u64 + 1);
}

/// What an instance may still allocate.
pub struct Budget {
    memory_left: usize,
    pub is_exceeded: bool,
}

impl Budget {
    fn allow(&mut self, fits: bool) -> wasmtime::Result<bool> {
        self.is_exceeded |= !fits;
        if fits { Ok(true) } else { Err(wasmtime::Error::msg("out of memory")) }
    }
}

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let left = self.memory_left.checked_sub(desired.saturating_sub(current));
        self.memory_left = left.unwrap_or(0);
        self.allow(left.is_some())
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.allow(desired <= MAX_TABLE_ENTRIES)
    }

    fn instances(&self) -> usize {
        MAX_PARTS
    }

    fn tables(&self) -> usize {
        MAX_PARTS
    }

    fn memories(&self) -> usize {
        MAX_PARTS
    }
}
