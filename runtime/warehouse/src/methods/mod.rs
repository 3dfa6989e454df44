//! The methods of Jinja's `adapter`. Jinja's values become types here, and the session does the work.

mod columns;
mod incremental;
mod pure;
mod relations;
mod seeding;
mod statements;

use std::sync::Arc;

use rabbet_context::{AdapterMethods, Context, Relation, Table};
use rabbet_contract::MethodCall;
use rabbet_jinja::{Args, Value};
use rabbet_manifest::Node;
use rabbet_report::{Diagnostic, Result};
use serde::de::DeserializeOwned;

use crate::{Session, seeds};

type Method = fn(&Session, &Context, Args) -> Result<Value>;

fn method(name: &str) -> Option<Method> {
    let groups =
        [statements::method, relations::method, columns::method, incremental::method, pure::method, seeding::method];
    groups.into_iter().find_map(|group| group(name))
}

/// Whether `adapter` has a method of this name that rabbet's own code answers on every warehouse.
pub fn is_common_method(name: &str) -> bool {
    method(name).is_some() || ["dispatch", "quote", "quote_as_configured", "type"].contains(&name)
}

impl Session {
    fn call_adapters_own(&self, name: &str, args: &Args) -> Result<Value> {
        let kwargs = args.keywords.iter().map(|(key, value)| Ok((key.to_string(), value.to_json()?)));
        let kwargs = kwargs.collect::<Result<_>>()?;
        let args = args.positional.iter().map(Value::to_json).collect::<Result<_, _>>()?;
        Ok(self.adapter().method(&MethodCall { name: name.to_owned(), args, kwargs })?.into())
    }
}

impl AdapterMethods for Session {
    fn has_method(&self, name: &str) -> bool {
        method(name).is_some() || self.descriptor().methods.iter().any(|own| own == name)
    }

    fn call(&self, context: &Context, name: &str, args: Args) -> Result<Value> {
        match method(name) {
            Some(method) => method(self, context, args),
            None => self.call_adapters_own(name, &args),
        }
    }

    fn load_agate_table(&self, _: &Context, seed: &Node) -> Result<Table> {
        seeds::read(self.descriptor(), seed)
    }

    fn relation_exists(&self, context: &Context, relation: &Relation) -> Result<bool> {
        Ok(self.get_relation(context, relation)?.is_some())
    }
}

/// The adapter while parsing. A method that needs the warehouse gives `None`.
pub(crate) struct Offline(pub Arc<Session>);

impl AdapterMethods for Offline {
    fn has_method(&self, name: &str) -> bool {
        self.0.has_method(name)
    }

    fn call(&self, context: &Context, name: &str, args: Args) -> Result<Value> {
        let is_pure = pure::method(name).is_some() || method(name).is_none();
        if is_pure { self.0.call(context, name, args) } else { Ok(Value::none()) }
    }

    fn load_agate_table(&self, context: &Context, seed: &Node) -> Result<Table> {
        self.0.load_agate_table(context, seed)
    }

    fn relation_exists(&self, _: &Context, _: &Relation) -> Result<bool> {
        Ok(false)
    }
}

fn done(outcome: Result<()>) -> Result<Value> {
    outcome.map(|()| Value::none())
}

fn one(args: Args, method: &str, name: &str) -> Result<Value> {
    let ([value], []) = args.bind(method, [name], [])?;
    Ok(value)
}

fn relation_argument(args: Args, method: &str) -> Result<Relation> {
    Relation::of(&one(args, method, "relation")?)
}

fn relation_pair(args: Args, method: &str) -> Result<(Relation, Relation)> {
    let ([from, to], []) = args.bind(method, ["from_relation", "to_relation"], [])?;
    Ok((Relation::of(&from)?, Relation::of(&to)?))
}

fn is_set(flag: Option<Value>, default: bool) -> bool {
    flag.map_or(default, |flag| flag.is_true())
}

fn text(value: Value) -> Option<String> {
    value.given().map(|value| value.to_string())
}

/// `what` names the value in the error.
fn typed<T: DeserializeOwned>(value: &Value, what: &str) -> Result<T> {
    serde_json::from_value(value.to_json()?)
        .map_err(|error| Diagnostic::compilation(format!("{what} cannot be {}: {error}", value.repr())))
}
