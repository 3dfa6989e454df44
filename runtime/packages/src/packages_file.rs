//! `packages.yml`, or `dependencies.yml` in its place.

use std::path::{Path, PathBuf};

use rabbet_files::yaml::{self, Node};
use rabbet_report::{Diagnostic, Event, Location, Result};
use serde_json::{Map, Value, json};

use crate::declaration::{Declaration, Render};

pub struct PackagesFile {
    path: PathBuf,
    entries: Vec<Node>,
    /// The file's other top-level keys.
    others: Map<String, Value>,
}

impl PackagesFile {
    /// With neither file, it is an empty `packages.yml`.
    pub fn read(project_dir: &Path) -> Result<Self> {
        let [packages, dependencies] =
            ["packages.yml", "dependencies.yml"].map(|name| Self::at(project_dir.join(name)));
        let (packages, dependencies) = (packages?, dependencies?);
        if packages.entries.is_empty() || dependencies.entries.is_empty() {
            return Ok(if dependencies.entries.is_empty() { packages } else { dependencies });
        }
        Err(Diagnostic::runtime("both packages.yml and dependencies.yml list `packages`")
            .at(Location::file(dependencies.path.display().to_string()))
            .hint("keep the list in one of them"))
    }

    /// Any file with a `packages:` list, as a lock file has too.
    pub fn at(path: PathBuf) -> Result<Self> {
        let root = if path.exists() { yaml::read(&path)? } else { Node::default() };
        let list =
            if root.as_map().is_some() { root.get("packages") } else { Some(&root) }.filter(|list| !list.is_null());
        let entries = match list {
            Some(list) => {
                list.as_list().filter(|_| root.as_map().is_some()).map(<[Node]>::to_vec).ok_or_else(|| {
                    let error = Diagnostic::runtime("the file needs a list under `packages:`");
                    error.at(list.location(&path.display().to_string()))
                })?
            }
            None => Vec::new(),
        };
        let mut others = if let Value::Object(fields) = root.to_json() { fields } else { Map::new() };
        others.shift_remove("packages");
        Ok(Self { path, entries, others })
    }

    pub fn other(&self, key: &str) -> Option<&Value> {
        self.others.get(key)
    }

    /// An error gives its line but not the line's text, which may hold a credential.
    pub fn declarations(&self, render: Render) -> Result<Vec<Declaration>> {
        let file = self.path.display().to_string();
        let read = |entry: &Node| {
            let declaration = Declaration::new(&entry.to_json(), render).and_then(Declaration::with_known_keys);
            declaration.map_err(|error| error.at(entry.location(&file)))
        };
        self.entries.iter().map(read).collect()
    }

    /// Adds `name[@version]`, in place of any entry for a package of that name.
    pub fn add(&mut self, package: &str, source: &str) -> Result<()> {
        // The `@` of `git@host:owner/name` starts no version.
        let is_version = |name: &str, tail: &str| name.contains('/') && !name.ends_with("//") && !tail.contains(':');
        let in_authority = |name: &str| name.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'));
        let (name, version) = match package.rsplit_once('@') {
            Some((name, tail)) if source != "local" && is_version(name, tail) && !in_authority(name) => {
                (name, Some(tail))
            }
            _ => (package, None),
        };
        let entry = match (source, version) {
            ("hub", Some(range)) if range.contains(',') => {
                json!({ "package": name, "version": range.split(',').collect::<Vec<_>>() })
            }
            ("hub", Some(version)) => json!({ "package": name, "version": version }),
            ("git", Some(revision)) => json!({ "git": name, "revision": revision }),
            ("hub", None) => {
                let error = Diagnostic::runtime("a hub package needs its owner and a version");
                return Err(error.hint("write `--add-package owner/name@1.0.0`"));
            }
            _ => json!({ source: name }),
        };
        let address =
            |entry: &Node| ["package", "git", "local"].iter().find_map(|key| entry.get(key)?.as_str().map(short_name));
        self.entries.retain(|entry| address(entry) != Some(short_name(name)));
        self.entries.push(Node::from(&entry));
        Ok(())
    }

    pub fn write(&self) -> Result<()> {
        write_list(&self.path, self.entries.clone(), &self.others)?;
        Event::PackageAdded { file: self.path.display().to_string() }.emit();
        Ok(())
    }
}

/// Writes in dbt's layout, with the list indented, so that changing tools changes no line.
pub fn write_list(path: &Path, entries: Vec<Node>, others: &Map<String, Value>) -> Result<()> {
    let mut text = String::from(if entries.is_empty() { "packages: []\n" } else { "packages:\n" });
    if !entries.is_empty() {
        text.extend(yaml::dump(&yaml::Yaml::List(entries).into(), true)?.lines().map(|line| format!("  {line}\n")));
    }
    if !others.is_empty() {
        text += &yaml::dump(&Node::from(&json!(others)), true)?;
    }
    rabbet_files::write_text(path, &text)
}

/// The last part of an address, so that `owner/some_name` and `https://host/owner/some-name.git` are alike.
fn short_name(address: &str) -> String {
    address.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next().unwrap_or_default().replace('-', "_")
}

/// The `name` in a folder's `dbt_project.yml`.
pub fn project_name(folder: &Path, render: Render) -> Result<String> {
    let path = folder.join("dbt_project.yml");
    if !path.is_file() {
        return Err(Diagnostic::runtime("the package has no dbt_project.yml"));
    }
    match yaml::read(&path)?.get("name").and_then(Node::as_str) {
        Some(name) if name.contains('{') => render(name),
        Some(name) => Ok(name.to_owned()),
        None => Err(Diagnostic::runtime("the package's dbt_project.yml has no `name`")),
    }
}
