//! Jinja's `target`.

use rabbet_jinja::{Dict, Error, Iter, Method, Object, Result, Value};

use crate::TargetFacts;

/// A plain mapping, unless the profile sets a field that dbt would show and rabbet does not.
pub(crate) fn target_value(target: &TargetFacts) -> Value {
    let withheld = target.descriptor.unsupported.target.iter().filter(|key| !target.values.contains_key(*key));
    let (fields, withheld) = (Value::from(&target.values), withheld.cloned().collect::<Vec<_>>());
    if withheld.is_empty() { fields } else { Value::object(Partial { fields, withheld }) }
}

/// Whether a template has set or removed a field.
pub(crate) fn was_changed(target: &Value) -> bool {
    target.downcast::<Partial>().map_or(target, |it| &it.fields).downcast().is_none_or(Dict::was_changed)
}

struct Partial {
    fields: Value,
    withheld: Vec<String>,
}

impl Object for Partial {
    fn type_name(&self) -> &str {
        "dict"
    }

    fn method(&self, name: &str) -> Option<Method> {
        let name = ["copy", "update", "setdefault", "pop"].into_iter().find(|known| *known == name)?;
        Some(Method::new(move |this: &Self, args| this.fields.call_method(name, args)))
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        if let Some(key) = self.withheld.iter().find(|withheld| key.as_str() == Some(withheld)) {
            return Err(Error::new(format!(
                "`target.{key}` is not supported: that part of a profile can hold secrets. Use a var for what you need"
            )));
        }
        self.fields.contains(key)?.then(|| self.fields.item(key)).transpose()
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.fields.contains(key)
    }

    fn length(&self) -> Option<usize> {
        self.fields.length().ok()
    }

    fn iter(&self) -> Option<Iter> {
        self.fields.iter().ok()
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.fields.repr()
    }
}
