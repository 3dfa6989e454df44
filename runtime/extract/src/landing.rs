//! Puts new rows in the place of a copy's old ones: all of them or none, and with what others have put on the copy.

use rabbet_context::{Context, Relation};
use rabbet_contract::Column;
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::{Execute, Session, Warehouse};

pub struct Landing<'a> {
    session: &'a Session,
    context: &'a Context,
    copy: &'a Relation,
    route: Route,
    is_transactional: bool,
}

enum Route {
    /// The copy takes the rows. The statements then give it back what it lost by being made anew.
    Direct { restoring: Vec<Value> },
    /// Another table takes them first.
    Staged { table: Box<Relation>, has_copy: bool },
}

impl<'a> Landing<'a> {
    /// Locks the copy, and readies an empty table with these columns. `is_own` says whether an extract made the table
    /// that has the copy's name, and is asked only if there is one.
    pub fn prepare(
        target: &Warehouse,
        session: &'a Session,
        context: &'a Context,
        copy: &'a Relation,
        columns: &[Column],
        is_own: impl FnOnce() -> Result<bool>,
    ) -> Result<Self> {
        let capabilities = target.capabilities();
        let is_transactional = capabilities.transactional_ddl && target.uses_transactions();
        let mut landing =
            Self { session, context, copy, route: Route::Direct { restoring: Vec::new() }, is_transactional };
        session.lock_relation(copy)?;
        session.begin();
        // Where asking for an absent table's columns is an error, it would fail the transaction.
        let may_ask = !is_transactional
            || target.descriptor().absent_relation_errors.is_empty()
            || session.get_relation(context, copy)?.is_some();
        let held = if may_ask { session.exact_columns(copy)? } else { Vec::new() };
        // Another run may have made it since this one listed the schema.
        if !held.is_empty() && session.get_relation(context, copy)?.is_none() {
            session.cache_added(copy);
        }
        let existing = session.get_relation(context, copy)?.filter(|_| !held.is_empty());
        if let Some(existing) = &existing
            && (existing.kind != copy.kind || !is_own()?)
        {
            let message = format!("{} is in the way: no extract is on record as having made it", copy.render());
            return Err(Diagnostic::runtime(message).hint("rename or drop it, or give the extract another `schema`"));
        }
        landing.call("rabbet_clear_leftovers", [copy])?;
        let fits = held
            .iter()
            .map(|it| (&it.name, it.data_type()))
            .eq(columns.iter().map(|it| (&it.name, it.data_type.clone())));

        match existing {
            None if is_transactional => session.create_table(context, copy, columns)?,
            // Here a view follows a name.
            Some(existing) if is_transactional && !capabilities.drops_cascade => {
                let names = Value::list(columns.iter().map(|column| column.name.as_str()));
                let restoring = context.call_macro("rabbet_copy_fittings", Args::of([copy.clone().into(), names]))?;
                landing.route = Route::Direct { restoring: restoring.to_vec()? };
                landing.call("drop_relation_if_exists", [&existing])?;
                session.create_table(context, copy, columns)?;
            }
            // Here it follows a table, so the table stays.
            Some(_) if is_transactional && fits => drop(landing.call("rabbet_empty_copy", [copy])?),
            _ => {
                let table = Relation::of(&landing.call("make_intermediate_relation", [copy])?)?;
                if !is_transactional {
                    session.drop_after_node(&table);
                }
                session.create_table(context, &table, columns)?;
                landing.route = Route::Staged { table: Box::new(table), has_copy: existing.is_some() };
            }
        }
        Ok(landing)
    }

    pub fn table(&self) -> &Relation {
        if let Route::Staged { table, .. } = &self.route { table } else { self.copy }
    }

    /// Whether the open transaction made or emptied the table, and will hold all else until the commit.
    pub fn is_transactional(&self) -> bool {
        self.is_transactional
    }

    /// Makes the loaded rows the copy's. The caller then records that, and commits.
    pub fn publish(self) -> Result<()> {
        let backup = match &self.route {
            Route::Direct { restoring } => {
                let restore = |sql: &Value| self.session.execute(&sql.to_string(), Execute::default()).map(drop);
                return restoring.iter().try_for_each(restore);
            }
            Route::Staged { table, has_copy: true } => self.call("rabbet_refill_copy", [table, self.copy])?,
            Route::Staged { table, has_copy: false } => self.call("rabbet_put_in_place", [table, self.copy])?,
        };
        if let Some(backup) = backup.given() {
            if !self.is_transactional {
                self.session.commit()?;
            }
            self.call("rabbet_drop_backup", [&Relation::of(&backup)?, self.copy])?;
        }
        Ok(())
    }

    fn call<const N: usize>(&self, name: &str, relations: [&Relation; N]) -> Result<Value> {
        self.context.call_macro(name, Args::of(relations.map(|relation| relation.clone().into())))
    }
}
