//! A manifest's resources, numbered and linked by their dependencies.

use std::collections::HashMap;

use rabbet_manifest::{Manifest, Resource, ResourceType};
use rabbet_report::{Diagnostic, Location, Result};

use crate::Scheduler;
use crate::build_order::{Role, with_test_edges};
use crate::dag::{Dag, members, reach};

/// A node's number in its [`Graph`]. Numbers follow the order of `unique_id`s.
pub type NodeIndex = usize;

/// What must finish before a node starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// What it depends on.
    Dependencies,
    /// For `build`: the tests of everything upstream too, and its own unit tests.
    Build,
    /// Nothing, and no failure blocks another node.
    Independent,
}

/// Holds every enabled node, source, exposure, metric, semantic model, saved query, unit test and function.
#[derive(Clone, Debug)]
pub struct Graph {
    ids: Vec<String>,
    resource_types: Vec<ResourceType>,
    pub(crate) dag: Dag,
}

impl Graph {
    /// Fails on a cycle, or on a dependency that the manifest lacks.
    pub fn new(manifest: &Manifest) -> Result<Self> {
        let mut members: Vec<_> = manifest.resources().filter(|member| member.config().enabled).collect();
        members.sort_by_cached_key(|member| member.unique_id());
        let numbers: HashMap<_, _> = members.iter().map(|member| member.unique_id()).zip(0..).collect();
        let blame = |member: &Resource, message: String| {
            Diagnostic::compilation(message)
                .about(format!("{} {}", member.resource_type(), member.name()))
                .at(Location::file(member.original_file_path()))
        };

        let mut dag = Dag::with_nodes(members.len());
        for (child, member) in members.iter().enumerate() {
            for id in member.parents() {
                match numbers.get(id.as_str()) {
                    Some(parent) if dag.children[*parent].last() == Some(&child) => {}
                    Some(parent) => dag.link(*parent, child),
                    None => return Err(blame(member, format!("it depends on `{id}`, which is missing or disabled"))),
                }
            }
        }
        if let Some(cycle) = dag.find_cycle() {
            let ids: Vec<_> = cycle.iter().chain(cycle.first()).map(|node| members[*node].unique_id()).collect();
            let error = blame(&members[cycle[0]], format!("Found a cycle: {}", ids.join(" --> ")));
            return Err(error
                .hint("each of these depends on the next; remove one `ref`, or use `this` for a model's own table"));
        }
        Ok(Self {
            ids: members.iter().map(|member| member.unique_id().to_owned()).collect(),
            resource_types: members.iter().map(|member| member.resource_type()).collect(),
            dag,
        })
    }

    /// Every `unique_id`, by [`NodeIndex`].
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    pub fn id(&self, node: NodeIndex) -> &str {
        &self.ids[node]
    }

    pub fn index_of(&self, unique_id: &str) -> Option<NodeIndex> {
        self.ids.binary_search_by(|id| id.as_str().cmp(unique_id)).ok()
    }

    pub fn resource_type(&self, node: NodeIndex) -> ResourceType {
        self.resource_types[node]
    }

    pub fn parents(&self, node: NodeIndex) -> &[NodeIndex] {
        &self.dag.parents[node]
    }

    pub fn children(&self, node: NodeIndex) -> &[NodeIndex] {
        &self.dag.children[node]
    }

    pub fn parents_first(&self) -> Vec<NodeIndex> {
        self.dag.topological_order()
    }

    /// These nodes, and all that they depend on.
    pub fn upstream(&self, nodes: &[NodeIndex]) -> Vec<NodeIndex> {
        self.reached(nodes, &self.dag.parents)
    }

    /// These nodes, and all that depends on them.
    pub fn downstream(&self, nodes: &[NodeIndex]) -> Vec<NodeIndex> {
        self.reached(nodes, &self.dag.children)
    }

    fn reached(&self, nodes: &[NodeIndex], edges: &[Vec<NodeIndex>]) -> Vec<NodeIndex> {
        let mut start = vec![false; self.ids.len()];
        nodes.iter().for_each(|node| start[*node] = true);
        members(&reach(edges, &start, None)).collect()
    }

    /// Orders `nodes` for that many workers. Order and failures carry through the nodes between them.
    pub fn schedule(&self, nodes: &[NodeIndex], order: Order, threads: usize) -> Scheduler {
        let mut selected = vec![false; self.ids.len()];
        nodes.iter().for_each(|node| selected[*node] = true);
        let dag = match order {
            Order::Dependencies => self.dag.clone(),
            Order::Build => {
                let roles: Vec<_> = self.resource_types.iter().copied().map(role).collect();
                with_test_edges(&self.dag, &roles, &selected)
            }
            Order::Independent => Dag::with_nodes(self.ids.len()),
        };
        Scheduler::new(dag, selected, threads)
    }
}

fn role(resource_type: ResourceType) -> Role {
    use ResourceType::{Analysis, Model, Operation, Seed, Snapshot, Test, UnitTest};
    match resource_type {
        Model | Seed | Snapshot | Analysis | Operation => Role::Built,
        Test => Role::DataTest,
        UnitTest => Role::UnitTest,
        _ => Role::Other,
    }
}
