//! One pass over the selected nodes: the schemas and hooks around it, and the threads that do it.

mod dispatch;
mod hook_results;
mod hooks;
mod query_comment;
mod worker;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub use hooks::Phase;
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use rabbet_context::{Relation, Runtime};
use rabbet_extract::Extracts;
use rabbet_graph::{NodeIndex, Order};
use rabbet_manifest::{Compiled, Node, Resource};
use rabbet_proof::Prover;
use rabbet_report::{Diagnostic, Position, Result};
pub use worker::Worker;

use crate::compile::Ephemerals;
use crate::log::NodeLog;
use crate::nodes::Marks;
use crate::results::{BatchResults, Moment, NodeResult, is_ephemeral};
use crate::threads::Slots;
use crate::validate::Findings;
use crate::workspace::Workspace;
use crate::{CancelHandle, Command};

/// What is done with each node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Whatever its kind calls for: build it, load it, or run it as a test.
    Build,
    Compile,
    /// Compile it, whatever became of the others.
    Document,
    Show {
        limit: Option<usize>,
    },
    Clone,
    Freshness,
    /// Say what a build would do with it.
    Plan,
    /// Have the warehouse bind it.
    Validate,
}

impl Job {
    /// Such a job ends at its first error, and makes no schema.
    fn only_reads(self) -> bool {
        matches!(self, Self::Compile | Self::Show { .. })
    }

    /// Whether a node that fails keeps its children from their turn.
    fn is_blocked_by_failures(self) -> bool {
        !matches!(self, Self::Validate | Self::Document)
    }

    fn logs_each_node(self) -> bool {
        matches!(self, Self::Build | Self::Freshness)
    }
}

/// What `retry` carries over from the earlier run.
pub struct Retry {
    pub unique_ids: Vec<String>,
    /// For each microbatch model that loaded some batches and not others.
    pub batches: HashMap<String, BatchResults>,
    pub started_at: Option<Timestamp>,
}

pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub job: Job,
    pub retry: Option<&'a Retry>,
    pub ephemerals: Ephemerals<'a>,
    pub slots: Slots,
    pub marks: Marks,
    /// Present under `--skip-unchanged`, and in a plan.
    pub prover: Option<Prover>,
    /// For `validate`: what it has found, and the sorted nodes that it reports on.
    pub validation: Option<(&'a Findings, &'a [NodeIndex])>,
    pub extracts: Arc<Extracts>,
    runtime: Arc<Runtime>,
    /// Sorted.
    selected: Vec<NodeIndex>,
    /// The number of the selected nodes that are not ephemeral, and of those that have started.
    total: usize,
    started: AtomicUsize,
    results: Mutex<Vec<NodeResult<'a>>>,
    /// Each running node shares it, but for one that [runs alone](Self::runs_alone).
    database: RwLock<()>,
    cancel: &'a CancelHandle,
    stopped: AtomicBool,
}

/// A run that is over.
pub struct FinishedRun<'a> {
    /// In the order that they finished, hooks and ephemeral models included.
    pub results: Vec<NodeResult<'a>>,
    pub seconds: f64,
    /// What ended the run early, other than a node's failure.
    pub error: Option<Diagnostic>,
}

impl<'a> Run<'a> {
    pub fn new(
        workspace: &'a Workspace,
        job: Job,
        mut selected: Vec<NodeIndex>,
        retry: Option<&'a Retry>,
        cancel: &'a CancelHandle,
    ) -> Self {
        selected.sort_unstable();
        let ids = selected.iter().map(|node| workspace.graph.id(*node).to_owned()).collect();
        let extracts = Arc::new(workspace.extracts(&selected));
        let to_cancel = Arc::downgrade(&extracts);
        cancel.on_cancel(move || to_cancel.upgrade().iter().for_each(|extracts| extracts.cancel_all()));
        Self {
            extracts,
            workspace,
            job,
            retry,
            ephemerals: Ephemerals::new(&workspace.manifest),
            prover: workspace.prover(job, selected.len()),
            slots: Slots::new(workspace.threads),
            marks: Marks::default(),
            validation: None,
            runtime: Runtime::new(workspace.globals.clone(), workspace.manifest.clone(), ids),
            total: workspace.resources(&selected).filter(|resource| !is_ephemeral(*resource)).count(),
            selected,
            started: AtomicUsize::new(0),
            results: Mutex::default(),
            database: RwLock::default(),
            cancel,
            stopped: AtomicBool::new(false),
        }
    }

    pub fn is_selected(&self, unique_id: &str) -> bool {
        self.workspace.graph.index_of(unique_id).is_some_and(|node| self.selected.binary_search(&node).is_ok())
    }

    pub fn is_reported(&self, unique_id: &str) -> bool {
        let node = self.workspace.graph.index_of(unique_id);
        node.zip(self.validation).is_some_and(|(node, (_, reported))| reported.binary_search(&node).is_ok())
    }

    /// Whether no further work may start.
    pub fn is_stopping(&self) -> bool {
        self.cancel.is_cancelled() || self.stopped.load(Ordering::SeqCst)
    }

    pub fn perform(&self, order: Order) -> FinishedRun<'a> {
        let started_at = Moment::now();
        crate::overrides::warn_of_uncalled_helpers(self.workspace);
        let error = if self.selected.is_empty() { None } else { self.with_hooks(order).err() };
        let error = error.or(self.extracts.close().err());
        FinishedRun { results: std::mem::take(&mut self.results.lock()), seconds: started_at.seconds_ago(), error }
    }

    /// What compiling added to each node, for the manifest.
    pub fn compiled(&self, results: &[NodeResult]) -> impl Fn(&str) -> Option<Arc<Compiled>> {
        let own = results.iter().filter_map(|it| Some((it.resource.unique_id(), it.progress.compiled.as_ref()?)));
        let own: foldhash::HashMap<_, _> = own.collect();
        move |id| {
            self.ephemerals.whole(id, self.workspace.syntax()).map(Arc::new).or_else(|| own.get(id).copied().cloned())
        }
    }

    fn with_hooks(&self, order: Order) -> Result<()> {
        let workspace = self.workspace;
        if !matches!(workspace.invocation.command, Command::Validate { .. } | Command::Lineage { .. }) {
            workspace.summary().concurrency(workspace.threads, &workspace.target_name, self.total);
        }
        let main = Worker::new(self);
        if matches!(self.job, Job::Build | Job::Clone) {
            // A start hook may change what a new session gets, as `alter role … set` does.
            if main.hooks(Phase::Start).is_empty() {
                workspace.warehouse.expect_sessions(workspace.threads.min(self.total));
            }
            self.prepare_schemas(&main)?;
        }
        let start_passed = main.run_hooks(Phase::Start)?;
        if start_passed || !workspace.project.flags.skip_nodes_if_on_run_start_fails {
            self.dispatch(order)?;
        } else {
            self.skip(&self.selected, None);
        }
        // The end hooks run after `--fail-fast` too.
        workspace.warehouse.resume();
        main.save_proofs();
        if !self.cancel.is_cancelled() {
            main.run_hooks(Phase::End)?;
        }
        Ok(())
    }

    /// Creates the selected nodes' schemas, and lists the relations that the run will ask about.
    fn prepare_schemas(&self, worker: &Worker) -> Result<()> {
        let (workspace, flags) = (self.workspace, self.workspace.flags());
        let selected = || workspace.resources(&self.selected).filter_map(Resource::as_node);
        let schemas = |nodes: &mut dyn Iterator<Item = &'a Arc<Node>>| -> Vec<Relation> {
            let built = nodes.filter(|node| workspace.has_relation(node) || node.as_function().is_some());
            let places: BTreeSet<_> = built.map(|node| (node.database.as_deref(), node.schema.as_str())).collect();
            places
                .into_iter()
                .map(|(database, schema)| workspace.globals.relation(database, Some(schema), None))
                .collect()
        };
        let to_create = schemas(&mut selected());
        let to_cache = match (flags.populate_cache, flags.cache_selected_only) {
            (false, _) => Vec::new(),
            (true, true) => to_create.clone(),
            (true, false) => {
                // One node of each schema will do, and spares reading the others from a saved parse.
                let (nodes, mut seen) = (&workspace.manifest.nodes, BTreeSet::new());
                let places = nodes.outlines().filter_map(|node| Some((node.place?, node.unique_id)));
                schemas(&mut places.filter_map(|(place, id)| {
                    let key = (place.database, place.schema);
                    let node = (!seen.contains(&key)).then(|| nodes.get(id))?;
                    node.filter(|node| workspace.has_relation(node) && seen.insert(key))
                }))
            }
        };
        worker
            .connected_as("master", None, || worker.session.prepare(&worker.macro_context(None), &to_create, &to_cache))
    }

    fn log(&self, resource: Resource<'a>, at: Position) -> NodeLog<'a> {
        let Workspace { manifest, globals, .. } = self.workspace;
        let (database, is_freshness) = (globals.target().database.as_deref(), self.job == Job::Freshness);
        NodeLog { manifest, resource, at, database, is_freshness }
    }

    /// Time on proof that is no one node's goes to the last that had any.
    pub fn charge_for_proof(&self, time: std::time::Duration) {
        self.results.lock().iter_mut().rev().any(|result| result.outcome.charge_for_proof(time));
    }

    fn record(&self, result: NodeResult<'a>) {
        self.results.lock().push(result);
    }
}
