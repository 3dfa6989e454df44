//! An open database, set up as the profile says.

use std::sync::{Arc, OnceLock};
use std::{ptr, thread};

use rabbet_report::without_credentials;
use rabbet_transport::{Access, Cell, Error, ErrorKind, Fetch, Result};

use crate::cursor::Cursor;
use crate::errors::{engine_error, without_excerpt};
use crate::ffi::{Api, Owned, SUCCESS, c_string};
use crate::handover::Handover;
use crate::library;
use crate::profile::Profile;
use crate::python::{Python, PythonLink};
use crate::statement::Link;
use crate::storage::Storage;

/// The DuckDB that has the database open. Only one process at a time can.
pub enum Engine {
    Library { api: &'static Api, handle: Owned, storage: Option<Arc<Storage>> },
    Python(Arc<Python>),
}

pub struct Database {
    pub engine: Engine,
    pub handover: Arc<Handover>,
    settings: Vec<String>,
}

impl Engine {
    fn open(profile: &Profile, handover: &Handover, python: Option<Python>) -> Result<Self> {
        let path = &handover.path().unwrap_or_else(|| profile.path.clone());
        if let Some(python) = python {
            let open = || python.open(path, &profile.options).map_err(|error| blame("path", error));
            return retrying(profile, open).map(|()| Self::Python(Arc::new(python)));
        }
        let api = library::api()?;
        let storage = handover.storage(|| Storage::open(path, &api.version()));
        retrying(profile, || open_handle(api, path, profile)).map(|handle| Self::Library { api, handle, storage })
    }

    fn cursor(&self) -> Result<Cursor> {
        match self {
            Self::Library { api, handle, .. } => Link::open(api, handle).map(|link| Cursor::Library(Arc::new(link))),
            Self::Python(python) => PythonLink::open(python).map(Cursor::Python),
        }
    }

    pub fn version(&self) -> String {
        match self {
            Self::Library { api, .. } => api.version(),
            Self::Python(python) => python.duckdb_version.clone(),
        }
    }
}

impl Database {
    pub fn open(profile: &Profile, access: Access, handover: Arc<Handover>, python: Option<Python>) -> Result<Self> {
        let engine = Engine::open(profile, &handover, python)?;
        let cursor = engine.cursor()?;
        for step in &profile.set_up {
            let run = |sql: &str| cursor.run(sql, Fetch::Nothing);
            let outcome = run(&step.sql).or_else(|error| step.fallback.as_deref().map_or(Err(error), run));
            outcome.map_err(|error| blame(step.field, error))?;
        }
        handover.unpack(&cursor)?;
        let mut settings = profile.settings.clone();
        if access == Access::Confined {
            // The lock will refuse these from a connection, so they become the database's own.
            settings.retain(|setting| cursor.run(&format!("set global {setting}"), Fetch::Nothing).is_err());
            if !profile.allows_external_access {
                cursor.run("set enable_external_access = false", Fetch::Nothing)?;
            }
            cursor.run("set lock_configuration = true", Fetch::Nothing)?;
        }
        Ok(Self { engine, handover, settings })
    }

    /// A new connection with the profile's settings.
    pub fn cursor(&self) -> Result<Cursor> {
        let cursor = self.engine.cursor()?;
        for setting in &self.settings {
            cursor.run(&format!("set {setting}"), Fetch::Nothing).map_err(|error| blame("settings", error))?;
        }
        Ok(cursor)
    }

    /// Closing does this too, but says nothing of a full disk. To other kinds of catalog the word means more work.
    pub fn checkpoint(&self) -> Result<()> {
        let cursor = self.engine.cursor()?;
        let files = "select database_name from duckdb_databases() \
                     where type = 'duckdb' and path is not null and not readonly";
        for name in cursor.run(files, Fetch::All)?.rows.iter().flatten().filter_map(Cell::as_str) {
            cursor.run(&format!("checkpoint {}", crate::quote_name(name)), Fetch::Nothing)?;
        }
        Ok(())
    }
}

fn retrying<T>(profile: &Profile, open: impl Fn() -> Result<T>) -> Result<T> {
    let mut failures = 0;
    loop {
        let error = match open() {
            Ok(opened) => return Ok(opened),
            Err(error) => error,
        };
        failures += 1;
        thread::sleep(profile.retries.pause(&error, failures, profile.retries.connect_attempts).ok_or(error)?);
    }
}

fn open_handle(api: &'static Api, path: &str, profile: &Profile) -> Result<Owned> {
    /// File locks do not keep a process from itself: opened twice without this, a file would be corrupted.
    static INSTANCES: OnceLock<Owned> = OnceLock::new();
    unsafe extern "C" fn keep(_: *mut crate::ffi::Handle) {}

    let path = c_string(path)?;
    // SAFETY: each handle is paired with its destructor, and each string outlives the call that reads it.
    unsafe {
        let instances = INSTANCES.get_or_init(|| Owned::new((api.create_instance_cache)(), keep));
        let mut config = Owned::empty(api.destroy_config);
        (api.create_config)(&mut config.handle);
        for (name, value) in &profile.options {
            if (api.set_config)(config.handle, c_string(name)?.as_ptr(), c_string(value)?.as_ptr()) != SUCCESS {
                return Err(Error::config(format!("DuckDB refuses the value of `{name}` in `config_options`")));
            }
        }
        let (mut database, mut message) = (Owned::empty(api.close), ptr::null_mut());
        let open = api.get_or_create_from_cache;
        match open(instances.handle, path.as_ptr(), &mut database.handle, config.handle, &mut message) {
            SUCCESS => Ok(database),
            _ => Err(blame("path", engine_error(api.take_text(message)))),
        }
    }
}

/// DuckDB quotes the statement in its errors, and those made from a profile hold credentials.
fn blame(field: &str, error: Error) -> Error {
    let mut error = without_excerpt(error);
    let cause = without_credentials(&error.message);
    if ["Could not set lock", "being used by another process", "already open in"].iter().any(|s| cause.contains(s)) {
        error.code = Some("IO".to_owned());
        error.hint = Some(
            "only one program at a time can write a DuckDB file: close the other, or wait for it with \
             `retries: {connect_attempts: 5}` in the profile"
                .to_owned(),
        );
    }
    error.message = format!("DuckDB cannot use the profile's `{field}`: {cause}");
    error.kind = ErrorKind::Connect;
    error
}
