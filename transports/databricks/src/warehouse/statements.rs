//! A statement, from its submission to its end.
//!
//! The API has no idempotency key, so a statement is sent again only after 429 or 503. Nor does a statement stop when
//! nobody polls it: whatever ends the wait also cancels it.

use std::time::Duration;

use rabbet_net::http::{Interrupt, LONGEST_RETRANSMISSION, MAY_STILL_RUN, Request, Resend, encode, poll};
use rabbet_transport::{Error, ErrorKind, Result};
use serde::Serialize;
use serde_json::json;

use super::history::Submission;
use super::results::{Format, State, Statement};
use crate::service::{Service, is_client_error};
use crate::session::UNKNOWN_OUTCOME;

/// The shortest wait that the API allows. A statement cannot be cancelled during it, since its id is not yet known.
const FIRST_WAIT: Duration = Duration::from_secs(5);
/// For the answer to travel, beyond the time that is asked for.
const MARGIN: Duration = Duration::from_secs(1);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(10);

/// How a statement's rows are to come.
#[derive(Clone, Copy, Serialize)]
pub struct Delivery {
    pub format: Format,
    pub disposition: Disposition,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_limit: Option<usize>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Disposition {
    Inline,
    ExternalLinks,
    InlineOrExternalLinks,
}

/// Gives the statement as the warehouse first describes it.
pub fn submit(submission: &Submission<'_>, delivery: Delivery, interrupt: &Interrupt) -> Result<Statement> {
    let Submission { service, warehouse, session, query, .. } = *submission;
    let mut body = json!(delivery);
    for (name, value) in [
        ("statement", query.sql),
        ("warehouse_id", warehouse),
        ("session_id", session),
        ("wait_timeout", &format!("{}s", FIRST_WAIT.as_secs())),
        ("on_wait_timeout", "CONTINUE"),
    ] {
        body[name] = value.into();
    }
    let tags = query.tags;
    if !tags.is_empty() {
        body["query_tags"] = tags.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
    }
    let probe = || submission.probe(interrupt);
    let request = Request::post(service.url("sql/statements"), Resend::IfRefused).json(&body).watched_by(&probe);
    let request = request.read_timeout(LONGEST_RETRANSMISSION + FIRST_WAIT).delaying_cancel(FIRST_WAIT + MARGIN);
    match service.ask(request, interrupt) {
        Err(lost) if lost.is_connection_lost() && !is_client_error(&lost) => match submission.find(interrupt) {
            Ok(Some(id)) => Ok(Statement::pending(id)),
            Err(error) if error.kind == ErrorKind::Cancelled => Err(error.hint(MAY_STILL_RUN)),
            Ok(None) | Err(_) => Err(lost.hint(UNKNOWN_OUTCOME)),
        },
        answer => answer,
    }
}

pub fn wait_for(service: &Service, statement: Statement, interrupt: &Interrupt) -> Result<Statement> {
    if !statement.is_running() {
        return Ok(statement);
    }
    let url = service.url(&format!("sql/statements/{}", encode(&statement.statement_id)));
    poll_until_ended(service, &url, interrupt).or_else(|cause| cancel(service, &url, cause))
}

fn poll_until_ended(service: &Service, url: &str, interrupt: &Interrupt) -> Result<Statement> {
    poll(interrupt, || {
        let statement: Statement = service.ask(Request::get(url).following_work(), interrupt)?;
        Ok((!statement.is_running()).then_some(statement))
    })
}

/// A cancel can come too late, and only polling tells. A statement that ended by itself keeps its outcome.
fn cancel(service: &Service, url: &str, cause: Error) -> Result<Statement> {
    let request = Request::post(format!("{url}/cancel"), Resend::Freely).json(&json!({}));
    let asked = service.send(request, &Interrupt::cleanup());
    match asked.and_then(|_| poll_until_ended(service, url, &Interrupt::default().within(CANCEL_TIMEOUT))) {
        Ok(statement) if statement.status.state == State::Canceled => Err(cause),
        Ok(statement) => Ok(statement),
        Err(_) => Err(cause.hint(MAY_STILL_RUN)),
    }
}
