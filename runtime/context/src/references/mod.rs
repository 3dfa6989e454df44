//! `ref`, `source`, `function`, `metric` and `this`. Parsing records the calls; running resolves them.

mod calls;
mod metric;
mod resolve;

use std::sync::Arc;

use rabbet_jinja::{Args, Result, Undefined, Value};
use rabbet_manifest::{Node, NodeKind};

pub use self::calls::{ConfigCall, NamedCall, Recorded, RefCall, SourceCall};
use self::metric::Metric;
use self::resolve::Resolver;
use crate::context::{Phase, Subject};
use crate::{Context, Globals, Relation, RelationKind};

pub(crate) fn reference(context: &Context, args: Args) -> Result<Value> {
    let call = RefCall::from_args(args)?;
    if let Some(resolver) = Resolver::of(context) {
        return Ok(resolver.reference(&call)?.into());
    }
    context.recorded().refs.push(call);
    Ok(placeholder(context).into())
}

pub(crate) fn source(context: &Context, args: Args) -> Result<Value> {
    let call = SourceCall::from_args(args)?;
    if let Some(resolver) = Resolver::of(context) {
        return Ok(resolver.source(&call)?.into());
    }
    context.recorded().sources.push(call);
    Ok(placeholder(context).into())
}

pub(crate) fn function(context: &Context, args: Args) -> Result<Value> {
    let call = NamedCall::from_args("function", args)?;
    if let Some(resolver) = Resolver::of(context) {
        return Ok(resolver.function(&call)?.into());
    }
    context.recorded().functions.push(call);
    Ok(placeholder(context).with_kind(RelationKind::Function).into())
}

pub(crate) fn metric(context: &Context, args: Args) -> Result<Value> {
    let call = NamedCall::from_args("metric", args)?;
    if let Some(running) = context.running() {
        return Ok(Metric::resolve(running.runtime.manifest(), &call, context.package())?.into());
    }
    context.recorded().metrics.push(call.clone());
    Ok(Metric::unresolved(call).into())
}

pub(crate) fn this(context: &Context, node: &Node) -> Value {
    match (context.unit_test(), Resolver::of(context)) {
        (Some(setup), Some(resolver)) => setup.this.as_ref().and_then(|id| resolver.fixture(setup, id).ok()).into(),
        _ if matches!(node.kind, NodeKind::Operation { .. }) => Value::none(),
        _ => context.globals().node_relation(node).into(),
    }
}

/// While parsing, every reference gives the node's own relation.
fn placeholder(context: &Context) -> Relation {
    let (globals, target) = (context.globals(), context.globals().target());
    match context.node() {
        Some(node) => globals.node_relation(node),
        None => globals.relation(target.database.as_deref(), Some(&target.schema), None),
    }
}

impl Globals {
    /// The calls in an expression without braces, such as an exposure's `ref('orders')`.
    pub fn references_in(self: &Arc<Self>, package: &str, expression: &str) -> rabbet_report::Result<Recorded> {
        let context = Context::new(self, package, Subject::None, Phase::Naming);
        // A project's own `ref` macro has no say here.
        let scope = rabbet_jinja::Dict::default();
        let builtins = context.get("builtins").unwrap_or_default();
        for name in ["ref", "source", "metric", "function", "var", "env_var", "target"] {
            scope.insert(name, builtins.attr(name)?);
        }
        rabbet_jinja::evaluate("", expression, Arc::new(scope), Undefined::Normal).map_err(|mut error| {
            error.at = None;
            error
        })?;
        Ok(context.take_recorded())
    }
}
