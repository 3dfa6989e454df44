//! `adapter build`: an adapter's code, descriptor and macros, as one file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rabbet_contract::{DESCRIPTOR_SECTION, MACROS_SECTION, MacroFile};
use rabbet_jinja::{BlockKind, MacroDef, cut_blocks};
use rabbet_plugin::{Adapter, EMPTY_COMPONENT, Registry, append_custom_section};
use rabbet_report::{Diagnostic, Location, Result};
use serde_json::{Value, json};
use wit_component::ComponentEncoder;

const DESCRIPTOR_FILE: &str = "descriptor.json";
const TARGET: &str = "wasm32-unknown-unknown";

/// Writes `<name>.wasm` into the folder. An adapter with a parent and no `Cargo.toml` needs no Rust.
pub fn build(registry: &Registry, folder: &Path) -> Result<(Adapter, PathBuf)> {
    let text = rabbet_files::read_text(&folder.join(DESCRIPTOR_FILE));
    let text =
        text.map_err(|error| error.hint("run this in an adapter's folder; `rabbet adapter new NAME` makes one"))?;
    let mut descriptor: Value = serde_json::from_str(text.as_str()).map_err(|error| {
        Diagnostic::parsing(format!("this is not valid JSON: {error}"))
            .at(Location::line(DESCRIPTOR_FILE, error.line()))
    })?;
    let macros = macro_files(folder, "macros")?;

    let is_inherited = descriptor["parent"].is_string() && !folder.join("Cargo.toml").exists();
    let mut wasm = if is_inherited { EMPTY_COMPONENT.to_vec() } else { component(folder)? };
    append_custom_section(&mut wasm, DESCRIPTOR_SECTION, descriptor.to_string().as_bytes());
    append_custom_section(&mut wasm, MACROS_SECTION, json!(macros).to_string().as_bytes());

    let path = folder.join(format!("{}.wasm", descriptor["name"].as_str().unwrap_or_default()));
    let adapter = crate::examine(registry, wasm, &path)?;
    rabbet_plugin::upgrade_capabilities(&mut descriptor);
    if let Some(key) = unknown_key(&descriptor, &json!(adapter.descriptor())) {
        return Err(
            Diagnostic::parsing(format!("`{key}` is no key of a descriptor")).at(Location::file(DESCRIPTOR_FILE))
        );
    }
    rabbet_files::write_atomically(&path, |file| file.write_all(adapter.bytes()))?;
    Ok((adapter, path))
}

/// Loading passes over a key from a later contract. Here it can only be a mistake.
fn unknown_key(written: &Value, understood: &Value) -> Option<String> {
    let twin = |item: &Value| understood.as_array()?.iter().find(|other| other["name"] == item["name"]);
    match written {
        Value::Object(entries) => entries.iter().find_map(|(key, value)| match understood.get(key) {
            Some(known) => unknown_key(value, known).map(|inner| format!("{key}.{inner}")),
            None => Some(key.clone()),
        }),
        Value::Array(items) => {
            items.iter().filter(|item| item.is_object()).find_map(|item| unknown_key(item, twin(item)?))
        }
        _ => None,
    }
}

/// Sorted, so that the same sources give the same checksum.
fn macro_files(folder: &Path, path: &str) -> Result<Vec<MacroFile>> {
    let place = folder.join(path);
    if place.is_file() && path.to_lowercase().ends_with(".sql") {
        let text = rabbet_files::read_text(&place)?.into_string();
        for block in cut_blocks(path, &text, &BlockKind::MACROS[..])? {
            // Reading a macro's arguments parses it.
            MacroDef::new(path, block).arguments()?;
        }
        return Ok(vec![MacroFile { path: path.to_owned(), text }]);
    }
    if !place.is_dir() {
        return Ok(Vec::new());
    }
    let names = fs::read_dir(&place).and_then(|all| all.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.map_err(|error| Diagnostic::runtime(format!("{path} cannot be read: {error}")))?;
    names.retain(|name| !name.to_string_lossy().starts_with(['.', '#', '~']));
    names.sort();
    let nested = names.iter().map(|name| macro_files(folder, &format!("{path}/{}", name.display())));
    Ok(nested.collect::<Result<Vec<_>>>()?.concat())
}

/// Cargo's own messages go to the terminal.
fn component(folder: &Path) -> Result<Vec<u8>> {
    let needs = format!("it needs Rust with the WebAssembly target: `rustup target add {TARGET}`");
    let fail = |message: String| Diagnostic::runtime(message).hint(&needs);
    if !folder.join("Cargo.toml").exists() {
        return Err(Diagnostic::runtime("the adapter has neither a Cargo.toml nor a `parent`"));
    }
    crate::sdk::unpack(folder)?;
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--lib", "--target", TARGET, "--message-format", "json-render-diagnostics"]);
    let built = cargo.current_dir(folder).stderr(Stdio::inherit()).output();
    let built = built.map_err(|error| fail(format!("cargo cannot be run: {error}")))?;
    if !built.status.success() {
        return Err(fail("cargo could not build the adapter; its errors are above".into()));
    }
    let output = String::from_utf8_lossy(&built.stdout);
    let messages = output.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut files = messages.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let module = files.find_map(|file| file.as_str().filter(|name| name.ends_with(".wasm")).map(PathBuf::from));
    let module = module.ok_or_else(|| {
        Diagnostic::runtime("cargo built no WebAssembly module").hint("set `crate-type = [\"cdylib\"]` under `[lib]`")
    })?;

    let module = rabbet_files::read_bytes(&module, rabbet_plugin::MAX_ADAPTER_BYTES)?;
    ComponentEncoder::default().module(&module).and_then(|encoder| encoder.validate(true).encode()).map_err(|error| {
        Diagnostic::runtime(format!("the module cannot become a component: {error:#}"))
            .hint("an adapter may import nothing, so it cannot use crates that need files, clocks or JavaScript")
    })
}
