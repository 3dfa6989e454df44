//! Installs and removes adapters in the user's data folder.
//!
//! `<name>.wasm` is the build for projects that pin none. Every build is also kept by its checksum, for those that do.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rabbet_report::{Diagnostic, Result};

use crate::{Adapter, MAX_ADAPTER_BYTES, Origin, Registry};

/// Holds `<name>/<sha256>.wasm`. Its name has the layout's version.
const BUILDS: &str = "builds-1";

/// A name becomes a file's name and the prefix of macros.
pub fn check_name(name: &str) -> Result<()> {
    let is_word = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if !is_word || name == "default" {
        let error = Diagnostic::runtime(format!("an adapter cannot be named {name:?}"));
        return Err(error.hint("use lower-case letters, digits and `_`, and start with a letter"));
    }
    if Registry::is_reserved(name) {
        return Err(Diagnostic::runtime(format!("the adapter `{name}` is built in")).hint("choose another name"));
    }
    Ok(())
}

impl Registry {
    /// Reads the descriptor and the macros alone.
    pub fn parse(&self, wasm: Vec<u8>, source: &Path) -> Result<Adapter> {
        let label = source.file_stem().unwrap_or_default().to_string_lossy();
        Adapter::new(&label, Cow::Owned(wasm), Origin::File(source.to_owned()), self, 0)
    }

    /// Reads a file that is not installed yet, and checks all that can be checked without a warehouse.
    pub fn examine(&self, wasm: Vec<u8>, source: &Path) -> Result<Adapter> {
        let adapter = self.parse(wasm, source)?;
        check_name(&adapter.descriptor().name)?;
        adapter.prepare()?;
        adapter.check_overrides()?;
        Ok(adapter)
    }

    /// Makes it the build for projects that pin none. The one that it replaces stays, for those that pin that.
    pub fn install(&self, adapter: &Adapter) -> Result<()> {
        let name = &adapter.descriptor().name;
        let path = self.path_of(name)?;
        if let Ok(replaced) = rabbet_files::read_bytes(&path, MAX_ADAPTER_BYTES) {
            self.keep(name, &replaced)?;
        }
        self.keep(name, adapter.bytes())?;
        rabbet_files::write_atomically(&path, |file| file.write_all(adapter.bytes()))
    }

    /// As [`Self::install`], but other projects keep the build that they have.
    pub fn install_for_pin(&self, adapter: &Adapter) -> Result<()> {
        let name = &adapter.descriptor().name;
        let is_served = self.path_of(name)?.exists() || Self::default().find(name).is_ok();
        if is_served { self.keep(name, adapter.bytes()) } else { self.install(adapter) }
    }

    /// Removes every build.
    pub fn remove(&self, name: &str) -> Result<()> {
        let built_in = || Diagnostic::runtime(format!("the adapter `{name}` is built in, and cannot be removed"));
        if Self::is_reserved(name) {
            return Err(built_in());
        }
        let (file, builds) = (self.path_of(name)?, self.builds_of(name)?);
        if !file.exists() && !builds.exists() {
            return Err(if Self::default().find(name).is_ok() { built_in() } else { self.unknown(name) });
        }
        for (path, removed) in [(&file, fs::remove_file(&file)), (&builds, fs::remove_dir_all(&builds))] {
            if let Some(error) = removed.err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
                return Err(Diagnostic::runtime(format!("{} cannot be removed: {error}", path.display())));
            }
        }
        Ok(())
    }

    /// The installed file that has this checksum, and its bytes. A damaged one counts as absent.
    pub fn build_of(&self, name: &str, sha256: &str) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let read = |path: PathBuf| Some((path.clone(), rabbet_files::read_bytes(&path, MAX_ADAPTER_BYTES).ok()?));
        let places = [self.builds_of(name)?.join(format!("{sha256}.wasm")), self.path_of(name)?];
        Ok(places.into_iter().filter_map(read).find(|(_, wasm)| rabbet_files::sha256_hex(wasm) == sha256))
    }

    fn keep(&self, name: &str, wasm: &[u8]) -> Result<()> {
        let path = self.builds_of(name)?.join(format!("{}.wasm", rabbet_files::sha256_hex(wasm)));
        rabbet_files::write_atomically(&path, |file| file.write_all(wasm))
    }

    fn builds_of(&self, name: &str) -> Result<PathBuf> {
        Ok(self.path_of(name)?.with_file_name(BUILDS).join(name))
    }

    fn path_of(&self, name: &str) -> Result<PathBuf> {
        check_name(name)?;
        let homeless = || Diagnostic::runtime("there is no data folder for adapters").hint("set HOME");
        Ok(self.installed.as_ref().ok_or_else(homeless)?.join(format!("{name}.wasm")))
    }
}
