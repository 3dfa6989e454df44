//! One worker's dealings with the warehouse, a node at a time.
//!
//! The state is never locked across a macro call: macros call back into the session.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use rabbet_context::{AdapterResponse, Relation, Table};
use rabbet_contract::{Descriptor, Guard, Plan};
use rabbet_plugin::Instance;
use rabbet_report::{Diagnostic, Result};
use rabbet_sql::{is_query, may_change_session, takes_no_rows};
use rabbet_transport::{Fetch, Reply};
use serde_json::Value;

use crate::cache::Undo;
use crate::node_connection::{NodeConnection, QueryComment};
use crate::{StandIn, Warehouse, cells, describing};

/// In the error of a statement that its own guard has stopped. The guard's SQL has it in two halves.
const GUARD_MARK: &str = "rabbet_guard";

type JsonMap = serde_json::Map<String, Value>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Execute {
    /// Whether to begin a transaction if none is open.
    pub auto_begin: bool,
    pub fetch: bool,
    pub limit: Option<usize>,
}

pub struct Session {
    pub(crate) warehouse: Arc<Warehouse>,
    node: Mutex<NodeState>,
    instance: Mutex<Instance>,
}

pub(crate) struct NodeState {
    pub connection: NodeConnection,
    /// How to put the relation cache right if the transaction rolls back.
    pub undo: Vec<Undo>,
    /// Answers to lookups, by their keys. Any other statement may outdate them.
    pub answers: HashMap<String, Reply>,
    /// Real tables that must not outlive the node.
    pub scratch: Vec<Relation>,
    /// The tables that hold the node's batches, as SQL.
    pub staged: Vec<String>,
    /// What the warehouse counted for staging them, such as bytes.
    pub staging_costs: Vec<JsonMap>,
    pub statement_check: Option<crate::proof::StatementCheck>,
    pub stand_ins: Vec<StandIn>,
    /// Whether Jinja has asked for the columns of a relation that the warehouse lacks.
    pub met_absence: bool,
    /// The `sql_header` that has run, and must not run again.
    header: Option<String>,
    /// The `sql_header` of a warehouse with no sessions, which each query must repeat in its own script.
    carried_header: Option<String>,
}

impl NodeState {
    fn new(connection: NodeConnection) -> Self {
        Self {
            connection,
            undo: Vec::new(),
            answers: HashMap::new(),
            scratch: Vec::new(),
            staged: Vec::new(),
            staging_costs: Vec::new(),
            statement_check: None,
            stand_ins: Vec::new(),
            met_absence: false,
            header: None,
            carried_header: None,
        }
    }

    /// Readies a statement that a macro wrote.
    pub fn admit<'s>(&mut self, sql: &'s str, descriptor: &Descriptor) -> Cow<'s, str> {
        let syntax = &descriptor.syntax;
        self.answers.clear();
        if !self.stand_ins.is_empty() && takes_no_rows(sql, syntax) {
            return describing::substituted(sql, &self.stand_ins, descriptor).sql.into();
        }
        if let Some(header) = &self.carried_header {
            return if is_query(sql, syntax) { format!("{header}\n{sql}").into() } else { sql.into() };
        }
        self.header.as_ref().and_then(|header| sql.trim_start().strip_prefix(header)).unwrap_or(sql).into()
    }
}

impl Session {
    pub(crate) fn new(warehouse: Arc<Warehouse>) -> Self {
        let node = Mutex::new(NodeState::new(NodeConnection::new(warehouse.clone(), "master", None)));
        Self { node, instance: Mutex::new(warehouse.adapter().instance()), warehouse }
    }

    /// `name` labels the node's statements in the log.
    pub fn begin_node(&self, name: &str, comment: Option<QueryComment>) {
        self.end_node();
        self.node().connection = NodeConnection::new(self.warehouse.clone(), name, comment);
    }

    /// Rolls back what is open, and frees the connection.
    pub fn end_node(&self) {
        let fresh = NodeState::new(NodeConnection::new(self.warehouse.clone(), "master", None));
        let ended = std::mem::replace(&mut *self.node(), fresh);
        self.warehouse.cache.lock().undo(ended.undo);
        self.drop_scratch(ended.connection, &ended.scratch);
    }

    /// Call for SQL that may change the connection's role or settings, such as a hook.
    pub fn reset_after_node(&self) {
        let connection = &mut self.node().connection;
        connection.needs_reset = true;
        // Such SQL may commit, too.
        connection.turn.iter_mut().for_each(|turn| turn.can_undo = false);
    }

    pub fn execute(&self, sql: &str, options: Execute) -> Result<(AdapterResponse, Table)> {
        let statement_check = self.node().statement_check.clone().filter(|_| !sql.trim().is_empty());
        statement_check.map_or(Ok(()), |statement_check| statement_check(self, sql))?;
        let (mut node, syntax) = (self.node(), &self.descriptor().syntax);
        let sql = &*node.admit(sql, self.descriptor());
        if sql.trim().is_empty() {
            return Ok((cells::response(&Reply { status: "OK".into(), ..Reply::default() }), Table::default()));
        }
        if options.auto_begin {
            node.connection.begin_unless_ended_by_sql();
        }
        node.connection.needs_reset |= may_change_session(sql, syntax);
        let fetch = if options.fetch { options.limit.map_or(Fetch::All, Fetch::First) } else { Fetch::Nothing };
        let reply = node.connection.run(sql, fetch)?;
        if !node.connection.is_in_transaction() {
            node.undo.clear();
        }
        let response = AdapterResponse { extra: node.connection.statistics(), ..cells::response(&reply) };
        Ok((response, if options.fetch { cells::table(reply) } else { Table::default() }))
    }

    /// None if a guard in the SQL stopped it, which leaves all as it was.
    pub(crate) fn execute_guarded(&self, sql: &str) -> Result<Option<AdapterResponse>> {
        match self.execute(sql, Execute::default()) {
            Err(error) if error.message.contains(GUARD_MARK) => self.node().connection.roll_back().map(|()| None),
            outcome => outcome.map(|(response, _)| Some(response)),
        }
    }

    /// Adds the cost of staging the node's rows, which is most of what the node has cost.
    pub fn add_staging_costs(&self, response: &mut AdapterResponse) {
        for (name, cost) in std::mem::take(&mut self.node().staging_costs).iter().flatten() {
            if let Some(cost) = cost.as_u64() {
                let own = response.extra.get(name).and_then(Value::as_u64).unwrap_or_default();
                response.extra.insert(name.clone(), own.saturating_add(cost).into());
            }
        }
    }

    /// Does nothing if no transaction is open.
    pub fn commit(&self) -> Result<()> {
        let mut node = self.node();
        node.connection.commit()?;
        node.undo.clear();
        Ok(())
    }

    pub fn test_connection(&self) -> Result<()> {
        self.execute("select 1 as id", Execute::default()).map(drop)
    }

    pub(crate) fn node(&self) -> MutexGuard<'_, NodeState> {
        self.node.lock()
    }

    pub(crate) fn adapter(&self) -> MutexGuard<'_, Instance> {
        self.instance.lock()
    }

    pub(crate) fn descriptor(&self) -> &Arc<Descriptor> {
        self.warehouse.descriptor()
    }

    /// The next statement begins a transaction, if none is open.
    pub fn begin(&self) {
        self.node().connection.begin();
    }

    /// Runs the model's header ahead of its main statement, which then leaves it out: it may not bear running twice.
    pub(crate) fn run_header(&self, header: &str) -> Result<()> {
        if !self.warehouse.target.has_sessions && !self.descriptor().syntax.single_statements {
            self.node().carried_header = Some(header.to_owned());
            return Ok(());
        }
        self.reset_after_node();
        self.node().connection.begin();
        self.execute(header, Execute::default())?;
        self.node().header = Some(header.trim().to_owned());
        Ok(())
    }

    /// Fails if a guard finds a row, and else gives the plan's statements as one text.
    pub(crate) fn pass_guards(&self, plan: Plan) -> Result<String> {
        for Guard { sql, message } in &plan.guards {
            let reply = self.node().connection.run(sql, Fetch::First(1))?;
            if let Some(row) = reply.rows.into_iter().next() {
                let shown = |(column, cell): (&rabbet_transport::Column, _)| {
                    format!("{} = {}", column.name, cells::literal(&cells::value(cell), &Default::default()))
                };
                let cells: Vec<_> = reply.columns.iter().zip(row).map(shown).collect();
                return Err(Diagnostic::database(format!("{message}: {}", cells.join(", "))));
            }
        }
        Ok(plan.statements.join(";\n\n"))
    }
}
