//! The context in which one node, or one macro without a node, is rendered.

mod lookup;
mod mappings;
mod members;
mod purity;
mod test_arguments;
mod watch;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::{Mutex, MutexGuard, RwLock};
use rabbet_jinja::{Args, MacroDef, Template, Undefined, Value};
use rabbet_manifest::{Node, Source};
use rabbet_report::{Diagnostic, Location, Result, SourceMap};
pub use watch::Setting;

use crate::library::CORE;
use crate::permissions::Permissions;
use crate::results::Results;
use crate::runtime::Running;
use crate::{Batch, Globals, LibraryMacro, Recorded, StoredResult, UnitTestSetup};

/// Cheap to make and to clone. Clones share what was set and recorded.
#[derive(Clone)]
pub struct Context(Arc<Scope>);

/// A context as the code of one file sees it.
struct Scope {
    state: Arc<State>,
    permissions: Permissions,
}

pub(crate) enum Subject {
    None,
    Node(Arc<Node>),
    Source(Arc<Source>),
}

pub(crate) enum Phase {
    Parsing,
    /// As parsing, for naming macros and query comments, but a missing var is an error.
    Naming,
    Running(Box<Running>),
}

struct State {
    globals: Arc<Globals>,
    /// Whose macros and vars come first.
    package: String,
    subject: Subject,
    phase: Phase,
    /// Names that were set from Rust or through `context`. They outrank all others.
    added: RwLock<HashMap<String, Value>>,
    /// Stand-ins for macros, by `unique_id`.
    replaced: RwLock<HashMap<String, Value>>,
    /// If set, the only macros that the node's own text can name, by `unique_id`.
    visible_macros: OnceLock<Arc<HashSet<String>>>,
    /// Values that a macro may change, and another then read.
    kept: Mutex<HashMap<String, Value>>,
    recorded: Mutex<Recorded>,
    results: Mutex<Results>,
    running_macros: Mutex<Vec<Arc<MacroDef>>>,
    nested_renders: AtomicUsize,
    ran_users_macros: Arc<AtomicBool>,
    /// Set if they are watched.
    settings_read: OnceLock<watch::SettingsRead>,
    has_written: AtomicBool,
}

impl Context {
    /// `execute` is false, unknown names are harmless, and calls of `ref`, `config` and their kin are recorded.
    pub fn for_parsing(globals: &Arc<Globals>, node: Arc<Node>) -> Self {
        Self::new(globals, &node.package_name, Subject::Node(node.clone()), Phase::Parsing)
    }

    pub(crate) fn new(globals: &Arc<Globals>, package: &str, subject: Subject, phase: Phase) -> Self {
        let state = State {
            globals: globals.clone(),
            package: package.to_owned(),
            subject,
            phase,
            added: RwLock::default(),
            replaced: RwLock::default(),
            visible_macros: OnceLock::new(),
            kept: Mutex::default(),
            recorded: Mutex::default(),
            results: Mutex::default(),
            running_macros: Mutex::default(),
            nested_renders: AtomicUsize::default(),
            ran_users_macros: Arc::default(),
            settings_read: OnceLock::new(),
            has_written: AtomicBool::default(),
        };
        Self(Arc::new(Scope { state: Arc::new(state), permissions: Permissions::Project }))
    }

    /// `at` gives the file, and the line on which `text` starts.
    pub fn render(&self, text: &str, at: &Location) -> Result<String> {
        template(text, at)?.render(self.jinja(), self.undefined()).map(|sql| self.drop_doubled_aliases(sql))
    }

    /// As [`Context::render`], with where each piece comes from.
    pub fn render_mapped(&self, text: &str, at: &Location) -> Result<(String, SourceMap)> {
        let (sql, map) = template(text, at)?.render_mapped(self.jinja(), self.undefined())?;
        let sql = self.drop_doubled_aliases(sql);
        let map = if sql.len() == map.length { map } else { SourceMap::default() };
        Ok((sql, map))
    }

    /// As [`Context::render`], but a lone expression keeps its type.
    pub fn render_native(&self, text: &str, at: &Location) -> Result<Value> {
        template(text, at)?.render_native(self.jinja(), self.undefined())
    }

    /// What was recorded since the last call.
    pub fn take_recorded(&self) -> Recorded {
        std::mem::take(&mut self.recorded())
    }

    /// Adds a name, which outranks any macro.
    pub fn set(&self, name: &str, value: Value) {
        self.state().added.write().insert(name.to_owned(), value);
    }

    /// What Jinja finds under a name.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.lookup(name).ok().flatten()
    }

    /// Makes a macro (`name` or `package.name`) give a constant. As in dbt, one of the root project's is replaced only
    /// under the name that is given, and any other under both. A name that is not a macro's, such as
    /// `run_started_at`, gets the value itself.
    pub fn replace_macro(&self, name: &str, returns: Value) {
        let bare = name.strip_prefix("dbt.").unwrap_or(name);
        let meant = [self.macro_named(name), self.macro_named(bare), self.macro_named(&format!("{CORE}.{bare}"))];
        if meant.iter().all(Option::is_none) {
            return self.set(name, returns);
        }
        let constant = Value::function("macro", move |_| Ok(returns.clone()));
        for original in meant.into_iter().flatten() {
            let is_roots = *original.package == self.globals().project().name;
            match (is_roots, bare.contains('.')) {
                (true, false) => self.set(bare, constant.clone()),
                (true, true) => drop(self.state().replaced.write().insert(bare.to_owned(), constant.clone())),
                (false, _) => drop(self.state().replaced.write().insert(original.unique_id.clone(), constant.clone())),
            }
        }
    }

    /// What a unit test has put in the place of `package.name`.
    fn replaced_in(&self, package: &str, name: &str) -> Option<Value> {
        let replaced = self.state().replaced.read();
        if replaced.is_empty() { None } else { replaced.get(&format!("{package}.{name}")).cloned() }
    }

    /// Calls `name` or `package.name` as a template would, so that a project's override wins.
    pub fn call_macro(&self, name: &str, args: Args) -> Result<Value> {
        let callee = self.macro_named(name).ok_or_else(|| {
            Diagnostic::runtime(format!("a macro named `{name}` was not found"))
                .suggest(name, self.globals().library.names(self.package()))
        })?;
        self.call(&callee, args)
    }

    pub fn call(&self, callee: &Arc<LibraryMacro>, args: Args) -> Result<Value> {
        Ok(self.macro_value(callee).call(args)?)
    }

    /// The macro that `name` or `package.name` means here.
    pub fn macro_named(&self, name: &str) -> Option<Arc<LibraryMacro>> {
        let library = &self.globals().library;
        match name.split_once('.') {
            Some((package, name)) => library.namespace(package)?.get(name).cloned(),
            None => library.macro_named(self.package(), name),
        }
    }

    /// The macro that `adapter.dispatch` chooses.
    pub fn dispatched(&self, name: &str, namespace: Option<&str>) -> Result<Arc<LibraryMacro>> {
        self.globals().dispatch(name, namespace, |name| self.macro_named(name))
    }

    /// A macro as a value that Jinja can call, bound to this context.
    pub fn macro_value(&self, callee: &Arc<LibraryMacro>) -> Value {
        if let Some(replacement) = self.state().replaced.read().get(&callee.unique_id) {
            return replacement.clone();
        }
        if !self.globals().is_built_in(&callee.package) {
            self.state().ran_users_macros.store(true, Ordering::Relaxed);
        }
        callee.definition.bind(self.with_permissions(self.globals().permissions_of(callee, self.0.permissions)).0)
    }

    /// What a `statement` stored. Reading it here does not use it up.
    pub fn result(&self, name: &str) -> Option<StoredResult> {
        self.results().stored(name)
    }

    /// Whether `write()` filled the node's run file.
    pub fn has_written(&self) -> bool {
        self.state().has_written.load(Ordering::Relaxed)
    }

    pub fn globals(&self) -> &Arc<Globals> {
        &self.state().globals
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        if let Subject::Node(node) = self.subject() { Some(node) } else { None }
    }

    pub fn batch(&self) -> Option<&Batch> {
        self.running()?.options.batch.as_ref()
    }

    pub(crate) fn jinja(&self) -> Arc<dyn rabbet_jinja::Context> {
        self.0.clone()
    }

    pub(crate) fn package(&self) -> &str {
        &self.state().package
    }

    pub(crate) fn subject(&self) -> &Subject {
        &self.state().subject
    }

    pub(crate) fn is_parsing(&self) -> bool {
        matches!(self.state().phase, Phase::Parsing)
    }

    pub(crate) fn running(&self) -> Option<&Running> {
        if let Phase::Running(running) = &self.state().phase { Some(running) } else { None }
    }

    pub(crate) fn unit_test(&self) -> Option<&UnitTestSetup> {
        self.running()?.options.unit_test.as_ref()
    }

    pub(crate) fn recorded(&self) -> MutexGuard<'_, Recorded> {
        self.state().recorded.lock()
    }

    pub(crate) fn results(&self) -> MutexGuard<'_, Results> {
        self.state().results.lock()
    }

    /// Whether a macro of the project's or a package's was reached.
    pub fn ran_users_macros(&self) -> bool {
        self.state().ran_users_macros.load(Ordering::Relaxed)
    }

    /// What [`Self::ran_users_macros`] reads, for a function that must not hold the context.
    pub fn users_macros_flag(&self) -> Arc<AtomicBool> {
        self.state().ran_users_macros.clone()
    }

    /// The same value at each use. It must not hold this context, which would then never be freed.
    pub(crate) fn kept(&self, key: &str, make: impl FnOnce() -> Value) -> Value {
        let known = self.state().kept.lock().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            self.state().kept.lock().entry(key.to_owned()).or_insert(value).clone()
        })
    }

    /// One of this context's functions, as a value.
    pub(crate) fn function(&self, name: &'static str, run: fn(&Self, Args) -> rabbet_jinja::Result<Value>) -> Value {
        let context = self.clone();
        Value::function(name, move |args| run(&context, args))
    }

    fn state(&self) -> &State {
        &self.0.state
    }

    fn with_permissions(&self, permissions: Permissions) -> Self {
        if permissions == self.0.permissions {
            self.clone()
        } else {
            Self(Arc::new(Scope { state: self.0.state.clone(), permissions }))
        }
    }

    fn undefined(&self) -> Undefined {
        if self.is_parsing() { Undefined::Lenient } else { Undefined::Normal }
    }
}

fn template(text: &str, at: &Location) -> Result<Template> {
    Template::starting_at(&at.file, at.line.unwrap_or(1), text)
}
