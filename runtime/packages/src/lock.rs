//! `package-lock.yml`, in the form that dbt-core reads and writes.

use std::path::Path;

use rabbet_files::yaml::Node;
use rabbet_report::{Event, Result};
use serde_json::{Map, Value, json};

use crate::declaration::{Declaration, Render, Source};
use crate::fetch::{Package, Pin};
use crate::packages_file::{PackagesFile, write_list};

pub const FILE: &str = "package-lock.yml";
const HASH_KEY: &str = "sha1_hash";

/// The locked packages, if the file was made from the declarations that have this hash.
pub fn read(path: &Path, hash: &str, render: Render) -> Result<Option<Vec<Declaration>>> {
    let file =
        PackagesFile::at(path.to_owned()).map_err(|error| error.hint("run `deps --upgrade` to write it anew"))?;
    file.other(HASH_KEY).is_some_and(|stored| stored == hash).then(|| file.declarations(render)).transpose()
}

pub fn write(path: &Path, packages: &[Package], hash: &str) -> Result<()> {
    let entries = packages.iter().map(|package| Node::from(&entry(package))).collect();
    write_list(path, entries, &Map::from_iter([(HASH_KEY.to_owned(), hash.into())]))?;
    Event::LockFileUpdated { path: path.display().to_string() }.emit();
    Ok(())
}

fn entry(Package { name, pin, .. }: &Package) -> Value {
    match pin {
        Pin::Hub { package, version, .. } => json!({ "name": name, "package": package, "version": version }),
        Pin::Git { url, commit, subdirectory: None } => {
            json!({ "name": name, "git": url.recorded(), "revision": commit })
        }
        Pin::Git { url, commit, subdirectory } => {
            json!({ "name": name, "git": url.recorded(), "revision": commit, "subdirectory": subdirectory })
        }
        Pin::Local { path } => json!({ "name": name, "local": rabbet_report::mask_secrets(path) }),
        Pin::Tarball { url } => json!({ "name": name, "tarball": url.recorded() }),
    }
}

/// dbt's fingerprint of the declarations. It must match to the byte, or each tool would discard the other's lock.
pub fn hash(declarations: &[Declaration]) -> String {
    let mut lines: Vec<_> = declarations.iter().map(|declaration| python_json(&hashed_fields(declaration))).collect();
    lines.sort();
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA1_FOR_LEGACY_USE_ONLY, lines.join("\n").as_bytes());
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn hashed_fields(Declaration { source, written, rendered, .. }: &Declaration) -> Value {
    let keys: &[&str] = match source {
        Source::Hub { .. } => &["package", "version", "install_prerelease"],
        Source::Git { .. } if rendered.get("git").is_none() => {
            &["private", "provider", "revision", "warn-unpinned", "subdirectory"]
        }
        Source::Git { .. } => &["git", "revision", "warn-unpinned", "subdirectory"],
        Source::Local { .. } => &["local"],
        Source::Tarball { .. } => &["tarball"],
    };
    let default = |key| if key == "install_prerelease" { json!(false) } else { Value::Null };
    let mut fields: Value =
        keys.iter().map(|key| (*key, rendered.get(key).cloned().unwrap_or(default(*key)))).collect();
    fields["unrendered"] = written.clone();
    if !rendered["name"].is_null() {
        fields["name"] = rendered["name"].clone();
    }
    fields
}

/// As Python's `json.dumps` writes it with sorted keys.
fn python_json(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(python_json).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| *key);
            let pairs =
                fields.iter().map(|(key, value)| format!("{}: {}", python_json(&json!(key)), python_json(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        scalar => {
            let escape = |unit: u16| match u8::try_from(unit) {
                Ok(byte @ ..0x7f) => char::from(byte).to_string(),
                _ => format!("\\u{unit:04x}"),
            };
            scalar.to_string().encode_utf16().map(escape).collect()
        }
    }
}
