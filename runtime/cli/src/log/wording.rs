//! Puts each event into words. Scripts match on many of them, so those are dbt's.

use rabbet_manifest::DBT_VERSION;
use rabbet_report::{Colour, Event, PlanAction, Preview, PreviewContent, Style, Totals, counted, mask_secrets};
use serde_json::{Value, json};

use super::progress::ProgressLines;

pub const OWN_VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Wording {
    style: Style,
    progress: ProgressLines,
}

impl Wording {
    pub fn new(style: Style, printer_width: usize) -> Self {
        Self { style, progress: ProgressLines::new(style, printer_width) }
    }

    /// With its secrets masked.
    pub fn message(&self, event: &Event) -> String {
        mask_secrets(&self.unmasked(event)).into_owned()
    }

    fn unmasked(&self, event: &Event) -> String {
        let Self { style, progress } = self;
        match event {
            Event::Note { message, .. }
            | Event::Warning { message, .. }
            | Event::Print { text: message }
            | Event::JinjaLog { message, .. }
            | Event::Panicked { report: message }
            | Event::SlowestModels { line: message }
            | Event::CatalogFailed { message }
            | Event::DebugOutput { line: message }
            | Event::DebugResult { line: message } => message.clone(),
            Event::BlankLine => String::new(),

            Event::CommandStarted => format!("Running with dbt={DBT_VERSION} (rabbet {OWN_VERSION})"),
            Event::CommandFlags { flags } => format!("Flags: {}", Value::from_iter(flags.clone())),
            Event::CommandInterrupted => "Cancelling. Interrupt again to exit at once.".into(),
            Event::CommandFailed { error } => format!("Encountered an error:\n{error}"),
            Event::CommandCompleted { command, success, seconds, .. } => {
                let ended = if *success { "succeeded" } else { "failed" };
                format!("Command `{command}` {ended} after {seconds:.2} seconds")
            }

            Event::AdapterRegistered { name, version } => format!("Registered adapter: {name}={version}"),
            Event::ProjectParsed { counts } => format!("Found {}", count_list(counts)),
            Event::DefaultSelector { name } => format!("Using default selector {name}"),
            Event::ArtifactWritten { kind, path } => format!("Wrote artifact {kind} to {path}"),
            Event::SqlSent { connection, sql } => format!("On {connection}: {sql}"),
            Event::SqlAnswered { status, seconds } => format!("SQL status: {status} in {seconds:.3} seconds"),

            Event::RunStarted { threads, target, .. } => format!("Concurrency: {threads} threads (target='{target}')"),
            Event::NodeDispatched { unique_id } => format!("Began running node {unique_id}"),
            Event::NodeStarted { description, at } => progress.started(*at, description),
            Event::NodeErrored { error } | Event::BatchErrored { error, .. } => error.to_string(),
            Event::NodeFinished { node, description, result, at, .. } => {
                progress.finished(*at, node, description, result)
            }
            Event::NodeSkipped { is_relation: true, schema, name, at, .. } => {
                progress.skipped(*at, &format!("relation {schema}.{name}"))
            }
            Event::NodeSkipped { resource_type, name, at, .. } => {
                progress.skipped(*at, &format!("{resource_type} {name}"))
            }
            Event::NodeRecorded { unique_id, .. } => format!("Finished running node {unique_id}"),
            Event::BatchStarted { description, at } => format!("Batch {}", progress.started(*at, description)),
            Event::BatchFinished { description, result, at, .. } => progress.batch_finished(*at, description, result),
            Event::HookStarted { name, at } => progress.started(*at, &format!("hook: {name}")),
            Event::HookFinished { name, status, seconds, at } => progress.hook_finished(*at, name, *status, *seconds),
            Event::ExtractProgress { source, rows, bytes } => {
                format!("Copying {source}: {rows} rows so far ({} MB)", bytes / 1_000_000)
            }

            Event::RunResults { .. } => "Command end result".into(),
            Event::RunFinished { counts, seconds } => {
                format!("Finished running {}{} ({seconds:.2}s).", count_list(counts), duration(*seconds))
            }
            Event::RunSummary { cancelled: true, .. } => {
                style.paint(Colour::Yellow, "Exited because of keyboard interrupt")
            }
            Event::RunSummary { errors, partial_successes, warnings, .. } => {
                let (colour, text) = run_summary(*errors, *partial_successes, *warnings);
                style.paint(colour, text)
            }
            Event::Problem { is_warning, resource_type, name, path, .. } => {
                let (colour, word) = if *is_warning { (Colour::Yellow, "Warning") } else { (Colour::Red, "Failure") };
                style.paint(colour, format!("{word} in {resource_type} {name} ({path})"))
            }
            Event::ProblemMessage { message, .. } => format!("  {message}"),
            Event::CompiledPath { path } => format!("  compiled code at {path}"),
            Event::StoredFailures { relation } => {
                let query = format!("select * from {relation}");
                let rule = "-".repeat(query.chars().count());
                format!("  See test failures:\n  {rule}\n  {query}\n  {rule}")
            }
            Event::RunTotals(totals @ Totals { pass, warn, error, skip, no_op }) => {
                format!("Done. PASS={pass} WARN={warn} ERROR={error} SKIP={skip} NO-OP={no_op} TOTAL={}", totals.sum())
            }

            Event::SeedSample { schema, alias } => format!("Sample of table: {schema}.{alias}"),
            Event::FreshnessChecked => "Done.".into(),
            Event::OperationFailed { error } => format!("Encountered an error while running operation: {error}"),
            Event::Preview(node) => preview(node),
            Event::NodePlanned { title, title_width, action, reason, .. } => {
                let action = style.paint(plan_colour(*action), format!("{:7}", action.as_str()));
                format!("{action} {title:title_width$}  {reason}")
            }
            Event::UnownedRelation { name, kind } => format!("  {kind} {name}"),

            Event::CatalogStarted => "Building catalog".into(),
            Event::CatalogWritten { path } => format!("Catalog written to {path}"),
            Event::CleanStarted { path } => format!("Checking {path}/*"),
            Event::PathCleaned { path } => format!("Cleaned {path}/*"),
            Event::CleanFinished => "Finished cleaning all paths.".into(),
            Event::ProfilesDir { path } => format!("profiles.yml is read from {path}"),

            Event::NoPackagesFound => "No packages were found in packages.yml".into(),
            Event::PackageAdded { file } => format!("Added the package to {file}"),
            Event::LockFileUpdated { path } => format!("Updating lock file in file path: {path}"),
            Event::PackageInstalling { name } => format!("Installing {name}"),
            Event::PackageInstalled { version } => format!("Installed from {version}"),
            Event::PackageUpdateAvailable { latest } => format!("Updated version available: {latest}"),
        }
    }
}

/// `2 models, 1 seed`
pub fn count_list(counts: &[(String, usize)]) -> String {
    counts.iter().map(|(noun, count)| counted(*count, noun)).collect::<Vec<_>>().join(", ")
}

/// Starts with a space, as dbt's field `execution` does.
pub fn duration(seconds: f64) -> String {
    let minutes = (seconds / 60.0) as u64;
    format!(" in {} hours {} minutes and {:.2} seconds", minutes / 60, minutes % 60, seconds % 60.0)
}

fn run_summary(errors: usize, partial_successes: usize, warnings: usize) -> (Colour, String) {
    let (error_count, warning_count) = (counted(errors, "error"), counted(warnings, "warning"));
    let partial_count = counted(partial_successes, "partial success");
    match (errors, partial_successes, warnings) {
        (0, 0, 0) => (Colour::Green, "Completed successfully".into()),
        (0, 0, _) => (Colour::Yellow, format!("Completed with {warning_count}:")),
        (0, _, _) => (Colour::Yellow, format!("Completed with {partial_count} and {warning_count}")),
        _ => (Colour::Red, format!("Completed with {error_count}, {partial_count}, and {warning_count}:")),
    }
}

fn plan_colour(action: PlanAction) -> Colour {
    match action {
        PlanAction::Run => Colour::Plain,
        PlanAction::Skip => Colour::Green,
        PlanAction::Maybe | PlanAction::Blocked => Colour::Yellow,
        PlanAction::Fail => Colour::Red,
    }
}

fn preview(Preview { name, is_inline, content, as_json, quiet, .. }: &Preview) -> String {
    if *as_json {
        let (key, value) = match content {
            PreviewContent::Sql(sql) => ("compiled", &json!(sql)),
            PreviewContent::Rows { rows, .. } => ("show", rows),
        };
        return format!("{:#}", if *is_inline { json!({key: value}) } else { json!({"node": name, key: value}) });
    }
    let node = if *is_inline { "inline node".into() } else { format!("node '{name}'") };
    match content {
        PreviewContent::Sql(text) | PreviewContent::Rows { text, .. } if *quiet => text.clone(),
        PreviewContent::Sql(sql) => format!("Compiled {node} is:\n{sql}"),
        PreviewContent::Rows { text, .. } => format!("Previewing {node}:\n{text}"),
    }
}
