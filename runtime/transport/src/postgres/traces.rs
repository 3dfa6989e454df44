//! Tells when a session may hold something that `discard all` leaves, so that only a new one is clean.
//!
//! A setting of the user's own, such as `app.tenant`, is null in a new session but empty once it has been set and
//! reset. The seed of `random()` and dblink's connections stay too. The server lists none of these.

use std::sync::LazyLock;

use parking_lot::Mutex;
use regex::bytes::{Regex, RegexBuilder};

/// Both Postgres and the regex crate read it.
const LEAVES_TRACES: &str = concat!(
    r"setseed|dblink_connect|set_config\s*\(\s*('+[^'.]*\.|[^'\s])",
    r#"|(^|[^a-z0-9_])set\s+((session|local)\s+)?"?[a-z0-9_]+"?\.[a-z0-9_."]+\s*(=|to[^a-z])"#,
);
const MAKES_FUNCTION: &str = r"create\s+(or\s+replace\s+)?(function|procedure|extension)";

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
    pub traces: bool,
    pub new_function: bool,
}

impl Seen {
    pub fn add(&mut self, sql: &str) {
        static PATTERNS: LazyLock<[Option<Regex>; 2]> = LazyLock::new(|| {
            [LEAVES_TRACES, MAKES_FUNCTION]
                .map(|pattern| RegexBuilder::new(pattern).case_insensitive(true).unicode(false).build().ok())
        });
        let [traces, new_function] =
            PATTERNS.each_ref().map(|it| it.as_ref().is_none_or(|it| it.is_match(sql.as_bytes())));
        *self =
            Self { statement: true, traces: self.traces || traces, new_function: self.new_function || new_function };
    }
}
