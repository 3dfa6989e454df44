//! `adapter build`: an adapter's code, descriptor and macros, as one file.

use std::io::Write;
use std::path::{Path, PathBuf};

use rabbet_contract::{DESCRIPTOR_SECTION, MACROS_SECTION};
use rabbet_plugin::{Adapter, EMPTY_COMPONENT, Registry, append_custom_section};
use rabbet_report::{Diagnostic, Location, Result};
use serde_json::{Value, json};

use crate::{DESCRIPTOR_FILE, compile, macros, overrides, slips};

pub struct Built {
    pub adapter: Adapter,
    pub path: PathBuf,
    /// What is likely a mistake, though it need not be.
    pub warnings: Vec<String>,
}

/// Writes `<name>.wasm` into the folder.
pub fn build(registry: &Registry, folder: &Path) -> Result<Built> {
    let mut descriptor = read_descriptor(folder)?;
    let mut warnings = Vec::new();
    let code = if needs_rust(folder, &descriptor) {
        let compiled = compile::component(folder)?;
        if descriptor["version"].is_null() {
            descriptor["version"] = compiled.version.into();
        }
        warnings.extend(compiled.warning);
        compiled.component
    } else {
        EMPTY_COMPONENT.to_vec()
    };
    let path = folder.join(format!("{}.wasm", descriptor["name"].as_str().unwrap_or_default()));
    let adapter = crate::examine(registry, pack(code, &descriptor, folder)?, &path)?;
    slips::check(descriptor, &adapter).map_err(|error| error.at(Location::file(DESCRIPTOR_FILE)))?;
    warnings.extend(overrides::unlisted(folder, adapter.descriptor())?);
    let library = macros::Library::of(&adapter.descriptor().name, adapter.macros(), adapter.parent())?;
    warnings
        .extend(library.idle(adapter.descriptor()).into_iter().filter(|it| it.is_prefixed).map(|it| it.to_string()));
    rabbet_files::write_atomically(&path, |file| file.write_all(adapter.bytes()))?;
    Ok(Built { adapter, path, warnings })
}

/// With each entry of `overrides` as the contract names it.
pub(crate) fn read_descriptor(folder: &Path) -> Result<Value> {
    let text = rabbet_files::read_text(&folder.join(DESCRIPTOR_FILE));
    let text =
        text.map_err(|error| error.hint("run this in an adapter's folder; `rabbet adapter new NAME` makes one"))?;
    let mut descriptor: serde_json::Map<_, _> = serde_json::from_str(text.as_str()).map_err(|error| {
        Diagnostic::parsing(format!("this is not a valid JSON object: {error}"))
            .at(Location::line(DESCRIPTOR_FILE, error.line()))
    })?;
    for entry in descriptor.get_mut("overrides").and_then(Value::as_array_mut).into_iter().flatten() {
        let named = overrides::in_contract(entry.as_str().unwrap_or_default());
        *entry = named.map_err(|error| error.at(Location::file(DESCRIPTOR_FILE)))?.into();
    }
    Ok(descriptor.into())
}

/// An adapter with a parent and no `Cargo.toml` has no code of its own.
pub(crate) fn needs_rust(folder: &Path, descriptor: &Value) -> bool {
    !descriptor["parent"].is_string() || folder.join("Cargo.toml").exists()
}

pub(crate) fn pack(mut component: Vec<u8>, descriptor: &Value, folder: &Path) -> Result<Vec<u8>> {
    append_custom_section(&mut component, DESCRIPTOR_SECTION, descriptor.to_string().as_bytes());
    let macros = macros::read_files(&folder.join("macros"))?;
    append_custom_section(&mut component, MACROS_SECTION, json!(macros).to_string().as_bytes());
    Ok(component)
}
