//! Watches a node's work, and leaves a record of it.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rabbet_context::{Context, Setting};
use rabbet_contract::Token;
use rabbet_manifest::{Node, NodeKind};
use rabbet_warehouse::Session;

use crate::commits::Position;
use crate::decision::Work;
use crate::definition::{is_test, is_view, key_columns, predicates};
use crate::doubt::{Doubt, Proof, doubt, no_record};
use crate::evidence::Evidence;
use crate::hooks::hooks_digest;
use crate::observer::{Committed, Observer, Reported};
use crate::record::{Facts, Record};
use crate::settling::Settling;
use crate::tokens::{Dated, WriteGuard, WriteScope};
use crate::{Cost, Prover, digest, millis};

pub struct Witness<'a> {
    prover: &'a Prover,
    node: &'a Node,
    session: Arc<Session>,
    writing: WriteGuard,
    evidence: Option<Box<Evidence>>,
    reported: Arc<Mutex<Reported>>,
    /// From before the work's snapshot, or of it.
    position: Option<Position>,
    started: Instant,
    /// What the batches before this one were billed.
    earlier_bytes: u64,
    /// The value of the table's token before the work.
    earlier_token: Option<String>,
    /// False for any batch of a model but its last.
    ends_the_work: bool,
}

#[derive(Default)]
pub struct Conclusion {
    /// Whether the work left other rows than it found, or another view. None if that is not known.
    pub changed_rows: Option<bool>,
    /// The part of the work's cost that went to watching it.
    pub proof: Cost,
}

impl Prover {
    /// Call just before the node's materialization, which must run on this session.
    pub fn witness<'a>(&'a self, node: &'a Node, work: Work, session: &Arc<Session>) -> Witness<'a> {
        let (was_provable, started) = (work.evidence.is_some(), Instant::now());
        let mut position = None;
        let evidence = work.evidence.filter(|evidence| {
            let held = self.hold_inputs(node, evidence, session).map(|held| position = held);
            held.inspect_err(|Doubt(reason)| no_record(&node.unique_id, reason)).is_ok()
        });
        let surveyed = evidence.as_ref().filter(|_| self.tokens.surveyor().is_some() && !is_test(node));
        let earlier_token = match surveyed.map(|it| self.aside(node, |aside| self.tokens.token(aside, &it.name))) {
            Some(Ok(Token::Rows { value, .. })) => Some(value),
            _ => None,
        };
        // Unwatched, nothing would tell of a trigger, or of what a hook does.
        let is_unwatched = was_provable && evidence.is_none() && !is_test(node);
        Witness {
            prover: self,
            node,
            session: session.clone(),
            writing: self.tokens.writing(if is_unwatched { WriteScope::Anything } else { work.scope }),
            evidence,
            reported: Arc::new(Mutex::new(Reported { proof: Cost::since(started), ..Reported::default() })),
            position,
            started,
            earlier_bytes: 0,
            earlier_token,
            ends_the_work: true,
        }
    }
}

impl Witness<'_> {
    /// Makes it the witness of one batch, of work that began at `started`.
    pub fn of_batch(mut self, started: Instant, earlier_bytes: u64, is_last: bool) -> Self {
        (self.started, self.earlier_bytes, self.ends_the_work) = (started, earlier_bytes, is_last);
        self
    }

    /// What watching has cost so far.
    pub fn proof(&self) -> Cost {
        self.reported.lock().proof
    }

    /// What the work itself has been billed so far.
    pub fn bytes_billed(&self) -> u64 {
        self.session.ledger().bytes_billed.saturating_sub(self.proof().bytes)
    }

    /// Call in place of [`Self::conclude`] after a batch that is not the last. Says whether it was seen to read the
    /// inputs of the evidence, and to write nothing but its table.
    pub fn vouch(self, context: &Context) -> bool {
        if context.ran_users_macros() {
            drop(self.prover.writing_anything());
            return false;
        }
        let reported = self.reported.lock();
        reported.committed.is_some() && self.evidence.is_some() && reported.elsewhere.is_none()
    }

    /// Gives the materialization `rabbet_witness`, to report to.
    pub fn attach(&self, context: &Context) {
        let Some(evidence) = &self.evidence else { return };
        context.watch_settings();
        let observer = Arc::new(Observer {
            descriptor: self.prover.descriptor().clone(),
            tokens: self.prover.tokens.clone(),
            session: self.session.clone(),
            reported: self.reported.clone(),
            name: evidence.name.clone(),
            ignored_columns: evidence.ignored_columns.clone(),
            ends_the_work: self.ends_the_work,
            wants_values: evidence.before.as_ref().is_some_and(|before| !before.digests.is_empty())
                || evidence.is_rebuilt && !self.prover.tokens.bills_scans(),
            earlier: self.earlier_token.clone(),
        });
        let is_plain_upsert =
            evidence.reads.own.is_none() && predicates(self.node).is_empty() && evidence.futility(self.node).is_none();
        // Elsewhere the queries that look at the batch would be billed, or would read a view of it once more.
        let can_look = is_plain_upsert && self.prover.warehouse.uses_transactions();
        let key = key_columns(self.node, &observer.descriptor.relations).filter(|_| can_look);

        context.set("rabbet_witness", observer.for_jinja(key.unwrap_or_default(), context));
    }

    /// Call once the build has succeeded or the test has passed, with the context that it ran in.
    pub fn conclude(mut self, context: &Context) -> Conclusion {
        let (node, ran_users_macros) = (self.node, context.ran_users_macros());
        if ran_users_macros && (self.evidence.is_some() || !is_test(node)) {
            drop(self.prover.writing_anything());
        }
        let bytes = self.earlier_bytes.saturating_add(self.bytes_billed());
        let reported = std::mem::take(&mut *self.reported.lock());
        let work = Cost { time: self.started.elapsed().saturating_sub(reported.proof.time), bytes };
        let mut conclusion = Conclusion { changed_rows: is_test(node).then_some(false), proof: reported.proof };
        let Some(evidence) = self.evidence.take().filter(|_| reported.committed.is_some() || is_test(node)) else {
            return conclusion;
        };
        let started = Instant::now();
        let stood = self.check_stood(&evidence).inspect_err(|Doubt(reason)| no_record(&node.unique_id, reason));
        conclusion.proof += Cost::since(started);
        if stood.is_ok() {
            conclusion.changed_rows = self.record(*evidence, reported, work, context).or(conclusion.changed_rows);
        }
        conclusion
    }

    /// What the work rested on must be as the evidence has it.
    fn check_stood(&self, evidence: &Evidence) -> Proof<()> {
        match &self.node.kind {
            NodeKind::Seed { root_path } if self.prover.seed_digest(self.node, root_path)? != evidence.facts.code => {
                doubt("its file changed meanwhile")
            }
            _ => self.prover.check_inputs_stood(self.node, evidence),
        }
    }

    /// Says whether the work changed the table's rows, if that is known.
    fn record(&mut self, evidence: Evidence, reported: Reported, work: Cost, context: &Context) -> Option<bool> {
        let (prover, node) = (self.prover, self.node);
        let Reported { is_idempotent, wrote_nothing, committed, hooks, has_other_hooks, .. } = reported;
        let settling = committed.as_ref().map(|after| Settling { evidence: &evidence, after, wrote_nothing });
        let changed_rows = settling.as_ref().and_then(Settling::changed_rows);
        let habit = settling.as_ref().filter(|_| prover.tokens.bills_scans()).and_then(Settling::habit);
        let kept_version = settling.as_ref().and_then(Settling::kept_version).map(str::to_owned);

        // A trigger may have changed the rows, so the build does not stand once the trigger is gone.
        let effect = committed.as_ref().and_then(|it| it.attributes.effect.as_ref());
        let taint = evidence.futility(node).cloned().or(match effect {
            Some(effect) => Some(format!("at its last build, {effect}")),
            _ if context.ran_users_macros() => {
                Some("its materialization calls macros of the project's or a package's".into())
            }
            _ => has_other_hooks.then(|| "at its last build, its hooks may have changed rows".into()),
        });
        let unsettled = match &evidence.origin {
            Some(origin) => origin.unsettled.clone(),
            None => evidence.unsettled(node, changed_rows, is_idempotent).map(str::to_owned),
        };
        let with_digest = |setting: Setting| {
            let value = digest(&setting.value(&prover.globals, node));
            (setting, value)
        };
        let is_free = is_view(node) && prover.tokens.surveyor().is_some_and(|it| it.rules.metadata_is_free);
        let work = evidence.origin.as_ref().map_or(if is_free { Cost::default() } else { work }, |origin| origin.cost);
        let mut record = Record {
            node: node.unique_id.clone(),
            is_tainted: taint.is_some(),
            unsettled: taint.or(unsettled),
            facts: Facts { hooks: hooks_digest(prover.descriptor(), &hooks), ..evidence.facts },
            stored_as: prover.tokens.stored_as(evidence.inputs.versions.keys()),
            inputs: evidence.inputs.now,
            settings_read: context.settings_read().into_iter().map(with_digest).collect(),
            millis: millis(work.time),
            bytes_billed: work.bytes,
            habit,
            cloned_from: evidence.origin.map(|origin| origin.version),
            ..Record::default()
        };
        if let Some(Committed { token, attributes, mut scanned, is_by_token }) = committed {
            let storage = is_by_token.then(|| scanned.version.clone());
            scanned.version = kept_version.unwrap_or(scanned.version);
            if let Some(storage) = storage.clone().filter(|storage| *storage != scanned.version) {
                prover.tokens.note_version(storage.clone(), scanned.version.clone());
                record.stored_as.insert(storage, scanned.version.clone());
            }
            let all = attributes.columns_where(|_| true).filter(|_| is_by_token && !prover.tokens.bills_scans());
            record.own_values = all.and_then(|all| Some((all.clone(), scanned.digests.get(&all)?.clone())));
            (record.own, record.attributes) = (scanned.version.clone(), attributes.attached.clone());
            record.exact_rows = attributes.exact_rows;
            prover.note_clone(&evidence.name, &record.own, record.cloned_from.as_deref());
            let rows = (!is_view(node)).then(|| Dated { scanned, since: self.position.take(), storage });
            self.writing.outcome = Some((token, attributes, rows));
        }
        prover.records.add(evidence.name, record);
        changed_rows
    }
}

impl Drop for Witness<'_> {
    /// The context shares what was reported, and may outlive the build.
    fn drop(&mut self) {
        self.session.check_statements_with(None);
        self.reported.lock().elsewhere = None;
    }
}
