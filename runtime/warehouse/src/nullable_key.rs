//! Finds the parts of a key in which a batch has nulls, so that only those need the slower, null-safe match.

use rabbet_context::{Context, Relation};
use rabbet_contract::{Key, KeyPart, Microbatch, Strategy};
use rabbet_jinja::{Args, Value};
use rabbet_report::Result;

use crate::Session;

/// The project's own word on whether a null matches a null.
pub(crate) fn nulls_match(context: &Context) -> Option<bool> {
    context.globals().project().flags.enable_truthy_nulls_equals_macro
}

impl Session {
    pub(crate) fn key_expressions<'k>(&self, key: &'k Key) -> Vec<&'k str> {
        key.parts().iter().flat_map(|part| rabbet_sql::key_expressions(part, &self.descriptor().syntax)).collect()
    }

    /// Empty if no null needs matching. Fails if matching one would cost a row of `target`.
    ///
    /// Only rows from [`Self::stage`] are looked at: a project's own materialization may not have made its rows yet.
    pub(crate) fn nullable_key(
        &self,
        context: &Context,
        strategy: &Strategy,
        key: &Key,
        [target, staged]: [&Value; 2],
    ) -> Result<Vec<KeyPart>> {
        let is_keyed = match strategy {
            Strategy::Microbatch => self.warehouse.capabilities().microbatch == Microbatch::MergeOnKey,
            _ => matches!(strategy, Strategy::Merge | Strategy::DeleteInsert),
        };
        let is_staged = Relation::of(staged).is_ok_and(|staged| self.node().staged.contains(&staged.render()));
        let parts = self.key_expressions(key);
        // There the slower match costs less than a look at the rows.
        if is_keyed && nulls_match(context) == Some(true) && self.warehouse.capabilities().bills_queries {
            return Ok(parts.into_iter().map(|sql| KeyPart { sql: sql.to_owned(), has_null: true }).collect());
        }
        if !is_keyed || !is_staged || parts.is_empty() || nulls_match(context) == Some(false) {
            return Ok(Vec::new());
        }
        let arguments = [strategy.as_str().into(), Value::list(parts.iter().copied()), target.clone(), staged.clone()];
        let nulls = context.call_macro("rabbet_find_null_keys", Args::of(arguments))?.to_vec()?;
        let part = |(sql, null): (&str, &Value)| KeyPart { sql: sql.to_owned(), has_null: null.is_true() };
        Ok(if nulls.iter().any(Value::is_true) {
            parts.into_iter().zip(&nulls).map(part).collect()
        } else {
            Vec::new()
        })
    }
}
