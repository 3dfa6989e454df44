//! Descriptors with the `capabilities` of contract 0.1.0.

use rabbet_contract::{DESCRIPTOR_SECTION, Descriptor, Microbatch, Predicates};
use rabbet_plugin::{EMPTY_COMPONENT, append_custom_section, capabilities_by_name};
use serde_json::{Map, Value, json};

use crate::fixture::Home;

fn load(parent: Option<&str>, capabilities: &Value) -> Descriptor {
    let descriptor = json!({
        "name": "odd", "contract": "0.1.0", "transport": "postgres", "parent": parent, "capabilities": capabilities,
    });
    let mut wasm = EMPTY_COMPONENT.to_vec();
    append_custom_section(&mut wasm, DESCRIPTOR_SECTION, descriptor.to_string().as_bytes());
    Home::new().install(&wasm).unwrap().descriptor().clone()
}

#[test]
fn a_released_descriptor_means_what_it_did() {
    let released: Map<String, Value> = serde_json::from_str(include_str!("released_capabilities.json")).unwrap();
    for (name, microbatch, predicates) in [
        ("bigquery", Microbatch::ReplacePartitions, Predicates::FilterTarget),
        ("databricks", Microbatch::ReplaceWindow, Predicates::FilterBatch),
        ("doris", Microbatch::ReplaceWindow, Predicates::Unsupported),
        ("postgres", Microbatch::MergeOnKey, Predicates::FilterTarget),
    ] {
        let Descriptor { capabilities, conformance, .. } = load(None, &released[name]);
        assert_eq!((capabilities.microbatch, conformance.predicates), (microbatch, predicates), "{name}");
        let by_name = capabilities_by_name(&capabilities, &conformance);
        for (key, value) in released[name].as_object().unwrap() {
            assert_eq!(&by_name[key], value, "{name}: {key}");
        }
    }
}

#[test]
fn a_released_key_overrides_the_parent_and_leaves_the_rest() {
    let child = load(Some("postgres"), &json!({"keyed_microbatch": false, "grants": false, "public_grantee": null}));
    assert_eq!(child.capabilities.microbatch, Microbatch::ReplaceWindow);
    assert!(!child.conformance.grants && child.conformance.public_grantee.is_none() && child.conformance.indexes);

    let child = load(Some("postgres"), &json!({"partitioned_microbatch": false}));
    assert_eq!(child.capabilities.microbatch, Microbatch::MergeOnKey);
}
