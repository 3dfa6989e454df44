//! The `data` of a JSON log's line, with the keys that dbt gives each event.

use rabbet_manifest::DBT_VERSION;
use rabbet_report::{
    Event, Group, MASK, Moment, NodeInfo, NodeStage, NodeType, Position, Preview, PreviewContent, Record, RunResult,
    Status, StepResult, Totals, mask_secrets,
};
use serde_json::{Value, json};

use super::line::without_colours;
use super::wording::{OWN_VERSION, count_list, duration};

/// The version of dbt's JSON log format.
const LOG_VERSION: u8 = 3;

/// With its secrets masked. `message` is the event in words.
pub fn data(record: &Record, message: &str) -> Value {
    let mut data = fields(&record.event, message);
    if let Event::NodeFinished { group: Some(group), .. }
    | Event::NodeSkipped { group: Some(group), .. }
    | Event::BatchFinished { group: Some(group), .. }
    | Event::Problem { group: Some(group), .. } = &record.event
    {
        let Group { name, package_name, owner } = group;
        data["group"] = json!({"name": name, "package_name": package_name, "owner": owner});
    }
    if let Some(node) = &record.node {
        data["node_info"] = node_info(node);
    }
    masked(data)
}

/// Keys and numbers are masked too, since a node's `meta` can make either from a secret.
fn masked(value: Value) -> Value {
    match value {
        Value::String(text) => mask_secrets(&text).into(),
        Value::Number(number) if mask_secrets(&number.to_string()) == MASK => MASK.into(),
        Value::Array(items) => items.into_iter().map(masked).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (mask_secrets(&key).into_owned(), masked(value))).collect()
        }
        other => other,
    }
}

fn fields(event: &Event, message: &str) -> Value {
    match event {
        Event::Note { .. }
        | Event::Warning { .. }
        | Event::BlankLine
        | Event::CommandInterrupted
        | Event::Panicked { .. }
        | Event::NodeDispatched { .. }
        | Event::SlowestModels { .. }
        | Event::FreshnessChecked
        | Event::CatalogStarted
        | Event::CleanFinished
        | Event::ProfilesDir { .. }
        | Event::NoPackagesFound => json!({"msg": without_colours(message)}),
        Event::Print { text: message }
        | Event::JinjaLog { message, .. }
        | Event::ProblemMessage { message, .. }
        | Event::CatalogFailed { message }
        | Event::DebugOutput { line: message }
        | Event::DebugResult { line: message } => json!({"msg": message}),
        Event::CommandFailed { error } | Event::NodeErrored { error } | Event::OperationFailed { error } => {
            json!({"exc": error.to_string()})
        }
        Event::CompiledPath { path }
        | Event::CatalogWritten { path }
        | Event::CleanStarted { path }
        | Event::PathCleaned { path } => json!({"path": path}),

        Event::CommandStarted => {
            json!({"version": format!("={DBT_VERSION}"), "log_version": LOG_VERSION, "rabbet_version": OWN_VERSION})
        }
        Event::CommandFlags { flags } => json!({"args": Value::from_iter(flags.clone())}),
        Event::CommandCompleted { command, success, completed_at, seconds } => {
            json!({"command": command, "success": success, "completed_at": completed_at, "elapsed": seconds})
        }

        Event::AdapterRegistered { name, version } => {
            json!({"adapter_name": name, "adapter_version": format!("={version}")})
        }
        Event::ProjectParsed { counts } => json!({"stat_line": count_list(counts)}),
        Event::DefaultSelector { name } => json!({"name": name}),
        Event::ArtifactWritten { kind, path } => json!({"artifact_type": kind, "artifact_path": path}),
        Event::SqlSent { connection, sql } => json!({"conn_name": connection, "sql": sql}),
        Event::SqlAnswered { status, seconds } => json!({"status": status, "elapsed": seconds}),

        Event::RunStarted { threads, target, nodes } => {
            json!({"num_threads": threads, "target_name": target, "node_count": nodes})
        }
        Event::NodeStarted { description, at } => {
            json!({"description": description, "index": at.index, "total": at.total})
        }
        Event::NodeFinished { node, description, result, at, .. } => finished_node(node, description, result, *at),
        Event::NodeSkipped { resource_type, schema, name, at, .. } => json!({
            "resource_type": resource_type,
            "schema": schema,
            "node_name": name,
            "index": at.index,
            "total": at.total,
        }),
        Event::NodeRecorded { result, .. } => json!({"run_result": run_result(result)}),
        Event::BatchStarted { description, at } => {
            json!({"description": description, "batch_index": at.index, "total_batches": at.total})
        }
        Event::BatchErrored { unique_id, error } => json!({"unique_id": unique_id, "exc": error.to_string()}),
        Event::BatchFinished { description, result, at, .. } => json!({
            "description": description,
            "status": if result.status == Status::Success { &result.message } else { result.status.as_str() },
            "batch_index": at.index,
            "total_batches": at.total,
            "execution_time": result.seconds,
        }),
        Event::HookStarted { name, at } => json!({"statement": name, "index": at.index, "total": at.total}),
        Event::HookFinished { name, status, seconds, at: Position { index, total } } => {
            json!({"statement": name, "status": status, "index": index, "total": total, "execution_time": seconds})
        }
        Event::ExtractProgress { source, rows, bytes } => json!({"source": source, "rows": rows, "bytes": bytes}),

        Event::RunResults { results, seconds, success } => {
            let results: Vec<_> = results.iter().map(run_result).collect();
            json!({"results": results, "elapsed_time": seconds, "success": success})
        }
        Event::RunFinished { counts, seconds } => {
            json!({"stat_line": count_list(counts), "execution": duration(*seconds), "execution_time": seconds})
        }
        Event::RunSummary { errors, warnings, partial_successes, cancelled } => json!({
            "num_errors": errors,
            "num_warnings": warnings,
            "num_partial_success": partial_successes,
            "keyboard_interrupt": cancelled,
        }),
        Event::Problem { resource_type, name, path, .. } => {
            json!({"resource_type": resource_type, "node_name": name, "path": path})
        }
        Event::StoredFailures { relation } => json!({"relation_name": relation}),
        Event::RunTotals(totals @ Totals { pass, warn, error, skip, no_op }) => {
            let total = totals.sum();
            json!({"stats": {"pass": pass, "warn": warn, "error": error, "skip": skip, "noop": no_op, "total": total}})
        }

        Event::SeedSample { .. } => json!({"header": message}),
        Event::Preview(node) => preview(node),
        Event::NodePlanned { unique_id, action, reason, .. } => {
            json!({"msg": message, "unique_id": unique_id, "action": action.as_str(), "reason": reason})
        }
        Event::UnownedRelation { name, kind } => json!({"msg": message, "unowned": name, "type": kind}),

        Event::PackageAdded { file } => json!({"packages_filepath": file}),
        Event::LockFileUpdated { path } => json!({"lock_filepath": path}),
        Event::PackageInstalling { name } => json!({"package_name": name}),
        Event::PackageInstalled { version } => json!({"version_name": version}),
        Event::PackageUpdateAvailable { latest } => json!({"version_latest": latest}),
    }
}

fn finished_node(node: &NodeType, description: &str, result: &StepResult, at: Position) -> Value {
    let message = &result.message;
    let mut data = match node {
        NodeType::Model | NodeType::Function | NodeType::NoOp => json!({"description": description}),
        NodeType::Seed { schema, alias } => json!({"result_message": message, "schema": schema, "relation": alias}),
        NodeType::Snapshot => json!({"description": description, "result_message": message}),
        NodeType::Test { failures, .. } => {
            json!({"name": description, "num_failures": failures, "num_models": at.total})
        }
        NodeType::Extract { source, table } => {
            json!({"source_name": source, "table_name": table, "result_message": message})
        }
        NodeType::Freshness { source, table } => json!({"source_name": source, "table_name": table}),
    };
    if let NodeType::Test { attached_node: Some(attached), .. } = node {
        data["attached_node"] = json!(attached);
    }
    if let Some(reason) = &result.skip_reason {
        data["skip_reason"] = json!(reason);
    }
    // For a model, dbt gives the warehouse's answer as the status.
    let is_answered = matches!(node, NodeType::Model) && result.status != Status::Error;
    data["status"] = if is_answered { json!(message) } else { json!(result.status) };
    data["index"] = at.index.into();
    data["total"] = at.total.into();
    data["execution_time"] = result.seconds.into();
    data
}

fn run_result(result: &RunResult) -> Value {
    json!({
        "adapter_response": result.adapter_response,
        "execution_time": result.seconds,
        "message": result.message.as_deref().unwrap_or_default(),
        "num_failures": result.failures.unwrap_or(0),
        "status": result.status,
        "thread": result.thread,
        "timing_info": result.timing,
    })
}

fn preview(preview: &Preview) -> Value {
    let (key, text) = match &preview.content {
        PreviewContent::Sql(sql) => ("compiled", sql),
        PreviewContent::Rows { text, .. } => ("preview", text),
    };
    let mut data = json!({
        key: text,
        "node_name": preview.name,
        "unique_id": preview.unique_id,
        "is_inline": preview.is_inline,
        "output_format": if preview.as_json { "json" } else { "text" },
        "quiet": preview.quiet,
    });
    if let PreviewContent::Rows { rows, .. } = &preview.content {
        data["rows"] = rows.clone();
    }
    data
}

fn node_info(node: &NodeInfo) -> Value {
    let (status, finished_at) = match node.stage {
        NodeStage::Started => ("started", None),
        NodeStage::Compiling => ("compiling", None),
        NodeStage::Executing => ("executing", None),
        NodeStage::Finished { status, at } => (status.as_str(), Some(at)),
    };
    json!({
        "materialized": node.materialized,
        "meta": node.meta,
        "node_checksum": node.checksum,
        "node_finished_at": finished_at.map(without_zone).unwrap_or_default(),
        "node_name": node.name,
        "node_path": node.path,
        "node_relation": {
            "alias": node.relation.alias,
            "database": node.relation.database,
            "relation_name": node.relation.name,
            "schema": node.relation.schema,
        },
        "node_started_at": without_zone(node.started_at),
        "node_status": status,
        "resource_type": node.resource_type,
        "unique_id": node.unique_id,
    })
}

/// dbt gives these times no zone, and readers parse them so.
fn without_zone(moment: Moment) -> String {
    moment.0.strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string()
}
