//! Receives `rabbet_report`'s events from `tracing`. Other crates' events, whose secrets are not masked, are dropped.

use rabbet_report::{Record, TRACING_TARGET};
use tracing::{Event, Level, Metadata, Subscriber, span};

use super::Logger;

impl Subscriber for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event()
            && metadata.target() == TRACING_TARGET
            && (*metadata.level() != Level::DEBUG || self.wants_debug())
    }

    fn event(&self, event: &Event) {
        Record::receive(event, |record| self.write(record));
    }

    fn new_span(&self, _: &span::Attributes) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}
