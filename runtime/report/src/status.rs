//! How a node ended and when, in the words of dbt's logs and artifacts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Success,
    Error,
    Skipped,
    #[serde(rename = "partial success")]
    PartialSuccess,
    #[serde(rename = "no-op")]
    NoOp,
    Pass,
    Fail,
    Warn,
    /// A source whose freshness could not be read.
    #[serde(rename = "runtime error")]
    RuntimeError,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Error => "error",
            Self::Skipped => "skipped",
            Self::PartialSuccess => "partial success",
            Self::NoOp => "no-op",
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::RuntimeError => "runtime error",
        }
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Error | Self::Fail | Self::PartialSuccess | Self::RuntimeError)
    }
}

/// A time as artifacts and logs write it: UTC, to the microsecond.
#[derive(Clone, Copy, Debug)]
pub struct Moment(pub Timestamp);

impl Moment {
    pub fn now() -> Self {
        Self(Timestamp::now())
    }

    pub fn seconds_until(self, later: Self) -> f64 {
        later.0.duration_since(self.0).as_secs_f64().max(0.0)
    }

    pub fn seconds_ago(self) -> f64 {
        self.seconds_until(Self::now())
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.6}", self.0)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.to_string())
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    pub name: &'static str,
    pub started_at: Moment,
    pub completed_at: Moment,
}
