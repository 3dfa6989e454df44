//! dbt's Jinja context: the names that YAML values, nodes and macros can use, while parsing and while running.
//!
//! [`Globals`] holds what a whole invocation shares, and [`Runtime`] adds the manifest. A [`Context`] is a few
//! pointers to those, and makes each name's value only when a template asks for it.

mod adapter;
mod added_members;
mod base;
mod column;
mod config;
mod context;
mod docs;
mod exceptions;
mod globals;
mod library;
mod model;
mod naming;
mod node;
mod permissions;
mod project_flags;
mod query_comment;
mod references;
mod relation;
mod results;
mod run;
mod run_config;
mod runtime;
mod table;
mod target;
pub mod unsupported;
mod values;
mod yaml;

pub use adapter::AdapterMethods;
pub use base::vars::yaml_value;
pub use column::Column;
pub use context::{Context, Setting};
pub use docs::{Description, DocBlock, Docs};
pub use globals::{DispatchOrder, Globals, PackageFacts, ProjectFacts, TargetFacts};
pub use library::LibraryMacro;
pub use naming::NamePart;
pub use node::{node_value, resource_value};
pub use project_flags::ProjectFlags;
pub use rabbet_manifest::DBT_VERSION;
pub use references::{ConfigCall, NamedCall, Recorded, RefCall, SourceCall};
pub use relation::{CTE_PREFIX, Policy, PolicyChange, Relation, RelationKind};
pub use results::{AdapterResponse, StoredResult};
pub use run::{Batch, RunInfo, RunInput, TimeWindow};
pub use runtime::{NodeOptions, Runtime, UnitTestSetup};
pub use table::{CellType, Table, TableLayout};
pub use yaml::YamlRenderer;

pub type Json = serde_json::Value;
pub type JsonMap = serde_json::Map<String, Json>;
