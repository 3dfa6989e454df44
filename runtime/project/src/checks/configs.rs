//! Checks that each node's configs make sense together.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use rabbet_manifest::{Access, Config, Manifest, Node, NodeKind, Resource, Value, is_true};
use rabbet_report::{Diagnostic, Location, Result, Warning};

use crate::parser::Parser;
use crate::problems::Problems;

pub fn check(parser: &Parser, manifest: &mut Manifest) {
    manifest.nodes.values_mut().for_each(|node| complete(parser, node));
    manifest.resources().for_each(|resource| check_resource(parser, manifest, resource));
}

/// Gives a microbatch model's `begin` its full form.
pub fn complete(parser: &Parser, node: &mut Arc<Node>) {
    if runs_in_batches(parser, node) {
        match checked_microbatch(&node.config) {
            Ok(config) => Arc::make_mut(node).config = config,
            Err(error) => report(parser, Resource::Node(node), error),
        }
    }
}

pub fn check_resource(parser: &Parser, manifest: &Manifest, resource: Resource) {
    let outcome = check_group(manifest, resource).and_then(|()| resource.as_node().map_or(Ok(()), |it| check_node(it)));
    outcome.unwrap_or_else(|error| report(parser, resource, error));
    if let Some(model) = resource.as_node().filter(|node| node.as_model().is_some()) {
        warn_of_deprecations(parser, manifest, model);
        if runs_in_batches(parser, model) {
            warn_of_batches(parser, manifest, model);
        }
    }
}

fn report(parser: &Parser, resource: Resource, error: Diagnostic) {
    let at = Location::file(parser.package(resource.package_name()).shown(resource.original_file_path()));
    parser.problems.error(error.about(format!("{} {}", resource.resource_type(), resource.name())).at(at));
}

fn runs_in_batches(parser: &Parser, node: &Node) -> bool {
    let strategy = || parser.globals.find_macro(None, "get_incremental_microbatch_sql");
    node.config.is_microbatch()
        && (parser.root.flags.require_batched_execution_for_custom_microbatch_strategy
            || strategy().is_none_or(|found| parser.globals.is_built_in(&found.package)))
}

fn check_group(manifest: &Manifest, resource: Resource) -> Result<()> {
    let names = || manifest.groups.values().map(|group| group.name.as_str());
    match resource.group().filter(|name| !name.is_empty() && !names().any(|known| known == *name)) {
        Some(name) => Err(Diagnostic::parsing(format!("no group is named `{name}`")).suggest(name, names())),
        None => Ok(()),
    }
}

fn check_node(node: &Node) -> Result<()> {
    let config = &node.config;
    let guards_columns = || matches!(config.text("on_schema_change"), Some("append_new_columns" | "fail"));
    match &node.kind {
        NodeKind::Snapshot => check_snapshot(config),
        NodeKind::Model(model) if model.access == Access::Public && node.is_ephemeral() => {
            Err(Diagnostic::parsing("an ephemeral model cannot have `access: public`"))
        }
        NodeKind::Model(_) if config.contract.enforced && config.materialized == "incremental" && !guards_columns() => {
            Err(Diagnostic::parsing("an incremental model with a contract cannot ignore or drop changed columns")
                .hint("set `on_schema_change` to `append_new_columns` or `fail`"))
        }
        NodeKind::Function(function) if function.returns.data_type.is_empty() => {
            Err(Diagnostic::parsing("no property file says what it returns")
                .hint("list it under `functions`, with `returns: {data_type: ...}`"))
        }
        _ => Ok(()),
    }
}

fn check_snapshot(config: &Config) -> Result<()> {
    let has = |key| config.get(key).is_some_and(is_true);
    let problem = match config.text("strategy") {
        _ if !has("strategy") || !has("unique_key") => "a snapshot needs a `strategy` and a `unique_key`",
        _ if config.materialized != "snapshot" => "a snapshot must be materialized as `snapshot`",
        Some("check") if !has("check_cols") => "the `check` strategy needs `check_cols`",
        Some("check") if config.text("check_cols").is_some_and(|columns| columns != "all") => {
            "`check_cols` must be a list of columns, or `all`"
        }
        Some("timestamp") if !has("updated_at") => "the `timestamp` strategy needs `updated_at`",
        Some("timestamp") if has("check_cols") => "the `timestamp` strategy takes no `check_cols`",
        _ => return Ok(()),
    };
    Err(Diagnostic::parsing(problem))
}

/// The config with `begin` as a full time.
fn checked_microbatch(config: &Config) -> Result<Config> {
    let needs = |what: &str| Diagnostic::parsing(format!("a microbatch model needs {what}"));
    let is_unset_or =
        |key, fits: fn(&Value) -> bool| config.get(key).is_none_or(|value| value.is_null() || fits(value));
    config
        .event_time
        .as_ref()
        .ok_or_else(|| needs("`event_time`: the name of the column that places a row in time"))?;
    let begin = config.begin.as_deref().and_then(|begin| Pieces::parse(begin).ok());
    let begin = begin.ok_or_else(|| needs("`begin`: the date or time of its first batch, such as `2024-01-31`"))?;
    config.batch_size.ok_or_else(|| needs("`batch_size`: `hour`, `day`, `month` or `year`"))?;
    if !is_unset_or("lookback", Value::is_u64) {
        return Err(needs("a whole number of batches as its `lookback`"));
    }
    if !is_unset_or("concurrent_batches", Value::is_boolean) {
        return Err(needs("true or false as its `concurrent_batches`"));
    }
    let time = begin.time().unwrap_or_default();
    Ok(config.with("begin", begin.with_time(time).to_string().into())?)
}

fn warn_of_batches(parser: &Parser, manifest: &Manifest, model: &Node) {
    let descriptor = &parser.globals.target().descriptor;
    if model.config.concurrent_batches == Some(true) && !descriptor.capabilities.concurrent_batches {
        let message = format!(
            "The batches of {} will run one at a time: {} cannot run them at once",
            model.name, descriptor.name
        );
        parser.problems.warn(Warning::InvalidConcurrentBatchesConfig, message);
    }
    let mut inputs = model.depends_on.nodes.iter().filter_map(|id| manifest.resource(id));
    if !inputs.any(|input| input.config().event_time.is_some()) {
        let message = format!(
            "No input of the microbatch model {} has an `event_time`, so each batch reads all their rows",
            model.name
        );
        let warn = if parser.root.flags.require_all_warnings_handled_by_warn_error {
            Problems::warn
        } else {
            Problems::warn_only
        };
        warn(parser.problems, Warning::MicrobatchModelNoEventTimeInputs, message);
    }
}

fn warn_of_deprecations(parser: &Parser, manifest: &Manifest, model: &Node) {
    let deprecation = |node: &Node| {
        let date = node.as_model()?.deprecation_date.clone()?;
        Some((date.parse::<Timestamp>().ok()? < Timestamp::now(), date))
    };
    if let Some((true, date)) = deprecation(model) {
        let message =
            format!("The model {} has been deprecated since {date}; disable or remove it", model.search_name());
        parser.problems.warn(Warning::DeprecatedModel, message);
    }
    for parent in model.depends_on.nodes.iter().filter_map(|id| manifest.nodes.get(id)) {
        if let Some((has_passed, date)) = deprecation(parent) {
            let event = if has_passed { Warning::DeprecatedReference } else { Warning::UpcomingReferenceDeprecation };
            let message =
                format!("The model {} uses {}, whose deprecation date is {date}", model.name, parent.search_name());
            parser.problems.warn(event, message);
        }
    }
}
