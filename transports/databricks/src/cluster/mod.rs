//! A session of an all-purpose cluster, which speaks only Thrift over HTTP.
//!
//! A statement has no id until the cluster answers, so it is sent again only after 429 or 503.

mod replies;
mod requests;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use rabbet_net::http::{Interrupt, MAY_STILL_RUN, Request, Resend, poll};
use rabbet_transport::{Error, Result};

use self::replies::{Layout, Operation, State, unreadable};
use self::requests::about;
use self::wire::Struct;
use crate::service::{Service, is_client_error};
use crate::session::{Outcome, Query, RowHandler, Session, UNKNOWN_OUTCOME, has_counts};

/// How long the cluster may hold a new statement before it gives its handle, without which nothing can cancel it.
const FIRST_WAIT: Duration = Duration::from_secs(6);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(10);

struct Cluster {
    service: Arc<Service>,
    url: String,
}

impl Cluster {
    fn request(&self, method: &str, argument: Struct, resend: Resend) -> Result<Request<'static>> {
        let body = wire::encode_call(method, argument).map_err(|cause| Error::statement(cause.to_string()))?;
        Ok(Request::post(&self.url, resend).body("application/x-thrift", body))
    }

    fn ask(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<Struct> {
        let reply = wire::decode_reply(&self.service.send(request, interrupt)?.body).map_err(unreadable)?;
        replies::checked(&reply)?;
        Ok(reply)
    }

    /// For a call that may be repeated, about a statement that has started.
    fn follow(&self, method: &str, argument: Struct, interrupt: &Interrupt) -> Result<Struct> {
        self.ask(self.request(method, argument, Resend::Freely)?.following_work(), interrupt)
    }

    /// What stays open expires, so a failure is no fault.
    fn close(&self, method: &str, handle: &Struct) {
        drop(self.request(method, about(handle), Resend::Freely).and_then(|it| self.ask(it, &Interrupt::cleanup())));
    }

    fn poll_until_ended(&self, operation: &Struct, interrupt: &Interrupt) -> Result<State> {
        poll(interrupt, || {
            let state = State::read(&self.follow("GetOperationStatus", about(operation), interrupt)?);
            Ok((!matches!(state, State::Running)).then_some(state))
        })
    }

    /// A cancel can come too late, and only polling tells. A statement that ended by itself keeps its outcome.
    fn cancel(&self, operation: &Struct, cause: Error) -> Result<State> {
        let asked = self.follow("CancelOperation", about(operation), &Interrupt::cleanup());
        match asked.and_then(|_| self.poll_until_ended(operation, &Interrupt::default().within(CANCEL_TIMEOUT))) {
            Ok(State::Cancelled) => Err(cause),
            Ok(state) => Ok(state),
            Err(_) => Err(cause.hint(MAY_STILL_RUN)),
        }
    }

    fn finish(
        &self,
        operation: Operation,
        limit: usize,
        interrupt: &Interrupt,
        take: RowHandler<'_>,
    ) -> Result<Outcome> {
        let Operation { handle, state, layout, first_page, .. } = operation;
        let state = match state {
            State::Running => self.poll_until_ended(&handle, interrupt).or_else(|cause| self.cancel(&handle, cause))?,
            ended => ended,
        };
        let mut rows_affected = match state {
            State::Finished { rows_affected } => rows_affected,
            State::Failed(error) => return Err(error),
            _ => return Err(Error::statement("the statement was cancelled in the cluster")),
        };
        // A write that outran its cancel has no rows to wait for, and must not pass for cancelled.
        if limit == 0 && interrupt.check().is_err() {
            return Ok(Outcome { columns: Vec::new(), rows_affected });
        }
        let layout = match layout {
            Some(layout) => layout,
            None => Layout::read(&self.follow("GetResultSetMetadata", about(&handle), interrupt)?),
        };
        let is_counts = has_counts(&layout.columns);
        if !layout.columns.is_empty() && (limit > 0 || is_counts) {
            self.read(&handle, &layout, first_page, interrupt, &mut |columns, row| {
                if is_counts {
                    rows_affected = row.first().and_then(|count| count.as_ref()?.parse().ok());
                }
                if limit > 0 { take(columns, row) } else { Ok(false) }
            })?;
        }
        Ok(Outcome { columns: layout.columns, rows_affected })
    }

    /// Each fetch moves the cluster's cursor, so one whose answer was lost would leave a gap. The offsets show that.
    fn read(
        &self,
        operation: &Struct,
        layout: &Layout,
        mut first_page: Option<Struct>,
        interrupt: &Interrupt,
        take: RowHandler<'_>,
    ) -> Result<()> {
        let mut count = 0;
        loop {
            let fetch = || {
                let request = self.request("FetchResults", requests::fetch_results(operation), Resend::IfRefused)?;
                self.ask(request, interrupt)
            };
            let page = layout.page(&first_page.take().map_or_else(fetch, Ok)?)?;
            if page.start.is_some_and(|start| start > count) && !page.rows.is_empty() {
                return Err(Error::statement(format!("the cluster left out rows after the first {count} of a result")));
            }
            count += page.rows.len();
            for row in page.rows {
                if !take(&layout.columns, row)? {
                    return Ok(());
                }
            }
            if page.is_last {
                return Ok(());
            }
        }
    }
}

pub struct ThriftSession {
    cluster: Cluster,
    handle: Struct,
}

impl ThriftSession {
    pub fn open(service: &Arc<Service>, path: &str, interrupt: &Interrupt) -> Result<Self> {
        let profile = &service.profile;
        let cluster = Cluster { service: service.clone(), url: format!("{}/{path}", profile.origin) };
        let request = cluster.request("OpenSession", requests::open_session(profile), Resend::Freely)?;
        let handle = replies::session(&cluster.ask(request, interrupt)?, profile.catalog.as_deref())?;
        Ok(Self { cluster, handle })
    }
}

impl Session for ThriftSession {
    fn run(&mut self, query: &Query<'_>, interrupt: &Interrupt, take: RowHandler<'_>) -> Result<Outcome> {
        let Self { cluster, handle } = self;
        let request =
            cluster.request("ExecuteStatement", requests::execute_statement(handle, query), Resend::IfRefused)?;
        let reply = cluster.ask(request.delaying_cancel(FIRST_WAIT), interrupt).map_err(|error| {
            let is_unanswered = error.is_connection_lost() && !is_client_error(&error);
            if is_unanswered { error.hint(UNKNOWN_OUTCOME) } else { error }
        })?;
        let operation = Operation::read(&reply)?;
        let to_close = (!operation.is_closed).then(|| operation.handle.clone());
        let outcome = cluster.finish(operation, query.fetch.limit(), interrupt, take);
        to_close.inspect(|operation| cluster.close("CloseOperation", operation));
        outcome
    }
}

impl Drop for ThriftSession {
    fn drop(&mut self) {
        self.cluster.close("CloseSession", &self.handle);
    }
}
