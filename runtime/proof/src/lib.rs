//! Proves that building a node again would change nothing, for `--skip-unchanged` and `rabbet plan`.
//!
//! A record says: "these facts gave the table that has this token". Both halves are read inside the transaction that
//! builds the table, or else the facts before the build and the token after it. So a record never turns false. It only
//! stops applying, and nothing has to delete it: not a failed run, nor a run without the flag, nor another run.

mod catalog;
mod clock;
mod commits;
mod cost;
mod decision;
mod definition;
mod demand;
mod doubt;
mod evidence;
mod functions;
mod holding;
mod hooks;
mod inputs;
mod name;
mod observer;
mod pages;
mod prover;
mod record;
mod reuse;
mod scan;
mod settling;
mod stamps;
mod survey;
mod tokens;
mod trace;
mod witness;

pub use cost::Cost;
pub use decision::{Decision, Prepared, Skip, Work};
pub use name::Name;
pub use prover::{Prover, Terms};
pub use reuse::Origin;
pub use tokens::WriteGuard;
pub use witness::{Conclusion, Witness};

fn digest(value: &impl serde::Serialize) -> String {
    let mut hex = rabbet_files::sha256_hex(&serde_json::to_vec(value).unwrap_or_default());
    hex.truncate(32);
    hex
}

fn millis(time: std::time::Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
