//! What every context of one invocation shares: the target, the project's settings and the macros.

use std::sync::{Arc, OnceLock};

use rabbet_contract::Descriptor;
use rabbet_files::yaml;
use rabbet_jinja::Value;
use rabbet_manifest::{Node, Quoting, Source};
use rabbet_report::Result;

use crate::library::{CORE, Library};
use crate::naming::NameCache;
use crate::permissions::Permissions;
use crate::query_comment::CommentCache;
use crate::relation::file_location;
use crate::{AdapterMethods, Json, JsonMap, LibraryMacro, Policy, PolicyChange, ProjectFlags, Relation, RunInfo};

/// The profile's output that is in use, and its adapter.
#[derive(Clone)]
pub struct TargetFacts {
    pub descriptor: Arc<Descriptor>,
    /// Jinja's `target`.
    pub values: JsonMap,
    pub database: Option<String>,
    pub schema: String,
    /// The adapter's methods that need no warehouse, for use while parsing.
    pub offline: Option<Arc<dyn AdapterMethods>>,
}

#[derive(Clone, Debug, Default)]
pub struct ProjectFacts {
    /// The root project's.
    pub name: String,
    pub quoting: PolicyChange,
    pub dispatch: Vec<DispatchOrder>,
    /// The root project too, but no built-in package.
    pub packages: Vec<PackageFacts>,
    /// The root project's `flags:`.
    pub flags: ProjectFlags,
}

/// An entry of `dispatch:`.
#[derive(Clone, Debug)]
pub struct DispatchOrder {
    pub namespace: String,
    pub search_order: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct PackageFacts {
    pub name: String,
    pub version: Option<String>,
    /// Its folder.
    pub root: String,
    /// Its `vars:`, as written.
    pub vars: yaml::Node,
    pub restrict_access: bool,
    /// Its folders, under dbt's names for them, such as `model_paths`.
    pub paths: crate::JsonMap,
}

pub struct Globals {
    run: Arc<RunInfo>,
    target: TargetFacts,
    project: ProjectFacts,
    target_value: Value,
    pub(crate) library: Library,
    pub(crate) names: NameCache,
    pub(crate) usual_aliases: OnceLock<bool>,
    pub(crate) comments: CommentCache,
}

impl Globals {
    /// Fails if a package has two macros of one name.
    pub fn new(
        run: Arc<RunInfo>,
        target: TargetFacts,
        project: ProjectFacts,
        macros: Vec<LibraryMacro>,
    ) -> Result<Arc<Self>> {
        let library = Library::new(&project.name, &target.descriptor, macros)?;
        let target_value = crate::target::target_value(&target);
        let (names, usual_aliases, comments) = Default::default();
        Ok(Arc::new(Self { run, target, project, target_value, library, names, usual_aliases, comments }))
    }

    pub fn run(&self) -> &Arc<RunInfo> {
        &self.run
    }

    pub fn target(&self) -> &TargetFacts {
        &self.target
    }

    pub fn project(&self) -> &ProjectFacts {
        &self.project
    }

    /// Whether a package is `dbt` or the adapter's.
    pub fn is_built_in(&self, package: &str) -> bool {
        self.library.is_built_in(package)
    }

    /// The package's macro, else the root project's, any package's or the built-in one.
    pub fn resolve_macro(&self, package: &str, name: &str) -> Option<&Arc<LibraryMacro>> {
        self.library.defined_in(package, name).or_else(|| self.library.by_name(name))
    }

    /// The package's macro alone. With no package: the root project's, any package's or the built-in one.
    pub fn find_macro(&self, package: Option<&str>, name: &str) -> Option<&Arc<LibraryMacro>> {
        package.map_or_else(|| self.library.by_name(name), |package| self.library.defined_in(package, name))
    }

    /// A relation that is quoted as the project says.
    pub fn relation(&self, database: Option<&str>, schema: Option<&str>, identifier: Option<&str>) -> Relation {
        let mut relation = Relation::new(&self.target.descriptor, database, schema, identifier);
        relation.quote = self.quoting();
        relation
    }

    /// Where a node is built.
    pub fn node_relation(&self, node: &Node) -> Relation {
        let mut relation = self.relation(node.database.as_deref(), Some(&node.schema), Some(&node.alias));
        relation.catalog = node.config.text("catalog").map(str::to_owned);
        relation
    }

    /// A source as its `relation_name` and freshness checks name it. Its own quoting outranks the project's.
    pub fn source_relation(&self, source: &Source) -> Result<Relation> {
        self.quoted_source(source, self.quoting())
    }

    pub(crate) fn quoted_source(&self, source: &Source, fallback: Policy) -> Result<Relation> {
        let takes_database =
            self.target.descriptor.relations.source_database_is_schema && source.schema == source.source_name;
        let schema =
            source.database.as_ref().filter(|name| takes_database && !name.is_empty()).unwrap_or(&source.schema);
        let mut relation = self.relation(source.database.as_deref(), Some(schema), Some(&source.identifier));
        let Quoting { database, schema, identifier, .. } = source.quoting;
        relation.quote = PolicyChange { database, schema, identifier }.applied_to(fallback);
        if self.is_file_source(source) {
            relation.external = file_location(&source_settings(source))?;
        }
        Ok(relation)
    }

    /// Whether the source is read from files, and names no table.
    pub fn is_file_source(&self, source: &Source) -> bool {
        self.file_source_setting(source, "external_location").is_some()
    }

    pub(crate) fn file_source_setting<'a>(&self, source: &'a Source, key: &str) -> Option<&'a Json> {
        let setting = source.config.get(key).or_else(|| source.meta.get(key)).or_else(|| source.source_meta.get(key));
        setting.filter(|_| self.target.descriptor.capabilities.file_sources)
    }

    pub(crate) fn quoting(&self) -> Policy {
        self.project.quoting.applied_to(self.target.descriptor.relations.quoting)
    }

    pub(crate) fn target_value(&self) -> Value {
        self.target_value.clone()
    }

    pub fn target_was_changed(&self) -> bool {
        crate::target::was_changed(&self.target_value)
    }

    pub(crate) fn package(&self, name: &str) -> Option<&PackageFacts> {
        self.project.packages.iter().find(|package| package.name == name)
    }

    /// The vars that a package's nodes see, the strongest first.
    pub(crate) fn var_layers(&self, package: &str) -> impl Iterator<Item = &yaml::Node> {
        let own = self.package(package).filter(|_| package != self.project.name);
        let declared = self
            .package(&self.project.name)
            .into_iter()
            .chain(own)
            .flat_map(move |project| project.vars.get(package).into_iter().chain([&project.vars]));
        std::iter::once(&self.run.cli_vars).chain(declared)
    }

    pub(crate) fn permissions_of(&self, callee: &LibraryMacro, caller: Permissions) -> Permissions {
        match callee.package.as_str() {
            CORE => caller,
            package if self.is_built_in(package) => Permissions::Adapter,
            _ => Permissions::Project,
        }
    }
}

/// What a file source's location can name.
fn source_settings(source: &Source) -> JsonMap {
    let names = [
        ("name", Json::from(source.name.as_str())),
        ("identifier", source.identifier.as_str().into()),
        ("schema", source.schema.as_str().into()),
        ("database", source.database.as_deref().into()),
        ("tags", source.tags.as_slice().into()),
        ("columns", serde_json::to_value(&source.columns).unwrap_or_default()),
    ];
    let configs = source.config.iter().filter(|(key, _)| !source.config.declares(key));
    let chosen = source.source_meta.iter().chain(&source.meta).chain(configs);
    let names = names.into_iter().map(|(key, value)| (key.to_owned(), value));
    names.chain(chosen.map(|(key, value)| (key.clone(), value.clone()))).collect()
}
