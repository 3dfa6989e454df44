//! What runs in the warehouse: models, seeds, snapshots, tests, analyses, hooks and functions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Access, Checksum, Columns, Compiled, Config, ConfigKind, Constraint, Contract, DependsOn, Docs, Language, Map,
    RefArgs, ResourceType, Value, Version,
};

/// A field that is not in the artifact, here or in [`Model`], must be kept by `saved.rs`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "crate::node_read::StoredNode")]
pub struct Node {
    pub kind: NodeKind,
    pub unique_id: String,
    pub name: String,
    pub package_name: String,
    /// Relative to the resource folder, such as `staging/orders.sql`.
    pub path: String,
    /// Relative to the package's root, such as `models/staging/orders.sql`.
    pub original_file_path: String,
    pub fqn: Vec<String>,
    pub database: Option<String>,
    pub schema: String,
    pub alias: String,
    pub relation_name: Option<String>,
    pub checksum: Checksum,
    pub config: Config,
    pub unrendered_config: Map,
    pub tags: Vec<String>,
    pub description: String,
    pub doc_blocks: Vec<String>,
    pub columns: Columns,
    pub meta: Map,
    pub group: Option<String>,
    pub docs: Docs,
    pub contract: Contract,
    /// Such as `shop://models/schema.yml`.
    pub patch_path: Option<String>,
    /// Seconds since 1970.
    pub created_at: f64,
    /// With no byte order mark, and `\n` at each line's end.
    pub raw_code: String,
    /// The code as it was saved, where that differs. dbt compares this form, so the artifact holds it.
    pub saved_code: Option<String>,
    /// How many lines of its file come before `raw_code`. Not in the artifact.
    pub lines_before_code: usize,
    pub language: Language,
    pub refs: Vec<RefArgs>,
    /// Each is `[source, table]`.
    pub sources: Vec<Vec<String>>,
    /// Each is `[name]` or `[package, name]`.
    pub metrics: Vec<Vec<String>>,
    /// Each is `[name]` or `[package, name]`.
    pub functions: Vec<Vec<String>>,
    pub depends_on: DependsOn,
    /// Set on the copy of a node that is being run. Parsing leaves it empty.
    pub compiled: Option<Arc<Compiled>>,
    /// The same node in the state that `--defer` reads from. Not in the artifact.
    pub deferred: Option<Arc<Node>>,
    /// Set where it differs. Not in the artifact.
    pub earlier_form: Option<Box<EarlierForm>>,
}

/// What a manifest of dbt-core 1.11 holds for the same node, so that `state:modified` finds no false change in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EarlierForm {
    /// With the values of `config()` and of property files rendered.
    pub unrendered_config: Option<Map>,
    /// Of a seed with its own line ends.
    pub checksum: Option<Checksum>,
}

/// The kind of a node, with the fields that only that kind has.
#[derive(Clone, Debug, Default)]
pub enum NodeKind {
    Model(Box<Model>),
    Seed {
        /// The package's folder. The file is `original_file_path` under it.
        root_path: String,
    },
    Snapshot,
    Analysis,
    SingularTest,
    GenericTest(Box<GenericTest>),
    /// An `on-run-start` or `on-run-end` hook; its tags say which.
    Operation {
        index: Option<usize>,
    },
    Function(Box<Function>),
    /// Made only to render a unit test; never in the manifest.
    UnitTest,
    /// Inline SQL.
    #[default]
    SqlOperation,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub access: Access,
    pub constraints: Vec<Constraint>,
    pub version: Option<Version>,
    pub latest_version: Option<Version>,
    /// ISO, with an offset.
    pub deprecation_date: Option<String>,
    pub primary_key: Vec<String>,
    pub time_spine: Option<TimeSpine>,
    /// The configs that header comments set. Not in the artifact.
    pub header_config: Map,
    /// The columns that `@grain` declares. Not in the artifact.
    pub grain: Vec<String>,
    /// Why it must not be built as it is configured. Not in the artifact.
    pub header_doubt: Option<HeaderDoubt>,
    /// The name of the view that `latest_version_pointer` makes of it. Not in the artifact.
    pub pointer: Option<String>,
}

/// A header comment that gives the model two readings, one of which could cost rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeaderDoubt {
    pub line: usize,
    pub cause: String,
    pub fix: String,
    /// The readings are a view and a table, which give the same rows. Only a table that stands is at stake.
    pub only_over_a_table: bool,
}

impl Model {
    /// The `config()` call that gives dbt-core what the header comments give rabbet.
    pub fn header_as_config_call(&self) -> Option<String> {
        let arguments: Vec<_> = self.header_config.iter().map(|(key, value)| format!("{key}={value}")).collect();
        (!arguments.is_empty()).then(|| format!("{{{{ config({}) }}}}", arguments.join(", ")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeSpine {
    pub standard_granularity_column: String,
    #[serde(default)]
    pub custom_granularities: Vec<CustomGranularity>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CustomGranularity {
    pub name: String,
    pub column_name: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct GenericTest {
    pub test_metadata: TestMetadata,
    pub column_name: Option<String>,
    /// Such as `models.orders`.
    pub file_key_name: Option<String>,
    /// The `unique_id` of the model, seed or snapshot under test.
    pub attached_node: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestMetadata {
    pub name: String,
    /// Not yet rendered. `model` holds the Jinja for the relation under test.
    pub kwargs: Map,
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub arguments: Vec<FunctionArgument>,
    pub returns: FunctionReturns,
    pub overloads: Vec<FunctionOverload>,
}

/// Another body under a function's name, for other arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionOverload {
    /// The name of its file.
    pub defined_in: String,
    #[serde(default, deserialize_with = "crate::or_default")]
    pub arguments: Vec<FunctionArgument>,
    pub returns: Option<FunctionReturns>,
    pub description: Option<String>,
    pub raw_body: Option<String>,
    pub compiled_body: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionArgument {
    pub name: String,
    pub data_type: String,
    pub description: Option<String>,
    pub default_value: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionReturns {
    pub data_type: String,
    pub description: Option<String>,
}

impl NodeKind {
    pub fn resource_type(&self) -> ResourceType {
        match self {
            Self::Model(_) => ResourceType::Model,
            Self::Seed { .. } => ResourceType::Seed,
            Self::Snapshot => ResourceType::Snapshot,
            Self::Analysis => ResourceType::Analysis,
            Self::SingularTest | Self::GenericTest(_) => ResourceType::Test,
            Self::Operation { .. } => ResourceType::Operation,
            Self::Function(_) => ResourceType::Function,
            Self::UnitTest => ResourceType::UnitTest,
            Self::SqlOperation => ResourceType::SqlOperation,
        }
    }

    pub fn config_kind(&self) -> ConfigKind {
        match self {
            Self::Model(_) => ConfigKind::Model,
            Self::Seed { .. } => ConfigKind::Seed,
            Self::Snapshot => ConfigKind::Snapshot,
            Self::SingularTest | Self::GenericTest(_) => ConfigKind::Test,
            Self::Function(_) => ConfigKind::Function,
            Self::Analysis | Self::Operation { .. } | Self::UnitTest | Self::SqlOperation => ConfigKind::Node,
        }
    }
}

impl Node {
    pub fn resource_type(&self) -> ResourceType {
        self.kind.resource_type()
    }

    pub fn compiled_code(&self) -> Option<&str> {
        self.compiled.as_ref()?.compiled_code.as_deref()
    }

    /// What Jinja sees as `defer_relation`.
    pub fn defer_relation(&self) -> Option<Value> {
        let node = self.deferred.as_ref()?;
        Some(serde_json::json!({
            "database": node.database, "schema": node.schema, "alias": node.alias,
            "relation_name": node.relation_name, "resource_type": node.resource_type(), "name": node.name,
            "description": node.description, "compiled_code": node.compiled_code(), "meta": node.meta,
            "tags": node.tags, "config": node.config,
        }))
    }

    pub fn as_model(&self) -> Option<&Model> {
        if let NodeKind::Model(model) = &self.kind { Some(model) } else { None }
    }

    pub fn as_generic_test(&self) -> Option<&GenericTest> {
        if let NodeKind::GenericTest(test) = &self.kind { Some(test) } else { None }
    }

    pub fn as_function(&self) -> Option<&Function> {
        if let NodeKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn version(&self) -> Option<&Version> {
        self.as_model()?.version.as_ref()
    }

    /// False for a model without versions.
    pub fn is_latest_version(&self) -> bool {
        self.as_model().is_some_and(|model| model.version.is_some() && model.version == model.latest_version)
    }

    pub fn pointer(&self) -> Option<&str> {
        self.as_model()?.pointer.as_deref()
    }

    /// Whether `ref()` can name it.
    pub fn is_refable(&self) -> bool {
        matches!(self.kind, NodeKind::Model(_) | NodeKind::Seed { .. } | NodeKind::Snapshot)
    }

    pub fn is_python_model(&self) -> bool {
        self.language == Language::Python && self.as_model().is_some()
    }

    pub fn is_ephemeral(&self) -> bool {
        self.is_refable() && self.config.materialized == "ephemeral"
    }

    /// The name, with `.v2` after it for a version.
    pub fn search_name(&self) -> String {
        self.version().map_or_else(|| self.name.clone(), |version| format!("{}.v{version}", self.name))
    }

    /// How a message names it, such as `model orders`.
    pub fn subject(&self) -> String {
        format!("{} {}", self.resource_type(), self.name)
    }

    /// Its file's place under `target/compiled/<package>` or `target/run/<package>`.
    pub fn output_path(&self) -> String {
        let file_name = |path: &'_ str| path.rsplit('/').next().map(str::to_owned);
        if file_name(&self.path) == file_name(&self.original_file_path) {
            self.original_file_path.clone()
        } else if matches!(self.kind, NodeKind::SingularTest) {
            // The test of a `@grain` comes from its model's file, whose name is taken.
            format!("{}.{}", self.original_file_path, self.path)
        } else {
            format!("{}/{}", self.original_file_path, self.path)
        }
    }
}
