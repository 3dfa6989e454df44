//! What the Jinja contexts and the manifest's `metadata` are told about the project.

use rabbet_context::{DispatchOrder, PackageFacts, PolicyChange, ProjectFacts, RunInfo, TargetFacts};
use rabbet_manifest::{Map, Metadata, Quoting};
use serde_json::json;

use crate::Project;
use crate::settings::Paths;
use crate::yaml_file::into_map;

pub fn project_facts(root: &Project, packages: &[Project]) -> ProjectFacts {
    let Quoting { database, schema, identifier, .. } = root.quoting;
    let dispatch = root.dispatch.iter().cloned();
    let facts = |package: &Project| PackageFacts {
        name: package.name.clone(),
        version: package.version.clone(),
        root: package.root.display().to_string(),
        vars: package.vars.clone(),
        restrict_access: package.restrict_access,
        paths: named_paths(&package.paths),
    };
    ProjectFacts {
        name: root.name.clone(),
        flags: root.flags.clone(),
        quoting: PolicyChange { database, schema, identifier },
        dispatch: dispatch
            .map(|it| DispatchOrder { namespace: it.macro_namespace, search_order: it.search_order })
            .collect(),
        packages: packages.iter().map(facts).collect(),
    }
}

fn named_paths(paths: &Paths) -> Map {
    into_map(json!({
        "model_paths": paths.models, "macro_paths": paths.macros, "seed_paths": paths.seeds, "test_paths": paths.tests,
        "analysis_paths": paths.analyses, "snapshot_paths": paths.snapshots, "function_paths": paths.functions,
        "osi_paths": paths.osi, "docs_paths": paths.docs,
        "asset_paths": paths.assets, "clean_targets": paths.clean_targets,
        "target_path": paths.target, "log_path": paths.log, "packages_install_path": paths.packages_install,
    }))
}

pub fn metadata(project: &Project, run: &RunInfo, target: &TargetFacts) -> Metadata {
    let usual = target.descriptor.relations.quoting;
    let usual = Quoting {
        database: Some(usual.database),
        schema: Some(usual.schema),
        identifier: Some(usual.identifier),
        column: None,
    };
    Metadata {
        generated_at: format!("{:.6}", jiff::Timestamp::now()),
        invocation_id: Some(run.invocation_id.clone()),
        invocation_started_at: Some(format!("{:.6}", run.started_at)),
        run_started_at: Some(format!("{:.6}", run.started_at)),
        env: rabbet_report::environment().custom().map(|(name, value)| (name.to_owned(), value.into())).collect(),
        project_name: Some(project.name.clone()),
        project_id: Some(crate::python_text::md5_hex(&project.name)),
        adapter_type: Some(target.descriptor.name.clone()),
        quoting: Some(project.quoting.or(usual)),
        ..Metadata::default()
    }
}
