//! Clears away the real tables that stand in for temporary ones, where no rollback or end of session does it.

use rabbet_context::{Relation, RelationKind};
use rabbet_report::Result;
use rabbet_transport::{Fetch, Request};

use crate::node_connection::NodeConnection;
use crate::{Execute, Session};

/// `make_temp_relation` ends a name with this many digits of the time.
const STAMP_DIGITS: usize = 12;

impl Session {
    /// Drops the table when the node ends, however it ends, unless it is renamed or dropped before.
    pub fn drop_after_node(&self, table: &Relation) {
        self.node().scratch.push(table.clone());
    }

    pub(crate) fn keep_after_node(&self, table: &Relation) {
        let name = table.render();
        self.node().scratch.retain(|scratch| scratch.render() != name);
    }

    pub(crate) fn is_scratch(&self, relation: &Relation) -> bool {
        self.node().scratch.iter().any(|scratch| scratch.render() == relation.render())
    }

    /// A table that cannot be dropped now, as after a cancel, is left for the next run.
    ///
    /// The node's own connection drops it if that has the lock: without it, the name may be another run's by now.
    pub(crate) fn drop_scratch(&self, connection: NodeConnection, tables: &[Relation]) {
        let mut locked = Some(connection).filter(|connection| connection.holds_session_lock() && !tables.is_empty());
        for table in tables {
            let sql = drop_sql(table);
            let dropped = match &mut locked {
                Some(connection) => connection
                    .roll_back()
                    .and_then(|()| connection.run_all(&[Request { sql: &sql, fetch: Fetch::Nothing }])),
                None => NodeConnection::new(self.warehouse.clone(), "master", None)
                    .run(&sql, Fetch::Nothing)
                    .map(|it| vec![it]),
            };
            if let Err(error) = dropped {
                rabbet_report::debug(format!("{} is left for the next run to drop: {}", table.render(), error.message));
            }
        }
    }

    /// Drops what a killed run staged for the same node. This run's own stages are never in the cache.
    pub(crate) fn sweep_earlier_stages(&self, staged: &Relation) -> Result<()> {
        let Some((schema, wanted)) = self.schema_of(staged).zip(stem(staged)) else { return Ok(()) };
        let leftovers: Vec<_> = {
            let cache = self.warehouse.cache.lock();
            let relations = cache.in_schema(&schema).map(|(_, entry)| &entry.relation);
            relations.filter(|it| stem(it).is_some_and(|stem| stem.eq_ignore_ascii_case(wanted))).cloned().collect()
        };
        for leftover in leftovers {
            self.execute(&drop_sql(&leftover), Execute::default())?;
            self.cache_dropped(&leftover);
        }
        Ok(())
    }
}

/// A batch is staged in a table or in a view.
pub(crate) fn drop_sql(staged: &Relation) -> String {
    format!(
        "drop {} if exists {}",
        if staged.kind == Some(RelationKind::View) { "view" } else { "table" },
        staged.render()
    )
}

/// The name less its stamp, if it has one.
fn stem(relation: &Relation) -> Option<&str> {
    let name = relation.identifier.as_deref()?;
    let (stem, stamp) = name.split_at_checked(name.len().checked_sub(STAMP_DIGITS)?)?;
    stamp.bytes().all(|byte| byte.is_ascii_digit()).then_some(stem)
}
