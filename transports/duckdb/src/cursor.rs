//! A connection to whichever DuckDB has the database open.

use std::sync::Arc;

use rabbet_transport::{Fetch, Reply, Result};

use crate::python::PythonLink;
use crate::statement::{Contents, Link};

pub enum Cursor {
    Library(Arc<Link>),
    Python(PythonLink),
}

impl Cursor {
    pub fn run(&self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.run_noting(sql, fetch, &mut Contents::default())
    }

    /// DuckDB drops what comes before a statement, and then misplaces its errors by that much. So it gets none.
    pub fn run_noting(&self, sql: &str, fetch: Fetch, contents: &mut Contents) -> Result<Reply> {
        let bare = rabbet_sql::code(sql, &crate::statement::syntax()).next().map_or(sql, |first| &sql[first.start..]);
        let outcome = match self {
            Self::Library(link) => link.run_noting(bare, fetch, contents),
            Self::Python(link) => link.run_noting(bare, fetch, contents),
        };
        outcome.map_err(|mut error| {
            error.position = error.position.map(|within| within + sql[..sql.len() - bare.len()].chars().count());
            error
        })
    }

    pub fn interrupt(&self) {
        match self {
            Self::Library(link) => link.interrupt(),
            Self::Python(link) => link.python.kill(),
        }
    }

    pub fn is_interrupted(&self) -> bool {
        match self {
            Self::Library(link) => link.is_interrupted(),
            Self::Python(link) => link.python.is_killed(),
        }
    }
}
