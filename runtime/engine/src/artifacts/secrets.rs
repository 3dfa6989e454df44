//! Finds the secrets that parsing can have put into a manifest, and hides them in artifacts.
//!
//! Jinja reaches a secret only through `target` and `--vars`. Others, such as a password, are not looked for: a short
//! one would be found by chance, and garble names that other tools read.

use rabbet_manifest::{Manifest, Map, Value};
use rabbet_project::Profile;
use rabbet_report::{SECRET_PREFIX, SecretVariable, secret_variables};
use rabbet_warehouse::{Warehouse, is_secret_field};

use super::placeholders;

/// The keys under which an artifact names a relation.
const NAMES: [&str; 7] =
    ["adapter_response", "alias", "database", "identifier", "relation_name", "schema", "schema_name"];
/// The keys that hold rendered Jinja.
const RENDERED: [&str; 20] = [
    "block_contents",
    "config",
    "constraints",
    "data_type",
    "description",
    "external",
    "extract",
    "label",
    "loaded_at_query",
    "loader",
    "meta",
    "owner",
    "source_description",
    "source_meta",
    "tags",
    "test_metadata",
    "unrendered_config",
    "unrendered_database",
    "unrendered_schema",
    "url",
];
/// Their values are dbt's own words, which a schema such as `public` or `test` equals only by chance.
const CHOICES: [&str; 7] =
    ["access", "incremental_strategy", "materialized", "on_schema_change", "severity", "store_failures_as", "type"];

pub struct ParsedSecrets {
    visible: Vec<SecretVariable>,
    /// Those of `visible` that relations are named after.
    naming: Vec<SecretVariable>,
}

impl ParsedSecrets {
    pub fn find(profile: &Profile, warehouse: &Warehouse, vars: &Map, manifest: &Manifest) -> Self {
        let (descriptor, mut visible, mut naming) = (warehouse.descriptor(), secret_variables(), Vec::new());
        let known = visible.clone();
        let vars = Value::from_iter(vars.values().cloned()).to_string();
        visible.retain(|secret| secret.is_in(&vars));
        for field in descriptor.profile.iter().filter(|field| !is_secret_field(descriptor, field)) {
            let keys = [&field.name].into_iter().chain(&field.aliases).chain(&field.named_after_file);
            let read: Vec<_> = keys.flat_map(|key| read_by(profile, key, &known)).cloned().collect();
            if matches!(field.name.as_str(), "database" | "schema") {
                naming.extend(read.clone());
            }
            visible.extend(read);
        }
        let defaults = [warehouse.database().unwrap_or_default(), warehouse.schema()];
        let is_by_chance = |secret: &SecretVariable| defaults.iter().any(|name| secret.is_in(name));
        naming.extend(visible.iter().filter(|it| !is_by_chance(it) && names_a_relation(it, manifest)).cloned());
        Self { visible, naming }
    }

    /// Whether [`Self::hide_within`] may find something in this JSON.
    pub fn are_in(&self, json: &str) -> bool {
        self.visible.iter().any(|secret| secret.is_in(json))
    }

    pub fn is_empty(&self) -> bool {
        self.visible.is_empty()
    }

    pub fn hide_in_name(&self, name: &mut String) {
        placeholders::hide(name, &self.naming);
    }

    pub fn hide_within(&self, artifact: &mut Value) {
        self.hide(artifact, &[]);
    }

    fn hide(&self, value: &mut Value, secrets: &[SecretVariable]) {
        match value {
            Value::String(text) => placeholders::hide(text, secrets),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide(item, secrets)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    let secrets = match key.as_str() {
                        key if CHOICES.contains(&key) && field.is_string() => continue,
                        key if RENDERED.contains(&key) => &self.visible,
                        key if NAMES.contains(&key) && secrets.is_empty() => &self.naming,
                        _ => secrets,
                    };
                    self.hide(field, secrets);
                }
            }
            _ => {}
        }
    }
}

/// The secrets that a key of the profile reads. Where Jinja puts a variable's name together, its value has to tell.
fn read_by<'s>(profile: &Profile, key: &str, known: &'s [SecretVariable]) -> Vec<&'s SecretVariable> {
    let [written, rendered] =
        [&profile.written, &profile.fields].map(|fields| fields.get(key).map(Value::to_string).unwrap_or_default());
    // On Windows, the profile may spell a variable in any letter case.
    let written = written.to_uppercase();
    let held = known.iter().filter(|secret| written.contains(SECRET_PREFIX) && secret.is_in(&rendered));
    let (named, others): (Vec<_>, _) = held.partition(|secret| written.contains(&secret.name.to_uppercase()));
    if named.is_empty() { others } else { named }
}

/// As when `generate_schema_name` uses `target.user`. A name that the project spells out does not count.
fn names_a_relation(secret: &SecretVariable, manifest: &Manifest) -> bool {
    let is_in = |names: &[Option<&str>]| names.iter().flatten().any(|name| secret.is_in(name));
    let of_nodes = manifest.nodes.values().filter(|node| node.is_refable()).any(|node| {
        // A `config()` call is recorded with its arguments' values.
        let is_computed = ["target.", "var("].iter().any(|word| node.raw_code.contains(word));
        let written = ["database", "schema", "alias"].map(|key| node.unrendered_config.get(key)?.as_str());
        let alias = Some(&*node.alias).filter(|_| !secret.is_in(&node.name));
        is_in(&[node.database.as_deref(), Some(&node.schema), alias]) && (is_computed || !is_in(&written))
    });
    of_nodes
        || manifest.sources.values().any(|source| {
            let written = [source.unrendered_database.as_deref(), source.unrendered_schema.as_deref()];
            is_in(&[source.database.as_deref(), Some(&source.schema)])
                && !is_in(&written)
                && !secret.is_in(&source.source_name)
        })
}
