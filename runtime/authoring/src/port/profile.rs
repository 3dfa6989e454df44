//! Turns a dbt adapter's credentials into the fields of a descriptor, so that its users' profiles can stay.

use std::collections::BTreeMap;

use rabbet_contract::ProfileField;
use serde_json::{Map, Value, json};

use super::python::{Kind, Package};

/// The names that dbt's adapters have for a transport's slots.
const SLOT_WORDS: [(&str, &[&str]); 4] = [
    ("host", &["server", "hostname"]),
    ("user", &["uid", "username"]),
    ("password", &["pwd", "pass"]),
    ("token", &["jwt_token", "access_token", "api_token"]),
];
const SECRET_WORDS: [&str; 7] = ["password", "passphrase", "pwd", "secret", "token", "private_key", "api_key"];
/// Of the fields that say how to connect, only these may have a default.
const DEFAULTED: [&str; 2] = ["port", "schema"];

pub struct Profile {
    pub fields: Vec<Value>,
    /// What the author must look at.
    pub notes: Vec<String>,
}

/// `slots` are the transport's, and `inherited` is the parent's profile.
pub fn read(package: &Package, slots: &[&str], inherited: &[ProfileField]) -> Profile {
    let aliases = package.members_of("Credentials").filter(|it| it.name == "_ALIASES").filter_map(|it| it.literal());
    let aliases: BTreeMap<_, _> = aliases.filter_map(Value::as_object).flatten().collect();
    // Each way to sign in may have a class of its own, and then none of their fields is always needed.
    let is_one_class = package.classes_of("Credentials").count() == 1;
    let mut found: Vec<(&str, bool, Value)> = Vec::new();
    for member in package.members_of("Credentials").filter(|it| !it.name.starts_with('_')) {
        if let Kind::Field { is_annotated: true, is_assigned, value } = &member.kind
            && found.iter().all(|(name, ..)| *name != member.name)
        {
            found.push((&member.name, is_one_class && !is_assigned, value.clone().unwrap_or_default()));
        }
    }
    for name in ["database", "schema"] {
        if inherited.is_empty() && found.iter().all(|(held, ..)| *held != name) {
            found.push((name, name == "schema", Value::Null));
        }
    }

    let mut profile = Profile { fields: Vec::new(), notes: Vec::new() };
    for (name, is_required, default) in &found {
        let is_word_for = |(slot, words): &&(&str, &[&str])| {
            words.contains(&&*name.to_lowercase()) && slots.contains(slot) && found.iter().all(|(it, ..)| it != slot)
        };
        let slot = SLOT_WORDS.iter().find(is_word_for).map(|(slot, _)| *slot);
        let fills = slot.or(slots.iter().copied().find(|slot| slot == name));
        let spelled: Vec<_> = aliases.iter().filter(|(_, meant)| **meant == name).map(|(alias, _)| alias).collect();
        let takes_default = fills.is_none_or(|slot| DEFAULTED.contains(&slot));
        let is_secret = SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word)) && !name.ends_with("_url");
        let entries = [
            ("name", Some(json!(name))),
            ("aliases", (!spelled.is_empty()).then(|| json!(spelled))),
            ("slot", slot.map(Value::from)),
            ("required", is_required.then_some(true.into())),
            ("default", Some(default.clone()).filter(|default| takes_default && !default.is_null())),
            ("secret", is_secret.then_some(true.into())),
        ];
        let given = entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        profile.fields.push(given.collect::<Map<_, _>>().into());
        if !takes_default && !default.is_null() {
            profile
                .notes
                .push(format!("`{name}` has lost its default of {default}: only a profile says how to connect"));
        } else if fills.is_none()
            && !["database", "schema"].contains(name)
            && inherited.iter().all(|it| it.name != *name)
        {
            profile
                .notes
                .push(format!("`{name}` fills no slot of the transport: give it a `slot`, or read it from `target`"));
        }
    }
    profile
}
