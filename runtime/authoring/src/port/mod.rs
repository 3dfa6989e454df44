//! `adapter port`: starts an adapter from a Python one of dbt's, and lists what is left to write.

mod gaps;
mod profile;
mod python;

use std::path::{Path, PathBuf};

use rabbet_contract::Descriptor;
use rabbet_plugin::Registry;
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::protocol_named;
use serde_json::{Value, json};
use walkdir::WalkDir;

use self::python::Package;
use crate::macros::{Library, read_files};
use crate::{Base, new};

/// Deep enough for `.venv/lib/python3.12/site-packages/dbt/include/NAME/macros`.
const SEARCH_DEPTH: usize = 8;
const LIST_FILE: &str = "PORTING.md";

pub struct Port<'a> {
    /// A folder with the package somewhere in it, or one of the package's own.
    pub path: &'a Path,
    /// The new adapter's, if it is not to have the old one's.
    pub name: Option<&'a str>,
    /// By default the adapter that the package builds on, or else the `odbc` transport.
    pub base: Option<Base<'a>>,
    pub folder: Option<&'a Path>,
}

/// Gives the new folder, and the list of what is left.
pub fn port(registry: &Registry, Port { path, name, base, folder }: Port) -> Result<(PathBuf, String)> {
    let (root, old_name) = find_package(path)?;
    let package = Package::read(&root.join("adapters").join(&old_name))?;
    let name = name.unwrap_or(&old_name);
    let built_on = package.dependencies.iter().find(|parent| *parent != name && registry.find(parent).is_ok());
    let base = base.or(built_on.map(|parent| Base::Parent(parent))).unwrap_or(Base::Transport("odbc"));
    let mut descriptor = new::descriptor(registry, name, base)?;
    let (parent, transport) = match base {
        Base::Parent(parent) => {
            registry.find(parent).map(|it| (Some(it.clone()), it.descriptor().transport.clone()))?
        }
        Base::Transport(transport) => (None, transport.to_owned()),
    };

    let mut macros = read_files(&root.join("include").join(&old_name).join("macros"))?;
    macros.iter_mut().try_for_each(|file| renamed(&file.text, &old_name, name).map(|text| file.text = text))?;
    let slots = protocol_named(&transport).map_err(|error| Diagnostic::runtime(error.to_string()))?.slots;
    let inherited = parent.as_ref().map_or(&[][..], |parent| &parent.descriptor().profile);
    let profile = profile::read(&package, &slots.iter().map(|slot| slot.name).collect::<Vec<_>>(), inherited);
    descriptor["profile"] = with_other_slots(profile.fields, descriptor["profile"].take());
    let literal = |ending, name: &str| package.members_of(ending).find(|it| it.name == name)?.literal().cloned();
    for (section, key, value) in [
        ("capabilities", "strategies", literal("Adapter", "valid_incremental_strategies")),
        ("columns", "labels", literal("Column", "TYPE_LABELS")),
        ("relations", "quote_character", literal("Relation", "quote_character")),
    ] {
        value.into_iter().for_each(|value| descriptor[section][key] = value);
    }

    let library = Library::of(name, &macros, parent.as_ref())?;
    let known = parent.as_ref().map_or_else(Descriptor::default, |parent| parent.descriptor().clone());
    let gaps = gaps::Gaps::find(&package, &library, &known, profile.notes)?;
    if !gaps.unused_methods.is_empty() {
        descriptor["unsupported"]["adapter"] = json!([&known.unsupported.adapter[..], &gaps.unused_methods].concat());
    }
    let (folder, list) = (folder.unwrap_or(Path::new(name)), gaps.list(name));
    new::write(&descriptor, base, folder)?;
    // The package has its own version of each macro that a new adapter starts with.
    drop(std::fs::remove_file(folder.join("macros/dialect.sql")));
    macros.iter().try_for_each(|file| rabbet_files::write_text(&folder.join(&file.path), &file.text))?;
    rabbet_files::write_text(&folder.join(LIST_FILE), &list)?;
    Ok((folder.to_owned(), list))
}

/// The folder `dbt`, and the adapter's name.
fn find_package(path: &Path) -> Result<(PathBuf, String)> {
    let within = |folder: &Path| {
        let (name, root) = (folder.file_name()?.to_str()?, folder.parent()?.parent()?);
        let is_whole =
            root.join("include").join(name).join("macros").is_dir() && root.join("adapters").join(name).is_dir();
        is_whole.then(|| (root.to_owned(), name.to_owned()))
    };
    let path = path.canonicalize();
    let path = path.map_err(|error| Diagnostic::runtime(format!("the package's folder cannot be read: {error}")))?;
    let is_searched = |it: &walkdir::DirEntry| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.');
    let entries = WalkDir::new(&path).max_depth(SEARCH_DEPTH).into_iter().filter_entry(is_searched).flatten();
    let mut found: Vec<_> = entries.filter(|it| it.file_type().is_dir()).filter_map(|it| within(it.path())).collect();
    found.sort();
    found.dedup();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(Diagnostic::runtime(format!("{} holds no adapter of dbt's", path.display()))
            .hint("name a folder with dbt/adapters/NAME and dbt/include/NAME/macros in it")),
        several => {
            let paths: Vec<_> = several.iter().map(|(root, name)| root.join("adapters").join(name)).collect();
            let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            Err(Diagnostic::runtime(format!("{} holds several adapters", path.display()))
                .hint(format!("name one of: {}", paths.join(", "))))
        }
    }
}

/// With the prefix of each macro, and the adapter of each materialization, changed.
fn renamed(text: &str, old: &str, new: &str) -> Result<String> {
    let old = regex::escape(old);
    let places = regex::Regex::new(&format!(r#"\b{old}(__)|(\badapter\s*=\s*['"]|\bmaterialization_\w+_){old}\b"#));
    let places = places.map_err(|error| Diagnostic::runtime(error.to_string()))?;
    Ok(places.replace_all(text, format!("${{2}}{new}${{1}}")).into_owned())
}

/// The package's fields, and then one for each slot that they leave unfilled.
fn with_other_slots(mut fields: Vec<Value>, of_slots: Value) -> Value {
    let is_taken = |fields: &[Value], name: &Value| {
        let has_alias = |field: &Value| field["aliases"].as_array().is_some_and(|aliases| aliases.contains(name));
        fields.iter().any(|field| field["name"] == *name || field["slot"] == *name || has_alias(field))
    };
    for field in of_slots.as_array().into_iter().flatten() {
        if !is_taken(&fields, &field["name"]) {
            fields.push(field.clone());
        }
    }
    fields.into()
}
