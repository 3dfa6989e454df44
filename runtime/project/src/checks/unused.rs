//! Warns of configs that have no effect: paths that match nothing, and keys that look mistyped.

use std::collections::{HashMap, HashSet};

use rabbet_manifest::{Disabled, Manifest};
use rabbet_report::{Warning, nearest};

use crate::config::ConfigTree;
use crate::parser::Parser;

/// Keys that materializations read, though no kind of resource declares them.
const UNDECLARED_KEYS: [&str; 10] = [
    "audit_columns",
    "skip_merge_on_empty_source",
    "merge_update_columns",
    "merge_exclude_columns",
    "incremental_predicates",
    "invalidate_hard_deletes",
    "hard_deletes",
    "sql_header",
    "indexes",
    "extract",
];

pub fn warn(parser: &Parser, manifest: &Manifest) {
    warn_of_paths(parser, manifest);
    let mut seen = HashSet::new();
    for resource in manifest.resources().filter(|resource| resource.package_name() == parser.root.name) {
        let config = resource.config();
        for key in config.explicit().keys().filter(|key| !config.declares(key) && seen.insert(*key)) {
            let known = config.kind().defaults().keys().map(String::as_str).chain(UNDECLARED_KEYS);
            if let Some(meant) = nearest(key, known).filter(|meant| meant != key) {
                let (name, file) = (resource.name(), resource.original_file_path());
                let message =
                    format!("The config `{key}` of {name} ({file}) is not a known one; did you mean `{meant}`?");
                parser.problems.warn_only(Warning::CustomKeyInConfigDeprecation, message);
            }
        }
    }
}

fn warn_of_paths(parser: &Parser, manifest: &Manifest) {
    let mut unused = Vec::new();
    let is_read = |section: &str| section != "analyses" || parser.root.flags.require_corrected_analysis_fqns;
    for (section, tree) in parser.root.configs.iter().filter(|(section, _)| is_read(section)) {
        let enabled = manifest.resources().filter(|resource| parser.section_of(resource.resource_type()) == section);
        let all = enabled.chain(manifest.disabled.values().flatten().map(Disabled::resource));
        let fqns: Vec<_> = all.map(|resource| resource.fqn()).collect();
        find_unused(tree, section, &fqns, &mut unused);
    }
    if !unused.is_empty() {
        let message = format!("These paths in dbt_project.yml configure nothing:\n- {}", unused.join("\n- "));
        parser.problems.warn(Warning::UnusedResourceConfigPath, message);
    }
}

/// `fqns` are what remains of those that reach this level.
fn find_unused(level: &ConfigTree, path: &str, fqns: &[&[String]], unused: &mut Vec<String>) {
    let mut below: HashMap<_, Vec<_>> = HashMap::new();
    for (first, rest) in fqns.iter().filter_map(|fqn| fqn.split_first()) {
        below.entry(first).or_default().push(rest);
    }
    for (name, folder) in &level.folders {
        find_unused(folder, &format!("{path}.{name}"), below.get(name).map_or(&[], Vec::as_slice), unused);
    }
    if !level.configs.is_empty() && fqns.is_empty() {
        unused.push(path.to_owned());
    }
}
