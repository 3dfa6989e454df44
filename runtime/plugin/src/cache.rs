//! Keeps compiled components on disk.
//!
//! An entry is machine code that wasmtime runs unchecked. So the folder must be the user's alone, and each entry
//! starts with its own checksum. A cache that cannot be used costs time, and is never an error.

use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

/// Changes with the layout of an entry.
const FORMAT: &str = "v1";

pub fn compile(engine: &Engine, code: &[u8], folder: Option<&Path>) -> wasmtime::Result<Component> {
    let Some(folder) = folder.filter(|folder| make_private(folder).inspect_err(|error| note(folder, error)).is_ok())
    else {
        return Component::from_binary(engine, code);
    };
    let entry = folder.join(entry_name(engine, code));
    if let Some(component) = load(engine, &entry) {
        return Ok(component);
    }
    // Runs that start together wait for one of them to compile.
    let _lock = File::create(folder.join("lock")).and_then(|file| file.lock().map(|()| file));
    if let Some(component) = load(engine, &entry) {
        return Ok(component);
    }
    let component = Component::from_binary(engine, code)?;
    if let Err(error) = store(folder, &entry, &component.serialize()?) {
        note(folder, &error);
    }
    Ok(component)
}

fn note(folder: &Path, error: &io::Error) {
    rabbet_report::debug(format!("compiled adapters cannot be kept in {}: {error}", folder.display()));
}

fn entry_name(engine: &Engine, code: &[u8]) -> String {
    let mut key = Sha256Hasher(Sha256::new_with_prefix(code));
    engine.precompile_compatibility_hash().hash(&mut key);
    format!("{:x}.{FORMAT}", key.0.finalize())
}

fn load(engine: &Engine, entry: &Path) -> Option<Component> {
    let bytes = fs::read(entry).ok()?;
    let (checksum, compiled) = bytes.split_at_checked(Sha256::output_size())?;
    if checksum != &Sha256::digest(compiled)[..] {
        return None;
    }
    // SAFETY: only this user can write the folder, and the checksum shows that these are the bytes `store` wrote.
    unsafe { Component::deserialize(engine, compiled) }.ok()
}

fn store(folder: &Path, entry: &Path, compiled: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Sha256::digest(compiled))?;
    file.write_all(compiled)?;
    file.persist(entry)?;
    Ok(())
}

#[cfg(unix)]
fn make_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = fs::metadata(folder)?;
    // SAFETY: `geteuid` takes nothing and cannot fail.
    let is_private = found.uid() == unsafe { libc::geteuid() } && found.mode() & 0o022 == 0;
    if is_private { Ok(()) } else { Err(io::Error::other("other users can write to it")) }
}

/// A user's local data folder is private already.
#[cfg(not(unix))]
fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(folder)
}

struct Sha256Hasher(Sha256);

impl Hasher for Sha256Hasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize().iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
    }
}
