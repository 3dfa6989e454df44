//! The comment on each statement, which says in the warehouse's own logs who sent it.

use std::sync::Arc;

use rabbet_manifest::{DBT_VERSION, Node, NodeKind, Resource, ResourceType, Value};
use rabbet_project::QueryCommentText;
use rabbet_warehouse::QueryComment;

use crate::workspace::Workspace;

/// Rendered only if a statement is sent.
pub(super) fn query_comment(workspace: &Workspace, name: &str, about: Option<Resource>) -> Option<QueryComment> {
    let (globals, name, settings) = (workspace.globals.clone(), name.to_owned(), &workspace.project.query_comment);
    let render: Box<dyn Fn() -> _ + Send> = match &settings.text {
        QueryCommentText::Off => return None,
        QueryCommentText::Default => {
            let label = if about.is_some() { "node_id" } else { "connection_name" };
            Box::new(move || Ok(Some(usual_comment(&globals.target().values, label, &name))))
        }
        QueryCommentText::Custom(template) => {
            let (template, node) = (template.clone(), about.map(as_node));
            Box::new(move || globals.query_comment(&template, &name, node.as_ref()))
        }
    };
    let append = settings.append.unwrap_or(workspace.globals.target().descriptor.capabilities.appends_query_comment);
    Some(QueryComment { render, append, labels_jobs: settings.job_label })
}

/// Cost reports pick statements out by these keys, and by `"app": "dbt"`.
fn usual_comment(target: &rabbet_manifest::Map, label: &str, name: &str) -> String {
    let [profile, target] = ["profile_name", "target_name"].map(|key| target.get(key).unwrap_or(&Value::Null));
    let name = Value::from(name);
    let json = format!(
        r#"{{"app": "dbt", "dbt_version": "{DBT_VERSION}", "profile_name": {profile}, "target_name": {target}, "{label}": {name}}}"#
    );
    // With no star, no name can open or close a comment.
    json.replace('*', r"\u002a")
}

/// A source or a unit test, as the `node` of a project's own comment.
fn as_node(resource: Resource) -> Arc<Node> {
    resource.as_node().cloned().unwrap_or_else(|| {
        let is_unit_test = resource.resource_type() == ResourceType::UnitTest;
        Arc::new(Node {
            kind: if is_unit_test { NodeKind::UnitTest } else { NodeKind::SqlOperation },
            unique_id: resource.unique_id().to_owned(),
            name: resource.name().to_owned(),
            package_name: resource.package_name().to_owned(),
            path: resource.path().to_owned(),
            original_file_path: resource.original_file_path().to_owned(),
            fqn: resource.fqn().to_vec(),
            tags: resource.tags().to_vec(),
            config: resource.config().clone(),
            ..Node::default()
        })
    })
}
