//! Reads the columns and indexes of relations and queries.

use rabbet_context::{Column, Relation};
use rabbet_contract::{Index, Metadata, Widening};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::Fetch;

use crate::lookup::Lookup;
use crate::metadata::{ColumnRow, DescribedRow, IndexRow, MetadataRow};
use crate::{Session, names};

impl Session {
    /// The columns as dbt describes them, where an array's type is `ARRAY`. Empty if the relation is absent.
    pub(crate) fn columns(&self, relation: &Relation) -> Result<Vec<Column>> {
        let column = |row: &ColumnRow| {
            let mut column = self.column(row);
            column.wrapped_type = row.whole_type.clone().filter(|_| !self.descriptor().columns.wrappers.is_empty());
            column
        };
        let rows = self.column_rows(relation)?;
        self.node().met_absence |= rows.is_empty();
        Ok(rows.iter().map(column).collect())
    }

    /// The columns, each with a `data_type` that makes the same column again.
    pub fn exact_columns(&self, relation: &Relation) -> Result<Vec<Column>> {
        Ok(self.plain_and_exact_columns(relation)?.into_iter().map(|(_, exact)| exact).collect())
    }

    pub(crate) fn plain_and_exact_columns(&self, relation: &Relation) -> Result<Vec<(Column, Column)>> {
        let both = |row: &ColumnRow| match (self.column(row), row.whole_type.as_deref()) {
            (column, Some(whole)) if whole != column.dtype && whole != column.data_type() => {
                let exact = Column::new(self.descriptor(), &column.name, whole);
                (column, exact)
            }
            (column, _) => (column.clone(), column),
        };
        Ok(self.column_rows(relation)?.iter().map(both).collect())
    }

    pub(crate) fn indexes(&self, relation: &Relation) -> Result<Vec<Index>> {
        let Some(lookup) = self.optional_lookup(&Metadata::Indexes { relation: names::for_adapter(relation) })? else {
            return Ok(Vec::new());
        };
        let rows = IndexRow::from_reply(self.ask(lookup)?)?;
        let index = |rows: &[IndexRow]| {
            let first = rows.first()?;
            Some(Index {
                name: first.index.clone(),
                unique: first.is_unique == Some(true),
                method: first.method.clone().unwrap_or_default(),
                columns: rows.iter().map(|row| row.column.clone().unwrap_or_default()).collect(),
                arbitrates: first.arbitrates == Some(true),
            })
        };
        Ok(rows.chunk_by(|a, b| a.index == b.index).filter_map(index).collect())
    }

    /// The columns that a query gives, typed as contracts compare them.
    pub(crate) fn query_schema(&self, sql: &str) -> Result<Vec<Value>> {
        let reply = {
            let mut node = self.node();
            let sql = &*node.admit(sql, self.descriptor());
            node.connection.run(sql, Fetch::Nothing)?
        };
        let mut columns = Vec::new();
        for column in reply.columns {
            let named = column.type_code.and_then(|code| self.descriptor().type_codes.get(&code).cloned());
            let data_type = named.or(column.type_name).or(column.type_code.map(|code| format!("type {code}")));
            let data_type = Column::translate_type(self.descriptor(), data_type.as_deref().unwrap_or_default());
            let column = Value::from(Column::new(self.descriptor(), &column.name, data_type));
            if self.descriptor().columns.structs || self.descriptor().columns.records {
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

    fn column_rows(&self, relation: &Relation) -> Result<Vec<ColumnRow>> {
        if let Some(stand_in) = self.stand_in_for(relation) {
            return Ok(stand_in.shape.columns.iter().map(|column| self.as_row(column)).collect());
        }
        let lookup = self.lookup(&Metadata::Columns { relation: names::for_adapter(relation) })?;
        let absence = &self.descriptor().absent_relation_errors;
        if self.asking_could_abort(&lookup, relation) && !self.is_listed_now(relation)? {
            return Ok(Vec::new());
        }
        let is_absence = |error: &Diagnostic| {
            absence.iter().any(|text| error.message.contains(text)) && !self.node().connection.has_failed_transaction()
        };
        match self.ask(lookup) {
            Err(error) if is_absence(&error) => Ok(Vec::new()),
            Ok(reply) if self.descriptor().columns.described => {
                // Notes on partitions may follow the columns, under a heading that has no type.
                let column = |DescribedRow { name, whole_type }| {
                    whole_type.filter(|whole| !whole.is_empty()).map(|whole| self.take_type_apart(name, whole))
                };
                Ok(DescribedRow::from_reply(reply)?.into_iter().map_while(column).collect())
            }
            outcome => ColumnRow::from_reply(outcome?),
        }
    }

    /// Whether the relation may be absent, and asking for its columns would then fail the open transaction.
    fn asking_could_abort(&self, lookup: &Lookup, relation: &Relation) -> bool {
        let is_at_risk = {
            let node = self.node();
            node.connection.is_in_transaction() && !node.answers.contains_key(&lookup.key())
        };
        is_at_risk
            && self.warehouse.capabilities().transactional_ddl
            && !self.descriptor().absent_relation_errors.is_empty()
            && relation.schema.is_some()
            && self.find(&self.warehouse.cache.lock(), relation).is_none()
    }

    /// Makes a whole answer of a name and a type, such as `decimal(10,2) unsigned`.
    fn take_type_apart(&self, name: String, whole: String) -> ColumnRow {
        let first_word = whole.split(['(', ' ']).next().filter(|_| !self.descriptor().columns.whole_types);
        let base = Column::new(self.descriptor(), "", first_word.unwrap_or(&whole));
        let mut sizes = whole.split(['(', ')']).nth(1).unwrap_or_default().split(',').map(str::trim);
        let size = sizes.next().and_then(|size| size.parse().ok());
        let scale = sizes.next().and_then(|scale| scale.parse().ok());
        ColumnRow {
            name,
            char_size: size.filter(|_| base.is_string()),
            precision: size.filter(|_| base.is_numeric()),
            scale: scale.filter(|_| base.is_numeric()),
            data_type: Some(base.dtype),
            whole_type: Some(whole),
            is_required: None,
        }
    }

    fn column(&self, row: &ColumnRow) -> Column {
        let mut column = Column::new(self.descriptor(), &row.name, row.data_type.as_deref().unwrap_or_default());
        (column.char_size, column.numeric_precision, column.numeric_scale) = (row.char_size, row.precision, row.scale);
        column.is_required = row.is_required == Some(true);
        column
    }
}
