//! `adapter-lock.yml`: the build of each installed adapter that a project runs with, and where to get it.

use std::collections::BTreeMap;
use std::path::Path;

use rabbet_report::{Diagnostic, Location, Result};
use serde::{Deserialize, Serialize};

/// Version 1 lacks a pin's `version` and `tag`.
const FORMAT: u64 = 2;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pins {
    #[serde(rename = "version")]
    _format: u64,
    #[serde(default)]
    pub adapters: BTreeMap<String, Pin>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// For people to read. The checksum alone chooses the file.
    pub version: Option<String>,
    pub sha256: String,
    /// A URL, or a path from the project's folder.
    pub source: Option<String>,
    /// If set, `source` is a git repository.
    pub tag: Option<String>,
}

impl Pins {
    pub const FILE: &str = "adapter-lock.yml";

    /// Empty if the project has no such file.
    pub fn read(project_dir: &Path) -> Result<Self> {
        let path = project_dir.join(Self::FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let tree = rabbet_files::yaml::read(&path)?.to_json();
        let invalid = |reason: String| Diagnostic::runtime(reason).at(Location::file(Self::FILE));
        if !tree["version"].as_u64().is_some_and(|format| (1..=FORMAT).contains(&format)) {
            let message = format!("this rabbet reads up to `version: {FORMAT}`, and the file has {}", tree["version"]);
            return Err(invalid(message).hint("correct the file, or upgrade rabbet if a later one wrote it"));
        }
        let mut pins: Self =
            serde_json::from_value(tree).map_err(|error| invalid(format!("a pin is not valid: {error}")))?;
        for (name, pin) in &mut pins.adapters {
            pin.sha256.make_ascii_lowercase();
            if pin.sha256.len() != 64 || !pin.sha256.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(invalid(format!("the `sha256` of `{name}` is not 64 hexadecimal digits")));
            }
        }
        Ok(pins)
    }

    pub fn write(&self, project_dir: &Path) -> Result<()> {
        let mut text = format!("version: {FORMAT}\nadapters:\n");
        for (name, pin) in &self.adapters {
            text += &format!("  {name}:\n");
            // As JSON each is quoted, which it must be: a checksum or a tag can look like a number.
            let entries = serde_json::json!(pin);
            let given = entries.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            text.extend(given.map(|(key, value)| format!("    {key}: {value}\n")));
        }
        rabbet_files::write_text(&project_dir.join(Self::FILE), &text)
    }
}

impl Pin {
    pub(crate) fn not_installed(&self, name: &str) -> Diagnostic {
        let version = self.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let message = format!("the pinned adapter `{name}`{version} is not installed (sha256 {})", self.sha256);
        Diagnostic::runtime(message).at(Location::file(Pins::FILE)).hint("run `rabbet deps`")
    }
}
