//! One statement, which is one long request.
//!
//! Its connection is kept for as long as the server shows the query as running, or cannot be reached. If the connection
//! breaks, the query is followed by its id, and `system.query_log` gives its outcome. Its rows cannot be had again.

use std::time::{Duration, Instant};

use rabbet_net::http::{
    Backoff, Interrupt, MAY_STILL_RUN, Outage, Probe, Request, Resend, Response, ResponseKind, Stream, poll, unique_id,
};
use rabbet_transport::{Error, ErrorKind, Result};
use serde::Deserialize;

use crate::exchange::{EXCEPTION_HEADER, SESSION_IS_LOCKED, exception, first_row, look_up, succeeded};
use crate::profile::Profile;

/// The longest that a server allows by default. After it, what `set` changed is gone.
const SESSION_SECONDS: &str = "3600";
/// Time for a query to arrive, so that its `kill` does not come first.
const CANCEL_DELAY: Duration = Duration::from_secs(1);
/// How long the log is watched for a query that was never seen. By default it is written every 7.5 seconds.
const LOG_DELAY: Duration = Duration::from_secs(10);
/// The same, for one that was seen running.
const LONGEST_LOG_DELAY: Duration = Duration::from_secs(60);
/// Values of `query_kind` whose whole answer is that they succeeded.
const KINDS_WITHOUT_ROWS: [&str; 13] = [
    "Alter", "Create", "Delete", "Drop", "Grant", "Insert", "Optimize", "Rename", "Revoke", "Set", "System", "Update",
    "Use",
];
const SERVICE_UNAVAILABLE: u16 = 503;
const OUTCOME_UNKNOWN: &str = "the statement may have run, so it was not sent again; rabbet can learn the outcome only \
                               if the server keeps `system.query_log` and the user may read it";
const ROWS_LOST: &str = "ClickHouse does not keep a query's rows after its connection breaks; run the command again";

pub struct Query<'a> {
    profile: &'a Profile,
    session: &'a str,
    interrupt: &'a Interrupt,
    id: String,
}

pub struct Answer {
    pub written_rows: Option<u64>,
    /// None if the outcome came from the log.
    pub stream: Option<Stream>,
}

#[derive(Deserialize)]
struct Summary {
    written_rows: String,
}

/// What the server shows of a query whose answer was lost.
enum Trace {
    Succeeded {
        written_rows: Option<u64>,
    },
    Failed(Error),
    RowsLost,
    /// It ran and the log does not say how that ended, or the log cannot be read.
    Unlogged,
    Absent,
}

#[derive(PartialEq, Eq)]
enum Activity {
    Selecting,
    Running,
    Absent,
}

impl<'a> Query<'a> {
    pub fn new(profile: &'a Profile, session: &'a str, interrupt: &'a Interrupt) -> Self {
        Self { profile, session, interrupt, id: unique_id() }
    }

    pub fn run(&self, request: Request<'_>) -> Result<Answer> {
        let probe = || self.probe(&self.interrupt.for_probe());
        let request = self.in_session(request).query("query_id", &self.id).classified_by(classify);
        self.send(&request.delaying_cancel(CANCEL_DELAY).watched_by(&probe)).map_err(|mut error| {
            // The server goes on with a write after its client is gone, and a rerun must not meet it.
            if error.code.is_none() && matches!(error.kind, ErrorKind::Lost | ErrorKind::Cancelled) {
                error.context = Some(format!("query {}", self.id));
                let kill = format!("kill query where query_id = '{}'", self.id);
                match look_up(self.profile, &kill, &Interrupt::cleanup()) {
                    Err(_) => error.hint = Some(MAY_STILL_RUN.into()),
                    Ok(_) if error.kind == ErrorKind::Cancelled => error.hint = None,
                    Ok(_) => {}
                }
            }
            error
        })
    }

    fn send(&self, request: &Request<'_>) -> Result<Answer> {
        let (mut outage, mut backoff) = (Outage::new(self.profile.client.options().max_outage), Backoff::RETRY);
        loop {
            let (sent, response) = (Instant::now(), self.profile.client.stream(request, self.interrupt));
            let is_turned_away = response.as_ref().is_ok_and(|response| response.kind() == ResponseKind::Refused);
            let lost = match response.map_err(Error::from).and_then(succeeded) {
                Err(error) if error.is_connection_lost() => error,
                outcome => {
                    return outcome.map(|stream| Answer { written_rows: written_rows(&stream), stream: Some(stream) });
                }
            };
            match self.trace() {
                Ok(Trace::Succeeded { written_rows }) => return Ok(Answer { written_rows, stream: None }),
                Ok(Trace::Failed(error)) => return Err(error),
                Ok(Trace::RowsLost) => return Err(lost.hint(ROWS_LOST)),
                // The proxy says that it ran nothing, and the server agrees.
                Ok(Trace::Absent) if is_turned_away && !outage.is_too_long(sent) => backoff.wait(self.interrupt)?,
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                Ok(Trace::Absent | Trace::Unlogged) | Err(_) => return Err(lost.hint(OUTCOME_UNKNOWN)),
            }
        }
    }

    fn probe(&self, interrupt: &Interrupt) -> Probe {
        match self.activity(interrupt) {
            Ok(Activity::Absent) => match self.log_entry(interrupt) {
                Ok(Some(Trace::Succeeded { .. } | Trace::Failed(_))) => Probe::Settled,
                // Its rows may yet come, or it may run on another replica.
                _ => Probe::NoTrace,
            },
            Ok(Activity::Selecting | Activity::Running) => Probe::Running,
            Err(error) if error.code.is_some() => Probe::NoTrace,
            Err(_) => Probe::Unreachable,
        }
    }

    /// Waits for the query's end.
    fn trace(&self) -> Result<Trace> {
        let longest = self.profile.client.options().max_outage;
        let (mut absence, mut was_seen) = (Outage::new(LOG_DELAY.min(longest)), false);
        poll(self.interrupt, || {
            let asked = Instant::now();
            match self.activity(self.interrupt)? {
                Activity::Selecting => return Ok(Some(Trace::RowsLost)),
                Activity::Running => {
                    (absence, was_seen) = (Outage::new(LONGEST_LOG_DELAY.min(longest)), true);
                    return Ok(None);
                }
                Activity::Absent => {}
            }
            let untraced = if was_seen { Trace::Unlogged } else { Trace::Absent };
            match self.log_entry(self.interrupt) {
                Ok(None) => Ok(absence.is_too_long(asked).then_some(untraced)),
                Err(error) if error.kind == ErrorKind::Statement => Ok(Some(Trace::Unlogged)),
                found => found,
            }
        })
    }

    fn activity(&self, interrupt: &Interrupt) -> Result<Activity> {
        let sql = format!("select query_kind from system.processes where query_id = '{}'", self.id);
        match look_up(self.profile, &sql, interrupt) {
            Ok(row) if row.is_empty() => Ok(Activity::Absent),
            Ok(row) => Ok(if row == ["Select"] { Activity::Selecting } else { Activity::Running }),
            Err(error) if error.kind == ErrorKind::Statement => self.activity_of_session(interrupt),
            Err(error) => Err(error),
        }
    }

    /// For a user who may not read `system.processes`: a session is locked while its query runs.
    fn activity_of_session(&self, interrupt: &Interrupt) -> Result<Activity> {
        let request = self.in_session(self.profile.request(Resend::Freely, b"select 1"));
        match first_row(self.profile, request, interrupt) {
            Err(error) if error.code.as_deref() == Some(SESSION_IS_LOCKED) => Ok(Activity::Running),
            answer => answer.map(|_| Activity::Absent),
        }
    }

    fn log_entry(&self, interrupt: &Interrupt) -> Result<Option<Trace>> {
        let sql = format!(
            "select type, query_kind, written_rows, exception_code, exception from system.query_log \
             where event_date >= yesterday() and query_id = '{}' and type != 'QueryStart'",
            self.id
        );
        let row = look_up(self.profile, &sql, interrupt)?;
        let Ok([ending, kind, written_rows, code, text]) = <[String; 5]>::try_from(row) else { return Ok(None) };
        Ok(Some(match ending.as_str() {
            "QueryFinish" if KINDS_WITHOUT_ROWS.contains(&kind.as_str()) => {
                Trace::Succeeded { written_rows: written_rows.parse().ok() }
            }
            "QueryFinish" => Trace::RowsLost,
            _ => Trace::Failed(exception(code, &text)),
        }))
    }

    fn in_session<'r>(&self, request: Request<'r>) -> Request<'r> {
        request.query("session_id", self.session).query("session_timeout", SESSION_SECONDS)
    }
}

/// A proxy's 503 is handed back, so that the server is asked before the statement is sent again.
fn classify(response: &Response) -> ResponseKind {
    match response.header(EXCEPTION_HEADER) {
        Some(SESSION_IS_LOCKED) => ResponseKind::Refused,
        Some(_) => ResponseKind::Final,
        None if response.status == SERVICE_UNAVAILABLE => ResponseKind::Uncertain,
        None => response.kind(),
    }
}

fn written_rows(answer: &Stream) -> Option<u64> {
    serde_json::from_str::<Summary>(answer.header("X-ClickHouse-Summary")?).ok()?.written_rows.parse().ok()
}
