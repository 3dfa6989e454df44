//! What a macro may reach. Permissions follow the file that defines it.
//!
//! The project's and its packages' macros may read the environment and write files; an adapter's may not. dbt's
//! own have their caller's permissions, so that an adapter gains nothing by calling them.

use std::cell::Cell;

use rabbet_jinja::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Permissions {
    Project,
    Adapter,
}

thread_local! {
    /// For objects such as tables, which know no context.
    static ADAPTER_MACROS_RUNNING: Cell<usize> = const { Cell::new(0) };
}

impl Permissions {
    /// `action` finishes "an adapter's macros cannot …".
    pub fn require_project(self, action: &str) -> Result<()> {
        if self == Self::Project { Ok(()) } else { Err(Error::new(format!("an adapter's macros cannot {action}"))) }
    }

    /// The fewest permissions of any macro that is running on this thread.
    pub fn of_running_macros() -> Self {
        if ADAPTER_MACROS_RUNNING.get() == 0 { Self::Project } else { Self::Adapter }
    }

    pub fn enter_macro(self) {
        ADAPTER_MACROS_RUNNING.set(ADAPTER_MACROS_RUNNING.get() + usize::from(self == Self::Adapter));
    }

    pub fn leave_macro(self) {
        ADAPTER_MACROS_RUNNING.set(ADAPTER_MACROS_RUNNING.get().saturating_sub(usize::from(self == Self::Adapter)));
    }
}
