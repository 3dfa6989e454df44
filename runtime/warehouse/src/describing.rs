//! Asks what columns a query would give, without running it. A relation that is not built can stand in as nulls.

use std::sync::Arc;

use rabbet_context::{Column, Context, Relation};
use rabbet_contract::Descriptor;
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result, SqlPlace};
use rabbet_sql::{Substituted, stored_name};
use rabbet_transport::Fetch;
use serde::{Deserialize, Serialize};

use crate::metadata::ColumnRow;
use crate::{Session, Warehouse};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct TypedColumn {
    pub name: String,
    /// As a cast takes it.
    pub data_type: String,
}

/// The columns that a relation will have.
#[derive(Debug, PartialEq, Eq)]
pub struct Shape {
    pub columns: Vec<TypedColumn>,
    /// A query that has them, and no rows.
    sql: String,
}

#[derive(Clone)]
pub struct StandIn {
    pub relation: Relation,
    pub shape: Arc<Shape>,
}

impl StandIn {
    /// The database may be left out.
    fn has_name(&self, parts: &[String], descriptor: &Descriptor) -> bool {
        let Relation { database, schema, identifier, quote, .. } = &self.relation;
        let own = [(identifier, quote.identifier), (schema, quote.schema), (database, quote.database)];
        parts.iter().rev().zip(own).all(|(part, (name, is_quoted))| {
            name.as_ref().is_some_and(|name| stored_name(descriptor.relations.letter_case, name, is_quoted) == *part)
        })
    }
}

pub(crate) fn substituted(sql: &str, stand_ins: &[StandIn], descriptor: &Descriptor) -> Substituted {
    let query_for =
        |parts: &[String]| stand_ins.iter().find(|it| it.has_name(parts, descriptor)).map(|it| &*it.shape.sql);
    rabbet_sql::with_stand_ins(sql, &descriptor.syntax, &descriptor.relations, query_for)
}

impl Warehouse {
    /// For a process that goes on while others change the warehouse.
    pub fn forget_relations(&self) {
        *self.cache.lock() = Default::default();
    }
}

impl Session {
    /// Until the node ends, Jinja finds these relations with these columns, whatever the warehouse holds.
    pub fn use_stand_ins(&self, stand_ins: Vec<StandIn>) {
        self.node().stand_ins = stand_ins;
    }

    pub fn met_absence(&self) -> bool {
        self.node().met_absence
    }

    /// Signs in, and sends nothing.
    pub fn connect(&self) -> Result<()> {
        self.node().connection.with_connection(|_| Ok(()))
    }

    pub fn roll_back(&self) -> Result<()> {
        self.node().connection.roll_back()
    }

    pub fn shape(&self, context: &Context, columns: Vec<TypedColumn>) -> Result<Shape> {
        let quoted =
            |it: &TypedColumn| Value::list([self.descriptor().relations.quote(&it.name), it.data_type.clone()]);
        let sql = context.call_macro("rabbet_stand_in_sql", Args::of([Value::list(columns.iter().map(quoted))]))?;
        Ok(Shape { columns, sql: sql.to_string() })
    }

    pub fn with_stand_ins(&self, sql: &str) -> Substituted {
        substituted(sql, &self.node().stand_ins, self.descriptor())
    }

    /// An error's place is in `written`, the text that `query` was made from.
    pub fn describe(&self, context: &Context, written: &str, query: &Substituted) -> Result<Vec<TypedColumn>> {
        let (check, stand_ins) = {
            let mut node = self.node();
            (node.statement_check.take(), std::mem::take(&mut node.stand_ins))
        };
        let described = context.call_macro("rabbet_describe_query", Args::of([query.sql.as_str().into()]));
        self.check_statements_with(check);
        self.use_stand_ins(stand_ins);
        let described = described.map_err(|mut error| {
            error.in_sql = error.in_sql.take().and_then(|place| {
                // What is left open is noticed only after the query's end.
                let last = written.floor_char_boundary(written.trim_end().len().saturating_sub(1));
                let within = place.offset.checked_sub(place.sql.find(query.sql.trim_end())?)?;
                Some(SqlPlace { file: None, sql: written.to_owned(), offset: query.original_offset(within).min(last) })
            });
            error
        })?;
        serde_json::from_value(described.to_json()?).map_err(|error| {
            Diagnostic::compilation(format!("`rabbet_describe_query` gave no list of columns: {error}"))
        })
    }

    /// The columns of a query's result, typed as the transport has them.
    pub(crate) fn result_columns(&self, sql: &str) -> Result<Value> {
        let reply = self.node().connection.run(sql, Fetch::Nothing)?;
        let column = |it: rabbet_transport::Column| {
            Value::from(serde_json::json!({"name": it.name, "data_type": it.type_name, "type_code": it.type_code}))
        };
        Ok(Value::list(reply.columns.into_iter().map(column)))
    }

    pub(crate) fn stand_in_for(&self, relation: &Relation) -> Option<StandIn> {
        self.node().stand_ins.iter().find(|it| self.are_same(&it.relation, relation)).cloned()
    }

    pub(crate) fn as_row(&self, TypedColumn { name, data_type }: &TypedColumn) -> ColumnRow {
        let sized = Column::from_description(self.descriptor(), name, data_type).ok();
        let sized = sized.filter(|it| data_type.ends_with(')') && (it.is_string() || it.is_numeric()));
        let column = sized.unwrap_or_else(|| Column::new(self.descriptor(), name, data_type));
        ColumnRow {
            name: name.clone(),
            char_size: column.char_size,
            precision: column.numeric_precision,
            scale: column.numeric_scale,
            data_type: Some(column.dtype),
            whole_type: Some(data_type.clone()),
            is_required: None,
        }
    }
}
