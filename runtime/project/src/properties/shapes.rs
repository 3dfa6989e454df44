//! What a property file may say about a node. Unknown keys are passed over, and an empty key is an absent one.

use rabbet_manifest::{
    Constraint, FunctionArgument, FunctionOverload, FunctionReturns, MacroArgument, Map, TimeSpine, Value, Version,
    or_default,
};
use rabbet_report::{Diagnostic, Result};
use serde::Deserialize;

use crate::semantic::{ColumnPart, ModelSemantics};
use crate::yaml_file::one_or_many;

/// An entry under `models`, `seeds`, `snapshots`, `analyses`, `functions` or `data_tests`.
#[derive(Deserialize)]
pub struct NodeProperties {
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default, deserialize_with = "or_default")]
    pub config: Map,
    /// `config` with its Jinja as written, where the project's flags ask for it.
    #[serde(skip)]
    pub unrendered_config: Option<Map>,
    #[serde(default, deserialize_with = "or_default")]
    pub columns: Vec<ColumnProperties>,
    pub tests: Option<Vec<Value>>,
    pub data_tests: Option<Vec<Value>>,
    pub quote_columns: Option<bool>,
    #[serde(default, deserialize_with = "or_default")]
    pub constraints: Vec<Constraint>,
    pub latest_version: Option<Version>,
    #[serde(default, deserialize_with = "or_default")]
    pub versions: Vec<VersionProperties>,
    pub deprecation_date: Option<String>,
    pub time_spine: Option<TimeSpine>,
    /// What a YAML snapshot reads.
    pub relation: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub arguments: Vec<FunctionArgument>,
    pub returns: Option<FunctionReturns>,
    #[serde(default, deserialize_with = "or_default")]
    pub overloads: Vec<FunctionOverload>,
    /// Set if the entry makes its model a semantic model.
    #[serde(skip)]
    pub semantics: Option<Box<ModelSemantics>>,
}

#[derive(Clone, Deserialize)]
pub struct ColumnProperties {
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    pub data_type: Option<String>,
    pub quote: Option<bool>,
    pub granularity: Option<String>,
    pub dimension: Option<ColumnPart>,
    pub entity: Option<ColumnPart>,
    #[serde(default, deserialize_with = "or_default")]
    pub constraints: Vec<Constraint>,
    #[serde(default, deserialize_with = "or_default")]
    pub meta: Map,
    #[serde(default, deserialize_with = "one_or_many")]
    pub tags: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub config: Labels,
    pub tests: Option<Vec<Value>>,
    pub data_tests: Option<Vec<Value>>,
    #[serde(flatten)]
    pub extra: Map,
}

#[derive(Clone, Default, Deserialize)]
pub struct Labels {
    #[serde(default, deserialize_with = "or_default")]
    pub meta: Map,
    #[serde(default, deserialize_with = "one_or_many")]
    pub tags: Vec<String>,
}

#[derive(Deserialize)]
pub struct VersionProperties {
    pub v: Version,
    pub defined_in: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default, deserialize_with = "or_default")]
    pub config: Map,
    #[serde(default, deserialize_with = "or_default")]
    pub constraints: Vec<Constraint>,
    /// Columns, and at most one `include` and `exclude` of the model's own.
    #[serde(default, deserialize_with = "or_default")]
    pub columns: Vec<Value>,
    pub tests: Option<Vec<Value>>,
    pub data_tests: Option<Vec<Value>>,
    pub deprecation_date: Option<String>,
}

#[derive(Deserialize)]
pub struct MacroProperties {
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default, deserialize_with = "or_default")]
    pub arguments: Vec<MacroArgument>,
    #[serde(default, deserialize_with = "or_default")]
    pub meta: Map,
    pub docs: Option<rabbet_manifest::Docs>,
    #[serde(default, deserialize_with = "or_default")]
    pub config: MacroSettings,
}

#[derive(Default, Deserialize)]
pub struct MacroSettings {
    #[serde(default, deserialize_with = "or_default")]
    pub meta: Map,
    pub docs: Option<rabbet_manifest::Docs>,
}

/// The tests under either spelling; none if neither is given.
pub fn tests_of<'a>(older: &'a Option<Vec<Value>>, newer: &'a Option<Vec<Value>>) -> Result<Option<&'a [Value]>> {
    match (older.as_deref().filter(|tests| !tests.is_empty()), newer.as_deref()) {
        (Some(_), Some(_)) => {
            Err(Diagnostic::parsing("both `tests` and `data_tests` are given").hint("list them all under `data_tests`"))
        }
        (older, newer) => Ok(older.or(newer)),
    }
}
