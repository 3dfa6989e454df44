//! A parsed project, as dbt's `manifest.json` (v12) describes it. It reads and writes that file.
//!
//! Each resource's `Serialize` gives dbt's field names and defaults, for the artifact and for Jinja alike.

mod artifact;
mod columns;
mod config;
mod config_defaults;
mod descriptive;
mod extract;
mod lookup;
mod manifest;
mod node;
mod node_read;
mod node_write;
mod nodes;
mod outline;
mod parts;
mod resource;
mod saved;
mod source;
mod spellings;
mod unit_test;
mod write;

pub use artifact::{MANIFEST_SCHEMA, Metadata};
pub use columns::{Column, ColumnConfig, Columns, Constraint, ConstraintKind, Contract};
pub use config::{BatchSize, Config, ConfigError, ConfigFields, ContractConfig, Hook, Severity, is_true};
pub use config_defaults::ConfigKind;
pub use descriptive::{
    Doc, Exposure, ExposureType, Group, Macro, MacroArgument, MacroDependsOn, Maturity, Owner, SemanticResource,
};
pub use extract::{EXTRACT_STATE_TABLE, Extract, OriginTable, Refresh};
pub use manifest::{Disabled, Edges, Manifest};
pub use node::{
    CustomGranularity, EarlierForm, Function, FunctionArgument, FunctionOverload, FunctionReturns, GenericTest,
    HeaderDoubt, Model, Node, NodeKind, TestMetadata, TimeSpine,
};
pub use node_write::{Compiled, CompiledNode, InjectedCte};
pub use nodes::Nodes;
pub use outline::{Outline, Place, Words};
pub use parts::{Access, Checksum, DependsOn, Docs, Language, Quoting, RefArgs, Version, or_default};
pub use resource::{Resource, ResourceType};
pub use saved::Contents;
pub use source::{Freshness, Period, Source, Threshold};
pub use spellings::Spellings;
pub use unit_test::{Fixture, FixtureFormat, FixtureRows, UnitTest, UnitTestInput, UnitTestOverrides, VersionFilter};
pub use write::Layout;

/// The dbt-core release that rabbet follows.
pub const DBT_VERSION: &str = "1.12.8";

/// Users' data with its keys in order.
pub type Map = serde_json::Map<String, Value>;
pub use serde_json::Value;
