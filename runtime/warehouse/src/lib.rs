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
mod describing;
mod errors;
mod exchange;
mod fields;
mod ledger;
mod listing;
mod load;
mod lookup;
mod machine_lock;
mod metadata;
mod methods;
mod names;
mod node_connection;
mod nullable_key;
mod pool;
mod probe;
mod proof;
mod protocols;
mod relations;
mod scratch;
mod seed_fit;
mod seeds;
mod session;
mod state_table;
mod survey;
mod target;
mod trust;
mod turn;
mod warehouse;

pub use describing::{Shape, StandIn, TypedColumn};
pub use fields::{is_secret_field, possible_slots};
pub use ledger::Ledger;
pub use load::Rows;
pub use machine_lock::MachineLock;
pub use methods::is_common_method;
pub use node_connection::QueryComment;
pub use protocols::protocol_named;
pub use session::{Execute, Session};
pub use state_table::StateTable;
pub use target::Profile;
pub use trust::check_trust;
pub use warehouse::{MacroFile, Warehouse};
