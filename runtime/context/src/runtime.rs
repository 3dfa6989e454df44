//! Makes the contexts of a run, once the manifest is whole.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rabbet_jinja::{Value, unmetered};
use rabbet_manifest::{Manifest, Node, Outline, Source};
use serde::Serialize;

use crate::context::{Phase, Subject};
use crate::{AdapterMethods, Batch, Context, Globals, JsonMap};

pub struct Runtime {
    globals: Arc<Globals>,
    manifest: Arc<Manifest>,
    selected: IndexSet<String>,
    graph: OnceLock<Value>,
    selected_resources: OnceLock<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct NodeOptions {
    /// The file that `write()` fills.
    pub run_path: Option<PathBuf>,
    pub batch: Option<Batch>,
    pub unit_test: Option<UnitTestSetup>,
}

/// What a unit test replaces while its model is rendered.
#[derive(Clone, Debug, Default)]
pub struct UnitTestSetup {
    pub macros: JsonMap,
    pub vars: rabbet_files::yaml::Node,
    pub env_vars: JsonMap,
    /// By the `unique_id` of what a fixture stands for: its CTE's name, without the prefix.
    pub inputs: HashMap<String, String>,
    /// The key of `inputs` that `this` stands for.
    pub this: Option<String>,
}

/// What a context has only at run time.
pub(crate) struct Running {
    pub runtime: Arc<Runtime>,
    pub adapter: Arc<dyn AdapterMethods>,
    pub options: NodeOptions,
}

impl Runtime {
    /// `selected` holds the `unique_id`s of this run. For `--defer`, the manifest's nodes have `deferred` set.
    pub fn new(globals: Arc<Globals>, manifest: Arc<Manifest>, selected: Vec<String>) -> Arc<Self> {
        let (selected, graph, selected_resources) = (selected.into_iter().collect(), OnceLock::new(), OnceLock::new());
        Arc::new(Self { globals, manifest, selected, graph, selected_resources })
    }

    pub fn globals(&self) -> &Arc<Globals> {
        &self.globals
    }

    pub fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    /// As in dbt, one context compiles a node, and another, made from the compiled node, materializes it.
    pub fn node_context(
        self: &Arc<Self>,
        node: Arc<Node>,
        adapter: Arc<dyn AdapterMethods>,
        options: NodeOptions,
    ) -> Context {
        let context = self.context(&node.package_name, Subject::Node(node.clone()), adapter, options);
        for (name, value) in context.unit_test().into_iter().flat_map(|setup| &setup.macros) {
            context.replace_macro(name, value.into());
        }
        context
    }

    /// For a source's freshness.
    pub fn source_context(self: &Arc<Self>, source: Arc<Source>, adapter: Arc<dyn AdapterMethods>) -> Context {
        self.context(&source.package_name, Subject::Source(source.clone()), adapter, NodeOptions::default())
    }

    /// For a macro that runs with no node. `package`, by default the root project, gives it its macros and vars.
    pub fn macro_context(self: &Arc<Self>, package: Option<&str>, adapter: Arc<dyn AdapterMethods>) -> Context {
        self.context(package.unwrap_or(&self.globals.project().name), Subject::None, adapter, NodeOptions::default())
    }

    fn context(
        self: &Arc<Self>,
        package: &str,
        subject: Subject,
        adapter: Arc<dyn AdapterMethods>,
        options: NodeOptions,
    ) -> Context {
        let running = Running { runtime: self.clone(), adapter, options };
        Context::new(&self.globals, package, subject, Phase::Running(Box::new(running)))
    }

    pub(crate) fn is_selected(&self, unique_id: &str) -> bool {
        self.selected.contains(unique_id)
    }

    pub(crate) fn selected_resources(&self) -> Value {
        self.selected_resources.get_or_init(|| Value::list(&self.selected)).clone()
    }

    /// One for the whole run, since packages keep caches in it.
    pub(crate) fn graph(&self) -> Value {
        let manifest = &self.manifest;
        let build = || {
            Value::dict([
                ("exposures", section(&manifest.exposures)),
                ("functions", Value::dict(manifest.functions.iter().map(|(id, node)| (id, graph_node(node))))),
                ("groups", section(&manifest.groups)),
                ("metrics", section(&manifest.metrics)),
                ("nodes", Value::dict(manifest.nodes.iter().map(|(id, node)| (id, graph_node(node))))),
                ("sources", section(&manifest.sources)),
                ("semantic_models", section(&manifest.semantic_models)),
                ("saved_queries", section(&manifest.saved_queries)),
                ("unit_tests", section(&manifest.unit_tests)),
            ])
        };
        self.graph.get_or_init(|| unmetered(build)).clone()
    }
}

impl Context {
    /// The node whose relation or pointer this is, in the target's database.
    pub fn node_built_as(&self, schema: &str, identifier: &str) -> Option<&Arc<Node>> {
        let (globals, nodes) = (self.globals(), &self.running()?.runtime.manifest.nodes);
        let is = |name: &str, is_quoted: bool, stored: &str| {
            if is_quoted { name == stored } else { name.eq_ignore_ascii_case(stored) }
        };
        let (quoting, own_database) = (globals.quoting(), globals.target().database.as_deref().unwrap_or_default());
        let may_be_it = |it: &Outline| it.is_versioned || it.place.is_some_and(|it| is(it.alias, false, identifier));
        nodes.filtered(may_be_it).find(|node| {
            node.pointer().into_iter().chain([node.alias.as_str()]).any(|name| is(name, quoting.identifier, identifier))
                && is(&node.schema, quoting.schema, schema)
                && node.database.as_deref().is_none_or(|database| is(database, false, own_database))
                && node.relation_name.is_some()
        })
    }
}

fn graph_node(node: &Node) -> crate::Json {
    let mut fields = serde_json::to_value(node).unwrap_or_default();
    if let Some(fields) = fields.as_object_mut().filter(|_| node.is_refable()) {
        fields.insert("defer_relation".into(), node.defer_relation().into());
    }
    fields
}

fn section<T: Serialize>(resources: &indexmap::IndexMap<String, T>) -> Value {
    Value::dict(resources.iter().map(|(id, resource)| (id, serde_json::to_value(resource).unwrap_or_default())))
}
