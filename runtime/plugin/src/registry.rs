//! Finds an adapter by name: built in, pinned by the project, or else installed in the user's data folder.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rabbet_contract::Descriptor;
use rabbet_report::{Diagnostic, Result};

use crate::adapter::Origin;
use crate::{Adapter, Pins, embedded};

#[derive(Clone, Debug)]
pub struct Registry {
    /// Holds `<name>.wasm` for each installed adapter, and a folder of all builds by checksum.
    pub installed: Option<PathBuf>,
    pub pins: Pins,
    /// Holds compiled components. Without it, each process compiles anew.
    pub cache: Option<PathBuf>,
    /// How long an adapter that is not built in may take to compile.
    pub compile_time: Duration,
}

/// It has the built-in adapters alone.
impl Default for Registry {
    fn default() -> Self {
        Self { installed: None, pins: Pins::default(), cache: None, compile_time: Duration::from_secs(120) }
    }
}

impl Registry {
    pub fn for_user() -> Self {
        let within = |base: PathBuf| base.join("rabbet").join("adapters");
        Self { installed: dirs::data_dir().map(within), cache: dirs::cache_dir().map(within), ..Self::default() }
    }

    /// It gives the builds that the project pins.
    pub fn for_project(project_dir: &Path) -> Result<Self> {
        Ok(Self { pins: Pins::read(project_dir)?, ..Self::for_user() })
    }

    /// The built-in names, then the others.
    pub fn names(&self) -> Vec<String> {
        let installed = self.installed_files().into_iter().map(|(name, _)| name);
        let others: BTreeSet<_> = installed.chain(self.pins.adapters.keys().cloned()).collect();
        let built_in_names = embedded::ADAPTERS.iter().map(|(name, _)| (*name).to_owned());
        built_in_names.chain(others.into_iter().filter(|name| built_in(name).is_none())).collect()
    }

    pub fn find(&self, name: &str) -> Result<Adapter> {
        self.find_ancestor(name, 0)
    }

    /// `depth` counts the adapters that extend it.
    pub(crate) fn find_ancestor(&self, name: &str, depth: usize) -> Result<Adapter> {
        let adapter = match self.find_built_in(name, depth)? {
            Some(adapter) if !adapter.descriptor().yields_to_installed => adapter,
            built_in => self.find_installed(name, depth)?.or(built_in).ok_or_else(|| self.unknown(name))?,
        };
        let declared = &adapter.descriptor().name;
        if declared != name {
            return Err(adapter.error(format!("calls itself `{declared}`")).hint(format!("name it {declared}.wasm")));
        }
        Ok(adapter)
    }

    /// Reads an adapter's file, installed or not.
    pub fn read(&self, path: &Path) -> Result<Adapter> {
        Adapter::read(&path.file_stem().unwrap_or_default().to_string_lossy(), path, self, 0)
    }

    /// Whether a built-in adapter has the name, and gives way to no installed one.
    pub fn is_reserved(name: &str) -> bool {
        matches!(Self::default().find_built_in(name, 0), Ok(Some(adapter)) if !adapter.descriptor().yields_to_installed)
    }

    pub fn built_in_descriptors() -> Result<Vec<Descriptor>> {
        embedded::ADAPTERS.iter().map(|(name, _)| Ok(Self::default().find(name)?.descriptor().clone())).collect()
    }

    pub(crate) fn unknown(&self, name: &str) -> Diagnostic {
        let names = self.names();
        Diagnostic::runtime(format!("no adapter is named `{name}`"))
            .hint(format!("the adapters here are: {}; `rabbet adapter install` adds one", names.join(", ")))
            .suggest(name, names.iter().map(String::as_str))
    }

    fn find_built_in(&self, name: &str, depth: usize) -> Result<Option<Adapter>> {
        match built_in(name) {
            Some(wasm) => Adapter::new(name, Cow::Borrowed(wasm), Origin::BuiltIn, self, depth).map(Some),
            None => Ok(embedded::ADAPTERS.iter().find_map(|(_, wasm)| Adapter::aliased(name, wasm, self))),
        }
    }

    fn find_installed(&self, name: &str, depth: usize) -> Result<Option<Adapter>> {
        let Some(pin) = self.pins.adapters.get(name) else {
            let file = self.installed_files().into_iter().find(|(found, _)| found == name);
            return file.map(|(_, path)| Adapter::read(name, &path, self, depth)).transpose();
        };
        let (path, wasm) = self.build_of(name, &pin.sha256)?.ok_or_else(|| pin.not_installed(name))?;
        Adapter::new(name, Cow::Owned(wasm), Origin::File(path), self, depth).map(Some)
    }

    fn installed_files(&self) -> Vec<(String, PathBuf)> {
        let entries = self.installed.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name().to_str()?.strip_suffix(".wasm")?.to_owned(), entry.path())))
            .collect();
        files.sort();
        files
    }
}

fn built_in(name: &str) -> Option<&'static [u8]> {
    embedded::ADAPTERS.iter().find(|(found, _)| *found == name).map(|(_, wasm)| *wasm)
}
