//! `graph_summary.json`: the graph's edges, with nodes by number.

use rabbet_graph::{Graph, NodeIndex};
use rabbet_manifest::ResourceType;
use rabbet_report::Result;
use serde::{Serialize, Serializer};

use crate::workspace::Workspace;

#[derive(Serialize)]
struct GraphSummary<'a> {
    _invocation_id: &'a str,
    #[serde(serialize_with = "vertices")]
    linked: &'a Graph,
}

#[derive(Serialize)]
struct Vertex<'a> {
    name: &'a str,
    r#type: ResourceType,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    succ: &'a [NodeIndex],
}

fn vertices<S: Serializer>(graph: &&Graph, to: S) -> Result<S::Ok, S::Error> {
    let vertex = |node| Vertex { name: graph.id(node), r#type: graph.resource_type(node), succ: graph.children(node) };
    to.collect_map((0..graph.ids().len()).map(|node| (node, vertex(node))))
}

impl Workspace {
    pub fn write_graph_summary(&self) -> Result<()> {
        if !self.flags().write_json {
            return Ok(());
        }
        let summary = GraphSummary { _invocation_id: &self.invocation.id, linked: &self.graph };
        self.write_artifact("GraphSummary", &self.target_dir.join("graph_summary.json"), &summary)
    }
}
