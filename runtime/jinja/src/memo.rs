//! Keeps what a macro gave for its arguments, where the call did nothing else and read nothing that can change.
//!
//! Only plain data is a key or a result, and each caller gets a copy of its own to change.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;

use crate::builtins::Namespace;
use crate::{Args, Dict, List, Result, Tuple, Value, View, is_pure, unmetered};

const MAX_KEY_BYTES: usize = 4 << 10;
const MAX_RESULT_BYTES: usize = 1 << 20;
/// What one macro may keep in all.
const MAX_KEPT_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 32;
/// A macro is no longer looked up once this many calls have found nothing, and [`MISSES_PER_HIT`] more for each that
/// did find something.
const FIRST_MISSES: usize = 256;
const MISSES_PER_HIT: usize = 4;

#[derive(Default)]
pub(crate) struct Memo {
    results: RwLock<HashMap<Vec<u8>, Value>>,
    kept_bytes: AtomicUsize,
    hits: AtomicUsize,
    misses: AtomicUsize,
}

impl Memo {
    /// `scope` is the caller's [`crate::Context::memo_scope`].
    pub fn call(
        &self,
        scope: impl Fn() -> Option<usize>,
        args: Args,
        run: impl FnOnce(Args) -> Result<Value>,
    ) -> Result<Value> {
        if self.misses.load(Relaxed) > FIRST_MISSES + MISSES_PER_HIT * self.hits.load(Relaxed) {
            return run(args);
        }
        let Some(key) = scope().and_then(|scope| Data::of_call(scope, &args)).map(|data| data.bytes) else {
            self.misses.fetch_add(1, Relaxed);
            return run(args);
        };
        if let Some(known) = self.results.read().get(&key) {
            self.hits.fetch_add(1, Relaxed);
            return Ok(copy(known));
        }
        self.misses.fetch_add(1, Relaxed);

        let given = args.clone();
        let (result, is_pure) = is_pure(|| run(args));
        if let (Ok(result), true) = (&result, is_pure)
            && let Some(mut data) = scope().and_then(|scope| Data::of_call(scope, &given))
            // The macro may have changed an argument, or put one in its result.
            && data.bytes == key
            && data.add(result, MAX_RESULT_BYTES, 0).is_some()
            && self.kept_bytes.fetch_add(data.bytes.len(), Relaxed) < MAX_KEPT_BYTES
        {
            unmetered(|| self.results.write().insert(key, copy(result)));
        }
        result
    }
}

/// Values as bytes that are equal only if no template can tell the values apart.
struct Data {
    bytes: Vec<u8>,
    /// A list or a dict that is held twice would come apart in a copy.
    containers: HashSet<usize>,
}

impl Data {
    fn of_call(scope: usize, args: &Args) -> Option<Self> {
        let mut data = Self { bytes: Vec::with_capacity(128), containers: HashSet::default() };
        data.bytes.extend(scope.to_ne_bytes());
        args.positional.iter().try_for_each(|value| data.add(value, MAX_KEY_BYTES, 0))?;
        for (name, value) in &args.keywords {
            data.add_text(b'=', name, MAX_KEY_BYTES)?;
            data.add(value, MAX_KEY_BYTES, 0)?;
        }
        Some(data)
    }

    fn add_text(&mut self, tag: u8, text: &str, limit: usize) -> Option<()> {
        (self.bytes.len() + text.len() <= limit).then(|| {
            self.bytes.push(tag);
            self.bytes.extend(text.len().to_ne_bytes());
            self.bytes.extend(text.as_bytes());
        })
    }

    /// None for what is not plain data, or is too large.
    fn add(&mut self, value: &Value, limit: usize, depth: usize) -> Option<()> {
        if self.bytes.len() > limit || depth > MAX_DEPTH {
            return None;
        }
        match value.view() {
            View::None => self.bytes.push(b'n'),
            View::Bool(flag) => self.bytes.extend([b'b', flag.into()]),
            View::Int(number) => self.bytes.extend([b'i'].into_iter().chain(number.to_ne_bytes())),
            View::Float(number) => self.bytes.extend([b'f'].into_iter().chain(number.to_ne_bytes())),
            View::Str(text) if !value.is_markup() && value.mark().is_none() => self.add_text(b's', text, limit)?,
            View::Str(_) | View::Undefined => return None,
            View::Object(object) => {
                let is_small = object.length().is_none_or(|length| length <= limit);
                let (tag, items) =
                    (is_small && self.containers.insert(value.address()?)).then(|| contents(value))??;
                self.bytes.push(tag);
                items.iter().try_for_each(|item| self.add(item, limit, depth + 1))?;
                self.bytes.push(b')');
            }
        }
        Some(())
    }
}

fn contents(container: &Value) -> Option<(u8, Vec<Value>)> {
    let flat = |dict: &Dict| dict.pairs().into_iter().flat_map(<[Value; 2]>::from).collect();
    (container.downcast::<List>().map(|list| (b'[', list.to_vec())))
        .or_else(|| container.downcast::<Tuple>().map(|tuple| (b'(', tuple.0.clone())))
        .or_else(|| container.downcast::<Dict>().map(|dict| (b'{', flat(dict))))
        .or_else(|| container.downcast::<Namespace>().map(|namespace| (b'<', flat(&namespace.0))))
}

/// Of a value that [`Data`] took.
fn copy(value: &Value) -> Value {
    if value.as_object().is_none() {
        value.clone()
    } else if let Some(list) = value.downcast::<List>() {
        Value::list(list.to_vec().iter().map(copy))
    } else if let Some(dict) = value.downcast::<Dict>() {
        dict.with_values(copy).into()
    } else if let Some(namespace) = value.downcast::<Namespace>() {
        Namespace(namespace.0.with_values(copy)).into()
    } else {
        Value::tuple(value.as_tuple().unwrap_or_default().iter().map(copy))
    }
}
