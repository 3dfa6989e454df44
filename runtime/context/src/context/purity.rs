//! Says which names leave a macro's call pure, so that its result serves every node that makes the same call.

use std::sync::atomic::Ordering;

use rabbet_jinja::note_impure;

use super::test_arguments::TEST_ARGUMENTS;
use super::{Phase, Scope};
use crate::permissions::Permissions;

/// Any other member is impure, so a new one is safe until it is listed.
pub(super) fn note_member(name: &str) {
    let is_constant = matches!(
        name,
        "execute" | "target" | "env" | "project_name" | "flags" | "env_var" | "dbt_version" | "rabbet_version"
    );
    let only_computes = matches!(
        name,
        "return" | "api" | "column" | "fromjson" | "tojson" | "fromyaml" | "toyaml" | "local_md5" | "set" | "zip"
    );
    let tells_of_each_use = matches!(name, "adapter" | "builtins" | "context" | "var");
    if !(is_constant || only_computes || tells_of_each_use) {
        note_impure();
    }
}

impl Scope {
    /// A number for all that a pure call can tell of this context. None if names have been added or replaced in it.
    pub(super) fn scope_number(&self) -> Option<usize> {
        let state = &*self.state;
        let phase = match &state.phase {
            Phase::Parsing => 0,
            Phase::Naming => 1,
            Phase::Running(running) if running.options.unit_test.is_none() => 2,
            Phase::Running(_) => return None,
        };
        let is_plain = state.settings_read.get().is_none()
            && state.replaced.read().is_empty()
            && state.added.read().keys().all(|name| name == TEST_ARGUMENTS)
            && !state.globals.target_was_changed();
        let package = state.globals.project().packages.iter().position(|it| it.name == state.package)?;
        let flags = [self.permissions == Permissions::Project, state.ran_users_macros.load(Ordering::Relaxed)];
        is_plain.then(|| flags.into_iter().fold(package * 3 + phase, |number, flag| number * 2 + usize::from(flag)))
    }
}
