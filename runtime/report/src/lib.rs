//! What rabbet tells its user: events, diagnostics, and the masking of secrets in both.

mod diagnostic;
mod event;
mod location;
mod secrets;
mod warning;

pub use diagnostic::{Diagnostic, Heading, MacroFrame, Result, nearest};
pub use event::{Event, Level, NodeScope, TRACING_TARGET, debug, info};
pub use location::{Location, SqlPlace};
pub use secrets::{
    MASK, SECRET_PREFIX, SecretVariable, mask_secrets, mask_secrets_within, register_name, register_secret,
    register_secret_variable, secret_variables,
};
pub use warning::{WarningPolicy, WarningSet, warn_or_error};
