//! Runs statements, one a request, and waits for them as long as they take.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::channel::{Channel, Envelope, SESSION_EXPIRED};
use super::profile::Profile;
use super::results::Results;
use super::{stage, values};
use crate::comments::after_comments;
use crate::http::{Backoff, Request, unique_id};
use crate::staged::{Stage, StagedRows};
use crate::{
    Cancel, Connection, Destination, Error, ErrorKind, Fetch, Load, Notice, Reply, Result, TextRow, TransactionState,
};

const IN_PROGRESS: [&str; 2] = ["333333", "333334"];
const EMPTY_STATEMENT: &str = "000900";
const CANCELLED: &str = "000604";
const FOR_ROWS: &str = "application/snowflake";

pub struct Session {
    channel: Arc<Channel>,
    server: BTreeMap<String, String>,
    sequence: u64,
    transaction: TransactionState,
    /// What the last statement wrote, which a `commit` reports as its own.
    written: Option<u64>,
    statistics: Map<String, Value>,
    notices: Vec<Notice>,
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
        let channel = Arc::new(Channel::new(profile.clone()));
        let (server, transaction) = (channel.sign_in()?, TransactionState::Idle);
        Ok(Self {
            channel,
            server,
            sequence: 0,
            transaction,
            written: None,
            statistics: Map::new(),
            notices: Vec::new(),
        })
    }

    fn execute(&mut self, sql: &str, accepted: &str) -> Result<Envelope> {
        self.channel.interrupt.clear();
        let is_expiry = |code: &Option<String>| code.as_deref() == Some(SESSION_EXPIRED);
        let (id, mut submitted) = (unique_id()?, false);
        let mut outcome = self.submit(sql, &id, accepted, &mut submitted);
        // Only a session that lay unused for hours expires, and it turns the statement away unread.
        let has_expired = outcome.as_ref().map_or_else(|error| is_expiry(&error.code), |it| is_expiry(&it.code));
        if has_expired && !submitted && self.transaction == TransactionState::Idle {
            self.channel.sign_out();
            outcome = self.submit(sql, &id, accepted, &mut submitted);
        }
        *self.channel.running.lock() = None;
        // A cancel may have overtaken the statement, and one that is no longer followed must not run on unseen.
        if outcome.as_ref().is_err_and(|error| matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Lost)) {
            let _ = self.channel.abort(&id);
        }
        outcome.and_then(|envelope| match envelope.code.as_deref() {
            _ if envelope.success => Ok(envelope),
            Some(EMPTY_STATEMENT) => Ok(envelope),
            _ => Err(failure(&envelope)),
        })
    }

    fn submit(&mut self, sql: &str, id: &str, accepted: &str, submitted: &mut bool) -> Result<Envelope> {
        let channel = &self.channel;
        if !channel.is_signed_in() {
            channel.sign_in()?;
        }
        self.sequence += 1;
        let now = jiff::Timestamp::now().as_millisecond();
        let body = json!({"sqlText": sql, "asyncExec": false, "sequenceId": self.sequence, "querySubmissionTime": now});
        *channel.running.lock() = Some(id.to_owned());
        let request = channel.post("/queries/v1/query-request", id, &body).header("Accept", accepted);
        let (mut envelope, mut pause) = (channel.send(&request.persistent(), &channel.interrupt)?, Backoff::POLL);
        let mut path = None;
        while envelope.code.as_deref().is_some_and(|code| IN_PROGRESS.contains(&code)) {
            *submitted = true;
            path = envelope.data::<Progress>()?.get_result_url.or(path);
            let own = path.as_deref().map(|path| path.strip_prefix(&channel.profile.origin).unwrap_or(path));
            let own = own.filter(|path| path.starts_with('/')).ok_or_else(|| {
                Error::new(ErrorKind::Lost, "Snowflake named no place on its own host to ask for the result")
            })?;
            pause.wait(&channel.interrupt)?;
            let poll = Request::get(channel.url(own)).header("Accept", accepted).persistent();
            envelope = channel.send(&poll, &channel.interrupt)?;
        }
        Ok(envelope)
    }

    fn query(&mut self, sql: &str) -> Result<Results> {
        let rest = after_comments(sql);
        let (verb, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let next = after_comments(rest).split([' ', '\t', '\r', '\n', ';']).next().unwrap_or_default().to_lowercase();
        // Snowflake would answer these with success, and leave the copying to the client.
        if ["put", "get"].contains(&verb.to_lowercase().as_str()) {
            return Err(
                Error::statement("rabbet does not move files for a `put` or a `get`").hint("use Snowflake's CLI")
            );
        }
        let mut results: Results = self.execute(sql, FOR_ROWS)?.data()?;
        results.check_format()?;
        if let Some(zone) = results.parameters.time_zone() {
            *self.channel.time_zone.lock() = Some(zone);
        }
        match (verb.to_lowercase().as_str(), next.as_str()) {
            ("begin", "" | "work" | "transaction" | "name") | ("start", "transaction") => {
                self.transaction = TransactionState::Open;
            }
            ("commit", _) => (self.transaction, results.reported) = (TransactionState::Idle, self.written),
            ("rollback", _) => self.transaction = TransactionState::Idle,
            _ if results.is_definition() => self.transaction = TransactionState::Idle,
            _ => {}
        }
        self.written = results.written();
        if results.reported.is_none() {
            self.statistics = results.query_id.iter().map(|id| ("query_id".to_owned(), json!(id))).collect();
        }
        Ok(results)
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let results = self.query(sql)?;
        let rows_affected = results.reported.or(self.written).or(results.total);
        let status = rows_affected.map_or("SUCCESS".into(), |rows| format!("SUCCESS {rows}"));
        let (fields, mut rows) = (results.rowtype.clone(), Vec::new());
        let zone = values::local_zone(&fields, self.channel.time_zone.lock().as_deref())?;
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

    fn load(&mut self, destination: &Destination<'_>) -> Result<Box<dyn Load + '_>> {
        Ok(Box::new(StagedRows::new(self, destination)?))
    }

    /// No statement undoes all that a session holds, so the next one signs in anew.
    fn reset(&mut self) -> Result<()> {
        // Locks would otherwise last until Snowflake gets round to the ended session.
        let rolled_back = match self.transaction {
            TransactionState::Idle => Ok(()),
            _ => self.query("rollback").map(drop),
        };
        self.channel.sign_out();
        self.transaction = TransactionState::Idle;
        rolled_back
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.channel.clone()
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }

    fn statistics(&self) -> Map<String, Value> {
        self.statistics.clone()
    }
}

impl Stage for Session {
    const INSERT_BYTES: usize = 900_000;

    /// Snowflake only says where and how to store the file. It never reads the path.
    fn upload(&mut self, place: &str, name: &str, parquet: Vec<u8>) -> Result<()> {
        let put = format!("put file://{name} {place} auto_compress = false overwrite = true");
        let permit: stage::Permit = self.execute(&put, "application/json")?.data()?;
        permit.store(name, parquet, &self.channel.profile.client, &self.channel.interrupt)
    }

    fn warn(&mut self, message: String) {
        self.notices.push(Notice { severity: "WARNING".into(), message });
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.reset();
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
        _ if code.starts_with("3901") && sql_state.is_none() => ErrorKind::Lost,
        _ => ErrorKind::Statement,
    };
    let state = sql_state.map(|state| format!(" ({state})")).unwrap_or_default();
    let mut error = Error::new(kind, format!("{code}{state}: {words}"));
    (error.code, error.context) = (envelope.code.clone(), query_id.map(|id| format!("query {id}")));
    error
}
