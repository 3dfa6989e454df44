//! Turns nodes and their results into the events of a run.

mod node_info;
mod progress;
mod summary;

pub use node_info::{enter_finished, enter_stage};
pub use progress::NodeLog;
use rabbet_report::Event;
pub use summary::Summary;

/// Part of the command's answer, printed bare and under `--quiet` too.
pub fn print(text: impl Into<String>) {
    Event::Print { text: text.into() }.emit();
}

pub fn blank_line() {
    Event::BlankLine.emit();
}
