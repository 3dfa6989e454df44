//! Joins an adapter to a transport: sessions, the relation cache, and Jinja's `adapter` object.
//!
//! Nothing here knows a dialect. SQL comes from the adapter or from macros, and goes to the transport.

mod batch;
mod cache;
mod cancel;
mod cells;
mod changes;
mod columns;
mod constraints;
mod copying;
mod errors;
mod fields;
mod inserts;
mod link;
mod listing;
mod machine_lock;
mod methods;
mod names;
mod nullable_key;
mod pool;
mod probe;
mod proof;
mod relations;
mod scratch;
mod script;
mod seed_fit;
mod seeds;
mod session;
mod session_state;
mod state_table;
mod target;
mod trust;
mod turn;
mod uploads;
mod warehouse;

pub use copying::Rows;
pub use fields::is_secret_field;
pub use link::QueryComment;
pub use machine_lock::MachineLock;
pub use session::{Execute, Session};
pub use state_table::StateTable;
pub use target::Profile;
pub use trust::check_trust;
pub use warehouse::{MacroFile, Warehouse};
