//! The committed components, and how adapters are found.

use std::fs;
use std::path::{Path, PathBuf};

use rabbet_contract::{CallRequest, Metadata, Relation};
use rabbet_plugin::{Origin, Pins, Registry, Sections};

use crate::fixture::{Home, replying};

#[path = "../../../../adapters/packer/src/stamp.rs"]
mod stamp;

fn repo() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each built-in adapter's name and folder.
fn folders() -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(repo().join("adapters")).unwrap().map(Result::unwrap);
    let adapters = entries.filter(|entry| entry.path().join("descriptor.json").exists());
    let folders: Vec<_> = adapters.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).collect();
    assert!(!folders.is_empty());
    folders
}

#[test]
fn each_component_is_built_from_its_present_sources() {
    for (name, folder) in folders() {
        let wasm = fs::read(folder.join(format!("{name}.wasm"))).unwrap();
        let stamped = Sections::read(&wasm).unwrap().custom(stamp::SECTION).unwrap();
        let is_current = stamped == stamp::of_sources(&folder).unwrap().as_bytes();
        assert!(is_current, "{name}.wasm is out of date: run scripts/build-adapters");
        for path in ["/registry/src/", "/home/", "/Users/"] {
            assert!(!String::from_utf8_lossy(&wasm).contains(path), "{name}.wasm holds a path with {path}");
        }
    }
}

#[test]
fn each_adapter_has_its_macros_and_answers() {
    for (name, folder) in folders() {
        let adapter = Registry::for_user().find(&name).unwrap();
        assert!(!adapter.macros().is_empty() && adapter.macros().iter().all(|file| folder.join(&file.path).is_file()));
        let [database, schema] = ["shop", "sales"].map(|part| Some(part.into()));
        let relation = Relation { database, schema, name: "orders".into(), sql: "shop.sales.orders".into() };
        let request = CallRequest { question: Metadata::Columns { relation }, only: Vec::new() };
        let mut instance = adapter.instance();
        let has_query = instance.metadata(&request.question).unwrap().is_some();
        assert!(has_query || instance.metadata_call(&request).unwrap().is_some(), "{name}");
    }
}

#[test]
fn the_shared_macros_are_embedded() {
    let files = rabbet_plugin::core_macros();
    assert!(!files.is_empty() && files.iter().all(|file| repo().join(file.path).is_file()));
}

#[test]
fn an_installed_file_adds_an_adapter_and_replaces_none() {
    let mut names = folders().into_iter().map(|(name, _)| name);
    let (home, built_in) = (Home::new(), names.find(|name| Registry::is_reserved(name)).unwrap());
    assert!(matches!(home.install(&replying("null")).unwrap().origin(), Origin::File(_)));
    for name in [built_in.as_str(), "renamed"] {
        fs::write(home.folder.path().join(format!("{name}.wasm")), replying("null")).unwrap();
    }
    assert_eq!(home.registry.find(&built_in).unwrap().origin(), &Origin::BuiltIn);
    assert!(home.registry.find("renamed").unwrap_err().message.contains("calls itself `odd`"));
    assert!(home.registry.find("./odd").unwrap_err().message.contains("no adapter is named"));
    assert_eq!(home.registry.find("od").unwrap_err().hint.as_deref(), Some("did you mean `odd`?"));
}

#[test]
fn a_mistyped_key_does_not_lift_the_pins() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("adapter-lock.yml"), "version: 1\nadapter: {odd: {sha256: ab}}").unwrap();
    assert!(Pins::read(project.path()).unwrap_err().message.contains("`adapter`"));
}
