//! Threads that can render Jinja, and a limit on how many work at once.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{Builder, Scope, ScopedJoinHandle};

use parking_lot::{Condvar, Mutex};
use rabbet_report::{Diagnostic, Result};

pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: String,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>> {
    let started = Builder::new().name(name).stack_size(rabbet_jinja::STACK_SIZE).spawn_scoped(scope, work);
    started.map_err(|error| Diagnostic::runtime(format!("a thread cannot be started: {error}")).hint("lower --threads"))
}

pub fn panic_as_error(panic: Box<dyn Any + Send>) -> Diagnostic {
    if let Some(error) = panic.downcast_ref::<Diagnostic>() {
        return error.clone();
    }
    let cause = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    Diagnostic::runtime(format!("internal error: {}", cause.unwrap_or("no cause was given")))
        .hint("this is a fault in rabbet, not in the project; please report it, with the end of `logs/dbt.log`")
}

/// Runs the work, and turns a panic in it into its error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(panic_as_error(panic)))
}

/// `--threads` places, shared by nodes and by the batches of microbatch models.
pub struct Slots {
    free: Mutex<usize>,
    freed: Condvar,
}

pub struct Slot<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    pub fn take(&self) -> Slot<'_> {
        let mut free = self.free.lock();
        self.freed.wait_while(&mut free, |free| *free == 0);
        *free -= 1;
        Slot(self)
    }

    pub fn try_take(&self) -> Option<Slot<'_>> {
        let mut free = self.free.lock();
        *free = free.checked_sub(1)?;
        Some(Slot(self))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *self.0.free.lock() += 1;
        self.0.freed.notify_one();
    }
}

/// Jinja needs more stack than the process's first thread has.
pub fn on_main_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        spawn(scope, "MainThread".into(), work)?.join().unwrap_or_else(|panic| Err(panic_as_error(panic)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_frees_its_slot() {
        let slots = Slots::new(1);
        let outcome: Result<()> = guarded(|| {
            let _slot = slots.take();
            assert!(slots.try_take().is_none());
            panic!("row {} is odd", 3)
        });
        assert_eq!(outcome.unwrap_err().message, "internal error: row 3 is odd");
        assert!(slots.try_take().is_some());
    }
}
