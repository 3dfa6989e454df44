//! Finds the Python that has the user's packages.

use std::path::{Path, PathBuf};

use rabbet_report::environment;

pub const VARIABLE: &str = "RABBET_PYTHON";

const IN_ENVIRONMENT: &str = if cfg!(windows) { r"Scripts\python.exe" } else { "bin/python" };
const ON_PATH: &str = if cfg!(windows) { "python" } else { "python3" };

pub fn find() -> PathBuf {
    let active = || environment().path("VIRTUAL_ENV").map(|folder| folder.join(IN_ENVIRONMENT));
    environment().path(VARIABLE).map(Path::to_owned).or_else(active).or_else(own).unwrap_or_else(|| ON_PATH.into())
}

/// Of the environment that rabbet is installed in. A scheduler seldom activates it.
fn own() -> Option<PathBuf> {
    let binary = std::env::current_exe().ok()?;
    let folder = binary.parent()?.parent()?;
    folder.join("pyvenv.cfg").is_file().then(|| folder.join(IN_ENVIRONMENT))
}
