//! A project named `demo`, whose models land in the schema `main` on either warehouse.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::database::Database;
use super::{Run, overlaid};

pub struct Project {
    database: Database,
    folder: TempDir,
}

impl Project {
    pub fn on_duckdb() -> Self {
        Self::new(Database::duckdb)
    }

    /// Fails if there is no server.
    pub fn on_postgres() -> Self {
        Self::new(|_| Database::postgres())
    }

    /// Its schema is [`Self::database`]'s, and not `main`.
    pub fn on_mysql() -> Self {
        Self::new(|_| Database::mysql())
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    fn new(database: fn(&Path) -> Database) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { database: database(folder.path()), folder }.with_settings("").with_profile(json!({}))
    }

    /// `duckdb` or `postgres`.
    pub fn warehouse(&self) -> &'static str {
        self.database.kind()
    }

    /// Writes `dbt_project.yml` as its name and profile, and then this YAML.
    pub fn with_settings(self, yaml: &str) -> Self {
        self.with_file("dbt_project.yml", format!("name: demo\nprofile: demo\n{yaml}"))
    }

    /// Writes `profiles.yml` with these fields laid over the target `dev`.
    pub fn with_profile(self, fields: Value) -> Self {
        let output = overlaid(self.database.output(), fields);
        self.with_file("profiles.yml", json!({"demo": {"target": "dev", "outputs": {"dev": output}}}).to_string())
    }

    /// Adds the profile `origin`, with this output.
    pub fn with_origin(self, output: Value) -> Self {
        let mut profiles: Value = serde_json::from_str(&self.read("profiles.yml")).unwrap();
        profiles["origin"] = json!({"target": "live", "outputs": {"live": output}});
        self.with_file("profiles.yml", profiles.to_string())
    }

    pub fn with_file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn with_model(self, name: &str, sql: &str) -> Self {
        self.with_file(&format!("models/{name}.sql"), sql)
    }

    pub fn with_table_model(self, name: &str, sql: &str) -> Self {
        self.with_model(name, &format!("{{{{ config(materialized='table') }}}}\n{sql}"))
    }

    /// Replaces a model's SQL, and keeps a first line that holds its `config()`.
    pub fn rewrite_model(&self, name: &str, sql: &str) {
        let path = format!("models/{name}.sql");
        let earlier = self.read(&path);
        let config = earlier
            .split_inclusive('\n')
            .next()
            .filter(|line| line.starts_with("{{ config(") && line.ends_with("}}\n"));
        self.write(&path, format!("{}{sql}", config.unwrap_or_default()));
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Runs the binary. Arguments are split at spaces, but for those in 'single' or "double" quotes.
    pub fn rabbet(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn rabbet_with_env(&self, arguments: &str, variables: &[(&str, &str)]) -> Run {
        Run::of(self.command(arguments).envs(variables.iter().copied()))
    }

    /// The binary, ready to start in the project's folder, with none of the caller's `DBT_*` variables.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rabbet"));
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("DBT_")) {
            command.env_remove(name);
        }
        // No test may ask a real metadata server, or open a real browser.
        command.envs([("NO_GCE_CHECK", "true"), ("BROWSER", "true")]);
        command.args(split(arguments)).current_dir(self.folder.path());
        command
    }

    /// As [`Self::command`], after a line for the shell, such as `ulimit -t 5`.
    pub fn command_after(&self, line: &str, arguments: &str) -> Command {
        let (binary, mut shell) = (self.command(arguments), Command::new("bash"));
        shell.args(["-c", &format!("{line} && exec \"$0\" \"$@\"")]).arg(binary.get_program()).args(binary.get_args());
        for (name, value) in binary.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        shell.current_dir(self.folder.path());
        shell
    }

    /// Does the work while this process has the database open.
    pub fn while_connected<T>(&self, work: impl FnOnce() -> T) -> T {
        self.database.while_connected(work)
    }

    /// Each cell as text; a null is `NULL`.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<Vec<String>> {
        self.database.run(sql).unwrap_or_else(|error| panic!("{sql}\n{error}"))
    }

    #[track_caller]
    pub fn execute(&self, sql: &str) {
        self.rows(sql);
    }

    /// `BASE TABLE` or `VIEW`, if the schema `main` has one of that name.
    pub fn relation_type(&self, name: &str) -> Option<String> {
        let sql = format!(
            "select table_type from information_schema.tables where table_schema = 'main' and table_name = '{name}'"
        );
        self.rows(&sql).pop()?.pop()
    }

    /// A JSON file in `target`, such as `manifest.json`.
    #[track_caller]
    pub fn artifact(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(&format!("target/{name}"))).unwrap()
    }

    /// The named node's entry in `run_results.json`, or null.
    pub fn result(&self, name: &str) -> Value {
        self.results().into_iter().find(|result| node_name(result) == name).unwrap_or_default()
    }

    /// Each node of the last run as `name: status`, sorted.
    pub fn statuses(&self) -> Vec<String> {
        let describe = |result: &Value| format!("{}: {}", node_name(result), result["status"].as_str().unwrap());
        let mut statuses: Vec<_> = self.results().iter().map(describe).collect();
        statuses.sort();
        statuses
    }

    fn results(&self) -> Vec<Value> {
        self.artifact("run_results.json")["results"].as_array().unwrap().clone()
    }
}

/// What follows the package in the `unique_id`, less a generic test's hash.
fn node_name(result: &Value) -> &str {
    let id = result["unique_id"].as_str().unwrap();
    let name = id.splitn(3, '.').last().unwrap();
    if id.starts_with("test.") { name.split('.').next().unwrap() } else { name }
}

fn split(arguments: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), arguments.trim());
    while !rest.is_empty() {
        let (word, after) = match rest.strip_prefix(['\'', '"']) {
            Some(quoted) => quoted.split_once(&rest[..1]).unwrap(),
            None => rest.split_once(' ').unwrap_or((rest, "")),
        };
        words.push(word);
        rest = after.trim_start();
    }
    words
}
