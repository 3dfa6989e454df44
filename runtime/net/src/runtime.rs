//! The one async runtime. It starts with the first request, so a run that makes none has no thread for it.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

use crate::{Error, Result};

/// They only move bytes. Each answer is read by the thread that asked for it.
const THREADS: usize = 2;

static RUNTIME: LazyLock<Result<Runtime>> = LazyLock::new(|| {
    let built = Builder::new_multi_thread().worker_threads(THREADS).thread_name("Network").enable_all().build();
    built.map_err(|error| Error::config(format!("the threads for the network cannot be started: {error}")))
});

pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    Ok(RUNTIME.as_ref().map_err(Error::clone)?.block_on(work))
}
