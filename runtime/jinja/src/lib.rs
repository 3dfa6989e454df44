//! Jinja2 templates with Python's values, on minijinja's parser and virtual machine.
//!
//! minijinja's own values and operators differ from Python's, often in silence. So a template is parsed by minijinja
//! ([`syntax`]), and compiled ([`compile`]) to instructions that leave each operation to this crate ([`machine`]).

mod args;
mod blocks;
mod builtins;
mod compile;
mod context;
mod datetime;
mod error;
mod limits;
mod machine;
mod macros;
mod memo;
mod memory;
mod modules;
mod purity;
mod scanned_signature;
mod static_calls;
mod syntax;
mod template;
mod types;
mod value;
mod written_call;

pub use self::args::Args;
pub use self::blocks::{Block, BlockKind, cut_blocks};
pub use self::context::{Context, Undefined};
pub use self::datetime::{Date, DateTime, Time, TimeDelta, Zone};
pub use self::error::{Error, Result};
pub use self::limits::STACK_SIZE;
pub use self::machine::{look_up_in_caller, on_template_line, template_line};
pub use self::macros::{MacroDef, Signature};
pub use self::memory::{Metered, unmetered};
pub use self::modules::modules;
pub use self::purity::{is_pure, is_volatile, note_impure, note_volatile, stray_volatile_reads};
pub use self::static_calls::{StaticCall, static_calls};
pub use self::syntax::literal_eval;
pub use self::template::{Template, evaluate, has_jinja};
pub use self::types::{Decimal, Dict, Generator, List, Set, Tuple};
pub use self::value::repr::quoted;
pub use self::value::{
    Iter, JsonStyle, Method, Object, Operator, Value, View, iterate, json_dumps, json_loads, sequence_index,
    sort_by_key,
};
pub use self::written_call::written_keywords;
