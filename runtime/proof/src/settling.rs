//! Tells whether a run changed the rows of its table, by the cheapest sign that can. One that changed none is *settled*:
//! the same run again would change none either.

use rabbet_contract::{Survey, Token};
use rabbet_manifest::Node;
use rabbet_warehouse::Session;
use serde::{Deserialize, Serialize};

use crate::Prover;
use crate::definition::{is_incremental, keeps_its_rows};
use crate::evidence::{Evidence, compared_columns};
use crate::observer::Committed;
use crate::record::Record;

/// A table up to this size is scanned to settle it. A larger one is if that is billed no more than two of its runs.
const SMALL_BYTES: u64 = 1 << 30;

/// What a model was seen to do in a run on unchanged inputs, where a scan is billed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Habit {
    /// It writes rows and adds none, as with a look-back window. Only a scan can show that they are the same rows.
    Rewrites,
    /// A scan has not shown that.
    Changes,
}

/// What the last record says that bears on this.
#[derive(Clone, Copy, Default)]
pub struct Earlier {
    pub exact_rows: Option<u64>,
    pub habit: Option<Habit>,
    /// Whether this run has that one's code and inputs, and finds the table as that one left it.
    pub is_repeated: bool,
    /// Whether this run has paid for a scan to settle it.
    pub is_scanned: bool,
}

impl Earlier {
    pub fn of(record: &Record, code: &str) -> Self {
        let habit = record.habit.filter(|habit| *habit == Habit::Rewrites || record.facts.code == code);
        Self { exact_rows: record.exact_rows, habit, ..Self::default() }
    }
}

impl Prover {
    /// Whether to pay for a scan before and after a repeated run, which may spare all those after it.
    pub(crate) fn settling_pays(&self, session: &Session, now: &Evidence, record: &Record) -> bool {
        let is_counted = now.reads.own.is_none() && record.exact_rows.is_some();
        let Some(surveyor) =
            self.tokens.surveyor().filter(|_| now.earlier.habit == Some(Habit::Rewrites) && !is_counted)
        else {
            return false;
        };
        let found = surveyor.survey_one(session, &now.name, Survey { wants_bytes: true, ..Survey::default() });
        found.ok().and_then(|(_, table)| table.bytes).is_some_and(|bytes| bytes <= SMALL_BYTES.max(record.bytes_billed))
    }
}

impl Evidence {
    /// Why the table's own rows may make the next run differ from this one.
    pub fn unsettled(&self, node: &Node, changed_rows: Option<bool>, is_idempotent: bool) -> Option<&'static str> {
        let is_as_before = changed_rows == Some(false);
        let is_upsert = keeps_its_rows(node) && !(is_incremental(node) && node.config.full_refresh == Some(true));
        match (is_upsert, self.reads.own.is_some()) {
            (true, _) if is_idempotent || is_as_before && !self.is_rebuilt => None,
            (true, _) => Some("its last run changed its table, and so may the next"),
            (false, true) if !is_as_before => Some("it reads its own table, which its last run changed"),
            (false, _) => None,
        }
    }
}

pub struct Settling<'a> {
    pub evidence: &'a Evidence,
    pub after: &'a Committed,
    /// Whether the warehouse counted no row written.
    pub wrote_nothing: bool,
}

impl Settling<'_> {
    /// None if that is not known. Audit columns do not count.
    pub fn changed_rows(&self) -> Option<bool> {
        let before = self.evidence.before.as_ref()?;
        if before.version == self.after.scanned.version || self.is_untouched() {
            return Some(false);
        }
        if matches!(self.after.token, Token::View { .. }) {
            let meaning = &self.after.attributes.view_meaning;
            return Some(meaning.is_none() || *meaning != self.evidence.attributes_before.view_meaning);
        }
        // The batch is the last run's again. Having added no row, it has only met its own.
        let is_same_batch = self.evidence.earlier.is_repeated && self.evidence.reads.own.is_none();
        self.digests_differ().or((is_same_batch && self.has_as_many_rows() == Some(true)).then_some(false))
    }

    /// The version that the table had, if it has all the same values under another token.
    pub fn kept_version(&self) -> Option<&str> {
        let has_audit_column = || self.after.attributes.columns.iter().any(|it| self.evidence.ignores(&it.name));
        let is_same = self.changed_rows() == Some(false) && (self.is_untouched() || !has_audit_column());
        let before = self.evidence.before.as_ref().filter(|_| is_same && self.after.is_by_token)?;
        Some(&before.version)
    }

    pub fn habit(&self) -> Option<Habit> {
        let Evidence { earlier, inputs, is_rebuilt, .. } = self.evidence;
        let may_rewrite = !is_rebuilt && inputs.changed.is_empty() && self.has_as_many_rows() != Some(false);
        match self.changed_rows() {
            Some(true) | None if earlier.is_scanned => Some(Habit::Changes),
            None if may_rewrite => earlier.habit.or(Some(Habit::Rewrites)),
            _ => earlier.habit,
        }
    }

    fn is_untouched(&self) -> bool {
        let columns = &self.after.attributes.columns;
        self.wrote_nothing
            && self.has_as_many_rows() != Some(false)
            && !columns.is_empty()
            && *columns == self.evidence.attributes_before.columns
    }

    fn has_as_many_rows(&self) -> Option<bool> {
        Some(self.evidence.earlier.exact_rows? == self.after.attributes.exact_rows?)
    }

    fn digests_differ(&self) -> Option<bool> {
        let before = self.evidence.before.as_ref().filter(|before| !before.digests.is_empty())?;
        let columns = compared_columns(&self.after.attributes, &self.evidence.ignored_columns)?;
        Some(before.digests.get(&columns) != Some(self.after.scanned.digests.get(&columns)?))
    }
}
