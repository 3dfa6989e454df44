//! Stages an incremental model's rows, checks them, and asks the adapter how to apply them.

use rabbet_context::{Column, Relation, RelationKind};
use rabbet_contract::{self as contract, Batch, KEY_INDEX_PREFIX, Key, Metadata, Strategy};
use rabbet_report::{Diagnostic, Result};
use rabbet_sql::may_change_session_besides_its_table;

use crate::lookup::Lookup;
use crate::{Execute, Session, names};

pub(crate) fn column_for_adapter(column: &Column) -> contract::Column {
    contract::Column { name: column.name.clone(), sql: column.quoted(), data_type: column.data_type() }
}

impl Session {
    /// Runs the statement that creates `staged`, and reads its columns and the target's in the same round trip.
    pub(crate) fn stage(&self, creation: &str, staged: &Relation, target: Option<&Relation>) -> Result<()> {
        let mut questions = vec![Metadata::Columns { relation: names::for_adapter(staged) }];
        if let Some(relation) = target.map(names::for_adapter) {
            questions.extend([Metadata::Columns { relation: relation.clone() }, Metadata::Indexes { relation }]);
        }
        let lookups = questions.iter().filter_map(|question| self.optional_lookup(question).transpose());
        let lookups = lookups.collect::<Result<Vec<_>>>()?;

        if self.warehouse.capabilities().stages_in_schema {
            self.drop_after_node(staged);
        }
        if self.is_scratch(staged) {
            self.sweep_earlier_stages(staged)?;
        }
        let mut node = self.node();
        node.staged.push(staged.render());
        let syntax = &self.descriptor().syntax;
        let creation = &*node.admit(creation, self.descriptor());
        // The staged table itself goes with `unstage`, or with the rollback.
        node.connection.needs_reset |= may_change_session_besides_its_table(creation, syntax)
            || !(self.warehouse.target.uses_transactions || self.warehouse.capabilities().stages_in_schema);
        node.connection.begin();
        drop(node);
        let replies = self.ask_all(Some(creation), &lookups)?;
        let mut node = self.node();
        node.answers.extend(lookups.iter().map(Lookup::key).zip(replies));
        let cost = node.connection.statistics();
        node.staging_costs.push(cost);
        Ok(())
    }

    pub(crate) fn unstage(&self, staged: &Relation) -> Result<()> {
        // A real table goes when the node ends.
        self.node().staged.retain(|name| *name != staged.render());
        if self.is_scratch(staged) {
            return Ok(());
        }
        // There a drop would commit the batch ahead of its post-hooks. The reset that frees the lock drops it.
        // A temporary view holds no rows, and can wait for a reset too.
        let is_temporary_view = staged.kind == Some(RelationKind::View) && staged.schema.is_none();
        if self.descriptor().capabilities.session_locks || is_temporary_view {
            self.reset_after_node();
            return Ok(());
        }
        let sql = crate::scratch::drop_sql(staged);
        if self.node().connection.is_in_transaction() {
            return self.node().connection.enqueue(&sql);
        }
        self.execute(&sql, Execute::default()).map(drop)
    }

    /// Fails if the key names a column that the relation lacks. Expressions are left to the warehouse.
    pub(crate) fn check_key(&self, key: &Key, relation: &Relation) -> Result<()> {
        let rules = &self.descriptor().relations;
        let columns = if key.parts().is_empty() { Vec::new() } else { self.exact_columns(relation)? };
        let held = || columns.iter().map(|column| column.name.as_str());
        let mut wanted = names::in_key(rules, key).into_iter().flatten().flatten();
        match wanted.find(|name| !held().any(|held| names::are_same(rules, held, name))) {
            None => Ok(()),
            Some(name) => Err(Diagnostic::compilation(format!(
                "`unique_key` names the column `{name}`, which the model does not select\nIts columns are: {}",
                held().collect::<Vec<_>>().join(", ")
            ))
            .hint("select that column, or change `unique_key`")),
        }
    }

    /// Fills in what the adapter needs to know of the key. `table` is the batch's target, if that is a relation.
    pub(crate) fn resolve_key(&self, batch: &mut Batch, table: Option<&Relation>) -> Result<()> {
        let mut columns = batch.columns.clone();
        if let Some(table) = table.filter(|_| batch.is_keyed_auto()) {
            self.check_key(&batch.key, table)?;
            columns = self.exact_columns(table)?.iter().map(column_for_adapter).collect();
            batch.indexes = self.indexes(table)?;
        }
        let rules = &self.descriptor().relations;
        let column = |name: String| columns.iter().find(|column| names::are_same(rules, &column.name, &name)).cloned();
        let names: Option<Vec<_>> = names::in_key(rules, &batch.key).into_iter().collect();
        batch.key_columns = names.and_then(|names| names.into_iter().flatten().map(column).collect());
        Ok(())
    }

    /// The indexes that were made for an earlier key or strategy, and would now refuse rows that belong in the table.
    pub(crate) fn stale_key_indexes(&self, batch: &Batch, table: &Relation) -> Result<Vec<String>> {
        let rules = &self.descriptor().relations;
        let mut key: Vec<_> = names::in_key(rules, &batch.key).into_iter().flatten().flatten().collect();
        key.sort();
        let mut indexes = self.indexes(table)?;
        indexes.retain_mut(|index| {
            index.columns.sort();
            let fits = batch.strategy == Strategy::Auto && batch.predicates.is_empty() && index.columns == key;
            index.name.starts_with(KEY_INDEX_PREFIX) && !fits
        });
        Ok(indexes.into_iter().map(|index| index.name).collect())
    }
}
