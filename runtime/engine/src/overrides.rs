//! Tells a project of its overrides that dbt's adapter would call, and rabbet's would not.

use rabbet_context::Context;
use rabbet_manifest::{Macro, Node};
use rabbet_report::{Diagnostic, Result};

use crate::workspace::Workspace;

/// Fails for one that is a step of the node's materialization, and so could have changed its rows.
pub fn refuse_uncalled_steps(materialization: &str, node: &Node, context: &Context) -> Result<()> {
    let globals = context.globals();
    let strategy = node.config.get("incremental_strategy").and_then(|it| it.as_str());
    let uses = std::iter::once(materialization).chain(strategy.filter(|_| materialization == "incremental"));
    let names = uses.filter_map(|it| globals.target().descriptor.unsupported.overrides.get(it)).flatten();
    let Some(own) = names.filter_map(|it| context.macro_named(it)).find(|it| !globals.is_built_in(&it.package)) else {
        return Ok(());
    };
    let problem = format!("overriding `{}` is not supported: rabbet's `{materialization}` has no such step", own.name);
    let fix = format!("rename or remove the macro, or give your project its own `{materialization}` materialization");
    Err(Diagnostic::compilation(problem).at(own.location()).hint(fix))
}

/// Warns of each other one, unless the project calls it itself.
pub fn warn_of_uncalled_helpers(Workspace { globals, manifest, project, .. }: &Workspace) {
    let is_called = |own: &Macro| {
        let by_macros = manifest.macros.values().filter(|it| !globals.is_built_in(&it.package_name));
        let by_nodes = manifest.nodes.values().flat_map(|it| &it.depends_on.macros);
        by_macros.flat_map(|it| &it.depends_on.macros).chain(by_nodes).any(|id| *id == own.unique_id)
    };
    let helpers = globals.target().descriptor.unsupported.helpers.iter();
    let overrides = helpers.filter_map(|name| manifest.macros.get(&format!("macro.{}.{name}", project.name)));
    for own in overrides.filter(|own| !is_called(own)) {
        rabbet_report::warn(format!(
            "{}: the macro `{}` has no effect. dbt's adapter would call it, and rabbet's has no such step.",
            own.original_file_path, own.name
        ));
    }
}
