//! Watches a build from inside its transaction, and leaves a record of it.
//!
//! The inputs' tokens are checked in the snapshot that the build reads: before and after would miss a row that came
//! and went. The table's own token is read before the commit, while the lock keeps other runs out.

use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::{Context, Setting};
use rabbet_jinja::Value;
use rabbet_manifest::{Node, NodeKind};
use rabbet_warehouse::Session;

use crate::catalog::Fittings;
use crate::definition::{is_incremental, key_columns, predicates};
use crate::doubt::{Doubt, Proof, doubt};
use crate::prover::{Evidence, Work};
use crate::record::Record;
use crate::tokens::{Reach, Seen, Writing};
use crate::{Prover, digest};

pub struct Witness<'a> {
    prover: &'a Prover,
    node: &'a Node,
    session: Arc<Session>,
    writing: Writing,
    evidence: Option<Evidence>,
    reported: Arc<Mutex<Reported>>,
}

/// What the materialization has reported.
#[derive(Default)]
struct Reported {
    /// Whether the same batch, applied again, would only meet its own rows.
    is_idempotent: bool,
    /// The relation's token and fittings at the commit.
    committed: Option<(Seen, Fittings)>,
    /// Held from the commit on, if the build may have written other tables.
    elsewhere: Option<Writing>,
}

impl Prover {
    /// Call just before the node's materialization, which must run on this session.
    pub fn witness<'a>(&'a self, node: &'a Node, work: Work, session: &Arc<Session>) -> Witness<'a> {
        let was_provable = work.evidence.is_some();
        let evidence = work.evidence.filter(|evidence| {
            let held = self.hold_inputs(node, evidence, session);
            held.inspect_err(|Doubt(reason)| no_record(node, reason)).is_ok()
        });
        // Unwatched, nothing would tell of a trigger.
        let writing = self.tokens.writing(if was_provable && evidence.is_none() { Reach::AnyRows } else { work.reach });
        Witness { prover: self, node, session: session.clone(), writing, evidence, reported: Arc::default() }
    }

    fn hold_inputs(&self, node: &Node, evidence: &Evidence, session: &Session) -> Proof<()> {
        let (descriptor, inputs) = (self.descriptor(), &evidence.reads.inputs);
        if inputs.is_empty() || node.config.materialized == "view" {
            return Ok(());
        }
        let relations: Vec<_> = inputs.keys().map(|name| name.relation(descriptor)).collect();
        session.begin_snapshot(&evidence.name.relation(descriptor), &relations)?;

        let is_sure =
            |name, seen| descriptor.proof.single_writer && self.tokens.remembered(name).as_ref() == Some(seen);
        let unsure: Vec<_> = inputs.iter().filter(|(name, seen)| !is_sure(name, seen)).map(|(name, _)| name).collect();
        let now = Seen::read(session, descriptor, &unsure);
        let Some((moved, _)) = unsure.iter().zip(now).find(|(name, now)| now.as_ref().ok() != inputs.get(name)) else {
            return Ok(());
        };
        // A check that failed may have failed the transaction.
        session.start_afresh();
        doubt(format!("{moved} changed as it started"))
    }
}

fn no_record(node: &Node, reason: &str) {
    rabbet_report::debug("Note", &format!("The build of {} proves nothing: {reason}", node.unique_id));
}

impl Witness<'_> {
    /// Gives the materialization `rabbet_witness`, to report to.
    pub fn attach(&self, context: &Context) {
        let Some(evidence) = &self.evidence else { return };
        context.watch_settings();
        let descriptor = self.prover.descriptor().clone();
        let is_plain_upsert = !evidence.reads.reads_itself && predicates(self.node).is_empty();
        let key = key_columns(self.node, descriptor.relations.quote_character).filter(|_| is_plain_upsert);

        let reported = self.reported.clone();
        let idempotent = Value::function("idempotent", move |_| {
            reported.lock().is_idempotent = true;
            Ok(Value::none())
        });
        let (reported, session, name) = (self.reported.clone(), self.session.clone(), evidence.name.clone());
        let tokens = self.prover.tokens.clone();
        let committing = Value::function("committing", move |_| {
            // Statements that wait for the commit must fail as the node's own, and not as a doubt.
            if session.flush_in_transaction()? {
                let own = Seen::read_one(&session, &descriptor, &name).ok();
                let fittings = Fittings::read_one(&session, &descriptor, &name).ok();
                let is_contained = fittings.as_ref().is_some_and(|it| it.effect.is_none());
                let mut reported = reported.lock();
                reported.elsewhere = (!is_contained).then(|| tokens.writing(Reach::Anything));
                reported.committed = own.zip(fittings);
            }
            Ok(Value::none())
        });
        let key = Value::list(key.unwrap_or_default());
        context
            .set("rabbet_witness", Value::dict([("key", key), ("idempotent", idempotent), ("committing", committing)]));
    }

    /// Call once the build has succeeded, with the context that it ran in.
    pub fn conclude(mut self, context: &Context) {
        let ran_users_macros = context.ran_users_macros();
        if ran_users_macros {
            drop(self.prover.writing_anything());
        }
        let (is_idempotent, committed) = {
            let mut reported = self.reported.lock();
            (reported.is_idempotent, reported.committed.take())
        };
        let Some((evidence, (own, fittings))) = self.evidence.take().zip(committed) else { return };
        if let NodeKind::Seed { root_path } = &self.node.kind
            && self.prover.seed_digest(self.node, root_path).as_ref() != Ok(&evidence.facts.code)
        {
            return no_record(self.node, "its file changed meanwhile");
        }
        let is_as_before = evidence.own.as_ref() == Some(&own);
        let is_upsert = is_incremental(self.node) && self.node.config.full_refresh != Some(true);
        let unsettled = match (is_upsert, evidence.reads.reads_itself) {
            _ if ran_users_macros => Some("its materialization calls macros of the project's or a package's"),
            (true, _) if is_idempotent || is_as_before && !evidence.is_rebuilt => None,
            (true, _) => Some("its last run changed its table, and so may the next"),
            (false, true) if !is_as_before => Some("it reads its own table, which its last run changed"),
            (false, _) => None,
        };
        let with_digest = |setting: Setting| {
            let value = digest(&setting.value(&self.prover.globals, self.node));
            (setting, value)
        };
        let record = Record {
            node: self.node.unique_id.clone(),
            facts: evidence.facts,
            own: own.token().to_owned(),
            fittings: fittings.attached,
            // A trigger may have changed the rows, so the build does not stand once the trigger is gone.
            unsettled: fittings.effect.map(|it| format!("at its last build, {it}")).or(unsettled.map(str::to_owned)),
            settings_read: context.settings_read().into_iter().map(with_digest).collect(),
            is_clock_checked: false,
        };
        self.prover.records.add(evidence.name, record);
        self.writing.outcome = Some(own);
    }
}

impl Drop for Witness<'_> {
    /// The context shares what was reported, and may outlive the build.
    fn drop(&mut self) {
        self.reported.lock().elsewhere = None;
    }
}
