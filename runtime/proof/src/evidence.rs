//! Gathers what a node's work rests on, and compares it with the record of the node's last success.

use std::collections::BTreeSet;
use std::sync::Arc;

use rabbet_contract::Token;
use rabbet_manifest::{Node, NodeKind};
use rabbet_sql::{Wanted, meaning};
use rabbet_warehouse::{Execute, Session};

use crate::catalog::TableAttributes;
use crate::decision::{Decision, Prepared, Skip, Work};
use crate::definition::{audit_columns, is_incremental, is_test, is_view, keeps_its_rows, queries};
use crate::doubt::{Doubt, Proof, doubt, unprovable};
use crate::hooks::Hooks;
use crate::inputs::Inputs;
use crate::record::{Facts, Record};
use crate::scan::{ColumnSet, Scanned};
use crate::settling::Earlier;
use crate::trace::{Reads, Trace, includes};
use crate::{Name, Origin, Prover, digest};

const ABSENT: &str = "it does not exist";

/// What was found before the build.
#[derive(Clone)]
pub(crate) struct Evidence {
    /// What its record is kept under.
    pub name: Name,
    pub facts: Facts,
    pub reads: Reads,
    pub inputs: Inputs,
    /// The columns of its table that neither need be fresh nor feed its next run.
    pub ignored_columns: BTreeSet<String>,
    /// Its table, if that may tell whether the build changed anything.
    pub before: Option<Scanned>,
    /// Whether the build starts from nothing, whatever the table holds.
    pub is_rebuilt: bool,
    pub attributes_before: Arc<TableAttributes>,
    pub earlier: Earlier,
    /// The SQL that `facts.code` is of. None for a seed.
    pub sql: Option<String>,
    /// Set if the work is a clone.
    pub origin: Option<Origin>,
}

/// How far a node's own table is read before its work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Values,
    /// Its values if it is small and no scan is billed, or else its version if that needs no scan.
    WhatIsCheap,
}

impl Evidence {
    pub fn ignores(&self, column: &str) -> bool {
        self.ignored_columns.contains(column)
    }

    /// Whether its record would say that it read certain rows.
    pub fn rests_on_rows(&self, node: &Node) -> bool {
        !self.reads.inputs.is_empty() && !is_view(node) && self.futility(node).is_none() && self.origin.is_none()
    }

    pub fn futility(&self, node: &Node) -> Option<&String> {
        self.inputs.futility(node, &self.reads)
    }

    fn depends_on_own_rows(&self, node: &Node) -> bool {
        keeps_its_rows(node) || self.reads.own.is_some()
    }
}

/// The columns whose values say whether a table's rows are the same.
pub(crate) fn compared_columns(attributes: &TableAttributes, ignored: &BTreeSet<String>) -> Option<ColumnSet> {
    attributes.columns_where(|name| !ignored.contains(name))
}

impl Prover {
    pub(crate) fn compare(
        &self,
        session: &Session,
        node: &Node,
        prepared: &Prepared,
        Hooks { digest: hooks_digest, to_run_on_skip: hooks }: Hooks,
    ) -> Proof<Decision> {
        let name = self.record_name(node)?;
        if self.warehouse.builds_atomically() {
            self.read_ahead(session, &name);
        }
        self.tokens.settings(session)?;
        if !self.warehouse.can_witness() {
            return doubt("without transactions, nothing ties a table to the build that made it");
        }
        let record = self.stored(session).get(&name);
        let mut evidence = Box::new(self.gather(session, node, name, prepared, hooks_digest, record)?);
        let reason = match (self.objection(session, node, &mut evidence, record)?, record) {
            (Some(reason), _) => reason,
            (None, None) if is_test(node) => "no earlier pass is on record".into(),
            (None, None) => match self.tokens.token(session, &evidence.name)? {
                Token::Absent => ABSENT.into(),
                Token::Unknown { reason } if self.tokens.surveyor().is_some() => {
                    return unprovable(&evidence.name, &reason);
                }
                _ => "no earlier build is on record".into(),
            },
            (None, Some(record)) => {
                if let Some(awaited) = evidence.reads.inputs.keys().find(|input| self.is_pending(input)) {
                    return Ok(Decision::Awaits(awaited.clone()));
                }
                match self.renew(session, node, &evidence, record) {
                    Ok(()) => return Ok(Decision::Skip(Skip { hooks, last_cost: record.cost(), evidence })),
                    Err(Doubt(reason)) => reason,
                }
            }
        };
        if let Some(decision) = self.reuse(session, node, &evidence)? {
            return Ok(decision);
        }
        // A large table is not scanned for this while its inputs are changing, since the build will change it too.
        if evidence.before.is_none() && evidence.depends_on_own_rows(node) && evidence.futility(node).is_none() {
            let is_quiet = !self.tokens.bills_scans() && (record.is_none() || evidence.inputs.changed.is_empty());
            self.read_before(session, node, &mut evidence, if is_quiet { Depth::Values } else { Depth::WhatIsCheap })?;
        }
        let is_volatile = evidence.reads.volatile.is_some() && !is_view(node);
        Ok(Decision::Run(Work {
            always_runs: evidence.futility(node).is_some(),
            remedy: (is_volatile && node.as_model().is_some())
                .then_some("if that only fills a column that need not be fresh, list the column under `audit_columns`"),
            last_cost: record.map(Record::cost),
            bytes_on_proof: session.ledger().bytes_billed,
            ..Work::new(reason, self.scope(session, node, &evidence.name)?, Some(evidence))
        }))
    }

    /// Notes the node's relation as it is before the work, if it has one.
    pub(crate) fn read_before(&self, session: &Session, node: &Node, now: &mut Evidence, depth: Depth) -> Proof<()> {
        let (name, tokens) = (&now.name, &self.tokens);
        now.before = match if is_test(node) { Token::Absent } else { tokens.token(session, name)? } {
            Token::Absent => None,
            Token::View { definition } => {
                now.attributes_before = tokens.attributes(session, name)?;
                Some(tokens.of_view(&definition))
            }
            token => {
                let attributes = tokens.attributes(session, name)?;
                now.attributes_before = attributes.clone();
                let is_deep = depth == Depth::Values || attributes.is_small() && !tokens.bills_scans();
                let columns = compared_columns(&attributes, &now.ignored_columns).filter(|_| is_deep);
                let scan = || tokens.scanned(session, name, &Vec::from_iter(&columns));
                (is_deep || matches!(token, Token::Rows { .. })).then(scan).transpose()?
            }
        };
        Ok(())
    }

    /// For a node that is about to be skipped: makes sure that its casts read no clock, and keeps what was learnt of its
    /// inputs, so that the next run need not scan them for it again.
    fn renew(&self, session: &Session, node: &Node, now: &Evidence, record: &Record) -> Proof<()> {
        let mut stored_as = self.tokens.stored_as(now.inputs.versions.keys().chain([&now.name]));
        stored_as.extend(record.stored_as.clone().into_iter().filter(|_| is_view(node)));
        let upkept = self.tokens.remembered(&now.name).filter(|own| own.scanned.version != record.own);
        stored_as.extend(upkept.and_then(|own| Some((own.storage?, record.own.clone()))));
        let is_new = |storage: &String| self.tokens.demand.get().and_then(|it| it.stored_as(storage)).is_none();
        let has_moved = stored_as.keys().any(is_new)
            || now.inputs.now.iter().any(|(label, it)| record.inputs.get(label).is_none_or(|then| it.adds_to(then)));
        if self.check_casts(session, node, now, record)? || has_moved {
            let renewed =
                Record { is_clock_checked: true, inputs: now.inputs.now.clone(), stored_as, ..record.clone() };
            self.records.add(now.name.clone(), renewed);
        }
        Ok(())
    }

    fn gather(
        &self,
        session: &Session,
        node: &Node,
        name: Name,
        prepared: &Prepared,
        hooks: String,
        record: Option<&Record>,
    ) -> Proof<Evidence> {
        let (descriptor, settings) = (self.descriptor(), self.tokens.settings(session)?);
        let mut trace = Trace { prover: self, session, settings: &settings, own: &name, reads: Reads::default() };
        let mut ignored_columns = audit_columns(node, descriptor);
        let (code, sql) = match &node.kind {
            NodeKind::Seed { root_path } => (self.seed_digest(node, root_path)?, None),
            _ => {
                let sql = prepared.compiled.and_then(|it| it.compiled_code.as_deref()).unwrap_or_default();
                let unstamped = (!ignored_columns.is_empty()).then(|| self.without_stamps(sql)).flatten();
                let sql = unstamped.as_deref().unwrap_or(sql);
                let queries = queries(node, sql, &descriptor.relations);
                let follow_all = |trace: &mut Trace, ignored: &BTreeSet<String>| {
                    let wanted = std::iter::once(Wanted::Except(ignored.clone())).chain(std::iter::repeat(Wanted::All));
                    queries
                        .iter()
                        .zip(wanted)
                        .try_for_each(|((subject, sql), wanted)| trace.follow(node, subject, sql, &wanted))
                };
                follow_all(&mut trace, &ignored_columns)?;
                // A column that the next run reads back can change that run's rows.
                if trace.reads.own.as_ref().is_some_and(|own| ignored_columns.iter().any(|name| includes(own, name))) {
                    ignored_columns.clear();
                    follow_all(&mut trace, &ignored_columns)?;
                }
                (digest(&meaning(sql, &descriptor.syntax)), Some(sql.to_owned()))
            }
        };
        let reads = trace.reads;
        let facts = Facts {
            code,
            config: self.config_digest(node),
            shape: self.shape_digest(node),
            macros: self.macros_digest(node, prepared.compiled),
            hooks,
            adapter: self.tokens.adapter.clone(),
            settings: settings.digest.clone(),
            functions: digest(&reads.functions),
            date: (reads.reads_date && !is_view(node)).then(|| self.date(session)).transpose()?,
        };
        let is_table = || Proof::Ok(!matches!(self.tokens.token(session, &name)?, Token::Absent | Token::View { .. }));
        let is_refreshed = is_incremental(node) && node.config.full_refresh.unwrap_or(self.full_refresh);
        let is_rebuilt = !keeps_its_rows(node) || is_refreshed || !is_table()?;
        let inputs = self.inputs(session, node, &reads, record)?;
        let earlier = record.map(|record| Earlier::of(record, &facts.code)).unwrap_or_default();
        let (before, attributes_before, origin) = Default::default();
        Ok(Evidence {
            name,
            facts,
            reads,
            inputs,
            ignored_columns,
            before,
            is_rebuilt,
            attributes_before,
            earlier,
            sql,
            origin,
        })
    }

    /// It is read for each node, since a run can pass midnight.
    fn date(&self, session: &Session) -> Proof<String> {
        let fetch = Execute { fetch: true, ..Execute::default() };
        let (_, table) = session.execute(&self.descriptor().proof.date_query, fetch)?;
        let cell = table.rows().first().and_then(|row| row.first());
        cell.map(ToString::to_string).ok_or_else(|| Doubt("the warehouse's date cannot be read".into()))
    }

    /// The first thing that is not as the record has it, if there is a record. The cheapest questions come first.
    fn objection(
        &self,
        session: &Session,
        node: &Node,
        now: &mut Evidence,
        record: Option<&Record>,
    ) -> Proof<Option<String>> {
        let said = |reason: &str| Ok(Some(reason.to_owned()));
        if let Some(reason) = now.futility(node) {
            return said(reason);
        }
        if self.full_refresh && node.config.full_refresh != Some(false) {
            return said("a full refresh was asked for");
        }
        let Some(record) = record else { return Ok(None) };
        if let Some(change) = record.change_to(&now.facts, &now.inputs, node) {
            return said(&change);
        }
        let moved = record.settings_read.iter().find(|(it, then)| digest(&it.value(&self.globals, node)) != *then);
        if let Some((setting, _)) = moved {
            return said(&format!("{setting} changed, which its materialization reads"));
        }
        if is_test(node) {
            return Ok(record.unsettled.clone());
        }
        let is_unsettled = record.unsettled.is_some() && now.depends_on_own_rows(node);
        if is_unsettled && !self.tokens.bills_scans() {
            self.read_before(session, node, now, Depth::Values)?;
        }
        let is_as_left = match self.tokens.token(session, &now.name)? {
            Token::Absent => return said(ABSENT),
            Token::View { definition } => self.tokens.of_view(&definition).version == record.own,
            _ => self.is_as_left(session, &now.name, record)?,
        };
        if !is_as_left {
            return said("it was changed or rebuilt since its last recorded build");
        }
        let attributes = self.tokens.attributes(session, &now.name)?;
        if record.attributes != attributes.attached {
            return said("its grants, indexes, constraints or comments changed");
        }
        let need = attributes.effect.as_ref().or(attributes.upkeep.as_ref());
        now.earlier.is_repeated = is_unsettled && !record.is_tainted && need.is_none();
        if now.earlier.is_repeated && self.tokens.bills_scans() && self.settling_pays(session, now, record) {
            now.earlier.is_scanned = true;
            self.read_before(session, node, now, Depth::Values)?;
        }
        Ok(need.or(record.unsettled.as_ref()).cloned())
    }

    /// Whether the table has the rows that the record's build left.
    pub(crate) fn is_as_left(&self, session: &Session, name: &Name, record: &Record) -> Proof<bool> {
        if self.tokens.scanned(session, name, &[])?.version == record.own {
            return Ok(true);
        }
        let Some((set, values)) = &record.own_values else { return Ok(false) };
        let has_same_columns = self.tokens.attributes(session, name)?.columns_where(|_| true).as_ref() == Some(set);
        Ok(has_same_columns && self.tokens.scanned(session, name, &[set])?.digests.get(set) == Some(values))
    }
}
