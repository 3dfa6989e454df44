//! Finds what can only be a mistake in a descriptor. Loading passes over these, since a later contract may mean them.

use rabbet_contract::Descriptor;
use rabbet_plugin::Adapter;
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::{possible_slots, protocol_named};
use serde_json::{Value, json};

const CONSTRAINTS: [&str; 6] = ["check", "not_null", "unique", "primary_key", "foreign_key", "custom"];

pub fn check(mut written: Value, adapter: &Adapter) -> Result<()> {
    let descriptor = adapter.descriptor();
    rabbet_plugin::upgrade_capabilities(&mut written);
    if let Some(key) = unknown_key(&written, &json!(descriptor)) {
        return Err(Diagnostic::parsing(format!("`{key}` is no key of a descriptor")));
    }
    crate::overrides::check_kinds(descriptor)?;
    if let Some(version) = descriptor.version.as_ref().filter(|version| semver::Version::parse(version).is_err()) {
        return Err(Diagnostic::parsing(format!("`version` is `{version}`")).hint("write three numbers, as in 1.2.0"));
    }
    if descriptor.homepage.as_ref().is_some_and(|page| !page.starts_with("https://") && !page.starts_with("http://")) {
        return Err(Diagnostic::parsing("`homepage` is no web address").hint("start it with https://"));
    }
    if let Some(parser) = descriptor.proof.parser.as_ref().filter(|name| !rabbet_sql::is_dialect(name)) {
        return Err(Diagnostic::parsing(format!("`proof.parser` is `{parser}`, which is no dialect of sqlparser's"))
            .hint("name one such as generic, postgres, mysql, mssql or hive"));
    }
    among("capabilities.constraints", descriptor.capabilities.constraints.keys(), &CONSTRAINTS)?;
    check_fields(&written, descriptor)
}

fn check_fields(written: &Value, descriptor: &Descriptor) -> Result<()> {
    let fields: Vec<_> = descriptor.profile.iter().map(|field| field.name.as_str()).collect();
    among("capabilities.transactions_off_field", &descriptor.capabilities.transactions_off_field, &fields)?;
    among("relations.profile_tests", descriptor.relations.profile_tests.values(), &fields)?;
    among("named_after_file", descriptor.profile.iter().flat_map(|field| &field.named_after_file), &fields)?;
    if !fields.contains(&"schema") {
        return Err(Diagnostic::parsing("`profile` has no field `schema`, which says where models go"));
    }
    let is_own = |name: &str| written["profile"].as_array().is_some_and(|own| own.iter().any(|it| it["name"] == name));
    let astray = descriptor.profile.iter().filter(|it| is_own(&it.name) && possible_slots(descriptor, it).is_empty());
    let slots = protocol_named(&descriptor.transport).map(|protocol| protocol.slots).unwrap_or_default();
    among("slot", astray.flat_map(|field| &field.slot), &slots.iter().map(|slot| slot.name).collect::<Vec<_>>())
}

fn among<'a>(key: &str, names: impl IntoIterator<Item = &'a String>, known: &[&str]) -> Result<()> {
    names.into_iter().find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
        let error = Diagnostic::parsing(format!("`{key}` cannot name `{name}`"));
        Err(error.hint(format!("it can name: {}", known.join(", "))).suggest(name, known.iter().copied()))
    })
}

fn unknown_key(written: &Value, understood: &Value) -> Option<String> {
    let twin = |item: &Value| understood.as_array()?.iter().find(|other| other["name"] == item["name"]);
    match written {
        Value::Object(entries) => entries.iter().find_map(|(key, value)| match understood.get(key) {
            Some(known) => unknown_key(value, known).map(|inner| format!("{key}.{inner}")),
            None => Some(key.clone()),
        }),
        Value::Array(items) => {
            items.iter().filter(|item| item.is_object()).find_map(|item| unknown_key(item, twin(item)?))
        }
        _ => None,
    }
}
