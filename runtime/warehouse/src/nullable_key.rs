//! Finds the parts of a key in which a batch has nulls, so that only those need the slower, null-safe match.

use rabbet_context::{Context, Relation};
use rabbet_contract::{Key, KeyPart};
use rabbet_jinja::{Args, Value};
use rabbet_report::Result;

use crate::Session;

/// The project's own word on whether a null matches a null.
pub(crate) fn nulls_match(context: &Context) -> Option<bool> {
    context.globals().project().flags.get("enable_truthy_nulls_equals_macro")?.as_bool()
}

impl Session {
    /// Empty if no null needs matching. Fails if matching one would cost a row of `target`.
    ///
    /// Only rows from [`Self::stage`] are looked at: a project's own materialization may not have made its rows yet.
    pub(crate) fn nullable_key(
        &self,
        context: &Context,
        strategy: &str,
        key: &Key,
        [target, staged]: [&Value; 2],
    ) -> Result<Vec<KeyPart>> {
        let is_keyed = match strategy {
            "microbatch" => self.warehouse.capabilities().keyed_microbatch,
            _ => matches!(strategy, "merge" | "delete+insert"),
        };
        let is_staged = Relation::of(staged).is_ok_and(|staged| self.node().staged.contains(&staged.render()));
        let parts: Vec<_> = key.parts().iter().flat_map(|part| expressions(part)).collect();
        if !is_keyed || !is_staged || parts.is_empty() || nulls_match(context) == Some(false) {
            return Ok(Vec::new());
        }
        let arguments = [strategy.into(), Value::list(parts.iter().copied()), target.clone(), staged.clone()];
        let nulls = context.call_macro("rabbet_find_null_keys", Args::of(arguments))?.to_vec()?;
        let part = |(sql, null): (&str, &Value)| KeyPart { sql: sql.to_owned(), has_null: null.is_true() };
        Ok(if nulls.iter().any(Value::is_true) {
            parts.into_iter().zip(&nulls).map(part).collect()
        } else {
            Vec::new()
        })
    }
}

/// A key written as one text can be a list, with or without brackets: `a, b`.
fn expressions(key: &str) -> Vec<&str> {
    let split = |list| {
        let (mut depth, mut quote, mut is_balanced) = (0, None, true);
        let items = str::split(list, |c| {
            match (quote, c) {
                (Some(open), _) if c == open => quote = None,
                (None, '\'' | '"' | '`') => quote = Some(c),
                (None, '(' | '[') => depth += 1,
                (None, ')' | ']') => depth -= 1,
                _ => {}
            }
            is_balanced &= depth >= 0;
            c == ',' && depth == 0 && quote.is_none()
        });
        let items: Vec<_> = items.map(str::trim).collect();
        is_balanced.then_some(items)
    };
    let bracketed = key.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    bracketed.and_then(split).or_else(|| split(key)).unwrap_or_else(|| vec![key])
}

#[cfg(test)]
mod tests {
    use super::expressions;

    #[test]
    fn a_key_splits_only_at_its_own_commas() {
        assert_eq!(expressions(r#"(shop, "a,b")"#), ["shop", r#""a,b""#]);
        assert_eq!(expressions("coalesce(a, ','), b"), ["coalesce(a, ',')", "b"]);
        assert_eq!(expressions("(a) || (b)"), ["(a) || (b)"]);
    }
}
