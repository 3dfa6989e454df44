//! Chooses the reply to a text that has several results.
//!
//! It is the last one. But a procedure ends with a status of its own, which must not take the place of its rows.

use rabbet_contract::Syntax;

use crate::Reply;

pub struct Results {
    /// Of a procedure's several sets of rows, dbt gives the first.
    is_call: bool,
    rows: Option<Reply>,
    last: Reply,
}

impl Results {
    pub fn of(sql: &str) -> Self {
        let is_call = rabbet_sql::starts_with(sql, &["call"], &Syntax::default());
        Self { is_call, rows: None, last: Reply::default() }
    }

    pub fn add(&mut self, reply: Reply) {
        let earlier = std::mem::replace(&mut self.last, reply);
        let keeps_first_rows = self.is_call && self.rows.is_some();
        if !earlier.columns.is_empty() && !keeps_first_rows {
            self.rows = Some(earlier);
        } else if earlier.columns.is_empty() && self.rows.take().is_some() {
            // The statement that gave those rows has ended, and another follows.
            self.is_call = false;
        }
    }

    pub fn finish(self) -> Reply {
        match self.rows {
            Some(Reply { columns, rows, .. }) if self.last.columns.is_empty() => Reply { columns, rows, ..self.last },
            _ => self.last,
        }
    }
}
