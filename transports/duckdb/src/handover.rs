//! What a database holds only in memory, and so must be carried along when another process opens it.

use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_report::without_credentials;
use rabbet_transport::{Cell, Error, Fetch, Result};
use tempfile::TempDir;

use crate::cursor::Cursor;
use crate::errors::without_excerpt;
use crate::statement::syntax;
use crate::storage::Storage;
use crate::{quote_name, quote_text};

#[derive(Default)]
pub struct Handover(Mutex<Carried>);

#[derive(Default)]
struct Carried {
    /// Those that changed the engine itself, such as a hook's `attach`, in order.
    statements: Vec<String>,
    /// The databases that must be there again.
    names: Vec<String>,
    /// Each holds a database that was in memory.
    folders: Vec<TempDir>,
    /// The main database's file, if it is one of those.
    path: Option<String>,
    storage: Option<Arc<Storage>>,
}

struct Attached {
    name: String,
    is_in_memory: bool,
    is_main: bool,
}

impl Handover {
    pub fn note(&self, sql: &str) {
        let syntax = syntax();
        for statement in rabbet_sql::statements(sql, &syntax).filter(|it| changes_engine(it.text)) {
            self.0.lock().statements.push(statement.text.to_owned());
        }
    }

    pub fn path(&self) -> Option<String> {
        self.0.lock().path.clone()
    }

    /// A file is opened for digests only once, since that handle is never closed.
    pub fn storage(&self, open: impl FnOnce() -> Option<Storage>) -> Option<Arc<Storage>> {
        let storage = &mut self.0.lock().storage;
        *storage = storage.take().or_else(|| open().map(Arc::new));
        storage.clone()
    }

    /// Moves each database that is in memory to a temporary file, for the rest of the run.
    pub fn pack(&self, cursor: &Cursor, create_file: impl Fn(&str) -> Result<()>) -> Result<()> {
        let (databases, carried) = (attached(cursor)?, &mut *self.0.lock());
        for Attached { name, is_main, .. } in databases.iter().filter(|database| database.is_in_memory) {
            let folder = tempfile::tempdir().map_err(|error| Error::config(format!("no temporary folder: {error}")))?;
            // A main database is named after its file.
            let path = folder.path().join("memory.duckdb").to_string_lossy().into_owned();
            create_file(&path)?;
            let (file, name) = (quote_text(&path), quote_name(name));
            cursor.run(&format!("attach {file} as rabbet_handover"), Fetch::Nothing)?;
            let copied = cursor.run(&format!("copy from database {name} to rabbet_handover"), Fetch::Nothing);
            cursor.run("detach rabbet_handover", Fetch::Nothing)?;
            copied.map_err(|error| {
                without_excerpt(error).hint(format!("Python cannot be given the in-memory database {name}: use a file"))
            })?;
            if *is_main {
                carried.path = Some(path);
            } else {
                carried.statements.push(format!("detach database if exists {name}; attach {file} as {name}"));
            }
            carried.folders.push(folder);
        }
        let names = databases.into_iter().map(|database| database.name);
        // What a model's own code attaches ends with its process.
        let is_python = matches!(cursor, Cursor::Python(_));
        carried.names = names.filter(|name| !is_python || carried.names.contains(name)).collect();
        Ok(())
    }

    /// A statement may fail that was rolled back, or that set only its own connection. So the outcome is what counts.
    pub fn unpack(&self, cursor: &Cursor) -> Result<()> {
        let carried = self.0.lock();
        if carried.names.is_empty() {
            return Ok(());
        }
        let mut failures: Vec<_> =
            carried.statements.iter().filter_map(|sql| cursor.run(sql, Fetch::Nothing).err()).collect();
        let found = attached(cursor)?;
        let Some(lost) = carried.names.iter().find(|name| found.iter().all(|database| database.name != **name)) else {
            return Ok(());
        };
        let mut error = Error::connect(format!("the database `{lost}` cannot be attached again around a Python model"));
        error.detail = failures.pop().map(|failure| without_credentials(&without_excerpt(failure).message));
        Err(error.hint("list it under `attach` in the profile"))
    }

    pub fn forget(&self) {
        *self.0.lock() = Carried::default();
    }
}

fn attached(cursor: &Cursor) -> Result<Vec<Attached>> {
    let sql = "select database_name, type = 'duckdb' and coalesce(path, ':memory:') like ':memory:%', \
               database_name = current_database() from duckdb_databases() where not internal";
    let database = |row: Vec<Cell>| match &row[..] {
        [Cell::Text(name), Cell::Bool(is_in_memory), Cell::Bool(is_main)] => {
            Some(Attached { name: name.clone(), is_in_memory: *is_in_memory, is_main: *is_main })
        }
        _ => None,
    };
    Ok(cursor.run(sql, Fetch::All)?.rows.into_iter().filter_map(database).collect())
}

/// Whether the statement's effect outlasts its connection, and is in no file.
fn changes_engine(statement: &str) -> bool {
    let words: Vec<_> = rabbet_sql::code(statement, &syntax()).take(5).collect();
    let [verb, second, rest @ ..] = &words[..] else { return false };
    if verb.is_any(&["create", "drop"]) {
        let kind = words[1..].iter().find(|word| !word.is_any(&["or", "replace", "temporary", "persistent"]));
        return kind.is_some_and(|kind| kind.is("secret"));
    }
    verb.is_any(&["attach", "detach", "load"])
        || (verb.is_any(&["set", "reset"]) && !second.is_any(&["variable", "session", "local"]))
        || (verb.is("pragma") && rest.first().is_some_and(|sign| sign.text == "="))
}
