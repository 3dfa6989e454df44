//! A signed-in connection: sends statements, and reads their replies.
//!
//! Every exchange is read through to the server's "ready", or else the connection is given up as lost.

use std::collections::BTreeMap;
use std::io;
use std::net::Shutdown;
use std::sync::Arc;

use bytes::BytesMut;
use postgres_protocol::IsNull;
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;
use rabbet_sql::{Backticks, Syntax};

use crate::copy::CopyIn;
use crate::profile::Profile;
use crate::reset::Due;
use crate::sign_in::{Canceller, Route};
use crate::traces::Seen;
use crate::wire::{Wire, server_error, server_notice};
use crate::{stream, types, values};
use rabbet_contract::{Load, LoadMethod};
use rabbet_transport::{
    Cancel, Connection, Error, ErrorKind, Fetch, Notice, PipelineError, Reply, Request, Result, RowStream, TextRow,
    TransactionState,
};

/// A loop in a function can raise any number.
const MAX_NOTICES: usize = 10_000;
const NO_COPY: &str = "`copy` to or from the client cannot be run as a statement";
/// At a stricter level, a query that waits for a table to be swapped would find the new one empty.
const READ_COMMITTED: &str = "set session characteristics as transaction isolation level read committed";

pub struct Session {
    pub(super) wire: Wire,
    transaction: TransactionState,
    pub(super) profile: Arc<Profile>,
    pub(super) parameters: BTreeMap<String, String>,
    /// Those that a reset brings back.
    pub(super) first_parameters: BTreeMap<String, String>,
    notices: Vec<Notice>,
    canceller: Arc<Canceller>,
    /// What the profile asks of a new session, beyond its startup message.
    pub(super) set_up: Vec<String>,
    pub(super) seen: Seen,
    pub(super) due: Due,
    lost: Option<Error>,
}

/// How a request was sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Simple,
    Pipelined,
}

impl Session {
    /// Takes the wire just after the server has accepted the user.
    pub fn open(profile: &Arc<Profile>, wire: Wire, route: &Route) -> Result<Self> {
        let mut session = Self {
            wire,
            transaction: TransactionState::Idle,
            parameters: BTreeMap::from([("server_version".to_owned(), String::new())]),
            profile: profile.clone(),
            first_parameters: BTreeMap::new(),
            seen: Seen::default(),
            due: Due::Nothing,
            notices: Vec::new(),
            canceller: Arc::new(Canceller { route: route.clone(), process: 0, key: 0 }),
            set_up: Vec::new(),
            lost: None,
        };
        loop {
            match session.receive().map_err(|error| route.refused(error))? {
                Message::BackendKeyData(body) => {
                    let (process, key) = (body.process_id(), body.secret_key());
                    session.canceller = Arc::new(Canceller { route: route.clone(), process, key });
                }
                Message::ErrorResponse(body) => return Err(route.refused(server_error(body.fields()))),
                Message::ReadyForQuery(_) => break,
                _ => {}
            }
        }
        session.wire.socket.set_read_timeout(None).map_err(|error| session.broken(&error))?;
        // Asked for at startup, the style would override the server's order of day and month too.
        if session.parameters.get("DateStyle").is_some_and(|style| !style.starts_with("ISO")) {
            session.set_up.push("set datestyle to 'ISO'".to_owned());
        }
        session.set_up.extend(profile.role.iter().map(|role| format!("set role {role}")));
        session.set_up_between(&[], None).map_err(|error| route.refused(error))?;
        if profile.sets_isolation {
            // Sent with the first statement, so that it costs no round trip.
            session.set_up.push(READ_COMMITTED.to_owned());
            session.due = Due::SetUp;
        }
        session.first_parameters = session.parameters.clone();
        Ok(session)
    }

    /// How the server lexes, which its protocol relies on. An adapter's descriptor need not say it.
    fn syntax(&self) -> Syntax {
        Syntax {
            backslash_escapes: self.parameters.get("standard_conforming_strings").is_some_and(|on| on == "off"),
            nested_comments: true,
            cr_ends_comments: true,
            dollar_quotes: true,
            plain_double_quotes: true,
            backticks: Backticks::Operators,
            atomic_blocks_only: true,
            ..Syntax::default()
        }
    }

    fn note_statement(&mut self, sql: &str) {
        let syntax = self.syntax();
        self.seen.statement = true;
        self.seen.effects.add(sql, &syntax);
    }

    pub(super) fn give_up(&mut self, mut error: Error) -> Error {
        error.kind = ErrorKind::Lost;
        self.transaction = TransactionState::Idle;
        // The socket may be closed already.
        let _ = self.wire.socket.shutdown(Shutdown::Both);
        self.lost.get_or_insert(error).clone()
    }

    fn broken(&mut self, cause: &io::Error) -> Error {
        self.give_up(Error::new(
            ErrorKind::Lost,
            format!("the connection to {} was lost: {cause}", self.profile.product),
        ))
    }

    /// Sends what `write` puts in the outbox, all or nothing.
    pub(super) fn send(&mut self, write: impl FnOnce(&mut BytesMut) -> io::Result<()>) -> Result<()> {
        self.lost.clone().map_or(Ok(()), Err)?;
        let mut out = self.wire.outbox.split();
        let resets = self.write_due_reset(&mut out);
        let resets = resets.and_then(|resets| write(&mut out).map(|()| resets));
        let resets =
            resets.map_err(|error| Error::statement(format!("the text cannot be sent to Postgres: {error}")))?;
        self.wire.outbox = out;
        let Err(cause) = self.wire.flush() else { return self.read_due_reset(resets) };
        // A server that hangs up says why first.
        let _ = self.wire.socket.set_nonblocking(true);
        while let Ok(message) = self.wire.receive() {
            self.note(&message)?;
        }
        Err(self.broken(&cause))
    }

    pub(super) fn receive(&mut self) -> Result<Message> {
        let message = self.wire.receive().map_err(|error| self.broken(&error))?;
        self.note(&message).map(|()| message)
    }

    pub(super) fn received(&mut self) -> Result<Option<Message>> {
        let message = self.wire.received().map_err(|error| self.broken(&error))?;
        message.as_ref().map_or(Ok(()), |message| self.note(message)).map(|()| message)
    }

    /// Takes in what the server may say at any time.
    fn note(&mut self, message: &Message) -> Result<()> {
        match message {
            Message::ReadyForQuery(body) => {
                self.transaction = match body.status() {
                    b'T' => TransactionState::Open,
                    b'E' => TransactionState::Failed,
                    _ => TransactionState::Idle,
                };
            }
            Message::ParameterStatus(body) => {
                if let (Ok(name), Ok(value)) = (body.name(), body.value()) {
                    self.parameters.insert(name.to_owned(), value.to_owned());
                }
            }
            Message::NoticeResponse(body) if self.notices.len() < MAX_NOTICES => {
                self.notices.push(server_notice(body.fields()));
            }
            Message::ErrorResponse(body) => {
                let error = server_error(body.fields());
                if error.is_connection_lost() {
                    return Err(self.give_up(error));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads until the server is ready, handing over each statement's reply. `fetch` takes the statement's index.
    pub(super) fn read_replies(
        &mut self,
        mode: Mode,
        fetch: impl Fn(usize) -> Fetch,
        replies: &mut Vec<Reply>,
    ) -> Result<()> {
        let (mut reply, mut failure) = (Reply::default(), None);
        loop {
            match self.receive()? {
                Message::RowDescription(body) => {
                    reply.columns = types::columns(&body).map_err(|error| self.broken(&error))?;
                }
                Message::DataRow(body) if reply.rows.len() < fetch(replies.len()).limit() => {
                    reply.rows.push(values::row(&body, &reply.columns).map_err(|error| self.broken(&error))?);
                }
                Message::CommandComplete(body) if failure.is_none() => {
                    reply.status = body.tag().unwrap_or_default().to_owned();
                    reply.rows_affected = reply.status.rsplit(' ').next().and_then(|count| count.parse().ok());
                    replies.push(std::mem::take(&mut reply));
                }
                Message::EmptyQueryResponse if failure.is_none() => replies.push(Reply::default()),
                Message::ErrorResponse(body) => _ = failure.get_or_insert(server_error(body.fields())),
                // The rest of a pipeline is on its way, and only hanging up stops it.
                Message::CopyInResponse(_) | Message::CopyOutResponse(_) if mode == Mode::Pipelined => {
                    return Err(self.give_up(Error::statement(NO_COPY)));
                }
                Message::CopyInResponse(_) => {
                    failure = Some(Error::statement(NO_COPY));
                    self.send(|out| frontend::copy_fail(NO_COPY, out))?;
                }
                Message::CopyOutResponse(_) => failure = Some(Error::statement(NO_COPY)),
                Message::ReadyForQuery(_) => return failure.map_or(Ok(()), Err),
                _ => {}
            }
        }
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.note_statement(sql);
        let sql = if self.profile.sets_isolation { with_isolation(sql) } else { sql };
        self.send(|out| frontend::query(sql, out))?;
        let mut replies = Vec::new();
        self.read_replies(Mode::Simple, |_| fetch, &mut replies)?;
        Ok(replies.pop().unwrap_or_default())
    }

    /// Plain queries would each run whatever became of the last. In the extended protocol an error skips all up
    /// to the one `Sync`, but a message holds a single statement.
    fn pipeline(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, PipelineError> {
        match requests {
            [] => return Ok(Vec::new()),
            [only] => {
                let reply = self.run(only.sql, only.fetch);
                return reply.map(|reply| vec![reply]).map_err(|error| PipelineError { replies: Vec::new(), error });
            }
            _ => {}
        }
        let mut parts = Vec::new();
        for request in requests {
            self.note_statement(request.sql);
            parts.extend(Part::all_of(request, &self.syntax()));
        }
        let sent = self.send(|out| {
            parts.iter().try_for_each(|part| write_statement(&part.request.sql[part.start..part.end], out))?;
            frontend::sync(out);
            Ok(())
        });
        let mut replies = Vec::new();
        let fetch =
            |index: usize| parts.get(index).filter(|part| part.is_last()).map_or(Fetch::Nothing, |p| p.request.fetch);
        let mut outcome = sent.and_then(|()| self.read_replies(Mode::Pipelined, fetch, &mut replies));
        if let Err(error) = &mut outcome {
            // A failure after the last reply is that of the closing commit.
            replies.truncate(parts.len() - 1);
            let part = &parts[replies.len()];
            error.position = error.position.map(|within| within + part.request.sql[..part.start].chars().count());
        }
        let replies = parts.iter().zip(replies).filter(|(part, _)| part.is_last()).map(|(_, reply)| reply).collect();
        match outcome {
            Ok(()) => Ok(replies),
            Err(error) => Err(PipelineError { replies, error }),
        }
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        self.note_statement(sql);
        stream::read(self, sql, take)
    }

    fn transaction(&self) -> TransactionState {
        self.transaction
    }

    fn stream_into(&mut self, _: &Load, method: &LoadMethod) -> Result<Option<Box<dyn RowStream + '_>>> {
        let LoadMethod::Stream { statement } = method else { return Ok(None) };
        self.note_statement(statement);
        Ok(Some(Box::new(CopyIn::start(self, statement)?)))
    }

    fn reset(&mut self) -> Result<()> {
        self.reset_now()
    }

    fn undo_side_effects(&mut self) -> Result<()> {
        self.reset_later()
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.canceller.clone()
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.parameters
    }
}

impl Drop for Session {
    /// Without a goodbye the server logs an error. Failing to say it changes nothing else.
    fn drop(&mut self) {
        if self.lost.is_none() {
            frontend::terminate(&mut self.wire.outbox);
            let _ = self.wire.flush();
        }
    }
}

/// One statement of a request's text.
struct Part<'a> {
    request: &'a Request<'a>,
    start: usize,
    end: usize,
}

impl<'a> Part<'a> {
    /// At least one. Together they cover the text.
    fn all_of(request: &'a Request<'a>, syntax: &Syntax) -> impl Iterator<Item = Self> + use<'a> {
        let later_starts = rabbet_sql::statements(request.sql, syntax).skip(1).map(|statement| statement.start);
        later_starts
            .chain([request.sql.len()])
            .scan(0, move |start, end| Some(Self { request, start: std::mem::replace(start, end), end }))
    }

    fn is_last(&self) -> bool {
        self.end == self.request.sql.len()
    }
}

/// At a stricter level, which a database can make its default, a transaction would not see what was committed while
/// it waited for its lock.
fn with_isolation(sql: &str) -> &str {
    if sql == "BEGIN" { "BEGIN ISOLATION LEVEL READ COMMITTED" } else { sql }
}

pub(super) fn write_statement(sql: &str, out: &mut BytesMut) -> io::Result<()> {
    frontend::parse("", with_isolation(sql), [], out)?;
    let no_values: [(); 0] = [];
    frontend::bind("", "", [], no_values, |(), _| Ok(IsNull::Yes), [], out).map_err(|_| io::ErrorKind::InvalidInput)?;
    frontend::describe(b'P', "", out)?;
    frontend::execute("", 0, out)
}
