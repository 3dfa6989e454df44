//! The one database that all of a profile's connections share. It opens with the first of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rabbet_transport::{Access, Connection, Error, Result, Transport};

use crate::database::{Database, Engine};
use crate::handover::Handover;
use crate::library;
use crate::profile::Profile;
use crate::python::Python;
use crate::session::Session;

pub struct DuckDb {
    profile: Profile,
    access: Access,
    /// A failure is kept too, so that each thread does not wait through the retries again.
    database: Mutex<Option<Result<Arc<Database>>>>,
    handover: Arc<Handover>,
    expects_python: AtomicBool,
}

impl DuckDb {
    pub fn new(profile: Profile, access: Access) -> Self {
        Self { profile, access, database: Mutex::new(None), handover: Arc::default(), expects_python: false.into() }
    }

    fn open(&self, python: Option<Python>) -> Result<Arc<Database>> {
        let Profile { path, options, module_paths, .. } = &self.profile;
        if self.expects_python.swap(false, Ordering::SeqCst) && self.profile.names_new_file() {
            // Without a Python, the other models can still be built.
            if let Err(error) = Python::start(module_paths).and_then(|python| python.create(path, options)) {
                rabbet_report::debug(format!("Python did not make the database: {}", error.message));
            }
        }
        Database::open(&self.profile, self.access, self.handover.clone(), python).map(Arc::new)
    }
}

impl Transport for DuckDb {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        let database = self.database.lock().get_or_insert_with(|| self.open(None)).clone()?;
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

    fn expect_python(&self) {
        self.expects_python.store(self.access == Access::Full, Ordering::SeqCst);
    }

    fn lend_to_python(&self) -> Result<()> {
        if self.access == Access::Confined {
            return Err(Error::config("Python models are not supported with an installed adapter on DuckDB")
                .hint("its macros could then run any program on this machine. Use `type: duckdb` for these models"));
        }
        // It starts first, so that the file is unlocked only for a moment.
        let python = Python::start(&self.profile.module_paths)?;
        let mut held = self.database.lock();
        let own = held.get_or_insert_with(|| self.open(None)).as_ref().map_err(Clone::clone)?;
        if Arc::strong_count(own) > 1 {
            return Err(Error::config("Python cannot have the database while another connection is open"));
        }
        self.handover.pack(&own.cursor()?, |path| python.create(path, &[]))?;
        own.checkpoint()?;
        *held = None;
        *held = Some(Ok(self.open(Some(python))?));
        Ok(())
    }

    fn take_back_from_python(&self) {
        let mut held = self.database.lock();
        let Some(Ok(lent)) = held.take_if(|it| it.as_ref().is_ok_and(|it| matches!(it.engine, Engine::Python(_))))
        else {
            return;
        };
        // A process that has died has nothing to pack, and the file's log has all that it committed.
        let packed = lent.cursor().map_or(Ok(()), |cursor| self.handover.pack(&cursor, |_| Ok(())));
        drop(lent);
        *held = Some(packed.and_then(|()| self.open(None)));
    }

    fn close(&self) -> Result<()> {
        let database = self.database.lock().take();
        let outcome = database.and_then(Result::ok).map_or(Ok(()), |database| database.checkpoint());
        self.handover.forget();
        outcome
    }
}
