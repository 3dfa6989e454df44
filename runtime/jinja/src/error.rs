//! What unwinds a render: a failure, or the value of a `return`.

use std::fmt;

use rabbet_report::{Diagnostic, Location, MacroFrame};

use crate::Value;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Leaves the function with a new [`Error`].
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::Error::new(format!($($message)*))) };
}
pub(crate) use fail;

/// A failure or a `return` on its way out of a template. It converts to and from [`Diagnostic`].
#[derive(Debug)]
pub struct Error(Box<Cause>);

#[derive(Debug)]
enum Cause {
    Return(Value),
    Failure(Failure),
}

#[derive(Debug)]
struct Failure {
    diagnostic: Diagnostic,
    /// A mistake in the template is shown at the innermost line. A host's diagnostic, such as a database error, is
    /// shown at the outermost, since the macros between are not at fault.
    blames_template: bool,
    /// The place in the macro or template that is now unwinding.
    passing: Option<Location>,
}

impl Error {
    /// For a member that dbt's object has, and rabbet's lacks.
    pub fn unsupported(owner: &str, member: &str) -> Self {
        Self::new(format!("`{owner}.{member}` is not supported: dbt-core has it, and rabbet does not"))
    }

    /// A mistake in a template. Its place and the chain of macros are added as it unwinds.
    pub fn new(message: impl Into<String>) -> Self {
        Self::failure(Diagnostic::compilation(message), true)
    }

    /// Ends the nearest running macro with this value.
    pub fn returning(value: Value) -> Self {
        Self(Box::new(Cause::Return(value)))
    }

    fn failure(diagnostic: Diagnostic, blames_template: bool) -> Self {
        Self(Box::new(Cause::Failure(Failure { diagnostic, blames_template, passing: None })))
    }

    pub(crate) fn passing(mut self, place: impl FnOnce() -> Location) -> Self {
        if let Cause::Failure(failure) = &mut *self.0 {
            let place = failure.passing.get_or_insert_with(place);
            if failure.blames_template && failure.diagnostic.at.is_none() {
                failure.diagnostic.at = Some(place.clone());
            }
        }
        self
    }

    /// A `call` body belongs to the template around it, so it adds no frame.
    pub(crate) fn leaving_body(mut self) -> Self {
        if let Cause::Failure(failure) = &mut *self.0 {
            failure.passing = None;
        }
        self
    }

    /// Catches a `return`, or adds the macro to a failure's chain.
    pub(crate) fn leaving_macro(mut self, name: &str) -> Result<Value> {
        match &mut *self.0 {
            Cause::Return(value) => return Ok(std::mem::take(value)),
            Cause::Failure(Failure { diagnostic, passing, .. }) => {
                let frame = passing.take().map(|at| MacroFrame { name: name.to_owned(), at });
                // Endless recursion would list the same frames many times over.
                let frame = frame.filter(|frame| !diagnostic.calls.contains(frame));
                diagnostic.calls.extend(frame);
            }
        }
        Err(self)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::failure(diagnostic, false)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        match *error.0 {
            Cause::Return(_) => Self::compilation("`return` was called outside a macro"),
            Cause::Failure(Failure { diagnostic, passing: None, .. }) => diagnostic,
            Cause::Failure(Failure { mut diagnostic, passing: Some(place), blames_template }) => {
                if blames_template && !diagnostic.calls.is_empty() {
                    diagnostic.message.push_str(&format!("\nreached from {place}"));
                }
                diagnostic.at(place)
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Cause::Return(value) => write!(f, "return({value:?})"),
            Cause::Failure(failure) => f.write_str(&failure.diagnostic.message),
        }
    }
}

impl std::error::Error for Error {}
