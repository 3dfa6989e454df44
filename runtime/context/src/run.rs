//! The facts of one invocation, which every kind of context can see.

use jiff::Timestamp;
use rabbet_files::yaml;

use crate::JsonMap;

/// What the command line and the clock say.
#[derive(Clone, Debug, Default)]
pub struct RunInfo {
    pub invocation_id: String,
    pub started_at: Timestamp,
    pub cli_vars: yaml::Node,
    /// Jinja's `flags`, by upper-case name.
    pub flags: JsonMap,
    /// Jinja's `invocation_args_dict`.
    pub args: JsonMap,
    pub is_clone: bool,
    pub no_print: bool,
    pub store_failures: bool,
    /// Whether refs and sources give no rows.
    pub empty: bool,
    pub sample: Option<TimeWindow>,
    pub defer: bool,
    pub favor_state: bool,
    /// A larger seed has no checksum. None for no limit.
    pub most_hashed_seed_bytes: Option<u64>,
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeWindow {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl TimeWindow {
    pub(crate) fn within(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }
}

/// One batch of a microbatch model.
#[derive(Clone, Debug)]
pub struct Batch {
    pub id: String,
    pub window: TimeWindow,
}
