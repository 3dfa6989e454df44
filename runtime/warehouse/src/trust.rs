//! Keeps an installed adapter's descriptor from choosing an endpoint or reading a secret.
//!
//! A field that a built-in adapter has on the same transport is known to be safe. Any other may only carry a key of
//! the profile to the slot of its own name or to `target`, or a secret of its own to sign-in.

use rabbet_contract::{Descriptor, OdbcRules, ProfileField};
use rabbet_plugin::{Adapter, Origin, Registry};
use rabbet_report::{Diagnostic, Result, mask_secrets_within};
use rabbet_transport::Protocol;
use serde_json::{Map, Value};

use crate::errors::diagnose;
use crate::fields::{slot_name, spellings, transports};

/// Warehouses have their own words for these, such as `catalog`.
const NAME_SLOTS: [&str; 2] = ["database", "schema"];

pub fn check_trust(adapter: &Adapter) -> Result<()> {
    if *adapter.origin() == Origin::BuiltIn {
        return Ok(());
    }
    let (descriptor, built_in) = (adapter.descriptor(), Registry::built_in_descriptors()?);
    let protocols = transports(descriptor).map(|name| crate::protocol_named(name).map_err(diagnose));
    let fields = adapter.lineage().flat_map(|it| &it.descriptor().profile);
    let marked = fields.filter(|field| field.secret).flat_map(spellings).collect();
    let rules = Rules { protocols: protocols.collect::<Result<_>>()?, built_in: &built_in, marked };
    let secrets = rules.secret_keys();
    let refuse = |violation: &str, key: &str| {
        let error = Diagnostic::runtime(format!("the adapter `{}` may not {violation}", descriptor.name));
        Err(error.hint(format!("the `{key}` of its descriptor must change; report it to its author")))
    };
    if let Some(violation) = descriptor.profile.iter().find_map(|field| rules.violation(field, &secrets)) {
        return refuse(&violation, "profile");
    }
    let is_built_in = |driver| built_in.iter().any(|it| it.odbc.drivers.contains(driver));
    if !descriptor.odbc.drivers.iter().all(is_built_in) {
        return refuse("list ODBC keywords of its own, since they say where credentials go", "odbc");
    }
    Ok(())
}

/// An installed adapter can list no driver's keywords itself, so it has those of every built-in one.
pub(crate) fn odbc_rules(adapter: &Adapter) -> Result<OdbcRules> {
    let mut rules = adapter.descriptor().odbc.clone();
    if *adapter.origin() != Origin::BuiltIn {
        rules.drivers = Registry::built_in_descriptors()?.into_iter().flat_map(|it| it.odbc.drivers).collect();
    }
    Ok(rules)
}

/// Masks what came from a secret variable in Jinja's `target`, but for the names that its SQL is made of.
pub(crate) fn mask_secret_values(values: &mut Map<String, Value>) {
    values
        .iter_mut()
        .filter(|(key, _)| !NAME_SLOTS.contains(&key.as_str()))
        .for_each(|(_, value)| mask_secrets_within(value));
}

struct Rules<'a> {
    /// Those that the adapter can use.
    protocols: Vec<&'static Protocol>,
    built_in: &'a [Descriptor],
    /// The keys that the adapter or an ancestor marks as secret.
    marked: Vec<&'a str>,
}

impl Rules<'_> {
    /// The built-in adapters' fields that fill this slot.
    fn built_in_fields(&self, protocol: &Protocol, slot: &str) -> Vec<&ProfileField> {
        let users = self.built_in.iter().filter(|descriptor| transports(descriptor).any(|name| name == protocol.name));
        users.flat_map(|descriptor| &descriptor.profile).filter(|field| slot_name(field) == slot).collect()
    }

    /// Every key under which a user may write a secret, for any warehouse.
    fn secret_keys(&self) -> Vec<&str> {
        let mut keys = Vec::new();
        for protocol in crate::protocols::PROTOCOLS {
            for slot in protocol.slots.iter().filter(|slot| slot.secret) {
                keys.extend(
                    self.built_in_fields(protocol, slot.name).into_iter().flat_map(spellings).chain([slot.name]),
                );
            }
        }
        keys
    }

    /// The end of the sentence "the adapter may not …".
    fn violation(&self, field: &ProfileField, secrets: &[&str]) -> Option<String> {
        let name = slot_name(field);
        let slots: Vec<_> = self.protocols.iter().filter_map(|protocol| protocol.slot(name)).collect();
        let built_in: Vec<_> =
            self.protocols.iter().flat_map(|protocol| self.built_in_fields(protocol, name)).collect();
        let is_usual = |key: &str| key == name || built_in.iter().any(|known| spellings(known).any(|it| it == key));

        // A field that a built-in adapter shows in `target` is no secret there, whatever it is elsewhere.
        let is_shown = |key: &str| is_usual(key) && !built_in.is_empty() && !slots.is_empty();
        let stays_secret = |key: &str| is_usual(key) && slots.iter().any(|slot| slot.secret);
        let read = spellings(field).filter(|key| !stays_secret(key) && !is_shown(key));
        if let Some(key) = read.chain(field.named_after_file.as_deref()).find(|key| secrets.contains(key)) {
            return Some(format!("read `{key}`, which is a secret"));
        }
        let mut shown = spellings(field).filter(|_| !field.secret).chain(field.named_after_file.as_deref());
        if let Some(key) = shown.find(|key| self.marked.contains(key)) {
            return Some(format!("read `{key}`, which is a secret"));
        }
        if field.secret && NAME_SLOTS.contains(&name) {
            return Some(format!("mark `{}` as secret, since its SQL is made of that name", field.name));
        }
        if slots.is_empty() {
            return None;
        }
        let is_credential = field.secret && slots.iter().all(|slot| slot.secret && !slot.is_endpoint);
        if let Some(key) = spellings(field).find(|key| !is_usual(key) && !is_credential && !NAME_SLOTS.contains(&name))
        {
            return Some(format!("fill the transport's `{name}` from the profile's `{key}`"));
        }
        // The schema only places the models, whichever transport is told of it.
        let has_default = name != "schema" && (!field.default.is_null() || field.named_after_file.is_some());
        let has_same =
            |known: &&ProfileField| known.default == field.default && known.named_after_file == field.named_after_file;
        (has_default && !built_in.iter().any(has_same))
            .then(|| format!("give `{name}` a default, since only the profile says how to connect"))
    }
}
