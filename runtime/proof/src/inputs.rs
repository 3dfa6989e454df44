//! Tells whether each relation that a node reads is as it was, by the cheapest question that can.
//!
//! First comes the table's version. If that has moved, the values of the columns that the node reads may still be the
//! same. Their digest is taken if the table is small, or the node is costly, or a build has just taken it anyway.

use std::collections::BTreeMap;
use std::sync::Arc;

use rabbet_contract::Token;
use rabbet_manifest::Node;
use rabbet_warehouse::Session;
use serde::{Deserialize, Serialize};

use crate::catalog::TableAttributes;
use crate::definition::is_view;
use crate::demand::digest_pays;
use crate::doubt::{Proof, unprovable};
use crate::record::Record;
use crate::scan::{ColumnSet, Scanned};
use crate::trace::Reads;
use crate::{Name, Prover, digest};

/// What a record says of one input.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Input {
    /// A table's version, or a digest of a definition. None if the table was not scanned.
    pub version: Option<String>,
    /// None if they are not known.
    pub columns_read: Option<ColumnSet>,
    /// A digest of the types of the columns that the SQL names, read or not. Another type could make it fail.
    named_types: String,
    /// The digest of some columns, which those that are read are among.
    pub values: Option<(ColumnSet, String)>,
    pub activity: Option<String>,
    /// Of a scan for the version alone, as far as that is known.
    pub scan_millis: u64,
}

#[derive(Clone, Default)]
pub struct Inputs {
    /// By label.
    pub now: BTreeMap<String, Input>,
    /// The labels of those that are not as the record has them.
    pub changed: Vec<String>,
    /// The tables whose rows count, with their versions.
    pub versions: BTreeMap<Name, String>,
    /// Why they were not scanned, if it would not pay.
    too_costly: Option<String>,
}

impl Inputs {
    /// Why the next run cannot be left out either, whatever this one does.
    pub fn futility<'a>(&'a self, node: &Node, reads: &'a Reads) -> Option<&'a String> {
        reads.volatile.as_ref().or(self.too_costly.as_ref()).filter(|_| !is_view(node))
    }
}

impl Input {
    fn defined_by(version: String) -> Self {
        Self { version: Some(version), ..Self::default() }
    }

    /// Whether a record that had this in place of `earlier` would spare the next run some proof.
    pub fn adds_to(&self, earlier: &Self) -> bool {
        (&self.version, &self.values, &self.activity) != (&earlier.version, &earlier.values, &earlier.activity)
    }

    fn is_as(&self, earlier: &Self, scanned: Option<&Scanned>) -> bool {
        let has_same_values = || {
            let now = |(set, _): &(ColumnSet, String)| scanned?.digests.get(set);
            (&self.columns_read, &self.named_types) == (&earlier.columns_read, &earlier.named_types)
                && earlier.values.as_ref().is_some_and(|values| now(values) == Some(&values.1))
        };
        self.version.is_some() && (self.version == earlier.version || has_same_values())
    }
}

impl Prover {
    pub(crate) fn inputs(
        &self,
        session: &Session,
        node: &Node,
        reads: &Reads,
        record: Option<&Record>,
    ) -> Proof<Inputs> {
        let mut inputs = Inputs::default();
        if !is_view(node) {
            inputs.too_costly = self.costly_input(session, reads)?;
        }
        let is_futile = inputs.futility(node, reads).is_some();
        for (name, read) in &reads.inputs {
            let label = self.label(name);
            let earlier = record.and_then(|record| record.inputs.get(&label));
            let attributes = || self.tokens.attributes(session, name);
            let (input, scanned) = match &read.token {
                Token::Absent => (Input::defined_by(String::new()), None),
                Token::View { definition } => {
                    (Input::defined_by(self.view_version(node, definition, &read.attributes)), None)
                }
                _ if is_view(node) && !attributes()?.columns.is_empty() => {
                    (Input::defined_by(digest(&attributes()?.columns)), None)
                }
                Token::Unknown { reason } => return unprovable(name, reason),
                _ if is_futile => {
                    (Input { scan_millis: earlier.map_or(0, |it| it.scan_millis), ..Input::default() }, None)
                }
                _ => {
                    let (input, scanned) = self.table_input(session, name, reads, earlier, record)?;
                    inputs.versions.insert(name.clone(), scanned.version.clone());
                    (input, Some(scanned))
                }
            };
            if !earlier.is_some_and(|earlier| input.is_as(earlier, scanned.as_ref())) {
                inputs.changed.push(label.clone());
            }
            inputs.now.insert(label, input);
        }
        Ok(inputs)
    }

    /// How a view is shown to this session matters only to a node that reads its rows.
    pub(crate) fn view_version(&self, reader: &Node, definition: &str, view: &Option<Arc<TableAttributes>>) -> String {
        let shown_as = view.as_ref().filter(|_| !is_view(reader)).map_or("", |it| &it.shown_as);
        digest(&(self.tokens.of_view(definition).version, shown_as))
    }

    fn costly_input(&self, session: &Session, reads: &Reads) -> Proof<Option<String>> {
        for (name, _) in reads.inputs.iter().filter(|(_, read)| matches!(read.token, Token::Scan { .. })) {
            if !self.tokens.attributes(session, name)?.is_small()
                && self.tokens.demand.get().is_some_and(|demand| !demand.scan_pays(name))
                && self.tokens.remembered(name).is_none()
            {
                return Ok(Some(format!("checking {name} would cost more than running all that reads it")));
            }
        }
        Ok(None)
    }

    fn table_input(
        &self,
        session: &Session,
        name: &Name,
        reads: &Reads,
        earlier: Option<&Input>,
        record: Option<&Record>,
    ) -> Proof<(Input, Scanned)> {
        if self.tokens.bills_scans() {
            let scanned = self.tokens.scanned(session, name, &[])?;
            return Ok((Input::defined_by(scanned.version.clone()), scanned));
        }
        let attributes = self.tokens.attributes(session, name)?;
        let columns_read = attributes.columns_where(|column| reads.reads_column(name, column));
        let earlier_values = earlier.and_then(|it| it.values.as_ref());
        let sets: Vec<_> = columns_read.iter().chain(earlier_values.map(|(set, _)| set)).collect();
        let is_first = earlier.is_none() && attributes.is_small();
        let mut scanned = self.tokens.scanned(session, name, if is_first { &sets } else { &[] })?;
        if earlier.is_some_and(|it| it.version.as_ref() == Some(&scanned.version)) {
            scanned.digests.extend(earlier_values.cloned());
        }
        let scan_millis = match earlier.map(|it| it.scan_millis).filter(|millis| *millis > 0) {
            Some(earlier) if scanned.millis == 0 => earlier,
            Some(earlier) if !scanned.digests.is_empty() => earlier.min(scanned.millis),
            _ => scanned.millis,
        };
        let pays = earlier.zip(record).is_some_and(|(earlier, record)| digest_pays(earlier.scan_millis, record.millis));
        if (attributes.is_small() || pays) && !sets.iter().all(|set| scanned.digests.contains_key(*set)) {
            scanned = self.tokens.scanned(session, name, &sets)?;
        }
        let covers = |set: &ColumnSet| columns_read.as_ref().is_some_and(|read| read.iter().all(|it| set.contains(it)));
        let values = scanned.digests.iter().filter(|(set, _)| covers(set)).min_by_key(|(set, _)| set.len());
        let named: Vec<_> = attributes.columns.iter().filter(|column| reads.may_name(&column.name)).collect();
        let input = Input {
            version: Some(scanned.version.clone()),
            values: values.map(|(set, digest)| (set.clone(), digest.clone())),
            named_types: digest(&named),
            activity: attributes.activity.clone(),
            scan_millis,
            columns_read,
        };
        Ok((input, scanned))
    }
}
