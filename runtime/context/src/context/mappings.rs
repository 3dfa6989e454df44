//! The mappings through which macros are found by a computed name: `context`, `builtins` and each package.

use std::sync::Arc;

use indexmap::IndexSet;
use rabbet_jinja::{Args, Dict, Iter, Method, Object, Result, Value, iterate, note_impure};

use super::Context;
use crate::library::{CORE, Namespace};
use crate::values::or_none;

/// `dbt`, or a package's name.
pub(super) struct Package {
    pub context: Context,
    pub name: Arc<str>,
}

impl Package {
    fn macros(&self) -> Option<&Namespace> {
        self.context.globals().library.namespace(&self.name)
    }
}

impl Object for Package {
    fn type_name(&self) -> &str {
        "package"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        if let Some(replacement) = self.context.replaced_in(&self.name, name) {
            return Ok(Some(replacement));
        }
        let inherited = || self.context.globals().library.inherited(name).filter(|_| &*self.name == CORE);
        let found = self.macros().and_then(|macros| macros.get(name)).or_else(inherited);
        Ok(found.filter(|found| self.context.is_visible(found)).map(|found| self.context.macro_value(found)))
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        key.as_str().map_or(Ok(None), |name| self.attr(name))
    }

    fn length(&self) -> Option<usize> {
        self.macros().map(Namespace::len)
    }

    fn iter(&self) -> Option<Iter> {
        Some(iterate(self.macros()?.keys().map(Value::from).collect()))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.item(key)?.is_some())
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        format!("<package {}>", self.name)
    }
}

/// `context`, which holds every name and can be changed, or `builtins`, which holds the members alone.
pub(super) enum Names {
    All(Context),
    Members(Context),
}

impl Names {
    fn keys(&self) -> Vec<Value> {
        let (Self::All(context) | Self::Members(context)) = self;
        note_impure();
        let mut names: IndexSet<String> = context.member_names().map(str::to_owned).collect();
        if let Self::All(_) = self {
            let mut others: Vec<_> = context.state().added.read().keys().cloned().collect();
            others.extend(context.globals().library.names(context.package()).map(str::to_owned));
            others.sort_unstable();
            names.extend(others);
        }
        names.into_iter().map(Value::from).collect()
    }

    /// An adapter could otherwise plant text that is later rendered with the project's permissions.
    fn set(&self, name: &Value, value: Value) -> Result<()> {
        let (Self::All(context) | Self::Members(context)) = self;
        context.0.permissions.require_project("change `context`")?;
        note_impure();
        context.set(&name.to_string(), value);
        Ok(())
    }

    fn update(&self, args: Args) -> Result<Value> {
        let changes = Value::from(Dict::default());
        changes.call_method("update", args)?;
        changes.pairs()?.into_iter().try_for_each(|(name, value)| self.set(&name, value))?;
        Ok(Value::none())
    }

    fn set_default(&self, args: Args) -> Result<Value> {
        let ([name], [default]) = args.bind("setdefault", ["key"], ["default"])?;
        let value = self.item(&name)?.unwrap_or_else(|| or_none(default));
        self.set(&name, value.clone()).map(|()| value)
    }

    fn pop(&self, args: Args) -> Result<Value> {
        let ([name], [default]) = args.bind("pop", ["key"], ["default"])?;
        let value = self.item(&name)?.or(default);
        self.set(&name, Value::UNDEFINED)?;
        value.ok_or_else(|| rabbet_jinja::Error::new(format!("`context` has no {}", name.repr())))
    }
}

impl Object for Names {
    fn type_name(&self) -> &str {
        "context"
    }

    fn method(&self, name: &str) -> Option<Method> {
        match (self, name) {
            (Self::All(_), "update") => Some(Method::new(Self::update)),
            (Self::All(_), "setdefault") => Some(Method::new(Self::set_default)),
            (Self::All(_), "pop") => Some(Method::new(Self::pop)),
            _ => None,
        }
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        let found = match (self, key.as_str()) {
            (_, None) => None,
            (Self::All(context), Some(name)) => context.lookup(name)?,
            (Self::Members(context), Some(name)) => context.member(name)?,
        };
        Ok(found.filter(|value| !value.is_undefined()))
    }

    fn length(&self) -> Option<usize> {
        Some(self.keys().len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(iterate(self.keys()))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.item(key)?.is_some())
    }

    fn is_true(&self) -> bool {
        true
    }

    fn is_mapping(&self) -> bool {
        true
    }

    /// Not the values: they hold `context` itself.
    fn to_json(&self) -> Option<crate::Json> {
        Some(self.repr().into())
    }
}
