//! Makes runs that meet take turns at a relation: lock it, look it up again, and only then act on what was compiled.
//!
//! Compiling learns of the warehouse through the cache or through a statement. So the lock can wait for the node's
//! first statement: if the lookup then agrees with the cache, the node is as if it had been compiled under the lock.
//! If not, the node starts over.

use rabbet_context::{Context, Relation, RelationKind};
use rabbet_contract::{self as contract, Lock, LockRequest, Metadata, RelationRules, Schema};
use rabbet_report::{Diagnostic, Heading, Result};

use crate::metadata::RelationRow;
use crate::{Session, names};

const SCRATCH_SUFFIXES: [&str; 2] = ["__dbt_tmp", "__dbt_backup"];

pub(crate) struct Turn {
    pub state: State,
    /// Whether the node is one transaction, which can then hold the lock. A connection pooler needs it to.
    pub is_one_transaction: bool,
    /// Whether a rollback is sure to undo the first statement, which can then travel with the lookup.
    pub can_undo: bool,
    pub for_session: Vec<String>,
    pub lookup: String,
    /// The node's relation comes first.
    watched: Vec<Watched>,
}

pub(crate) enum State {
    Awaited,
    HeldByTransaction,
    HeldBySession,
    /// The lookup gave these rows, which the cache did not expect.
    Stale(Vec<RelationRow>),
}

struct Watched {
    relation: Relation,
    stored: contract::Relation,
    cached_kind: Option<RelationKind>,
}

impl Watched {
    fn row<'r>(&self, rules: &RelationRules, rows: &'r [RelationRow]) -> Option<&'r RelationRow> {
        let schema = self.stored.schema.as_deref().unwrap_or_default();
        rows.iter().find(|row| {
            names::are_same(rules, &row.name, &self.stored.name)
                && row.schema.as_ref().is_some_and(|listed| names::are_same(rules, listed, schema))
                && row.kind() != RelationKind::Function
        })
    }
}

impl Turn {
    pub fn is_at(&self, relation: &Relation) -> bool {
        self.watched.first().is_some_and(|own| own.relation.render() == relation.render())
    }

    pub fn expects(&self, rules: &RelationRules, rows: &[RelationRow]) -> bool {
        self.watched.iter().all(|it| it.row(rules, rows).map(RelationRow::kind) == it.cached_kind)
    }
}

impl Session {
    /// The node's next statement waits until no other run is writing the relation.
    pub fn await_turn(&self, context: &Context, relation: &Relation) -> Result<()> {
        let look_up = self.with_scratch_names(relation).map(|it| self.as_stored(&it)).collect();
        let Some((lock, schema)) = self.warehouse_lock(relation, look_up)?.zip(self.schema_of(relation)) else {
            return Ok(());
        };

        self.list(context, [schema.clone()], &[])?;
        let whole_schema =
            Metadata::Relations { schemas: vec![Schema { database: schema.database, name: schema.name }] };
        let lookup = lock.lookup.map_or_else(|| self.metadata_sql(&whole_schema), Ok)?;
        let outlasts = self.descriptor().capabilities.session_locks;
        let turn = Turn {
            state: State::Awaited,
            is_one_transaction: false,
            can_undo: true,
            for_session: if outlasts { lock.statements.clone() } else { lock.for_session },
            lookup,
            watched: self.watch(relation),
        };
        self.node().connection.await_turn(lock.statements, turn);
        Ok(())
    }

    /// Each of the node's transactions then starts by taking the lock. Its next statement begins the first.
    pub fn lock_relation(&self, relation: &Relation) -> Result<()> {
        if let Some(turn) = self.node().connection.turn.as_mut().filter(|turn| turn.is_at(relation)) {
            turn.is_one_transaction = self.warehouse.builds_atomically();
            return Ok(());
        }
        let lock = self.warehouse_lock(relation, Vec::new())?.unwrap_or_default();
        self.node().connection.needs_reset |= self.descriptor().capabilities.session_locks;
        self.node().connection.lock_with(lock.statements);
        Ok(())
    }

    /// The adapter's lock on the relation. None if the warehouse has no locks.
    pub(crate) fn warehouse_lock(&self, relation: &Relation, look_up: Vec<contract::Relation>) -> Result<Option<Lock>> {
        let lock = self.adapter().lock(&LockRequest { relation: names::for_adapter(relation), look_up })?;
        Ok(Some(lock).filter(|lock| !lock.statements.is_empty()))
    }

    /// For a node that commits before it ends, and must keep its turn until then.
    pub(crate) fn hold_turn_for_session(&self) {
        if let Some(turn) = &mut self.node().connection.turn {
            turn.is_one_transaction = false;
        }
    }

    /// After a node has failed: if another run was the cause, and nothing of the node's has lasted, readies the
    /// session to run it again and says so.
    pub fn start_over(&self) -> bool {
        let (next, turn) = {
            let connection = &mut self.node().connection;
            let is_stale = connection.turn.as_ref().is_some_and(|turn| matches!(turn.state, State::Stale(_)));
            if !is_stale && !connection.was_rolled_back_in_conflict() {
                return false;
            }
            (connection.for_next_try(), connection.turn.take())
        };
        self.end_node();
        self.node().connection = next;
        if let Some(Turn { state: State::Stale(rows), watched, .. }) = turn {
            self.correct_cache(&watched, &rows);
        }
        true
    }

    /// After a statement has failed: rolls back, so that the node can go on another way. False if the warehouse was not
    /// what refused, or if the node must [start over](Self::start_over).
    pub fn recover_from_refusal(&self, context: &Context, relation: &Relation, error: &Diagnostic) -> bool {
        let has_lost_conflict = self.node().connection.was_rolled_back_in_conflict();
        let is_refusal = error.heading == Heading::Database && !has_lost_conflict;
        let is_rolled_back = is_refusal && self.node().connection.roll_back().is_ok();
        is_rolled_back && self.look_again(context, relation).is_ok()
    }

    /// Brings the cache up to date for the relation, which another run may have built.
    pub(crate) fn look_again(&self, context: &Context, relation: &Relation) -> Result<()> {
        let Some(schema) = self.schema_of(relation) else { return Ok(()) };
        self.list(context, [schema.clone()], &[])?;
        self.list_afresh(context, &schema).map(|rows| self.correct_cache(&self.watch(relation), &rows))
    }

    fn with_scratch_names(&self, relation: &Relation) -> impl Iterator<Item = Relation> {
        let (rules, name) = (&self.descriptor().relations, relation.identifier.as_deref().unwrap_or_default());
        let scratch = SCRATCH_SUFFIXES.map(|suffix| {
            let mut scratch = relation.clone();
            scratch.identifier = Some(names::with_suffix(rules, name, suffix));
            scratch
        });
        [relation.clone()].into_iter().chain(scratch)
    }

    fn watch(&self, relation: &Relation) -> Vec<Watched> {
        let cache = self.warehouse.cache.lock();
        let watch = |relation: Relation| {
            let cached_kind = self.find(&cache, &relation).and_then(|id| cache.entry(id)?.relation.kind);
            Watched { stored: self.as_stored(&relation), relation, cached_kind }
        };
        self.with_scratch_names(relation).map(watch).collect()
    }

    fn correct_cache(&self, watched: &[Watched], rows: &[RelationRow]) {
        for watched in watched {
            match watched.row(&self.descriptor().relations, rows).and_then(|row| self.listed(row)) {
                Some((_, found)) => self.cache_added(&found),
                None => self.change_cache(|cache| {
                    self.find(cache, &watched.relation).map(|id| cache.remove(id)).into_iter().collect()
                }),
            }
        }
    }

    /// A snapshot hides what other runs have since done to the catalog. This commits what was built in one, and goes
    /// on in a plain transaction. The turn keeps other runs out in between. Says whether there was a snapshot.
    pub(crate) fn leave_snapshot(&self) -> Result<bool> {
        let is_in_snapshot = {
            let connection = &mut self.node().connection;
            std::mem::take(&mut connection.is_in_snapshot) && connection.holds_session_lock()
        };
        if is_in_snapshot {
            let could_start_over = self.node().connection.can_start_over();
            self.commit()?;
            // Only rows under a scratch name have lasted, and the next try clears those.
            self.node().connection.has_committed = !could_start_over;
            self.begin();
            self.node().connection.run_all(&[])?;
        }
        Ok(is_in_snapshot)
    }
}
