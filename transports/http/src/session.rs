//! Plays the adapter's protocol, one event at a time, and holds each exchange to its limits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use rabbet_contract::{Event, Exchange, Failure, HttpRequest, Next, Outcome, ResultColumn, ServiceCall};
use rabbet_net::http::{Interrupt, MAY_STILL_RUN};
use rabbet_transport::{
    Cancel, Column, Connection, Error, ErrorKind, Fetch, Notice, Reply, Result, StateMachine, TextRow, TransactionState,
};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::cells;
use crate::courier::{Courier, shown_headers};
use crate::profile::Profile;

/// A wait for a statement is spent in the server or between requests. So many hasty requests in a row are no wait.
const MAX_HASTY_REQUESTS: u32 = 1000;
const HASTY: Duration = Duration::from_millis(50);
const MAX_NOTICES: usize = 1000;

/// Takes the rows of one answer.
type TakeRows<'a> = &'a mut dyn FnMut(&[ResultColumn], &[Vec<&RawValue>]) -> Result<()>;

pub struct Session {
    profile: Arc<Profile>,
    machine: StateMachine,
    exchange: Exchange,
    courier: Courier,
    interrupt: Interrupt,
    last: Outcome,
    notices: Vec<Notice>,
    server: BTreeMap<String, String>,
}

#[derive(Default)]
struct Progress {
    columns: Vec<ResultColumn>,
    cancel: Option<HttpRequest>,
}

impl Session {
    pub fn open(profile: Arc<Profile>) -> Result<Self> {
        let time_zone = TimeZone::system().iana_name().map(str::to_owned);
        let mut session = Self {
            machine: (profile.protocol.start)(),
            exchange: Exchange { profile: profile.protocol.profile.clone(), time_zone, ..Exchange::default() },
            profile,
            courier: Courier::default(),
            interrupt: Interrupt::default(),
            last: Outcome::default(),
            notices: Vec::new(),
            server: BTreeMap::from([("server_version".to_owned(), String::new())]),
        };
        session.play(Event::Open, &Interrupt::on_shutdown(), &mut |_, _| Ok(()))?;
        Ok(session)
    }

    fn start(&mut self, event: Event, take: TakeRows<'_>) -> Result<Vec<ResultColumn>> {
        self.interrupt.clear();
        self.play(event, &self.interrupt.clone(), take)
    }

    /// A statement that is given up is also stopped in the warehouse.
    fn play(&mut self, event: Event, interrupt: &Interrupt, take: TakeRows<'_>) -> Result<Vec<ResultColumn>> {
        let sql = if let Event::Statement { sql } = &event { sql.clone() } else { String::new() };
        let (limit, started, mut progress) = (self.profile.statement_timeout, Instant::now(), Progress::default());
        (self.exchange.event, self.exchange.state) = (event, Value::Null);
        let mut error = match self.converse(&interrupt.within(limit), &mut progress, take) {
            Ok(Ok(outcome)) => {
                self.last = outcome;
                return Ok(progress.columns);
            }
            Ok(Err(failure)) => return Err(statement_error(failure, &sql)),
            Err(_) if started.elapsed() >= limit => {
                Error::statement(format!("the statement did not end within {} seconds", limit.as_secs()))
                    .hint("if it needs longer, raise `statement_timeout_seconds` in the profile")
            }
            Err(error) => error,
        };
        if let Some(cancel) = progress.cancel {
            let answer = self.courier.send(&self.profile, &cancel, &Interrupt::cleanup());
            if !answer.is_ok_and(|answer| answer.is_success()) && error.hint.is_none() {
                error = error.hint(MAY_STILL_RUN);
            }
        }
        Err(error)
    }

    fn converse(
        &mut self,
        interrupt: &Interrupt,
        progress: &mut Progress,
        take: TakeRows<'_>,
    ) -> Result<Result<Outcome, Failure>> {
        let (mut body, mut hasty) = (Vec::new(), 0);
        loop {
            let advance = (self.machine)(&self.exchange, &body)?;
            self.exchange.state = advance.state;
            if let Some(session) = advance.session {
                self.exchange.session = session;
            }
            progress.cancel = advance.cancel.or(progress.cancel.take());
            progress.columns = advance.columns.unwrap_or_else(|| std::mem::take(&mut progress.columns));
            let warnings = advance.warnings.into_iter().take(MAX_NOTICES.saturating_sub(self.notices.len()));
            self.notices.extend(warnings.map(|message| Notice { severity: "WARNING".into(), message }));
            let rows = advance.rows.as_deref().map_or(Ok(Vec::new()), |json| cells::rows(json, &progress.columns))?;
            take(&progress.columns, &rows)?;
            let request = match advance.next {
                Next::Send(request) => request,
                Next::Done(outcome) => return Ok(Ok(outcome)),
                Next::Failed(failure) => return Ok(Err(failure)),
            };

            let started = Instant::now();
            if request.after_milliseconds > 0 {
                interrupt.sleep(Duration::from_millis(request.after_milliseconds.into()))?;
            }
            let response = self.courier.send(&self.profile, &request, interrupt)?;
            hasty = if rows.is_empty() && started.elapsed() < HASTY { hasty + 1 } else { 0 };
            if hasty >= MAX_HASTY_REQUESTS {
                let message =
                    format!("the exchange does not end: {hasty} requests in a row brought no row and no wait");
                return Err(Error::statement(message).hint("this is a fault in the adapter or in the server"));
            }
            self.exchange.event = Event::Answer { status: response.status, headers: shown_headers(&response) };
            body = response.body;
        }
    }

    /// Counts the bytes of the rows that are kept in memory.
    fn budget(&self) -> impl FnMut(&[&RawValue]) -> Result<()> + use<> {
        let (mebibytes, mut held) = (self.profile.max_result_mib, 0);
        move |row| {
            held += row.iter().map(|cell| (cell.get().len() + size_of::<rabbet_transport::Cell>()) as u64).sum::<u64>();
            if held <= u64::from(mebibytes) << 20 {
                return Ok(());
            }
            Err(Error::statement(format!("the query's rows take more than {mebibytes} MiB"))
                .hint("fetch fewer rows, or raise `max_result_mib` in the profile"))
        }
    }

    fn close(&mut self) -> Result<()> {
        self.play(Event::Close, &Interrupt::cleanup(), &mut |_, _| Ok(())).map(drop)
    }
}

fn statement_error(Failure { fault, code, place }: Failure, sql: &str) -> Error {
    let mut error = Error::new(ErrorKind::Statement, fault.message);
    (error.hint, error.code) = (fault.hint, code);
    error.position = place.and_then(|(line, column)| rabbet_transport::position_of(sql, line, column));
    error
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let (mut kept, mut spend) = (Vec::new(), self.budget());
        let columns = self.start(Event::Statement { sql: sql.to_owned() }, &mut |columns, rows| {
            for row in rows.iter().take(fetch.limit() - kept.len()) {
                spend(row)?;
                kept.push(row.iter().zip(columns).map(|(json, column)| cells::cell(json, &column.form)).collect());
            }
            Ok(())
        })?;
        let column = |it: ResultColumn| Column { name: it.name, type_name: Some(it.data_type), type_code: None };
        Ok(Reply {
            columns: columns.into_iter().map(column).collect(),
            rows: kept,
            rows_affected: self.last.rows_affected,
            status: self.last.status.clone().unwrap_or_else(|| "OK".into()),
        })
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let mut texts = TextRow::default();
        let mut hand_over = |row: &Vec<&RawValue>| {
            texts.clear();
            row.iter().try_for_each(|json| texts.push(cells::text(json).as_deref().map(str::as_bytes)))?;
            if take(&texts) { Ok(()) } else { Err(Error::abandoned()) }
        };
        self.start(Event::Statement { sql: sql.to_owned() }, &mut |_, rows| rows.iter().try_for_each(&mut hand_over))
            .map(drop)
    }

    fn call(&mut self, call: &ServiceCall) -> Result<Vec<Value>> {
        let (mut resources, mut spend) = (Vec::new(), self.budget());
        self.start(Event::Call { call: call.clone() }, &mut |_, rows| {
            for row in rows {
                spend(row)?;
                resources.extend(row.first().and_then(|json| serde_json::from_str::<Value>(json.get()).ok()));
            }
            Ok(())
        })?;
        Ok(resources)
    }

    fn transaction(&self) -> TransactionState {
        if self.last.in_transaction { TransactionState::Open } else { TransactionState::Idle }
    }

    fn reset(&mut self) -> Result<()> {
        self.close()?;
        self.exchange.session = Value::Null;
        self.start(Event::Open, &mut |_, _| Ok(())).map(drop)
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        Arc::new(self.interrupt.clone())
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }

    fn statistics(&self) -> Map<String, Value> {
        self.last.statistics.clone()
    }
}

impl Drop for Session {
    /// A server ends an idle session by itself, so a failure changes nothing.
    fn drop(&mut self) {
        let _ = self.close();
    }
}
