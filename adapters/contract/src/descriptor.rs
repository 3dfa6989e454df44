//! An adapter's static facts, which the host reads without starting WebAssembly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Capabilities, ColumnRules, Conformance, RelationRules, SeedRules, SeedTypes, Syntax};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Descriptor {
    /// The profile's `type`, and the prefix of the adapter's macros.
    pub name: String,
    /// Other `type`s of a built-in adapter. Under one, that is its name, and `name` its nearest parent.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The [`CONTRACT_VERSION`](crate::CONTRACT_VERSION) that the adapter was built against.
    pub contract: String,
    /// The adapter's own release, such as `1.2.0`. A built-in adapter has rabbet's.
    #[serde(default)]
    pub version: Option<String>,
    /// Where users find the adapter's releases, and report its faults.
    #[serde(default)]
    pub homepage: Option<String>,
    /// The earliest release of rabbet that the adapter works with.
    #[serde(default)]
    pub least_rabbet: Option<String>,
    /// Of a built-in adapter: whether an installed one may have its name, and is then used in its place.
    #[serde(default)]
    pub yields_to_installed: bool,
    /// The adapter that this one extends. It inherits that one's descriptor, macros and answers.
    #[serde(default)]
    pub parent: Option<String>,
    /// With a `parent`, the contract's functions that this adapter answers itself, such as `probe`. An entry can be
    /// narrowed to one kind of question, strategy or method: `metadata.columns`, `upsert.merge`.
    #[serde(default)]
    pub overrides: Vec<String>,
    /// Adapters whose macro prefixes `adapter.dispatch` tries next, nearest first.
    #[serde(default)]
    pub parents: Vec<String>,
    pub transport: String,
    /// The first of these that the profile asks for is used in place of `transport`.
    #[serde(default)]
    pub other_transports: Vec<OtherTransport>,
    #[serde(default)]
    pub odbc: crate::OdbcRules,
    #[serde(default)]
    pub http: crate::HttpRules,
    #[serde(default)]
    pub tested_on: Option<TestedOn>,
    #[serde(default)]
    pub syntax: Syntax,
    #[serde(default)]
    pub profile: Vec<ProfileField>,
    #[serde(default)]
    pub relations: RelationRules,
    #[serde(default)]
    pub columns: ColumnRules,
    #[serde(default)]
    pub seeds: SeedRules,
    #[serde(default)]
    pub seed_types: SeedTypes,
    /// What contracts call each type code that the transport reports. Codes with one name count as one type.
    #[serde(default)]
    pub type_codes: BTreeMap<u32, String>,
    /// Texts by which to know an error that only says that a relation is absent.
    #[serde(default)]
    pub absent_relation_errors: Vec<String>,
    /// Texts by which to know that a schema may not be listed. Its relations are then looked up one by one.
    #[serde(default)]
    pub unlistable_errors: Vec<String>,
    /// A regular expression that finds the place in an error's message. Its groups are `line`, which counts from 1,
    /// and either `column`, from 1, or `offset`, from 0.
    pub error_place: Option<String>,
    #[serde(default)]
    pub capabilities: Capabilities,
    #[serde(default)]
    pub conformance: Conformance,
    #[serde(default)]
    pub proof: crate::ProofRules,
    /// The `adapter.*` methods that the `methods` interface answers.
    #[serde(default)]
    pub methods: Vec<String>,
    /// The adapter's configs whose maps merge across levels, as `meta` does. Any other is replaced whole.
    #[serde(default)]
    pub merged_configs: Vec<String>,
    /// Project `flags:` that the adapter's macros read from `adapter.behavior`, with their defaults.
    #[serde(default)]
    pub behavior_flags: BTreeMap<String, bool>,
    #[serde(default)]
    pub unsupported: Unsupported,
}

/// Names that dbt's adapter for the warehouse has, and this one lacks. Using one is an error that says so.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Unsupported {
    /// Methods of `adapter`.
    pub adapter: Vec<String>,
    /// Members of a relation.
    pub relation: Vec<String>,
    /// Members of a column.
    pub column: Vec<String>,
    /// Keys of `target`. One that the profile does not set is none.
    pub target: Vec<String>,
    /// By materialization or incremental strategy, the macros that dbt's would call. A node fails if its project overrides one.
    pub overrides: BTreeMap<String, Vec<String>>,
    /// Other macros that dbt's adapter would call, such as to read the catalog. A project that overrides one is warned.
    pub helpers: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct OtherTransport {
    pub transport: String,
    /// A profile asks for it by setting any of these fields.
    pub when_set: Vec<String>,
}

/// What the adapter's SQL has been run on, for `rabbet debug` to say.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct TestedOn {
    /// Whether that was the warehouse's own engine, and not a stand-in.
    pub real_engine: bool,
    pub summary: String,
}

/// A Jinja file of an adapter's. `path` starts with `macros/`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct MacroFile {
    pub path: String,
    pub text: String,
}

/// A key of the adapter's outputs in `profiles.yml`. Jinja's `target` shows it unless it is secret.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ProfileField {
    pub name: String,
    pub aliases: Vec<String>,
    pub required: bool,
    pub default: Value,
    /// Another field that holds a file's path or URL. That file's name, up to its first dot, is the default.
    pub named_after_file: Option<String>,
    /// The transport's slot that the field fills. Without this, it fills the slot of its own name, if there is one.
    /// After a dot comes the key of one entry, in a slot that is a mapping: `odbc_options.Encrypt`.
    pub slot: Option<String>,
    /// Keeps the value out of `target`, logs and artifacts. A field that fills a secret slot is secret without this.
    pub secret: bool,
}
