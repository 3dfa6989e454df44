//! Proves that building a node again would change nothing, for `--skip-unchanged` and `rabbet plan`.
//!
//! A record says: "these facts gave the table that has this token". Both halves are read inside the transaction that
//! builds the table, so a record never turns false. It only stops applying, and nothing has to delete it: not a failed
//! run, nor a run without the flag, nor another run at the same time.

mod catalog;
mod clock;
mod definition;
mod doubt;
mod functions;
mod name;
mod prover;
mod record;
mod sql;
mod tokens;
mod trace;
mod witness;

pub use name::Name;
pub use prover::{Decision, Prover, Work};
pub use tokens::Writing;
pub use witness::Witness;

fn digest(value: &impl serde::Serialize) -> String {
    let mut hex = rabbet_files::sha256_hex(&serde_json::to_vec(value).unwrap_or_default());
    hex.truncate(32);
    hex
}
