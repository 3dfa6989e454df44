//! The facts about a node that each of its events carries.

use rabbet_manifest::Resource;
use rabbet_report::{NodeInfo, NodeRelation, NodeScope, NodeStage};

use crate::results::{Moment, NodeResult};

#[must_use]
pub fn enter_stage(resource: Resource, stage: NodeStage, started_at: Moment) -> NodeScope {
    let relation = |alias: &str, database: &Option<String>, schema: &str, name: &Option<String>| NodeRelation {
        database: database.clone().unwrap_or_default(),
        schema: schema.to_owned(),
        alias: alias.to_owned(),
        name: name.clone().unwrap_or_default(),
    };
    let (relation, meta) = match resource {
        Resource::Node(it) => (relation(&it.alias, &it.database, &it.schema, &it.relation_name), &it.meta),
        Resource::Source(it) => (relation("", &it.database, &it.schema, &it.relation_name), &it.meta),
        _ => (NodeRelation::default(), resource.config().mapping("meta")),
    };
    NodeScope::enter(NodeInfo {
        unique_id: resource.unique_id().to_owned(),
        name: resource.name().to_owned(),
        resource_type: resource.resource_type().to_string(),
        path: resource.path().to_owned(),
        materialized: resource.config().text("materialized").unwrap_or_default().to_owned(),
        checksum: resource.as_node().map(|node| node.checksum.checksum.clone()).unwrap_or_default(),
        meta: meta.clone(),
        relation,
        started_at,
        stage,
    })
}

#[must_use]
pub fn enter_finished(result: &NodeResult) -> NodeScope {
    let stage = NodeStage::Finished { status: result.status(), at: result.finished_at };
    enter_stage(result.resource, stage, result.started_at)
}
