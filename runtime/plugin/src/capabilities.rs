//! The keys that contract 0.1.0 has under `capabilities`. Built adapters hold them, and macros and cases ask by them.

use rabbet_contract::{Capabilities, Conformance, Microbatch, Predicates};
use serde_json::{Value, json};

/// These are now under `conformance`.
const MOVED: [&str; 9] = [
    "guards_tables_from_views",
    "plain_names",
    "fixed_columns",
    "indexes",
    "materialized_views",
    "sized_strings",
    "arrays",
    "grants",
    "public_grantee",
];

/// A switch that stands for one value of a choice.
struct Switch {
    name: &'static str,
    section: &'static str,
    choice: &'static str,
    value: Value,
}

/// Of two that are on for one choice, the later wins.
fn switches() -> [Switch; 4] {
    let microbatch = |name, value| Switch { name, section: "capabilities", choice: "microbatch", value: json!(value) };
    let predicates = |name, value| Switch { name, section: "conformance", choice: "predicates", value: json!(value) };
    [
        microbatch("partitioned_microbatch", Microbatch::ReplacePartitions),
        microbatch("keyed_microbatch", Microbatch::MergeOnKey),
        predicates("predicates_filter_batch", Predicates::FilterBatch),
        predicates("keyed_tables", Predicates::Unsupported),
    ]
}

/// Rewrites those keys as today's. Call it after a parent's descriptor is laid under, so that they override it.
pub fn upgrade_capabilities(descriptor: &mut Value) {
    let Some(descriptor) = descriptor.as_object_mut() else { return };
    for name in MOVED {
        let moved = descriptor.get_mut("capabilities").and_then(|held| held.as_object_mut()?.remove(name));
        if let Some(value) = moved
            && let Value::Object(conformance) = descriptor.entry("conformance").or_insert(json!({}))
        {
            conformance.insert(name.into(), value);
        }
    }
    for Switch { name, section, choice, value } in switches() {
        let Some(Value::Object(capabilities)) = descriptor.get_mut("capabilities") else { return };
        let Some(is_on) = capabilities.get(name).and_then(Value::as_bool) else { continue };
        capabilities.remove(name);
        let Value::Object(section) = descriptor.entry(section).or_insert(json!({})) else { continue };
        if is_on {
            section.insert(choice.into(), value);
        } else if section.get(choice) == Some(&value) {
            section.remove(choice);
        }
    }
}

/// What `adapter.capability` and a case's `needs` can name: each key of both sections, and each switch.
pub fn capabilities_by_name(capabilities: &Capabilities, conformance: &Conformance) -> Value {
    let mut by_name = json!(capabilities);
    if let (Value::Object(all), Value::Object(more)) = (&mut by_name, json!(conformance)) {
        all.extend(more);
    }
    for switch in switches() {
        by_name[switch.name] = (by_name[switch.choice] == switch.value).into();
    }
    by_name
}
