//! Traces the columns of compiled models, parents first.

mod tree;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rabbet_context::CTE_PREFIX;
use rabbet_docs::{ColumnId, ColumnLineage, NodeLineage, Parents};
use rabbet_manifest::{Language, Node, NodeKind, Resource};
use rabbet_sql::{Lineage, Origins, Reader};
pub use tree::ColumnTree;

use crate::artifacts::{Catalog, without_secrets};
use crate::commands::CompiledCode;
use crate::workspace::Workspace;

struct Tracer<'a> {
    reader: Reader,
    /// By schema and name in lower case, each with its database. An ephemeral model is in no schema.
    named: HashMap<[String; 2], Vec<(Option<String>, &'a str)>>,
    lineage: ColumnLineage,
}

impl Workspace {
    /// A node that is not among those compiled has only the catalog's columns.
    pub fn column_lineage(&self, compiled: &CompiledCode, catalog: &Catalog) -> ColumnLineage {
        let reader = Reader::new(self.warehouse.descriptor());
        let mut tracer = Tracer { reader, named: HashMap::new(), lineage: ColumnLineage::default() };
        let has_columns =
            |it: &Resource| matches!(it, Resource::Source(_)) || it.as_node().is_some_and(|it| it.is_refable());
        let resources: Vec<_> = self.resources(&self.graph.parents_first()).filter(has_columns).collect();
        for resource in &resources {
            let built =
                catalog.columns(*resource).map(|columns| Vec::from_iter(columns.iter().map(|it| it.name.to_owned())));
            tracer.add_names(*resource);
            tracer.lineage.0.insert(resource.unique_id().to_owned(), untraced(*resource, built, "it was not compiled"));
        }
        for node in
            resources.iter().filter_map(|it| it.as_node()).filter(|it| !matches!(it.kind, NodeKind::Seed { .. }))
        {
            let traced = match compiled.get(node.unique_id.as_str()) {
                _ if node.language != Language::Sql => Err("it is not written in SQL".to_owned()),
                Some(Ok(compiled)) => tracer.trace(node, compiled.compiled_code.as_deref().unwrap_or_default()),
                Some(Err(_)) => Err("it does not compile".to_owned()),
                None => continue,
            };
            tracer.record(node, traced);
        }
        tracer.lineage
    }
}

/// A source's columns, and a seed's, have no parents.
fn untraced(resource: Resource, built: Option<Vec<String>>, reason: &str) -> NodeLineage {
    let is_input = resource.as_node().is_none_or(|node| matches!(node.kind, NodeKind::Seed { .. }));
    let parents = if is_input { Parents::default() } else { Parents::unknown(reason) };
    let unknown = built.is_none().then(|| if is_input { "it is not in the catalog" } else { reason }.to_owned());
    let columns = built.into_iter().flatten().map(|name| (name, parents.clone())).collect();
    NodeLineage { columns, unknown, rows: parents }
}

fn unfollowed(what: &str) -> String {
    without_secrets(format!("rabbet cannot follow {what}"))
}

impl<'a> Tracer<'a> {
    fn add_names(&mut self, resource: Resource<'a>) {
        let mut add = |database: &Option<String>, schema: &str, name: &str| {
            let namesakes = self.named.entry([schema, name].map(str::to_lowercase)).or_default();
            namesakes.push((database.as_ref().map(|it| it.to_lowercase()), resource.unique_id()));
        };
        match resource {
            Resource::Node(node) if node.is_ephemeral() => add(&None, "", &format!("{CTE_PREFIX}{}", node.alias)),
            Resource::Node(node) => {
                node.deferred.iter().chain([node]).for_each(|it| add(&it.database, &it.schema, &it.alias))
            }
            Resource::Source(source) => add(&source.database, &source.schema, &source.identifier),
            _ => {}
        }
    }

    /// A source may be a model's table. Then it is the one that the node asked for.
    fn node_named(&self, parts: &[String], reader: &Node) -> Option<&'a str> {
        let parts: Vec<_> = parts.iter().map(|part| part.to_lowercase()).collect();
        let (database, key) = match &parts[..] {
            [name] => (None, [String::new(), name.clone()]),
            [rest @ .., schema, name] => (rest.last(), [schema.clone(), name.clone()]),
            [] => return None,
        };
        let namesakes = self.named.get(&key)?.iter().filter(|(own, _)| database.is_none() || own.as_ref() == database);
        namesakes.map(|(_, id)| *id).min_by_key(|id| !reader.depends_on.nodes.iter().any(|parent| parent == id))
    }

    fn trace(&self, node: &Node, sql: &str) -> Result<Lineage, String> {
        let columns_of = |parts: &[String]| {
            let parent = self.lineage.0.get(self.node_named(parts, node)?).filter(|it| it.unknown.is_none())?;
            Some(parent.columns.iter().map(|(name, _)| name.clone()).collect())
        };
        self.reader.lineage(sql, &columns_of).map_err(|error| without_secrets(format!("its SQL {error}")))
    }

    fn parents(&self, node: &Node, origins: Origins) -> Parents {
        let column = |it: rabbet_sql::Origin| {
            Some(ColumnId { node: self.node_named(&it.relation, node)?.to_owned(), column: it.column })
        };
        Parents {
            known: origins.known.into_iter().filter_map(column).collect(),
            unknown: origins.unknown.map(|it| unfollowed(&it)),
        }
    }

    /// The catalog spells the names, and has those that the engine makes up.
    fn record(&mut self, node: &Arc<Node>, traced: Result<Lineage, String>) {
        let catalog = self.lineage.0.remove(&node.unique_id).filter(|it| it.unknown.is_none());
        let built = catalog.map(|it| Vec::from_iter(it.columns.into_iter().map(|(name, _)| name)));
        let lineage = match traced {
            Ok(traced) => self.with_names(node, traced, built),
            Err(reason) => untraced(Resource::Node(node), built, &reason),
        };
        self.lineage.0.insert(node.unique_id.clone(), lineage);
    }

    fn with_names(
        &self,
        node: &Node,
        Lineage { outputs, unknown, rows }: Lineage,
        built: Option<Vec<String>>,
    ) -> NodeLineage {
        let (unknown, names) = (unknown.map(|what| unfollowed(&what)), built.as_deref().unwrap_or_default());
        let spelled = |name: &String| {
            names.iter().find(|it| *it == name).or_else(|| names.iter().find(|it| it.eq_ignore_ascii_case(name)))
        };
        let (count, mut columns, mut has_unnamed) = (outputs.len(), Vec::new(), false);
        for (position, output) in outputs.into_iter().enumerate() {
            let by_place = names.get(position).filter(|_| unknown.is_none() && names.len() >= count);
            let name = output.name.map(|name| spelled(&name).cloned().unwrap_or_else(|| without_secrets(name)));
            match name.or(by_place.cloned()) {
                Some(name) => columns.push((name, self.parents(node, output.origins))),
                None => has_unnamed = true,
            }
        }
        let traced: BTreeSet<_> = columns.iter().map(|(name, _)| name.clone()).collect();
        let reason = Parents::unknown(unknown.as_deref().unwrap_or("its query does not give this column"));
        columns.extend(names.iter().filter(|name| !traced.contains(*name)).map(|name| (name.clone(), reason.clone())));
        let unknown = unknown.or_else(|| has_unnamed.then(|| "one of its columns has no alias".into()));
        NodeLineage { columns, unknown: unknown.filter(|_| built.is_none()), rows: self.parents(node, rows) }
    }
}
