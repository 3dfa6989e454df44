//! The stages of parsing, in order. Each runs on all cores and keeps the order of the files.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use rabbet_context::{Globals, RunInfo, TargetFacts, YamlRenderer};
use rabbet_manifest::{Disabled, Manifest, ResourceType};
use rabbet_report::{Diagnostic, Location, Result};
use rayon::prelude::*;
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use crate::cache::{Basis, CacheRequest, Inputs, NodeTraces, Saved};
use crate::discover::{File, discover};
use crate::facts::{metadata, project_facts};
use crate::index::ResourceIndex;
use crate::library::{self, BuiltInMacroFile, MacroCalls, ParsedMacro};
use crate::nodes::{absorb_overloads, drafts_in, grain_test, hook_drafts};
use crate::parser::{MAX_BATCH, Parser, seconds_now};
use crate::problems::{Problems, defined_twice, report};
use crate::properties::{self, Properties};
use crate::resolve::resolve_all;
use crate::settings::{read_selectors, with_installed_packages};
use crate::{Project, checks, semantic};

pub struct LoadRequest<'a> {
    pub project: &'a Project,
    pub run: Arc<RunInfo>,
    pub target: TargetFacts,
    pub built_in_macros: Vec<BuiltInMacroFile<'a>>,
    /// Whether `require-dbt-version` is checked.
    pub version_check: bool,
    /// With none, no earlier parse is used and this one cannot be kept.
    pub cache: Option<CacheRequest>,
}

pub struct Loaded {
    pub manifest: Manifest,
    /// The macro library, for running what was parsed.
    pub globals: Arc<Globals>,
    /// The root project first.
    pub packages: Vec<Project>,
    /// What a whole parse rests on, if it can be kept for later commands.
    pub basis: Option<Basis>,
}

/// Parses a project and its packages. Cycles are for the graph to find.
pub fn load(request: LoadRequest) -> Result<Loaded> {
    // All later parallel work shares these threads, and their memory.
    static POOL: LazyLock<Result<(), ThreadPoolBuildError>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(rabbet_jinja::STACK_SIZE).build_global());
    POOL.as_ref().map_err(|error| Diagnostic::runtime(format!("no thread could be started for parsing: {error}")))?;
    rayon::scope(|_| load_in_pool(request))
}

fn load_in_pool(request: LoadRequest) -> Result<Loaded> {
    let LoadRequest { project, run, target, built_in_macros, version_check, cache } = request;
    let packages = with_installed_packages(project, &run, &target.values)?;
    if version_check {
        Diagnostic::all(packages.iter().filter_map(|package| package.check_dbt_version().err()))?;
    }
    let find_files = || packages.par_iter().map(|it| discover(it, project, cache.is_some())).collect::<Vec<_>>();
    let (files, saved) = rayon::join(find_files, || cache.as_ref().and_then(Saved::read));
    let files: Vec<File> = files.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();

    let problems = Problems::default();
    let mut manifest = Manifest::default();
    manifest.metadata = metadata(project, &run, &target);
    manifest.refs_prefer_own_package = project.flags.require_ref_searches_node_package_before_root;
    let selectors = read_selectors(project, &YamlRenderer::for_project(&run, Some(&target.values)));
    manifest.selectors = problems.keep(selectors).unwrap_or_default();
    manifest.docs = library::read_docs(&files, &problems);

    let mut macros = library::read_macros(&files, &built_in_macros, seconds_now(), &problems);
    let library = macros.values().map(ParsedMacro::for_library).collect();
    let globals = Globals::new(run, target, project_facts(project, &packages), library)?;

    let inputs = cache.and_then(|cache| Inputs::new(cache, &files, &packages, &globals, &built_in_macros, &manifest));
    if let Some((saved, inputs)) = saved.zip(inputs.as_ref()).filter(|_| problems.error_count() == 0)
        && let Some((manifest, warnings)) = saved.update(inputs, &files, &packages, &globals, &macros, &manifest)
    {
        drop(files);
        return report(&warnings).map(|()| Loaded { manifest, globals, packages, basis: None });
    }

    macros.values_mut().collect::<Vec<_>>().into_par_iter().for_each(|found| {
        problems.keep(found.link(&globals));
    });
    let parser =
        Parser::new(&packages, &globals, manifest.docs.values(), MacroCalls::new(&macros, &globals), &problems);
    let traces = parse_resources(&parser, &files, macros, &mut manifest);
    drop(parser);
    drop(files);
    let warnings = problems.take()?;
    report(&warnings)?;
    let basis = inputs.and_then(|inputs| inputs.into_basis(&globals, &manifest, traces, warnings));
    Ok(Loaded { manifest, globals, packages, basis })
}

fn parse_resources(
    parser: &Parser,
    files: &[File],
    mut macros: IndexMap<String, ParsedMacro>,
    manifest: &mut Manifest,
) -> NodeTraces {
    let problems = parser.problems;
    let errors_before = problems.error_count();
    let properties = Properties::read(parser, files);
    let sources = properties::sources(parser, &properties.sources);
    let knows_all_sources = problems.error_count() == errors_before;

    for entry in &properties.macros {
        problems.keep(properties::patch_macro(parser, &mut macros, entry).map_err(|error| entry.locate_error(error)));
    }
    manifest.macros = macros.into_iter().map(|(id, found)| (id, Arc::new(found.entry))).collect();

    let mut drafts: Vec<_> =
        files.par_iter().with_max_len(MAX_BATCH).flat_map_iter(|file| drafts_in(parser, file)).collect();
    drafts.extend(parser.packages.iter().flat_map(|package| hook_drafts(parser, package)));
    let snapshots = properties.nodes.iter().filter(|(resource_type, _)| *resource_type == ResourceType::Snapshot);
    drafts.extend(snapshots.filter_map(|(_, entry)| properties::yaml_snapshot(parser, entry)));
    let mut tests = properties::apply_properties(parser, &mut drafts, &properties.nodes);
    absorb_overloads(parser, &mut drafts);
    tests.extend(drafts.iter().filter_map(|model| grain_test(parser, model)).map(|test| test.node));

    for (source, its_tests) in sources {
        ResourceIndex { parser, enabled: &mut manifest.sources, disabled: &mut manifest.disabled }
            .add(source, Disabled::Source);
        tests.extend(its_tests);
    }
    let traces = NodeTraces::of(&drafts);
    let (mut nodes, mut functions) = (IndexMap::with_capacity(drafts.len() + tests.len()), IndexMap::new());
    for node in drafts.into_iter().map(|draft| draft.node).chain(tests) {
        let enabled = if node.as_function().is_some() { &mut functions } else { &mut nodes };
        ResourceIndex { parser, enabled, disabled: &mut manifest.disabled }.add(node, Disabled::Node);
    }
    (manifest.nodes, manifest.functions) = (nodes.into(), functions.into());
    add_owned_resources(parser, &properties, manifest);
    semantic::add_resources(parser, files, &properties, manifest);

    resolve_all(parser, manifest, knows_all_sources);
    semantic::link(parser, manifest);
    properties::add_unit_tests(parser, files, &properties.unit_tests, manifest);
    // Freeing the properties of a large project takes long enough to give to another core.
    rayon::join(|| checks::complete_and_check(parser, manifest), || drop(properties));
    traces
}

fn add_owned_resources(parser: &Parser, properties: &Properties, manifest: &mut Manifest) {
    let problems = parser.problems;
    let mut index = ResourceIndex { parser, enabled: &mut manifest.exposures, disabled: &mut manifest.disabled };
    for entry in &properties.exposures {
        if let Some(exposure) =
            problems.keep(properties::exposure(parser, entry).map_err(|error| entry.locate_error(error)))
        {
            index.add(Arc::new(exposure), Disabled::Exposure);
        }
    }
    for entry in &properties.groups {
        if let Some(group) = problems.keep(properties::group(entry).map_err(|error| entry.locate_error(error)))
            && let Some(first) = manifest.groups.insert(group.unique_id.clone(), group)
        {
            problems.error(defined_twice(
                "group",
                &first.name,
                Location::file(first.original_file_path),
                entry.location(),
            ));
        }
    }
}
