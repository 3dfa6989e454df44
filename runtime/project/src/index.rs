//! Puts parsed resources into the manifest, and refuses two of one `unique_id`.

use std::sync::Arc;

use indexmap::IndexMap;
use rabbet_manifest::Disabled;
use rabbet_report::Location;

use crate::parser::Parser;
use crate::problems::defined_twice;

/// Adds a resource to the enabled ones of its kind, or to the disabled.
pub struct ResourceIndex<'s, T> {
    pub parser: &'s Parser<'s>,
    pub enabled: &'s mut IndexMap<String, Arc<T>>,
    pub disabled: &'s mut IndexMap<String, Vec<Disabled>>,
}

impl<T> ResourceIndex<'_, T> {
    pub fn add(&mut self, resource: Arc<T>, wrap: fn(Arc<T>) -> Disabled) {
        let wrapped = wrap(resource.clone());
        let added = wrapped.resource();
        let unique_id = added.unique_id().to_owned();
        if !added.config().enabled {
            self.disabled.entry(unique_id).or_default().push(wrapped);
        } else if let Some(first) = self.enabled.insert(unique_id, resource).map(wrap) {
            let package = self.parser.package(added.package_name());
            let [first, second] =
                [first.resource(), added].map(|it| Location::file(package.shown(it.original_file_path())));
            self.parser.problems.error(defined_twice(added.resource_type().as_str(), added.name(), first, second));
        }
    }
}
