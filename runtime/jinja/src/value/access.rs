//! Attributes, items, slices, calls and iteration, by Jinja2's rules.

use crate::error::fail;
use crate::limits::{check_items, nested_data};
use crate::types::{self, Range};
use crate::{Args, Dict, Error, Iter, List, Method, Result, Value, View, iterate};

/// The position that `key` names in a sequence, counting from the end if it is negative.
pub fn sequence_index(key: &Value, len: usize) -> Option<usize> {
    let index = key.as_int()?;
    usize::try_from(if index < 0 { index + len as i128 } else { index }).ok().filter(|index| *index < len)
}

/// A slice's bounds, fitted to a length.
pub(crate) struct SliceBounds {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

impl SliceBounds {
    pub fn new([start, stop, step]: [&Value; 3], len: usize) -> Result<Self> {
        let len = len as i64;
        let step = if step.is_none() { 1 } else { step.try_i64()?.clamp(-len - 1, len + 1) };
        if step == 0 {
            fail!("slice step cannot be zero");
        }
        let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
        let fit = |bound: &Value, default: i64| -> Result<i64> {
            let index = if bound.is_none() { return Ok(default) } else { bound.try_i64()? };
            Ok(if index < 0 { index + len } else { index }.clamp(low, high))
        };
        let (first, last) = if step > 0 { (low, high) } else { (high, low) };
        Ok(Self { start: fit(start, first)?, stop: fit(stop, last)?, step })
    }

    fn choose<T: Clone>(&self, items: &[T]) -> Vec<T> {
        let Self { start, stop, step } = *self;
        std::iter::successors(Some(start), |index| Some(index + step))
            .take_while(|index| if step > 0 { *index < stop } else { *index > stop })
            .filter_map(|index| items.get(index as usize).cloned())
            .collect()
    }
}

enum Member {
    Data(Value),
    Method(Method),
}

/// `PartialSuccess` for `partial success`.
fn enumerated_name(value: &str) -> String {
    let capitalized =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    match value {
        "runtime error" => "RuntimeErr".into(),
        "unit_test" => "Unit".into(),
        _ => value.split([' ', '-', '_']).map(capitalized).collect(),
    }
}

fn find_member(value: &Value, name: &str) -> Result<Option<Member>> {
    let method = match value.view() {
        View::Object(object) => match object.attr(name)? {
            Some(data) => return Ok(Some(Member::Data(data))),
            None => object.method(name).or_else(|| object.is_mapping().then(|| types::mapping_method(name))?),
        },
        View::Str(text) if value.mark() == Some(super::Mark::Enumerated) => match name {
            "value" => return Ok(Some(Member::Data(text.into()))),
            "name" => return Ok(Some(Member::Data(enumerated_name(text).into()))),
            _ => types::string_method(name),
        },
        View::Str(_) => types::string_method(name),
        View::Bool(_) | View::Int(_) | View::Float(_) => match types::number_attr(value, name) {
            Some(data) => return Ok(Some(Member::Data(data))),
            None => types::number_method(value, name),
        },
        View::Undefined | View::None => None,
    };
    Ok(method.map(Member::Method))
}

/// Python's `getattr`, which looks at no key.
pub(crate) fn member_of(value: &Value, name: &str) -> Result<Option<Value>> {
    Ok(find_member(value, name)?.map(|member| match member {
        Member::Data(data) => data,
        Member::Method(method) => method.bind(value.clone(), name),
    }))
}

impl Value {
    /// What an attribute, an item or a call of an undefined value gives.
    fn through_undefined(&self) -> Result<Self> {
        if !self.is_lenient() {
            self.require_defined()?;
        }
        Ok(self.clone())
    }

    pub(crate) fn lacking(&self, key: &Self) -> Result<Self> {
        if let (View::Object(object), Some(name)) = (self.view(), key.as_str())
            && object.is_unsupported(name)
        {
            return Err(Error::unsupported(self.type_name(), name));
        }
        let owner = if self.is_none() { "None".to_owned() } else { format!("{} object", self.type_name()) };
        let member = if key.as_str().is_some() { "attribute" } else { "element" };
        Ok(Self::undefined(format!("'{owner}' has no {member} {key:?}")))
    }

    /// Python's `value[key]`, which looks at no attribute.
    pub(crate) fn subscript(&self, key: &Self) -> Result<Option<Self>> {
        match self.view() {
            View::Object(object) => object.item(key),
            View::Str(text) => {
                Ok(sequence_index(key, text.chars().count()).and_then(|index| text.chars().nth(index)).map(Self::from))
            }
            _ => Ok(None),
        }
    }

    fn key_named(&self, name: &str) -> Result<Self> {
        let key = Self::from(name);
        self.subscript(&key)?.map_or_else(|| self.lacking(&key), Ok)
    }

    /// Jinja's `.name`: an attribute or method, else a key, else undefined.
    pub fn attr(&self, name: &str) -> Result<Self> {
        if self.is_undefined() {
            return self.through_undefined();
        }
        member_of(self, name)?.map_or_else(|| self.key_named(name), Ok)
    }

    /// Jinja's `[key]`: a key, else an attribute or method, else undefined.
    pub fn item(&self, key: &Self) -> Result<Self> {
        if self.is_undefined() {
            return self.through_undefined();
        }
        if let Some(item) = self.subscript(key)? {
            return Ok(item);
        }
        let member = key.as_str().map(|name| member_of(self, name)).transpose()?.flatten();
        member.map_or_else(|| self.lacking(key), Ok)
    }

    /// Python's `value[start:stop:step]`.
    pub fn slice(&self, bounds: [&Self; 3]) -> Result<Self> {
        match self.view() {
            View::Undefined => self.through_undefined(),
            View::Str(text) => {
                let chars: Vec<char> = text.chars().collect();
                Ok(String::from_iter(SliceBounds::new(bounds, chars.len())?.choose(&chars)).into())
            }
            View::Object(object) if object.length().is_some() && !object.is_mapping() => {
                if let Some(range) = self.downcast::<Range>() {
                    return Ok(range.sliced(&SliceBounds::new(bounds, self.length()?)?).into());
                }
                let items = self.to_vec()?;
                Ok(object.slice(SliceBounds::new(bounds, items.len())?.choose(&items)))
            }
            _ => fail!("'{}' object cannot be sliced", self.type_name()),
        }
    }

    pub fn call(&self, args: Args) -> Result<Self> {
        match self.view() {
            View::Object(object) => object.call(args),
            View::Undefined => self.through_undefined(),
            _ => fail!("'{}' object is not callable", self.type_name()),
        }
    }

    /// Jinja's `.name(args)`.
    pub fn call_method(&self, name: &str, args: Args) -> Result<Self> {
        match find_member(self, name)? {
            Some(Member::Method(method)) => method.call(self, args),
            Some(Member::Data(callee)) => callee.call(args),
            None => self.attr(name)?.call(args),
        }
    }

    pub(crate) fn has_member(&self, name: &str) -> Result<bool> {
        Ok(find_member(self, name)?.is_some())
    }

    pub fn length(&self) -> Result<usize> {
        let length = match self.view() {
            View::Str(text) => Some(text.chars().count()),
            View::Undefined => Some(0),
            View::Object(object) => object.length(),
            _ => None,
        };
        let Some(length) = length else { fail!("object of type '{}' has no len()", self.type_name()) };
        Ok(length)
    }

    /// Python's `item in self`.
    pub fn contains(&self, item: &Self) -> Result<bool> {
        match (self.view(), item.as_str()) {
            (View::Str(text), Some(part)) => Ok(text.contains(part)),
            (View::Str(_), None) => fail!("'in <string>' requires string as left operand, not {}", item.type_name()),
            (View::Undefined, _) => Ok(false),
            (View::Object(object), _) => object.contains(item),
            _ => fail!("argument of type '{}' is not iterable", self.type_name()),
        }
    }

    pub fn iter(&self) -> Result<Iter> {
        let items = match self.view() {
            View::Undefined => Some(iterate(Vec::new())),
            View::Str(text) => Some(iterate(text.chars().map(Self::from).collect())),
            View::Object(object) => {
                let live = self.downcast_arc().map(List::live_iter);
                live.or_else(|| self.downcast_arc().map(Dict::live_keys)).or_else(|| object.iter())
            }
            _ => None,
        };
        let Some(items) = items else { fail!("'{}' object is not iterable", self.type_name()) };
        Ok(items)
    }

    pub fn to_vec(&self) -> Result<Vec<Self>> {
        if let Some(list) = self.downcast::<List>() {
            return Ok(list.to_vec());
        }
        self.iter()?.enumerate().map(|(index, item)| check_items(index + 1).and(item)).collect()
    }

    /// Python takes whatever has `keys()` for a mapping, such as a row in `dict(row)` or `f(**row)`.
    pub(crate) fn has_pairs(&self) -> Result<bool> {
        Ok(self.is_mapping() || self.has_member("keys")?)
    }

    /// The keys and values of a mapping.
    pub fn pairs(&self) -> Result<Vec<(Self, Self)>> {
        if let Some(dict) = self.downcast::<Dict>() {
            return Ok(dict.pairs());
        }
        if !self.has_pairs()? {
            return Err(self.unexpected("a mapping"));
        }
        let keys = if self.is_mapping() { self.clone() } else { self.call_method("keys", Args::default())? };
        let with_value = |key: Self| self.subscript(&key).map(|value| (key, value.unwrap_or_default()));
        keys.iter()?.map(|key| with_value(key?)).collect()
    }

    /// Copies lists and dicts at every depth. Other objects are shared.
    pub fn deep_copy(&self) -> Self {
        self.copy_nested().unwrap_or_else(|_| self.clone())
    }

    fn copy_nested(&self) -> Result<Self> {
        if let Some(list) = self.downcast::<List>() {
            nested_data(|| list.to_vec().iter().map(Self::copy_nested).collect())
        } else if let Some(dict) = self.downcast::<Dict>() {
            let copy = Dict::default();
            nested_data(|| dict.pairs().into_iter().try_for_each(|(k, v)| copy.insert_key(k, v.copy_nested()?)))?;
            Ok(copy.into())
        } else {
            Ok(self.clone())
        }
    }
}
