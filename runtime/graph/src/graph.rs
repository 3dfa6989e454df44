//! A manifest's resources, numbered and linked by their dependencies.

use foldhash::{HashMap, HashMapExt};
use rabbet_manifest::{Manifest, Outline, ResourceType, Words};
use rabbet_report::{Diagnostic, Location, Result};
use rayon::prelude::*;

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
    /// The number of each of the manifest's outlines.
    pub(crate) in_manifest_order: Vec<Option<NodeIndex>>,
    pub(crate) dag: Dag,
}

struct Member<'a> {
    id: &'a str,
    resource_type: ResourceType,
    parents: Words<'a>,
}

impl<'a> Member<'a> {
    fn of(outline: Outline<'a>) -> Self {
        Self { id: outline.unique_id, resource_type: outline.resource_type, parents: outline.parents }
    }
}

impl Graph {
    /// Fails on a cycle, or on a dependency that the manifest lacks.
    pub fn new(manifest: &Manifest) -> Result<Self> {
        let listed = manifest.map_outlines(|it| it.enabled.then(|| Member::of(it)));
        let members = || listed.iter().enumerate().filter_map(|(position, member)| Some((member.as_ref()?, position)));
        let (sorted, positions) = rayon::join(
            || {
                let mut sorted: Vec<_> = members().map(|(member, position)| (member.id, member, position)).collect();
                sorted.par_sort_unstable_by_key(|(id, ..)| *id);
                sorted
            },
            || {
                let mut positions = HashMap::with_capacity(listed.len());
                positions.extend(members().map(|(member, position)| (member.id, position)));
                positions
            },
        );
        let mut in_manifest_order = vec![None; listed.len()];
        sorted.iter().enumerate().for_each(|(number, (.., position))| in_manifest_order[*position] = Some(number));
        let blame = |id: &str, message: String| {
            let error = Diagnostic::compilation(message);
            let Some(member) = manifest.resource(id) else { return error };
            error
                .about(format!("{} {}", member.resource_type(), member.name()))
                .at(Location::file(member.original_file_path()))
        };

        let parents_of = |member: &Member| {
            let number = |id| positions.get(id).and_then(|position| in_manifest_order[*position]);
            let missing = |id| blame(member.id, format!("it depends on `{id}`, which is missing or disabled"));
            member.parents.iter().map(|id| number(id).ok_or_else(|| missing(id))).collect::<Result<Vec<_>>>()
        };
        let each = sorted.par_iter().with_min_len(1024);
        let (ids, parents): (Vec<_>, Vec<_>) =
            each.map(|(id, member, _)| ((*id).to_owned(), parents_of(member))).unzip();
        let dag = Dag::with_parents(parents.into_iter().collect::<Result<_>>()?);
        if let Some(cycle) = dag.find_cycle() {
            let path: Vec<_> = cycle.iter().chain(cycle.first()).map(|node| ids[*node].as_str()).collect();
            let error = blame(&ids[cycle[0]], format!("Found a cycle: {}", path.join(" --> ")));
            return Err(error
                .hint("each of these depends on the next; remove one `ref`, or use `this` for a model's own table"));
        }
        let resource_types = sorted.iter().map(|(_, member, _)| member.resource_type).collect();
        Ok(Self { ids, resource_types, in_manifest_order, dag })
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
            Order::Dependencies => self.dag.above(&selected),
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
