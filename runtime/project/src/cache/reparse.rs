//! Parses single files again, by the steps of a whole parse, and puts their nodes in the place of the saved ones.
//!
//! That is sound only while nothing that the rest of the project reads of such a node has changed.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rabbet_context::Globals;
use rabbet_manifest::{Disabled, Manifest, Node, NodeKind, Resource, ResourceType, Value};
use rayon::prelude::*;

use super::NodeTraces;
use crate::Project;
use crate::checks::{check_resource, complete};
use crate::discover::{File, Role};
use crate::library::MacroCalls;
use crate::nodes::{Draft, drafts_in, grain_test, hook_drafts};
use crate::parser::Parser;
use crate::problems::Problems;
use crate::properties::{Properties, patch_drafts};
use crate::python_text::to_json;
use crate::resolve::Resolver;

/// Gives the number of nodes that were parsed, or why the whole project must be.
pub fn take_in(
    changed: &[&File],
    traces: &NodeTraces,
    files: &[File],
    packages: &[Project],
    globals: &Arc<Globals>,
    manifest: &mut Manifest,
) -> Result<usize, String> {
    let is_code =
        |file: &File| matches!(file.role, Role::Model | Role::SingularTest | Role::Analysis | Role::Snapshots);
    if let Some(file) = changed.iter().find(|file| !is_code(file)) {
        return Err(format!("{} has changed", file.shown()));
    }
    let mut due: HashSet<_> = changed.iter().map(|file| (&*file.package.name, &*file.original)).collect();
    for id in &traces.volatile {
        let disabled = manifest.disabled.get(id).into_iter().flatten().map(Disabled::resource);
        let same_id = manifest.resource(id).into_iter().chain(disabled);
        due.extend(same_id.map(|it| (it.package_name(), it.original_file_path())));
    }
    if due.is_empty() {
        return Ok(0);
    }
    let is_due = |package, path| due.contains(&(package, path));
    let disabled = manifest.disabled.values().flatten().filter_map(|it| it.resource().as_node());
    let disabled: Vec<_> = disabled.filter(|it| is_due(&it.package_name, &it.original_file_path)).collect();
    let enabled = manifest.nodes.filtered(|it| due.contains(&(it.package_name, it.original_file_path)));
    let mut old: Vec<_> = enabled.chain(disabled.iter().copied()).collect();
    if let Some(node) = old.iter().find(|node| traces.warned.contains(&node.unique_id)) {
        return Err(format!("{} had a warning", node.unique_id));
    }

    let problems = Problems::default();
    let parser = Parser::new(packages, globals, manifest.docs.values(), MacroCalls::default(), &problems);
    let due_files: Vec<_> = files.iter().filter(|it| is_due(&it.package.name, &it.original)).collect();
    let mut drafts = parse(&parser, &due_files, &old, files).ok_or("a changed file has an error or a warning")?;
    // The disabled are not written again, so one must be just as it was.
    for was in disabled {
        let is_edited =
            changed.iter().any(|it| it.package.name == was.package_name && it.original == was.original_file_path);
        let is_same = |it: &Draft| !is_edited && as_written(&it.node) == as_written(was);
        let place = drafts.iter().position(|it| it.node.unique_id == was.unique_id && is_same(it));
        drafts.swap_remove(place.ok_or_else(|| format!("the disabled {} has changed", was.unique_id))?);
        old.retain(|node| !Arc::ptr_eq(node, was));
    }
    let mut old: HashMap<_, _> = old.into_iter().map(|node| (node.unique_id.as_str(), node)).collect();
    let replace = |Draft { node, .. }| {
        let id = node.unique_id.clone();
        let new = old.remove(id.as_str()).and_then(|old| replacement(&parser, manifest, old, node));
        new.ok_or_else(|| format!("the change to {id} can reach other nodes"))
    };
    let new = drafts.into_iter().map(replace).collect::<Result<Vec<_>, _>>()?;
    if let Some(id) = old.keys().next() {
        return Err(format!("{id} is gone"));
    }
    let count = new.len();
    new.into_iter().for_each(|node| manifest.nodes.insert(node));
    Ok(count)
}

/// The nodes of those files, and the hooks if `old` has any. None if they bring a problem.
fn parse<'a>(
    parser: &Parser<'a>,
    due: &[&'a File<'a>],
    old: &[&Arc<Node>],
    files: &'a [File<'a>],
) -> Option<Vec<Draft<'a>>> {
    let described: HashSet<_> =
        old.iter().filter_map(|it| Some((it.patch_path.clone()?, it.resource_type(), it.name.as_str()))).collect();
    let patch_paths: HashSet<_> = described.iter().map(|(path, ..)| path).collect();
    let property_files = files.iter().filter(|file| file.role == Role::Properties && patch_paths.contains(&file.id()));
    let mut entries = Properties::read(parser, property_files).nodes;
    entries.retain(|(kind, entry)| described.contains(&(entry.file.id(), *kind, entry.body.name.as_str())));
    // The property files are as they were, and so are their warnings.
    parser.problems.take().ok()?;

    let mut drafts: Vec<_> = due.par_iter().flat_map_iter(|file| drafts_in(parser, file)).collect();
    let is_hook_of = |it: &Node, name: &str| it.resource_type() == ResourceType::Operation && it.package_name == name;
    let with_hooks = parser.packages.iter().filter(|package| old.iter().any(|it| is_hook_of(it, &package.name)));
    drafts.extend(with_hooks.flat_map(|package| hook_drafts(parser, package)));
    patch_drafts(parser, &mut drafts, &entries);
    let tests: Vec<_> = drafts.iter().filter_map(|model| grain_test(parser, model)).collect();
    drafts.extend(tests);
    parser.problems.take().ok()?.is_empty().then_some(drafts)
}

/// The new node, linked and checked. None unless it can stand in for the old one.
fn replacement(parser: &Parser, manifest: &Manifest, old: &Arc<Node>, mut new: Arc<Node>) -> Option<Arc<Node>> {
    let parents = Resolver { parser, manifest, knows_all_sources: true }.of_node(&new);
    let node = Arc::make_mut(&mut new);
    node.depends_on.nodes = parents.ids;
    if let (NodeKind::Model(model), Some(old)) = (&mut node.kind, old.as_model()) {
        model.primary_key = old.primary_key.clone();
    }
    complete(parser, &mut new);

    let problems_of = |node| {
        check_resource(parser, manifest, Resource::Node(node));
        parser.problems.take().ok()
    };
    let has_same_problems = problems_of(&new)? == problems_of(old)?;
    let has_unit_test = manifest.unit_tests.values().any(|test| test.depends_on.nodes.contains(&old.unique_id));
    let is_seed = old.resource_type() == ResourceType::Seed;
    (!parents.incomplete
        && has_same_problems
        && as_others_see(&new) == as_others_see(old)
        && (!has_unit_test || new.depends_on.macros == old.depends_on.macros)
        && (!is_seed || new.config == old.config))
        .then_some(new)
}

/// What parsing reads of a node for its tests, its children and the checks across nodes.
fn as_others_see(node: &Node) -> impl PartialEq {
    let config = &node.config;
    let own_keys: Vec<_> = config.explicit().keys().filter(|key| !config.declares(key)).collect();
    let place = (&node.database, &node.schema, &node.alias, &node.relation_name);
    let model = node.as_model().map(|it| (it.access, &it.constraints, &it.deprecation_date, &it.version));
    (&node.name, &node.fqn, config.enabled, place, &node.group, &config.event_time, own_keys, &node.columns, model)
}

fn as_written(node: &Node) -> Value {
    let mut fields = to_json(&Node { created_at: 0.0, ..node.clone() });
    // Reading a disabled node drops the line ends that were saved.
    fields["raw_code"] = node.raw_code.as_str().into();
    fields
}
