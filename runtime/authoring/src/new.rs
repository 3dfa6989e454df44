//! `adapter new`: a folder that builds as it is.

use std::fs;
use std::path::Path;

use rabbet_contract::{CONTRACT_VERSION, Strategy};
use rabbet_plugin::{Registry, check_name};
use rabbet_report::{Diagnostic, Result};
use rabbet_warehouse::protocol_named;
use serde_json::{Value, json};

const TEMPLATES: [(&str, &str); 5] = [
    (".gitignore", include_str!("../template/gitignore")),
    ("Cargo.toml", include_str!("../template/manifest.toml")),
    ("README.md", include_str!("../template/README.md")),
    ("macros/dialect.sql", include_str!("../template/dialect.sql")),
    ("src/lib.rs", include_str!("../template/lib.rs.txt")),
];

const HTTP: &str = include_str!("../template/http.rs.txt");

/// What a new adapter starts from.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    /// Standard SQL, over this transport.
    Transport(&'a str),
    /// Another adapter.
    Parent(&'a str),
}

pub fn new(registry: &Registry, name: &str, base: Base, folder: &Path) -> Result<()> {
    write(&descriptor(registry, name, base)?, base, folder)
}

pub(crate) fn descriptor(registry: &Registry, name: &str, base: Base) -> Result<Value> {
    check_name(name)?;
    Ok(match base {
        Base::Parent(parent) => {
            registry.find(parent)?;
            json!({"name": name, "contract": CONTRACT_VERSION, "parent": parent, "overrides": []})
        }
        Base::Transport(transport) => {
            let protocol = protocol_named(transport).map_err(|error| Diagnostic::runtime(error.to_string()))?;
            let slots =
                protocol.slots.iter().filter(|slot| slot.name != "schema").map(|slot| json!({"name": slot.name}));
            json!({
                "name": name,
                "contract": CONTRACT_VERSION,
                "transport": transport,
                "profile": slots.chain([json!({"name": "schema", "required": true})]).collect::<Vec<_>>(),
                "relations": {"quote_character": "\"", "letter_case": "lower"},
                "capabilities": {
                    "strategies": Strategy::STANDARD,
                    "drops_cascade": true,
                },
            })
        }
    })
}

pub(crate) fn write(descriptor: &Value, base: Base, folder: &Path) -> Result<()> {
    if folder.is_file() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Diagnostic::runtime(format!("{} is taken", folder.display()))
            .hint("name a new or empty folder with --path"));
    }
    let name = descriptor["name"].as_str().unwrap_or_default();
    rabbet_files::write_text(&folder.join(crate::DESCRIPTOR_FILE), &format!("{descriptor:#}\n"))?;
    for (path, text) in TEMPLATES {
        let text = text.replace("$name", name);
        let text = if matches!(base, Base::Transport("http")) && path == "src/lib.rs" { HTTP.into() } else { text };
        // A parent has macros of its own, which these would hide.
        let is_left_out = path.starts_with("macros") && matches!(base, Base::Parent(_));
        rabbet_files::write_text(
            &folder.join(path),
            if is_left_out { text.split_inclusive("#}\n").next().unwrap_or_default() } else { &text },
        )?;
    }
    crate::sdk::unpack(folder)
}
