//! A node as the object that dbt passes to naming macros, query comments and results.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rabbet_jinja::{Dict, Iter, Method, Object, Result, Value};
use rabbet_manifest::{Config, Node};

use crate::model::{fields_without_columns, with_columns};
use crate::unsupported;

/// A node as an object whose fields are made on first use.
pub fn node_value(node: &Arc<Node>) -> Value {
    NodeObject::new(node).into()
}

/// An exposure, a unit test or another resource that is no node, as an object with these fields.
pub fn resource_value(fields: Value) -> Value {
    ResourceObject(fields).into()
}

pub(crate) struct NodeObject {
    node: Arc<Node>,
    fields: OnceLock<Value>,
    missing: Option<Value>,
    read: AtomicBool,
}

impl NodeObject {
    pub fn new(node: &Arc<Node>) -> Self {
        Self { node: node.clone(), fields: OnceLock::new(), missing: None, read: AtomicBool::new(false) }
    }

    /// In a query comment, a field that the node lacks is an empty string.
    pub fn with_blank_for_missing(self) -> Self {
        Self { missing: Some("".into()), ..self }
    }

    pub fn was_read(&self) -> bool {
        self.read.load(Ordering::Relaxed)
    }

    fn node(&self) -> &Node {
        self.read.store(true, Ordering::Relaxed);
        &self.node
    }

    fn fields(&self) -> &Value {
        self.fields.get_or_init(|| {
            let node = self.node.clone();
            let columns = move || serde_json::to_value(&node.columns).unwrap_or_default().into();
            with_columns(&fields_without_columns(self.node()), columns)
        })
    }

    /// The fields that naming macros read for every node, and the properties that only dbt's class has.
    fn direct_field(&self, name: &str) -> Option<Value> {
        let node = self.node();
        Some(match name {
            "name" => node.name.as_str().into(),
            "unique_id" => node.unique_id.as_str().into(),
            "package_name" => node.package_name.as_str().into(),
            "resource_type" => Value::enumerated(node.resource_type().to_string()),
            "config" => NodeConfig(self.fields().downcast::<Dict>()?.get(name)?, Some(self.node.clone())).into(),
            "defer_relation" => node.defer_relation().into(),
            "batch" => Value::none(),
            "is_external_node" => false.into(),
            "version" => serde_json::to_value(node.version()).ok()?.into(),
            "identifier" => node.alias.as_str().into(),
            "is_versioned" => node.version().is_some().into(),
            "is_latest_version" => node.is_latest_version().into(),
            "is_ephemeral" | "is_ephemeral_model" => node.is_ephemeral().into(),
            "is_refable" => node.is_refable().into(),
            "is_relational" => (node.is_refable() || node.config.store_failures == Some(true)).into(),
            "should_store_failures" => (node.config.store_failures == Some(true)).into(),
            "search_name" => node.search_name().into(),
            "depends_on_nodes" => Value::list(&node.depends_on.nodes),
            "depends_on_macros" => Value::list(&node.depends_on.macros),
            _ => return None,
        })
    }
}

impl Object for NodeObject {
    fn type_name(&self) -> &str {
        "Node"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::NODE.has(name)
    }

    fn method(&self, name: &str) -> Option<Method> {
        match name {
            "to_dict" => Some(Method::new(|this: &Self, _| Ok(this.fields().deep_copy()))),
            "get_materialization" => Some(Method::new(|this: &Self, _| Ok((&this.node().config.materialized).into()))),
            _ => None,
        }
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        let Some(name) = key.as_str() else { return Ok(None) };
        let field = self.direct_field(name).or_else(|| self.fields().downcast::<Dict>()?.get(name));
        // A seed has these too, and does not write them.
        let field = field.or_else(|| match name {
            "language" => Some("sql".into()),
            "metrics" | "refs" | "sources" => Some(Vec::<Value>::new().into()),
            _ => None,
        });
        // These are written only once they have a value.
        let is_unset = || ["compiled", "compiled_code", "extra_ctes", "extra_ctes_injected"].contains(&name);
        Ok(field.or_else(|| self.missing.clone()).or_else(|| is_unset().then(Value::none)))
    }

    fn length(&self) -> Option<usize> {
        self.fields().length().ok()
    }

    fn iter(&self) -> Option<Iter> {
        self.fields().iter().ok()
    }

    fn is_true(&self) -> bool {
        true
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.fields().repr()
    }
}

struct ResourceObject(Value);

impl Object for ResourceObject {
    fn type_name(&self) -> &str {
        "Resource"
    }

    fn method(&self, name: &str) -> Option<Method> {
        (name == "to_dict").then(|| Method::new(|this: &Self, _| Ok(this.0.deep_copy())))
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        let field = self.0.downcast::<Dict>().zip(key.as_str()).and_then(|(fields, name)| fields.get(name));
        Ok(if key.as_str() == Some("config") { field.map(|config| NodeConfig(config, None).into()) } else { field })
    }

    fn length(&self) -> Option<usize> {
        self.0.length().ok()
    }

    fn iter(&self) -> Option<Iter> {
        self.0.iter().ok()
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.0.repr()
    }
}

/// A node object's `config`. Unlike a mapping, it gives none for a setting that its kind of node does not have.
struct NodeConfig(Value, Option<Arc<Node>>);

impl NodeConfig {
    /// The settings that dbt-core itself does not know, such as an adapter's.
    fn extra(&self) -> Option<Value> {
        let node = self.1.as_ref()?;
        let standard = Config::new(node.kind.config_kind(), Default::default()).ok()?;
        Some(Value::dict(node.config.iter().filter(|(name, _)| standard.get(name).is_none())))
    }

    fn setting(&self, key: &Value) -> Option<Value> {
        let (settings, name) = (self.0.downcast::<Dict>()?, key.as_str()?);
        settings.get(name).or_else(|| settings.get(&name.replace("_hook", "-hook")))
    }
}

impl Object for NodeConfig {
    fn type_name(&self) -> &str {
        "NodeConfig"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::NODE_CONFIG.has(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok((name == "extra").then(|| self.extra()).flatten())
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "get" => Method::new(|this: &Self, args| {
                let ([key], [default]) = args.bind("get", ["key"], ["default"])?;
                Ok(this.setting(&key).or(default).into())
            }),
            "meta_get" => Method::new(|this: &Self, args| this.0.attr("meta")?.call_method("get", args)),
            "to_dict" => Method::new(|this: &Self, _| Ok(this.0.deep_copy())),
            _ => return None,
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        let is_unsupported = || key.as_str().is_some_and(|name| self.is_unsupported(name));
        Ok(self.setting(key).or_else(|| (!is_unsupported()).then(Value::none)))
    }

    fn length(&self) -> Option<usize> {
        self.0.length().ok()
    }

    fn iter(&self) -> Option<Iter> {
        self.0.iter().ok()
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.0.contains(key)
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.0.repr()
    }
}
