//! Python's `dict`, its views, and the methods that every mapping has.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use parking_lot::{Once, RwLock, RwLockWriteGuard};

use crate::error::fail;
use crate::limits::check_items;
use crate::value::{Key, repr};
use crate::{Args, Iter, Method, Object, Operator, Result, Set, Value, iterate};

/// A mutable mapping that keeps the order of insertion, and that threads can share.
#[derive(Default)]
pub struct Dict {
    entries: RwLock<Entries>,
    was_changed: AtomicBool,
    deferred: Option<Box<Deferred>>,
}

/// An entry whose value is costly to make and seldom read.
struct Deferred {
    key: &'static str,
    make: Box<dyn Fn() -> Value + Send + Sync>,
    made: Once,
}

type Entries = IndexMap<Key, Value, RandomState>;

impl<K: AsRef<str>, V: Into<Value>> FromIterator<(K, V)> for Dict {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self::of(pairs.into_iter().map(|(key, value)| (Key(key.as_ref().into()), value.into())).collect())
    }
}

impl Dict {
    fn of(entries: Entries) -> Self {
        Self { entries: RwLock::new(entries), was_changed: AtomicBool::new(false), deferred: None }
    }

    /// The value under `key` is replaced by what `make` gives, before anything but a lookup of another key.
    pub fn with_deferred(self, key: &'static str, make: impl Fn() -> Value + Send + Sync + 'static) -> Self {
        self.whole();
        Self { deferred: Some(Box::new(Deferred { key, make: Box::new(make), made: Once::new() })), ..self }
    }

    fn whole(&self) -> &RwLock<Entries> {
        if let Some(Deferred { key, make, made }) = self.deferred.as_deref() {
            made.call_once(|| {
                let value = make();
                self.entries.write().insert(Key((*key).into()), value);
            });
        }
        &self.entries
    }

    fn change(&self) -> RwLockWriteGuard<'_, Entries> {
        self.was_changed.store(true, Relaxed);
        self.whole().write()
    }

    /// Whether a key was set or removed since it was collected.
    pub fn was_changed(&self) -> bool {
        self.was_changed.load(Relaxed)
    }

    /// A copy, with what `change` makes of each value.
    pub(crate) fn with_values(&self, change: impl Fn(&Value) -> Value) -> Self {
        let mut entries = self.whole().read().clone();
        entries.values_mut().for_each(|value| *value = change(value));
        Self::of(entries)
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        let is_deferred = self.deferred.as_ref().is_some_and(|deferred| deferred.key == key);
        if is_deferred { self.whole() } else { &self.entries }.read().get(key).cloned()
    }

    pub fn get_key(&self, key: &Value) -> Result<Option<Value>> {
        if let Some(key) = key.as_str() {
            return Ok(self.get(key));
        }
        let key = Key::new(key.clone())?;
        Ok(self.whole().read().get(&key).cloned())
    }

    pub fn insert(&self, key: &str, value: Value) {
        self.change().insert(Key(key.into()), value);
    }

    pub fn insert_key(&self, key: Value, value: Value) -> Result<()> {
        let key = Key::new(key)?;
        let mut entries = self.change();
        entries.insert(key, value);
        check_items(entries.len())
    }

    pub fn remove(&self, key: &str) -> Option<Value> {
        self.change().shift_remove(key)
    }

    pub fn pairs(&self) -> Vec<(Value, Value)> {
        self.whole().read().iter().map(|(key, value)| (key.0.clone(), value.clone())).collect()
    }

    pub fn len(&self) -> usize {
        self.whole().read().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn live_keys(self: Arc<Self>) -> Iter {
        self.live(Part::Keys)
    }

    fn live(self: Arc<Self>, part: Part) -> Iter {
        let len = self.len();
        Box::new((0..=len).map_while(move |index| {
            let entries = self.whole().read();
            if entries.len() != len {
                return Some(Err(crate::Error::new("dictionary changed size during iteration")));
            }
            entries.get_index(index).map(|(key, value)| Ok(part.of(&key.0, value)))
        }))
    }

    /// Takes the arguments of `dict(...)`: a mapping or pairs, then keywords.
    pub(crate) fn update(&self, args: Args) -> Result<()> {
        match &args.positional[..] {
            [] => {}
            [mapping] if mapping.has_pairs()? => {
                mapping.pairs()?.into_iter().try_for_each(|(key, value)| self.insert_key(key, value))?;
            }
            [pairs] => {
                pairs.require_defined()?;
                for pair in pairs.iter()? {
                    match <[Value; 2]>::try_from(pair?.to_vec()?) {
                        Ok([key, value]) => self.insert_key(key, value)?,
                        Err(items) => fail!("a dictionary is made of pairs, but an item has length {}", items.len()),
                    }
                }
            }
            more => fail!("a dictionary is made from one positional argument, not {}", more.len()),
        }
        args.keywords.into_iter().for_each(|(key, value)| self.insert(&key, value));
        Ok(())
    }
}

impl Object for Dict {
    fn type_name(&self) -> &str {
        "dict"
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "update" => Method::new(|this: &Self, args| this.update(args).map(Value::from)),
            "get" => Method::new(|this: &Self, args| {
                let ([key], [default]) = args.bind("get", ["key"], ["default"])?;
                Ok(this.get_key(&key)?.or(default).into())
            }),
            "setdefault" => Method::new(|this: &Self, args| {
                let ([key], [default]) = args.bind("setdefault", ["key"], ["default"])?;
                let key = Key::new(key)?;
                Ok(this.change().entry(key).or_insert(default.into()).clone())
            }),
            "pop" => Method::new(|this: &Self, args| {
                let ([key], [default]) = args.bind("pop", ["key"], ["default"])?;
                let key = Key::new(key)?;
                let removed = this.change().shift_remove(&key);
                let Some(value) = removed.or(default) else { fail!("the dictionary has no key {:?}", key.0) };
                Ok(value)
            }),
            "popitem" => Method::new(|this: &Self, args| {
                args.none("popitem")?;
                let Some((key, value)) = this.change().pop() else { fail!("popitem(): dictionary is empty") };
                Ok(Value::tuple([key.0, value]))
            }),
            "fromkeys" => Method::on_value(|_, args| {
                let ([keys], [value]) = args.bind("fromkeys", ["iterable"], ["value"])?;
                let dict = Self::default();
                keys.iter()?.try_for_each(|key| dict.insert_key(key?, value.clone().into()))?;
                Ok(dict.into())
            }),
            "clear" => Method::plain(|this: &Self| this.change().clear()),
            "copy" => Method::plain(|this: &Self| this.with_values(Value::clone)),
            _ => return None,
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        // Jinja2 makes an unhashable subscript undefined.
        Ok(self.get_key(key).ok().flatten())
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(iterate(self.whole().read().keys().map(|key| key.0.clone()).collect()))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.get_key(key)?.is_some())
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        repr::container(self, "{", self.pairs().iter().map(|(key, value)| format!("{key:?}: {value:?}")), "}")
    }

    fn equals(&self, other: &Value) -> bool {
        let Some(other) = other.downcast::<Self>() else { return false };
        let shared =
            |(key, value): &(Value, Value)| other.get_key(key).is_ok_and(|found| found.as_ref() == Some(value));
        self.len() == other.len() && self.pairs().iter().all(shared)
    }
}

pub(crate) fn mapping_method(name: &str) -> Option<Method> {
    let part = match name {
        "keys" => Part::Keys,
        "values" => Part::Values,
        "items" => Part::Items,
        "get" => {
            return Some(Method::on_value(|this, args| {
                let ([key], [default]) = args.bind("get", ["key"], ["default"])?;
                Ok(this.subscript(&key)?.or(default).into())
            }));
        }
        _ => return None,
    };
    Some(Method::on_value(move |this, args| {
        args.none(part.view_name()).map(|()| DictView { mapping: this.clone(), part }.into())
    }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Keys,
    Values,
    Items,
}

impl Part {
    fn of(self, key: &Value, value: &Value) -> Value {
        match self {
            Self::Keys => key.clone(),
            Self::Values => value.clone(),
            Self::Items => Value::tuple([key, value]),
        }
    }

    fn view_name(self) -> &'static str {
        match self {
            Self::Keys => "dict_keys",
            Self::Values => "dict_values",
            Self::Items => "dict_items",
        }
    }
}

/// The live result of `keys()`, `values()` or `items()`.
pub(crate) struct DictView {
    mapping: Value,
    part: Part,
}

impl DictView {
    fn items(&self) -> Vec<Value> {
        self.iter().into_iter().flatten().map_while(Result::ok).collect()
    }

    fn as_set(&self) -> Option<Set> {
        (self.part != Part::Values).then(|| Set::new(self.items()).ok())?
    }
}

impl Object for DictView {
    fn type_name(&self) -> &str {
        self.part.view_name()
    }

    fn length(&self) -> Option<usize> {
        self.mapping.length().ok().or_else(|| Some(self.items().len()))
    }

    fn iter(&self) -> Option<Iter> {
        if let Some(dict) = self.mapping.downcast_arc::<Dict>() {
            return Some(dict.live(self.part));
        }
        let (mapping, part) = (self.mapping.clone(), self.part);
        let with_value = move |key: Value| Ok(part.of(&key, &mapping.subscript(&key)?.unwrap_or_default()));
        let keys = self.mapping.iter().ok()?;
        Some(if part == Part::Keys { keys } else { Box::new(keys.map(move |key| with_value(key?))) })
    }

    fn contains(&self, item: &Value) -> Result<bool> {
        if self.part == Part::Keys { self.mapping.contains(item) } else { Ok(self.items().contains(item)) }
    }

    fn repr(&self) -> String {
        repr::container(self, &format!("{}([", self.type_name()), self.items().iter().map(Value::repr), "])")
    }

    fn equals(&self, other: &Value) -> bool {
        let other = other.downcast().and_then(Self::as_set).map_or_else(|| other.clone(), Value::from);
        self.as_set().is_some_and(|set| set.equals(&other))
    }

    fn binary(&self, op: Operator, other: &Value, reflected: bool) -> Result<Option<Value>> {
        let (Operator::Sub, Some(this)) = (op, self.as_set()) else { return Ok(None) };
        let other = Set::new(other.to_vec()?)?;
        let (left, right) = if reflected { (other, this) } else { (this, other) };
        left.binary(op, &right.into(), false)
    }
}
