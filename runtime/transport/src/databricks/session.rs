//! A session, and its statements from submission to their end.
//!
//! The API has no idempotency key, so a statement is sent again only after 429 or 503. Nor does a statement stop when
//! nobody polls it: whatever ends the wait also cancels it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::results::{Format, State, Statement};
use super::service::Service;
use super::values;
use crate::http::{Backoff, Interrupt, Request, Resend, encode, unique_id};
use crate::{Cancel, Connection, Destination, Error, ErrorKind, Fetch, Load, Reply, Result, TextRow, TransactionState};

/// The shortest wait that the API allows. A statement cannot be cancelled during it, since its id is not yet known.
const FIRST_WAIT: &str = "5s";
const CANCEL_PATIENCE: Duration = Duration::from_secs(10);

pub struct Session {
    service: Arc<Service>,
    /// None after a reset, until the next statement.
    id: Option<String>,
    interrupt: Arc<Interrupt>,
    server: BTreeMap<String, String>,
}

impl Session {
    pub fn open(service: Arc<Service>) -> Result<Self> {
        let server = BTreeMap::from([("server_version".to_owned(), "Statement Execution API 2.0".to_owned())]);
        let mut session = Self { service, id: None, interrupt: Arc::default(), server };
        session.id().map(|_| session)
    }

    fn id(&mut self) -> Result<String> {
        #[derive(Deserialize)]
        struct Opened {
            session_id: String,
        }
        if let Some(id) = &self.id {
            return Ok(id.clone());
        }
        let profile = &self.service.profile;
        let mut body = json!({"warehouse_id": profile.warehouse, "session_confs": profile.session_properties});
        for (name, value) in [("catalog", &profile.catalog), ("schema", &profile.schema)] {
            if let Some(value) = value {
                body[name] = value.as_str().into();
            }
        }
        let request = Request::post(self.service.url("sql/sessions"), Resend::Freely).json(&body);
        let opened: Opened = self.service.ask(request, &self.interrupt).map_err(|mut error| {
            if error.is_connection_lost() {
                error.kind = ErrorKind::Connect;
                error.hint = error.hint.take().filter(|_| error.code.is_some());
            }
            error.hint.get_or_insert_with(|| "check `host`, `http_path` and `catalog` in the profile".into());
            error
        })?;
        Ok(self.id.insert(opened.session_id).clone())
    }

    /// Runs a statement to its end. `delivery` says how its rows are to come.
    fn execute(&mut self, sql: &str, mut delivery: Value) -> Result<Statement> {
        self.interrupt.clear();
        let session = self.id()?;
        let profile = &self.service.profile;
        let tags: Vec<_> = profile.query_tags.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
        for (name, value) in [
            ("statement", sql),
            ("warehouse_id", &profile.warehouse),
            ("session_id", &session),
            ("wait_timeout", FIRST_WAIT),
            ("on_wait_timeout", "CONTINUE"),
        ] {
            delivery[name] = value.into();
        }
        if !tags.is_empty() {
            delivery["query_tags"] = tags.into();
        }
        let request = Request::post(self.service.url("sql/statements"), Resend::IfRefused).json(&delivery);
        let statement = self.service.ask(request, &self.interrupt).map_err(|error| match error.code.as_deref() {
            Some("500" | "502" | "504") => error.hint("the statement may have run, so it was not sent again"),
            _ => error,
        })?;
        self.wait_for(statement)?.succeeded()
    }

    fn wait_for(&self, mut statement: Statement) -> Result<Statement> {
        let url = self.service.url(&format!("sql/statements/{}", encode(&statement.statement_id)));
        let (mut pause, interrupt) = (Backoff::POLL, &self.interrupt);
        while statement.is_running() {
            statement = match pause.wait(interrupt).and_then(|()| self.service.ask(Request::get(&url), interrupt)) {
                Ok(polled) => polled,
                Err(error) => return self.cancel(&url, error),
            };
        }
        Ok(statement)
    }

    /// A cancel can come too late, and only polling tells. A statement that ended by itself keeps its outcome.
    fn cancel(&self, url: &str, cause: Error) -> Result<Statement> {
        let (started, mut pause) = (Instant::now(), Backoff::POLL);
        let mut outcome = self.service.tidy(Request::post(format!("{url}/cancel"), Resend::Freely).json(&json!({})));
        while outcome.is_ok() && started.elapsed() < CANCEL_PATIENCE {
            outcome = self.service.tidy(Request::get(url));
            match outcome.as_ref().ok().and_then(|response| response.json::<Statement>().ok()) {
                Some(statement) if statement.status.state == State::Canceled => return Err(cause),
                Some(statement) if !statement.is_running() => return Ok(statement),
                _ => pause.wait(&Interrupt::default())?,
            }
        }
        Err(cause.hint("the statement may still be running: look for it in the warehouse's query history"))
    }

    fn close(&mut self) {
        if let Some(id) = self.id.take() {
            let url = self.service.url(&format!("sql/sessions/{}", encode(&id)));
            // One that stays open expires.
            drop(self.service.tidy(Request::delete(url).query("warehouse_id", &self.service.profile.warehouse)));
        }
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let mut delivery = match fetch {
            Fetch::Nothing => json!({"format": Format::JsonArray, "disposition": "INLINE"}),
            _ => json!({"format": Format::ArrowStream, "disposition": "INLINE_OR_EXTERNAL_LINKS"}),
        };
        if let Fetch::First(rows @ 1..) = fetch {
            delivery["row_limit"] = rows.into();
        }
        let statement = self.execute(sql, delivery)?;
        let columns = statement.columns();
        let mut reply = Reply { rows_affected: statement.rows_affected(), status: "OK".into(), ..Reply::default() };
        if fetch == Fetch::All {
            statement.expect_whole()?;
        }
        if fetch.limit() > 0 {
            statement.read(&self.service, &self.interrupt, |row| {
                reply.rows.push(row.into_iter().zip(&columns).map(|(text, it)| values::cell(text, it)).collect());
                Ok(reply.rows.len() < fetch.limit())
            })?;
        }
        Ok(Reply { columns, ..reply })
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let statement = self.execute(sql, json!({"format": Format::JsonArray, "disposition": "EXTERNAL_LINKS"}))?;
        statement.expect_whole()?;
        let mut text_row = TextRow::default();
        statement.read(&self.service, &self.interrupt, |row| {
            text_row.clear();
            row.iter().try_for_each(|cell| text_row.push(cell.as_deref().map(str::as_bytes)))?;
            if take(&text_row) { Ok(true) } else { Err(Error::abandoned()) }
        })
    }

    fn transaction(&self) -> TransactionState {
        TransactionState::Idle
    }

    fn load(&mut self, _: &Destination<'_>) -> Result<Box<dyn Load + '_>> {
        Err(Error::config("the Statement Execution API takes rows as statements or as files"))
    }

    fn takes_files(&self) -> bool {
        self.service.profile.staging_folder.is_some()
    }

    fn run_on_file(&mut self, parquet: &[u8], statement: &dyn Fn(&str) -> String) -> Result<Reply> {
        let folder = self.service.profile.staging_folder.as_ref();
        let folder = folder.ok_or_else(|| Error::config("the profile has no `staging_volume`"))?;
        let path = format!("{folder}/rabbet-{}.parquet", unique_id()?);
        let url = self.service.url(&format!("fs/files{path}"));
        self.interrupt.clear();
        let upload = Request::put(&url).query("overwrite", "true").body("application/octet-stream", parquet);
        let outcome =
            match self.service.send(upload, &self.interrupt) {
                Err(error) if error.code.is_some() => Err(error
                    .hint("check that `staging_volume` exists, and that you have WRITE VOLUME and READ VOLUME on it")),
                uploaded => uploaded.and_then(|_| self.run(&statement(&path), Fetch::Nothing)),
            };
        if let Err(error) = self.service.tidy(Request::delete(url)) {
            rabbet_report::debug("Note", &format!("{path} was not deleted: {}", error.message));
        }
        outcome
    }

    fn reset(&mut self) -> Result<()> {
        self.close();
        Ok(())
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.interrupt.clone()
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.close();
    }
}
