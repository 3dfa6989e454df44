//! Remembers in the warehouse what a table is, for when the project no longer says so.
//!
//! An adapter can keep a mark in its own catalog, through the macros `rabbet_marks` and `rabbet_set_mark`. Any other
//! gets a table of marks in each schema that needs one.

use std::collections::HashMap;

use parking_lot::Mutex;
use rabbet_context::{Context, Relation, RelationKind, Table};
use rabbet_contract::Kind;
use rabbet_contract::rows::{from_row, or_none};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::StateTable;
use serde::{Deserialize, Serialize};

use crate::run::Worker;

const STATE_TABLE: &str = "_rabbet_marks";
const FORMAT: u32 = 1;
const COLUMNS: &[(&str, Kind)] = &[("relation", Kind::Text), ("format", Kind::Integer), ("mark", Kind::Text)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Snapshot,
    /// An incremental model with `full_refresh: false`.
    History,
    /// A model or a seed that the project also declares as a source.
    Model,
}

/// A row of the state table, or of `rabbet_marks`.
#[derive(Deserialize)]
struct MarkRow {
    relation: String,
    /// None if it is a later release's.
    #[serde(deserialize_with = "or_none")]
    mark: Option<Mark>,
}

#[derive(Serialize)]
struct NewRow<'a> {
    relation: &'a str,
    format: u32,
    mark: Mark,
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
    /// A schema's marks are the whole run's, so the query goes under no node's name.
    pub(super) fn load_marks_beside(&self, relation: &Relation) -> Result<()> {
        if self.run.marks.0.lock().contains_key(&schema_key(relation)) {
            return Ok(());
        }
        let main = Worker::new(self.run);
        main.connected_as("master", None, || main.mark_of(relation).map(drop))
    }

    pub(super) fn mark_of(&self, relation: &Relation) -> Result<Option<Mark>> {
        self.with_marks(relation, |marks, name| Ok(marks.tables.get(name).copied()))
    }

    /// It commits. One mark is written at a time, since a warehouse may fail the second of two that make the table.
    pub(super) fn set_mark(&self, relation: &Relation, mark: Option<Mark>) -> Result<()> {
        self.with_marks(relation, |marks, name| {
            let (context, held) = (self.macro_context(None), marks.tables.get(name).copied());
            if marks.is_in_catalog {
                let (held, mark) = (Value::from_serialize(&held)?, Value::from_serialize(&mark)?);
                context.call_macro("rabbet_set_mark", Args::of([relation.clone().into(), held, mark]))?;
            } else {
                let table = state_table(relation);
                self.session.create_state(&context, &table)?;
                self.session.delete_state(&context, &table, held.map(|_| name).as_slice())?;
                if let Some(mark) = mark {
                    self.session.insert_state(&table, &[NewRow { relation: name, format: FORMAT, mark }])?;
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
        let rows = match &listed {
            Some(listed) => Table::of(listed)?.rows().iter().map(|row| listed_mark(row)).collect::<Result<_>>()?,
            None if self.session.get_relation(&context, &table.relation)?.is_none() => Vec::new(),
            None => self.stored_marks(&context, &table)?,
        };
        let tables = rows.into_iter().filter_map(|row| Some((row.relation, row.mark?))).collect();
        Ok(SchemaMarks { tables, is_in_catalog: listed.is_some() })
    }

    fn stored_marks(&self, context: &Context, table: &StateTable) -> Result<Vec<MarkRow>> {
        let arguments = Args::of([table.relation.clone().into(), Value::list(["relation", "mark"])]);
        match context.call_macro("rabbet_read_for_free", arguments)?.given() {
            Some(rows) => rows.to_vec()?.iter().map(|row| listed_mark(&row.to_vec()?)).collect(),
            None => self.session.read_state(table),
        }
    }
}

fn listed_mark(row: &[Value]) -> Result<MarkRow> {
    let texts: Vec<_> = row.iter().map(|cell| (!cell.is_none()).then(|| cell.to_string())).collect();
    from_row(&texts).map_err(|error| Diagnostic::runtime(format!("a row of `rabbet_marks` cannot be read, in {error}")))
}
