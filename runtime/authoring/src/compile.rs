//! Has cargo compile an adapter's Rust, and makes the module a component.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rabbet_report::{Diagnostic, Result};
use serde::Deserialize;
use serde_json::json;
use wit_component::ComponentEncoder;

const TARGET: &str = "wasm32-unknown-unknown";

pub struct Compiled {
    pub component: Vec<u8>,
    /// The crate's.
    pub version: Option<String>,
    pub warning: Option<String>,
}

/// A line of cargo's output.
#[derive(Deserialize)]
struct Artifact {
    /// It ends in `#name@version`, or in `#version`.
    package_id: String,
    filenames: Vec<PathBuf>,
}

/// Cargo's own messages go to the terminal.
pub fn component(folder: &Path) -> Result<Compiled> {
    let needs = format!("it needs Rust with the WebAssembly target: `rustup target add {TARGET}`");
    let fail = |message: String| Diagnostic::runtime(message).hint(&needs);
    if !folder.join("Cargo.toml").exists() {
        return Err(Diagnostic::runtime("the adapter has neither a Cargo.toml nor a `parent`"));
    }
    crate::sdk::unpack(folder)?;
    let private = private_folders();
    let flags: Vec<_> = private.iter().map(|folder| format!("--remap-path-prefix={folder}=~")).collect();
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--lib", "--target", TARGET, "--message-format", "json-render-diagnostics"]);
    cargo.arg("--config").arg(format!("target.{TARGET}.rustflags={}", json!(flags)));
    let built = cargo.current_dir(folder).stderr(Stdio::inherit()).output();
    let built = built.map_err(|error| fail(format!("cargo cannot be run: {error}")))?;
    if !built.status.success() {
        return Err(fail("cargo could not build the adapter; its errors are above".into()));
    }
    let output = String::from_utf8_lossy(&built.stdout);
    let mut artifacts = output.lines().rev().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
    let is_module = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "wasm");
    let found = artifacts.find_map(|it| Some((it.filenames.into_iter().find(is_module)?, it.package_id)));
    let (module, package) = found.ok_or_else(|| {
        Diagnostic::runtime("cargo built no WebAssembly module").hint("set `crate-type = [\"cdylib\"]` under `[lib]`")
    })?;

    let module = rabbet_files::read_bytes(&module, rabbet_plugin::MAX_ADAPTER_BYTES)?;
    let encoded = ComponentEncoder::default().module(&module).and_then(|encoder| encoder.validate(true).encode());
    let component = encoded.map_err(|error| {
        Diagnostic::runtime(format!("the module cannot become a component: {error:#}"))
            .hint("an adapter may import nothing, so it cannot use crates that need files, clocks or JavaScript")
    })?;
    let text = String::from_utf8_lossy(&module);
    let warning = private.iter().find(|folder| text.contains(&format!("{folder}{}", std::path::MAIN_SEPARATOR)));
    let warning = warning.map(|folder| format!("the adapter holds the path {folder}; unset RUSTFLAGS to leave it out"));
    Ok(Compiled { component, version: package.rsplit(['#', '@']).next().map(str::to_owned), warning })
}

/// A panic's message names its source file, which may be under one of these.
fn private_folders() -> Vec<String> {
    let named = ["CARGO_HOME", "RUSTUP_HOME"].map(|name| rabbet_report::environment().path(name).map(Path::to_owned));
    let folders = [dirs::home_dir()].into_iter().chain(named).flatten().filter(|folder| folder.parent().is_some());
    folders.map(|folder| folder.display().to_string()).collect()
}
