//! Reads the columns and indexes of relations and queries.

use rabbet_context::{Column, Relation};
use rabbet_contract::{Index, Metadata, Widening};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Cell, Fetch};

use crate::{Session, cells, names};

impl Session {
    /// The columns as dbt describes them, where an array's type is `ARRAY`. Empty if the relation is absent.
    pub(crate) fn columns(&self, relation: &Relation) -> Result<Vec<Column>> {
        Ok(self.column_rows(relation)?.iter().map(|row| self.column(row)).collect())
    }

    /// The columns, each with a `data_type` that makes the same column again.
    pub fn exact_columns(&self, relation: &Relation) -> Result<Vec<Column>> {
        Ok(self.plain_and_exact_columns(relation)?.into_iter().map(|(_, exact)| exact).collect())
    }

    pub(crate) fn plain_and_exact_columns(&self, relation: &Relation) -> Result<Vec<(Column, Column)>> {
        let both = |row: &Vec<Cell>| match (self.column(row), cells::text(row, 5)) {
            (column, Some(whole)) if whole != column.dtype && whole != column.data_type() => {
                let exact = Column::new(self.descriptor(), &column.name, whole);
                (column, exact)
            }
            (column, _) => (column.clone(), column),
        };
        Ok(self.column_rows(relation)?.iter().map(both).collect())
    }

    pub(crate) fn indexes(&self, relation: &Relation) -> Result<Vec<Index>> {
        let Some(sql) = self.adapter().metadata(&Metadata::Indexes { relation: names::for_adapter(relation) })? else {
            return Ok(Vec::new());
        };
        let rows = self.ask(sql)?.rows;
        let text = |row: &[Cell], place| cells::text(row, place).unwrap_or_default().to_owned();
        let index = |rows: &[Vec<Cell>]| Index {
            name: text(&rows[0], 0),
            unique: cells::is_true(&rows[0], 1),
            method: text(&rows[0], 2),
            columns: rows.iter().map(|row| text(row, 3)).collect(),
            arbitrates: cells::is_true(&rows[0], 4),
        };
        Ok(rows.chunk_by(|a, b| a.first() == b.first()).map(index).collect())
    }

    /// The columns that a query gives, typed as contracts compare them.
    pub(crate) fn query_schema(&self, sql: &str) -> Result<Vec<Value>> {
        let reply = {
            let mut node = self.node();
            let sql = &*node.admit(sql);
            node.link.run(sql, Fetch::Nothing)?
        };
        let mut columns = Vec::new();
        for column in reply.columns {
            let named = column.type_code.and_then(|code| self.descriptor().type_codes.get(&code).cloned());
            let data_type = named.or(column.type_name).or(column.type_code.map(|code| format!("type {code}")));
            let data_type = Column::translate_type(self.descriptor(), data_type.as_deref().unwrap_or_default());
            let column = Value::from(Column::new(self.descriptor(), &column.name, data_type));
            if self.descriptor().columns.structs {
                columns.extend(column.call_method("flatten", Args::default())?.to_vec()?);
            } else {
                columns.push(column);
            }
        }
        Ok(columns)
    }

    /// Whether both are strings, and `held` takes every value of `new` as it is.
    pub(crate) fn string_fits(&self, new: &Column, held: &Column) -> Result<bool> {
        let is_string = |column: &Column| {
            let base = column.dtype.strip_suffix(')').and_then(|sized| sized.split('(').next());
            Column::new(self.descriptor(), "", base.unwrap_or(&column.dtype)).is_string()
        };
        Ok(is_string(new) && is_string(held) && self.widened(new, held)?.is_none())
    }

    /// The type that `held` must grow to, to take the values of `new` too.
    pub(crate) fn widened(&self, new: &Column, held: &Column) -> Result<Option<String>> {
        let types = Widening { current: held.data_type(), incoming: new.data_type() };
        if types.current == types.incoming { Ok(None) } else { self.adapter().widen(&types) }
    }

    fn column_rows(&self, relation: &Relation) -> Result<Vec<Vec<Cell>>> {
        let sql = self.metadata_sql(&Metadata::Columns { relation: names::for_adapter(relation) })?;
        let absence = &self.descriptor().absent_relation_errors;
        if self.asking_could_abort(&sql, relation) && !self.is_listed_now(relation)? {
            return Ok(Vec::new());
        }
        let is_absence = |error: &Diagnostic| {
            absence.iter().any(|text| error.message.contains(text)) && !self.node().link.has_failed_transaction()
        };
        match self.ask(sql) {
            Err(error) if is_absence(&error) => Ok(Vec::new()),
            Ok(reply) if self.descriptor().columns.described => {
                // Notes on partitions may follow the columns, under a heading that has no type.
                let has_type = |row: &Vec<Cell>| cells::text(row, 5).is_some_and(|whole| !whole.is_empty());
                Ok(reply.rows.iter().map(|row| self.taken_apart(row)).take_while(has_type).collect())
            }
            outcome => Ok(outcome?.rows),
        }
    }

    /// Whether the relation may be absent, and asking for its columns would then fail the open transaction.
    fn asking_could_abort(&self, sql: &str, relation: &Relation) -> bool {
        let is_at_risk = {
            let node = self.node();
            node.link.is_in_transaction() && !node.answers.contains_key(sql)
        };
        is_at_risk
            && self.warehouse.capabilities().transactional_ddl
            && !self.descriptor().absent_relation_errors.is_empty()
            && relation.schema.is_some()
            && self.find(&self.warehouse.cache.lock(), relation).is_none()
    }

    /// Makes a whole answer of a name and a type, such as `decimal(10,2) unsigned`.
    fn taken_apart(&self, row: &[Cell]) -> Vec<Cell> {
        let [name, whole] = [0, 1].map(|place| match row.get(place) {
            Some(Cell::Bytes(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
            _ => cells::text(row, place).unwrap_or_default().to_owned(),
        });
        let first_word = whole.split(['(', ' ']).next().filter(|_| !self.descriptor().columns.whole_types);
        let base = Column::new(self.descriptor(), "", first_word.unwrap_or(&whole));
        let sizes: Vec<_> = whole.split(['(', ')']).nth(1).unwrap_or_default().split(',').map(str::trim).collect();
        let size = |applies: bool, place: usize| {
            sizes.get(place).filter(|_| applies).and_then(|size| size.parse().ok()).map_or(Cell::Null, Cell::Int)
        };
        let sizes = [size(base.is_string(), 0), size(base.is_numeric(), 0), size(base.is_numeric(), 1)];
        [Cell::Text(name), Cell::Text(base.dtype)].into_iter().chain(sizes).chain([Cell::Text(whole)]).collect()
    }

    fn column(&self, row: &[Cell]) -> Column {
        let text = |place| cells::text(row, place).unwrap_or_default();
        let mut column = Column::new(self.descriptor(), text(0), text(1));
        column.char_size = cells::integer(row, 2);
        column.numeric_precision = cells::integer(row, 3);
        column.numeric_scale = cells::integer(row, 4);
        column
    }
}
