//! Remembers in the warehouse what a table is, for when the project no longer says so.
//!
//! An adapter can keep a mark in its own catalog, through the macros `rabbet_marks` and `rabbet_set_mark`. Any other
//! gets a table of marks in each schema that needs one.

use std::collections::HashMap;

use parking_lot::Mutex;
use rabbet_context::{Relation, RelationKind, Table};
use rabbet_contract::Kind;
use rabbet_jinja::{Args, Value};
use rabbet_report::Result;
use rabbet_warehouse::StateTable;

use crate::run::Worker;

const STATE_TABLE: &str = "_rabbet_marks";
const FORMAT: &str = "1";
const COLUMNS: &[(&str, Kind)] = &[("relation", Kind::Text), ("format", Kind::Integer), ("mark", Kind::Text)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Snapshot,
    /// An incremental model with `full_refresh: false`.
    History,
    /// A model or a seed that the project also declares as a source.
    Model,
}

impl Mark {
    const ALL: [Self; 3] = [Self::Snapshot, Self::History, Self::Model];

    fn as_str(self) -> &'static str {
        match self {
            Self::Snapshot => "snapshot",
            Self::History => "history",
            Self::Model => "model",
        }
    }
}

/// By schema, as SQL. Each is read once.
#[derive(Default)]
pub struct Marks(Mutex<HashMap<String, SchemaMarks>>);

struct SchemaMarks {
    /// By the table's stored name.
    tables: HashMap<String, Mark>,
    is_in_catalog: bool,
}

fn schema_key(relation: &Relation) -> String {
    relation.without_identifier().render()
}

fn state_table(beside: &Relation) -> StateTable {
    let mut relation = beside.clone().with_kind(RelationKind::Table);
    relation.identifier = Some(STATE_TABLE.to_owned());
    StateTable { relation, columns: COLUMNS }
}

impl Marks {
    /// After another run has been seen at work in the relation's schema.
    pub fn forget(&self, relation: &Relation) {
        self.0.lock().remove(&schema_key(relation));
    }
}

impl Worker<'_, '_> {
    pub(super) fn mark_of(&self, relation: &Relation) -> Result<Option<Mark>> {
        self.with_marks(relation, |marks, name| Ok(marks.tables.get(name).copied()))
    }

    /// It commits. One mark is written at a time, since a warehouse may fail the second of two that make the table.
    pub(super) fn set_mark(&self, relation: &Relation, mark: Option<Mark>) -> Result<()> {
        self.with_marks(relation, |marks, name| {
            let (context, held) = (self.macro_context(None), marks.tables.get(name).copied());
            if marks.is_in_catalog {
                let [held, mark] = [held, mark].map(|mark| Value::from(mark.map(Mark::as_str)));
                context.call_macro("rabbet_set_mark", Args::of([relation.clone().into(), held, mark]))?;
            } else {
                let table = state_table(relation);
                self.session.create_state(&context, &table)?;
                self.session.delete_state(&context, &table, held.map(|_| name).as_slice())?;
                if let Some(mark) = mark {
                    let row = [name, FORMAT, mark.as_str()].map(|cell| Some(cell.to_owned()));
                    self.session.insert_state(&table, &[row.into()])?;
                }
            }
            self.session.commit()?;
            marks.tables.remove(name);
            marks.tables.extend(mark.map(|mark| (name.to_owned(), mark)));
            Ok(())
        })
    }

    fn with_marks<T>(&self, relation: &Relation, work: impl FnOnce(&mut SchemaMarks, &str) -> Result<T>) -> Result<T> {
        let (mut schemas, key) = (self.run.marks.0.lock(), schema_key(relation));
        let marks = schemas.remove(&key).map_or_else(|| self.read_marks(relation), Ok)?;
        work(schemas.entry(key).or_insert(marks), &self.session.stored_name(relation))
    }

    fn read_marks(&self, relation: &Relation) -> Result<SchemaMarks> {
        let (context, table) = (self.macro_context(None), state_table(relation));
        let listed = context.call_macro("rabbet_marks", Args::of([relation.without_identifier().into()]))?.given();
        let rows: Vec<Vec<Option<String>>> = match &listed {
            Some(listed) => {
                let texts = |row: &[Value]| row.iter().map(|cell| Some(cell.to_string())).collect();
                Table::of(listed)?.rows().iter().map(|row| texts(row)).collect()
            }
            None if self.session.get_relation(&context, &table.relation)?.is_none() => Vec::new(),
            None => self.session.read_state(&table, &["relation", "mark"])?,
        };
        let parse = |row: Vec<Option<String>>| match &row[..] {
            [Some(name), Some(word)] => Some((name.clone(), Mark::ALL.into_iter().find(|it| it.as_str() == word)?)),
            _ => None,
        };
        Ok(SchemaMarks { tables: rows.into_iter().filter_map(parse).collect(), is_in_catalog: listed.is_some() })
    }
}
