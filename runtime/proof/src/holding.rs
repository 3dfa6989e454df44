//! Makes sure that a node's work reads the very rows that its record will name.
//!
//! The inputs' versions are checked in the snapshot that the work reads: before and after would miss a row that came
//! and went. Where the work has no snapshot, before and after is all there is, so it also needs a sign of such a row.

use std::collections::BTreeMap;
use std::sync::Arc;

use rabbet_contract::{Survey, Token};
use rabbet_manifest::Node;
use rabbet_warehouse::Session;

use crate::catalog::TableAttributes;
use crate::commits::{Commits, Position};
use crate::doubt::{Proof, doubt};
use crate::evidence::Evidence;
use crate::tokens::Dated;
use crate::{Name, Prover};

impl Prover {
    /// Begins the work's snapshot, and makes sure that it sees the inputs as the evidence has them.
    pub(crate) fn hold_inputs(&self, node: &Node, evidence: &Evidence, session: &Session) -> Proof<Option<Position>> {
        let (descriptor, tokens) = (self.descriptor(), &self.tokens);
        if tokens.surveyor().is_some() {
            return Ok(None);
        }
        let earlier = tokens.commits.earlier_position(&self.warehouse.session());
        if !evidence.rests_on_rows(node) {
            return Ok(earlier);
        }
        let relations: Vec<_> = evidence.reads.inputs.keys().map(|name| name.relation(descriptor)).collect();
        // Taken first, so that no position is later than the snapshot.
        let since = |name: &Name| Some((name.clone(), self.as_in(evidence, name)?.since?));
        let dated = earlier.map(|_| evidence.inputs.versions.keys().filter_map(since).collect());
        session.begin_snapshot(&evidence.name.relation(descriptor), &relations)?;
        // A check that failed may have failed the transaction.
        self.check_inputs(evidence, session, dated).inspect_err(|_| session.roll_back_and_reset())
    }

    fn check_inputs(
        &self,
        evidence: &Evidence,
        session: &Session,
        dated: Option<BTreeMap<Name, Position>>,
    ) -> Proof<Option<Position>> {
        let (descriptor, tokens, versions) = (self.descriptor(), &self.tokens, &evidence.inputs.versions);
        let commits = dated.as_ref().and_then(|dated| Commits::ask(session, dated.values().cloned().collect()));
        let is_quiet = commits.as_ref().is_some_and(|row| tokens.commits.are_all_own(row));
        // Asked again, since a node of this run that wrote the table may have committed just now.
        let is_sure = |name: &Name| {
            let is_dated = dated.as_ref().is_some_and(|dated| dated.contains_key(name));
            self.as_in(evidence, name).is_some() && (descriptor.proof.single_writer || is_quiet && is_dated)
        };
        let is_table = |name: &Name| versions.contains_key(name);
        let is_unsure = |name: &&Name| if is_table(name) { !is_sure(name) } else { !descriptor.proof.single_writer };
        let unsure: Vec<_> = evidence.reads.inputs.keys().filter(is_unsure).collect();
        let relations: Vec<_> = unsure.iter().map(|name| name.relation(descriptor)).collect();
        for (name, token) in unsure.into_iter().zip(session.unscanned_tokens(&relations)?) {
            let is_same = match versions.get(name) {
                None => evidence.reads.inputs.get(name).is_some_and(|read| read.token == token),
                Some(version) => {
                    let attributes = TableAttributes::read_one(session, descriptor, name)?;
                    tokens.scan_of(name, token, attributes).run(session, descriptor)?.version == *version
                }
            };
            if !is_same {
                return doubt(format!("{name} changed as it started"));
            }
        }
        let Some(position) = commits.map(|row| row.position) else { return Ok(None) };
        versions.iter().for_each(|(name, version)| tokens.confirm(name, version, &position));
        tokens.commits.reached(position.clone());
        Ok(Some(position))
    }

    /// After work that had no snapshot. It is needless where a token never returns, and is all that a record holds: a
    /// write since the token was read then only keeps the record from matching.
    pub(crate) fn check_inputs_stood(&self, node: &Node, evidence: &Evidence) -> Proof<()> {
        let (tokens, reads) = (&self.tokens, &evidence.reads);
        let Some(surveyor) = tokens.surveyor().filter(|it| !it.rules.bills_scans && evidence.rests_on_rows(node))
        else {
            return Ok(());
        };
        self.aside(node, |session| {
            let found = surveyor.survey(session, &Vec::from_iter(reads.inputs.keys().cloned()), Survey::default())?;
            for ((name, read), (token, now)) in reads.inputs.iter().zip(found) {
                let is_idle = |then: &Arc<TableAttributes>| {
                    let has_same_stamp = then.stamp.is_none() || then.stamp == now.stamp;
                    (&then.activity, &then.shown_as) == (&now.activity, &now.shown_as) && has_same_stamp
                };
                let mut stood = read.token == token && read.attributes.as_ref().is_some_and(is_idle);
                if stood && matches!(token, Token::Scan { .. }) {
                    let version = tokens.version_now(session, &tokens.scan_of(name, token, now))?;
                    stood = evidence.inputs.versions.get(name) == Some(&version);
                }
                if !stood {
                    return doubt(format!("{name} changed while it ran"));
                }
            }
            Ok(())
        })
    }

    /// The table's scan, if the run still remembers it as the evidence has it.
    fn as_in(&self, evidence: &Evidence, name: &Name) -> Option<Dated> {
        self.tokens.remembered(name).filter(|it| evidence.inputs.versions.get(name) == Some(&it.scanned.version))
    }
}
