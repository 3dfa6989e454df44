//! How a stronger setting of a key combines with a weaker one.

use rabbet_manifest::{ConfigError, ConfigKind, Map, Value};

/// It is a map, or just its `enabled`.
const POINTER: &str = "latest_version_pointer";

#[derive(PartialEq)]
enum Rule {
    Replace,
    Append,
    /// Merges one level deep.
    Update,
    /// Merges by privilege. `+select` adds to the grantees, and `select` replaces them.
    Grants,
}

fn rule(key: &str) -> Rule {
    match key {
        "tags" | "packages" | "pre-hook" | "post-hook" => Rule::Append,
        "meta" | "quoting" | "column_types" | "docs" | "contract" | POINTER => Rule::Update,
        "grants" => Rule::Grants,
        _ => Rule::Replace,
    }
}

pub fn as_list(value: &Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.clone(),
        one => vec![one.clone()],
    }
}

fn append(slot: &mut Value, more: &Value) {
    *slot = as_list(slot).into_iter().chain(as_list(more)).collect();
}

/// `adapters_maps` are the adapter's own keys that merge.
pub fn overlay(
    kind: ConfigKind,
    adapters_maps: &[String],
    merged: &mut Map,
    key: &str,
    value: &Value,
) -> Result<(), ConfigError> {
    let key = match key {
        "pre_hook" => "pre-hook",
        "post_hook" => "post-hook",
        key => key,
    };
    let rule = match (kind, key) {
        (ConfigKind::Exposure, _) | (ConfigKind::Source, "tags") => Rule::Replace,
        (ConfigKind::Source, "extract") if value.is_object() => Rule::Update,
        _ if kind.defaults().contains_key(key) => rule(key),
        _ if adapters_maps.iter().any(|name| name == key) => Rule::Update,
        _ => Rule::Replace,
    };
    let slot = merged.entry(key).or_insert(Value::Null);
    match (rule, value) {
        (Rule::Update, Value::Bool(_)) if key == POINTER => {
            update(slot, &Map::from_iter([("enabled".to_owned(), value.clone())]));
        }
        (Rule::Replace, _) => *slot = value.clone(),
        (Rule::Append, _) => append(slot, value),
        (_, Value::Null) => {}
        (Rule::Update, Value::Object(entries)) => update(slot, entries),
        (Rule::Grants, Value::Object(privileges)) => add_grants(slot, privileges, |name| name.trim_start_matches('+')),
        _ => return Err(ConfigError { key: key.to_owned(), problem: format!("found {value}, expected a map") }),
    }
    Ok(())
}

fn update(slot: &mut Value, entries: &Map) {
    match slot {
        Value::Object(known) => known.extend(entries.clone()),
        _ => *slot = entries.clone().into(),
    }
}

fn add_grants(slot: &mut Value, privileges: &Map, stored_name: fn(&str) -> &str) {
    let mut known = crate::yaml_file::into_map(slot.take());
    known.values_mut().for_each(|grantees| *grantees = as_list(grantees).into());
    for (privilege, grantees) in privileges {
        let stored = known.entry(stored_name(privilege)).or_insert(Value::Null);
        if !privilege.starts_with('+') {
            *stored = Value::Null;
        }
        append(stored, grantees);
    }
    *slot = known.into();
}

/// Folds one more `config()` call into those before it. The first stays as written.
pub fn add_config_call(calls: &mut Map, call: Map) {
    if calls.is_empty() {
        *calls = call;
        return;
    }
    for (key, value) in call {
        let rule = if key == "snapshot_meta_column_names" { Rule::Update } else { rule(&key) };
        let slot = calls.entry(key).or_insert(Value::Null);
        match (rule, value) {
            (Rule::Append, value) => append(slot, &value),
            (Rule::Update, Value::Object(entries)) => update(slot, &entries),
            // The `+` stays, as it has yet to meet the weaker layers.
            (Rule::Grants, Value::Object(privileges)) => add_grants(slot, &privileges, |name| name),
            (_, value) => *slot = value,
        }
    }
}

/// How a version's config joins its model's: maps merge at every depth, and the stronger list goes first.
pub fn deep_merge(base: &mut Map, stronger: &Map) {
    for (key, value) in stronger {
        match (base.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(entries)) => deep_merge(inner, entries),
            (Some(slot), Value::Array(items)) => *slot = items.iter().cloned().chain(as_list(slot)).collect(),
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}
