//! The trait through which Rust types behave as Python objects.

use std::any::Any;
use std::cmp::Ordering;

use crate::error::fail;
use crate::{Args, Operator, Result, Value};

/// A pass over a value's items.
pub type Iter = Box<dyn Iterator<Item = Result<Value>> + Send + Sync>;

pub fn iterate(items: Vec<Value>) -> Iter {
    Box::new(items.into_iter().map(Ok))
}

/// A Python object. Each default is what a class that leaves the operation out would do.
pub trait Object: Any + Send + Sync {
    fn type_name(&self) -> &str;

    /// For `None`, `.name` goes on to [`Object::method`] and [`Object::item`], and is then undefined.
    fn attr(&self, _name: &str) -> Result<Option<Value>> {
        Ok(None)
    }

    fn method(&self, _name: &str) -> Option<Method> {
        None
    }

    /// Whether the Python original has a member of this name. Asked only for a name that nothing else answered, which
    /// is then an error, and not undefined.
    fn is_unsupported(&self, _name: &str) -> bool {
        false
    }

    fn is_callable(&self) -> bool {
        false
    }

    fn call(&self, _args: Args) -> Result<Value> {
        fail!("'{}' object is not callable", self.type_name())
    }

    fn item(&self, _key: &Value) -> Result<Option<Value>> {
        Ok(None)
    }

    /// Wraps the items that a slice chose from [`Object::iter`].
    fn slice(&self, items: Vec<Value>) -> Value {
        Value::tuple(items)
    }

    fn length(&self) -> Option<usize> {
        None
    }

    /// The items; of a mapping, the keys.
    fn iter(&self) -> Option<Iter> {
        None
    }

    fn contains(&self, item: &Value) -> Result<bool> {
        if self.is_mapping() {
            return Ok(self.item(item)?.is_some());
        }
        let Some(items) = self.iter() else { fail!("argument of type '{}' is not iterable", self.type_name()) };
        for candidate in items {
            if candidate? == *item {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_true(&self) -> bool {
        self.length() != Some(0)
    }

    /// A mapping gets `get`, `keys`, `values` and `items` from its [`Object::iter`] and [`Object::item`].
    fn is_mapping(&self) -> bool {
        false
    }

    fn is_number(&self) -> bool {
        false
    }

    fn str(&self) -> String {
        self.repr()
    }

    fn repr(&self) -> String {
        format!("<{} object>", self.type_name())
    }

    /// Asked of both operands, when they are not the same object.
    fn equals(&self, other: &Value) -> bool {
        self.compare(other) == Some(Ordering::Equal)
    }

    fn compare(&self, _other: &Value) -> Option<Ordering> {
        None
    }

    /// Text that equal objects share. Without it, an object is a key by its identity.
    fn hash_key(&self) -> Option<String> {
        None
    }

    /// `reflected` says that this object is the right operand. `None` leaves the operation to the other one.
    fn binary(&self, _op: Operator, _other: &Value, _reflected: bool) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The object's form in [`Value::to_json`].
    fn to_json(&self) -> Option<serde_json::Value> {
        None
    }
}

type MethodBody = dyn Fn(&Value, Args) -> Result<Value> + Send + Sync;

/// A method, not yet bound to its object. One that captures nothing costs no allocation.
pub struct Method(Box<MethodBody>);

impl Method {
    pub fn new<T: Object>(body: impl Fn(&T, Args) -> Result<Value> + Send + Sync + 'static) -> Self {
        Self::on_value(move |this, args| body(this.try_downcast("the method's own object")?, args))
    }

    /// For a method that needs the value which holds its object.
    pub fn on_value(body: impl Fn(&Value, Args) -> Result<Value> + Send + Sync + 'static) -> Self {
        Self(Box::new(body))
    }

    /// A method that takes no arguments and cannot fail.
    pub(crate) fn plain<T: Object, V: Into<Value>>(body: impl Fn(&T) -> V + Send + Sync + 'static) -> Self {
        Self::new(move |this: &T, args| args.none("the method").map(|()| body(this).into()))
    }

    pub(crate) fn call(&self, this: &Value, args: Args) -> Result<Value> {
        (self.0)(this, args)
    }

    pub(super) fn bind(self, this: Value, name: &str) -> Value {
        Value::object(BoundMethod { method: self, this, name: name.to_owned() })
    }
}

struct BoundMethod {
    method: Method,
    this: Value,
    name: String,
}

impl Object for BoundMethod {
    fn type_name(&self) -> &str {
        "method"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        self.method.call(&self.this, args)
    }

    fn repr(&self) -> String {
        format!("<built-in method {} of {} object>", self.name, self.this.type_name())
    }
}

pub(crate) struct NativeFunction<F> {
    pub name: &'static str,
    pub call: F,
}

impl<F: Fn(Args) -> Result<Value> + Send + Sync + 'static> Object for NativeFunction<F> {
    fn type_name(&self) -> &str {
        "function"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        (self.call)(args)
    }

    fn repr(&self) -> String {
        format!("<function {}>", self.name)
    }
}
