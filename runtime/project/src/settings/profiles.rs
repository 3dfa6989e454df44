//! Reads `profiles.yml`. Its lines hold passwords, so no error here quotes one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rabbet_context::{RunInfo, YamlRenderer};
use rabbet_files::yaml::Node;
use rabbet_manifest::{Map, Value};
use rabbet_report::{Diagnostic, Heading, Result};

use crate::python_text::to_str;
use crate::yaml_file::{YamlFile, into_map};

const FILE: &str = "profiles.yml";

/// Where `profiles.yml` is when nothing names a folder: the current one, the project's, or else `~/.dbt`.
pub fn find_profiles_dir(project_dir: &Path) -> PathBuf {
    let mut near = std::env::current_dir().into_iter().chain([project_dir.to_owned()]);
    near.find(|dir| dir.join(FILE).is_file()).unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".dbt"))
}

pub struct Profiles {
    path: PathBuf,
    file: YamlFile,
}

/// One output of a profile. It has no `Debug`, as its fields hold secrets.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub target_name: String,
    pub adapter_type: String,
    /// Rendered, without `type`.
    pub fields: Map,
    /// The same before rendering, which tells the variables that each field reads.
    pub written: Map,
}

fn without_excerpt(mut error: Diagnostic) -> Diagnostic {
    error.heading = Heading::Runtime;
    if let Some(at) = &mut error.at {
        at.excerpt = None;
    }
    error
}

/// Jinja's errors quote words of the value. Only those about a missing variable are known to quote just its name.
fn without_value(mut error: Diagnostic, key: &str) -> Diagnostic {
    if !["Env var required", "Required var"].iter().any(|start| error.message.starts_with(start)) {
        error.message = format!("the Jinja in `{key}` cannot be rendered, or its result does not suit its filter");
        error.hint = Some("check its brackets and names; put plain text that holds `{{` or `{%` in a variable".into());
    }
    error
}

impl Profiles {
    pub fn read(dir: &Path) -> Result<Self> {
        let path = dir.join(FILE);
        let file = path
            .is_file()
            .then(|| YamlFile::read_untrimmed(&path, path.display().to_string()))
            .transpose()
            .map_err(without_excerpt)?;
        let file = file.ok_or_else(|| {
            let here = std::env::current_dir().unwrap_or_default();
            let dir = dir.strip_prefix(here).ok().filter(|below| *below != Path::new("")).unwrap_or(dir);
            Diagnostic::runtime(format!("dbt looked for a {FILE} file in {}, and found none", dir.display()))
                .hint("put one there or in the project's folder, or name its folder with `--profiles-dir`")
        })?;
        Ok(Self { path, file })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Renders one output: the named target, or else the profile's own default.
    pub fn select(&self, profile: &str, target: Option<&str>, run: &Arc<RunInfo>) -> Result<Profile> {
        self.render(profile, target, &YamlRenderer::for_secrets(run)).map_err(without_excerpt)
    }

    fn render(&self, name: &str, target: Option<&str>, renderer: &YamlRenderer) -> Result<Profile> {
        let file = &self.file;
        let profile = self.choose(&file.root, name, format!("Could not find profile named '{name}'."))?;
        let target_name = match (target, profile.get("target")) {
            (Some(target), _) => target.to_owned(),
            (None, Some(node)) => to_str(&file.render(node, renderer, &|_| false)?),
            (None, None) => "default".to_owned(),
        };
        let outputs = profile.get("outputs");
        let outputs = outputs.ok_or_else(|| file.error(profile, format!("the profile `{name}` has no `outputs`")))?;
        let missing = format!("The profile '{name}' does not have a target named '{target_name}'.");
        let output = self.choose(outputs, &target_name, missing)?;

        let mut fields = Map::new();
        for (key, node) in output.as_map().unwrap_or_default() {
            let value = match file.render(node, renderer, &|_| false) {
                // A password may hold `{{` or `{%` by chance.
                Err(_) if key.as_str() == Some("password") && !calls_a_function(node) => node.to_json(),
                rendered => rendered.map_err(|error| without_value(error, &key.key_text()))?,
            };
            fields.insert(key.key_text().into_owned(), value);
        }
        let Some(Value::String(adapter_type)) = fields.shift_remove("type") else {
            let error = file.error(output, format!("the target `{target_name}` of the profile `{name}` has no `type`"));
            return Err(error.hint("name its adapter, as in `type: postgres`"));
        };
        Ok(Profile { name: name.to_owned(), target_name, adapter_type, fields, written: into_map(output.to_json()) })
    }

    fn choose<'n>(&self, choices: &'n Node, name: &str, missing: String) -> Result<&'n Node> {
        let choices_by_name = choices.as_map().unwrap_or_default();
        let found = choices_by_name.iter().find(|(key, _)| key.key_text() == name);
        found.map(|(_, node)| node).ok_or_else(|| {
            let names: Vec<_> = choices_by_name.iter().filter_map(|(key, _)| key.as_str()).collect();
            let listed = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            self.file.error(choices, format!("{missing} Those defined are: {listed}")).suggest(name, names)
        })
    }
}

fn calls_a_function(node: &Node) -> bool {
    node.as_str().is_some_and(|text| text.contains("var("))
}
