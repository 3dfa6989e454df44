//! YAML as dbt reads and writes it: libyaml's syntax with PyYAML's version 1.1 types.

mod compose;
mod dump;
mod scalar;
mod time;
mod tree;

pub use compose::{Document, MAX_DEPTH, parse, parse_document, read};
pub use dump::dump;
pub use time::{Date, Timestamp};
pub use tree::{Node, Yaml};
