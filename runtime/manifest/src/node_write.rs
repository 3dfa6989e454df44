//! Writes a node with dbt's fields in dbt's order, and with what compiling added laid over it.

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Columns, Node, NodeKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InjectedCte {
    /// The ephemeral model's `unique_id`.
    pub id: String,
    pub sql: String,
}

/// What compiling and running add to a node.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// With the CTEs injected. None for a seed.
    pub compiled_code: Option<String>,
    pub extra_ctes: Vec<InjectedCte>,
    /// From the code as it was before the CTEs were injected, to `raw_code`.
    pub source_map: rabbet_report::SourceMap,
    pub compiled_path: Option<String>,
    pub build_path: Option<String>,
    /// Macros that it called. Those that parsing did not see are added to `depends_on.macros`.
    pub macros: Vec<String>,
    /// Replaces the node's own, as for a test under `--store-failures`.
    pub relation_name: Option<String>,
}

/// A node and its compiled fields, to serialize as one.
#[derive(Clone, Copy, Debug)]
pub struct CompiledNode<'a> {
    pub node: &'a Node,
    pub compiled: Option<&'a Compiled>,
    columns: &'a Columns,
}

impl Node {
    pub fn with_compiled<'a>(&'a self, compiled: Option<&'a Compiled>) -> CompiledNode<'a> {
        CompiledNode { node: self, compiled, columns: &self.columns }
    }

    /// Its `columns` serialize as empty.
    pub fn without_columns(&self) -> CompiledNode<'_> {
        static NONE: Columns = Columns(Vec::new());
        CompiledNode { node: self, compiled: None, columns: &NONE }
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.with_compiled(None).serialize(to)
    }
}

#[derive(Serialize)]
struct DependsOn<'a> {
    macros: Vec<&'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<&'a [String]>,
}

/// Writes fields under their own names.
macro_rules! fields {
    ($map:ident, $from:expr, $($field:ident),+) => {{
        $($map.serialize_entry(stringify!($field), &$from.$field)?;)+
    }};
}

impl Serialize for CompiledNode<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let not_compiled = Compiled::default();
        let (node, compiled) = (self.node, self.compiled.or(self.node.compiled.as_deref()).unwrap_or(&not_compiled));
        let mut map = to.serialize_map(None)?;
        if let NodeKind::Function(function) = &node.kind {
            fields!(map, function, returns);
        }
        fields!(map, node, database, schema, name);
        map.serialize_entry("resource_type", &node.resource_type())?;
        fields!(map, node, package_name, path, original_file_path, unique_id, fqn, alias, checksum, config, tags);
        fields!(map, node, description);
        fields!(map, self, columns);
        fields!(map, node, meta, group, docs, patch_path);
        fields!(map, compiled, build_path);
        fields!(map, node, unrendered_config, created_at);
        map.serialize_entry("relation_name", &compiled.relation_name.as_ref().or(node.relation_name.as_ref()))?;
        map.serialize_entry("raw_code", node.saved_code.as_ref().unwrap_or(&node.raw_code))?;
        fields!(map, node, doc_blocks);

        let parsed = &node.depends_on.macros;
        let macros = parsed.iter().chain(compiled.macros.iter().filter(|id| !parsed.contains(id))).collect();
        if let NodeKind::Seed { root_path } = &node.kind {
            map.serialize_entry("root_path", root_path)?;
            map.serialize_entry("depends_on", &DependsOn { macros, nodes: None })?;
            return map.end();
        }

        fields!(map, node, language, refs, sources, metrics, functions);
        map.serialize_entry("depends_on", &DependsOn { macros, nodes: Some(&node.depends_on.nodes) })?;
        fields!(map, compiled, compiled_path);
        if compiled.compiled_code.is_some() {
            map.serialize_entry("compiled", &true)?;
            fields!(map, compiled, compiled_code);
            map.serialize_entry("extra_ctes_injected", &true)?;
            fields!(map, compiled, extra_ctes);
        }
        fields!(map, node, contract);
        match &node.kind {
            NodeKind::Model(model) => {
                fields!(map, model, access, constraints, version, latest_version, deprecation_date);
                fields!(map, model, primary_key, time_spine);
            }
            NodeKind::GenericTest(test) => fields!(map, test, column_name, file_key_name, attached_node, test_metadata),
            NodeKind::Operation { index } => map.serialize_entry("index", index)?,
            NodeKind::Function(function) => fields!(map, function, arguments, overloads),
            _ => {}
        }
        map.end()
    }
}
