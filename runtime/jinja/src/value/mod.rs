//! A value as Python sees it, carried in minijinja's own cell so that it crosses the virtual machine unchanged.

mod access;
mod arithmetic;
mod compare;
mod convert;
mod json;
mod object;
pub(crate) mod repr;

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use minijinja::value::ValueKind;

pub use self::access::sequence_index;
pub(crate) use self::access::{SliceBounds, member_of};
pub use self::arithmetic::Operator;
pub use self::compare::sort_by_key;
pub(crate) use self::compare::{Comparison, Key};
pub use self::json::{JsonStyle, json_dumps, json_loads};
use self::object::NativeFunction;
pub use self::object::{Iter, Method, Object, iterate};
use crate::limits::nested_free;
use crate::types::{Bytes, NamedTuple};
use crate::{Args, Decimal, Dict, Error, List, Result, Tuple};

/// Any value in a template. `Display` is Python's `str`, `Debug` its `repr`, and `==` its equality.
#[derive(Clone, Default)]
pub struct Value(pub(crate) minijinja::Value);

/// A [`Value`] to match on.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Undefined,
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(&'a str),
    Object(&'a dyn Object),
}

/// What a native render makes of a string that is its whole output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Text,
    Bool,
    Number,
    Native,
    /// A member of a Python enum of strings, which is text that also has `name` and `value`.
    Enumerated,
}

enum Boxed {
    Object(ManuallyDrop<Arc<dyn Object>>),
    Undefined { message: String, lenient: bool },
    Marked(String, Mark),
}

impl Drop for Boxed {
    fn drop(&mut self) {
        if let Self::Object(object) = self {
            // SAFETY: nothing reads the field after this.
            nested_free(|| unsafe { ManuallyDrop::drop(object) });
        }
    }
}

impl std::fmt::Debug for Boxed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("<Python value>")
    }
}

/// The virtual machine asks a value for nothing but its truth.
impl minijinja::value::Object for Boxed {
    fn is_true(self: &Arc<Self>) -> bool {
        match &**self {
            Self::Object(object) => object.is_true(),
            Self::Undefined { .. } => false,
            Self::Marked(text, _) => !text.is_empty(),
        }
    }
}

impl Value {
    pub const UNDEFINED: Self = Self(minijinja::Value::UNDEFINED);

    pub fn none() -> Self {
        Self::from(())
    }

    /// An undefined value that fails with `message` if it is used as anything but empty or false.
    pub fn undefined(message: impl Into<String>) -> Self {
        Self::boxing(Boxed::Undefined { message: message.into(), lenient: false })
    }

    pub fn object(object: impl Object) -> Self {
        Self::shared(Arc::new(object))
    }

    pub fn shared(object: Arc<dyn Object>) -> Self {
        Self::boxing(Boxed::Object(ManuallyDrop::new(object)))
    }

    pub fn function(name: &'static str, call: impl Fn(Args) -> Result<Self> + Send + Sync + 'static) -> Self {
        Self::object(NativeFunction { name, call })
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::object(List::new(items.into_iter().map(Into::into).collect()))
    }

    pub fn tuple(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::object(Tuple(items.into_iter().map(Into::into).collect()))
    }

    pub fn dict<K: AsRef<str>, V: Into<Self>>(pairs: impl IntoIterator<Item = (K, V)>) -> Self {
        Self::object(pairs.into_iter().collect::<Dict>())
    }

    pub fn bytes(bytes: Vec<u8>) -> Self {
        Self::object(Bytes(bytes))
    }

    pub(crate) fn marked(text: String, mark: Mark) -> Self {
        Self::boxing(Boxed::Marked(text, mark))
    }

    /// A member of one of dbt's enums, such as a result's status.
    pub fn enumerated(text: impl Into<String>) -> Self {
        Self::marked(text.into(), Mark::Enumerated)
    }

    /// Jinja2's `Markup`: text that `escape` leaves alone.
    pub(crate) fn markup(text: String) -> Self {
        Self(minijinja::Value::from_safe_string(text))
    }

    fn boxing(boxed: Boxed) -> Self {
        Self(minijinja::Value::from_object(boxed))
    }

    fn boxed(&self) -> Option<&Boxed> {
        self.0.downcast_object_ref()
    }

    pub fn view(&self) -> View<'_> {
        match self.boxed() {
            Some(Boxed::Object(object)) => View::Object(&***object),
            Some(Boxed::Marked(text, _)) => View::Str(text),
            Some(Boxed::Undefined { .. }) => View::Undefined,
            None => match self.0.kind() {
                ValueKind::String => View::Str(self.0.as_str().unwrap_or_default()),
                ValueKind::None => View::None,
                ValueKind::Bool => View::Bool(self.0.is_true()),
                ValueKind::Number if self.0.is_integer() => View::Int(self.0.clone().try_into().unwrap_or_default()),
                ValueKind::Number => View::Float(self.0.clone().try_into().unwrap_or_default()),
                _ => View::Undefined,
            },
        }
    }

    /// The name of the value's Python class.
    pub fn type_name(&self) -> &str {
        match self.view() {
            View::Undefined => "Undefined",
            View::None => "NoneType",
            View::Bool(_) => "bool",
            View::Int(_) => "int",
            View::Float(_) => "float",
            View::Str(_) => "str",
            View::Object(object) => object.type_name(),
        }
    }

    pub fn is_true(&self) -> bool {
        self.0.is_true()
    }

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_undefined(&self) -> bool {
        self.0.is_undefined() || matches!(self.boxed(), Some(Boxed::Undefined { .. }))
    }

    pub fn is_mapping(&self) -> bool {
        self.as_object().is_some_and(Object::is_mapping)
    }

    pub fn is_callable(&self) -> bool {
        self.as_object().is_some_and(Object::is_callable)
    }

    pub(crate) fn is_markup(&self) -> bool {
        self.0.is_safe()
    }

    pub(crate) fn mark(&self) -> Option<Mark> {
        match self.boxed()? {
            Boxed::Marked(_, mark) => Some(*mark),
            _ => None,
        }
    }

    /// The value, unless it is none or undefined.
    pub fn given(self) -> Option<Self> {
        (!self.is_none() && !self.is_undefined()).then_some(self)
    }

    pub fn as_str(&self) -> Option<&str> {
        self.0.as_str().or_else(|| match self.boxed()? {
            Boxed::Marked(text, _) => Some(text),
            _ => None,
        })
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let View::Bool(flag) = self.view() { Some(flag) } else { None }
    }

    /// An integer; as in Python, a boolean is one.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_int()?.try_into().ok()
    }

    pub(crate) fn as_int(&self) -> Option<i128> {
        match self.view() {
            View::Int(n) => Some(n),
            View::Bool(flag) => Some(flag.into()),
            _ => None,
        }
    }

    /// Any number, decimals included.
    pub fn as_f64(&self) -> Option<f64> {
        match self.view() {
            View::Float(x) => Some(x),
            View::Object(_) => self.downcast().map(Decimal::to_f64),
            _ => self.as_int().map(|n| n as f64),
        }
    }

    pub fn try_str(&self) -> Result<&str> {
        self.as_str().ok_or_else(|| self.unexpected("a string"))
    }

    pub fn try_i64(&self) -> Result<i64> {
        self.as_i64().ok_or_else(|| self.unexpected("an integer"))
    }

    pub(crate) fn try_f64(&self) -> Result<f64> {
        self.as_f64().ok_or_else(|| self.unexpected("a number"))
    }

    pub(crate) fn try_downcast<T: Object>(&self, expected: &str) -> Result<&T> {
        self.downcast().ok_or_else(|| self.unexpected(expected))
    }

    pub(crate) fn as_object(&self) -> Option<&dyn Object> {
        match self.boxed()? {
            Boxed::Object(object) => Some(&***object),
            _ => None,
        }
    }

    pub(crate) fn as_tuple(&self) -> Option<&[Self]> {
        let plain = self.downcast::<Tuple>().map(|tuple| &tuple.0[..]);
        plain.or_else(|| self.downcast::<NamedTuple>().map(|named| &named.tuple.0[..]))
    }

    pub fn downcast<T: Object>(&self) -> Option<&T> {
        (self.as_object()? as &dyn Any).downcast_ref()
    }

    pub fn downcast_arc<T: Object>(&self) -> Option<Arc<T>> {
        match self.boxed()? {
            Boxed::Object(object) => (Arc::clone(object) as Arc<dyn Any + Send + Sync>).downcast().ok(),
            _ => None,
        }
    }

    /// Tells one object from another, as Python's `id` does.
    pub(crate) fn address(&self) -> Option<usize> {
        self.as_object().map(|object| std::ptr::from_ref(object).addr())
    }

    fn undefined_message(&self) -> &str {
        match self.boxed() {
            Some(Boxed::Undefined { message, .. }) => message,
            _ => "the value is undefined",
        }
    }

    pub(crate) fn is_lenient(&self) -> bool {
        matches!(self.boxed(), Some(Boxed::Undefined { lenient: true, .. }))
    }

    /// The undefined value of parsing: an attribute, an index or a call of it is the value again.
    pub(crate) fn to_lenient(&self) -> Self {
        Self::boxing(Boxed::Undefined { message: self.undefined_message().to_owned(), lenient: true })
    }

    pub(crate) fn require_defined(&self) -> Result<()> {
        if self.is_undefined() { Err(Error::new(self.undefined_message())) } else { Ok(()) }
    }

    /// The error for a value of the wrong type.
    pub(crate) fn unexpected(&self, expected: &str) -> Error {
        match self.require_defined() {
            Ok(()) => Error::new(format!("expected {expected}, but got a value of type '{}'", self.type_name())),
            Err(undefined) => undefined,
        }
    }
}
