//! Brings merged configs into the form that the manifest holds, and refuses values that dbt has no meaning for.

use rabbet_manifest::{ConfigError, ConfigKind, Hook, Map, Value};
use serde::Deserialize;
use serde_json::json;

use super::merge::as_list;
use crate::python_text::{to_json, to_str};

pub fn normalize(kind: ConfigKind, merged: &mut Map) -> Result<(), ConfigError> {
    let defaults = kind.defaults();
    for (key, value) in merged.iter_mut().filter(|(_, value)| !value.is_null()) {
        let result = match defaults.get(key) {
            Some(default) => normalize_value(kind, key, value, default),
            None if key == "skip_merge_on_empty_source" => boolean(value),
            None => Ok(()),
        };
        result.map_err(|problem| ConfigError { key: key.clone(), problem })?;
    }
    if kind == ConfigKind::Test {
        reconcile_stored_failures(merged);
    }
    Ok(())
}

fn normalize_value(kind: ConfigKind, key: &str, value: &mut Value, default: &Value) -> Result<(), String> {
    match key {
        "enabled" | "full_refresh" | "quote_columns" | "store_failures" => boolean(value)?,
        "tags" => *value = as_list(value).into(),
        "pre-hook" | "post-hook" => *value = as_list(value).iter().map(hook).collect::<Result<_, _>>()?,
        "docs" | "contract" | "snapshot_meta_column_names" | "cache" => fill(value, default)?,
        "latest_version_pointer" => {
            fill(value, default)?;
            value.get_mut("enabled").filter(|it| !it.is_null()).map_or(Ok(()), boolean)?;
        }
        "on_error" => one_of(value, &["skip_children", "continue"])?,
        "static_analysis" if value.is_boolean() => *value = if *value == true { "on" } else { "off" }.into(),
        "freshness" if kind == ConfigKind::Model => model_freshness(value)?,
        "limit" => {
            let limit = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok());
            *value = limit.ok_or_else(|| format!("found {value}, expected a whole number"))?.into();
        }
        "severity" => one_of(&to_str(value).to_lowercase().into(), &["warn", "error"])?,
        "access" => one_of(value, &["private", "protected", "public"])?,
        "on_configuration_change" => one_of(value, &["apply", "continue", "fail"])?,
        "type" => one_of(value, &["scalar", "aggregate", "table"])?,
        "volatility" => one_of(value, &["deterministic", "stable", "non-deterministic"])?,
        "materialized" if kind == ConfigKind::Seed => one_of(value, &["seed"])?,
        "materialized" if kind == ConfigKind::Test => one_of(value, &["test"])?,
        "persist_docs" if !value.is_object() => return Err(format!("found {value}, expected a map")),
        _ => {}
    }
    Ok(())
}

/// Jinja often leaves a boolean as text.
fn boolean(value: &mut Value) -> Result<(), String> {
    let meant = value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok());
    *value = meant.ok_or_else(|| format!("found {value}, expected true or false"))?.into();
    Ok(())
}

fn one_of(value: &Value, allowed: &[&str]) -> Result<(), String> {
    if value.as_str().is_some_and(|text| allowed.contains(&text)) {
        return Ok(());
    }
    Err(format!("found {value}, expected {}", allowed.join(" or ")))
}

/// A hook is SQL, a map, or a map as JSON text, which is what `before_begin()` and its kin return.
fn hook(written: &Value) -> Result<Value, String> {
    let hook = match written {
        Value::String(text) => match serde_json::from_str::<Map>(text) {
            Ok(map) => return hook(&map.into()),
            Err(_) => Hook { sql: text.clone(), ..Hook::default() },
        },
        map if map.get("sql").is_some() => Hook::deserialize(map).map_err(|error| error.to_string())?,
        other => return Err(format!("found {other}, expected SQL or a map with the key `sql`")),
    };
    Ok(to_json(&hook))
}

/// Gives a map exactly the keys of its default.
fn fill(value: &mut Value, default: &Value) -> Result<(), String> {
    let given = value.as_object().ok_or_else(|| format!("found {value}, expected a map"))?;
    let mut filled = default.clone();
    for (key, slot) in filled.as_object_mut().into_iter().flatten() {
        if let Some(given) = given.get(key).filter(|given| !given.is_null()) {
            let wants_boolean = slot.is_boolean();
            *slot = given.clone();
            if wants_boolean {
                boolean(slot)?;
            }
        }
    }
    *value = filled;
    Ok(())
}

fn model_freshness(value: &mut Value) -> Result<(), String> {
    let Some(mut after) = value.get("build_after").cloned() else {
        *value = Value::Null;
        return Ok(());
    };
    fill(&mut after, &json!({"count": null, "period": null, "updates_on": "any"}))?;
    if after["count"].is_null() != after["period"].is_null() {
        return Err("`build_after` needs both `count` and `period`, or neither".into());
    }
    *value = json!({"build_after": after});
    Ok(())
}

/// `store_failures_as` decides, wherever it is set; without it, it follows `store_failures`.
fn reconcile_stored_failures(merged: &mut Map) {
    if let Some(kind) = merged.get("store_failures_as").and_then(Value::as_str) {
        merged.insert("store_failures".into(), (kind != "ephemeral").into());
    } else if let Some(stores) = merged.get("store_failures").and_then(Value::as_bool) {
        merged.insert("store_failures_as".into(), if stores { "table" } else { "ephemeral" }.into());
    }
}
