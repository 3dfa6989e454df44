//! Runs compiled code on minijinja's virtual machine, which keeps the stack and takes the jumps.

mod for_loop;
mod frame;
mod parameters;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use minijinja::machinery::{Instructions, eval, make_string_output};
use minijinja::{AutoEscape, Environment, ErrorKind, State};

pub(crate) use self::for_loop::Loop;
pub(crate) use self::frame::{Frame, Mode, Output, Slot, Target};
pub(crate) use self::parameters::{Caller, Parameters, SPECIAL_NAMES};
use crate::limits::nested_call;
use crate::memory::check_memory;
use crate::syntax::Source;
use crate::{Error, Result, Value};

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(Environment::empty);
static NO_BLOCKS: BTreeMap<&str, Instructions<'static>> = BTreeMap::new();

thread_local! {
    static TEMPLATE_LINE: Cell<Option<usize>> = const { Cell::new(None) };
    static RUNNING: RefCell<Option<Arc<Frame>>> = const { RefCell::new(None) };
}

/// What a name means to the running template or macro, for an object that holds no context of its own.
pub fn look_up_in_caller(name: &str) -> Result<Option<Value>> {
    let context = RUNNING.with_borrow(|frame| frame.as_ref().map(|frame| frame.context.clone()));
    context.map_or(Ok(None), |context| context.lookup(name))
}

/// The line of the call that the running template is in, however deep in macros that call now is.
pub fn template_line() -> Option<usize> {
    TEMPLATE_LINE.get()
}

/// Runs a call that the template itself makes, on the given line.
pub fn on_template_line<T>(line: usize, call: impl FnOnce() -> T) -> T {
    // Text that a template renders in turn has lines of its own, which mean nothing in the file.
    let outer = TEMPLATE_LINE.get();
    TEMPLATE_LINE.set(outer.or(Some(line)));
    let result = call();
    TEMPLATE_LINE.set(outer);
    result
}

/// The code of a template, a macro, a `call` body, a loop's condition or a recursive loop.
pub(crate) struct Function {
    pub instructions: Instructions<'static>,
    pub source: Arc<Source>,
    pub parameters: Parameters,
}

/// What a function left behind.
pub(crate) struct Outcome {
    /// Of a function that is one expression.
    pub value: Value,
    pub output: Output,
}

impl Function {
    pub fn run(&self, frame: Frame) -> Result<Outcome> {
        let frame = Arc::new(frame);
        let root = minijinja::Value::UNDEFINED;
        let outer = RUNNING.replace(Some(Arc::clone(&frame)));
        let result = nested_call(|| {
            let mut unused = String::new();
            let mut unused = make_string_output(&mut unused);
            match eval(&ENVIRONMENT, &self.instructions, root, &NO_BLOCKS, &mut unused, AutoEscape::None) {
                Ok((value, _)) => Ok(Value(value.unwrap_or_default())),
                Err(error) => Err(match frame.take_failure() {
                    Some((error, offset)) => error.passing(|| self.source.locate(offset)),
                    None => Error::new(error.to_string()),
                }),
            }
        });
        RUNNING.set(outer);
        let output = frame.finish();
        Ok(Outcome { value: result?, output })
    }
}

/// The values that the machine hands to an operation.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a>(&'a [minijinja::Value]);

impl Operands<'_> {
    pub fn first<const N: usize>(self) -> [Value; N] {
        std::array::from_fn(|index| Value(self.0.get(index).cloned().unwrap_or_default()))
    }

    pub fn iter(self) -> impl Iterator<Item = Value> {
        self.0.iter().cloned().map(Value)
    }
}

/// One step of a template, as a value that the machine can call.
pub(crate) struct Operation<F> {
    /// Where in the syntax tree to show its failure.
    pub offset: u32,
    pub run: F,
}

impl<F> std::fmt::Debug for Operation<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<operation at {}>", self.offset)
    }
}

impl<F: Fn(&Arc<Frame>, Operands<'_>) -> Result<Value> + Send + Sync> minijinja::value::Object for Operation<F> {
    fn call(
        self: &Arc<Self>,
        _: &mut State<'_, '_>,
        operands: &[minijinja::Value],
    ) -> Result<minijinja::Value, minijinja::Error> {
        let stop = || minijinja::Error::from(ErrorKind::InvalidOperation);
        let frame = RUNNING.with_borrow(Clone::clone).ok_or_else(stop)?;
        let result = (self.run)(&frame, Operands(operands)).and_then(|value| check_memory().map(|()| value.0));
        // The machine's errors cannot give their cause back, so ours waits in the frame.
        result.map_err(|error| {
            frame.fail(error, self.offset);
            stop()
        })
    }
}
