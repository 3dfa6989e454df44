//! Reads a query's rows one at a time.

use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{DataRowBody, Message};
use postgres_protocol::message::frontend;

use crate::session::Session;
use crate::wire::server_error;
use rabbet_transport::{Error, Result, TextRow};

pub fn read(session: &mut Session, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
    session.send(|out| frontend::query(sql, out))?;
    let (mut row, mut failure) = (TextRow::default(), None);
    loop {
        match session.receive()? {
            // Only hanging up stops the rows that are on their way.
            Message::DataRow(body) => match fill(&mut row, &body) {
                Ok(()) if take(&row) => {}
                Ok(()) => return Err(session.give_up(Error::abandoned())),
                Err(error) => return Err(session.give_up(error)),
            },
            Message::ErrorResponse(body) => _ = failure.get_or_insert(server_error(body.fields())),
            Message::CopyInResponse(_) | Message::CopyOutResponse(_) => {
                return Err(session.give_up(Error::statement("a read cannot be a `copy`")));
            }
            Message::ReadyForQuery(_) => return failure.map_or(Ok(()), Err),
            _ => {}
        }
    }
}

fn fill(row: &mut TextRow, body: &DataRowBody) -> Result<()> {
    row.clear();
    let mut ranges = body.ranges();
    while let Some(range) = ranges.next().map_err(|error| Error::statement(format!("a row is malformed: {error}")))? {
        row.push(range.and_then(|range| body.buffer().get(range)))?;
    }
    Ok(())
}
