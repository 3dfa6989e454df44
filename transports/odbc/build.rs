//! Gives the linker an empty `libodbc`, since odbc-sys always asks for one. `src/manager.rs` defines its functions.
//!
//! Cargo puts this folder ahead of the system's, so an installed driver manager is not linked either.

#![allow(clippy::disallowed_methods, reason = "Cargo speaks to a build script through variables")]

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // Every Windows has its driver manager.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        return Ok(());
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    // Apple's linker refuses an archive that has no symbol.
    let source = folder.join("placeholder.c");
    fs::write(&source, "int rabbet_odbc_placeholder = 0;\n")?;
    cc::Build::new().file(source).cargo_metadata(false).try_compile("odbc")?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    Ok(())
}
