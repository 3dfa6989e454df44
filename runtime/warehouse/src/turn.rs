//! Makes runs that meet take turns at a relation: lock it, look it up again, and only then act on what was compiled.
//!
//! Compiling learns of the warehouse through the cache or through a statement. So the lock can wait for the node's
//! first statement: if the lookup then agrees with the cache, the node is as if it had been compiled under the lock.
//! If not, the node starts over.

use rabbet_context::{Context, Relation};
use rabbet_contract::{self as contract, LetterCase, LockRequest, Metadata, RelationRules, Schema};
use rabbet_report::Result;
use rabbet_transport::Cell;

use crate::{Session, cells, names};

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
    Stale(Vec<Vec<Cell>>),
}

struct Watched {
    relation: Relation,
    stored: contract::Relation,
    cached_kind: Option<String>,
}

impl Watched {
    fn row<'r>(&self, rules: &RelationRules, rows: &'r [Vec<Cell>]) -> Option<&'r Vec<Cell>> {
        let is = |cell: Option<&str>, name: &str| cell.is_some_and(|cell| names::are_same(rules, cell, name));
        rows.iter().find(|row| {
            is(cells::text(row, 1), &self.stored.name)
                && is(cells::text(row, 2), self.stored.schema.as_deref().unwrap_or_default())
                && cells::text(row, 3) != Some("function")
        })
    }
}

impl Turn {
    pub fn is_at(&self, relation: &Relation) -> bool {
        self.watched.first().is_some_and(|own| own.relation.render() == relation.render())
    }

    pub fn expects(&self, rules: &RelationRules, rows: &[Vec<Cell>]) -> bool {
        self.watched
            .iter()
            .all(|it| it.row(rules, rows).and_then(|row| cells::text(row, 3)) == it.cached_kind.as_deref())
    }
}

impl Session {
    /// The node's next statement waits until no other run is writing the relation.
    pub fn await_turn(&self, context: &Context, relation: &Relation) -> Result<()> {
        let look_up = self.with_scratch_names(relation).map(|it| self.as_stored(&it)).collect();
        let request = LockRequest { relation: names::for_adapter(relation), look_up };
        let lock = self.adapter().lock(&request)?;
        let Some(schema) = self.schema_of(relation).filter(|_| !lock.statements.is_empty()) else { return Ok(()) };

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
        self.node().link.await_turn(lock.statements, turn);
        Ok(())
    }

    /// Each of the node's transactions then starts by taking the lock. Its next statement begins the first.
    pub fn lock_relation(&self, relation: &Relation) -> Result<()> {
        if let Some(turn) = self.node().link.turn.as_mut().filter(|turn| turn.is_at(relation)) {
            turn.is_one_transaction = self.warehouse.builds_atomically();
            return Ok(());
        }
        let lock = self.adapter().lock(&LockRequest { relation: names::for_adapter(relation), look_up: Vec::new() })?;
        self.node().link.needs_reset |= self.descriptor().capabilities.session_locks;
        self.node().link.lock_with(lock.statements);
        Ok(())
    }

    /// For a node that commits before it ends, and must keep its turn until then.
    pub(crate) fn hold_turn_for_session(&self) {
        if let Some(turn) = &mut self.node().link.turn {
            turn.is_one_transaction = false;
        }
    }

    /// After a node has failed: if another run was the cause, and nothing of the node's has lasted, readies the
    /// session to run it again and says so.
    pub fn start_over(&self) -> bool {
        let (next, turn) = {
            let link = &mut self.node().link;
            let is_stale = link.turn.as_ref().is_some_and(|turn| matches!(turn.state, State::Stale(_)));
            if !is_stale && !link.was_undone_for_a_rival() {
                return false;
            }
            (link.successor(), link.turn.take())
        };
        self.end_node();
        self.node().link = next;
        if let Some(Turn { state: State::Stale(rows), watched, .. }) = turn {
            self.correct_cache(&watched, &rows);
        }
        true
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
            let kind = self.find(&cache, &relation).and_then(|id| cache.entry(id)?.relation.kind);
            Watched { stored: self.as_stored(&relation), relation, cached_kind: kind.map(|it| it.as_str().to_owned()) }
        };
        self.with_scratch_names(relation).map(watch).collect()
    }

    fn correct_cache(&self, watched: &[Watched], rows: &[Vec<Cell>]) {
        for watched in watched {
            match watched.row(&self.descriptor().relations, rows).and_then(|row| self.listed(row)) {
                Some((_, found)) => self.cache_added(&found),
                None => self.change_cache(|cache| {
                    self.find(cache, &watched.relation).map(|id| cache.remove(id)).into_iter().collect()
                }),
            }
        }
    }

    /// One spelling for all that name the relation within its schema.
    pub fn stored_name(&self, relation: &Relation) -> String {
        let name = self.as_stored(relation).name;
        if self.descriptor().relations.letter_case == LetterCase::Ignored { name.to_ascii_lowercase() } else { name }
    }

    /// Whether both name one relation in the warehouse.
    pub fn are_same(&self, a: &Relation, b: &Relation) -> bool {
        let same = |a: &str, b: &str| names::are_same(&self.descriptor().relations, a, b);
        self.name_of(a).zip(self.name_of(b)).is_some_and(|(a, b)| {
            a.schema.database == b.schema.database
                && same(&a.schema.name, &b.schema.name)
                && same(&a.identifier, &b.identifier)
        })
    }

    /// A snapshot hides what other runs have since done to the catalog. This commits what was built in one, and goes
    /// on in a plain transaction. The turn keeps other runs out in between. Says whether there was a snapshot.
    pub(crate) fn leave_snapshot(&self) -> Result<bool> {
        let is_in_snapshot = {
            let link = &mut self.node().link;
            std::mem::take(&mut link.is_in_snapshot) && link.holds_session_lock()
        };
        if is_in_snapshot {
            self.commit()?;
            self.begin();
            self.node().link.run_all(&[])?;
        }
        Ok(is_in_snapshot)
    }
}
