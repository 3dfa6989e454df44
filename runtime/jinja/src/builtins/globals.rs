//! The names that every template sees.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::error::fail;
use crate::types::Range;
use crate::{Args, Dict, Error, Method, Object, Result, Value};

pub(crate) fn global(name: &str) -> Option<Value> {
    Some(match name {
        "return" => Value::function("return", |args| Err(Error::returning(args.one("return", "data")?))),
        "range" => Value::function("range", Range::construct),
        "dict" => DictClass.into(),
        "namespace" => Value::function("namespace", |args| Ok(Namespace(dict(args)?).into())),
        "cycler" => Value::function("cycler", Cycler::construct),
        "joiner" => Value::function("joiner", joiner),
        "lipsum" => Value::function("lipsum", |_| fail!("`lipsum` is not supported")),
        _ => return None,
    })
}

fn dict(args: Args) -> Result<Dict> {
    let dict = Dict::default();
    dict.update(args).map(|()| dict)
}

struct DictClass;

impl Object for DictClass {
    fn type_name(&self) -> &str {
        "type"
    }

    fn method(&self, name: &str) -> Option<Method> {
        let from_keys = |_: &Self, args| Value::from(Dict::default()).call_method("fromkeys", args);
        (name == "fromkeys").then(|| Method::new(from_keys))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        dict(args).map(Value::from)
    }
}

fn joiner(args: Args) -> Result<Value> {
    let ([], [separator]) = args.bind("joiner", [], ["sep"])?;
    let (separator, used) = (separator.unwrap_or_else(|| ", ".into()), AtomicBool::new(false));
    Ok(Value::function("joiner", move |args| {
        args.none("joiner")?;
        Ok(if used.swap(true, Relaxed) { separator.clone() } else { "".into() })
    }))
}

/// The one kind of object whose attributes `set` can assign.
pub(crate) struct Namespace(pub(crate) Dict);

impl Namespace {
    pub(crate) fn set(&self, name: &str, value: Value) {
        self.0.insert(name, value);
    }
}

impl Object for Namespace {
    fn type_name(&self) -> &str {
        "Namespace"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.0.get(name))
    }

    fn repr(&self) -> String {
        format!("<Namespace {}>", self.0.repr())
    }
}

struct Cycler {
    items: Vec<Value>,
    steps: AtomicUsize,
}

impl Cycler {
    fn construct(args: Args) -> Result<Value> {
        let items = args.only_positional("cycler")?;
        if items.is_empty() {
            fail!("cycler() needs at least one item");
        }
        Ok(Self { items, steps: AtomicUsize::new(0) }.into())
    }

    fn after(&self, steps: usize) -> Value {
        self.items[steps % self.items.len()].clone()
    }
}

impl Object for Cycler {
    fn type_name(&self) -> &str {
        "Cycler"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "current" => Some(self.after(self.steps.load(Relaxed))),
            "pos" => Some((self.steps.load(Relaxed) % self.items.len()).into()),
            "items" => Some(Value::tuple(&self.items)),
            _ => None,
        })
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "next" => Method::plain(|this: &Self| this.after(this.steps.fetch_add(1, Relaxed))),
            "reset" => Method::plain(|this: &Self| this.steps.store(0, Relaxed)),
            _ => return None,
        })
    }
}
