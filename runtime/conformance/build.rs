//! Embeds each `conformance-tests/<group>/<case>.yml`.
#![allow(clippy::disallowed_methods, reason = "cargo speaks to a build script through variables")]

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

#[path = "src/case/find.rs"]
mod find;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../conformance-tests");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut code = String::from("&[\n");
    for (name, path) in find::case_files(&folder)? {
        writeln!(code, "    ({name:?}, include_str!({path:?})),")?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("cases.rs"), code + "]")?)
}
