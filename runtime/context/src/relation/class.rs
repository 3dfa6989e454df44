//! `api.Relation`: what dbt's relation class offers without an instance.

use std::sync::Arc;

use rabbet_contract::Descriptor;
use rabbet_jinja::{Args, Method, Object, Result, Value};

use super::{CTE_PREFIX, Policy, Relation, RelationKind, policy_value};
use crate::values::{class_name, field, one_or_many, or_none};

pub(crate) struct RelationClass {
    descriptor: Arc<Descriptor>,
    /// What new relations start with.
    quoting: Policy,
}

type ClassFunction = fn(&RelationClass, Args) -> Result<Value>;

impl RelationClass {
    pub fn new(descriptor: &Arc<Descriptor>, quoting: Policy) -> Self {
        Self { descriptor: descriptor.clone(), quoting }
    }

    pub(super) fn constant(&self, name: &str) -> Option<Value> {
        match name {
            "get_relation_type" => Some(Value::object(RelationTypes)),
            _ => {
                RelationTypes::constant(name).or_else(|| self.descriptor.relations.constants.get(name).map(Value::from))
            }
        }
    }

    pub(super) fn function(name: &str) -> Option<ClassFunction> {
        Some(match name {
            "create" => Self::create,
            "create_from" => Self::create_from,
            "from_dict" => |class, args| {
                let ([fields], []) = args.bind("from_dict", ["d"], [])?;
                let keywords = fields.pairs()?.into_iter().map(|(name, value)| (name.to_string().into(), value));
                class.blank().changed(Args { positional: Vec::new(), keywords: keywords.collect() })
            },
            "create_ephemeral_from" => |class, args| {
                let ([node], [], rest) = args.bind_rest("create_ephemeral_from", ["relation_config"], [])?;
                Relation::cte(&class.descriptor, &identifier_of(&node).to_string()).changed(rest)
            },
            "add_ephemeral_prefix" => |_, args| {
                let ([name], []) = args.bind("add_ephemeral_prefix", ["name"], [])?;
                Ok(format!("{CTE_PREFIX}{name}").into())
            },
            "scd_args" => |_, args| {
                let ([key, updated_at], []) = args.bind("scd_args", ["primary_key", "updated_at"], [])?;
                Ok(one_or_many(&key)?.into_iter().chain([updated_at]).collect())
            },
            "get_default_quote_policy" => |class, _| Ok(policy_value(class.descriptor.relations.quoting)),
            "get_default_include_policy" => |class, _| Ok(policy_value(class.descriptor.relations.include)),
            _ => return None,
        })
    }

    fn blank(&self) -> Relation {
        Relation { quote: self.quoting, ..Relation::new(&self.descriptor, None, None, None) }
    }

    fn create(&self, args: Args) -> Result<Value> {
        let ([], [database, schema, identifier, kind], rest) =
            args.bind_rest("Relation.create", [], ["database", "schema", "identifier", "type"])?;
        let path = Value::dict([("database", database), ("schema", schema), ("identifier", identifier)]);
        self.blank().changed(rest.with("path", path).with("type", or_none(kind)))
    }

    fn create_from(&self, args: Args) -> Result<Value> {
        let ([_, node], [], rest) = args.bind_rest("Relation.create_from", ["quoting", "relation_config"], [])?;
        let path = Value::dict([
            ("database", or_none(field(&node, "database"))),
            ("schema", or_none(field(&node, "schema"))),
            ("identifier", identifier_of(&node)),
        ]);
        self.blank().changed(rest.with("path", path))
    }
}

fn identifier_of(node: &Value) -> Value {
    or_none(["identifier", "alias", "name"].into_iter().find_map(|name| field(node, name)))
}

impl Object for RelationClass {
    fn type_name(&self) -> &str {
        "type"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        self.blank().is_unsupported(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.constant(name))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Self::function(name).map(Method::new)
    }

    fn repr(&self) -> String {
        format!("<class '{}'>", class_name(&self.descriptor.name, "Relation"))
    }
}

/// dbt's enumeration of the types of relation. Calling it with a type's name gives that type.
struct RelationTypes;

impl RelationTypes {
    fn constant(name: &str) -> Option<Value> {
        RelationKind::CONSTANTS
            .into_iter()
            .find(|(constant, _)| *constant == name)
            .map(|(_, kind)| kind.as_str().into())
    }
}

impl Object for RelationTypes {
    fn type_name(&self) -> &str {
        "RelationType"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(Self::constant(name))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        let ([name], []) = args.bind("RelationType", ["value"], [])?;
        Ok(name.to_string().parse::<RelationKind>()?.as_str().into())
    }
}
