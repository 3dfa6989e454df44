//! Aliases for the subqueries of `--empty`, `--sample` and microbatch.
//!
//! Some warehouses demand one, and a relation cannot know whether the user's SQL goes on to give its own. So it
//! always prints one, and the finished text loses ours wherever the user's follows.

use crate::Context;

pub(super) const LIMITED: &str = "_dbt_limit_subq_";
pub(super) const FILTERED: &str = "_dbt_et_filter_subq_";

pub(super) fn generated(prefix: &str, identifier: &str) -> String {
    prefix.chars().chain(identifier.chars().map(|c| if c.is_alphanumeric() { c } else { '_' })).collect()
}

impl Context {
    /// Removes each generated alias that the user's own follows. None if the text has no generated alias.
    pub(crate) fn without_doubled_aliases(&self, sql: &str) -> Option<String> {
        rabbet_sql::drop_doubled_aliases(sql, &[LIMITED, FILTERED], &self.globals().target().descriptor.syntax)
    }

    pub(crate) fn drop_doubled_aliases(&self, sql: String) -> String {
        self.without_doubled_aliases(&sql).unwrap_or(sql)
    }
}
