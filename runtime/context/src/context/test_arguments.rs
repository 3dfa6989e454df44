//! Renders a generic test's arguments.

use rabbet_jinja::Value;
use rabbet_report::{Location, Result};

use super::Context;
use crate::{Json, JsonMap};

/// An argument that is a call of one of these needs no braces.
const BARE_FUNCTIONS: [&str; 5] = ["env_var", "ref", "var", "source", "doc"];

pub(super) const TEST_ARGUMENTS: &str = "_dbt_generic_test_kwargs";

impl Context {
    /// Sets `_dbt_generic_test_kwargs`, which the test's `raw_code` passes to its macro.
    pub fn render_test_arguments(&self, kwargs: &JsonMap, at: &Location) -> Result<()> {
        let rendered = kwargs.iter().map(|(name, written)| {
            Ok((name, if name == "column_name" { written.into() } else { self.test_argument(written, at)? }))
        });
        self.set(TEST_ARGUMENTS, Value::dict(rendered.collect::<Result<Vec<_>>>()?));
        Ok(())
    }

    fn test_argument(&self, written: &Json, at: &Location) -> Result<Value> {
        match written {
            Json::String(text) if is_bare_call(text) => self.render_native(&format!("{{{{ {text} }}}}"), at),
            Json::String(text) => self.render_native(text, at),
            Json::Array(items) => items.iter().map(|item| self.test_argument(item, at)).collect(),
            Json::Object(entries) => {
                let rendered = entries.iter().map(|(key, value)| Ok((key, self.test_argument(value, at)?)));
                Ok(Value::dict(rendered.collect::<Result<Vec<_>>>()?))
            }
            _ => Ok(written.into()),
        }
    }
}

fn is_bare_call(text: &str) -> bool {
    let call = text.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    call.is_some_and(|(function, arguments)| {
        BARE_FUNCTIONS.contains(&function.trim_end()) && !arguments.is_empty() && !arguments.contains('\n')
    })
}
