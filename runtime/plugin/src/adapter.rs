//! One adapter's file: its static facts at once, and its compiled code when first needed.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rabbet_contract::{CONTRACT_VERSION, DESCRIPTOR_SECTION, Descriptor, MACROS_SECTION, MacroFile};
use rabbet_report::{Diagnostic, Result};
use semver::Version;
use serde::Deserialize;
use serde_json::Value;
use wasmtime::component::Component;

use crate::{Instance, Interface, Limits, Registry, Sections, cache, lineage, sandbox};

pub const MAX_ADAPTER_BYTES: u64 = 32 << 20;
const MAX_ANCESTORS: usize = 8;
const OWN_VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    File(PathBuf),
}

/// Cheap to clone. Clones share one compilation.
#[derive(Clone)]
pub struct Adapter(Arc<Loaded>);

struct Loaded {
    label: Label,
    wasm: Cow<'static, [u8]>,
    descriptor: Descriptor,
    macros: Vec<MacroFile>,
    parent: Option<Adapter>,
    registry: Registry,
    component: OnceLock<Result<Component>>,
}

/// How errors name an adapter.
struct Label {
    name: String,
    origin: Origin,
}

impl Label {
    fn error(&self, predicate: impl Display) -> Diagnostic {
        Diagnostic::runtime(match &self.origin {
            Origin::BuiltIn => format!("the adapter `{}` {predicate}", self.name),
            Origin::File(path) => format!("the adapter `{}` ({}) {predicate}", self.name, path.display()),
        })
    }
}

impl Adapter {
    pub(crate) fn read(name: &str, path: &Path, registry: &Registry, depth: usize) -> Result<Self> {
        let label = Label { name: name.to_owned(), origin: Origin::File(path.to_owned()) };
        let mut wasm = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_ADAPTER_BYTES + 1).read_to_end(&mut wasm))
            .map_err(|error| label.error(format!("cannot be read: {error}")))?;
        Self::new(&label.name, Cow::Owned(wasm), label.origin, registry, depth)
    }

    pub(crate) fn new(
        name: &str,
        wasm: Cow<'static, [u8]>,
        origin: Origin,
        registry: &Registry,
        depth: usize,
    ) -> Result<Self> {
        let label = Label { name: name.to_owned(), origin };
        if wasm.len() as u64 > MAX_ADAPTER_BYTES {
            return Err(label.error(format!("is larger than the limit of {} MiB", MAX_ADAPTER_BYTES >> 20)));
        }
        let sections = Sections::read(&wasm).map_err(|reason| label.error(reason))?;
        let (descriptor, parent) = read_descriptor(&sections, &label, registry, depth)?;
        let macros = serde_json::from_slice(sections.custom(MACROS_SECTION).unwrap_or(b"[]"))
            .map_err(|error| label.error(format!("has a malformed `{MACROS_SECTION}` section: {error}")))?;
        let registry = registry.clone();
        Ok(Self(Arc::new(Loaded { label, wasm, descriptor, macros, parent, registry, component: OnceLock::new() })))
    }

    /// The built-in adapter under one of its aliases, if that is one.
    pub(crate) fn aliased(alias: &str, wasm: &'static [u8], registry: &Registry) -> Option<Self> {
        let mut loaded = Arc::into_inner(Self::new(alias, Cow::Borrowed(wasm), Origin::BuiltIn, registry, 0).ok()?.0)?;
        let descriptor = &mut loaded.descriptor;
        descriptor.parents.insert(0, std::mem::replace(&mut descriptor.name, alias.to_owned()));
        descriptor.aliases.iter().any(|name| name == alias).then(|| Self(Arc::new(loaded)))
    }

    pub fn descriptor(&self) -> &Descriptor {
        &self.0.descriptor
    }

    /// None if its author gave it none.
    pub fn version(&self) -> Option<&str> {
        if *self.origin() == Origin::BuiltIn { Some(OWN_VERSION) } else { self.descriptor().version.as_deref() }
    }

    /// Its name, and any version.
    pub fn title(&self) -> String {
        [Some(&*self.descriptor().name), self.version()].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// A clause for a hint.
    pub fn where_to_report(&self) -> String {
        let place = self.descriptor().homepage.as_ref().map(|page| format!(", at {page}")).unwrap_or_default();
        format!("report it to the author of {}{place}", self.title())
    }

    pub fn macros(&self) -> &[MacroFile] {
        &self.0.macros
    }

    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// Itself, then its parent, and so on.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |adapter| adapter.parent())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.wasm
    }

    pub fn origin(&self) -> &Origin {
        &self.0.label.origin
    }

    /// The SHA-256 of the whole file, in hexadecimal.
    pub fn checksum(&self) -> String {
        rabbet_files::sha256_hex(&self.0.wasm)
    }

    /// For one thread. It starts at its first call.
    pub fn instance(&self) -> Instance {
        Instance::new(self.clone(), Limits::default())
    }

    /// Compiles the adapter, or loads it from the cache. Calls do so too; this lets it overlap other work.
    pub fn prepare(&self) -> Result<()> {
        self.lineage().try_for_each(|adapter| adapter.component().map(drop))
    }

    pub fn exports(&self, interface: Interface) -> Result<bool> {
        match self.parent() {
            Some(parent) if parent.exports(interface)? => Ok(true),
            _ => Ok(self.component()?.get_export_index(None, self.export_name(interface)).is_some()),
        }
    }

    /// Fails if `overrides` names a function that the adapter's own code lacks.
    pub(crate) fn check_overrides(&self) -> Result<()> {
        let component = self.component()?;
        let whole = component.component_type();
        let interfaces =
            whole.exports(component.engine()).filter_map(|(name, _)| component.get_export_index(None, name));
        let interfaces: Vec<_> = interfaces.collect();
        let is_exported =
            |function: &str| interfaces.iter().any(|it| component.get_export_index(Some(it), function).is_some());
        let mut functions = self.descriptor().overrides.iter().filter_map(|entry| entry.split('.').next());
        functions.find(|function| !is_exported(function)).map_or(Ok(()), |function| {
            let hint = "build it from source with `rabbet adapter build`, which says what `overrides` can list";
            Err(self.error(format!("overrides `{function}`, which its code does not export")).hint(hint))
        })
    }

    pub(crate) fn export_name(&self, interface: Interface) -> String {
        format!("rabbet:adapter/{interface}@{}", self.descriptor().contract)
    }

    pub(crate) fn component(&self) -> Result<&Component> {
        self.0.component.get_or_init(|| self.compile()).as_ref().map_err(Clone::clone)
    }

    fn compile(&self) -> Result<Component> {
        let engine = sandbox::engine().map_err(|error| self.error(format!("cannot run on this machine: {error}")))?;
        let code = Sections::read(&self.0.wasm).map_err(|reason| self.error(reason))?.code();
        let Registry { cache, compile_time, .. } = self.0.registry.clone();
        let compile = move || cache::compile(engine, &code, cache.as_deref());
        let component = match self.origin() {
            Origin::BuiltIn => compile(),
            Origin::File(_) => sandbox::within(compile_time, compile)
                .map_err(|why| self.error(format!("cannot be compiled: {why}")))?,
        };
        let component =
            component.map_err(|error| self.error(format!("is not a valid WebAssembly component: {error:#}")))?;
        if let Some((import, _)) = component.component_type().imports(engine).next() {
            return Err(self
                .error(format!("imports `{import}`, and an adapter may import nothing"))
                .hint("build it for wasm32-unknown-unknown"));
        }
        let required = self.export_name(Interface::Dialect);
        match component.get_export_index(None, &required) {
            None if self.parent().is_none() => Err(self.error(format!("does not export `{required}`"))),
            _ => Ok(component),
        }
    }

    /// An error whose sentence starts with the adapter's name.
    pub(crate) fn error(&self, predicate: impl Display) -> Diagnostic {
        self.0.label.error(predicate)
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Adapter").field(&self.0.label.name).field(self.origin()).finish()
    }
}

/// The version is read first, since another version's descriptor may have another shape.
fn read_descriptor(
    sections: &Sections<'_>,
    label: &Label,
    registry: &Registry,
    depth: usize,
) -> Result<(Descriptor, Option<Adapter>)> {
    #[derive(Deserialize)]
    struct Versioned {
        contract: String,
        #[serde(default)]
        parent: Value,
        least_rabbet: Option<String>,
    }

    let missing = || label.error(format!("has no `{DESCRIPTOR_SECTION}` section"));
    let malformed = |error| label.error(format!("has a malformed `{DESCRIPTOR_SECTION}` section: {error}"));
    let json = sections.custom(DESCRIPTOR_SECTION).ok_or_else(missing)?;
    let Versioned { contract, parent, least_rabbet } = serde_json::from_slice(json).map_err(malformed)?;
    if release_line(&contract) != release_line(CONTRACT_VERSION) {
        return Err(label
            .error(format!("is built for contract {contract}, and this rabbet knows {CONTRACT_VERSION}"))
            .hint("upgrade rabbet, or install a build of the adapter for this one"));
    }
    if let Some(least) = least_rabbet {
        let unreadable = |_| label.error(format!("has a `least_rabbet` of `{least}`, which is no version like 1.2.0"));
        if Version::parse(OWN_VERSION).ok() < Some(Version::parse(&least).map_err(unreadable)?) {
            let error = label.error(format!("needs rabbet {least} or later, and this is {OWN_VERSION}"));
            return Err(error.hint("upgrade rabbet, or install an earlier release of the adapter"));
        }
    }
    let typed = |mut descriptor: Value| {
        crate::upgrade_capabilities(&mut descriptor);
        serde_json::from_value::<Descriptor>(descriptor).map_err(malformed)
    };
    let own = serde_json::from_slice(json).map_err(malformed)?;
    let Some(parent) = parent.as_str() else { return Ok((typed(Value::Object(own))?, None)) };
    if depth >= MAX_ANCESTORS {
        return Err(label.error("extends itself, or too long a line of adapters"));
    }
    let parent = registry.find_ancestor(parent, depth + 1);
    let parent = parent.map_err(|error| {
        if depth > 0 { error } else { label.error(format!("cannot load its parent: {}", error.message)) }
    })?;
    Ok((typed(lineage::inherit(parent.descriptor(), own))?, Some(parent)))
}

/// The part of a version that compatible versions share: `1` of `1.2.3`, and `0.2` of `0.2.3`.
fn release_line(version: &str) -> Vec<&str> {
    version.split('.').take(if version.starts_with("0.") { 2 } else { 1 }).collect()
}
