//! Nodes that have a file of their own, and the steps that every node goes through.

mod annotations;
mod draft;
mod files;
mod header;
mod overloads;
mod python;

pub use draft::{Draft, Identity, Traces};
pub use files::{drafts_in, hook_drafts, set_code};
pub use header::grain_test;
pub use overloads::absorb_overloads;
