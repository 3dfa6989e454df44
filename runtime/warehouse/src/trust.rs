//! Keeps an installed adapter's descriptor from choosing an endpoint or reading a secret.
//!
//! A field that a built-in adapter has on the same transport is known to be safe. Any other may only carry what the
//! profile gives under a key that means nothing else, and never a secret to where it could be read.

use rabbet_contract::{Descriptor, OdbcRules, ProfileField};
use rabbet_plugin::{Adapter, Origin, Registry};
use rabbet_report::{Diagnostic, Result, mask_secrets_within};
use rabbet_transport::Protocol;
use serde_json::{Map, Value};

use crate::errors::diagnose;
use crate::fields::{entry_key, possible_slots, slot_name, spellings, transports};
use crate::protocols::PROTOCOLS;

/// Warehouses have their own words for these, such as `catalog`.
const NAME_SLOTS: [&str; 2] = ["database", "schema"];
/// dbt's adapters have their own words for these too, such as `server` and `UID`.
const ALIASED_SLOTS: [&str; 3] = ["host", "port", "user"];
/// A schema only places the models, and a port is one of the host that the profile names.
const DEFAULTED_SLOTS: [&str; 2] = ["schema", "port"];
/// Every profile gives these a meaning.
const COMMON_KEYS: [&str; 4] = ["type", "threads", "database", "schema"];

pub fn check_trust(adapter: &Adapter) -> Result<()> {
    if *adapter.origin() == Origin::BuiltIn {
        return Ok(());
    }
    let (descriptor, built_in) = (adapter.descriptor(), Registry::built_in_descriptors()?);
    let protocols = transports(descriptor).map(|name| crate::protocol_named(name).map_err(diagnose));
    let fields = adapter.lineage().flat_map(|it| &it.descriptor().profile);
    let rules = Rules { protocols: protocols.collect::<Result<_>>()?, built_in: &built_in, fields: fields.collect() };
    let refuse = |violation: &str, key: &str| {
        let error = Diagnostic::runtime(format!("the adapter `{}` may not {violation}", descriptor.name));
        Err(error.hint(format!("the `{key}` of its descriptor must change; {}", adapter.where_to_report())))
    };
    if let Some(violation) = descriptor.profile.iter().find_map(|field| rules.violation(field)) {
        return refuse(&violation, "profile");
    }
    let is_built_in = |driver| built_in.iter().any(|it| it.odbc.drivers.contains(driver));
    if !descriptor.odbc.drivers.iter().all(is_built_in) {
        return refuse("list ODBC keywords of its own, since they say where credentials go", "odbc");
    }
    Ok(())
}

/// An installed adapter's descriptor, in which a key that holds a secret on some other warehouse is secret too.
pub(crate) fn with_known_secrets(adapter: &Adapter) -> Result<Descriptor> {
    let mut descriptor = adapter.descriptor().clone();
    if *adapter.origin() != Origin::BuiltIn {
        let built_in = Registry::built_in_descriptors()?;
        let secrets = secret_keys(PROTOCOLS, &built_in);
        for field in descriptor.profile.iter_mut().filter(|it| possible_slots(adapter.descriptor(), it).is_empty()) {
            field.secret = field.secret || spellings(field).any(|key| secrets.contains(&key));
        }
    }
    Ok(descriptor)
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

/// The built-in adapters' fields on this transport.
fn built_in_fields<'d>(protocol: &Protocol, built_in: &'d [Descriptor]) -> Vec<&'d ProfileField> {
    let users = built_in.iter().filter(|descriptor| transports(descriptor).any(|name| name == protocol.name));
    users.flat_map(|descriptor| &descriptor.profile).collect()
}

/// Every key under which a user may write a secret for these transports.
fn secret_keys<'d>(protocols: &[&'static Protocol], built_in: &'d [Descriptor]) -> Vec<&'d str> {
    let mut keys = Vec::new();
    for protocol in protocols {
        let is_secret = |field: &&ProfileField| protocol.slot(slot_name(field)).is_some_and(|slot| slot.secret);
        keys.extend(built_in_fields(protocol, built_in).into_iter().filter(is_secret).flat_map(spellings));
        keys.extend(protocol.slots.iter().filter(|slot| slot.secret).map(|slot| slot.name));
    }
    keys
}

struct Rules<'a> {
    /// Those that the adapter can use.
    protocols: Vec<&'static Protocol>,
    built_in: &'a [Descriptor],
    /// Of the adapter and of its ancestors.
    fields: Vec<&'a ProfileField>,
}

impl Rules<'_> {
    /// The end of the sentence "the adapter may not …".
    fn violation(&self, field: &ProfileField) -> Option<String> {
        let name = slot_name(field);
        let slots: Vec<_> = self.protocols.iter().filter_map(|protocol| protocol.slot(name)).collect();
        let on_transport = self.protocols.iter().flat_map(|protocol| built_in_fields(protocol, self.built_in));
        let (built_in, elsewhere): (Vec<_>, Vec<_>) = on_transport.partition(|known| slot_name(known) == name);
        let is_whole = !slots.is_empty() && entry_key(field).is_none();
        let is_usual = |key: &str| is_whole && (key == name || built_in.iter().any(|it| has_key(it, key)));
        let is_credential = is_whole && slots.iter().all(|slot| slot.secret && !slot.is_endpoint);
        let is_hidden = slots.is_empty() || is_credential || (field.secret && entry_key(field).is_some());

        let (own, any) = (secret_keys(&self.protocols, self.built_in), secret_keys(PROTOCOLS, self.built_in));
        let is_marked = |key: &str| self.fields.iter().any(|it| it.secret && has_key(it, key));
        let is_exposed = |key: &&str| {
            let is_secret = own.contains(key) || (!is_hidden && any.contains(key));
            (is_secret && !is_usual(key)) || (is_marked(key) && !field.secret)
        };
        let named_after = field.named_after_file.as_deref().filter(|key| any.contains(key) || is_marked(key));
        if let Some(key) = spellings(field).find(is_exposed).or(named_after) {
            return Some(format!("read `{key}`, which is a secret"));
        }
        if field.secret && NAME_SLOTS.contains(&name) {
            return Some(format!("mark `{}` as secret, since its SQL is made of that name", field.name));
        }
        if slots.is_empty() {
            return None;
        }

        let takes_aliases = is_credential || !is_whole || ALIASED_SLOTS.contains(&name);
        let means_more = |key: &str| {
            let others = self.fields.iter().filter(|it| it.name != field.name).chain(&elsewhere);
            let is_slot = self.protocols.iter().any(|protocol| protocol.slot(key).is_some());
            COMMON_KEYS.contains(&key) || is_slot || others.into_iter().any(|other| has_key(other, key))
        };
        let is_allowed =
            |key: &&str| is_usual(key) || NAME_SLOTS.contains(&name) || (takes_aliases && !means_more(key));
        if let Some(key) = spellings(field).find(|key| !is_allowed(key)) {
            return Some(format!("fill the transport's `{name}` from the profile's `{key}`"));
        }
        let has_default =
            (!field.default.is_null() && !DEFAULTED_SLOTS.contains(&name)) || field.named_after_file.is_some();
        let has_same =
            |known: &&ProfileField| known.default == field.default && known.named_after_file == field.named_after_file;
        (has_default && name != "schema" && !built_in.iter().any(has_same))
            .then(|| format!("give `{name}` a default, since only the profile says how to connect"))
    }
}

fn has_key(field: &ProfileField, key: &str) -> bool {
    spellings(field).any(|spelling| spelling == key)
}
