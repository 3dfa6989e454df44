//! PostgreSQL's wire protocol, blocking, on `postgres-protocol` and rustls.
//!
//! tokio-postgres does not serve: its one-trip query hides column types, the command tag and the transaction's state.

mod copy;
mod digest;
pub mod kindred;
mod passfile;
mod profile;
mod reset;
mod service;
mod session;
mod session_attrs;
mod sign_in;
mod stream;
mod traces;
mod types;
mod values;
mod wire;

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use self::profile::Profile;
use rabbet_transport::{
    Connection, Error, ErrorKind, InsertLimits, Protocol, Result, Settings, Slot, Slots, Transport,
};

pub static PROTOCOL: Protocol = Protocol {
    name: "postgres",
    slots: &[
        Slot::public("host"),
        Slot::public("port"),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::public("database"),
        Slot::public("role").binding(),
        Slot::public("search_path").binding(),
        Slot::public("application_name"),
        Slot::public("connect_timeout"),
        Slot::public("keepalives_idle"),
        Slot::public("retries"),
        Slot::public("sslmode").binding(),
        Slot::public("sslcert").binding(),
        Slot::public("sslkey").binding(),
        Slot::public("sslrootcert").binding(),
    ],
    has_sessions: true,
    is_embedded: false,
    insert_limits: InsertLimits::CAUTIOUS,
    create: |Settings { slots, .. }| {
        Ok(Box::new(Postgres { warnings: profile::check(slots)?, slots: slots.clone(), profile: OnceLock::new() }))
    },
};

struct Postgres {
    slots: Slots,
    warnings: Vec<String>,
    /// Read at the first connection, so that variables and files cannot stop a command that makes none.
    profile: OnceLock<Result<Arc<Profile>>>,
}

impl Postgres {
    fn profile(&self) -> Result<Arc<Profile>> {
        let read = || {
            let profile =
                Profile::read(&self.slots, &|name| rabbet_report::environment().get(name).map(str::to_owned))?;
            profile.warnings.iter().for_each(rabbet_report::warn);
            Ok(Arc::new(profile))
        };
        self.profile.get_or_init(read).clone()
    }
}

impl Transport for Postgres {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        self.connect_after_first(&|| true)
    }

    fn connect_after_first(&self, accepted: &dyn Fn() -> bool) -> Result<Box<dyn Connection>> {
        connect(&self.profile()?, accepted)
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

fn connect(profile: &Arc<Profile>, accepted: &dyn Fn() -> bool) -> Result<Box<dyn Connection>> {
    let mut retries = 0..u64::from(profile.retries);
    loop {
        match sign_in::connect(profile, accepted) {
            Ok(session) => return Ok(Box::new(session)),
            Err(error) => {
                let attempt = retries.next().filter(|_| may_pass(&error)).ok_or(error)?;
                thread::sleep(Duration::from_secs(attempt * attempt));
            }
        }
    }
}

/// A refused sign-in (class 28) or a missing database (3D) will fail the same way again.
fn may_pass(error: &Error) -> bool {
    let code = error.code.as_deref().unwrap_or_default();
    error.kind == ErrorKind::Connect && !code.starts_with("28") && !code.starts_with("3D")
}
