//! Every macro, indexed once by the ways that dbt looks one up.

mod dependencies;
mod dispatch;

use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;
use rabbet_contract::Descriptor;
use rabbet_jinja::MacroDef;
use rabbet_report::{Diagnostic, Location, Result};

/// The package of rabbet's own macros. In Jinja it holds the adapter's too.
pub(crate) const CORE: &str = "dbt";

#[derive(Clone)]
pub struct LibraryMacro {
    pub unique_id: String,
    pub package: String,
    /// As Jinja calls it, such as `test_unique` or `materialization_view_default`.
    pub name: String,
    /// Its `id` is the `unique_id`.
    pub definition: Arc<MacroDef>,
}

impl LibraryMacro {
    pub fn location(&self) -> Location {
        let block = self.definition.block();
        Location::line(&*block.file, block.line)
    }
}

pub(crate) type Namespace = IndexMap<String, Arc<LibraryMacro>, RandomState>;

/// What a bare name stands for.
#[derive(Clone)]
pub(crate) enum Named {
    Macro(Arc<LibraryMacro>),
    Package(Arc<str>),
}

pub(crate) struct Library {
    root: String,
    /// The adapter's name, its parents', then `default`.
    prefixes: Vec<String>,
    /// The adapter's package, its parents', then `dbt`.
    built_in_packages: Vec<String>,
    /// By the package that defines them.
    defined: IndexMap<String, Namespace, RandomState>,
    /// The winner of each name among the built-in packages.
    built_in: Namespace,
    /// What every node sees, unless its own package has a macro of that name.
    everywhere: HashMap<String, Named>,
    /// The root project's, else any package's, else the built-in one.
    by_name: HashMap<String, Arc<LibraryMacro>>,
    by_id: HashMap<String, Arc<LibraryMacro>>,
}

impl Library {
    pub fn new(root: &str, descriptor: &Descriptor, macros: Vec<LibraryMacro>) -> Result<Self> {
        let adapters = || std::iter::once(&descriptor.name).chain(&descriptor.parents);
        let mut library = Self {
            root: root.to_owned(),
            prefixes: adapters().cloned().chain(["default".to_owned()]).collect(),
            built_in_packages: adapters().map(|name| format!("{CORE}_{name}")).chain([CORE.to_owned()]).collect(),
            by_id: HashMap::with_capacity(macros.len()),
            defined: IndexMap::default(),
            built_in: Namespace::default(),
            everywhere: HashMap::new(),
            by_name: HashMap::new(),
        };
        Diagnostic::all(macros.into_iter().filter_map(|it| library.define(Arc::new(it)).err()).collect::<Vec<_>>())?;
        library.index();
        Ok(library)
    }

    fn define(&mut self, new: Arc<LibraryMacro>) -> Result<()> {
        self.by_id.insert(new.unique_id.clone(), new.clone());
        let earlier = self.defined.entry(new.package.clone()).or_default().insert(new.name.clone(), new.clone());
        earlier.map_or(Ok(()), |earlier| {
            let message = format!("the package `{}` has two macros named `{}`", new.package, new.name);
            let hint = format!("the other is at {}; rename or remove one", earlier.location());
            Err(Diagnostic::compilation(message).at(new.location()).hint(hint))
        })
    }

    /// Each layer overwrites the weaker ones before it.
    fn index(&mut self) {
        let built_in = self.built_in_packages.iter().rev().filter_map(|package| self.defined.get(package));
        self.built_in = built_in.flat_map(Namespace::clone).collect();
        let root = self.defined.get(&self.root).into_iter().flatten();
        let users = self.defined.iter().filter(|(package, _)| !self.is_built_in(package));

        let macros = self.built_in.iter().chain(users.clone().flat_map(|(_, macros)| macros)).chain(root.clone());
        let by_name = macros.map(|(name, it)| (name.clone(), it.clone())).collect();

        let as_macro = |(name, it): (&String, &Arc<LibraryMacro>)| (name.clone(), Named::Macro(it.clone()));
        let packages = std::iter::once(CORE).chain(users.map(|(package, _)| package.as_str()));
        let packages = packages.map(|package| (package.to_owned(), Named::Package(package.into())));
        let everywhere = self.built_in.iter().map(as_macro).chain(packages).chain(root.map(as_macro)).collect();
        (self.by_name, self.everywhere) = (by_name, everywhere);
    }

    pub fn is_built_in(&self, package: &str) -> bool {
        self.built_in_packages.iter().any(|built_in| built_in == package)
    }

    pub fn by_id(&self, unique_id: &str) -> Option<&Arc<LibraryMacro>> {
        self.by_id.get(unique_id)
    }

    pub fn by_name(&self, name: &str) -> Option<&Arc<LibraryMacro>> {
        self.by_name.get(name)
    }

    pub fn defined_in(&self, package: &str, name: &str) -> Option<&Arc<LibraryMacro>> {
        self.defined.get(package)?.get(name)
    }

    /// What Jinja finds under `package.`.
    pub fn namespace(&self, package: &str) -> Option<&Namespace> {
        match package {
            CORE => Some(&self.built_in),
            _ => self.defined.get(package).filter(|_| !self.is_built_in(package)),
        }
    }

    /// The default behind `<adapter>__x` or `materialization_x_<adapter>`. dbt's adapters define many that rabbet's
    /// leave to the default, and an override calls the original by that name.
    pub fn inherited(&self, name: &str) -> Option<&Arc<LibraryMacro>> {
        const REDEFINED_BY_ADAPTERS: [&str; 3] = ["table", "view", "incremental"];
        let is_adapter = |prefix: &str| self.prefixes.iter().any(|known| known == prefix);
        if let Some((_, rest)) = name.split_once("__").filter(|(prefix, _)| is_adapter(prefix)) {
            return self.built_in.get(&format!("default__{rest}"));
        }
        let (kind, adapter) = name.strip_prefix("materialization_")?.split_once('_')?;
        let default = self.built_in.get(&format!("materialization_{kind}_default"));
        default.filter(|_| is_adapter(adapter) && REDEFINED_BY_ADAPTERS.contains(&kind))
    }

    /// The macros of `package` that outrank all others for its nodes.
    fn local(&self, package: &str) -> Option<&Namespace> {
        if package == self.root || package == CORE { None } else { self.namespace(package) }
    }

    /// What a bare name means to a node of `package`.
    pub fn named(&self, package: &str, name: &str) -> Option<Named> {
        let local = self.local(package).and_then(|macros| macros.get(name));
        local.cloned().map(Named::Macro).or_else(|| self.everywhere.get(name).cloned())
    }

    pub fn macro_named(&self, package: &str, name: &str) -> Option<Arc<LibraryMacro>> {
        if let Some(Named::Macro(found)) = self.named(package, name) { Some(found) } else { None }
    }

    /// Every name that [`Library::named`] answers, some perhaps twice.
    pub fn names(&self, package: &str) -> impl Iterator<Item = &str> {
        self.local(package).into_iter().flat_map(Namespace::keys).chain(self.everywhere.keys()).map(String::as_str)
    }
}
