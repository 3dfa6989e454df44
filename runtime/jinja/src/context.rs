//! Where a template finds the names that it does not set itself.

use std::sync::Arc;

use crate::{Dict, MacroDef, Result, Value};

pub trait Context: Send + Sync + 'static {
    /// Asked at each use of the name. For `None`, Jinja's own globals are next, and then the name is undefined.
    fn lookup(self: Arc<Self>, name: &str) -> Result<Option<Value>>;

    /// Runs before each call of a macro that is bound to this context.
    fn enter_macro(&self, _definition: &Arc<MacroDef>) -> Result<()> {
        Ok(())
    }

    /// Runs after that call, also when it failed.
    fn leave_macro(&self, _definition: &Arc<MacroDef>) {}

    /// Contexts with the same number give a macro the same names, but for those that [`crate::note_impure`] is told
    /// of. Among them, a pure call runs once for its arguments. With none, every call runs.
    fn memo_scope(&self) -> Option<usize> {
        None
    }

    /// Further attributes of a macro that is bound to this context.
    fn macro_attr(&self, _definition: &Arc<MacroDef>, _name: &str) -> Option<Value> {
        None
    }
}

impl Context for Dict {
    fn lookup(self: Arc<Self>, name: &str) -> Result<Option<Value>> {
        Ok(self.get(name))
    }
}

/// What a missing name or attribute gives in the template itself. Inside the macros that it calls, it is `Normal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    Normal,
    /// As while dbt parses: it can be called, indexed and asked for attributes.
    Lenient,
}
