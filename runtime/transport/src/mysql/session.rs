//! A signed-in connection: sends statements, and reads their replies.
//!
//! Every exchange is read through to its last result, or else the connection is given up as lost.

use std::collections::BTreeMap;
use std::io;
use std::net::Shutdown;
use std::sync::Arc;

use super::insert::Inserts;
use super::profile::Profile;
use super::sign_in;
use super::values::Field;
use super::wire::{Reader, Wire};
use crate::results::Results;
use crate::{
    Cancel, Cell, Connection, Destination, Error, ErrorKind, Fetch, Load, Reply, Result, TextRow, TransactionState,
};

const QUIT: u8 = 0x01;
const QUERY: u8 = 0x03;
const PING: u8 = 0x0e;
const RESET: u8 = 0x1f;

const IN_TRANSACTION: u64 = 0x1;
const MORE_RESULTS: u64 = 0x8;
const NO_BACKSLASH_ESCAPES: u64 = 0x200;
/// The schema does not exist yet, or is not this user's.
const NO_SUCH_SCHEMA: [&str; 2] = ["1049", "1044"];
/// What a reset leaves as it is. Servers without roles pass over the comments.
const IDENTITY: &str = "select /*M!100005 current_role(), */ /*!80000 current_role(), */ database()";

pub struct Session {
    wire: Wire,
    status: u64,
    /// How many the last statement raised.
    pub(super) warnings: u64,
    server: BTreeMap<String, String>,
    canceller: Arc<Canceller>,
    /// The answer to [`IDENTITY`] in the new session.
    identity: Vec<Vec<Cell>>,
    /// Whether a statement has run since the last reset.
    is_used: bool,
    lost: Option<Error>,
}

struct Canceller {
    profile: Arc<Profile>,
    connection_id: u64,
}

impl Cancel for Canceller {
    fn cancel(&self) -> Result<()> {
        Session::sign_in(&self.profile)?.run(&format!("kill query {}", self.connection_id), Fetch::Nothing).map(drop)
    }
}

/// Takes a row of the result under way. An error gives up the connection.
type RowTaker<'a> = &'a mut dyn FnMut(&[Field], Reader<'_>, &mut Reply) -> Result<()>;

impl Session {
    pub fn open(profile: &Arc<Profile>) -> Result<Self> {
        let mut session = Self::sign_in(profile)?;
        session.identity = session.set_up()?;
        Ok(session)
    }

    fn sign_in(profile: &Arc<Profile>) -> Result<Self> {
        let (wire, greeting) = sign_in::connect(profile)?;
        let canceller = Arc::new(Canceller { profile: profile.clone(), connection_id: greeting.connection_id });
        let server = BTreeMap::from([("server_version".to_owned(), greeting.version)]);
        Ok(Self { wire, status: 0, warnings: 0, server, canceller, identity: Vec::new(), is_used: false, lost: None })
    }

    /// Gives the answer to [`IDENTITY`].
    fn set_up(&mut self) -> Result<Vec<Vec<Cell>>> {
        let quoted = |name: &String| format!("`{}`", name.replace('`', "``"));
        let profile = &self.canceller.profile;
        let mut sql = "set names utf8mb4, autocommit = 1".to_owned();
        sql.extend(profile.collation.iter().map(|name| format!(", collation_connection = {}", quoted(name))));
        sql.extend(profile.session_sql.iter().map(|settings| format!("; {settings}")));
        sql.extend(profile.schema.iter().map(|name| format!("; use {}", quoted(name))));
        // Servers that only speak MySQL's protocol give this no code of its own.
        let lacks_schema = |error: &Error| {
            error.message.contains("Unknown database") || NO_SUCH_SCHEMA.contains(&error.code.as_deref().unwrap_or(""))
        };
        let reply = match self.run(&format!("{sql}; {IDENTITY}"), Fetch::All) {
            Err(error) if lacks_schema(&error) => self.run(IDENTITY, Fetch::All),
            reply => reply,
        };
        Ok(reply?.rows)
    }

    pub(super) fn has_own_collation(&self) -> bool {
        self.canceller.profile.collation.is_some()
    }

    pub(super) fn backslashes_escape(&self) -> bool {
        self.status & NO_BACKSLASH_ESCAPES == 0
    }

    fn exchange(&mut self, command: u8, argument: &str, take: RowTaker<'_>) -> Result<Reply> {
        self.lost.clone().map_or(Ok(()), Err)?;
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
            Ok(Err(error)) if command != PING && self.exchange(PING, "", &mut |_, _, _| Ok(())).is_ok() => Err(error),
            Ok(Err(error)) => Err(self.give_up(error)),
            Err(cause) => Err(self.give_up(cause.downcast::<Error>().unwrap_or_else(|cause| {
                Error::new(ErrorKind::Lost, format!("the connection to the server was lost: {cause}"))
            }))),
        }
    }

    fn give_up(&mut self, mut error: Error) -> Error {
        (error.kind, self.status) = (ErrorKind::Lost, 0);
        // The socket may be closed already.
        let _ = self.wire.socket.shutdown(Shutdown::Both);
        self.lost.insert(error).clone()
    }

    /// The outer error is the connection's, and the inner one the statement's.
    fn read_results(&mut self, mut results: Results, take: RowTaker<'_>) -> io::Result<Result<Reply>> {
        loop {
            let mut head = self.wire.receive()?;
            if let Some(error) = head.error() {
                return Ok(Err(error));
            }
            let reply = match head.count()? {
                0 => {
                    let (rows, _last_insert_id) = (head.count()?, head.count()?);
                    (self.status, self.warnings) = (head.number(2)?, head.number(2)?);
                    Reply { rows_affected: Some(rows), ..Reply::default() }
                }
                columns => match self.read_rows(columns, take)? {
                    Ok(reply) => reply,
                    Err(error) => return Ok(Err(error)),
                },
            };
            results.add(reply);
            if self.status & MORE_RESULTS == 0 {
                let reply = results.finish();
                return Ok(Ok(Reply { status: format!("SUCCESS {}", reply.rows_affected.unwrap_or(0)), ..reply }));
            }
        }
    }

    fn read_rows(&mut self, columns: u64, take: RowTaker<'_>) -> io::Result<Result<Reply>> {
        let fields = (0..columns).map(|_| Field::read(self.wire.receive()?)).collect::<io::Result<Vec<_>>>()?;
        let mut reply = Reply { columns: fields.iter().map(Field::column).collect(), ..Reply::default() };
        if let Some(error) = self.wire.receive()?.error() {
            return Ok(Err(error));
        }
        let mut rows = 0;
        loop {
            let mut row = self.wire.receive()?;
            if let Some(error) = row.error() {
                return Ok(Err(error));
            }
            // A row that starts with this byte is 16 MiB long at least.
            if row.0.starts_with(&[0xfe]) && row.0.len() < 9 {
                row.bytes(1)?;
                (self.warnings, self.status) = (row.number(2)?, row.number(2)?);
                return Ok(Ok(Reply { rows_affected: Some(rows), ..reply }));
            }
            take(&fields, row, &mut reply).map_err(io::Error::other)?;
            rows += 1;
        }
    }
}

fn next_cell<'a>(row: &mut Reader<'a>) -> Result<Option<&'a [u8]>> {
    row.cell().map_err(|cause| Error::statement(cause.to_string()))
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.exchange(QUERY, sql, &mut |fields, mut row, reply| {
            if reply.rows.len() < fetch.limit() {
                let cells = fields.iter().map(|field| Ok(field.cell(next_cell(&mut row)?)));
                reply.rows.push(cells.collect::<Result<_>>()?);
            }
            Ok(())
        })
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let mut texts = TextRow::default();
        let mut hand_over = |fields: &[Field], mut row: Reader<'_>, _: &mut Reply| {
            texts.clear();
            fields.iter().try_for_each(|_| texts.push(next_cell(&mut row)?))?;
            if take(&texts) { Ok(()) } else { Err(Error::abandoned()) }
        };
        self.exchange(QUERY, sql, &mut hand_over).map(drop)
    }

    fn transaction(&self) -> TransactionState {
        if self.status & IN_TRANSACTION == 0 { TransactionState::Idle } else { TransactionState::Open }
    }

    fn load(&mut self, destination: &Destination<'_>) -> Result<Box<dyn Load + '_>> {
        match destination {
            Destination::Insert { prefix, values } => Ok(Box::new(Inserts::new(self, prefix, values))),
            _ => Err(Error::config("the mysql transport loads through batches of `insert`")),
        }
    }

    fn reset(&mut self) -> Result<()> {
        self.exchange(RESET, "", &mut |_, _, _| Ok(()))?;
        let is_as_new = self.set_up()? == self.identity;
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
            let _ = self.wire.command(QUIT, &[]);
        }
    }
}
