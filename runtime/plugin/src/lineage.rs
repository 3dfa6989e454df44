//! An adapter that extends another: what it inherits of the descriptor, and which requests it answers itself.

use rabbet_contract::Descriptor;
use serde_json::{Map, Value, json};

/// The fields of a request that say what kind it is.
const TAGS: [&str; 3] = ["kind", "strategy", "name"];

/// Lays an adapter's descriptor over its parent's.
pub fn inherit(parent: &Descriptor, own: Map<String, Value>) -> Value {
    let mut merged = json!(parent);
    // These speak of the parent alone.
    (merged["overrides"], merged["aliases"], merged["yields_to_installed"]) = (json!([]), json!([]), json!(false));
    for key in ["tested_on", "version", "homepage", "least_rabbet"] {
        merged[key] = Value::Null;
    }
    merged["parents"] = [&parent.name].into_iter().chain(&parent.parents).cloned().collect();
    for (key, value) in own {
        match (key.as_str(), &mut merged[&key], value) {
            ("profile", Value::Array(fields), Value::Array(own)) => {
                for field in own {
                    match fields.iter_mut().find(|held| held["name"] == field["name"]) {
                        Some(held) => overlay(held, field),
                        None => fields.push(field),
                    }
                }
            }
            ("methods" | "parents", Value::Array(names), Value::Array(own)) => {
                names.extend(own.into_iter().filter(|name| !names.contains(name)).collect::<Vec<_>>());
            }
            (_, held, value) => overlay(held, value),
        }
    }
    merged
}

fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            top.into_iter().for_each(|(key, value)| overlay(base.entry(key).or_insert(Value::Null), value));
        }
        (base, top) => *base = top,
    }
}

/// Whether `overrides` lists the function, or this kind of request to it, as in `metadata.columns` or `upsert.merge`.
pub fn is_overridden(overrides: &[String], function: &str, request: &Value) -> bool {
    let tag = TAGS.iter().find_map(|tag| request.get(tag)?.as_str());
    overrides.iter().any(|entry| match entry.split_once('.') {
        Some((name, kind)) => name == function && Some(kind) == tag,
        None => entry == function,
    })
}
