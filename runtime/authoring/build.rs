//! Embeds the sources of the SDK and the contract, so that an adapter builds with no published crate.
#![allow(clippy::disallowed_methods, reason = "cargo speaks to a build script through variables")]

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let adapters = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../adapters");
    let mut code = String::from("&[\n");
    for name in ["contract", "sdk"] {
        println!("cargo::rerun-if-changed={}", adapters.join(name).display());
        embed(&adapters, name, &mut code)?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("sdk.rs"), code + "]")?)
}

fn embed(adapters: &Path, path: &str, code: &mut String) -> Result<(), Box<dyn Error>> {
    let file = adapters.join(path);
    if file.is_dir() {
        let mut names =
            fs::read_dir(&file)?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
        names.sort();
        return names.iter().try_for_each(|name| embed(adapters, &format!("{path}/{}", name.display()), code));
    }
    let text = match file.extension().and_then(|extension| extension.to_str()) {
        Some("rs" | "wit") => fs::read_to_string(file)?,
        Some("toml") => standing_alone(&fs::read_to_string(file)?)?,
        _ => return Ok(()),
    };
    Ok(writeln!(code, "    ({path:?}, {text:?}),")?)
}

/// A manifest without its workspace.
fn standing_alone(manifest: &str) -> Result<String, env::VarError> {
    Ok(manifest
        .replace("rust-version.workspace = true", &format!("rust-version = {:?}", env::var("CARGO_PKG_RUST_VERSION")?))
        .replace("version.workspace = true", &format!("version = {:?}", env::var("CARGO_PKG_VERSION")?))
        .replace("license.workspace = true", &format!("license = {:?}", env::var("CARGO_PKG_LICENSE")?))
        .replace("edition.workspace = true", "edition = \"2024\""))
}
