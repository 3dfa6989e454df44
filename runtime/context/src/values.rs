//! Small conversions between Jinja's values and Rust's.

use rabbet_jinja::{Args, Error, Method, Object, Result, Value};

use crate::unsupported::Members;

/// A method that takes no argument.
pub(crate) fn getter<T: Object, V: Into<Value>>(get: impl Fn(&T) -> V + Send + Sync + 'static) -> Method {
    Method::new(move |this: &T, args: Args| args.bind("the method", [], []).map(|_| get(this).into()))
}

/// An optional argument, unless it is none or undefined.
pub(crate) fn given(argument: Option<Value>) -> Option<Value> {
    argument.and_then(Value::given)
}

pub(crate) fn or_none(argument: Option<Value>) -> Value {
    argument.unwrap_or_else(Value::none)
}

pub(crate) fn is_set(argument: Option<Value>) -> bool {
    argument.is_some_and(|flag| flag.is_true())
}

/// What functions that are called for their effect give, so that `{{ f() }}` prints nothing.
pub(crate) fn nothing() -> Value {
    Value::from("")
}

pub(crate) fn text(value: &Value, what: &str) -> Result<String> {
    match value.as_str() {
        Some(text) => Ok(text.to_owned()),
        None if value.is_undefined() => Err(Error::new(format!("{what} must be a string, but is undefined"))),
        None => Err(Error::new(format!("{what} must be a string, not {} {}", value.type_name(), value.repr()))),
    }
}

pub(crate) fn optional_text(value: &Value, what: &str) -> Result<Option<String>> {
    if value.is_none() { Ok(None) } else { text(value, what).map(Some) }
}

pub(crate) fn count(value: &Value) -> Result<usize> {
    usize::try_from(value.try_i64()?).map_err(|_| Error::new(format!("{value} is negative, and cannot be a count")))
}

/// A string as one item, or the items of any other sequence.
pub(crate) fn one_or_many(value: &Value) -> Result<Vec<Value>> {
    if value.as_str().is_some() || value.as_i64().is_some() { Ok(vec![value.clone()]) } else { value.to_vec() }
}

/// The entry of a mapping, or the attribute of an object, if it has a value.
pub(crate) fn field(owner: &Value, name: &str) -> Option<Value> {
    owner.item(&name.into()).ok().and_then(Value::given)
}

/// dbt names an adapter's classes after it, and packages test for the ending.
pub(crate) fn class_name(adapter: &str, class: &str) -> String {
    let mut letters = adapter.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(class.chars()).collect()
}

/// Values that are read as attributes only, like Python's `Namespace`.
pub(crate) struct Attributes {
    pub class: &'static str,
    pub values: Vec<(String, Value)>,
    pub unsupported: Members,
}

impl Attributes {
    pub fn value<K: Into<String>>(class: &'static str, values: impl IntoIterator<Item = (K, Value)>) -> Value {
        Self::lacking(class, Members::NONE, values)
    }

    pub fn lacking<K: Into<String>>(
        class: &'static str,
        unsupported: Members,
        values: impl IntoIterator<Item = (K, Value)>,
    ) -> Value {
        let values = values.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Value::object(Self { class, values, unsupported })
    }
}

impl Object for Attributes {
    fn type_name(&self) -> &str {
        self.class
    }

    fn is_unsupported(&self, name: &str) -> bool {
        self.unsupported.has(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone()))
    }

    fn repr(&self) -> String {
        let shown: Vec<_> = self.values.iter().map(|(name, value)| format!("{name}={}", value.repr())).collect();
        format!("{}({})", self.class, shown.join(", "))
    }
}

/// Text without Jinja, as dbt's native rendering leaves it: Jinja drops one last line end.
pub(crate) fn as_native_text(text: &str) -> &str {
    text.strip_suffix('\n').unwrap_or(text)
}

/// Stops text that renders itself before the stack runs out.
pub(crate) fn check_nesting(depth: usize, what: impl FnOnce() -> String) -> Result<()> {
    const MAX_NESTING: usize = 50;
    if depth < MAX_NESTING { Ok(()) } else { Err(Error::new(format!("{} refers to itself without end", what()))) }
}
