//! The records of earlier builds: one table in each schema, with a row for each relation.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_context::{Context, Setting};
use rabbet_contract::{Descriptor, Kind};
use rabbet_manifest::{Node, NodeKind};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::{Session, StateTable};
use serde::{Deserialize, Serialize};

use crate::Name;

const STATE_TABLE: &str = "_rabbet_builds";
/// Of the column `record`. A row of another format proves nothing, and the next build replaces it.
const FORMAT: &str = "2";
const COLUMNS: &[(&str, Kind)] = &[("relation", Kind::Text), ("format", Kind::Integer), ("record", Kind::Text)];

/// Digests of all that decides what a build gives.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Facts {
    /// The compiled SQL, or a seed's file.
    pub code: String,
    pub config: String,
    pub macros: String,
    pub adapter: String,
    pub settings: String,
    pub functions: String,
    pub inputs: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Record {
    pub node: String,
    pub facts: Facts,
    /// The token of what was built.
    pub own: String,
    pub fittings: String,
    /// Why the same build could change the table again.
    pub unsettled: Option<String>,
    /// A digest of each setting that its materialization read.
    pub settings_read: Vec<(Setting, String)>,
    /// Whether its casts are known to read no clock from these inputs.
    pub is_clock_checked: bool,
}

impl Facts {
    pub fn change_since(&self, earlier: &Self, node: &Node) -> Option<String> {
        let code = if matches!(node.kind, NodeKind::Seed { .. }) { "its file" } else { "its SQL" };
        let parts = [
            (code, &self.code, &earlier.code),
            ("its config", &self.config, &earlier.config),
            ("its macros", &self.macros, &earlier.macros),
            ("rabbet or its adapter", &self.adapter, &earlier.adapter),
            ("the warehouse's version, settings, types or default grants", &self.settings, &earlier.settings),
            ("a function that it calls", &self.functions, &earlier.functions),
        ];
        let mut changed: Vec<_> = parts.into_iter().filter(|(_, now, then)| now != then).map(|it| it.0).collect();
        let moved = self.inputs.iter().filter(|(name, token)| earlier.inputs.get(*name) != Some(token));
        changed.extend(moved.map(|(name, _)| name.as_str()));
        if changed.is_empty() && self.inputs != earlier.inputs {
            changed.push("what it reads");
        }
        (!changed.is_empty()).then(|| format!("{} changed", changed.join(", ")))
    }
}

type Stored = HashMap<String, Record>;

#[derive(Default)]
pub struct Records {
    /// By the state table's name.
    stored: Mutex<HashMap<Name, Arc<OnceLock<Stored>>>>,
    added: Mutex<BTreeMap<Name, Vec<(String, Record)>>>,
}

fn table(descriptor: &Arc<Descriptor>, name: &Name) -> StateTable {
    StateTable { relation: name.relation(descriptor), columns: COLUMNS }
}

fn read(session: &Session, table: &StateTable) -> Stored {
    let rows = session.read_state(table, &["format", "relation", "record"]).unwrap_or_else(|error| {
        rabbet_report::debug("Note", &format!("{} cannot be read: {}", table.relation.render(), error.message));
        Vec::new()
    });
    let parse = |row: Vec<Option<String>>| match &row[..] {
        [Some(format), Some(relation), Some(record)] if format == FORMAT => {
            Some((relation.clone(), serde_json::from_str(record).ok()?))
        }
        _ => None,
    };
    rows.into_iter().filter_map(parse).collect()
}

impl Records {
    pub fn find(&self, session: &Session, descriptor: &Arc<Descriptor>, name: &Name) -> Option<Record> {
        let place = name.sibling(STATE_TABLE);
        let cell = self.stored.lock().entry(place.clone()).or_default().clone();
        cell.get_or_init(|| read(session, &table(descriptor, &place))).get(&name.identifier).cloned()
    }

    pub fn add(&self, name: Name, record: Record) {
        self.added.lock().entry(name.sibling(STATE_TABLE)).or_default().push((name.identifier, record));
    }

    /// Each schema is written in a transaction of its own, so that one which fails does not lose the others.
    pub fn save(&self, session: &Session, context: &Context) -> Result<()> {
        let write = |(place, records): (Name, Vec<(String, Record)>)| {
            let table = table(&context.globals().target().descriptor, &place);
            let keys: Vec<_> = records.iter().map(|(relation, _)| relation.as_str()).collect();
            let cells = |(relation, record): &(String, Record)| {
                vec![Some(relation.clone()), Some(FORMAT.into()), serde_json::to_string(record).ok()]
            };
            session.begin_node("master", None);
            session.create_state(context, &table)?;
            session.delete_state(context, &table, &keys)?;
            session.insert_state(&table, &records.iter().map(cells).collect::<Vec<_>>())?;
            session.commit()
        };
        let added = std::mem::take(&mut *self.added.lock());
        let errors: Vec<_> = added.into_iter().filter_map(|schema| write(schema).err()).collect();
        session.end_node();
        Diagnostic::all(errors)
    }
}
