//! What rabbet tells its user: events and diagnostics. The environment is here too, as its secrets must reach neither.

mod credentials;
mod diagnostic;
mod environment;
mod event;
mod location;
mod secrets;
mod source_map;
mod status;
mod style;
mod warning;

pub use credentials::without_credentials;
pub use diagnostic::{Diagnostic, Heading, MacroFrame, Result, nearest};
pub use environment::{Environment, SECRET_PREFIX, environment};
pub use event::{
    Event, Group, Level, NodeInfo, NodeRelation, NodeScope, NodeStage, NodeType, PlanAction, Position, Preview,
    PreviewContent, Record, RunResult, StepResult, TRACING_TARGET, Totals, debug, info, warn,
};
pub use location::{Location, SqlPlace};
pub use secrets::{
    MASK, SecretVariable, mask_secrets, mask_secrets_within, register_name, register_secret, register_secret_variable,
    secret_variables,
};
pub use source_map::{Origin, Piece, SourceMap};
pub use status::{Moment, Status, Timing};
pub use style::{Colour, Style, counted};
pub use warning::{Warning, WarningPolicy, WarningSet, warn_or_error};
