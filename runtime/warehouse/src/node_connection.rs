//! A node's use of a connection: its transaction, its lock, its query comment and the log of what it sends.
//!
//! `begin` and the lock travel with the next statement, so they cost no round trip, and a node that writes nothing
//! sends neither.

use std::sync::Arc;
use std::time::Instant;

use rabbet_contract::ServiceCall;
use rabbet_report::{Diagnostic, Event, Level, Result};
use rabbet_transport::{Connection, Error, ErrorKind, Fetch, Reply, Request, TransactionState};

use crate::errors::{diagnose, diagnose_in, with_place};
use crate::metadata::{MetadataRow, RelationRow};
use crate::turn::{State, Turn};
use crate::{Ledger, Warehouse};

/// The SQLSTATEs of a transaction that was rolled back so that another could go on.
const CONFLICT_CODES: [&str; 2] = ["40001", "40P01"];

/// The project's `query-comment` for one node. It is rendered only if the node sends something.
pub struct QueryComment {
    pub render: Box<dyn Fn() -> Result<Option<String>> + Send>,
    pub append: bool,
    /// Whether it also labels each job, on a warehouse that has jobs.
    pub labels_jobs: bool,
}

pub(crate) struct NodeConnection {
    warehouse: Arc<Warehouse>,
    connection: Option<Box<dyn Connection>>,
    name: String,
    comment: Option<QueryComment>,
    comment_text: Option<Option<String>>,
    wants_transaction: bool,
    /// Hooks such as `commit`, then `vacuum`, rely on no transaction starting in between.
    was_ended_by_sql: bool,
    lock: Vec<String>,
    holds_lock: bool,
    pub turn: Option<Turn>,
    pub is_in_snapshot: bool,
    /// Whether a statement has taken effect, so that the node cannot be run again.
    pub has_committed: bool,
    has_lost_conflict: bool,
    /// Statements that wait to travel with the next. Outside a transaction they all make one, under the lock.
    queue: Vec<String>,
    /// Whether each statement whose rows are not fetched joins the queue.
    pub is_queueing: bool,
    pub needs_reset: bool,
    /// Kept only where a survey may need it.
    pub ledger: Ledger,
}

impl NodeConnection {
    pub fn new(warehouse: Arc<Warehouse>, name: &str, comment: Option<QueryComment>) -> Self {
        Self {
            warehouse,
            connection: None,
            name: name.to_owned(),
            comment,
            comment_text: None,
            wants_transaction: false,
            was_ended_by_sql: false,
            lock: Vec::new(),
            holds_lock: false,
            turn: None,
            is_in_snapshot: false,
            has_committed: false,
            has_lost_conflict: false,
            queue: Vec::new(),
            is_queueing: false,
            needs_reset: false,
            ledger: Ledger::default(),
        }
    }

    /// A connection for the same node's next try.
    pub fn for_next_try(&mut self) -> Self {
        Self::new(self.warehouse.clone(), &self.name, self.comment.take())
    }

    pub fn is_in_transaction(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.transaction() != TransactionState::Idle)
    }

    pub fn has_failed_transaction(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.transaction() == TransactionState::Failed)
    }

    pub fn statistics(&self) -> serde_json::Map<String, serde_json::Value> {
        self.connection.as_ref().map(|connection| connection.statistics()).unwrap_or_default()
    }

    pub fn begin(&mut self) {
        self.wants_transaction = self.warehouse.target.uses_transactions;
    }

    pub fn begin_unless_ended_by_sql(&mut self) {
        if !self.was_ended_by_sql {
            self.begin();
        }
    }

    /// From now on each transaction starts with these statements.
    pub fn lock_with(&mut self, statements: Vec<String>) {
        (self.lock, self.holds_lock) = (statements, false);
    }

    pub fn await_turn(&mut self, lock: Vec<String>, turn: Turn) {
        self.lock_with(lock);
        (self.turn, self.has_committed) = (Some(turn), false);
    }

    pub fn holds_session_lock(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| matches!(turn.state, State::HeldBySession))
    }

    /// Whether the warehouse ended a deadlock by undoing all that the node had done.
    pub fn was_rolled_back_in_conflict(&self) -> bool {
        self.has_lost_conflict && !self.has_committed && self.warehouse.builds_atomically()
    }

    /// Whether the node has neither committed nor run a hook.
    pub fn can_start_over(&self) -> bool {
        !self.has_committed && self.turn.as_ref().is_some_and(|turn| turn.can_undo)
    }

    pub fn enqueue(&mut self, sql: &str) -> Result<()> {
        self.commented(sql).map(|sql| self.queue.push(sql))
    }

    pub fn commit(&mut self) -> Result<()> {
        if !self.queue.is_empty() && !self.is_in_transaction() {
            self.run_all(&[])?;
        }
        (self.wants_transaction, self.was_ended_by_sql) = (false, false);
        match self.connection.as_ref().map(|connection| connection.transaction()) {
            None | Some(TransactionState::Idle) => Ok(()),
            Some(TransactionState::Open) => {
                let queue = std::mem::take(&mut self.queue);
                let statements = queue.iter().map(String::as_str).chain(["COMMIT"]);
                self.send(&statements.map(|sql| Request { sql, fetch: Fetch::Nothing }).collect::<Vec<_>>())?;
                self.has_committed = true;
                Ok(())
            }
            Some(TransactionState::Failed) => Err(Diagnostic::database("the transaction failed, and cannot commit")),
        }
    }

    pub fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        if self.is_queueing && matches!(fetch, Fetch::Nothing) {
            return self.enqueue(sql).map(|()| Reply::default());
        }
        Ok(self.run_all(&[Request { sql, fetch }])?.pop().unwrap_or_default())
    }

    /// Runs the requests in one round trip, and gives a reply for each.
    pub fn run_all(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>> {
        let scripts: Vec<_> = requests.iter().map(|request| self.warehouse.statements(request.sql)).collect();
        let statements = scripts.iter().zip(requests).flat_map(|(script, request)| {
            let fetch = move |place| if place == script.len() { request.fetch } else { Fetch::Nothing };
            script.iter().zip(1..).map(move |(sql, place)| Request { sql, fetch: fetch(place) })
        });
        let mut replies = self.run_each(&statements.collect::<Vec<_>>())?.into_iter();
        Ok(scripts.iter().map(|script| replies.by_ref().take(script.len()).last().unwrap_or_default()).collect())
    }

    fn run_each(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>> {
        let commented = requests.iter().map(|request| self.commented(request.sql)).collect::<Result<Vec<_>>>()?;
        let lookup = self.take_turn()?;
        let expects_transaction = self.is_in_transaction() || self.wants_transaction;
        let (opening, queue) = (self.opening(), std::mem::take(&mut self.queue));
        let own = requests.iter().zip(&commented).map(|(request, sql)| Request { sql, fetch: request.fetch });
        let mut replies = self.send_looking_up(&opening, lookup.as_deref(), unfetched(&queue).chain(own))?;
        self.was_ended_by_sql = !self.is_in_transaction() && (self.was_ended_by_sql || expects_transaction);
        self.has_committed |= !self.is_in_transaction();
        Ok(replies.split_off(replies.len().saturating_sub(requests.len())))
    }

    /// Takes the turn that the node awaits, or else gives the lookup that must travel with its first statement.
    fn take_turn(&mut self) -> Result<Option<String>> {
        let Some(turn) = &mut self.turn else { return Ok(None) };
        let lookup = match turn.state {
            State::Awaited => turn.lookup.clone(),
            State::Stale(_) => return Err(changed_meanwhile()),
            State::HeldByTransaction | State::HeldBySession => return Ok(None),
        };
        let lock = if !turn.is_one_transaction && !turn.for_session.is_empty() {
            (turn.state, self.needs_reset) = (State::HeldBySession, true);
            turn.for_session.clone()
        } else if turn.is_one_transaction || self.wants_transaction {
            (turn.state, self.wants_transaction) = (State::HeldByTransaction, true);
            if turn.is_one_transaction && turn.can_undo {
                return Ok(Some(lookup));
            }
            self.opening()
        } else {
            return Ok(None);
        };
        self.send_looking_up(&lock, Some(&lookup), std::iter::empty()).map(|_| None)
    }

    /// An unexpected answer to the lookup outranks whatever became of the statements after it.
    fn send_looking_up<'r>(
        &mut self,
        opening: &'r [String],
        lookup: Option<&'r str>,
        then: impl Iterator<Item = Request<'r>>,
    ) -> Result<Vec<Reply>> {
        let asked = lookup.map(|sql| Request { sql, fetch: Fetch::All });
        let mut replies = Vec::new();
        let outcome = self.send_into(&unfetched(opening).chain(asked).chain(then).collect::<Vec<_>>(), &mut replies);
        if let Some((turn, reply)) = self.turn.as_mut().zip(lookup.and(replies.get_mut(opening.len()))) {
            let found = RelationRow::from_reply(std::mem::take(reply))?;
            if !turn.expects(&self.warehouse.descriptor().relations, &found) {
                turn.state = State::Stale(found);
                return Err(changed_meanwhile());
            }
        }
        outcome.map(|()| replies)
    }

    /// Runs a query in a transaction that `opening` begins, and that leaves nothing. So it needs no turn.
    /// None if the query failed.
    pub fn run_and_roll_back(&mut self, opening: &[String], sql: &str) -> Result<Option<Reply>> {
        let sql = &self.commented(sql)?;
        let own = [Request { sql, fetch: Fetch::First(1) }, Request { sql: "ROLLBACK", fetch: Fetch::Nothing }];
        match self.send(&unfetched(opening).chain(own).collect::<Vec<_>>()) {
            Ok(replies) => Ok(replies.into_iter().nth(opening.len())),
            Err(_) if self.is_in_transaction() => self.roll_back().map(|()| None),
            Err(error) => Err(error),
        }
    }

    /// Keeps the connection, and with it a lock of the session's.
    pub fn roll_back(&mut self) -> Result<()> {
        (self.wants_transaction, self.was_ended_by_sql, self.is_in_snapshot) = (false, false, false);
        self.queue.clear();
        let rollback = self.is_in_transaction().then_some(Request { sql: "ROLLBACK", fetch: Fetch::Nothing });
        self.send(rollback.as_slice()).map(drop)
    }

    /// Lends the connection, inside the transaction if one is wanted.
    pub fn with_connection<T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T, Error>) -> Result<T> {
        self.run_all(&[])?;
        self.attempt(|connection| work(connection).map_err(|error| (error, "")))
    }

    pub fn call(&mut self, call: &ServiceCall) -> Result<Vec<serde_json::Value>> {
        // `configure` only changes the connection's own settings, so the warehouse is sent nothing.
        match crate::lookup::log_text(call) {
            text if call.method == "configure" => rabbet_report::debug(text),
            text => self.log(&text),
        }
        self.with_connection(|connection| connection.call(call))
    }

    /// Rolls back what is open, and hands the connection on in the state that the profile describes.
    pub fn release(&mut self) {
        let is_open = self.is_in_transaction();
        let Some(mut connection) = self.connection.take() else { return };
        if is_open {
            self.log("ROLLBACK");
        }
        let cleaned = match (self.needs_reset, is_open) {
            (true, _) if self.warehouse.capabilities().resets_by_reconnecting => return,
            (true, _) => connection.reset(),
            (false, true) => connection.run("ROLLBACK", Fetch::Nothing).map(drop),
            (false, false) => Ok(()),
        };
        // One that cannot be cleaned is closed, which rolls back too.
        if cleaned.is_ok() {
            self.warehouse.pool.put_back(connection);
        }
    }

    fn opening(&mut self) -> Vec<String> {
        let is_open = self.is_in_transaction();
        let begins = std::mem::take(&mut self.wants_transaction) && !is_open;
        let locks = if is_open { !self.holds_lock } else { begins || !self.queue.is_empty() };
        self.holds_lock = begins || is_open;
        let lock = self.lock.iter().filter(|_| locks).cloned();
        begins.then(|| "BEGIN".to_owned()).into_iter().chain(lock).collect()
    }

    fn commented(&mut self, sql: &str) -> Result<String> {
        let Some(comment) = &self.comment else { return Ok(sql.to_owned()) };
        if self.comment_text.is_none() {
            self.comment_text = Some((comment.render)()?);
        }
        let Some(Some(text)) = &self.comment_text else { return Ok(sql.to_owned()) };
        Ok(if comment.append {
            rabbet_sql::append_comment(sql, &format!("/* {text} */"), &self.warehouse.descriptor().syntax)
        } else {
            format!("/* {text} */\n{sql}")
        })
    }

    pub fn log(&self, sql: &str) {
        Event::SqlSent { connection: self.name.clone(), sql: sql.to_owned() }.emit();
    }

    fn send(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>> {
        let mut replies = Vec::new();
        self.send_into(requests, &mut replies).map(|()| replies)
    }

    /// After a failure, `replies` has those of the requests before it.
    fn send_into(&mut self, requests: &[Request<'_>], replies: &mut Vec<Reply>) -> Result<()> {
        if requests.is_empty() {
            return Ok(());
        }
        requests.iter().for_each(|request| self.log(request.sql));
        let started = Instant::now();
        *replies = self.attempt(|connection| match requests {
            [only] => connection.run(only.sql, only.fetch).map(|reply| vec![reply]).map_err(|error| (error, only.sql)),
            _ => connection.pipeline(requests).map_err(|failure| {
                let sql = requests.get(failure.failed()).map_or("", |request| request.sql);
                *replies = failure.replies;
                (failure.error, sql)
            }),
        })?;
        if self.warehouse.survey_rules().is_some() {
            requests.iter().for_each(|request| self.ledger.sent(request.sql, &self.warehouse.descriptor().syntax));
            self.ledger.billed(&self.statistics());
        }
        let status = replies.last().map(|reply| reply.status.clone()).unwrap_or_default();
        Event::SqlAnswered { status, seconds: started.elapsed().as_secs_f64() }.emit();
        Ok(())
    }

    /// Connects if need be, and lets a cancel reach the work. Nothing is ever sent twice.
    fn attempt<'s, T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T, (Error, &'s str)>) -> Result<T> {
        let Warehouse { pool, canceller, invocation_id, .. } = &*self.warehouse;
        let connection = match &mut self.connection {
            Some(connection) => connection,
            absent => absent.insert(pool.take().map_err(diagnose)?),
        };
        let _running = canceller.watch(&**connection).map_err(diagnose)?;
        let labels_jobs = self.comment.as_ref().is_some_and(|comment| comment.labels_jobs);
        let comment = self.comment_text.as_ref().and_then(Option::as_deref).filter(|_| labels_jobs);
        connection.label_jobs(invocation_id.get().map(String::as_str), comment);
        let outcome = work(&mut **connection);
        for notice in connection.take_notices() {
            let level = if notice.severity == "WARNING" { Level::Warn } else { Level::Debug };
            Event::Note { level, message: format!("The warehouse says: {}", notice.message) }.emit();
        }
        outcome.map_err(|(error, sql)| {
            self.needs_reset |= matches!(error.kind, ErrorKind::Lost | ErrorKind::Cancelled);
            self.has_lost_conflict = error.code.as_deref().is_some_and(|code| CONFLICT_CODES.contains(&code));
            diagnose_in(&with_place(error, sql, self.warehouse.descriptor()), sql)
        })
    }
}

fn unfetched(statements: &[String]) -> impl Iterator<Item = Request<'_>> {
    statements.iter().map(|sql| Request { sql, fetch: Fetch::Nothing })
}

fn changed_meanwhile() -> Diagnostic {
    Diagnostic::runtime("another run keeps making and dropping this node's relation")
        .hint("run it again when the other has ended")
}

impl Drop for NodeConnection {
    fn drop(&mut self) {
        self.release();
    }
}
