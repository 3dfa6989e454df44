//! `results`, `schemas` and `database_schemas`, as `on-run-end` hooks see them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rabbet_context::{node_value, resource_value, unsupported};
use rabbet_jinja::{DateTime, Method, Object, Result, Value};
use rabbet_manifest::{Node, Resource, ResourceType};

use crate::results::{Moment, NodeResult, Status, Timing};
use crate::workspace::Workspace;

pub(super) fn end_hook_names(workspace: &Workspace, results: &[NodeResult]) -> Vec<(&'static str, Value)> {
    let built = results.iter().filter(|it| !matches!(it.status(), Status::Error | Status::Fail | Status::Skipped));
    let built = built.filter_map(|result| result.resource.as_node()).filter(|node| workspace.has_relation(node));
    let places: BTreeSet<_> = built.map(|node| (node.database.as_deref(), node.schema.as_str())).collect();
    let schemas: BTreeSet<_> = places.iter().map(|(_, schema)| *schema).collect();

    let is_hook = |result: &NodeResult| result.resource.resource_type() == ResourceType::Operation;
    let shown = results.iter().filter(|it| !it.is_ephemeral() && (!is_hook(it) || it.status() == Status::Error));
    vec![
        ("results", Value::list(shown.map(result_value))),
        ("schemas", Value::list(schemas)),
        ("database_schemas", Value::list(places.iter().map(|(database, name)| Value::tuple([*database, Some(name)])))),
    ]
}

/// Python's dataclass: attributes, and `to_dict()`.
struct Record {
    class: &'static str,
    fields: Vec<(&'static str, Value)>,
}

impl Record {
    fn to_dict(&self) -> Result<Value> {
        let fields = self.fields.iter().filter(|(name, _)| *name != "skipped");
        Ok(Value::dict(fields.map(|(name, value)| Ok((name, plain(value)?))).collect::<Result<Vec<_>>>()?))
    }
}

/// A field as `to_dict()` gives it.
fn plain(value: &Value) -> Result<Value> {
    if let Some(record) = value.downcast::<Record>() {
        record.to_dict()
    } else if let Some(time) = value.downcast::<DateTime>() {
        Ok(if time.zone.is_some() { time.isoformat() } else { time.isoformat() + "Z" }.into())
    } else if let Some(list) = value.downcast::<rabbet_jinja::List>() {
        list.to_vec().iter().map(plain).collect()
    } else {
        Ok(value.clone())
    }
}

impl Object for Record {
    fn type_name(&self) -> &str {
        self.class
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::RESULT.has(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.fields.iter().find(|(field, _)| *field == name).map(|(_, value)| value.clone()))
    }

    fn method(&self, name: &str) -> Option<Method> {
        (name == "to_dict").then(|| Method::new(|this: &Self, _| this.to_dict()))
    }

    fn repr(&self) -> String {
        let fields: Vec<_> = self.fields.iter().map(|(name, value)| format!("{name}={}", value.repr())).collect();
        format!("{}({})", self.class, fields.join(", "))
    }

    fn to_json(&self) -> Option<serde_json::Value> {
        self.to_dict().and_then(|dict| dict.to_json()).ok()
    }
}

fn timing_value(timing: &Timing) -> Value {
    let naive = |moment: Moment| Value::from(DateTime::naive(jiff::tz::TimeZone::UTC.to_datetime(moment.0)));
    let fields = vec![
        ("name", timing.name.into()),
        ("started_at", naive(timing.started_at)),
        ("completed_at", naive(timing.completed_at)),
    ];
    Value::object(Record { class: "TimingInfo", fields })
}

fn result_value(result: &NodeResult) -> Value {
    let outcome = &result.outcome;
    let node = match result.resource {
        Resource::Node(node) => {
            node_value(&Arc::new(Node { compiled: result.progress.compiled.clone(), ..Node::clone(node) }))
        }
        other => resource_value(Value::from_serialize(&other).unwrap_or_default()),
    };
    let mut fields = vec![
        ("status", Value::enumerated(outcome.status.as_str())),
        ("timing", Value::list(result.progress.timing.iter().map(timing_value))),
        ("thread_id", result.thread_id.as_str().into()),
        ("execution_time", result.seconds().into()),
        ("adapter_response", Value::from(&outcome.adapter_response)),
        ("message", outcome.message.as_deref().into()),
        ("failures", outcome.failures.into()),
        ("node", node),
        ("agate_table", Value::none()),
        ("batch_results", Value::from_serialize(&outcome.batches).unwrap_or_default()),
        ("skipped", (outcome.status == Status::Skipped).into()),
    ];
    if let Some(age) = outcome.age {
        fields.push(("max_loaded_at", DateTime::utc(age.max_loaded_at.0).into()));
        fields.push(("snapshotted_at", DateTime::utc(age.snapshotted_at.0).into()));
        fields.push(("age", age.seconds.into()));
    }
    Value::object(Record { class: "RunResult", fields })
}
