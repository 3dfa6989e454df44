//! Chooses among macros by adapter: `adapter.dispatch`, and materializations.

use std::sync::Arc;

use rabbet_report::{Diagnostic, Result, Warning, warn_or_error};

use super::LibraryMacro;
use crate::Globals;

impl Globals {
    /// Tries each package of the namespace's search order, and in each the adapter's prefixes. With no such
    /// order, `bare` looks the prefixed names up.
    pub(crate) fn dispatch(
        &self,
        name: &str,
        namespace: Option<&str>,
        bare: impl Fn(&str) -> Option<Arc<LibraryMacro>>,
    ) -> Result<Arc<LibraryMacro>> {
        if let Some((package, name)) = name.split_once('.') {
            return Err(Diagnostic::compilation(format!("adapter.dispatch cannot take the dot in `{package}.{name}`"))
                .hint(format!("write adapter.dispatch('{name}', '{package}')")));
        }
        let packages = namespace.map(|namespace| self.search_order(namespace)).unwrap_or_default();
        let names = || self.library.prefixes.iter().map(|prefix| [prefix, "__", name].concat());
        let found = if packages.is_empty() {
            names().find_map(|name| bare(&name))
        } else {
            let mut namespaces = packages.iter().filter_map(|package| self.library.namespace(package));
            namespaces.find_map(|macros| names().find_map(|name| macros.get(&name))).cloned()
        };
        found.ok_or_else(|| {
            let place = if packages.is_empty() { String::new() } else { format!(" in {}", packages.join(", ")) };
            let tried = names().collect::<Vec<_>>().join(", ");
            Diagnostic::compilation(format!("No macro named '{name}' found to dispatch to: looked for {tried}{place}"))
        })
    }

    fn search_order<'a>(&'a self, namespace: &'a str) -> Vec<&'a str> {
        let project = self.project();
        match project.dispatch.iter().find(|order| order.namespace == namespace) {
            Some(order) if !order.search_order.is_empty() => order.search_order.iter().map(String::as_str).collect(),
            _ if self.is_built_in(namespace) || self.package(namespace).is_some() => vec![&project.name, namespace],
            _ => Vec::new(),
        }
    }

    /// The one for the nearest adapter wins; among those, the root project's, then a package's, then the built-in
    /// one. A package replaces a built-in materialization only if the project's flags let it.
    pub fn materialization(&self, name: &str) -> Result<&Arc<LibraryMacro>> {
        let library = &self.library;
        let names: Vec<_> =
            library.prefixes.iter().map(|adapter| format!("materialization_{name}_{adapter}")).collect();
        let best = names.iter().find_map(|name| library.by_name(name)).ok_or_else(|| self.no_materialization(name))?;
        let is_imported = best.package != library.root && !library.is_built_in(&best.package);
        if !is_imported || !names.iter().any(|name| library.built_in.contains_key(name)) {
            return Ok(best);
        }
        if !self.project().flags.require_explicit_package_overrides_for_builtin_materializations {
            let warning = format!("the package `{}` replaces the built-in `{name}` materialization", best.package);
            return warn_or_error(Warning::PackageMaterializationOverrideDeprecation, warning).map(|()| best);
        }
        let own = |name: &String| library.defined_in(&library.root, name).or_else(|| library.built_in.get(name));
        names.iter().find_map(own).ok_or_else(|| self.no_materialization(name))
    }

    fn no_materialization(&self, name: &str) -> Diagnostic {
        let known = self.library.by_name.keys().filter_map(|name| name.strip_prefix("materialization_"));
        let known = known.filter_map(|name| Some(name.rsplit_once('_')?.0)).filter(|known| *known != name);
        let adapter = &self.target().descriptor.name;
        Diagnostic::compilation(format!("No materialization '{name}' was found for adapter {adapter}"))
            .suggest(name, known)
    }
}
