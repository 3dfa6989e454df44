//! Reads a node from a manifest, whether rabbet or dbt-core wrote it.

use std::sync::Arc;

use serde::Deserialize;

use crate::{
    Access, Checksum, Columns, Compiled, Config, Constraint, Contract, DependsOn, Docs, Function, FunctionArgument,
    FunctionOverload, FunctionReturns, GenericTest, Language, Map, Model, Node, NodeKind, RefArgs, ResourceType,
    TestMetadata, TimeSpine, Version,
};

/// The fields of every kind of node. Older releases of dbt leave some out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct StoredNode {
    resource_type: ResourceType,
    unique_id: String,
    name: String,
    package_name: String,
    path: String,
    original_file_path: String,
    fqn: Vec<String>,
    database: Option<String>,
    schema: String,
    alias: String,
    relation_name: Option<String>,
    checksum: Checksum,
    config: Config,
    unrendered_config: Map,
    tags: Vec<String>,
    description: String,
    doc_blocks: Vec<String>,
    columns: Columns,
    meta: Map,
    group: Option<String>,
    docs: Docs,
    contract: Contract,
    patch_path: Option<String>,
    created_at: f64,
    #[serde(deserialize_with = "crate::parts::clean_code")]
    raw_code: String,
    language: Language,
    refs: Vec<RefArgs>,
    sources: Vec<Vec<String>>,
    metrics: Vec<Vec<String>>,
    functions: Vec<Vec<String>>,
    depends_on: DependsOn,
    compiled_code: Option<String>,

    access: Access,
    constraints: Vec<Constraint>,
    version: Option<Version>,
    latest_version: Option<Version>,
    deprecation_date: Option<String>,
    primary_key: Vec<String>,
    time_spine: Option<TimeSpine>,
    root_path: Option<String>,
    test_metadata: Option<TestMetadata>,
    column_name: Option<String>,
    file_key_name: Option<String>,
    attached_node: Option<String>,
    index: Option<usize>,
    arguments: Vec<FunctionArgument>,
    returns: FunctionReturns,
    overloads: Vec<FunctionOverload>,
}

impl TryFrom<StoredNode> for Node {
    type Error = String;

    fn try_from(stored: StoredNode) -> Result<Self, String> {
        let kind = match (stored.resource_type, stored.test_metadata) {
            (ResourceType::Model, _) => NodeKind::Model(Box::new(Model {
                access: stored.access,
                constraints: stored.constraints,
                version: stored.version,
                latest_version: stored.latest_version,
                deprecation_date: stored.deprecation_date,
                primary_key: stored.primary_key,
                time_spine: stored.time_spine,
                ..Model::default()
            })),
            (ResourceType::Test, Some(test_metadata)) => NodeKind::GenericTest(Box::new(GenericTest {
                test_metadata,
                column_name: stored.column_name,
                file_key_name: stored.file_key_name,
                attached_node: stored.attached_node,
            })),
            (ResourceType::Test, None) => NodeKind::SingularTest,
            (ResourceType::Seed, _) => NodeKind::Seed { root_path: stored.root_path.unwrap_or_default() },
            (ResourceType::Snapshot, _) => NodeKind::Snapshot,
            (ResourceType::Analysis, _) => NodeKind::Analysis,
            (ResourceType::Operation, _) => NodeKind::Operation { index: stored.index },
            (ResourceType::SqlOperation, _) => NodeKind::SqlOperation,
            (ResourceType::Function, _) => NodeKind::Function(Box::new(Function {
                arguments: stored.arguments,
                returns: stored.returns,
                overloads: stored.overloads,
            })),
            (other, _) => return Err(format!("`{}` is a {other}, which is not a node", stored.unique_id)),
        };
        Ok(Self {
            config: stored.config.into_kind(kind.config_kind()).map_err(|error| error.to_string())?,
            kind,
            unique_id: stored.unique_id,
            name: stored.name,
            package_name: stored.package_name,
            path: stored.path,
            original_file_path: stored.original_file_path,
            fqn: stored.fqn,
            database: stored.database,
            schema: stored.schema,
            alias: stored.alias,
            relation_name: stored.relation_name,
            checksum: stored.checksum,
            unrendered_config: stored.unrendered_config,
            tags: stored.tags,
            description: stored.description,
            doc_blocks: stored.doc_blocks,
            columns: stored.columns,
            meta: stored.meta,
            group: stored.group,
            docs: stored.docs,
            contract: stored.contract,
            patch_path: stored.patch_path,
            created_at: stored.created_at,
            raw_code: stored.raw_code,
            saved_code: None,
            lines_before_code: 0,
            language: stored.language,
            refs: stored.refs,
            sources: stored.sources,
            metrics: stored.metrics,
            functions: stored.functions,
            depends_on: stored.depends_on,
            compiled: stored
                .compiled_code
                .map(|code| Arc::new(Compiled { compiled_code: Some(code), ..Compiled::default() })),
            deferred: None,
            earlier_form: None,
        })
    }
}
