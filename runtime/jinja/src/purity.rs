//! Notes, on each thread, when a template meets something that its result cannot be reused after.
//!
//! *Impure* is whatever has an effect, or differs between the nodes of one run: `ref`, `this`, a query.
//! *Volatile* is whatever differs between two runs with the same settings: the machine's clock, chance, the run's id.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

thread_local! {
    static IMPURITIES: Cell<u64> = const { Cell::new(0) };
    /// None outside [`is_volatile`].
    static VOLATILE: Cell<Option<bool>> = const { Cell::new(None) };
}

static STRAY_VOLATILE_READS: AtomicUsize = AtomicUsize::new(0);

pub fn note_impure() {
    IMPURITIES.set(IMPURITIES.get().wrapping_add(1));
}

pub fn note_volatile() {
    note_impure();
    match VOLATILE.get() {
        Some(_) => VOLATILE.set(Some(true)),
        None => drop(STRAY_VOLATILE_READS.fetch_add(1, SeqCst)),
    }
}

/// Does the work, and says whether it met nothing impure.
pub fn is_pure<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let before = IMPURITIES.get();
    let result = work();
    (result, IMPURITIES.get() == before)
}

/// Does the work, and says whether it met something volatile. The caller answers for that from then on.
pub fn is_volatile<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let outer = VOLATILE.replace(Some(false));
    let result = work();
    (result, VOLATILE.replace(outer) == Some(true))
}

/// How often any thread has met something volatile outside [`is_volatile`].
pub fn stray_volatile_reads() -> usize {
    STRAY_VOLATILE_READS.load(SeqCst)
}
