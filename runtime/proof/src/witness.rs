//! Watches a node's work from inside its transaction, and leaves a record of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rabbet_context::{Context, Setting};
use rabbet_contract::Token;
use rabbet_manifest::{Node, NodeKind};
use rabbet_warehouse::Session;

use crate::commits::Position;
use crate::decision::Work;
use crate::definition::{is_incremental, is_test, is_view, keeps_its_rows, key_columns, predicates};
use crate::doubt::Doubt;
use crate::evidence::{Evidence, compared_columns};
use crate::hooks::hooks_digest;
use crate::observer::{Committed, Observer, Reported};
use crate::record::{Facts, Record};
use crate::tokens::{Dated, WriteGuard, WriteScope};
use crate::{Prover, digest, millis};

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
    /// False for any batch of a model but its last.
    ends_the_work: bool,
}

#[derive(Default)]
pub struct Conclusion {
    /// Whether the work left other rows than it found, or another view. None if that is not known.
    pub changed_rows: Option<bool>,
    /// The part of the work's time that went to watching it.
    pub proof_time: Duration,
}

impl Prover {
    /// Call just before the node's materialization, which must run on this session.
    pub fn witness<'a>(&'a self, node: &'a Node, work: Work, session: &Arc<Session>) -> Witness<'a> {
        let (was_provable, started) = (work.evidence.is_some(), Instant::now());
        let mut position = None;
        let evidence = work.evidence.filter(|evidence| {
            let held = self.hold_inputs(node, evidence, session).map(|held| position = held);
            held.inspect_err(|Doubt(reason)| no_record(node, reason)).is_ok()
        });
        // Unwatched, nothing would tell of a trigger, or of what a hook does.
        let is_unwatched = was_provable && evidence.is_none() && !is_test(node);
        let writing = self.tokens.writing(if is_unwatched { WriteScope::Anything } else { work.scope });
        let reported = Arc::new(Mutex::new(Reported { proof_time: started.elapsed(), ..Reported::default() }));
        let session = session.clone();
        Witness { prover: self, node, session, writing, evidence, reported, position, started, ends_the_work: true }
    }
}

fn no_record(node: &Node, reason: &str) {
    rabbet_report::debug(format!("The build of {} proves nothing: {reason}", node.unique_id));
}

impl Witness<'_> {
    /// Makes it the witness of one batch, of work that began at `started`.
    pub fn of_batch(mut self, started: Instant, is_last: bool) -> Self {
        (self.started, self.ends_the_work) = (started, is_last);
        self
    }

    /// The time that watching has taken so far.
    pub fn proof_time(&self) -> Duration {
        self.reported.lock().proof_time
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
        });
        let is_plain_upsert =
            evidence.reads.own.is_none() && predicates(self.node).is_empty() && evidence.futility(self.node).is_none();
        let key = key_columns(self.node, &observer.descriptor.relations).filter(|_| is_plain_upsert);

        context.set("rabbet_witness", observer.for_jinja(key.unwrap_or_default(), context));
    }

    /// Call once the build has succeeded or the test has passed, with the context that it ran in.
    pub fn conclude(mut self, context: &Context) -> Conclusion {
        let (node, ran_users_macros) = (self.node, context.ran_users_macros());
        if ran_users_macros && (self.evidence.is_some() || !is_test(node)) {
            drop(self.prover.writing_anything());
        }
        let reported = std::mem::take(&mut *self.reported.lock());
        let Reported { is_idempotent, committed, hooks, has_other_hooks, proof_time, .. } = reported;
        let mut conclusion = Conclusion { changed_rows: is_test(node).then_some(false), proof_time };
        let Some(evidence) = self.evidence.take().filter(|_| committed.is_some() || is_test(node)) else {
            return conclusion;
        };
        if let NodeKind::Seed { root_path } = &node.kind
            && self.prover.seed_digest(node, root_path).as_ref() != Ok(&evidence.facts.code)
        {
            no_record(node, "its file changed meanwhile");
            return conclusion;
        }
        if let Some(after) = &committed {
            conclusion.changed_rows = changed_rows(&evidence, after);
        }

        let is_as_before = conclusion.changed_rows == Some(false);
        let is_upsert = keeps_its_rows(node) && !(is_incremental(node) && node.config.full_refresh == Some(true));
        let unsettled = match (is_upsert, evidence.reads.own.is_some()) {
            _ if ran_users_macros => Some("its materialization calls macros of the project's or a package's"),
            _ if has_other_hooks => Some("at its last build, its hooks may have changed rows"),
            (true, _) if is_idempotent || is_as_before && !evidence.is_rebuilt => None,
            (true, _) => Some("its last run changed its table, and so may the next"),
            (false, true) if !is_as_before => Some("it reads its own table, which its last run changed"),
            (false, _) => None,
        };
        // A trigger may have changed the rows, so the build does not stand once the trigger is gone.
        let effect =
            committed.as_ref().and_then(|it| Some(format!("at its last build, {}", it.attributes.effect.as_ref()?)));
        let with_digest = |setting: Setting| {
            let value = digest(&setting.value(&self.prover.globals, node));
            (setting, value)
        };
        let record = Record {
            node: node.unique_id.clone(),
            unsettled: evidence.futility(node).cloned().or(effect).or(unsettled.map(str::to_owned)),
            facts: Facts { hooks: hooks_digest(self.prover.descriptor(), &hooks), ..evidence.facts },
            stored_as: self.prover.tokens.stored_as(evidence.inputs.versions.keys()),
            inputs: evidence.inputs.now,
            own: committed.as_ref().map(|it| it.scanned.version.clone()).unwrap_or_default(),
            attributes: committed.as_ref().map(|it| it.attributes.attached.clone()).unwrap_or_default(),
            settings_read: context.settings_read().into_iter().map(with_digest).collect(),
            is_clock_checked: false,
            millis: millis(self.started.elapsed().saturating_sub(proof_time)),
        };
        self.prover.records.add(evidence.name, record);
        if let Some(Committed { token, attributes, scanned }) = committed {
            let rows = (!is_view(node)).then(|| Dated { scanned, since: self.position.take(), storage: None });
            self.writing.outcome = Some((token, attributes, rows));
        }
        conclusion
    }
}

fn changed_rows(evidence: &Evidence, after: &Committed) -> Option<bool> {
    let before = evidence.before.as_ref()?;
    if before.version == after.scanned.version {
        return Some(false);
    }
    if matches!(after.token, Token::View { .. }) {
        return Some(true);
    }
    let columns = compared_columns(&after.attributes, &evidence.ignored_columns)?;
    Some(before.digests.get(&columns) != Some(after.scanned.digests.get(&columns)?))
}

impl Drop for Witness<'_> {
    /// The context shares what was reported, and may outlive the build.
    fn drop(&mut self) {
        self.session.check_statements_with(None);
        self.reported.lock().elsewhere = None;
    }
}
