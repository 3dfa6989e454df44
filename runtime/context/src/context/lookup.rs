//! Answers Jinja's questions: what a name means, and what a macro's call records.

use std::collections::HashSet;
use std::sync::Arc;

use rabbet_jinja::{MacroDef, Result, Value, note_impure};

use super::mappings::Package;
use super::{Context, Scope};
use crate::LibraryMacro;
use crate::library::Named;

impl Context {
    /// As in dbt, a macro outranks a member of the same name, which stays within reach under `builtins`.
    pub(super) fn lookup(&self, name: &str) -> Result<Option<Value>> {
        if let Some(added) = self.state().added.read().get(name) {
            note_impure();
            return Ok(Some(added.clone()));
        }
        match self.globals().library.named(self.package(), name) {
            Some(Named::Macro(found)) if self.is_visible(&found) => Ok(Some(self.macro_value(&found))),
            Some(Named::Package(name)) => Ok(Some(Package { context: self.clone(), name }.into())),
            _ => Ok(self.member(name)?.or_else(|| Some(self.macro_value(self.fallback_macro(name)?)))),
        }
    }

    fn fallback_macro(&self, name: &str) -> Option<&Arc<LibraryMacro>> {
        let library = &self.globals().library;
        // What is visible depends on the test.
        library.by_name(name).inspect(|_| note_impure());
        let mut visible = self.state().visible_macros.get().into_iter().flat_map(|ids| ids.iter());
        library.inherited(name).or_else(|| visible.find_map(|id| library.by_id(id).filter(|it| it.name == name)))
    }

    /// Hides all other macros from the node's own text, though not from each other. These need no package's name.
    pub fn show_only_macros(&self, unique_ids: Arc<HashSet<String>>) {
        self.state().visible_macros.get_or_init(|| unique_ids);
    }

    pub(super) fn is_visible(&self, found: &LibraryMacro) -> bool {
        let hidden = self.state().visible_macros.get().is_some_and(|visible| !visible.contains(&found.unique_id));
        !hidden || !self.state().running_macros.lock().is_empty()
    }
}

impl rabbet_jinja::Context for Scope {
    fn lookup(self: Arc<Self>, name: &str) -> Result<Option<Value>> {
        Context(self).lookup(name)
    }

    /// A node depends on the macros that it calls itself, not on those that they call.
    fn enter_macro(&self, definition: &Arc<MacroDef>) -> Result<()> {
        let mut running = self.state.running_macros.lock();
        if running.is_empty() {
            let called = &mut self.state.recorded.lock().macros;
            if !called.iter().any(|id| id == definition.id()) {
                called.push(definition.id().to_owned());
            }
        }
        running.push(definition.clone());
        self.permissions.enter_macro();
        Ok(())
    }

    fn leave_macro(&self, _: &Arc<MacroDef>) {
        self.state.running_macros.lock().pop();
        self.permissions.leave_macro();
    }

    fn memo_scope(&self) -> Option<usize> {
        self.scope_number()
    }

    fn macro_attr(&self, definition: &Arc<MacroDef>, name: &str) -> Option<Value> {
        let known = self.state.globals.library.by_id(definition.id()).filter(|_| name == "macro")?;
        Some(Value::dict([
            ("name", known.name.as_str()),
            ("unique_id", &known.unique_id),
            ("package_name", &known.package),
            ("macro_sql", definition.block().text()),
        ]))
    }
}
