//! Gathers errors and warnings from all threads, and reports them in an order that does not depend on timing.

use std::cell::Cell;

use parking_lot::Mutex;
use rabbet_report::{Diagnostic, Event, Location, Result, Warning, warn_or_error};
use serde::{Deserialize, Serialize};

thread_local! {
    static WARNINGS_NOTED: Cell<usize> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Problems {
    errors: Mutex<Vec<Diagnostic>>,
    warnings: Mutex<Vec<PendingWarning>>,
    deprecations: Mutex<Vec<(Warning, Location, String)>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingWarning {
    kind: Warning,
    message: String,
    can_fail: bool,
}

impl Problems {
    pub fn error(&self, error: Diagnostic) {
        self.errors.lock().push(error);
    }

    /// The value, or nothing once its error is noted.
    pub fn keep<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error(error)).ok()
    }

    pub fn error_count(&self) -> usize {
        self.errors.lock().len()
    }

    /// A warning that `--warn-error` turns into an error.
    pub fn warn(&self, kind: Warning, message: String) {
        count_warning();
        self.warnings.lock().push(PendingWarning { kind, message, can_fail: true });
    }

    /// An old project has thousands, so only the first of each kind is shown, with their number.
    pub fn deprecated(&self, kind: Warning, at: Location, message: String) {
        count_warning();
        self.deprecations.lock().push((kind, at, message));
    }

    /// A warning that never fails a run, since dbt-core would not fail it.
    pub fn warn_only(&self, kind: Warning, message: String) {
        count_warning();
        self.warnings.lock().push(PendingWarning { kind, message, can_fail: false });
    }

    /// Fails with every error. Warnings are logged only if there is none, since errors cause false ones.
    pub fn finish(self) -> Result<()> {
        report(&self.take()?)
    }

    /// The warnings so far, or else every error. Both are forgotten.
    pub fn take(&self) -> Result<Vec<PendingWarning>> {
        let mut errors = std::mem::take(&mut *self.errors.lock());
        let mut warnings = std::mem::take(&mut *self.warnings.lock());
        let mut deprecations = std::mem::take(&mut *self.deprecations.lock());
        let cause =
            |error: &Diagnostic| (error.at.as_ref().map(|at| (at.file.clone(), at.line)), error.message.clone());
        errors.sort_by_cached_key(|error| (cause(error), error.subject.clone()));
        // One broken macro fails every node that calls it.
        errors.dedup_by_key(|error| cause(error));
        Diagnostic::all(errors)?;

        deprecations.sort_by(|(a, at, text), (b, other, other_text)| {
            (a.name(), &at.file, at.line, text).cmp(&(b.name(), &other.file, other.line, other_text))
        });
        for same in deprecations.chunk_by(|a, b| a.0 == b.0) {
            let (kind, at, message) = &same[0];
            let more = if same.len() > 1 { format!(", and {} more", same.len() - 1) } else { String::new() };
            let message = deprecation(*kind, format!("{at}{more}"), message);
            warnings.push(PendingWarning { kind: *kind, message, can_fail: true });
        }
        warnings.sort_by(|a, b| (a.kind.name(), &a.message).cmp(&(b.kind.name(), &b.message)));
        warnings.dedup();
        Ok(warnings)
    }
}

/// Logs the warnings, or fails with those that the user has made errors.
pub fn report(warnings: &[PendingWarning]) -> Result<()> {
    Diagnostic::all(warnings.iter().cloned().filter_map(|PendingWarning { kind, message, can_fail }| {
        if can_fail {
            return warn_or_error(kind, message).err();
        }
        warn_only(kind, message);
        None
    }))
}

fn count_warning() {
    WARNINGS_NOTED.set(WARNINGS_NOTED.get().wrapping_add(1));
}

/// Does the work, and says whether it noted a warning on this thread.
pub fn warns<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let before = WARNINGS_NOTED.get();
    let result = work();
    (result, WARNINGS_NOTED.get() != before)
}

/// It ends with the name that silences it in `warn_error_options`.
pub fn deprecation(kind: Warning, at: impl std::fmt::Display, problem: &str) -> String {
    format!("Deprecated ({at}): {problem} [{}]", kind.name())
}

/// Logs a warning that can be silenced, but that never fails a run.
pub fn warn_only(kind: Warning, message: String) {
    if rabbet_report::WarningPolicy::level_of(kind).is_some() {
        Event::Warning { kind, message }.emit();
    }
}

pub fn defined_twice(what: &str, name: &str, first: Location, second: Location) -> Diagnostic {
    Diagnostic::compilation(format!("the {what} `{name}` is defined twice: here, and in {first}"))
        .at(second)
        .hint("rename or remove one of them")
}
