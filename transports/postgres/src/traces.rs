//! Tells when a session may hold something that `discard all` leaves, so that only a new one is clean.
//!
//! A setting of the user's own, such as `app.tenant`, is null in a new session but empty once it has been set and
//! reset. The seed of `random()` and dblink's connections stay too. The server lists none of these.

use parking_lot::Mutex;
use rabbet_sql::LastingEffects;

/// What [`LastingEffects`] finds in a statement, as a pattern for the server to match its functions against.
const LEAVES_TRACES: &str = concat!(
    r"setseed|dblink_connect|set_config\s*\(\s*('+[^'.]*\.|[^'\s])",
    r#"|(^|[^a-z0-9_])(re)?set\s+((session|local)\s+)?"?[a-z0-9_]+"?\.[a-z0-9_."]+\s*(=|;|to[^a-z])"#,
);

/// Asks whether a function of the user's leaves traces. One that takes a session's advisory lock counts too, since a
/// reset that waits for the next statement would leave the lock with an idle connection.
pub fn question() -> String {
    format!(
        "select exists (select 1 from pg_catalog.pg_proc where oid >= 16384 and \
         prosrc || coalesce(' set ' || pg_catalog.array_to_string(proconfig, ' set '), '') \
         ~* $pattern${LEAVES_TRACES}|advisory_lock$pattern$)"
    )
}

/// The answer to [`question`], which all of a profile's sessions share.
#[derive(Default)]
pub struct Functions(Mutex<Option<bool>>);

impl Functions {
    pub fn leave_traces(&self) -> Option<bool> {
        *self.0.lock()
    }

    pub fn record(&self, leave_traces: bool) {
        let mut known = self.0.lock();
        *known = known.max(Some(leave_traces));
    }
}

/// What one session's statements showed since its last reset.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub statement: bool,
    pub effects: LastingEffects,
}
