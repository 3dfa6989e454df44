//! Finds what `ref()`, `source()`, `function()` and `metric()` name.
//!
//! The index is built at the first lookup and holds positions, so nothing is removed or reordered after that,
//! and what is added later is not found.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use rabbet_report::{Diagnostic, Result};

use crate::{Disabled, Manifest, Node, Outline, RefArgs, Resource, ResourceType, SemanticResource, Source, Spellings};

#[derive(Clone, Debug, Default)]
struct Positions {
    by_name: HashMap<String, Vec<usize>>,
    /// Made when a name is first missed.
    spellings: OnceLock<Spellings>,
}

impl Positions {
    fn of<'a>(&'a self, name: &str) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.by_name.get(name).into_iter().flatten().copied()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    refs: Positions,
    sources: Positions,
    functions: Positions,
    metrics: Positions,
    disabled: Positions,
}

fn positions<N: IntoIterator<Item = String>>(names_of_each: impl Iterator<Item = N>) -> Positions {
    let mut found = Positions::default();
    for (position, names) in names_of_each.enumerate() {
        names.into_iter().for_each(|name| found.by_name.entry(name).or_default().push(position));
    }
    found
}

impl Manifest {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index {
            refs: positions(self.nodes.outlines().map(|node| self.ref_names(node).into_iter().flatten())),
            disabled: positions(self.disabled.values().map(|same| same.first().map(|it| it.resource().name().into()))),
            sources: positions(self.sources.values().map(|it| [format!("{}.{}", it.source_name, it.name)])),
            functions: positions(self.functions.outlines().map(|function| [function.name.to_owned()])),
            metrics: positions(self.metrics.values().map(|metric| [metric.name.clone()])),
        })
    }

    /// A versioned model answers to `name.v2`, and its latest version to `name` too.
    fn ref_names(&self, node: Outline) -> [Option<String>; 2] {
        let is_refable =
            matches!(node.resource_type, ResourceType::Model | ResourceType::Seed | ResourceType::Snapshot);
        match node.is_versioned.then(|| self.nodes.get(node.unique_id)).flatten() {
            Some(model) => [Some(model.search_name()), model.is_latest_version().then(|| model.name.clone())],
            None => [is_refable.then(|| node.name.to_owned()), None],
        }
    }

    /// The disabled resources of a name, whatever their type and package.
    pub fn disabled_named(&self, name: &str) -> impl Iterator<Item = Resource<'_>> {
        let positions = self.index().disabled.of(name);
        positions.filter_map(|at| self.disabled.get_index(at)).flat_map(|(_, same)| same).map(Disabled::resource)
    }

    /// The node that a `ref()` in the package `from` means. The error says why there is none.
    pub fn resolve_ref(&self, wanted: &RefArgs, from: &str) -> Result<&Arc<Node>> {
        self.find_ref(wanted, from)?.ok_or_else(|| {
            let name = wanted.version.as_ref().map_or(wanted.name.clone(), |v| format!("{}.v{v}", wanted.name));
            let disabled =
                self.disabled_named(&wanted.name).filter(|it| it.as_node().is_some_and(|node| node.is_refable()));
            missing("model, seed or snapshot", &name, wanted.package.as_deref(), &self.index().refs, disabled)
        })
    }

    /// As `resolve_ref`, but only an ambiguous name is an error.
    pub fn find_ref(&self, wanted: &RefArgs, from: &str) -> Result<Option<&Arc<Node>>> {
        let versioned = wanted.version.as_ref().map(|version| format!("{}.v{version}", wanted.name));
        let name = versioned.as_deref().unwrap_or(&wanted.name);
        let found = self.index().refs.of(name).filter_map(|at| self.nodes.at(at));
        let preferred = self.prefer(found.clone(), |node| &node.package_name, wanted.package.as_deref(), from);
        if preferred.is_some() || wanted.package.is_some() {
            return Ok(preferred);
        }
        if found.clone().count() > 1 {
            let ids: Vec<_> = found.map(|node| node.unique_id.as_str()).collect();
            let message = format!("`ref('{}')` is ambiguous: it could mean {}", wanted.name, ids.join(" or "));
            return Err(Diagnostic::compilation(message).hint("name the package too: `ref('package', 'model')`"));
        }
        Ok(found.clone().next())
    }

    pub fn resolve_source(&self, source_name: &str, table: &str, from: &str) -> Result<&Arc<Source>> {
        self.find_source(source_name, table, from).ok_or_else(|| {
            let disabled = self
                .disabled_named(table)
                .filter(|it| matches!(it, Resource::Source(source) if source.source_name == source_name));
            missing("source", &format!("{source_name}.{table}"), None, &self.index().sources, disabled)
        })
    }

    pub fn find_source(&self, source_name: &str, table: &str, from: &str) -> Option<&Arc<Source>> {
        let mut found = self
            .index()
            .sources
            .of(&format!("{source_name}.{table}"))
            .filter_map(|at| Some(self.sources.get_index(at)?.1));
        self.prefer(found.clone(), |source| &source.package_name, None, from).or_else(|| found.next())
    }

    pub fn resolve_function(&self, name: &str, package: Option<&str>, from: &str) -> Result<&Arc<Node>> {
        let mut found = self.index().functions.of(name).filter_map(|at| self.functions.at(at));
        let preferred = self.prefer(found.clone(), |function| &function.package_name, package, from);
        preferred.or_else(|| found.next().filter(|_| package.is_none())).ok_or_else(|| {
            let disabled = self.disabled_named(name).filter(|it| it.resource_type() == ResourceType::Function);
            missing("function", name, package, &self.index().functions, disabled)
        })
    }

    pub fn resolve_metric(&self, name: &str, package: Option<&str>, from: &str) -> Result<&Arc<SemanticResource>> {
        let mut found = self.index().metrics.of(name).filter_map(|at| Some(self.metrics.get_index(at)?.1));
        let preferred = self.prefer(found.clone(), |metric| &metric.package_name, package, from);
        preferred.or_else(|| found.next().filter(|_| package.is_none())).ok_or_else(|| {
            let disabled = self.disabled_named(name).filter(|it| it.resource_type() == ResourceType::Metric);
            missing("metric", name, package, &self.index().metrics, disabled)
        })
    }

    /// The candidate in the named package or, with none named, in the root project or the caller's package.
    fn prefer<'a, T>(
        &self,
        found: impl Iterator<Item = &'a Arc<T>> + Clone,
        package_of: fn(&T) -> &String,
        named: Option<&str>,
        from: &str,
    ) -> Option<&'a Arc<T>> {
        let within = |package: &str| found.clone().find(|candidate| package_of(candidate) == package);
        let root = self.metadata.project_name.as_deref().unwrap_or(from);
        match named {
            Some(package) => within(package),
            None if self.refs_prefer_own_package => within(from).or_else(|| within(root)),
            None => within(root).or_else(|| within(from)),
        }
    }
}

fn missing<'a>(
    what: &str,
    name: &str,
    package: Option<&str>,
    known: &Positions,
    mut disabled: impl Iterator<Item = Resource<'a>>,
) -> Diagnostic {
    if let Some(found) = disabled.find(|it| package.is_none_or(|package| it.package_name() == package)) {
        return Diagnostic::compilation(format!("the {} `{name}` is disabled", found.resource_type()))
            .hint(format!("it is defined in {}; enable it, or disable what uses it", found.original_file_path()));
    }
    let place = package.map(|package| format!(" in the package `{package}`")).unwrap_or_default();
    let spellings = known.spellings.get_or_init(|| Spellings::new(known.by_name.keys().map(String::as_str)));
    Diagnostic::compilation(format!("a {what} named `{name}` was not found{place}")).suggest(name, spellings.near(name))
}
