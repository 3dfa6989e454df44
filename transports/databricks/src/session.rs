//! A session of the API, which lasts until a reset.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rabbet_contract::ServiceCall;
use rabbet_net::http::{Interrupt, Request, Resend, encode, unique_id};
use rabbet_transport::{
    Cancel, Connection, Error, ErrorKind, Fetch, ParquetFile, Reply, Result, TextRow, TransactionState, Uploaded,
};
use serde::Deserialize;
use serde_json::json;

use crate::history::Submission;
use crate::results::{Format, Statement};
use crate::route::Route;
use crate::service::Service;
use crate::statements::{self, Delivery, Disposition};
use crate::values;

pub struct Session {
    service: Arc<Service>,
    route: Route,
    /// None after a reset, until the next statement.
    id: Option<String>,
    /// Of all that ran in this session.
    statement_ids: HashSet<String>,
    interrupt: Interrupt,
    server: BTreeMap<String, String>,
}

impl Session {
    pub fn open(service: Arc<Service>) -> Result<Self> {
        let server = BTreeMap::from([("server_version".to_owned(), "Statement Execution API 2.0".to_owned())]);
        let route = Route::of_profile(&service.profile);
        let id = Some(create(&service, &route, &Interrupt::on_shutdown())?);
        Ok(Self { service, route, id, statement_ids: HashSet::new(), interrupt: Interrupt::default(), server })
    }

    /// Runs a statement to its end.
    fn execute(&mut self, sql: &str, delivery: Delivery) -> Result<Statement> {
        self.interrupt.clear();
        let session = match &self.id {
            Some(id) => id,
            None => self.id.insert(create(&self.service, &self.route, &self.interrupt)?),
        };
        let (service, earlier_ids, sent_at) = (&*self.service, &self.statement_ids, jiff::Timestamp::now());
        let submission = Submission { service, route: &self.route, session, earlier_ids, sql, sent_at };
        let statement = statements::submit(&submission, delivery, &self.interrupt).inspect_err(|error| {
            // Only the session's end can stop a statement whose id is not known.
            if matches!(error.kind, ErrorKind::Lost | ErrorKind::Cancelled) {
                self.close();
            }
        })?;
        self.statement_ids.insert(statement.statement_id.clone());
        statements::wait_for(&self.service, statement, &self.interrupt)?.succeeded()
    }

    /// A session belongs to one warehouse.
    fn follow(&mut self, route: Route) {
        if route.warehouse != self.route.warehouse {
            self.close();
        }
        self.route = route;
    }

    fn close(&mut self) {
        self.statement_ids.clear();
        if let Some(id) = self.id.take() {
            let url = self.service.url(&format!("sql/sessions/{}", encode(&id)));
            let request = Request::delete(url).query("warehouse_id", &self.route.warehouse);
            // One that stays open expires.
            drop(self.service.send(request, &Interrupt::cleanup()));
        }
    }
}

/// Gives the new session's id.
fn create(service: &Service, route: &Route, interrupt: &Interrupt) -> Result<String> {
    #[derive(Deserialize)]
    struct Opened {
        session_id: String,
    }
    let profile = &service.profile;
    let mut body = json!({"warehouse_id": route.warehouse, "session_confs": profile.session_properties});
    for (name, value) in [("catalog", &profile.catalog), ("schema", &profile.schema)] {
        if let Some(value) = value {
            body[name] = value.as_str().into();
        }
    }
    let request = Request::post(service.url("sql/sessions"), Resend::Freely).json(&body);
    let opened: Opened = service.ask(request, interrupt).map_err(|mut error| {
        if error.is_connection_lost() {
            error.kind = ErrorKind::Connect;
            error.hint = error.hint.take().filter(|_| error.code.is_some());
        }
        error.hint.get_or_insert_with(|| "check `host`, `http_path` and `catalog` in the profile".into());
        error
    })?;
    Ok(opened.session_id)
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let (format, disposition) = match fetch {
            Fetch::Nothing => (Format::JsonArray, Disposition::Inline),
            _ => (Format::ArrowStream, Disposition::InlineOrExternalLinks),
        };
        let row_limit = if let Fetch::First(rows @ 1..) = fetch { Some(rows) } else { None };
        let statement = self.execute(sql, Delivery { format, disposition, row_limit })?;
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
        let delivery = Delivery { format: Format::JsonArray, disposition: Disposition::ExternalLinks, row_limit: None };
        let statement = self.execute(sql, delivery)?;
        statement.expect_whole()?;
        let mut text_row = TextRow::default();
        statement.read(&self.service, &self.interrupt, |row| {
            text_row.clear();
            row.iter().try_for_each(|cell| text_row.push(cell.as_deref().map(str::as_bytes)))?;
            if take(&text_row) { Ok(true) } else { Err(Error::abandoned()) }
        })
    }

    fn call(&mut self, call: &ServiceCall) -> Result<Vec<serde_json::Value>> {
        self.follow(Route::configured(&self.service.profile, call)?);
        Ok(Vec::new())
    }

    fn undo_side_effects(&mut self) -> Result<()> {
        self.follow(Route::of_profile(&self.service.profile));
        Ok(())
    }

    fn transaction(&self) -> TransactionState {
        TransactionState::Idle
    }

    /// The place is the profile's `staging_volume`.
    fn upload(&mut self, file: ParquetFile, _: &str) -> Result<Option<Uploaded>> {
        let Some(folder) = &self.service.profile.staging_folder else { return Ok(None) };
        let path = format!("{folder}/rabbet-{}-{}", unique_id(), file.name);
        let url = self.service.url(&format!("fs/files{path}"));
        let request = Request::put(&url).query("overwrite", "true").body("application/octet-stream", file.bytes);
        // Made first: an upload whose answer is lost may have left the file.
        let service = self.service.clone();
        let uploaded = Uploaded::until_dropped(path.clone(), move || {
            if let Err(error) = service.send(Request::delete(url), &Interrupt::cleanup()) {
                rabbet_report::debug(format!("{path} was not deleted: {}", error.message));
            }
        });
        self.interrupt.clear();
        match self.service.send(request, &self.interrupt) {
            Ok(_) => Ok(Some(uploaded)),
            Err(error) if error.code.is_none() => Err(error),
            Err(error) => {
                Err(error
                    .hint("check that `staging_volume` exists, and that you have WRITE VOLUME and READ VOLUME on it"))
            }
        }
    }

    fn reset(&mut self) -> Result<()> {
        self.close();
        Ok(())
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        Arc::new(self.interrupt.clone())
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
