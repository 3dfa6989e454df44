//! A running adapter. Whatever it does, a call ends in a reply or in an error that names it.

use rabbet_contract::{Fault, LAST_WORDS_MARK};
use rabbet_report::{Diagnostic, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasmtime::component::{self, ComponentExportIndex, Linker};
use wasmtime::{Store, Trap, WasmCoreDump};

use crate::sandbox::{self, Budget};
use crate::{Adapter, Interface, Limits, lineage};

/// For one call.
const MAX_LOG_LINES: usize = 1000;
const MAX_LOG_CHARACTERS: usize = 4000;

/// A reply's JSON, or a fault's.
type Answer = std::result::Result<String, String>;

pub struct Instance {
    adapter: Adapter,
    limits: Limits,
    /// Dropped after a failure, so that the next call starts afresh.
    running: Option<(Store<Budget>, component::Instance)>,
    parent: Option<Box<Instance>>,
}

impl Instance {
    pub fn new(adapter: Adapter, limits: Limits) -> Self {
        let parent = adapter.parent().map(|parent| Box::new(Self::new(parent.clone(), limits)));
        Self { adapter, limits, running: None, parent }
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Calls any function of the contract. A [`Fault`] comes back as a compilation error in the adapter's words.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        interface: Interface,
        function: &str,
        request: &impl Serialize,
    ) -> Result<T> {
        self.call_with(interface, function, request, None)
    }

    /// `bytes` go beside the request, for a function that takes them.
    pub(crate) fn call_with<T: DeserializeOwned>(
        &mut self,
        interface: Interface,
        function: &str,
        request: &impl Serialize,
        bytes: Option<&[u8]>,
    ) -> Result<T> {
        if let Some(parent) = &mut self.parent {
            let asked = serde_json::to_value(request).unwrap_or_default();
            if !lineage::is_overridden(&self.adapter.descriptor().overrides, function, &asked) {
                return parent.call_with(interface, function, request, bytes);
            }
        }
        let request = serde_json::to_string(request)
            .map_err(|error| self.adapter.error(format!("cannot be sent the request for `{function}`: {error}")))?;
        let answer = self.run(interface, function, &request, bytes)?;
        let (Ok(json) | Err(json)) = &answer;
        if json.len() > self.limits.reply_bytes {
            let limit = size(self.limits.reply_bytes);
            return Err(self.adapter.error(format!("answered `{function}` with more than the limit of {limit}")));
        }
        let malformed = |error| self.adapter.error(format!("gave a malformed answer to `{function}`: {error}"));
        if answer.is_ok() {
            return serde_json::from_str(json).map_err(malformed);
        }
        let fault: Fault = serde_json::from_str(json).map_err(malformed)?;
        let mut error = Diagnostic::compilation(fault.message);
        error.hint = fault.hint;
        Err(error)
    }

    fn run(&mut self, interface: Interface, function: &str, request: &str, bytes: Option<&[u8]>) -> Result<Answer> {
        let component = self.adapter.component()?;
        let export = |interface, function| {
            let exported = component.get_export_index(None, self.adapter.export_name(interface))?;
            component.get_export_index(Some(&exported), function)
        };
        let called = export(interface, function)
            .ok_or_else(|| self.adapter.error(format!("does not support `{function}` (interface `{interface}`)")))?;
        let (mut store, instance) = match self.running.take() {
            Some(running) => running,
            None => {
                let mut store = sandbox::new_store(component.engine(), self.limits);
                sandbox::start_clock(&mut store, self.limits);
                let started = Linker::new(component.engine()).instantiate(&mut store, component);
                let instance = started.map_err(|error| self.explain(&error, &store, "while starting"))?;
                (store, instance)
            }
        };
        sandbox::start_clock(&mut store, self.limits);
        let answer = invoke(&mut store, instance, &called, request, bytes).and_then(|answer| {
            let log = export(Interface::Logging, "take-log");
            log.map_or(Ok(()), |log| self.write_log(&mut store, instance, &log)).map(|()| answer)
        });
        let answer = answer.map_err(|error| self.explain(&error, &store, &format!("in `{function}`")))?;
        self.running = Some((store, instance));
        Ok(answer)
    }

    fn write_log(
        &self,
        store: &mut Store<Budget>,
        instance: component::Instance,
        export: &ComponentExportIndex,
    ) -> wasmtime::Result<()> {
        let (lines,) = instance.get_typed_func::<(), (Vec<String>,)>(&mut *store, export)?.call(store, ())?;
        for line in lines.iter().take(MAX_LOG_LINES) {
            rabbet_report::debug(format!("{} adapter: {}", self.adapter.descriptor().name, printable(line)));
        }
        Ok(())
    }

    fn explain(&self, error: &wasmtime::Error, store: &Store<Budget>, when: &str) -> Diagnostic {
        let Limits { memory_bytes, time, .. } = self.limits;
        let predicate = match error.downcast_ref::<Trap>() {
            _ if store.data().is_exceeded => format!("passed its memory limit of {} {when}", size(memory_bytes)),
            Some(Trap::Interrupt) => format!("passed its time limit of {time:?} {when}"),
            Some(trap) => match last_words(error, store) {
                Some(words) => format!("crashed {when}: {words}"),
                None => format!("crashed {when} ({trap})"),
            },
            None => format!("broke the contract {when}: {error:#}"),
        };
        self.adapter
            .error(predicate)
            .hint(format!("this is a fault in the adapter; {}", self.adapter.where_to_report()))
    }
}

fn invoke(
    store: &mut Store<Budget>,
    instance: component::Instance,
    export: &ComponentExportIndex,
    request: &str,
    bytes: Option<&[u8]>,
) -> wasmtime::Result<Answer> {
    let (answer,) = match bytes {
        Some(bytes) => instance.get_typed_func(&mut *store, export)?.call(store, (request, bytes))?,
        None => instance.get_typed_func(&mut *store, export)?.call(store, (request,))?,
    };
    Ok(answer)
}

/// The message and the line of a panic, which the SDK leaves in the adapter's memory.
fn last_words(error: &wasmtime::Error, store: &Store<Budget>) -> Option<String> {
    let mark = LAST_WORDS_MARK.concat();
    error.downcast_ref::<WasmCoreDump>()?.memories().iter().find_map(|memory| {
        let bytes = memory.data(store);
        // The text was moved as it grew, so the mark is also found before parts of it.
        let texts = memchr::memmem::find_iter(bytes, &mark).map(|start| &bytes[start + mark.len()..]);
        let words = texts.filter_map(|text| text.split(|byte| *byte == 0).next()).max_by_key(|words| words.len())?;
        Some(printable(&String::from_utf8_lossy(words)))
    })
}

/// An adapter's words cannot steer the terminal, or fill the disk in one line.
fn printable(text: &str) -> String {
    text.chars().filter(|c| *c == '\n' || !c.is_control()).take(MAX_LOG_CHARACTERS).collect()
}

fn size(bytes: usize) -> String {
    if bytes >= 1 << 20 { format!("{} MiB", bytes >> 20) } else { format!("{bytes} bytes") }
}
