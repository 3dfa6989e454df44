//! Names a generic test exactly as dbt does. Selectors, stored failures and other tools rely on these names.

use rabbet_jinja::quoted;
use rabbet_manifest::{Map, TestMetadata, Value};

use crate::python_text::{md5_hex, to_str};

/// A name this long is shortened where it names a file or a table.
const TOO_LONG: usize = 64;

pub struct TestName {
    pub full: String,
    pub short: String,
}

/// `stem` is the test's name and its subject's, such as `unique_orders`.
pub fn synthesize(stem: &str, arguments: &Map) -> TestName {
    let mut sorted: Vec<_> = arguments.iter().filter(|(key, _)| *key != "model").collect();
    sorted.sort_by_key(|(key, _)| *key);
    let parts = sorted.into_iter().flat_map(|(_, value)| match value {
        Value::Object(entries) => entries.values().collect(),
        Value::Array(items) => items.iter().collect(),
        one => vec![one],
    });
    let full = format!("{stem}_{}", parts.map(|part| as_word(&to_str(part))).collect::<Vec<_>>().join("__"));
    let short = if full.chars().count() < TOO_LONG {
        full.clone()
    } else {
        format!("{}_{}", stem.chars().take(30).collect::<String>(), md5_hex(&full))
    };
    TestName { full, short }
}

/// Each run of other characters becomes one underscore.
fn as_word(text: &str) -> String {
    let (mut word, mut in_gap) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        let keeps = c.is_ascii_alphanumeric() || c == '_';
        if keeps || !in_gap {
            word.push(if keeps { c } else { '_' });
        }
        in_gap = !keeps;
    }
    word
}

/// The ten digits that end a test's `unique_id`.
pub fn hash(name: &str, test: &TestMetadata) -> String {
    let mut text = String::with_capacity(256);
    text.extend([name, "{'kwargs': "]);
    push_map(&mut text, &test.kwargs);
    let namespace = test.namespace.as_deref().unwrap_or("None");
    text.extend([", 'name': ", &quoted(&test.name), ", 'namespace': ", &quoted(namespace), "}"]);
    md5_hex(&text).split_off(22)
}

fn push_map(text: &mut String, entries: &Map) {
    let mut sorted: Vec<_> = entries.iter().collect();
    sorted.sort_by_key(|(key, _)| *key);
    text.push('{');
    for (index, (key, value)) in sorted.into_iter().enumerate() {
        text.extend([if index > 0 { ", " } else { "" }, &quoted(key), ": "]);
        push_value(text, value);
    }
    text.push('}');
}

fn push_value(text: &mut String, value: &Value) {
    match value {
        Value::Object(entries) => push_map(text, entries),
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index > 0 { ", " } else { "" });
                push_value(text, item);
            }
            text.push(']');
        }
        leaf => text.push_str(&quoted(&to_str(leaf))),
    }
}
