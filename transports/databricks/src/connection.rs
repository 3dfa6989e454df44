//! A connection, which keeps its session until a reset or a change of compute.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rabbet_contract::ServiceCall;
use rabbet_net::http::{Interrupt, Request, unique_id};
use rabbet_transport::{
    Cancel, Connection, Error, ErrorKind, Fetch, ParquetFile, Reply, Result, TextRow, TransactionState, Uploaded,
};

use crate::profile::Compute;
use crate::route::Route;
use crate::service::Service;
use crate::session::{Outcome, Query, RowHandler, Session};
use crate::{cluster, python, values, warehouse};

/// While Python runs elsewhere, a SQL warehouse may stop for want of work, and so end the session.
const LONGEST_SAFE_IDLE: Duration = Duration::from_secs(60);

pub struct Link {
    service: Arc<Service>,
    route: Route,
    /// None after a reset, until the next statement.
    session: Option<Box<dyn Session>>,
    interrupt: Interrupt,
    server: BTreeMap<String, String>,
}

impl Link {
    pub fn open(service: Arc<Service>) -> Result<Self> {
        let route = Route::of_profile(&service.profile);
        let protocol = match route.compute {
            Compute::Warehouse(_) => "Statement Execution API 2.0",
            Compute::Cluster(_) => "Thrift",
        };
        let server = BTreeMap::from([("server_version".to_owned(), protocol.to_owned())]);
        let session = Some(open_session(&service, &route.compute, &Interrupt::on_shutdown())?);
        Ok(Self { service, route, session, interrupt: Interrupt::default(), server })
    }

    fn execute(&mut self, sql: &str, fetch: Fetch, is_export: bool, take: RowHandler<'_>) -> Result<Outcome> {
        self.interrupt.clear();
        let session = match &mut self.session {
            Some(session) => session,
            None => self.session.insert(open_session(&self.service, &self.route.compute, &self.interrupt)?),
        };
        let query = Query { sql, tags: &self.route.query_tags, fetch, is_export };
        session.run(&query, &self.interrupt, take).inspect_err(|error| {
            // Only the session's end can stop a statement whose id is not known.
            if matches!(error.kind, ErrorKind::Lost | ErrorKind::Cancelled) {
                self.session = None;
            }
        })
    }

    fn follow(&mut self, route: Route) {
        if route.compute != self.route.compute {
            self.session = None;
        }
        self.route = route;
    }
}

fn open_session(service: &Arc<Service>, compute: &Compute, interrupt: &Interrupt) -> Result<Box<dyn Session>> {
    let opened: Result<Box<dyn Session>> = match compute {
        Compute::Warehouse(id) => warehouse::ApiSession::open(service, id, interrupt).map(|it| Box::new(it) as _),
        Compute::Cluster(path) => cluster::ThriftSession::open(service, path, interrupt).map(|it| Box::new(it) as _),
    };
    opened.map_err(|mut error| {
        if matches!(error.kind, ErrorKind::Lost | ErrorKind::Statement) {
            error.kind = ErrorKind::Connect;
            error.hint = error.hint.take().filter(|_| error.code.is_some());
        }
        error.hint.get_or_insert_with(|| "check `host`, `http_path` and `catalog` in the profile".into());
        error
    })
}

impl Connection for Link {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let mut rows = Vec::new();
        let Outcome { columns, rows_affected } = self.execute(sql, fetch, false, &mut |columns, row| {
            rows.push(row.into_iter().zip(columns).map(|(text, column)| values::cell(text, column)).collect());
            Ok(rows.len() < fetch.limit())
        })?;
        Ok(Reply { columns, rows, rows_affected, status: "OK".into() })
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let mut text_row = TextRow::default();
        let outcome = self.execute(sql, Fetch::All, true, &mut |_, row| {
            text_row.clear();
            row.iter().try_for_each(|cell| text_row.push(cell.as_deref().map(str::as_bytes)))?;
            if take(&text_row) { Ok(true) } else { Err(Error::abandoned()) }
        });
        outcome.map(drop)
    }

    fn call(&mut self, call: &ServiceCall) -> Result<Vec<serde_json::Value>> {
        if call.method != "configure" {
            self.interrupt.clear();
            let (started, answer) = (Instant::now(), python::answer(&self.service, call, &self.interrupt)?);
            if started.elapsed() > LONGEST_SAFE_IDLE
                && self.session.is_some()
                && self.run("select 1", Fetch::Nothing).is_err()
            {
                self.session = None;
            }
            return Ok(answer);
        }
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
        self.session = None;
        Ok(())
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        Arc::new(self.interrupt.clone())
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}
