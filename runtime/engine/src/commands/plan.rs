//! `plan`: what `build --skip-unchanged` would do, and what the project's schemas hold that no node owns.
//!
//! It runs no hook, and writes neither to the warehouse nor to the target folder.

use std::collections::{BTreeSet, HashMap, HashSet};

use rabbet_context::{Relation, RelationKind};
use rabbet_graph::Order;
use rabbet_manifest::{NodeKind, Resource};
use rabbet_proof::Name;
use rabbet_report::{Event, PlanAction, Result, counted};

use super::Task;
use super::run::BUILT_TYPES;
use crate::results::{NodeResult, Status};
use crate::run::{Job, Run, Worker};
use crate::{Outcome, PlannedNode, log};

/// How the names of rabbet's state tables start.
const STATE_PREFIX: &str = "_rabbet_";

/// A longer title pushes its own reason out, and not the others.
const MAX_TITLE_WIDTH: usize = 50;

fn planned(result: &NodeResult) -> PlannedNode {
    let otherwise = if result.status() == Status::Skipped { PlanAction::Blocked } else { PlanAction::Fail };
    PlannedNode {
        unique_id: result.resource.unique_id().to_owned(),
        action: result.outcome.action.unwrap_or(otherwise),
        reason: result.outcome.message.as_deref().unwrap_or("a node before it would fail").to_owned(),
    }
}

fn title(resource: Resource) -> String {
    match resource {
        Resource::Node(node) => format!("{} {}", node.resource_type(), node.search_name()),
        Resource::Source(source) => format!("extract {}.{}", source.source_name, source.name),
        other => format!("{} {}", other.resource_type(), other.name()),
    }
}

/// Parents first, and in the same order whichever thread finished first.
fn in_graph_order<'r, 'a>(results: &'r [NodeResult<'a>]) -> Vec<&'r NodeResult<'a>> {
    let mut depths = HashMap::new();
    for result in results {
        let above = result.resource.parents().iter().filter_map(|parent| depths.get(parent.as_str())).max();
        depths.insert(result.resource.unique_id(), above.map_or(0_usize, |depth| depth + 1));
    }
    let mut shown: Vec<_> = results.iter().collect();
    shown.sort_by_key(|result| (depths.get(result.resource.unique_id()), result.resource.unique_id()));
    shown
}

fn print_plan(plan: &[PlannedNode], titles: Vec<String>) {
    let title_width = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0).min(MAX_TITLE_WIDTH);
    for (node, title) in plan.iter().zip(titles) {
        let (unique_id, reason) = (node.unique_id.clone(), node.reason.clone());
        Event::NodePlanned { unique_id, title, title_width, action: node.action, reason }.emit();
    }
    let mut totals = format!("\nPlanned {}", counted(plan.len(), "node"));
    for action in PlanAction::ALL {
        let count = plan.iter().filter(|node| node.action == action).count();
        if count > 0 {
            totals += &format!(", {}: {count}", action.as_str());
        }
    }
    log::print(totals + ".");
}

impl Task<'_> {
    pub(super) fn plan(self) -> Result<Outcome> {
        let workspace = self.workspace;
        let nodes = self.select(&workspace.resource_types(BUILT_TYPES, BUILT_TYPES)?, false)?;
        let run = Run::new(workspace, Job::Plan, workspace.with_extracts(nodes)?, None, self.cancel);
        let unowned = self.unowned(&Worker::new(&run))?;
        let finished = run.perform(Order::Dependencies);
        finished.error.map_or(Ok(()), Err)?;

        let mut results = in_graph_order(&finished.results);
        let causes = super::plan_causes::lines(&results);
        results.retain(|result| !result.is_ephemeral());
        let plan: Vec<_> = results.iter().map(|result| planned(result)).collect();
        print_plan(&plan, results.iter().map(|result| title(result.resource)).collect());
        if !causes.is_empty() {
            log::print(format!("\nWhat sets the work off:\n{}", causes.join("\n")));
        }
        if !unowned.is_empty() {
            log::print("\nIn the project's schemas, and owned by no node:");
        }
        for (name, kind) in unowned {
            Event::UnownedRelation { name, kind }.emit();
        }
        if workspace.manifest.nodes.values().any(|node| matches!(node.kind, NodeKind::Operation { .. })) {
            log::print("\nThe project's run hooks were not run. What they change is not in this plan.");
        }
        Ok(Outcome::Planned(plan))
    }

    /// The name and type of each, whatever is selected.
    fn unowned(self, worker: &Worker) -> Result<BTreeSet<(String, String)>> {
        let (workspace, globals) = (self.workspace, &self.workspace.globals);
        let name = |relation: &Relation| Name::of(workspace.warehouse.descriptor(), relation);
        let (mut owned, mut schemas) = (HashSet::new(), HashMap::new());
        for resource in workspace.manifest.resources() {
            let (relation, is_built) = match resource {
                Resource::Node(node) if node.is_ephemeral() || node.as_function().is_some() => continue,
                // A test owns its table, which `--store-failures` may have made.
                Resource::Node(node) => (globals.node_relation(node), workspace.has_relation(node)),
                Resource::Source(source) => (globals.source_relation(source)?, source.extract.is_some()),
                _ => continue,
            };
            owned.insert(name(&relation));
            if let Some(pointer) = resource.as_node().and_then(|node| node.pointer()) {
                let mut view = relation.clone();
                view.identifier = Some(pointer.to_owned());
                owned.insert(name(&view));
            }
            if is_built {
                schemas.insert(name(&relation.without_identifier()), relation.without_identifier());
            }
        }
        worker.connected_as("master", None, || {
            let (context, mut unowned) = (worker.macro_context(None), BTreeSet::new());
            for schema in schemas.values() {
                for found in worker.session.list_relations(&context, schema)? {
                    let identifier = found.identifier.as_deref().unwrap_or_default();
                    let is_state = identifier.to_lowercase().starts_with(STATE_PREFIX);
                    if found.kind != Some(RelationKind::Function) && !is_state && !owned.contains(&name(&found)) {
                        let kind = found.kind.map_or("table", RelationKind::as_str).replace('_', " ");
                        unowned.insert((format!("{}.{identifier}", found.schema.as_deref().unwrap_or_default()), kind));
                    }
                }
            }
            Ok(unowned)
        })
    }
}
