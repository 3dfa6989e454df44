//! The user's Python, which has the database open while a Python model is built.
//!
//! All of that node's SQL runs there too. So its hooks, the model's code and the merge share one transaction.

mod interpreter;
mod messages;
mod process;

use std::sync::Arc;

use rabbet_contract::ServiceCall;
use rabbet_transport::{Cell, Error, Fetch, Reply, Result};

use self::messages::{Request, Rows};
use self::process::Process;
use crate::errors::located;
use crate::statement::{Contents, Effect, syntax};

/// The call by which a macro runs a model's code.
pub const RUN_MODEL: &str = "run_python";

pub struct Python {
    process: Process,
    pub duckdb_version: String,
}

impl Python {
    pub fn start(module_paths: &[String]) -> Result<Self> {
        let program = interpreter::find();
        let greet =
            |process: Process| Ok(Self { duckdb_version: process.ask(&Request::Start { module_paths })?, process });
        Process::spawn(&program).and_then(greet).map_err(|error: Error| {
            Error::config(format!("`{}` cannot run Python models: {}", program.display(), error.message)).hint(format!(
                "run `pip install duckdb` and activate that environment, or name its Python in {}",
                interpreter::VARIABLE
            ))
        })
    }

    /// A file keeps the format of the DuckDB that made it, and Python's may be the older of the two.
    pub fn create(&self, path: &str, options: &[(String, String)]) -> Result<()> {
        self.process.ask(&Request::Create { path, options })
    }

    pub fn open(&self, path: &str, options: &[(String, String)]) -> Result<()> {
        self.process.ask(&Request::Open { path, options }).map_err(|error| {
            let own = crate::library::api().map(|api| api.version()).unwrap_or_default();
            if own == self.duckdb_version {
                return error;
            }
            let theirs = &self.duckdb_version;
            let fix = "If the file is too new for Python, upgrade its `duckdb`, or build into a new file";
            error.hint(format!("Python has DuckDB {theirs}, and rabbet has {own}. {fix}"))
        })
    }

    pub fn kill(&self) {
        self.process.kill();
    }

    pub fn is_killed(&self) -> bool {
        self.process.is_killed()
    }
}

pub struct PythonLink {
    pub python: Arc<Python>,
    cursor: u64,
}

impl PythonLink {
    pub fn open(python: &Arc<Python>) -> Result<Self> {
        Ok(Self { cursor: python.process.ask(&Request::Connect)?, python: python.clone() })
    }

    pub fn run_noting(&self, sql: &str, fetch: Fetch, contents: &mut Contents) -> Result<Reply> {
        let syntax = syntax();
        let statements: Vec<_> = rabbet_sql::statements(sql, &syntax).map(|statement| statement.text).collect();
        contents.statements = statements.len() as u64;
        contents.effect = match statements[..] {
            [only] => Effect::of(only),
            _ => Effect::Unknown,
        };
        let may_count = statements.last().is_some_and(|last| !rabbet_sql::is_query(last, &syntax));
        let request = Request::Run { cursor: self.cursor, sql, limit: fetch.limit().max(usize::from(may_count)) };
        let mut reply = self.python.process.ask::<Rows>(&request).map_err(|error| located(error, sql))?.into_reply();
        if let ([column], Some([Cell::Int(count)])) = (&reply.columns[..], reply.rows.first().map(Vec::as_slice)) {
            reply.rows_affected = u64::try_from(*count).ok().filter(|_| may_count && column.name == "Count");
        }
        reply.rows.truncate(fetch.limit());
        Ok(reply)
    }

    pub fn run_model(&self, call: &ServiceCall) -> Result<()> {
        let model = serde_json::from_value(call.arguments.clone().into())
            .map_err(|error| Error::config(format!("DuckDB's call `{RUN_MODEL}` has wrong arguments: {error}")))?;
        self.python.process.ask(&Request::RunModel { cursor: self.cursor, model })
    }
}

impl Drop for PythonLink {
    fn drop(&mut self) {
        self.python.process.ask::<()>(&Request::Disconnect { cursor: self.cursor }).ok();
    }
}
