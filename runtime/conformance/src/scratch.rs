//! A throw-away project whose relations land in a schema of their own, and the runs of the binary on it.
//!
//! Each run is a process, so that what a later one reads has been committed.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use rabbet_plugin::Pins;
use rabbet_report::{Diagnostic, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Target;

const SUPPORT: &str = include_str!("../../../conformance-tests/support.sql");

pub struct Scratch<'a> {
    target: &'a Target,
    folder: PathBuf,
}

/// What one run printed, sent and recorded.
#[derive(Default)]
pub struct Transcript {
    invocation_id: String,
    pub exit: Option<i32>,
    /// What the user would have seen.
    pub output: String,
    pub errors: String,
    /// The texts of `print()`.
    pub printed: Vec<String>,
    /// By node's name.
    pub statements: HashMap<String, Vec<String>>,
    pub results: Vec<NodeResult>,
}

#[derive(Deserialize)]
pub struct NodeResult {
    unique_id: String,
    pub status: String,
    pub message: Option<String>,
    #[serde(default)]
    pub adapter_response: Response,
}

#[derive(Default, Deserialize)]
pub struct Response {
    pub skip_reason: Option<String>,
}

impl NodeResult {
    pub fn name(&self) -> &str {
        node_name(&self.unique_id)
    }
}

/// What follows the package, less a generic test's hash.
fn node_name(unique_id: &str) -> &str {
    let name = unique_id.splitn(3, '.').last().unwrap_or_default();
    if unique_id.starts_with("test.") { name.split('.').next().unwrap_or(name) } else { name }
}

impl<'a> Scratch<'a> {
    /// `settings` are added to `dbt_project.yml`. `vars` tell `support.sql` where relations go.
    pub fn create(target: &'a Target, folder: PathBuf, settings: &Map<String, Value>, vars: Value) -> Result<Self> {
        let mut project = json!({
            "name": "conformance",
            "profile": target.profile,
            "seeds": {"+quote_columns": false},
            "vars": vars,
        });
        settings.iter().for_each(|(key, value)| project[key] = value.clone());
        // Where a column takes no null unless it is asked to, the cases ask.
        for section in ["seeds", "models", "snapshots"] {
            if let Some(configs) = project[section].as_object_mut() {
                configs.entry("+keep_nulls").or_insert(true.into());
            } else {
                project[section] = json!({"+keep_nulls": true});
            }
        }
        let scratch = Self { target, folder };
        scratch.write("dbt_project.yml", &format!("{project:#}"))?;
        scratch.write("macros/conformance_support.sql", SUPPORT)?;
        let pins = target.project_dir.join(Pins::FILE);
        if pins.exists() {
            scratch.write(Pins::FILE, rabbet_files::read_text(&pins)?.as_str())?;
        }
        Ok(scratch)
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Diagnostic::runtime(format!("a case cannot write `{path}`, which is outside its project")));
        }
        let path = self.folder.join(path);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(|error| Diagnostic::runtime(format!("{} cannot be written: {error}", path.display())))
    }

    /// Runs Jinja as the body of a macro.
    pub fn operate(&self, body: &str) -> Result<Transcript> {
        let definition = format!("{{% macro conformance_steps() %}}\n{body}\n{{% endmacro %}}");
        self.write("macros/conformance_steps.sql", &definition)?;
        self.run(["run-operation", "conformance_steps", "--no-write-json"])
    }

    /// The current folder stays the user's, since a profile's paths are relative to it.
    pub fn run<'s>(&self, arguments: impl IntoIterator<Item = &'s str>) -> Result<Transcript> {
        let Target { program, profiles_dir, name, unset, .. } = self.target;
        let results = self.folder.join("target/run_results.json");
        let mut command = Command::new(program);
        command.args(arguments).args(["--log-format", "json", "--log-level", "debug", "--log-level-file", "none"]);
        command.arg("--project-dir").arg(&self.folder).arg("--profiles-dir").arg(profiles_dir);
        command.args(name.iter().flat_map(|name| ["--target", name]));
        for variable in unset {
            command.env_remove(variable);
        }
        let ended = command.stdin(Stdio::null()).output();
        let ended =
            ended.map_err(|error| Diagnostic::runtime(format!("{} cannot be run: {error}", program.display())))?;

        let mut transcript = Transcript { exit: ended.status.code(), ..Transcript::default() };
        String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).lines().for_each(|line| transcript.read(line));
        let recorded = fs::read(results).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        let recorded = recorded.filter(|all| all["metadata"]["invocation_id"] == *transcript.invocation_id);
        transcript.results = recorded.and_then(|all| Vec::deserialize(&all["results"]).ok()).unwrap_or_default();
        Ok(transcript)
    }
}

impl Transcript {
    fn read(&mut self, line: &str) {
        let event: Value =
            serde_json::from_str(line).unwrap_or_else(|_| json!({"info": {"level": "error", "msg": line}}));
        let text = |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let message = text("/info/msg");
        if self.invocation_id.is_empty() {
            self.invocation_id = text("/info/invocation_id").to_owned();
        }
        match (text("/info/name"), text("/info/level")) {
            ("PrintEvent", _) => self.printed.push(message.to_owned()),
            ("SQLQuery", _) => {
                let node = node_name(text("/data/conn_name")).to_owned();
                self.statements.entry(node).or_default().push(text("/data/sql").to_owned());
            }
            (_, "debug") => {}
            (_, level) => {
                self.output.extend([message, "\n"]);
                let message = message.trim_start_matches("Encountered an error:\n");
                self.errors.extend([message, "\n"].into_iter().filter(|_| level == "error"));
            }
        }
    }

    pub fn result(&self, node: &str) -> Option<&NodeResult> {
        self.results.iter().find(|result| result.name() == node)
    }

    pub fn statements_of(&self, node: &str) -> Vec<String> {
        self.statements.get(node).cloned().unwrap_or_default()
    }
}
