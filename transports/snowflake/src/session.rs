//! Runs statements, one a request, and waits for them as long as they take.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rabbet_net::http::{Interrupt, MAY_STILL_RUN, Request, poll, unique_id};
use rabbet_sql::{TransactionControl, starts_with, transaction_control};
use rabbet_transport::{
    Cancel, Connection, Error, ErrorKind, Fetch, ParquetFile, Reply, Result, TextRow, TransactionState, Uploaded,
};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::channel::{Channel, Envelope, SESSION_EXPIRED};
use crate::profile::Profile;
use crate::results::Results;
use crate::traces::Traces;
use crate::{stage, values};

const IN_PROGRESS: [&str; 2] = ["333333", "333334"];
const EMPTY_STATEMENT: &str = "000900";
const CANCELLED: &str = "000604";
/// How the codes start that say that the session is gone.
const SESSION_ERRORS: &str = "3901";
/// Time for a statement to arrive, so that its abort does not come first.
const CANCEL_DELAY: Duration = Duration::from_secs(1);
const FOR_ROWS: &str = "application/snowflake";

pub struct Session {
    channel: Channel,
    server: BTreeMap<String, String>,
    sequence: u64,
    transaction: TransactionState,
    /// What the last statement wrote, which a `commit` reports as its own.
    written: Option<u64>,
    statistics: Map<String, Value>,
    traces: Traces,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    get_result_url: Option<String>,
    query_id: Option<String>,
    sql_state: Option<String>,
}

impl Session {
    pub fn open(profile: &Arc<Profile>) -> Result<Self> {
        let mut channel = Channel::new(profile.clone());
        let (server, transaction) = (channel.sign_in(&Interrupt::on_shutdown())?, TransactionState::Idle);
        let (statistics, traces) = (Map::new(), Traces::default());
        Ok(Self { channel, server, sequence: 0, transaction, written: None, statistics, traces })
    }

    fn execute(&mut self, sql: &str, accepted: &str) -> Result<Envelope> {
        let (id, interrupt) = (unique_id(), self.channel.interrupt.clone());
        interrupt.clear();
        let mut first = self.submit(sql, &id, accepted, &interrupt);
        // Only a session that lay unused for hours expires, and it turns the statement away unread.
        let code = first.as_ref().map_or_else(|error| &error.code, |envelope| &envelope.code);
        if code.as_deref() == Some(SESSION_EXPIRED) && self.transaction == TransactionState::Idle {
            self.channel.sign_out();
            first = self.submit(sql, &id, accepted, &interrupt);
        }
        let outcome = match first {
            Err(error) if matches!(error.kind, ErrorKind::Config | ErrorKind::Connect) => return Err(error),
            Err(error) if !self.channel.is_signed_in() => return Err(error),
            first => first.and_then(|envelope| self.wait_for(envelope, accepted, &interrupt)),
        };
        // A statement that is no longer followed must not run on unseen, and nor must its session be used again.
        let envelope = outcome.map_err(|error| {
            self.traces.lose_track();
            if self.channel.abort(&id) { error } else { error.hint(MAY_STILL_RUN) }
        })?;
        let has_succeeded = envelope.success || envelope.code.as_deref() == Some(EMPTY_STATEMENT);
        if has_succeeded {
            return Ok(envelope);
        }
        let error = failure(&envelope);
        if error.kind == ErrorKind::Lost {
            self.traces.lose_track();
        }
        Err(error)
    }

    fn submit(&mut self, sql: &str, id: &str, accepted: &str, interrupt: &Interrupt) -> Result<Envelope> {
        if !self.channel.is_signed_in() {
            self.channel.sign_in(interrupt)?;
        }
        self.sequence += 1;
        let now = jiff::Timestamp::now().as_millisecond();
        let body = json!({"sqlText": sql, "asyncExec": false, "sequenceId": self.sequence, "querySubmissionTime": now});
        let request = self.channel.post("/queries/v1/query-request", id, &body).header("Accept", accepted);
        self.channel.send(&request.starting_work().delaying_cancel(CANCEL_DELAY), interrupt)
    }

    fn wait_for(&mut self, first: Envelope, accepted: &str, interrupt: &Interrupt) -> Result<Envelope> {
        let is_running = |envelope: &Envelope| envelope.code.as_deref().is_some_and(|code| IN_PROGRESS.contains(&code));
        if !is_running(&first) {
            return Ok(first);
        }
        let mut place = first.data::<Progress>()?.get_result_url;
        poll(interrupt, || {
            let path = place.as_deref().map(|place| place.strip_prefix(&self.channel.profile.origin).unwrap_or(place));
            let path = path.filter(|path| path.starts_with('/')).ok_or_else(|| {
                Error::new(ErrorKind::Lost, "Snowflake named no place on its own host to ask for the result")
            })?;
            let request = Request::get(self.channel.url(path)).header("Accept", accepted).following_work();
            let envelope = self.channel.send(&request, interrupt)?;
            if !is_running(&envelope) {
                return Ok(Some(envelope));
            }
            place = envelope.data::<Progress>()?.get_result_url.or(place.take());
            Ok(None)
        })
    }

    fn query(&mut self, sql: &str) -> Result<Results> {
        let syntax = self.channel.profile.syntax;
        // Snowflake would answer these with success, and leave the copying to the client.
        if starts_with(sql, &["put"], &syntax) || starts_with(sql, &["get"], &syntax) {
            return Err(
                Error::statement("rabbet does not move files for a `put` or a `get`").hint("use Snowflake's CLI")
            );
        }
        let outcome = self.execute(sql, FOR_ROWS);
        let place = outcome.as_ref().ok().map(|envelope| envelope.data().unwrap_or_default());
        self.traces.note(sql, &self.channel.profile, place);
        let mut results: Results = outcome?.data()?;
        results.check_format()?;
        if let Some(zone) = results.parameters.time_zone() {
            self.channel.time_zone = Some(zone);
        }
        match transaction_control(sql, &syntax) {
            Some(TransactionControl::Begin) => self.transaction = TransactionState::Open,
            Some(TransactionControl::Commit) => {
                (self.transaction, results.reported) = (TransactionState::Idle, self.written);
            }
            Some(TransactionControl::Rollback) => self.transaction = TransactionState::Idle,
            _ if results.is_definition() && !starts_with(sql, &["truncate"], &syntax) => {
                self.transaction = TransactionState::Idle
            }
            _ => {}
        }
        self.written = results.written();
        if results.reported.is_none() {
            self.statistics = results.query_id.iter().map(|id| ("query_id".to_owned(), json!(id))).collect();
        }
        Ok(results)
    }

    fn roll_back(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.transaction, TransactionState::Idle) {
            TransactionState::Idle => Ok(()),
            _ => match self.submit("rollback", &unique_id(), FOR_ROWS, &Interrupt::cleanup())? {
                envelope if envelope.success => {
                    self.traces.note_rollback();
                    Ok(())
                }
                envelope => Err(failure(&envelope)),
            },
        }
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let results = self.query(sql)?;
        let rows_affected = results.reported.or(self.written).or(results.total);
        let status = rows_affected.map_or("SUCCESS".into(), |rows| format!("SUCCESS {rows}"));
        let (fields, mut rows) = (results.rowtype.clone(), Vec::new());
        let zone = values::local_zone(&fields, self.channel.time_zone.as_deref())?;
        results.each_row(&self.channel, fetch.limit(), |row| {
            rows.push(fields.iter().zip(row).map(|(field, text)| values::cell(field, text, &zone)).collect());
            Ok(())
        })?;
        Ok(Reply { columns: fields.iter().map(values::column).collect(), rows, rows_affected, status })
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let mut texts = TextRow::default();
        self.query(sql)?.each_row(&self.channel, usize::MAX, |row| {
            texts.clear();
            row.iter().try_for_each(|cell| texts.push(cell.as_deref().map(str::as_bytes)))?;
            if take(&texts) { Ok(()) } else { Err(Error::abandoned()) }
        })
    }

    fn transaction(&self) -> TransactionState {
        self.transaction
    }

    /// `place` is a folder of a stage. Snowflake only says where and how to store the file: it never reads the path.
    fn upload(&mut self, ParquetFile { name, bytes }: ParquetFile, place: &str) -> Result<Option<Uploaded>> {
        let put = format!("put file://{name} {place} auto_compress = false overwrite = true");
        let target: stage::UploadTarget = self.execute(&put, "application/json")?.data()?;
        target.store(&name, bytes, &self.channel.profile.client, &self.channel.interrupt)?;
        Ok(Some(Uploaded::at(format!("{place}{name}"))))
    }

    fn reset(&mut self) -> Result<()> {
        self.roll_back()?;
        match std::mem::take(&mut self.traces).undoing(&self.channel.first_place, &self.channel.profile) {
            Some(statements) => statements.iter().try_for_each(|sql| self.query(sql).map(drop))?,
            // The next statement signs in anew.
            None => self.channel.sign_out(),
        }
        self.traces = Traces::default();
        Ok(())
    }

    fn undo_side_effects(&mut self) -> Result<()> {
        self.reset()
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        Arc::new(self.channel.interrupt.clone())
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }

    fn statistics(&self) -> Map<String, Value> {
        self.statistics.clone()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Locks would otherwise last until Snowflake gets round to the ended session.
        let _ = self.roll_back();
        self.channel.sign_out();
    }
}

fn failure(envelope: &Envelope) -> Error {
    // Some errors quote the rows at fault, which do not belong in a log.
    static ROW_DATA: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?s)(Row Values: )\[.*\]|(Duplicate field key )'.*'").ok());
    let Progress { sql_state, query_id, .. } = envelope.data().unwrap_or_default();
    let (code, words) = (envelope.code.as_deref().unwrap_or("-"), envelope.message.as_deref().unwrap_or_default());
    let words = ROW_DATA.as_ref().map_or(words.into(), |data| data.replace_all(words, "${1}${2}[redacted]"));
    let kind = match code {
        CANCELLED => ErrorKind::Cancelled,
        _ if code.starts_with(SESSION_ERRORS) && sql_state.is_none() => ErrorKind::Lost,
        _ => ErrorKind::Statement,
    };
    let state = sql_state.map(|state| format!(" ({state})")).unwrap_or_default();
    let mut error = Error::new(kind, format!("{code}{state}: {words}"));
    (error.code, error.context) = (envelope.code.clone(), query_id.map(|id| format!("query {id}")));
    error
}
