//! Carries an event through `tracing` as a typed value.
//!
//! `dyn Error` is the only field that a subscriber can turn back into its own type, so a [`Record`] poses as one. It
//! formats as a fixed text: a subscriber that does not know the type, and so would not mask it, sees none of it.

use std::cell::RefCell;
use std::error::Error;
use std::fmt;
use std::rc::Rc;

use tracing::field::{Field, Visit};

use super::{Event, Level, NodeInfo};

pub const TRACING_TARGET: &str = "rabbet";

thread_local! {
    static CURRENT_NODE: RefCell<Option<Rc<NodeInfo>>> = const { RefCell::new(None) };
}

/// While it lives, this thread's events carry the node. Enter another when the node's stage changes.
pub struct NodeScope {
    outer: Option<Rc<NodeInfo>>,
}

impl NodeScope {
    #[must_use]
    pub fn enter(node: NodeInfo) -> Self {
        Self { outer: CURRENT_NODE.replace(Some(Rc::new(node))) }
    }
}

impl Drop for NodeScope {
    fn drop(&mut self) {
        CURRENT_NODE.set(self.outer.take());
    }
}

/// An event, and the node that its thread was working on.
pub struct Record {
    pub event: Event,
    pub node: Option<Rc<NodeInfo>>,
}

impl Record {
    pub(super) fn new(event: Event) -> Self {
        Self { event, node: CURRENT_NODE.with_borrow(Clone::clone) }
    }

    pub(super) fn send(&self) {
        let record: &(dyn Error + 'static) = self;
        match self.event.level() {
            Level::Debug => tracing::debug!(target: TRACING_TARGET, record),
            Level::Info => tracing::info!(target: TRACING_TARGET, record),
            Level::Warn => tracing::warn!(target: TRACING_TARGET, record),
            Level::Error => tracing::error!(target: TRACING_TARGET, record),
        }
    }

    /// For a subscriber: calls `handle` with the record, if the event carries one.
    pub fn receive(event: &tracing::Event, handle: impl FnMut(&Self)) {
        event.record(&mut Receiver(handle));
    }
}

struct Receiver<F>(F);

impl<F: FnMut(&Record)> Visit for Receiver<F> {
    fn record_error(&mut self, _: &Field, value: &(dyn Error + 'static)) {
        if let Some(record) = value.downcast_ref() {
            (self.0)(record);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an event of rabbet's")
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Record {}
