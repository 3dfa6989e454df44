//! The records of earlier builds: in each schema, one for each relation and each test. They are the rows of a table,
//! unless reading one is billed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rabbet_context::{Context, Setting};
use rabbet_contract::{Descriptor, Kind};
use rabbet_manifest::{Node, NodeKind};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::{Session, StateTable};
use serde::{Deserialize, Serialize};

use crate::inputs::{Input, Inputs};
use crate::pages::Pages;
use crate::scan::ColumnSet;
use crate::settling::Habit;
use crate::survey::Surveyor;
use crate::{Cost, Name};

pub const STATE_TABLE: &str = "_rabbet_builds";
/// Of the column `record`. A row of another format proves nothing, and the next build replaces it.
pub const FORMAT: u32 = 3;
const COLUMNS: &[(&str, Kind)] = &[("relation", Kind::Text), ("format", Kind::Integer), ("record", Kind::Text)];

/// Digests of all that decides what a build gives.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Facts {
    /// What the compiled SQL means, or a seed's file.
    pub code: String,
    pub config: String,
    /// The part of the config that a clone takes from its origin.
    #[serde(default)]
    pub shape: String,
    pub macros: String,
    /// As they were rendered.
    pub hooks: String,
    pub adapter: String,
    pub settings: String,
    pub functions: String,
    /// The session's, if the SQL reads it.
    pub date: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Record {
    pub node: String,
    pub facts: Facts,
    pub inputs: BTreeMap<String, Input>,
    /// The version of the table that was built, or a digest of the view. Empty for a test.
    pub own: String,
    /// A digest of its grants, indexes, constraints and comments.
    pub attributes: String,
    /// Why the same build could change the table again.
    pub unsettled: Option<String>,
    /// A digest of each setting that its materialization read.
    pub settings_read: Vec<(Setting, String)>,
    /// Whether its casts are known to read no clock from these inputs.
    pub is_clock_checked: bool,
    /// How long the work took, without the proof.
    pub millis: u64,
    /// Storage digests of its table and its inputs, each with the version that a scan then found.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stored_as: BTreeMap<String, String>,
    /// Whether `unsettled` says more than that the table's own rows feed its next run.
    #[serde(default)]
    pub is_tainted: bool,
    #[serde(default)]
    pub bytes_billed: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact_rows: Option<u64>,
    /// A digest of all its columns, for when upkeep has moved its token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_values: Option<(ColumnSet, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub habit: Option<Habit>,
    /// The version of the table that it is a clone of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cloned_from: Option<String>,
}

impl Record {
    pub fn cost(&self) -> Cost {
        Cost { time: Duration::from_millis(self.millis), bytes: self.bytes_billed }
    }

    pub fn change_to(&self, now: &Facts, inputs: &Inputs, node: &Node) -> Option<String> {
        let (code, earlier) =
            (if matches!(node.kind, NodeKind::Seed { .. }) { "its file" } else { "its SQL" }, &self.facts);
        let parts = [
            (code, now.code != earlier.code),
            ("its config", now.config != earlier.config),
            ("its macros", now.macros != earlier.macros),
            ("its hooks", now.hooks != earlier.hooks && now.config == earlier.config),
            ("rabbet or its adapter", now.adapter != earlier.adapter),
            ("the warehouse's version, settings, types or default grants", now.settings != earlier.settings),
            ("a function that it calls", now.functions != earlier.functions),
            ("the date", now.date != earlier.date),
        ];
        let mut changed: Vec<_> = parts.into_iter().filter(|(_, differs)| *differs).map(|(part, _)| part).collect();
        changed.extend(inputs.changed.iter().map(String::as_str));
        if changed.is_empty() && inputs.now.len() != self.inputs.len() {
            changed.push("what it reads");
        }
        (!changed.is_empty()).then(|| format!("{} changed", changed.join(", ")))
    }
}

/// A row of the state table.
#[derive(Deserialize, Serialize)]
struct BuildRow {
    format: Option<u32>,
    relation: String,
    /// A [`Record`], as JSON.
    record: Option<String>,
}

/// By the name that each is kept under: a relation's, or a test's id in the schema that holds its record.
pub type Stored = HashMap<Name, Record>;

/// Those that this run has made, by the state table's name.
#[derive(Default)]
pub struct Records {
    added: Mutex<BTreeMap<Name, Vec<(String, Record)>>>,
}

fn table(descriptor: &Arc<Descriptor>, name: &Name) -> StateTable {
    StateTable { relation: name.relation(descriptor), columns: COLUMNS }
}

/// The records in the schema of this name.
pub fn read(session: &Session, descriptor: &Arc<Descriptor>, surveyor: Option<&Surveyor>, beside: &Name) -> Stored {
    if let Some(pages) = Pages::read(session, surveyor, beside) {
        return pages.records.into_iter().map(|(key, record)| (beside.sibling(&key), record)).collect();
    }
    let table = table(descriptor, &beside.sibling(STATE_TABLE));
    // With no transaction to fail, a table that is absent need not cost a query of its own.
    let rows = if surveyor.is_some() { session.select_state(&table) } else { session.read_state::<BuildRow>(&table) };
    let rows = rows.unwrap_or_else(|error| {
        rabbet_report::debug(format!("{} cannot be read: {}", table.relation.render(), error.message));
        Vec::new()
    });
    let parse = |row: BuildRow| {
        let record = row.record.filter(|_| row.format == Some(FORMAT))?;
        Some((beside.sibling(&row.relation), serde_json::from_str(&record).ok()?))
    };
    rows.into_iter().filter_map(parse).collect()
}

impl Records {
    pub fn add(&self, name: Name, record: Record) {
        self.added.lock().entry(name.sibling(STATE_TABLE)).or_default().push((name.identifier, record));
    }

    /// Each schema is written in a transaction of its own, so that one which fails does not lose the others.
    pub fn save(&self, session: &Session, surveyor: Option<&Surveyor>, context: &Context) -> Result<()> {
        let write = |(place, records): (Name, Vec<(String, Record)>)| {
            session.begin_node("master", None);
            // Read again, since another run may have added to them.
            if let Some(pages) = Pages::read(session, surveyor, &place) {
                return pages.write_with(records, session, context);
            }
            let table = table(&context.globals().target().descriptor, &place);
            let keys: Vec<_> = records.iter().map(|(relation, _)| relation.as_str()).collect();
            let row = |(relation, record): &(String, Record)| BuildRow {
                format: Some(FORMAT),
                relation: relation.clone(),
                record: serde_json::to_string(record).ok(),
            };
            session.create_state(context, &table)?;
            session.delete_state(context, &table, &keys)?;
            session.insert_state(&table, &records.iter().map(row).collect::<Vec<_>>())?;
            session.commit()
        };
        let added = std::mem::take(&mut *self.added.lock());
        let errors: Vec<_> = added.into_iter().filter_map(|schema| write(schema).err()).collect();
        session.end_node();
        Diagnostic::all(errors)
    }
}
