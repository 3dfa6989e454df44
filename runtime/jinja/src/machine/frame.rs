//! The state of one running function: its variables and its output.

use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_report::{Origin, Piece};

use crate::builtins::{self, Namespace};
use crate::error::fail;
use crate::limits::check_text;
use crate::{Context, Error, Result, Undefined, Value};

#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub undefined: Undefined,
    /// Whether a lone printed value is kept as it is.
    pub native: bool,
    pub in_macro: bool,
    /// Whether to note where each piece of the output comes from.
    pub maps: bool,
}

impl Mode {
    pub const MACRO: Self = Self { undefined: Undefined::Normal, native: false, in_macro: true, maps: false };
}

/// Where a variable is kept.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// How many functions further out.
    pub levels_out: usize,
    pub index: usize,
}

/// The left side of an assignment.
pub(crate) enum Target {
    Variable(usize),
    Unpack(Vec<Target>),
    /// An attribute of the namespace in that variable.
    Attribute(usize, Box<str>),
}

#[derive(Default)]
pub(crate) struct Output {
    pub text: String,
    /// In a native render, the value that was printed, if nothing else was.
    pub lone_value: Option<Value>,
    /// Of a template's own text. Their origins are offsets in the syntax tree.
    pub pieces: Vec<Piece>,
    started: bool,
    /// Where the text of each open `set` or `filter` block starts.
    captures: Vec<usize>,
}

#[derive(Default)]
struct State {
    /// `None` until a variable is assigned, so that a read falls through to the scope around it.
    slots: Vec<Option<Value>>,
    output: Output,
    failure: Option<(Error, u32)>,
}

pub(crate) struct Frame {
    pub context: Arc<dyn Context>,
    pub mode: Mode,
    outer: Option<Arc<Frame>>,
    state: Mutex<State>,
}

impl Frame {
    pub fn new(context: Arc<dyn Context>, mode: Mode, slots: Vec<Option<Value>>) -> Self {
        Self { context, mode, outer: None, state: Mutex::new(State { slots, ..State::default() }) }
    }

    /// For a function that sees this one's variables.
    pub fn inner(self: &Arc<Self>, slots: Vec<Option<Value>>) -> Self {
        Self { outer: Some(Arc::clone(self)), ..Self::new(Arc::clone(&self.context), self.mode, slots) }
    }

    pub fn read(&self, slot: Slot) -> Option<Value> {
        let owner = (0..slot.levels_out).try_fold(self, |frame, _| frame.outer.as_deref())?;
        owner.state.lock().slots.get(slot.index)?.clone()
    }

    pub fn local(&self, index: usize) -> Option<Value> {
        self.read(Slot { levels_out: 0, index })
    }

    pub fn write(&self, index: usize, value: Value) {
        let slots = &mut self.state.lock().slots;
        if slots.len() <= index {
            slots.resize(index + 1, None);
        }
        slots[index] = Some(value);
    }

    /// Forgets the variables from `index` on, as each pass of a loop starts afresh.
    pub fn forget_from(&self, index: usize) {
        self.state.lock().slots.truncate(index);
    }

    pub fn assign(&self, target: &Target, value: Value) -> Result<()> {
        match target {
            Target::Variable(index) => self.write(*index, value),
            Target::Attribute(index, name) => {
                let owner = self.local(*index).unwrap_or_default();
                let Some(namespace) = owner.downcast::<Namespace>() else {
                    fail!(
                        "cannot set `{name}` on a value of type '{}': only a namespace() allows it",
                        owner.type_name()
                    )
                };
                namespace.set(name, value);
            }
            Target::Unpack(targets) => {
                let items = value.to_vec()?;
                if items.len() != targets.len() {
                    fail!("cannot unpack {} value(s) into {} name(s)", items.len(), targets.len());
                }
                targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item))?;
            }
        }
        Ok(())
    }

    /// A name that the template has not set.
    pub fn lookup(&self, name: &str) -> Result<Value> {
        let found = Arc::clone(&self.context).lookup(name)?.or_else(|| builtins::global(name));
        Ok(found.unwrap_or_else(|| self.missing(name)))
    }

    pub fn missing(&self, name: &str) -> Value {
        self.by_mode(Value::undefined(format!("'{name}' is undefined")))
    }

    /// Makes an undefined value lenient, if this frame's are.
    pub fn by_mode(&self, value: Value) -> Value {
        if self.mode.undefined == Undefined::Lenient && value.is_undefined() { value.to_lenient() } else { value }
    }

    pub fn print_text(&self, text: &str, origin: Origin) -> Result<()> {
        self.push(text, None, origin)
    }

    pub fn print(&self, value: Value, origin: Origin) -> Result<()> {
        self.push(&value.text(), self.mode.native.then(|| value.clone()), origin)
    }

    fn push(&self, text: &str, value: Option<Value>, origin: Origin) -> Result<()> {
        let output = &mut self.state.lock().output;
        check_text(output.text.len() + text.len())?;
        if self.mode.maps && output.captures.is_empty() && !text.is_empty() {
            output.pieces.push(Piece { start: output.text.len(), origin });
        }
        output.text.push_str(text);
        if output.captures.is_empty() {
            output.lone_value = value.filter(|_| !output.started);
            output.started = true;
        }
        Ok(())
    }

    pub fn begin_capture(&self) {
        let output = &mut self.state.lock().output;
        output.captures.push(output.text.len());
    }

    pub fn end_capture(&self) -> String {
        let output = &mut self.state.lock().output;
        output.captures.pop().map(|start| output.text.split_off(start)).unwrap_or_default()
    }

    pub(super) fn fail(&self, error: Error, offset: u32) {
        self.state.lock().failure = Some((error, offset));
    }

    pub(super) fn take_failure(&self) -> Option<(Error, u32)> {
        self.state.lock().failure.take()
    }

    /// Drops the variables too, since a loop among them may hold this frame.
    pub(super) fn finish(&self) -> Output {
        let state = std::mem::take(&mut *self.state.lock());
        state.output
    }
}
