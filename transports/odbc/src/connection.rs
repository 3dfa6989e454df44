//! Opens and closes a connection of the driver's.
//!
//! It stands on odbc-api's handles, since the crate's own `Connection` can neither set the isolation level nor give
//! the server's version.

use std::mem::ManuallyDrop;
use std::ptr;

use odbc_api::handles::{Connection, Environment, SqlResult, SqlText, StatementImpl};
use odbc_api::sys::{self, AttrOdbcVersion, ConnectionAttribute, InfoType};
use rabbet_transport::{Error, Result};

use crate::diagnostics::{catch_driver_fault, check};
use crate::profile::Profile;
use crate::values::read_name;

/// `SQL_TXN_READ_COMMITTED`.
const READ_COMMITTED: usize = 2;

/// It holds its handles until it is dropped.
pub struct DriverConnection(ManuallyDrop<Handles>);

/// They are freed in this order.
struct Handles {
    connection: Connection<'static>,
    _environment: Environment,
}

impl Handles {
    fn allocate() -> Result<Self> {
        #[cfg(not(windows))]
        crate::manager::load()?;
        let (SqlResult::Success(environment) | SqlResult::SuccessWithInfo(environment)) = Environment::new() else {
            return Err(Error::connect("the ODBC driver manager could not start"));
        };
        check(environment.declare_version(AttrOdbcVersion::Odbc3), &environment)?;
        let handle = ManuallyDrop::new(check(environment.allocate_connection(), &environment)?).as_sys();
        // SAFETY: the handle has no other owner, and is freed before its environment.
        Ok(Self { connection: unsafe { Connection::new(handle) }, _environment: environment })
    }
}

impl DriverConnection {
    pub fn open(profile: &Profile) -> Result<Self> {
        if i16::try_from(profile.connection_string.len()).is_err() {
            return Err(Error::config("the ODBC connection string is too long"));
        }
        catch_driver_fault(|| {
            let mut handles = Handles::allocate()?;
            let connection = &mut handles.connection;
            if let Some(seconds) = profile.connect_timeout {
                // A driver with no timeout connects all the same.
                connection.set_login_timeout_sec(seconds);
            }
            let connected = connection.connect_with_connection_string(&SqlText::new(&profile.connection_string));
            check(connected, connection).map_err(|error| profile.explain(error))?;
            // At a stricter level, a transaction would not see what was committed while it waited for its lock.
            let level = ptr::without_provenance_mut(READ_COMMITTED);
            // SAFETY: the value is a number. A driver without that level keeps its own.
            unsafe { connection.set_attribute(ConnectionAttribute::TXN_ISOLATION, level, 0) };
            Ok(Self(ManuallyDrop::new(handles)))
        })
    }

    /// Empty if the driver does not say.
    pub fn server_version(&self) -> String {
        let connection = self.0.connection.as_sys();
        // SAFETY: the handle is live, and the buffer's capacity is stated.
        read_name(|text, capacity| unsafe { sys::SQLGetInfo(connection, InfoType::DbmsVer, text, capacity, &mut 0) })
    }

    pub fn allocate_statement(&self) -> Result<StatementImpl<'_>> {
        self.call(Connection::allocate_statement)
    }

    pub fn set_autocommit(&self, is_on: bool) -> Result<()> {
        self.call(|connection| connection.set_autocommit(is_on))
    }

    pub fn commit(&self) -> Result<()> {
        self.call(Connection::commit)
    }

    pub fn rollback(&self) -> Result<()> {
        self.call(Connection::rollback)
    }

    fn call<'a, T>(&'a self, function: impl FnOnce(&'a Connection<'static>) -> SqlResult<T>) -> Result<T> {
        catch_driver_fault(|| check(function(&self.0.connection), &self.0.connection))
    }
}

impl Drop for DriverConnection {
    fn drop(&mut self) {
        // A driver may refuse to disconnect inside a transaction, or commit it. A lost one has nothing to roll back.
        let _ = self.rollback();
        // SAFETY: the field is not used again.
        let mut handles = unsafe { ManuallyDrop::take(&mut self.0) };
        // Nothing can be done about a connection that will not close.
        let _ = catch_driver_fault(move || {
            handles.connection.disconnect();
            drop(handles);
            Ok(())
        });
    }
}
