//! The relations that a node reads, and what stands in for each.

use std::collections::HashSet;
use std::sync::Arc;

use rabbet_context::{Relation, RelationKind};
use rabbet_manifest::{Node, Resource};
use rabbet_warehouse::{Shape, StandIn, TypedColumn};

use super::{Check, Finding, Findings};
use crate::run::Worker;

pub struct Parent<'a> {
    pub resource: Resource<'a>,
    /// None if it is ephemeral.
    pub relation: Option<Relation>,
    pub finding: Option<Arc<Finding>>,
    /// None if the warehouse's own relation is read.
    pub shape: Option<Arc<Shape>>,
}

impl Parent<'_> {
    pub fn stand_in(&self) -> Option<StandIn> {
        let is_view = self.resource.config().materialized == "view";
        let relation = self.relation.clone()?.with_kind(if is_view { RelationKind::View } else { RelationKind::Table });
        Some(StandIn { relation, shape: self.shape.clone()? })
    }
}

impl<'a> Worker<'_, 'a> {
    /// With the parents of those that are ephemeral.
    pub(super) fn parents_of(&self, node: &Node, findings: &Findings) -> Vec<Parent<'a>> {
        let workspace = self.run.workspace;
        let (mut parents, mut seen) = (Vec::new(), HashSet::new());
        let mut waiting: Vec<_> = node.depends_on.nodes.iter().collect();
        while let Some(id) = waiting.pop() {
            let Some(resource) = workspace.manifest.resource(id).filter(|_| seen.insert(id)) else { continue };
            let relation = match resource {
                Resource::Node(node) if node.is_ephemeral() => {
                    waiting.extend(resource.parents());
                    None
                }
                Resource::Node(node) => Some(workspace.globals.node_relation(node)),
                Resource::Source(source) => workspace.globals.source_relation(source).ok(),
                _ => continue,
            };
            let finding = findings.get(id);
            parents.push(Parent {
                resource,
                relation,
                shape: finding.as_ref().and_then(|it| it.shape.clone()),
                finding,
            });
        }
        parents
    }
}

impl Check<'_, '_, '_> {
    /// None if the warehouse lacks the relation.
    pub(super) fn built_columns(&self, relation: &Relation) -> Option<Vec<TypedColumn>> {
        let session = &self.worker.session;
        session.use_stand_ins(Vec::new());
        let sql = format!("select * from {}", relation.render());
        let found = session.get_relation(&self.context, relation).ok().flatten();
        let columns = found.and_then(|_| session.describe(&self.context, &sql, &session.with_stand_ins(&sql)).ok());
        session.use_stand_ins(self.parents.iter().filter_map(Parent::stand_in).collect());
        columns
    }

    /// Drops the stand-in of each parent that is built with the same columns, and says whether there was one.
    pub(super) fn use_unchanged_parents(&mut self) -> bool {
        let is_unchanged = |parent: &Parent| {
            parent.stand_in().is_some_and(|it| self.built_columns(&it.relation).as_ref() == Some(&it.shape.columns))
        };
        let unchanged: Vec<_> = (0..self.parents.len()).filter(|at| is_unchanged(&self.parents[*at])).collect();
        unchanged.iter().for_each(|at| self.parents[*at].shape = None);
        !unchanged.is_empty()
    }
}
