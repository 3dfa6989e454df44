//! Lists the transports: each folder of `transports/` is one.
#![allow(clippy::disallowed_methods, reason = "cargo speaks to a build script through variables")]

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    // A transport comes and goes with its line in this file.
    println!("cargo::rerun-if-changed=Cargo.toml");
    let mut protocols = Vec::new();
    for entry in fs::read_dir("../../transports")? {
        let folder = entry?;
        if folder.path().join("Cargo.toml").exists() {
            let name = folder.file_name().to_string_lossy().replace('-', "_");
            protocols.push(format!("&rabbet_transport_{name}::PROTOCOL"));
        }
    }
    protocols.sort();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("protocols.rs"), format!("&[{}]", protocols.join(", ")))?)
}
