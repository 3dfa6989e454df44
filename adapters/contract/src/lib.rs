//! The types that rabbet and its adapters share. They cross the WebAssembly boundary as JSON (`wit/adapter.wit`).
//!
//! A field that is added later must have a default, so that older adapters and hosts still understand each other.

mod capabilities;
mod changes;
mod columns;
mod copying;
mod descriptor;
mod exchange;
mod incremental;
mod loading;
mod locking;
mod metadata;
mod odbc;
mod plan;
mod proof;
mod relations;
pub mod rows;
mod seeds;
mod services;
mod strategy;
mod survey;
mod syntax;

pub use capabilities::*;
pub use changes::*;
pub use columns::*;
pub use copying::*;
pub use descriptor::*;
pub use exchange::*;
pub use incremental::*;
pub use loading::*;
pub use locking::*;
pub use metadata::*;
pub use odbc::*;
pub use plan::*;
pub use proof::*;
pub use relations::*;
pub use seeds::*;
pub use services::*;
pub use strategy::*;
pub use survey::*;
pub use syntax::*;

/// The version of the WIT package.
pub const CONTRACT_VERSION: &str = "0.1.0";
/// The custom section that holds a [`Descriptor`].
pub const DESCRIPTOR_SECTION: &str = "rabbet:descriptor";
/// The custom section that holds a list of [`MacroFile`].
pub const MACROS_SECTION: &str = "rabbet:macros";
/// An adapter that crashes can leave its last words in its memory: these two texts, the words, and a zero byte.
pub const LAST_WORDS_MARK: [&str; 2] = ["\0rabbet:last", "-words:"];
