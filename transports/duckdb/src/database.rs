//! The one database that all of a profile's connections share. It opens with the first of them.

use std::sync::{Arc, OnceLock};
use std::{ptr, thread};

use parking_lot::Mutex;

use crate::errors::{engine_error, without_excerpt};
use crate::ffi::{Api, Owned, SUCCESS, c_string};
use crate::library;
use crate::profile::Profile;
use crate::session::Session;
use crate::statement::Link;
use crate::storage::Storage;
use rabbet_report::without_credentials;
use rabbet_transport::{Access, Cell, Connection, Error, ErrorKind, Fetch, Result, Transport};

pub struct DuckDb {
    profile: Profile,
    access: Access,
    /// A failure is kept too, so that each thread does not wait through the retries again.
    database: Mutex<Option<Result<Arc<Database>>>>,
}

impl DuckDb {
    pub fn new(profile: Profile, access: Access) -> Self {
        Self { profile, access, database: Mutex::new(None) }
    }
}

impl Transport for DuckDb {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        let open = || Database::open(&self.profile, self.access).map(Arc::new);
        let database = self.database.lock().get_or_insert_with(open).clone()?;
        Ok(Box::new(Session::new(database, self.profile.retries.clone())?))
    }

    fn only_read(&mut self) {
        if !self.profile.path.starts_with(":memory:") {
            self.profile.options.push(("access_mode".to_owned(), "read_only".to_owned()));
        }
    }

    fn warm_up(&self) {
        library::load_if_at_hand();
    }

    fn warnings(&self) -> Vec<String> {
        self.profile.warnings.clone()
    }

    fn close(&self) -> Result<()> {
        match self.database.lock().take() {
            Some(Ok(database)) => database.checkpoint(),
            _ => Ok(()),
        }
    }
}

pub struct Database {
    pub api: &'static Api,
    pub storage: Option<Storage>,
    handle: Owned,
    settings: Vec<String>,
}

impl Database {
    fn open(profile: &Profile, access: Access) -> Result<Self> {
        let api = library::api()?;
        let storage = Storage::open(&profile.path, &api.version());
        let mut failures = 0;
        let handle = loop {
            let error = match open_handle(api, profile) {
                Ok(handle) => break handle,
                Err(error) => error,
            };
            failures += 1;
            thread::sleep(profile.retries.pause(&error, failures, profile.retries.connect_attempts).ok_or(error)?);
        };
        let link = Link::open(api, &handle)?;
        for step in &profile.set_up {
            let run = |sql: &str| link.run(sql, Fetch::Nothing);
            let outcome = run(&step.sql).or_else(|error| step.fallback.as_deref().map_or(Err(error), run));
            outcome.map_err(|error| blame(step.field, error))?;
        }
        let mut settings = profile.settings.clone();
        if access == Access::Confined {
            // The lock will refuse these from a connection, so they become the database's own.
            settings.retain(|setting| link.run(&format!("set global {setting}"), Fetch::Nothing).is_err());
            if !profile.allows_external_access {
                link.run("set enable_external_access = false", Fetch::Nothing)?;
            }
            link.run("set lock_configuration = true", Fetch::Nothing)?;
        }
        Ok(Self { api, storage, handle, settings })
    }

    /// A new connection with the profile's settings.
    pub fn link(&self) -> Result<Link> {
        let link = Link::open(self.api, &self.handle)?;
        for setting in &self.settings {
            link.run(&format!("set {setting}"), Fetch::Nothing).map_err(|error| blame("settings", error))?;
        }
        Ok(link)
    }

    /// Closing does this too, but says nothing of a full disk. To other kinds of catalog the word means more work.
    fn checkpoint(&self) -> Result<()> {
        let link = Link::open(self.api, &self.handle)?;
        let files = "select database_name from duckdb_databases() \
                     where type = 'duckdb' and path is not null and not readonly";
        for name in link.run(files, Fetch::All)?.rows.iter().flatten().filter_map(Cell::as_str) {
            link.run(&format!("checkpoint {}", crate::quote_name(name)), Fetch::Nothing)?;
        }
        Ok(())
    }
}

fn open_handle(api: &'static Api, profile: &Profile) -> Result<Owned> {
    /// File locks do not keep a process from itself: opened twice without this, a file would be corrupted.
    static INSTANCES: OnceLock<Owned> = OnceLock::new();
    unsafe extern "C" fn keep(_: *mut crate::ffi::Handle) {}

    let path = c_string(&profile.path)?;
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
