//! Audit columns that Jinja fills, as with `'{{ run_started_at }}'`, which would make each run's SQL another.

use rabbet_sql::{Kind, tokens};

use crate::Prover;

impl Prover {
    /// The SQL with a volatile call for each string that holds this run's id or start. Wherever such a value can reach
    /// a column that must be fresh, the node then runs, as it does for `now()`.
    pub(crate) fn without_stamps(&self, sql: &str) -> Option<String> {
        let (run, descriptor) = (self.globals.run(), self.descriptor());
        let call = format!("{}()", descriptor.proof.volatile_values.first()?);
        let started = |form: &str| run.started_at.strftime(form).to_string();
        let stamps = [run.invocation_id.clone(), started("%Y-%m-%d %H:%M:%S"), started("%Y-%m-%dT%H:%M:%S")];
        let is_stamp = |text: &str| stamps.iter().any(|stamp| text.contains(stamp));
        let mut written = String::new();
        let mut previous = "";
        for token in tokens(sql, &descriptor.syntax) {
            match token.kind == Kind::String && is_stamp(token.text) {
                // A type's name may stand before a string, and not before a call.
                true if ["timestamp", "timestamptz"].iter().any(|name| previous.eq_ignore_ascii_case(name)) => {
                    written.truncate(written.trim_end().len() - previous.len());
                    written += &call;
                }
                true => written += &call,
                false => written += token.text,
            }
            previous = if token.kind == Kind::Space { previous } else { token.text };
        }
        Some(written)
    }
}
