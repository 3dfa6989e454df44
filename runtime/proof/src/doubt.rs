//! Why there is no proof. Whatever goes wrong while proving is a doubt and no error: the node then runs.

use std::fmt::Display;

use rabbet_report::Diagnostic;

use crate::Name;

/// A clause for the log, such as "it has hooks".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt(pub String);

pub type Proof<T> = Result<T, Doubt>;

pub fn doubt<T>(reason: impl Into<String>) -> Proof<T> {
    Err(Doubt(reason.into()))
}

/// `reason` is that of a token.
pub fn unprovable<T>(name: &Name, reason: &str) -> Proof<T> {
    doubt(format!("nothing proves {name} unchanged: {reason}"))
}

pub fn no_record(subject: impl Display, reason: &str) {
    rabbet_report::debug(format!("The build of {subject} proves nothing: {reason}"));
}

impl From<Diagnostic> for Doubt {
    fn from(error: Diagnostic) -> Self {
        Self(format!("a check failed ({})", error.message.lines().next().unwrap_or_default()))
    }
}

impl From<rabbet_sql::Error> for Doubt {
    fn from(error: rabbet_sql::Error) -> Self {
        Self(error.to_string())
    }
}
