//! `adapter`. It answers what needs no warehouse, and hands the rest to [`AdapterMethods`].

use rabbet_jinja::{Args, Error, Method, Object, Value, note_impure, unmetered};
use rabbet_manifest::Node;
use rabbet_report::Result;

use crate::library::CORE;
use crate::relation::policy_value;
use crate::run_config::run_config;
use crate::values::{Attributes, field, getter, given, text};
use crate::{Context, Relation, Table, unsupported};

/// The methods of `adapter` that the warehouse, or the adapter's own code, must answer.
pub trait AdapterMethods: Send + Sync {
    /// False makes `adapter.<name>` undefined.
    fn has_method(&self, name: &str) -> bool;

    /// `context` is the caller's, so that macros called through it are the ones that the caller sees.
    fn call(&self, context: &Context, method: &str, args: Args) -> Result<Value>;

    /// What `adapter` has that is not a method.
    fn attribute(&self, _name: &str) -> Option<Value> {
        None
    }

    fn load_agate_table(&self, context: &Context, seed: &Node) -> Result<Table>;

    /// Decides whether `--defer` applies to a node.
    fn relation_exists(&self, context: &Context, relation: &Relation) -> Result<bool>;
}

const PURE_METHODS: [&str; 4] = ["dispatch", "type", "quote", "quote_as_configured"];

fn impure<T>(member: T) -> T {
    note_impure();
    member
}

pub(crate) struct Adapter(pub Context);

impl Adapter {
    fn methods(&self) -> Option<&dyn AdapterMethods> {
        match self.0.running() {
            Some(running) => Some(&*running.adapter),
            None => self.0.globals().target().offline.as_deref(),
        }
    }

    fn quoted(&self, name: &Value) -> Value {
        self.0.globals().target().descriptor.relations.quote(&name.to_string()).into()
    }

    fn dispatch(&self, args: Args) -> rabbet_jinja::Result<Value> {
        let ([name], [namespace, packages]) =
            args.bind("adapter.dispatch", ["macro_name"], ["macro_namespace", "packages"])?;
        if given(packages).is_some() {
            return Err(Error::new("adapter.dispatch no longer takes `packages`; give it a `macro_namespace`"));
        }
        let namespace = given(namespace).map(|namespace| text(&namespace, "`macro_namespace`")).transpose()?;
        Ok(self.0.macro_value(&self.0.dispatched(name.try_str()?, namespace.as_deref())?))
    }

    fn quote_as_configured(&self, args: Args) -> rabbet_jinja::Result<Value> {
        let ([name, part], []) = args.bind("quote_as_configured", ["identifier", "quote_key"], [])?;
        let quoted = field(&policy_value(self.0.globals().quoting()), &part.to_string());
        Ok(if quoted.is_some_and(|quoted| quoted.is_true()) { self.quoted(&name) } else { name })
    }

    fn behavior(&self) -> Value {
        let globals = self.0.globals();
        let own = globals.target().descriptor.behavior_flags.iter().map(|(name, on)| (name.as_str(), *on));
        let flags = globals.project().flags.behavior(own).map(|(name, is_on)| (name, BehaviorFlag(is_on).into()));
        Attributes::value("Behavior", flags)
    }

    /// An adapter can write a method as the macro `<adapter>__adapter_<method>`.
    fn macro_method(&self, name: &str) -> Option<Method> {
        let found = self.0.dispatched(&format!("adapter_{name}"), Some(CORE)).ok()?;
        Some(Method::new(move |this: &Self, args| this.0.macro_value(&found).call(args)))
    }

    /// It fails only while running, so that it stops its node and not the whole project.
    fn unsupported_method(&self, name: &str) -> Option<Method> {
        let own = &self.0.globals().target().descriptor.unsupported.adapter;
        let name = (unsupported::ADAPTER.has(name) || own.iter().any(|it| it == name)).then(|| name.to_owned())?;
        Some(Method::new(move |this: &Self, _| {
            if this.0.is_parsing() { Ok(Value::none()) } else { Err(Error::unsupported("adapter", &name)) }
        }))
    }

    fn forward(&self, method: &str, mut args: Args) -> rabbet_jinja::Result<Value> {
        // SQL that a macro put together has not been through `Context::render`.
        let by_name = args.keywords.iter_mut().filter(|(name, _)| &**name == "sql").map(|(_, sql)| sql);
        for sql in args.positional.first_mut().into_iter().chain(by_name) {
            if let Some(text) = sql.as_str().and_then(|text| self.0.without_doubled_aliases(text)) {
                *sql = text.into();
            }
        }
        let methods = self.methods().ok_or_else(|| Error::new(format!("adapter.{method}() is not available here")))?;
        Ok(unmetered(|| methods.call(&self.0, method, args))?)
    }
}

/// What dbt gives while parsing for a method that would ask the warehouse.
fn placeholder(method: &str) -> Option<fn() -> Value> {
    Some(match method {
        "get_columns_in_relation"
        | "get_columns_in_table"
        | "get_column_schema_from_query"
        | "get_missing_columns"
        | "get_pseudocolumns_for_relation"
        | "list_relations_without_caching"
        | "list_schemas" => || Vec::<Value>::new().into(),
        "check_schema_exists" | "already_exists" => || false.into(),
        "execute" | "get_partitions_metadata" => || Value::tuple([Value::from(""), Table::default().into()]),
        "add_query" => || Value::tuple([Value::none(), Value::none()]),
        "cache_added" | "cache_dropped" | "cache_renamed" => || "".into(),
        "assert_valid_snapshot_target_given_strategy"
        | "commit"
        | "create_schema"
        | "drop_relation"
        | "drop_schema"
        | "expand_target_column_types"
        | "get_hard_deletes_behavior"
        | "get_incremental_strategy_macro"
        | "get_relation"
        | "rename_relation"
        | "truncate_relation"
        | "valid_snapshot_target" => Value::none,
        _ => return None,
    })
}

impl Object for Adapter {
    fn type_name(&self) -> &str {
        "adapter"
    }

    fn attr(&self, name: &str) -> rabbet_jinja::Result<Option<Value>> {
        Ok(match name {
            "Relation" => Some(self.0.relation_class()),
            "Column" => Some(self.0.column_class()),
            "config" => Some(impure(run_config(self.0.globals()))),
            "behavior" => Some(self.behavior()),
            _ if PURE_METHODS.contains(&name) => None,
            // Each use of a method asks for the attribute first.
            _ => impure(self.methods().and_then(|methods| methods.attribute(name))),
        })
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "dispatch" => Method::new(Self::dispatch),
            "type" => getter(|this: &Self| this.0.globals().target().descriptor.name.clone()),
            "quote_as_configured" => Method::new(Self::quote_as_configured),
            "quote" => Method::new(|this: &Self, args| {
                let ([name], []) = args.bind("adapter.quote", ["identifier"], [])?;
                Ok(this.quoted(&name))
            }),
            _ => match placeholder(name).filter(|_| self.0.running().is_none()) {
                Some(make) => Method::new(move |_: &Self, _| Ok(make())),
                None if self.methods().is_some_and(|methods| methods.has_method(name)) => {
                    let name = name.to_owned();
                    Method::new(move |this: &Self, args| this.forward(&name, args))
                }
                None => self.macro_method(name).or_else(|| self.unsupported_method(name))?,
            },
        })
    }
}

struct BehaviorFlag(bool);

impl Object for BehaviorFlag {
    fn type_name(&self) -> &str {
        "BehaviorFlag"
    }

    fn attr(&self, name: &str) -> rabbet_jinja::Result<Option<Value>> {
        Ok(matches!(name, "no_warn" | "setting").then(|| self.0.into()))
    }

    fn is_true(&self) -> bool {
        self.0
    }
}
