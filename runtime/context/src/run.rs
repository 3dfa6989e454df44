//! The facts of one invocation, which every kind of context can see.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::RwLock;
use rabbet_files::yaml;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Json, JsonMap};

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
    /// What has been read so far.
    pub inputs_read: Arc<RwLock<BTreeSet<RunInput>>>,
}

/// Something of the command line or the environment that parsing can read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RunInput {
    EnvVar(String),
    Flag(String),
    Arguments,
    TimeZone,
}

impl RunInfo {
    pub fn note(&self, input: RunInput) {
        if !self.inputs_read.read().contains(&input) {
            self.inputs_read.write().insert(input);
        }
    }

    pub(crate) fn read_args(&self) -> &JsonMap {
        self.note(RunInput::Arguments);
        &self.args
    }

    pub fn value_of(&self, input: &RunInput) -> Json {
        match input {
            RunInput::EnvVar(name) => json!(rabbet_report::environment().get(name)),
            RunInput::Flag(name) => json!(self.flags.get(name)),
            RunInput::Arguments => json!([self.args, self.flags]),
            RunInput::TimeZone => {
                let zone = jiff::tz::TimeZone::system();
                json!([zone.iana_name(), zone.to_offset(self.started_at).to_string()])
            }
        }
    }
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
