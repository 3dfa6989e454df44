//! A project held in memory, on an adapter with Postgres's rules and no warehouse.

use std::sync::Arc;

use rabbet_context::*;
use rabbet_contract::Descriptor;
use rabbet_jinja::{Args, BlockKind, MacroDef, Value, cut_blocks};
use rabbet_manifest::{Config, ConfigKind, Manifest, Node, NodeKind, Source};
use rabbet_report::{Location, Result};
use serde_json::json;

pub fn descriptor() -> Descriptor {
    serde_json::from_value(json!({
        "name": "postgres", "contract": "", "transport": "", "parents": ["ancestor"],
        "relations": {"max_name_length": 63, "renameable": ["table", "view"], "replaceable": ["table", "view"]},
        "columns": {"unsized_strings": ["text", "character varying"]},
        "capabilities": {"file_sources": true},
    }))
    .unwrap()
}

pub fn map(object: Json) -> JsonMap {
    object.as_object().unwrap().clone()
}

pub fn model(name: &str, config: Json, parents: &[&str]) -> Node {
    let mut node = Node {
        kind: NodeKind::Model(Box::default()),
        unique_id: format!("model.shop.{name}"),
        name: name.into(),
        alias: name.into(),
        package_name: "shop".into(),
        schema: "main".into(),
        config: Config::new(ConfigKind::Model, map(config)).unwrap(),
        ..Node::default()
    };
    node.depends_on.nodes = parents.iter().map(|parent| format!("model.shop.{parent}")).collect();
    node
}

pub fn source(name: &str, config: Json) -> Source {
    Source {
        unique_id: format!("source.shop.raw.{name}"),
        source_name: "raw".into(),
        name: name.into(),
        identifier: name.into(),
        package_name: "shop".into(),
        schema: "landing".into(),
        config: Config::new(ConfigKind::Source, map(config)).unwrap(),
        ..Source::default()
    }
}

pub struct Project {
    pub run: RunInfo,
    pub facts: ProjectFacts,
    pub selected: Vec<String>,
    macros: Vec<LibraryMacro>,
    manifest: Manifest,
}

impl Project {
    pub fn new() -> Self {
        let facts = ProjectFacts { name: "shop".into(), ..ProjectFacts::default() };
        let (run, selected, macros, manifest) = Default::default();
        Self { run, facts, selected, macros, manifest }.package("shop", json!({}))
    }

    pub fn package(mut self, name: &str, vars: Json) -> Self {
        self.facts.packages.retain(|package| package.name != name);
        self.facts.packages.push(PackageFacts { name: name.into(), vars: (&vars).into(), ..PackageFacts::default() });
        self
    }

    pub fn macros(mut self, package: &str, text: &str) -> Self {
        for block in cut_blocks("macros/all.sql", text, &BlockKind::MACROS[..]).unwrap() {
            let name = block.macro_name();
            let unique_id = format!("macro.{package}.{name}");
            let definition = MacroDef::new(&unique_id, block);
            self.macros.push(LibraryMacro { unique_id, package: package.into(), name, definition });
        }
        self
    }

    /// Macros that each print their own package and name.
    pub fn stubs(self, package: &str, names: &[&str]) -> Self {
        let stub = |name| format!("{{% macro {name}() %}}{package}.{name}{{% endmacro %}}");
        self.macros(package, &names.iter().map(stub).collect::<String>())
    }

    pub fn node(mut self, node: Node) -> Self {
        self.manifest.nodes.insert(node.into());
        self
    }

    pub fn source(mut self, source: Source) -> Self {
        self.manifest.sources.insert(source.unique_id.clone(), source.into());
        self
    }

    pub fn try_globals(&self) -> Result<Arc<Globals>> {
        let values = map(json!({"name": "dev", "schema": "main"}));
        let (descriptor, schema) = (descriptor().into(), "main".into());
        let target = TargetFacts { descriptor, values, database: None, schema, offline: None };
        Globals::new(self.run.clone().into(), target, self.facts.clone(), self.macros.clone())
    }

    pub fn globals(&self) -> Arc<Globals> {
        self.try_globals().unwrap()
    }

    pub fn parsing(&self, node: Node) -> Context {
        Context::for_parsing(&self.globals(), node.into())
    }

    pub fn run(self) -> Run {
        Run(Runtime::new(self.globals(), self.manifest.into(), self.selected))
    }
}

pub struct Run(Arc<Runtime>);

impl Run {
    pub fn no_node(&self) -> Context {
        self.0.macro_context(None, Arc::new(Echo))
    }

    pub fn node(&self, node: Node) -> Context {
        self.node_with(node, NodeOptions::default())
    }

    pub fn node_with(&self, node: Node, options: NodeOptions) -> Context {
        self.0.node_context(node.into(), Arc::new(Echo), options)
    }
}

/// `execute` gives its SQL back, and only a relation named `built` exists.
struct Echo;

impl AdapterMethods for Echo {
    fn has_method(&self, name: &str) -> bool {
        name == "execute"
    }

    fn call(&self, _: &Context, _: &str, args: Args) -> Result<Value> {
        Ok(args.positional[0].clone())
    }

    fn load_agate_table(&self, _: &Context, _: &Node) -> Result<Table> {
        Ok(Table::default())
    }

    fn relation_exists(&self, _: &Context, relation: &Relation) -> Result<bool> {
        Ok(relation.identifier.as_deref() == Some("built"))
    }
}

#[track_caller]
pub fn render(context: &Context, text: &str) -> String {
    context.render(text, &Location::file("models/a.sql")).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

#[track_caller]
pub fn failure(context: &Context, text: &str) -> String {
    let mut error = context.render(text, &Location::file("models/a.sql")).unwrap_err();
    // The excerpt would let a test match its own template.
    error.at = None;
    error.to_string()
}

#[track_caller]
pub fn assert_prints(context: &Context, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(expression, expected)| {
        let printed = context.render(&format!("{{{{ {expression} }}}}"), &Location::file("models/a.sql"));
        let printed = printed.unwrap_or_else(|error| error.to_string());
        (printed != *expected).then(|| format!("{expression}\n  printed:  {printed}\n  expected: {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
