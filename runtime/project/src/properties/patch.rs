//! Applies what property files say to the nodes that they describe.

use std::sync::Arc;

use rabbet_context::RunInput;
use rabbet_manifest::{Node, NodeKind, ResourceType};
use rabbet_report::{Diagnostic, Result};
use rayon::prelude::*;

use super::columns::to_columns;
use super::contract::apply_constraints;
use super::generic_test::{TestTarget, generic_tests};
use super::matching::{Match, Matcher};
use super::read::NodeEntry;
use super::shapes::NodeProperties;
use super::versions::Patch;
use crate::nodes::Draft;
use crate::parser::{MAX_BATCH, Parser};

/// Patches and finishes every draft, and gives the generic tests that the entries list.
pub fn apply_properties<'a>(
    parser: &Parser,
    drafts: &mut [Draft<'a>],
    entries: &[(ResourceType, NodeEntry<'a>)],
) -> Vec<Arc<Node>> {
    let matches = patch_drafts(parser, drafts, entries);
    let is_testable = |found: &&Match| {
        matches!(found.resource_type, ResourceType::Model | ResourceType::Seed | ResourceType::Snapshot)
    };
    let tests_of = |Match { entry, patch, drafts: found, .. }: &Match<'_, 'a>| {
        let node =
            found.first().map(|at| &*drafts[*at].node).filter(|node| node.package_name == entry.file.package.name);
        let tested = TestTarget::Node { name: &entry.body.name, version: patch.version, node };
        generic_tests(parser, entry, &tested, &patch.columns, patch.tests, entry.body.quote_columns)
    };
    matches.par_iter().with_max_len(MAX_BATCH).filter(is_testable).flat_map_iter(tests_of).collect()
}

/// Patches and finishes every draft.
pub fn patch_drafts<'e, 'a>(
    parser: &Parser,
    drafts: &mut [Draft<'a>],
    entries: &'e [(ResourceType, NodeEntry<'a>)],
) -> Vec<Match<'e, 'a>> {
    let matches = Matcher::new(parser, drafts).match_all(entries);
    let mut match_of = vec![None; drafts.len()];
    for found in &matches {
        found.drafts.iter().for_each(|at| match_of[*at] = Some(found));
    }
    drafts.par_iter_mut().zip(match_of).with_max_len(MAX_BATCH).for_each(|(draft, found)| {
        let mut traces = draft.traces;
        traces.watch(|| {
            if let Some(Match { entry, patch, .. }) = found {
                let outcome = apply(parser, draft, entry, patch).map_err(|error| entry.locate_error(error));
                draft.report(parser, outcome);
            }
            draft.finish(parser);
        });
        draft.traces = traces;
    });
    matches
}

fn apply(parser: &Parser, draft: &mut Draft, entry: &NodeEntry, patch: &Patch) -> Result<()> {
    let (properties, package) = (&entry.body, draft.package);
    let node = draft.node_mut();
    node.patch_path = Some(entry.file.id());
    node.description = patch.description.to_owned();
    node.columns = to_columns(&patch.columns);
    if let Some(version) = patch.version {
        node.name = properties.name.clone();
        node.unique_id = format!("model.{}.{}.v{version}", package.name, node.name);
        node.fqn.pop();
        node.fqn.extend([node.name.clone(), format!("v{version}")]);
    }
    patch.deprecation_date.inspect(|_| parser.globals.run().note(RunInput::TimeZone));
    apply_own_fields(node, properties, patch)?;

    if patch.version.is_some() || !patch.config.is_empty() {
        let unrendered = properties.unrendered_config.as_ref().filter(|_| patch.version.is_none());
        let outcome =
            draft.configure_with(parser, entry.file.package, &patch.config, unrendered.unwrap_or(&patch.config));
        outcome.map_err(|error| Diagnostic::from(error.clone()).at(entry.locate(&error.key)))?;
    }
    if draft.node.as_model().is_some() {
        apply_constraints(parser, draft, patch.constraints)?;
    }
    let node = draft.node_mut();
    if node.config.enabled {
        node.doc_blocks = parser.describe(package, &mut node.description)?;
        parser.describe_columns(package, &mut node.columns)?;
    }
    Ok(())
}

fn apply_own_fields(node: &mut Node, properties: &NodeProperties, patch: &Patch) -> Result<()> {
    match &mut node.kind {
        NodeKind::Model(model) => {
            (model.version, model.latest_version) = (patch.version.cloned(), patch.latest_version.cloned());
            model.deprecation_date = patch.deprecation_date.map(with_offset).transpose()?;
            model.time_spine = properties.time_spine.clone().filter(|_| patch.version == patch.latest_version);
            if let Some(column) = model.time_spine.as_ref().map(|spine| &spine.standard_granularity_column)
                && node.columns.named(column).is_none_or(|column| column.granularity.is_none())
            {
                return Err(Diagnostic::parsing(format!(
                    "its time spine needs a column `{column}` with a `granularity`"
                )));
            }
        }
        NodeKind::Function(function) => {
            function.returns =
                properties.returns.clone().ok_or_else(|| Diagnostic::parsing("it lacks the key `returns`"))?;
            (function.arguments, function.overloads) = (properties.arguments.clone(), properties.overloads.clone());
            let mut optional = function.arguments.iter().skip_while(|argument| argument.default_value.is_none());
            if let Some(late) = optional.find(|argument| argument.default_value.is_none()) {
                let message = format!("the argument `{}` has no default, but follows one that has", late.name);
                return Err(Diagnostic::parsing(message));
            }
        }
        _ => {}
    }
    Ok(())
}

/// A time without an offset is local.
fn with_offset(written: &str) -> Result<String> {
    let invalid = |error| Diagnostic::parsing(format!("`deprecation_date` must be a date or a time: {error}"));
    let pieces = jiff::fmt::temporal::Pieces::parse(written).map_err(invalid)?;
    let zone = pieces.to_numeric_offset().map_or_else(jiff::tz::TimeZone::system, jiff::tz::TimeZone::fixed);
    let time = pieces.date().to_datetime(pieces.time().unwrap_or_default()).to_zoned_datetime(zone).map_err(invalid)?;
    Ok(time.strftime("%Y-%m-%dT%H:%M:%S%.f%:z").to_string())
}
