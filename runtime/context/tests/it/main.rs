//! The context, tested through rendered templates.
#![allow(clippy::disallowed_methods, reason = "tests take their settings from variables")]

mod macros;
mod parsing;
mod reshaping;
mod running;
mod support;
mod values;
mod yaml;
