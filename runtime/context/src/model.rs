//! Jinja's `model`: a node as a plain mapping, which macros may change.

use std::sync::Arc;

use rabbet_contract::Descriptor;
use rabbet_jinja::{DateTime, Dict, Value};
use rabbet_manifest::Node;

use crate::{Batch, Column, Json};

/// Fields that hold users' own data, whose nulls are kept.
const USERS_DATA: [&str; 5] = ["meta", "kwargs", "unrendered_config", "grants", "column_types"];

/// As in dbt, a field without a value is left out.
pub(crate) fn model_value(node: &Arc<Node>, descriptor: &Arc<Descriptor>, batch: Option<&Batch>) -> Value {
    let mut fields = fields_without_columns(node);
    if let Some(fields) = fields.as_object_mut() {
        fields.extend(node.compiled_code().map(|code| ("compiled_sql".to_owned(), code.into())));
        fields.extend(node.defer_relation().map(|relation| ("defer_relation".to_owned(), relation)));
    }
    drop_nulls(&mut fields);
    let (node, descriptor) = (node.clone(), descriptor.clone());
    let model = with_columns(&fields, move || columns_value(&node, &descriptor));
    if let Some((batch, model)) = batch.zip(model.downcast::<Dict>()) {
        let [start, end] = [batch.window.start, batch.window.end].map(|moment| Value::from(DateTime::utc(moment)));
        let id = Value::from(&batch.id);
        model.insert("batch", Value::dict([("id", id), ("event_time_start", start), ("event_time_end", end)]));
        if let Some(config) = model.get("config").as_ref().and_then(Value::downcast::<Dict>) {
            batch_configs(batch).into_iter().for_each(|(name, moment)| config.insert(name, moment));
        }
    }
    model
}

fn columns_value(node: &Node, descriptor: &Descriptor) -> Value {
    let mut columns = serde_json::to_value(&node.columns).unwrap_or_default();
    drop_nulls(&mut columns);
    let typed = columns.as_object_mut().filter(|_| node.contract.alias_types);
    for column in typed.into_iter().flat_map(|columns| columns.values_mut()) {
        if let Some(Json::String(data_type)) = column.get_mut("data_type") {
            *data_type = Column::translate_type(descriptor, data_type).to_owned();
        }
    }
    columns.into()
}

/// The columns are most of a documented node, and few macros read them.
pub(crate) fn fields_without_columns(node: &Node) -> Json {
    serde_json::to_value(node.without_columns()).unwrap_or_default()
}

pub(crate) fn with_columns(fields: &Json, columns: impl Fn() -> Value + Send + Sync + 'static) -> Value {
    Dict::from_iter(fields.as_object().into_iter().flatten()).with_deferred("columns", columns).into()
}

/// The configs through which dbt's strategies learn a batch's window.
pub(crate) fn batch_configs(batch: &Batch) -> [(&'static str, Value); 2] {
    [
        ("__dbt_internal_microbatch_event_time_start", DateTime::utc(batch.window.start).into()),
        ("__dbt_internal_microbatch_event_time_end", DateTime::utc(batch.window.end).into()),
    ]
}

pub(crate) fn drop_nulls(fields: &mut Json) {
    match fields {
        Json::Array(items) => items.iter_mut().for_each(drop_nulls),
        Json::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            let nested = fields.iter_mut().filter(|(name, _)| !USERS_DATA.contains(&name.as_str()));
            nested.for_each(|(_, value)| drop_nulls(value));
        }
        _ => {}
    }
}
