//! Runs SQL on one of DuckDB's connections, a statement at a time.

use std::sync::atomic::{AtomicBool, Ordering};

use jiff::tz::TimeZone;
use rabbet_sql::{Syntax, TransactionControl};

use crate::errors::{engine_error, located, with_time_zone_respelt, without_excerpt};
use crate::ffi::{Api, Handle, Owned, RawResult, SUCCESS, State, c_string, copy_text};
use crate::types::Type;
use crate::values::Reader;
use rabbet_transport::{Cell, Column, Error, ErrorKind, Fetch, Reply, Result};

const TRANSACTION_STATEMENT: u32 = 10;
const RETURNS_CHANGED_ROWS: u32 = 1;

pub struct Link {
    pub api: &'static Api,
    pub connection: Owned,
    /// DuckDB forgets an interrupt as each step begins, so one that falls between two is kept here.
    interrupted: AtomicBool,
}

/// What a text turned out to hold.
#[derive(Default)]
pub struct Contents {
    pub statements: u64,
    pub effect: Effect,
}

/// What a text does to the transaction, if it succeeds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Effect {
    #[default]
    None,
    Begins,
    Ends,
    Unknown,
}

impl Effect {
    pub fn of(statement: &str) -> Self {
        match rabbet_sql::transaction_control(statement, &syntax()) {
            Some(TransactionControl::Begin) => Self::Begins,
            Some(TransactionControl::Commit | TransactionControl::Rollback) => Self::Ends,
            None => Self::None,
        }
    }
}

/// How the engine lexes. An adapter's descriptor need not say it.
pub fn syntax() -> Syntax {
    Syntax { nested_comments: true, cr_ends_comments: true, dollar_quotes: true, ..Syntax::default() }
}

/// Asking DuckDB would parse the text once more, which is a large part of a small query. It makes several of a pivot,
/// and of some kinds of `alter`.
fn is_surely_one_statement(sql: &str) -> bool {
    const VERBS: [&str; 8] = ["select", "with", "insert", "create", "drop", "begin", "commit", "rollback"];
    let sql = sql.trim_end().trim_end_matches(';');
    let mut words = rabbet_sql::code(sql, &syntax());
    let Some(verb) = words.next().filter(|_| !sql.contains(';')) else { return false };
    if verb.is("alter") {
        let rest: Vec<_> = words.collect();
        return matches!(&rest[..], [.., rename, to, _] if rename.is("rename") && to.is("to"));
    }
    verb.is_any(&VERBS) && !words.any(|word| word.is_any(&["pivot", "pivot_wider"]))
}

impl Link {
    pub fn open(api: &'static Api, database: &Owned) -> Result<Self> {
        // SAFETY: the connection keeps the database alive.
        unsafe {
            let mut connection = Owned::empty(api.disconnect);
            match (api.connect)(database.handle, &mut connection.handle) {
                SUCCESS => Ok(Self { api, connection, interrupted: AtomicBool::new(false) }),
                _ => Err(Error::connect("DuckDB refuses a new connection")),
            }
        }
    }

    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::SeqCst);
        // SAFETY: this function is made to be called from another thread.
        unsafe { (self.api.interrupt)(self.connection.handle) }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }

    pub fn run(&self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.run_noting(sql, fetch, &mut Contents::default())
    }

    /// Parses a text into its statements, and so begins a new piece of work.
    pub fn extract(&self, sql: &str, contents: &mut Contents) -> Result<Owned> {
        let (api, connection, text) = (self.api, self.connection.handle, c_string(sql)?);
        self.interrupted.store(false, Ordering::SeqCst);
        // SAFETY: each handle is paired with its destructor, and an error's text is copied while its owner lives.
        unsafe {
            let mut extracted = Owned::empty(api.destroy_extracted);
            contents.statements = (api.extract_statements)(connection, text.as_ptr(), &mut extracted.handle);
            if let Some(message) = copy_text((api.extract_statements_error)(extracted.handle)) {
                return Err(located(engine_error(Some(message)), sql));
            }
            Ok(extracted)
        }
    }

    pub fn run_noting(&self, sql: &str, fetch: Fetch, contents: &mut Contents) -> Result<Reply> {
        let (api, connection, text) = (self.api, self.connection.handle, c_string(sql)?);
        let mut extracted = None;
        if is_surely_one_statement(sql) {
            self.interrupted.store(false, Ordering::SeqCst);
            contents.statements = 1;
        } else {
            match self.extract(sql, contents) {
                Ok(statements) => extracted = Some(statements).filter(|_| contents.statements != 1),
                Err(error) => {
                    return self.run_noting(&with_time_zone_respelt(&error, sql).ok_or(error)?, fetch, contents);
                }
            }
        }
        let mut last = None;
        if let Some(extracted) = extracted {
            for index in 0..contents.statements {
                let place = |error| if index == 0 { located(error, sql) } else { without_excerpt(error) };
                last =
                    Some(self.prepare_and_execute(&extracted, index, contents, api.execute_prepared).map_err(place)?);
            }
        } else {
            // This costs about a third less than preparing. Of several statements it would give the wrong reply.
            contents.effect = Effect::of(sql);
            // SAFETY: the connection and the text are live.
            let outcome = self.execute(|result| unsafe { (api.query)(connection, text.as_ptr(), result) });
            last = Some(outcome.map_err(|error| located(error, sql))?);
        }
        let reply = last.map(|outcome| self.reply(outcome, fetch)).transpose()?;
        Ok(Reply { status: "OK".to_owned(), ..reply.unwrap_or_default() })
    }

    pub fn prepare_and_execute(
        &self,
        extracted: &Owned,
        index: u64,
        contents: &mut Contents,
        execute: unsafe extern "C" fn(Handle, *mut RawResult) -> State,
    ) -> Result<Outcome> {
        let (api, connection) = (self.api, self.connection.handle);
        // SAFETY: the index is below the count of statements, and the prepared one lives through its execution.
        unsafe {
            let mut prepared = Owned::empty(api.destroy_prepare);
            if (api.prepare_extracted_statement)(connection, extracted.handle, index, &mut prepared.handle) != SUCCESS {
                return Err(engine_error(copy_text((api.prepare_error)(prepared.handle))));
            }
            if (api.prepared_statement_type)(prepared.handle) == TRANSACTION_STATEMENT {
                contents.effect = Effect::Unknown;
            }
            self.execute(|result| execute(prepared.handle, result))
        }
    }

    fn execute(&self, fill: impl FnOnce(*mut RawResult) -> State) -> Result<Outcome> {
        if self.is_interrupted() {
            return Err(Error::new(ErrorKind::Cancelled, "the statement was cancelled"));
        }
        let mut outcome = Outcome { api: self.api, raw: RawResult::default() };
        match fill(&mut outcome.raw) {
            SUCCESS => Ok(outcome),
            // SAFETY: the text is copied while the result lives.
            _ => Err(engine_error(unsafe { copy_text((self.api.result_error)(&mut outcome.raw)) })),
        }
    }

    fn reply(&self, mut outcome: Outcome, fetch: Fetch) -> Result<Reply> {
        let (api, raw, mut reply, mut types) = (self.api, &mut outcome.raw, Reply::default(), Vec::new());
        // SAFETY: the result is live, each index is below its count, and each vector is read as its column's type.
        unsafe {
            for index in 0..(api.column_count)(raw) {
                let kind = Type::take(api, (api.column_logical_type)(raw, index));
                let name = copy_text((api.column_name)(raw, index)).unwrap_or_default();
                reply.columns.push(Column { name, type_name: Some(kind.name.clone()), type_code: None });
                types.push(kind);
            }
            if (api.result_return_type)(*raw) == RETURNS_CHANGED_ROWS {
                reply.rows_affected = Some((api.rows_changed)(raw));
            }
            let needs_zone = fetch != Fetch::Nothing && types.iter().any(|kind| kind.name.contains("WITH TIME ZONE"));
            let reader = Reader { api, zone: needs_zone.then(|| self.time_zone()).flatten().unwrap_or(TimeZone::UTC) };
            while reply.rows.len() < fetch.limit() {
                let chunk = Owned::new((api.fetch_chunk)(*raw), api.destroy_data_chunk);
                if chunk.handle.is_null() {
                    break;
                }
                let size = ((api.data_chunk_get_size)(chunk.handle) as usize).min(fetch.limit() - reply.rows.len());
                let vectors: Vec<_> =
                    (0..types.len() as u64).map(|i| (api.data_chunk_get_vector)(chunk.handle, i)).collect();
                for row in 0..size {
                    let cells = vectors.iter().zip(&types).map(|(vector, kind)| reader.cell(*vector, kind, row));
                    reply.rows.push(cells.collect::<Result<_>>()?);
                }
            }
        }
        Ok(reply)
    }

    fn time_zone(&self) -> Option<TimeZone> {
        let reply = self.run("select value from duckdb_settings() where name = 'TimeZone'", Fetch::All).ok()?;
        TimeZone::get(reply.rows.iter().flatten().find_map(Cell::as_str)?).ok()
    }
}

pub struct Outcome {
    api: &'static Api,
    pub raw: RawResult,
}

impl Drop for Outcome {
    fn drop(&mut self) {
        // SAFETY: the result is zeroed or was filled by DuckDB, and is destroyed only here.
        unsafe { (self.api.destroy_result)(&mut self.raw) }
    }
}
