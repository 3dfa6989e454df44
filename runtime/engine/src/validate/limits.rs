//! Keeps a node's Jinja from writing, and from reading rows.

use std::sync::Arc;

use rabbet_report::{Diagnostic, Result, SqlPlace};
use rabbet_sql::{Reader, is_inspection, is_query, statements, takes_no_rows};

use crate::run::Worker;

pub const READS_ROWS: &str = "its Jinja reads rows, which only `--introspect` allows";
const MAY_WRITE: &str = "its Jinja runs SQL that may write";
pub const HOLDS_STATEMENTS: &str = "it holds several statements";

/// Whether the error only says that a statement was not sent. It may be an ephemeral parent's, from another thread.
pub fn is_refusal(error: &Diagnostic) -> bool {
    [READS_ROWS, MAY_WRITE, HOLDS_STATEMENTS].contains(&error.message.as_str())
}

impl Worker<'_, '_> {
    /// Holds until the node ends.
    pub fn allow_only_looking(&self) {
        let workspace = self.run.workspace;
        let (descriptor, may_read_rows) = (workspace.warehouse.descriptor().clone(), workspace.flags().introspect);
        self.session.check_statements_with(Some(Arc::new(move |session, sql| {
            let syntax = &descriptor.syntax;
            if is_inspection(sql, syntax) {
                return Ok(());
            }
            if is_query(sql, syntax) && statements(sql, syntax).count() == 1 && takes_no_rows(sql, syntax) {
                return session.begin_read_only();
            }
            let mentions = Reader::new(&descriptor).query(sql).map_err(|_| Diagnostic::runtime(MAY_WRITE))?;
            let is_catalog = |name: &Vec<String>| name.iter().any(|it| it.eq_ignore_ascii_case("information_schema"));
            if may_read_rows || mentions.relations.iter().all(is_catalog) {
                return session.begin_read_only();
            }
            let mut refusal = Diagnostic::runtime(READS_ROWS);
            let query = statements(sql, syntax).next().map_or(sql, |only| only.text);
            refusal.in_sql = Some(SqlPlace { file: None, sql: query.to_owned(), offset: 0 });
            Err(refusal)
        })));
    }

    /// The text that Jinja gives, or else the first statement that it tries to run. That is not sent.
    pub(super) fn statements_of(&self, render: impl FnOnce() -> Result<String>) -> String {
        self.session.check_statements_with(Some(Arc::new(|_, sql| Err(Diagnostic::runtime(sql)))));
        let rendered = render();
        self.allow_only_looking();
        rendered.unwrap_or_else(|error| error.message.clone())
    }
}
