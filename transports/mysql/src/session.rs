//! A signed-in connection: sends statements, and reads their replies.
//!
//! Every exchange is read through to its last result, or else the connection is given up as lost.

use std::collections::BTreeMap;
use std::io;
use std::net::Shutdown;
use std::sync::Arc;

use mysql_common::constants::{Command, StatusFlags};
use mysql_common::io::ParseBuf;
use rabbet_contract::{Load, LoadMethod};
use rabbet_net::http::Interrupt;
use rabbet_transport::{
    Cancel, Cell, Connection, Error, ErrorKind, Fetch, Reply, Result, Results, RowStream, TextRow, TransactionState,
};

use crate::packets::{self, ResultStart};
use crate::profile::Profile;
use crate::sign_in;
use crate::values::Field;
use crate::wire::{MAX_PACKET_LENGTH, Wire};

/// The schema does not exist yet.
const ER_BAD_DB_ERROR: &str = "1049";
/// The schema is not this user's.
const ER_DBACCESS_DENIED_ERROR: &str = "1044";
/// What a reset leaves as it is. Servers without roles pass over the comments.
const ROLE_AND_SCHEMA: &str = "select /*M!100005 current_role(), */ /*!80000 current_role(), */ database()";

pub struct Session {
    wire: Wire,
    status: StatusFlags,
    /// How many the last statement raised.
    warnings: u16,
    server: BTreeMap<String, String>,
    canceller: Arc<Canceller>,
    /// The answer to [`ROLE_AND_SCHEMA`] in the new session.
    role_and_schema: Vec<Vec<Cell>>,
    /// Whether a statement has run since the last reset.
    is_used: bool,
    lost: Option<Error>,
}

struct Canceller {
    profile: Arc<Profile>,
    connection_id: u32,
    /// Ends a Stream Load, which is no statement of the session.
    interrupt: Interrupt,
}

impl Cancel for Canceller {
    fn cancel(&self) -> Result<()> {
        self.interrupt.raise();
        Session::sign_in(&self.profile)?.run(&format!("kill query {}", self.connection_id), Fetch::Nothing).map(drop)
    }
}

/// Takes a row of the result under way. An error gives up the connection.
type RowHandler<'a> = &'a mut dyn FnMut(&[Field], ParseBuf<'_>, &mut Reply) -> Result<()>;

impl Session {
    pub fn open(profile: &Arc<Profile>) -> Result<Self> {
        let mut session = Self::sign_in(profile)?;
        session.role_and_schema = session.set_up()?;
        Ok(session)
    }

    fn sign_in(profile: &Arc<Profile>) -> Result<Self> {
        let (wire, server) = sign_in::connect(profile)?;
        let (connection_id, interrupt) = (server.connection_id, Interrupt::default());
        let canceller = Arc::new(Canceller { profile: profile.clone(), connection_id, interrupt });
        let server = BTreeMap::from([("server_version".to_owned(), server.version)]);
        Ok(Self {
            wire,
            status: StatusFlags::empty(),
            warnings: 0,
            server,
            canceller,
            role_and_schema: Vec::new(),
            is_used: false,
            lost: None,
        })
    }

    /// Gives the answer to [`ROLE_AND_SCHEMA`].
    fn set_up(&mut self) -> Result<Vec<Vec<Cell>>> {
        let quoted = |name: &String| format!("`{}`", name.replace('`', "``"));
        let profile = &self.canceller.profile;
        let mut sql = "set names utf8mb4, autocommit = 1".to_owned();
        sql.extend(profile.collation.iter().map(|name| format!(", collation_connection = {}", quoted(name))));
        sql.extend(profile.session_sql.iter().map(|settings| format!("; {settings}")));
        sql.extend(profile.schema.iter().map(|name| format!("; use {}", quoted(name))));
        // Servers that only speak MySQL's protocol give this no code of its own.
        let lacks_schema = |error: &Error| {
            error.message.contains("Unknown database")
                || matches!(error.code.as_deref(), Some(ER_BAD_DB_ERROR | ER_DBACCESS_DENIED_ERROR))
        };
        let reply = match self.run(&format!("{sql}; {ROLE_AND_SCHEMA}"), Fetch::All) {
            Err(error) if lacks_schema(&error) => self.run(ROLE_AND_SCHEMA, Fetch::All),
            reply => reply,
        };
        Ok(reply?.rows)
    }

    fn has_own_collation(&self) -> bool {
        self.canceller.profile.collation.is_some()
    }

    fn backslashes_escape(&self) -> bool {
        !self.status.contains(StatusFlags::SERVER_STATUS_NO_BACKSLASH_ESCAPES)
    }

    fn command(&mut self, command: Command) -> Result<()> {
        self.exchange(command, "", &mut |_, _, _| Ok(())).map(drop)
    }

    fn exchange(&mut self, command: Command, argument: &str, take: RowHandler<'_>) -> Result<Reply> {
        self.lost.clone().map_or(Ok(()), Err)?;
        if argument.len() >= MAX_PACKET_LENGTH as usize {
            return Err(Error::statement("the SQL is longer than 1 GiB, which no `max_allowed_packet` allows"));
        }
        self.is_used = true;
        let sent = self.wire.command(command, argument.as_bytes());
        // A server that hangs up on a long text says why first.
        let outcome = self.read_results(Results::of(argument), take).and_then(|outcome| match outcome {
            Ok(reply) => sent.map(|()| Ok(reply)),
            Err(error) => Ok(Err(error)),
        });
        match outcome {
            Ok(Ok(reply)) => Ok(reply),
            // An error does not tell whether it ended the transaction, nor whether the server will hang up.
            Ok(Err(error)) if command != Command::COM_PING && self.command(Command::COM_PING).is_ok() => Err(error),
            Ok(Err(error)) => Err(self.abandon(error)),
            Err(cause) => Err(self.abandon(cause.downcast::<Error>().unwrap_or_else(|cause| {
                Error::new(ErrorKind::Lost, format!("the connection to the server was lost: {cause}"))
            }))),
        }
    }

    fn abandon(&mut self, mut error: Error) -> Error {
        error.kind = ErrorKind::Lost;
        self.status = StatusFlags::empty();
        // The socket may be closed already.
        let _ = self.wire.socket.shutdown(Shutdown::Both);
        self.lost.insert(error).clone()
    }

    /// The outer error is the connection's, and the inner one the statement's.
    fn read_results(&mut self, mut results: Results, take: RowHandler<'_>) -> io::Result<Result<Reply>> {
        loop {
            let packet = self.wire.receive()?;
            if let Some(error) = packets::error(packet) {
                return Ok(Err(error));
            }
            let reply = match ResultStart::parse(packet)? {
                ResultStart::Done(end) => {
                    (self.status, self.warnings) = (end.status_flags(), end.warnings());
                    Reply { rows_affected: Some(end.affected_rows()), ..Reply::default() }
                }
                ResultStart::Rows { column_count } => match self.read_rows(column_count, take)? {
                    Ok(reply) => reply,
                    Err(error) => return Ok(Err(error)),
                },
            };
            results.add(reply);
            if !self.status.contains(StatusFlags::SERVER_MORE_RESULTS_EXISTS) {
                let reply = results.finish();
                return Ok(Ok(Reply { status: format!("SUCCESS {}", reply.rows_affected.unwrap_or(0)), ..reply }));
            }
        }
    }

    fn read_rows(&mut self, column_count: u64, take: RowHandler<'_>) -> io::Result<Result<Reply>> {
        let fields = (0..column_count).map(|_| packets::parse(self.wire.receive()?, ()).map(Field));
        let fields = fields.collect::<io::Result<Vec<_>>>()?;
        let mut reply = Reply { columns: fields.iter().map(Field::column).collect(), ..Reply::default() };
        // An EOF packet ends the columns.
        if let Some(error) = packets::error(self.wire.receive()?) {
            return Ok(Err(error));
        }
        let mut row_count = 0;
        loop {
            let packet = self.wire.receive()?;
            if let Some(error) = packets::error(packet) {
                return Ok(Err(error));
            }
            if let Some(end) = packets::end_of_rows(packet)? {
                (self.status, self.warnings) = (end.status_flags(), end.warnings());
                return Ok(Ok(Reply { rows_affected: Some(row_count), ..reply }));
            }
            take(&fields, ParseBuf(packet), &mut reply).map_err(io::Error::other)?;
            row_count += 1;
        }
    }
}

fn next_cell<'a>(row: &mut ParseBuf<'a>) -> Result<Option<&'a [u8]>> {
    packets::next_cell(row).map_err(|cause| Error::statement(cause.to_string()))
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.exchange(Command::COM_QUERY, sql, &mut |fields, mut row, reply| {
            if reply.rows.len() < fetch.limit() {
                let cells = fields.iter().map(|field| Ok(field.cell(next_cell(&mut row)?)));
                reply.rows.push(cells.collect::<Result<_>>()?);
            }
            Ok(())
        })
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let mut texts = TextRow::default();
        let mut forward = |fields: &[Field], mut row: ParseBuf<'_>, _: &mut Reply| {
            texts.clear();
            fields.iter().try_for_each(|_| texts.push(next_cell(&mut row)?))?;
            if take(&texts) { Ok(()) } else { Err(Error::abandoned()) }
        };
        self.exchange(Command::COM_QUERY, sql, &mut forward).map(drop)
    }

    fn transaction(&self) -> TransactionState {
        let is_open = self.status.contains(StatusFlags::SERVER_STATUS_IN_TRANS);
        if is_open { TransactionState::Open } else { TransactionState::Idle }
    }

    /// A profile that names a Stream Load address has all rows go there.
    fn stream_into(&mut self, load: &Load, _: &LoadMethod) -> Result<Option<Box<dyn RowStream + '_>>> {
        let Canceller { profile, interrupt, .. } = &*self.canceller;
        interrupt.clear();
        Ok(profile.stream_load.as_ref().map(|it| Box::new(it.rows(load, interrupt)) as _))
    }

    /// Outside its strict mode the server stores what it can of a value, and only warns.
    fn insert(&mut self, sql: &str) -> Result<Option<u64>> {
        let inserted = self.run(sql, Fetch::Nothing)?.rows_affected;
        if self.warnings == 0 {
            return Ok(inserted);
        }
        let warnings = self.run("show warnings", Fetch::All)?.rows;
        match warnings.iter().find(|row| row.first().and_then(Cell::as_str) != Some("Note")) {
            Some(row) => Err(Error::statement(row.last().and_then(Cell::as_str).unwrap_or("a value was altered"))),
            None => Ok(inserted),
        }
    }

    fn literal(&self, text: &str) -> Option<String> {
        // Without the introducer it would pass through the character set of the profile's `collation`.
        let introducer = if self.has_own_collation() && !text.is_ascii() { "_utf8mb4" } else { "" };
        let mut literal = String::with_capacity(introducer.len() + text.len() + 2);
        literal.extend([introducer, "'"]);
        let is_doubled = |c: char| c == '\'' || (c == '\\' && self.backslashes_escape());
        for piece in text.split_inclusive(is_doubled) {
            literal.push_str(piece);
            literal.extend(piece.chars().next_back().filter(|c| is_doubled(*c)));
        }
        Some(literal + "'")
    }

    fn reset(&mut self) -> Result<()> {
        self.command(Command::COM_RESET_CONNECTION)?;
        let is_as_new = self.set_up()? == self.role_and_schema;
        self.is_used = !is_as_new;
        is_as_new.then_some(()).ok_or_else(|| Error::statement("the session keeps another role or schema"))
    }

    fn undo_side_effects(&mut self) -> Result<()> {
        if self.is_used { self.reset() } else { Ok(()) }
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.canceller.clone()
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}

impl Drop for Session {
    /// Without a goodbye the server logs a warning. Failing to say it changes nothing else.
    fn drop(&mut self) {
        if self.lost.is_none() {
            let _ = self.wire.command(Command::COM_QUIT, &[]);
        }
    }
}
