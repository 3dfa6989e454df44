//! Has the warehouse bind a node's SQL, with each parent as it will be once it is built.

mod columns;
mod doubts;
mod limits;
mod parents;
mod pointers;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::{Context, NodeOptions};
use rabbet_jinja::Args;
use rabbet_manifest::{Language, Node, NodeKind};
use rabbet_report::{Diagnostic, Location, Result};
use rabbet_warehouse::{Shape, TypedColumn};

use self::limits::{HOLDS_STATEMENTS, READS_ROWS, is_refusal};
use self::parents::Parent;
use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

#[derive(Clone, Default)]
pub enum Verdict {
    #[default]
    Passed,
    Faulty(Vec<Diagnostic>),
    /// With the reason.
    Unchecked(String),
}

#[derive(Clone, Default)]
pub struct Finding {
    pub verdict: Verdict,
    /// What a build would get past.
    pub warnings: Vec<Diagnostic>,
    /// What its children read. Without one they read the built relation.
    pub shape: Option<Arc<Shape>>,
    /// Each query that was bound, so that a later pass need not send it again.
    bound: HashMap<String, Vec<TypedColumn>>,
}

/// The latest finding for each node, by `unique_id`.
#[derive(Default)]
pub struct Findings(Mutex<HashMap<String, Arc<Finding>>>);

impl Findings {
    pub fn get(&self, unique_id: &str) -> Option<Arc<Finding>> {
        self.0.lock().get(unique_id).cloned()
    }

    pub fn forget(&self, unique_id: &str) {
        self.0.lock().remove(unique_id);
    }
}

impl Finding {
    fn unchecked(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Unchecked(reason.into()), ..Self::default() }
    }

    fn outcome(&self) -> NodeOutcome {
        match &self.verdict {
            Verdict::Passed => NodeOutcome::of(Status::Success),
            Verdict::Unchecked(reason) => NodeOutcome::with_message(Status::Skipped, reason),
            Verdict::Faulty(faults) => {
                Diagnostic::all(faults.clone()).map_or_else(NodeOutcome::failed, |()| NodeOutcome::of(Status::Error))
            }
        }
    }
}

/// One try at one node.
struct Check<'c, 'r, 'a> {
    worker: &'c Worker<'r, 'a>,
    node: &'c Arc<Node>,
    context: Context,
    parents: Vec<Parent<'a>>,
    earlier: Option<Arc<Finding>>,
    finding: Finding,
    progress: NodeProgress,
}

impl Worker<'_, '_> {
    pub fn validate(&self, node: &Arc<Node>, findings: &Findings) -> Result<NodeOutcome> {
        self.allow_only_looking();
        let finding = Check {
            worker: self,
            node,
            context: self.context(node.clone(), NodeOptions::default()),
            parents: self.parents_of(node, findings),
            earlier: findings.get(&node.unique_id),
            finding: Finding::default(),
            progress: NodeProgress::default(),
        }
        .conclude();
        // A parent that was not selected must not set off `--fail-fast`.
        let is_reported = self.run.is_reported(&node.unique_id);
        let outcome = if is_reported { finding.outcome() } else { NodeOutcome::of(Status::Success) };
        findings.0.lock().insert(node.unique_id.clone(), Arc::new(finding));
        Ok(outcome)
    }
}

impl Check<'_, '_, '_> {
    fn conclude(mut self) -> Finding {
        if self.node.language != Language::Sql {
            return self.with_declared_shape(Finding::unchecked("it is not written in SQL"));
        }
        let mut outcome = self.attempt();
        // A stand-in has a table's columns and no more of it, so where it can the table has the last word.
        if outcome.as_ref().is_err_and(|error| !is_refusal(error)) && self.use_unchanged_parents() {
            outcome = self.attempt();
        }
        let Err(error) = outcome else { return self.finding };
        let finding = match self.doubt(&error) {
            Some(reason) => Finding::unchecked(reason),
            None => Finding { verdict: Verdict::Faulty(vec![self.pointed(error)]), ..Finding::default() },
        };
        self.with_declared_shape(finding)
    }

    fn attempt(&mut self) -> Result<()> {
        let outcome = self.bind_all().map_err(|error| self.fault_in_refused_query(&error).unwrap_or(error));
        // A failed statement spoils the transaction that Jinja's queries are in.
        outcome.inspect_err(|_| _ = self.worker.session.roll_back())
    }

    /// A query of Jinja's that may not run can still be bound.
    fn fault_in_refused_query(&mut self, refusal: &Diagnostic) -> Option<Diagnostic> {
        let query = refusal.in_sql.as_ref().filter(|_| refusal.message == READS_ROWS)?;
        let mut fault = self.bind(&query.sql).err()?;
        (fault.at, fault.calls) = (refusal.at.clone(), refusal.calls.clone());
        Some(fault)
    }

    fn bind_all(&mut self) -> Result<()> {
        self.worker.session.use_stand_ins(self.parents.iter().filter_map(Parent::stand_in).collect());
        let node = self.node;
        if matches!(node.kind, NodeKind::Seed { .. }) {
            let columns = self.bind(&self.sql_of("rabbet_seed_stand_in_sql", Args::default())?)?;
            return self.check_columns(columns);
        }
        let (own, syntax) = (self.worker.compile(node)?, self.worker.run.workspace.syntax());
        let compiled = self.worker.run.ephemerals.whole(&node.unique_id, syntax).map_or(own, Arc::new);
        self.progress.compiled = Some(compiled.clone());
        let sql = compiled.compiled_code.as_deref().unwrap_or_default();
        if rabbet_sql::leaves_its_brackets(sql, syntax) {
            return Err(Diagnostic::runtime(HOLDS_STATEMENTS));
        }
        let columns = self.bind(sql)?;
        match node.kind {
            NodeKind::Model(_) => self.check_columns(columns),
            NodeKind::Snapshot => {
                let columns = self.bind(&self.sql_of("rabbet_snapshot_trial_sql", Args::of([sql.into()]))?)?;
                self.check_columns(columns)
            }
            _ if ["fail_calc", "warn_if", "error_if"].iter().any(|key| node.config.explicit().contains_key(*key)) => {
                let [count, warning, error] = ["fail_calc", "warn_if", "error_if"].map(|key| node.config.text(key));
                let arguments = Args::of([Some(sql), count, warning, error, None].map(Into::into));
                self.bind(&self.sql_of("get_test_sql", arguments)?).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn sql_of(&self, macro_name: &str, arguments: Args) -> Result<String> {
        Ok(self.context.call_macro(macro_name, arguments)?.to_string())
    }

    fn bind(&mut self, sql: &str) -> Result<Vec<TypedColumn>> {
        let session = &self.worker.session;
        let query = session.with_stand_ins(sql);
        let known = self.earlier.as_ref().and_then(|earlier| earlier.bound.get(&query.sql)).cloned();
        let columns = known.map_or_else(|| session.describe(&self.context, sql, &query), Ok)?;
        self.finding.bound.insert(query.sql, columns.clone());
        Ok(columns)
    }

    /// A contract tells the children what to expect of a model that could not be bound.
    fn with_declared_shape(&self, finding: Finding) -> Finding {
        let (node, session) = (self.node, &self.worker.session);
        let declared = || {
            let columns = self.context.get("model")?.attr("columns").ok()?;
            let sql = self.sql_of("get_empty_schema_sql", Args::of([columns])).ok()?;
            let columns = session.describe(&self.context, &sql, &session.with_stand_ins(&sql)).ok()?;
            session.shape(&self.context, columns).ok().map(Arc::new)
        };
        Finding { shape: node.config.contract.enforced.then(declared).flatten(), ..finding }
    }

    fn about(&self, error: Diagnostic) -> Diagnostic {
        error.about(self.node.subject()).at(Location::file(&self.node.original_file_path))
    }
}
