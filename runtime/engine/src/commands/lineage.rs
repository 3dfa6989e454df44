//! `lineage MODEL.COLUMN`: what a column comes from, and what depends on it.

use rabbet_manifest::Resource;
use rabbet_manifest::ResourceType::{Model, Seed, Snapshot, Source};
use rabbet_report::{Diagnostic, Result};

use super::Task;
use crate::lineage::ColumnTree;
use crate::{Outcome, PreviewOutput, log};

/// What a user may call it.
fn names(resource: Resource) -> Vec<String> {
    let own = match resource {
        Resource::Node(node) if node.is_refable() => {
            let is_latest = node.version().is_none() || node.is_latest_version();
            [node.search_name()].into_iter().chain(is_latest.then(|| node.name.clone())).collect()
        }
        Resource::Source(source) => vec![format!("{}.{}", source.source_name, source.name)],
        _ => return Vec::new(),
    };
    let with_package = own.iter().map(|name| format!("{}.{name}", resource.package_name()));
    own.iter().cloned().chain(with_package).chain([resource.unique_id().to_owned()]).collect()
}

impl<'a> Task<'a> {
    pub(super) fn lineage(self, asked: &str, output: PreviewOutput) -> Result<Outcome> {
        let (workspace, (resource, column)) = (self.workspace, self.column_named(asked)?);
        let id = resource.unique_id();
        let mut below = workspace.graph.downstream(workspace.graph.index_of(id).as_slice());
        below.retain(|node| [Model, Seed, Snapshot, Source].contains(&workspace.graph.resource_type(*node)));
        // A child's other parents decide what its names mean.
        let nodes = workspace.graph.upstream(&below);
        let (compiled, catalog) = (self.compile_each(&nodes, false)?, self.catalog_of(&nodes));
        if let Some(error) = catalog.errors().first() {
            return Err(Diagnostic::runtime(format!("the warehouse's columns cannot be read:\n{error}")));
        }
        let lineage = workspace.column_lineage(&compiled.code, &catalog);
        let own = lineage.0.get(id).ok_or_else(|| Diagnostic::runtime(format!("`{asked}` has no lineage")))?;
        let Some((column, _)) = own.column(column) else {
            let problem = match &own.unknown {
                Some(reason) => format!("the columns of {} are not known: {reason}", resource.name()),
                None => format!("{} has no column `{column}`", resource.name()),
            };
            return Err(Diagnostic::runtime(problem).suggest(column, own.columns.iter().map(|(name, _)| name.as_str())));
        };
        let tree = ColumnTree::new(&lineage, &workspace.manifest, id, column);
        log::print(match output {
            PreviewOutput::Text => tree.to_text(&workspace.manifest),
            PreviewOutput::Json => serde_json::json!(tree).to_string(),
        });
        Ok(Outcome::Done)
    }

    /// Both the node's name and the column's may have dots.
    fn column_named(self, asked: &'a str) -> Result<(Resource<'a>, &'a str)> {
        let named: Vec<_> = self.workspace.manifest.resources().map(|it| (it, names(it))).collect();
        for (dot, _) in asked.rmatch_indices('.') {
            let found: Vec<_> = named.iter().filter(|(_, names)| names.iter().any(|it| *it == asked[..dot])).collect();
            match found[..] {
                [] => {}
                [(only, _)] => return Ok((*only, &asked[dot + 1..])),
                _ => {
                    let ids: Vec<_> = found.iter().map(|(it, _)| it.unique_id()).collect();
                    return Err(Diagnostic::runtime(format!("several nodes are named `{}`", &asked[..dot]))
                        .hint(format!("write one of {}", ids.join(", "))));
                }
            }
        }
        let node = asked.rsplit_once('.').map_or(asked, |(node, _)| node);
        Err(Diagnostic::runtime(format!("`{asked}` names no column of a model, seed, snapshot or source"))
            .hint("write it as `orders.amount`, or for a source as `shop.payments.amount`")
            .suggest(node, named.iter().flat_map(|(_, names)| names).map(String::as_str).filter(|name| *name != node)))
    }
}
