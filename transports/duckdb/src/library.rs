//! Finds DuckDB's shared library and loads it, once for the process.

use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libloading::Library;

use crate::fetch::{self, VERSION};
use crate::ffi::Api;
use rabbet_transport::{Error, Result};

/// Names the library's file, in place of any search.
const VARIABLE: &str = "RABBET_DUCKDB_LIBRARY";

pub fn api() -> Result<&'static Api> {
    static API: LazyLock<Result<Api>> = LazyLock::new(find);
    API.as_ref().map_err(Clone::clone)
}

/// Fetches nothing, since the command may never connect.
pub fn load_if_at_hand() {
    if beside_binary().is_some() || cached_path().is_some_and(|path| path.exists()) {
        api().ok();
    }
}

pub fn file_name() -> String {
    format!("{}duckdb{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
}

fn find() -> Result<Api> {
    if let Some(path) = rabbet_report::environment().path(VARIABLE) {
        return load(path).map_err(|error| error.hint(format!("correct or unset {VARIABLE}")));
    }
    if let Some(path) = beside_binary() {
        return load(&path);
    }
    let mut installed = system_folders().iter().filter_map(|folder| load(&Path::new(folder).join(file_name())).ok());
    // An older one could not open the files that the pinned one writes.
    if let Some(api) = installed.find(|api| major(&api.version()) >= major(VERSION)) {
        return Ok(api);
    }
    let by_hand = format!(
        "download {} {VERSION} from https://duckdb.org/install, then put it beside rabbet or name it in {VARIABLE}",
        file_name()
    );
    let cached = cached_path().ok_or_else(|| Error::config("no cache folder can hold DuckDB").hint(&by_hand))?;
    if !cached.exists() {
        fetch::install(&cached).map_err(|error| error.hint(by_hand))?;
    }
    load(&cached).map_err(|error| error.hint("delete that file, and rabbet will fetch it again"))
}

fn beside_binary() -> Option<PathBuf> {
    let binary = env::current_exe().and_then(|binary| binary.canonicalize()).ok()?;
    Some(binary.with_file_name(file_name())).filter(|path| path.exists())
}

/// On Linux no folder means the loader's own search. Elsewhere that would look in the project's folder too.
fn system_folders() -> &'static [&'static str] {
    match consts::OS {
        "linux" => &[""],
        "macos" => &["/opt/homebrew/lib", "/usr/local/lib"],
        _ => &[],
    }
}

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

fn cached_path() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("rabbet").join("duckdb").join(VERSION).join(file_name()))
}

fn load(path: &Path) -> Result<Api> {
    let unusable = |reason: String| Error::config(format!("{} cannot be used as DuckDB: {reason}", path.display()));
    // SAFETY: the user chose this file, or put it where DuckDB's library belongs, or it passed its checksum.
    let library = unsafe { Library::new(path) }.map_err(|error| {
        unusable(std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string))
    })?;
    // SAFETY: as above.
    unsafe { Api::bind(library) }.map_err(|symbol| unusable(format!("it lacks `{symbol}`; use version {VERSION}")))
}
