//! Brings a session back to the state that its profile describes.

use std::io;

use bytes::BytesMut;
use postgres_protocol::message::backend::Message;
use rabbet_sql::LastingEffects;

use crate::session::{Session, write_statement};
use crate::traces::{self, Seen};
use crate::wire::server_error;
use rabbet_transport::{Cell, Connection, Error, Fetch, Reply, Request, Result, TransactionState};

/// What must travel ahead of whatever is sent next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Due {
    Nothing,
    SetUp,
    Reset,
}

impl Session {
    /// Runs the profile's set-up between other statements, and gives the last reply.
    pub(super) fn set_up_between(&mut self, before: &[&str], after: Option<&str>) -> Result<Option<Reply>> {
        let set_up = self.set_up.clone();
        let texts = before.iter().copied().chain(set_up.iter().map(String::as_str)).chain(after);
        let requests: Vec<_> = texts.map(|sql| Request { sql, fetch: Fetch::All }).collect();
        // A session that may have another role than the profile's must not be used.
        self.pipeline(&requests).map(|mut replies| replies.pop()).map_err(|failure| self.give_up(failure.error))
    }

    /// Fails if the session stays unlike a new one.
    pub(super) fn reset_now(&mut self) -> Result<()> {
        let (profile, seen) = (self.profile.clone(), self.seen);
        let question =
            (seen.effects.creates_routine || profile.functions.leave_traces().is_none()).then(traces::question);
        let discard: &[_] = match self.transaction() {
            TransactionState::Idle => &["discard all"],
            _ => &["rollback", "discard all"],
        };
        self.due = Due::Nothing;
        let last = self.set_up_between(discard, question.as_deref())?;
        if question.is_some() {
            profile.functions.record(last.is_none_or(|reply| reply.rows != [[Cell::Bool(false)]]));
        }
        if seen.effects.survives_reset || profile.functions.leave_traces() == Some(true) {
            return Err(Error::statement("the session may keep a setting that no reset clears"));
        }
        self.seen = Seen::default();
        Ok(())
    }

    /// Lets the reset travel with the next statement. The first is sent alone, which shows that the server takes it.
    pub(super) fn reset_later(&mut self) -> Result<()> {
        if !self.seen.statement {
            return Ok(());
        }
        let is_plain = self.seen.effects == LastingEffects::default() && self.transaction() == TransactionState::Idle;
        if !is_plain || self.profile.functions.leave_traces() != Some(false) {
            return self.reset_now();
        }
        (self.due, self.seen, self.parameters) = (Due::Reset, Seen::default(), self.first_parameters.clone());
        Ok(())
    }

    /// Gives the number of statements. No `Sync` follows them, so if one fails the server skips the next request.
    pub(super) fn write_due_reset(&self, out: &mut BytesMut) -> io::Result<usize> {
        let opening: &[_] = match self.due {
            Due::Nothing => return Ok(0),
            Due::SetUp => &["begin"],
            Due::Reset => &["discard all", "begin"],
        };
        // Without the commit, a rollback in the next request would undo the set-up.
        let set_up = self.set_up.iter().map(String::as_str);
        let statements: Vec<_> = opening.iter().copied().chain(set_up).chain(["commit"]).collect();
        statements.iter().try_for_each(|sql| write_statement(sql, out)).map(|()| statements.len())
    }

    pub(super) fn read_due_reset(&mut self, mut statements: usize) -> Result<()> {
        while statements > 0 {
            match self.receive()? {
                Message::CommandComplete(_) => statements -= 1,
                Message::ErrorResponse(body) => {
                    let mut error = server_error(body.fields());
                    error.message = format!("the connection could not be reset, so nothing ran: {}", error.message);
                    return Err(self.give_up(error));
                }
                _ => {}
            }
        }
        self.due = Due::Nothing;
        Ok(())
    }
}
