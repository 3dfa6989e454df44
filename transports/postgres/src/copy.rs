//! Bulk loading with `COPY … FROM STDIN`, in its text format.

use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend::{self, CopyData};

use crate::session::{Mode, Session};
use crate::wire::server_error;
use rabbet_transport::{Error, Fetch, Result, RowStream};

const BATCH_BYTES: usize = 64 << 10;

pub struct CopyIn<'a> {
    session: &'a mut Session,
    batch: Vec<u8>,
    /// Why the server has left the copy, if it has.
    ended: Option<Error>,
}

impl<'a> CopyIn<'a> {
    pub fn start(session: &'a mut Session, sql: &str) -> Result<Self> {
        session.send(|out| frontend::query(sql, out))?;
        let mut error = Error::config("a bulk load needs a `copy … from stdin` statement");
        loop {
            match session.receive()? {
                Message::CopyInResponse(_) => return Ok(Self { session, batch: Vec::new(), ended: None }),
                Message::ErrorResponse(body) => error = server_error(body.fields()),
                Message::ReadyForQuery(_) => return Err(error),
                _ => {}
            }
        }
    }

    /// Stops at the first row that the server refuses, rather than sending it all the rest.
    fn send_batch(&mut self) -> Result<()> {
        self.ended.clone().map_or(Ok(()), Err)?;
        self.session.send(|out| CopyData::new(&self.batch[..]).map(|data| data.write(out)))?;
        self.batch.clear();
        while let Some(message) = self.session.received()? {
            if let Message::ErrorResponse(body) = message {
                let error = self.ended.insert(server_error(body.fields())).clone();
                return self.await_ready().and(Err(error));
            }
        }
        Ok(())
    }

    fn await_ready(&mut self) -> Result<Option<u64>> {
        let mut replies = Vec::new();
        self.session.read_replies(Mode::Simple, |_| Fetch::Nothing, &mut replies)?;
        Ok(replies.first().and_then(|reply| reply.rows_affected))
    }
}

impl RowStream for CopyIn<'_> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        for (index, cell) in cells.enumerate() {
            if index > 0 {
                self.batch.push(b'\t');
            }
            match cell {
                Some(text) => escape(text.as_bytes(), &mut self.batch),
                None => self.batch.extend(br"\N"),
            }
        }
        self.batch.push(b'\n');
        if self.batch.len() >= BATCH_BYTES { self.send_batch() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        self.send_batch()?;
        self.ended = Some(Error::statement("the load has finished"));
        self.session.send(|out| {
            frontend::copy_done(out);
            Ok(())
        })?;
        self.await_ready()
    }
}

impl Drop for CopyIn<'_> {
    fn drop(&mut self) {
        if self.ended.is_none() && self.session.send(|out| frontend::copy_fail("the load was abandoned", out)).is_ok() {
            // The answer is the error that was just asked for.
            let _ = self.await_ready();
        }
    }
}

fn escape(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = text.iter().position(|byte| matches!(byte, b'\\' | b'\t' | b'\n' | b'\r')) {
        out.extend_from_slice(&text[..at]);
        out.extend_from_slice(match text[at] {
            b'\t' => br"\t",
            b'\n' => br"\n",
            b'\r' => br"\r",
            _ => br"\\",
        });
        text = &text[at + 1..];
    }
    out.extend_from_slice(text);
}
