//! Write a rabbet adapter: implement [`Dialect`], stating only what differs from standard SQL, and [`export!`] it.
//!
//! Each function is pure, so a plain `cargo test` can call it.
//!
//! ```
//! use rabbet_sdk::{Batch, Column, Dialect, Fault, Key, Plan, Relation, Strategy, upsert};
//!
//! struct Tiny;
//!
//! impl Dialect for Tiny {
//!     /// Here `delete` takes no alias.
//!     fn delete_insert(batch: &Batch) -> Result<Plan, Fault> {
//!         Ok(Plan::of([upsert::delete_by_key(batch, None), upsert::append(batch)]))
//!     }
//! }
//!
//! rabbet_sdk::export!(Tiny);
//!
//! let named = |sql: &str| Relation { sql: sql.into(), ..Relation::default() };
//! let batch = Batch {
//!     strategy: Strategy::DeleteInsert,
//!     target: named("orders"),
//!     staged: named("fresh"),
//!     columns: vec![Column { sql: "id".into(), ..Column::default() }],
//!     key: Key::Text("id".into()),
//!     ..Batch::default()
//! };
//! let plan = Tiny::upsert(&batch).unwrap();
//! assert!(plan.statements[0].contains("delete from orders\nwhere"));
//! ```
//!
//! | Module | Helps with |
//! |---|---|
//! | [`sql`] | Quoting text and names, and joining lists |
//! | [`upsert`] | The statements that apply a [`Batch`] |
//! | [`metadata`] | Queries on `information_schema` |
//! | [`types`] | Type names, both ways |
//! | [`widening`] | A type that holds the values of two |
//! | [`changes`] | Change tokens |
//! | [`survey`] | Proof without transactions |
//! | [`rows`] | Reading a query's rows into structs |
//! | [`log!`] | Writing to `dbt.log` |

pub mod changes;
mod dialect;
#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub mod guest;
#[doc(hidden)]
pub mod log;
pub mod metadata;
pub mod sql;
pub mod survey;
pub mod types;
pub mod upsert;
pub mod widening;

pub use dialect::Dialect;
pub use rabbet_contract::*;
pub use serde_json;

/// Makes a [`Dialect`] the component's exports. On other targets it only checks the type, so that tests run natively.
#[macro_export]
macro_rules! export {
    ($dialect:ty) => {
        #[cfg(target_family = "wasm")]
        type RabbetExports = $crate::guest::Exports<$dialect>;
        #[cfg(target_family = "wasm")]
        $crate::guest::export_component!(RabbetExports with_types_in $crate::guest);

        const _: fn(&$crate::Metadata) -> Option<String> = <$dialect as $crate::Dialect>::metadata;
    };
}
