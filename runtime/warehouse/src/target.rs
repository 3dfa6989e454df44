//! Reads an output of `profiles.yml` as its adapter describes it.
//!
//! The transport says which slots are secret, and the descriptor may add fields. Those go to sign-in alone, and
//! never into Jinja's `target`.

use std::sync::Arc;

use rabbet_contract::{Capabilities, Descriptor, ProfileField};
use rabbet_report::{Diagnostic, Location, Result, nearest, register_name, register_secret, without_credentials};
use rabbet_transport::{InsertLimits, Protocol, Slots};
use serde_json::{Map, Value, json};

use crate::fields::{entry_key, is_secret_field, possible_slots, slot_name, spellings};

/// One rendered output of a profile.
#[derive(Clone, Copy)]
pub struct Profile<'a> {
    pub name: &'a str,
    pub target_name: &'a str,
    pub adapter_type: &'a str,
    pub fields: &'a Map<String, Value>,
    /// From `--threads`, which outranks the profile.
    pub threads: Option<usize>,
}

impl Profile<'_> {
    pub(crate) fn protocol(&self, descriptor: &Descriptor) -> rabbet_transport::Result<&'static Protocol> {
        let is_set = |name: &String| self.fields.get(name).is_some_and(|value| !value.is_null() && value != "");
        let other = descriptor.other_transports.iter().find(|other| other.when_set.iter().any(is_set));
        crate::protocol_named(other.map_or(&descriptor.transport, |other| &other.transport))
    }
}

pub(crate) struct Target {
    pub descriptor: Arc<Descriptor>,
    pub database: Option<String>,
    pub schema: String,
    pub threads: usize,
    pub uses_transactions: bool,
    pub capabilities: Capabilities,
    pub insert_limits: InsertLimits,
    pub has_sessions: bool,
    pub is_embedded: bool,
    /// The fields that are no secret, in the descriptor's order.
    pub public: Map<String, Value>,
    /// Jinja's `target`.
    pub values: Map<String, Value>,
}

impl Target {
    pub fn read(profile: Profile<'_>, mut descriptor: Arc<Descriptor>, protocol: &Protocol) -> Result<(Self, Slots)> {
        let fault = |message: String| {
            let output = format!("target `{}` of profile `{}`", profile.target_name, profile.name);
            Diagnostic::runtime(format!("{output} {message}")).at(Location::file("profiles.yml"))
        };
        let (mut public, mut aliases, mut slots) = (Map::new(), Map::new(), Slots::new());
        let (mut all, mut entries) = (Map::new(), Vec::new());
        // First, since a mistyped key is the likeliest reason for a missing one.
        warn_of_unknown_fields(profile, &descriptor);
        for field in &descriptor.profile {
            let value = value_of(field, profile.fields, &all).map_err(&fault)?;
            let slot = protocol.slot(slot_name(field));
            let is_given = spellings(field).any(|name| profile.fields.get(name).is_some_and(|value| !value.is_null()));
            // `schema` places the models, whatever the transport.
            let is_for_another_transport =
                slot.is_none() && field.name != "schema" && !possible_slots(&descriptor, field).is_empty();
            match slot {
                Some(slot) if let Some(key) = entry_key(field) => entries.push((slot.name, key, value.clone())),
                Some(slot) if is_given || !slot.is_endpoint => drop(slots.insert(slot.name.to_owned(), value.clone())),
                None if is_given
                    && value != ""
                    && possible_slots(&descriptor, field).iter().any(|it| it.is_binding) =>
                {
                    let error = fault(format!("sets `{}`, which has no effect over {}", field.name, protocol.name));
                    return Err(error.hint("remove it, and give the driver's own keyword under `odbc_options`"));
                }
                None if is_given && is_for_another_transport => {
                    let message = format!("profiles.yml: `{}` has no effect over {}.", field.name, protocol.name);
                    rabbet_report::warn(message);
                }
                _ => {}
            }
            let is_idle = is_for_another_transport && value.is_null();
            if field.secret {
                value.as_str().into_iter().for_each(register_secret);
            }
            if !is_idle && !is_secret_field(&descriptor, field) {
                let shown = value.as_str().map_or_else(|| value.clone(), |text| without_credentials(text).into());
                shown.as_str().into_iter().for_each(register_name);
                aliases.extend(field.aliases.iter().map(|alias| (alias.clone(), shown.clone())));
                public.insert(field.name.clone(), shown);
            }
            all.insert(field.name.clone(), value);
        }

        for (slot, key, value) in entries.into_iter().filter(|(_, _, value)| !value.is_null()) {
            let mapping = slots.entry(slot).or_insert(Value::Null);
            // Any other value is the transport's to refuse.
            if mapping.is_null() || mapping.is_object() {
                mapping[key] = value;
            }
        }

        let threads = match (profile.threads, profile.fields.get("threads").and_then(text_of)) {
            (Some(threads), _) => threads,
            (None, Some(text)) => text.parse().map_err(|_| fault("has a `threads` that is not a number".into()))?,
            (None, None) => 1,
        };
        let schema = public.get("schema").and_then(text_of).ok_or_else(|| fault("has no `schema`".into()))?;
        let switch = descriptor.capabilities.transactions_off_field.as_ref().and_then(|name| public.get(name));
        let mut capabilities = descriptor.capabilities.clone();
        capabilities.stages_in_schema |= !protocol.has_sessions;
        capabilities.autocommit |=
            !protocol.has_sessions || switch.and_then(text_of).is_some_and(|text| text.eq_ignore_ascii_case("true"));
        capabilities.transactional_ddl &= !capabilities.autocommit;

        let mut values = public.clone();
        values.extend(aliases);
        // Some warehouses have no databases.
        values.entry("database").or_insert(Value::Null);
        let unset =
            descriptor.unsupported.target.iter().filter(|key| profile.fields.get(*key).is_none_or(Value::is_null));
        values.extend(unset.map(|key| (key.clone(), Value::Null)));
        let name = json!(profile.target_name);
        let common = [
            ("type", json!(descriptor.name)),
            ("threads", json!(threads)),
            ("name", name.clone()),
            ("target_name", name),
            ("profile_name", json!(profile.name)),
        ];
        values.extend(common.map(|(key, value)| (key.to_owned(), value)));
        let is_repeat = |name: &String| descriptor.relations.database_may_repeat_schema && *name == schema;
        let database = public.get("database").and_then(text_of).filter(|name| !is_repeat(name));
        for (member, field) in descriptor.relations.profile_tests.clone() {
            let is_set = public.get(&field).and_then(text_of).is_some_and(|text| !text.is_empty());
            Arc::make_mut(&mut descriptor).relations.constants.insert(member, is_set.into());
        }
        let target = Self {
            descriptor,
            database,
            schema,
            threads: threads.max(1),
            uses_transactions: !capabilities.autocommit,
            capabilities,
            insert_limits: protocol.insert_limits,
            has_sessions: protocol.has_sessions,
            is_embedded: protocol.is_embedded,
            public,
            values,
        };
        Ok((target, slots))
    }

    /// Whether one connection reaches this database.
    pub fn reaches(&self, database: Option<&str>) -> bool {
        let is_own = database.zip(self.database.as_deref()).is_none_or(|(a, b)| a.to_lowercase() == b.to_lowercase());
        is_own || self.descriptor.capabilities.cross_database
    }

    pub fn verify_database(&self, database: &str) -> Result<()> {
        let database = database.trim_matches(self.descriptor.relations.quote_character);
        if self.reaches(Some(database)) {
            return Ok(());
        }
        let (name, own) = (&self.descriptor.name, self.database.as_deref().unwrap_or_default());
        Err(Diagnostic::runtime(format!("Cross-db references not allowed in {name} ({database} vs {own})"))
            .hint("remove the `database` config, or use a target on that database"))
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn value_of(field: &ProfileField, given: &Map<String, Value>, earlier: &Map<String, Value>) -> Result<Value, String> {
    let mut found = spellings(field).filter_map(|name| Some((name, given.get(name).filter(|v| !v.is_null())?)));
    match (found.next(), found.next()) {
        (Some((a, _)), Some((b, _))) => Err(format!("sets both `{a}` and `{b}`, which mean the same; keep one")),
        (Some((_, value)), None) => Ok(value.clone()),
        _ if field.required => Err(format!("lacks `{}`, which its adapter needs", field.name)),
        _ => {
            let path = field.named_after_file.as_ref().and_then(|other| earlier.get(other)?.as_str());
            Ok(path.and_then(file_stem).map_or_else(|| field.default.clone(), Value::from))
        }
    }
}

fn file_stem(path: &str) -> Option<&str> {
    let name = path.split('?').next()?.rsplit(['/', '\\', ':']).find(|part| !part.is_empty())?;
    name.split('.').find(|part| !part.is_empty())
}

fn warn_of_unknown_fields(profile: Profile<'_>, descriptor: &Descriptor) {
    let known = || descriptor.profile.iter().flat_map(spellings).chain(["type", "threads"]);
    for (key, value) in profile.fields.iter().filter(|(key, _)| known().all(|name| name != *key)) {
        // In `{password:abc}` or `{password: ab,c}`, YAML takes a part of the value for a key.
        if value.is_null() {
            let message = "profiles.yml: a key has no value. Put quotes around a value that holds `,` or `:`.";
            rabbet_report::warn(message);
            continue;
        }
        let hint = nearest(key, known()).map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default();
        let message = format!("profiles.yml: `{key}` has no effect on the {} adapter.{hint}", descriptor.name);
        rabbet_report::warn(message);
    }
}

#[cfg(test)]
mod tests {
    use super::file_stem;

    #[test]
    fn a_database_is_named_after_its_file() {
        let paths = [":memory:", "data/shop.v2.duckdb", r"C:\db\.hidden.duckdb", "md:sales?token=a/b"];
        assert_eq!(paths.map(file_stem), ["memory", "shop", "hidden", "sales"].map(Some));
    }
}
