//! Checks that no two nodes share a name or a place in the warehouse.

use std::collections::HashMap;

use rabbet_manifest::{Manifest, Node};
use rabbet_report::{Diagnostic, Location, Warning};

use crate::parser::Parser;

pub fn check(parser: &Parser, manifest: &Manifest) {
    let file = |node: &Node| parser.package(&node.package_name).shown(&node.original_file_path);
    let fail = |node: &Node, error: Diagnostic| {
        parser.problems.error(error.about(node.subject()).at(Location::file(file(node))))
    };
    let refuses_spaces = parser.root.flags.require_resource_names_without_spaces;
    let refuses_shared_names = parser.root.flags.require_unique_project_resource_names;

    let (mut by_name, mut by_relation) = (HashMap::new(), HashMap::new());
    for node in manifest.nodes.values() {
        if refuses_spaces && node.name.contains(' ') {
            fail(
                node,
                Diagnostic::runtime("its name holds a space")
                    .hint("rename it, and set an `alias` if its table needs one"),
            );
        }
        if node.is_refable()
            && let Some(other) = by_name.insert((&node.package_name, &node.name), node)
            && (node.version().is_none() || other.version().is_none())
        {
            let message =
                format!("{} ({}) has the same name, so a `ref` could mean either", other.unique_id, file(other));
            if refuses_shared_names || node.version().or(other.version()).is_some() {
                fail(node, Diagnostic::compilation(message).hint("rename one of them"));
                continue;
            }
            parser
                .problems
                .warn(Warning::DuplicateNameDistinctNodeTypesDeprecation, format!("{}: {message}", node.unique_id));
        }
        if (node.is_refable() || node.relation_name.is_some())
            && let Some(other) = by_relation.insert((&node.database, &node.schema, &node.alias), node)
        {
            let relation = parser.globals.node_relation(node).render();
            let message =
                format!("it would be built as {relation}, and so would {} ({})", other.unique_id, file(other));
            fail(node, Diagnostic::compilation(message).hint("give one of them another `alias` or `schema`"));
        }
    }
}

pub fn check_spaces(parser: &Parser, manifest: &Manifest) {
    let sources =
        manifest.sources.values().map(|it| ("source", &it.source_name, &it.package_name, &it.original_file_path));
    let models = manifest.semantic_models.values();
    let models = models.map(|it| ("semantic model", &it.name, &it.package_name, &it.original_file_path));
    for (kind, name, package, file) in sources.chain(models).filter(|(_, name, ..)| name.contains(' ')) {
        let (problem, file) =
            (format!("name of the {kind} `{name}` holds a space"), parser.package(package).shown(file));
        if parser.root.flags.require_source_and_semantic_model_names_without_spaces {
            parser
                .problems
                .error(Diagnostic::runtime(format!("the {problem}")).at(Location::file(file)).hint("rename it"));
        } else {
            parser.problems.warn(Warning::ResourceNamesWithSpacesDeprecation, format!("The {problem} ({file})"));
        }
    }
}
