//! The tables in which rabbet keeps its own records, in the warehouse, so that every machine sees them.
//!
//! Rows go in through the bulk path and are found by a digest of their key, so no text of a user's is ever SQL.

use rabbet_context::{Column, Context, Relation, RelationKind};
use rabbet_contract::rows::{field_names, from_rows};
use rabbet_contract::{self as contract, Kind};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::Fetch;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Session, cells, names};

const KEY_COLUMN: &str = "state_key";

#[derive(Clone)]
pub struct StateTable {
    pub relation: Relation,
    /// The first is the key. A column for its digest follows the last.
    pub columns: &'static [(&'static str, Kind)],
}

impl StateTable {
    fn cells(&self, row: &impl Serialize) -> Result<Vec<Option<String>>> {
        let fields = serde_json::to_value(row).unwrap_or_default();
        let cell = |(name, _): &(&str, Kind)| match fields.get(name) {
            Some(serde_json::Value::Null) => Ok(None),
            Some(serde_json::Value::String(text)) => Ok(Some(text.clone())),
            Some(other) => Ok(Some(other.to_string())),
            None => Err(Diagnostic::runtime(format!("a row for {} has no `{name}`", self.relation.render()))),
        };
        self.columns.iter().map(cell).collect()
    }
}

impl Session {
    /// Selects the columns that `Row` has fields for. They must hold texts or integers. A table that is absent has no
    /// rows.
    pub fn read_state<Row: DeserializeOwned>(&self, table: &StateTable) -> Result<Vec<Row>> {
        if self.exact_columns(&table.relation)?.is_empty() { Ok(Vec::new()) } else { self.select_state(table) }
    }

    /// As [`Self::read_state`], but a table that is absent is an error.
    pub fn select_state<Row: DeserializeOwned>(&self, table: &StateTable) -> Result<Vec<Row>> {
        let names: Vec<_> = field_names::<Row>().iter().map(|name| self.descriptor().relations.quote(name)).collect();
        let sql = format!("select {} from {}", names.join(", "), table.relation.render());
        let reply = self.node().connection.run(&sql, Fetch::All)?;
        from_rows(&cells::texts(reply)).map_err(|error| {
            Diagnostic::database(format!("a row of {} cannot be read, in {error}", table.relation.render()))
                .hint("rabbet did not write that row; delete it")
        })
    }

    /// Makes the table and its schema if they are missing. It commits, and takes the place of the node's lock.
    pub fn create_state(&self, context: &Context, table: &StateTable) -> Result<()> {
        let schema = [table.relation.without_identifier()];
        self.prepare(context, &schema, &schema)?;
        self.lock_relation(&table.relation)?;
        self.begin();
        // Asked under the lock, since another run may have just made it.
        if !self.holds_now(context, &table.relation)? {
            self.create_table(context, &table.relation, &self.state_columns(table)?)?;
        }
        self.commit()
    }

    fn holds_now(&self, context: &Context, table: &Relation) -> Result<bool> {
        let Some(name) = self.name_of(table) else { return Ok(false) };
        Ok(self.list_afresh(context, &name.schema)?.iter().any(|row| row.name.eq_ignore_ascii_case(&name.identifier)))
    }

    /// Removes the rows with these keys, in the node's transaction.
    pub fn delete_state(&self, context: &Context, table: &StateTable, keys: &[&str]) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let digests: Vec<_> = keys.iter().map(|key| format!("'{}'", names::md5_hex(key))).collect();
        let condition = format!("{} in ({})", self.descriptor().relations.quote(KEY_COLUMN), digests.join(", "));
        let _turn = self.turn_at_state();
        self.begin();
        context.call_macro("rabbet_delete_rows", Args::of([table.relation.clone().into(), condition.into()])).map(drop)
    }

    /// Adds rows, in the node's transaction. `Row` has a field for each of the table's columns.
    pub fn insert_state<Row: Serialize>(&self, table: &StateTable, rows: &[Row]) -> Result<()> {
        let rows = rows.iter().map(|row| table.cells(row)).collect::<Result<Vec<_>>>()?;
        let _turn = self.turn_at_state();
        let loaded = self.load_rows(&table.relation, &self.state_columns(table)?, false, |load| {
            rows.iter().try_for_each(|row| {
                let digest = names::md5_hex(row.first().and_then(Option::as_deref).unwrap_or_default());
                load.add(row.iter().map(Option::as_deref).chain([Some(digest.as_str())]))
            })
        });
        loaded.map(drop)
    }

    /// A warehouse with no locks may fail a delete from a table that something else writes meanwhile.
    fn turn_at_state(&self) -> Option<parking_lot::MutexGuard<'static, ()>> {
        static TURN: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        (!self.warehouse.target.uses_transactions).then(|| TURN.lock())
    }

    /// Creates an empty table, in the node's transaction.
    pub fn create_table(&self, context: &Context, table: &Relation, columns: &[contract::Column]) -> Result<()> {
        let table = table.clone().with_kind(RelationKind::Table);
        let columns = columns.iter().map(|column| Column::new(self.descriptor(), &column.name, &column.data_type));
        context.call_macro("rabbet_create_empty_table", Args::of([table.clone().into(), Value::list(columns)]))?;
        self.cache_added(&table);
        Ok(())
    }

    fn state_columns(&self, table: &StateTable) -> Result<Vec<contract::Column>> {
        let (names, kinds): (Vec<_>, Vec<_>) = table.columns.iter().copied().chain([(KEY_COLUMN, Kind::Text)]).unzip();
        let columns = names.into_iter().zip(self.landings(&kinds)?).map(|(name, landing)| contract::Column {
            name: name.to_owned(),
            sql: self.descriptor().relations.quote(name),
            data_type: landing.data_type,
        });
        Ok(columns.collect())
    }
}
