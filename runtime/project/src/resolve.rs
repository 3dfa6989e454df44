//! Turns each `ref`, `source`, `metric` and `function` into an edge of the graph.

use std::sync::Arc;

use rabbet_manifest::{Access, Exposure, Manifest, Node, RefArgs, Resource, ResourceType};
use rabbet_report::{Diagnostic, Result, Warning};
use rayon::prelude::*;

use crate::parser::{Parser, push_new};

pub struct Resolver<'r> {
    pub parser: &'r Parser<'r>,
    pub manifest: &'r Manifest,
    /// False once a property file has failed, as a source may then be missing for that reason alone.
    pub knows_all_sources: bool,
}

/// What a resource depends on.
#[derive(Default)]
pub struct Parents {
    pub ids: Vec<String>,
    /// Something that it names is missing or disabled.
    pub incomplete: bool,
}

pub fn resolve_all(parser: &Parser, manifest: &mut Manifest, knows_all_sources: bool) {
    let resolver = Resolver { parser, manifest, knows_all_sources };
    let nodes: Vec<_> = manifest.nodes.values().chain(manifest.functions.values()).collect();
    let of_nodes: Vec<_> = nodes.into_par_iter().map(|node| resolver.of_node(node)).collect();
    let of_exposures: Vec<_> = manifest.exposures.values().map(|exposure| resolver.of_exposure(exposure)).collect();

    for (node, parents) in manifest.nodes.values_mut().chain(manifest.functions.values_mut()).zip(of_nodes) {
        let node = Arc::make_mut(node);
        node.depends_on.nodes = parents.ids;
        if parents.incomplete
            && let Ok(disabled) = node.config.with("enabled", false.into())
        {
            node.config = disabled;
        }
    }
    for (exposure, parents) in manifest.exposures.values_mut().zip(of_exposures) {
        Arc::make_mut(exposure).depends_on.nodes = parents.ids;
    }
}

impl Resolver<'_> {
    pub fn of_node(&self, node: &Arc<Node>) -> Parents {
        let from = Resource::Node(node);
        let mut parents = self.parents(from, &node.sources, &node.refs, &node.metrics);
        for call in &node.functions {
            let (package, name) = package_and_name(call);
            let found = self.manifest.resolve_function(name, package, &node.package_name);
            self.add(&mut parents, from, name, found.map(|function| &function.unique_id));
        }
        parents
    }

    fn of_exposure(&self, exposure: &Arc<Exposure>) -> Parents {
        self.parents(Resource::Exposure(exposure), &exposure.sources, &exposure.refs, &exposure.metrics)
    }

    pub fn parents(
        &self,
        from: Resource,
        sources: &[Vec<String>],
        refs: &[RefArgs],
        metrics: &[Vec<String>],
    ) -> Parents {
        let (manifest, own_package, mut parents) = (self.manifest, from.package_name(), Parents::default());
        for call in sources {
            let (source, table) = package_and_name(call);
            let found = manifest.resolve_source(source.unwrap_or_default(), table, own_package);
            if found.is_ok() || self.knows_all_sources {
                self.add(&mut parents, from, table, found.map(|source| &source.unique_id));
            }
        }
        for wanted in refs {
            let found = match manifest.find_ref(wanted, own_package) {
                Ok(found) => found.map_or_else(|| manifest.resolve_ref(wanted, own_package), Ok),
                Err(ambiguous) => {
                    self.fail(from, &wanted.name, ambiguous);
                    continue;
                }
            };
            if let Ok(target) = found
                && let Err(error) = self.check_access(from, target)
            {
                self.fail(from, &wanted.name, error);
            }
            self.add(&mut parents, from, &wanted.name, found.map(|node| &node.unique_id));
        }
        for call in metrics {
            let (package, name) = package_and_name(call);
            let found = manifest.resolve_metric(name, package, own_package);
            self.add(&mut parents, from, name, found.map(|metric| &metric.unique_id));
        }
        parents
    }

    fn add(&self, parents: &mut Parents, from: Resource, name: &str, found: Result<&String>) {
        let error = match found {
            Ok(id) => return push_new(&mut parents.ids, id),
            Err(error) => error,
        };
        parents.incomplete = true;
        if from.resource_type() != ResourceType::Test {
            return self.fail(from, name, error);
        }
        // Disabling a model is meant to disable its tests, so only a missing one is worth a warning.
        if self.manifest.disabled_named(name).next().is_none() {
            let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
            let message = format!(
                "The test {} ({}) will not run: {}{hint}",
                from.name(),
                from.original_file_path(),
                error.message
            );
            self.parser.problems.warn(Warning::NodeNotFoundOrDisabled, message);
        }
    }

    pub fn fail(&self, from: Resource, word: &str, error: Diagnostic) {
        let first_line = from.as_node().map_or(0, |node| node.lines_before_code) + 1;
        let at = self.parser.package(from.package_name()).locate(from.original_file_path(), first_line, word);
        self.parser.problems.error(error.about(format!("{} {}", from.resource_type(), from.name())).at(at));
    }

    fn check_access(&self, from: Resource, target: &Node) -> Result<()> {
        let Some(model) = target.as_model().filter(|_| from.resource_type() != ResourceType::SqlOperation) else {
            return Ok(());
        };
        let is_shut_out =
            from.package_name() != target.package_name && self.parser.package(&target.package_name).restrict_access;
        let scope = match model.access {
            Access::Private if from.group().is_none() || from.group() != target.group.as_deref() => {
                format!("private to the group `{}`", target.group.as_deref().unwrap_or_default())
            }
            Access::Private | Access::Protected if is_shut_out => {
                format!("kept inside the package `{}`", target.package_name)
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::parsing(format!("the model `{}` is {scope}, so it cannot be used here", target.name))
            .hint(format!("widen the `access` of `{}`", target.name)))
    }
}

fn package_and_name(call: &[String]) -> (Option<&str>, &str) {
    match call {
        [package, name] => (Some(package), name),
        other => (None, other.last().map_or("", String::as_str)),
    }
}
