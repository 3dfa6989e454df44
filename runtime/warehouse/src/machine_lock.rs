//! Makes runs on one machine take turns at a relation, where the warehouse has no locks of its own.
//!
//! The lock is a file's, so it ends with its process. The file says when it was last let go: a run that started
//! before then may have listed the relation too early, and looks again.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use jiff::Timestamp;
use rabbet_context::{Context, Relation};
use rabbet_report::{Diagnostic, Result};

use crate::{Session, names};

/// The folder's name has the version of what its files hold.
const FOLDER: &str = "rabbet/locks-1";
const PAUSE: Duration = Duration::from_millis(100);

pub struct MachineLock(File);

impl MachineLock {
    fn note(&mut self, time: Timestamp) -> io::Result<()> {
        self.0.set_len(0)?;
        self.0.rewind()?;
        write!(self.0, "{time}")
    }
}

impl Drop for MachineLock {
    /// If this fails, the next run only looks again for nothing.
    fn drop(&mut self) {
        _ = self.note(Timestamp::now());
    }
}

fn open(name: &str) -> io::Result<File> {
    let folder = dirs::cache_dir().ok_or(io::ErrorKind::NotFound)?.join(FOLDER);
    fs::create_dir_all(&folder)?;
    File::options().read(true).write(true).create(true).truncate(false).open(folder.join(names::md5_hex(name)))
}

impl Session {
    /// None if the warehouse keeps runs apart by itself, or there is no folder for the lock.
    pub fn lock_on_machine(&self, context: &Context, relation: &Relation) -> Result<Option<MachineLock>> {
        if self.warehouse.target.is_embedded || self.warehouse_lock(relation, Vec::new())?.is_some() {
            return Ok(None);
        }
        let (lock, released_at) = match self.wait_for_file(relation) {
            Ok(Some(held)) => held,
            Ok(None) => return Err(Diagnostic::runtime("the run was cancelled")),
            Err(error) => {
                self.warehouse.warn_once(&format!("Runs on this machine cannot take turns: {error}"));
                return Ok(None);
            }
        };
        if released_at >= context.globals().run().started_at {
            self.look_again(context, relation)?;
        }
        Ok(Some(lock))
    }

    /// None if the run is cancelled meanwhile.
    fn wait_for_file(&self, relation: &Relation) -> io::Result<Option<(MachineLock, Timestamp)>> {
        let mut file = open(&format!("{} {}", self.descriptor().name, relation.render()).to_lowercase())?;
        for round in 0_u64.. {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if self.warehouse.canceller.is_cancelled() => return Ok(None),
                Err(TryLockError::WouldBlock) if round == 0 => {
                    rabbet_report::info(format!("Waiting for another run at {}", relation.render()));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
        }
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        let mut lock = MachineLock(file);
        // A run that is killed leaves this, so the next always looks again.
        lock.note(Timestamp::MAX)?;
        Ok(Some((lock, if text.is_empty() { Timestamp::MIN } else { text.parse().unwrap_or(Timestamp::MAX) })))
    }
}
