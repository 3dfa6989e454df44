//! What the user asked for: a command and its flags, already resolved by `cli`.
//!
//! Field names are those of `args` in dbt's `run_results.json`, so that either tool can retry the other's run.

mod args;
mod command;
mod time;

use std::path::PathBuf;

use jiff::Timestamp;
use rabbet_files::yaml;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use command::{Command, Deps, ListOutput, PreviewOutput};
pub use time::{TimeWindow, parse_utc};

#[derive(Clone, Debug)]
pub struct Invocation {
    pub command: Command,
    pub flags: Flags,
    /// Jinja's `invocation_id`, which logs and artifacts carry too.
    pub id: String,
    pub started_at: Timestamp,
    pub yaml_args: YamlArgs,
    /// Where to put a second copy of each artifact, even under `--no-write-json`.
    pub report_folder: Option<PathBuf>,
}

/// `--vars` and `--args` as YAML, whose dates and keys lose their types in the JSON that artifacts and `retry` use.
#[derive(Clone, Debug, Default)]
pub struct YamlArgs {
    pub vars: Option<yaml::Node>,
    pub args: Option<yaml::Node>,
}

impl Invocation {
    pub fn new(command: Command, flags: Flags, yaml_args: YamlArgs) -> Self {
        Self {
            command,
            flags,
            id: uuid::Uuid::new_v4().to_string(),
            started_at: Timestamp::now(),
            yaml_args,
            report_folder: None,
        }
    }

    /// For a command that reads artifacts and needs no profile.
    pub(crate) fn target_dir(&self) -> rabbet_report::Result<PathBuf> {
        let Flags { project_dir, target_path, .. } = &self.flags;
        if let Some(path) = target_path {
            return Ok(project_dir.join(path));
        }
        let configured = rabbet_project::ProjectFile::read(project_dir)?.setting("target-path", &self.run_info())?;
        Ok(project_dir.join(configured.as_deref().unwrap_or("target")))
    }
}

/// Each value is final: command line, then `DBT_*` variable, then the project's `flags:`, then [`Flags::default`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    /// The folder that holds `dbt_project.yml`.
    pub project_dir: PathBuf,
    /// The folder that holds `profiles.yml`.
    pub profiles_dir: PathBuf,
    pub profile: Option<String>,
    pub target: Option<String>,
    pub target_path: Option<PathBuf>,
    pub threads: Option<usize>,
    pub single_threaded: bool,
    pub vars: Map<String, Value>,

    /// Each `--select` value as typed; one may hold several criteria.
    pub select: Vec<String>,
    pub exclude: Vec<String>,
    pub selector: Option<String>,
    /// `eager`, `cautious`, `buildable` or `empty`.
    pub indirect_selection: String,
    /// dbt's names of resource types, or `all` or `default`.
    pub resource_types: Vec<String>,
    pub exclude_resource_types: Vec<String>,

    pub state: Option<PathBuf>,
    pub defer_state: Option<PathBuf>,
    pub defer: bool,
    pub favor_state: bool,

    pub full_refresh: bool,
    pub skip_unchanged: bool,
    pub verify_skips: bool,
    pub empty: bool,
    pub sample: Option<TimeWindow>,
    #[serde(with = "time::optional")]
    pub event_time_start: Option<Timestamp>,
    #[serde(with = "time::optional")]
    pub event_time_end: Option<Timestamp>,
    pub store_failures: bool,
    /// Print a sample of each loaded seed.
    pub show: bool,
    pub fail_fast: bool,

    pub warn_error: bool,
    pub warn_error_options: WarnErrorOptions,
    pub version_check: bool,
    pub write_json: bool,
    pub introspect: bool,
    pub populate_cache: bool,
    pub cache_selected_only: bool,
    /// 0 for no limit.
    pub maximum_seed_size_mib: u64,

    pub debug: bool,
    pub quiet: bool,
    /// Whether Jinja's `print` prints.
    pub print: bool,
    pub use_colors: bool,
    pub printer_width: usize,
    /// `text`, `debug`, `json` or `default`.
    pub log_format: String,
    pub log_path: Option<PathBuf>,
    /// The command line, starting with `dbt`.
    pub invocation_command: String,

    /// Flags that the engine only records, under dbt's names: `log_level`, `partial_parse` and so on.
    #[serde(flatten)]
    pub recorded: Map<String, Value>,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            project_dir: PathBuf::from("."),
            profiles_dir: PathBuf::from("."),
            profile: None,
            target: None,
            target_path: None,
            threads: None,
            single_threaded: false,
            vars: Map::new(),
            select: Vec::new(),
            exclude: Vec::new(),
            selector: None,
            indirect_selection: "eager".into(),
            resource_types: Vec::new(),
            exclude_resource_types: Vec::new(),
            state: None,
            defer_state: None,
            defer: false,
            favor_state: false,
            full_refresh: false,
            skip_unchanged: false,
            verify_skips: false,
            empty: false,
            sample: None,
            event_time_start: None,
            event_time_end: None,
            store_failures: false,
            show: false,
            fail_fast: false,
            warn_error: false,
            warn_error_options: WarnErrorOptions::default(),
            version_check: true,
            write_json: true,
            introspect: true,
            populate_cache: true,
            cache_selected_only: false,
            maximum_seed_size_mib: 1,
            debug: false,
            quiet: false,
            print: true,
            use_colors: false,
            printer_width: 80,
            log_format: "default".into(),
            log_path: None,
            invocation_command: String::new(),
            recorded: Map::new(),
        }
    }
}

/// `--warn-error-options`, as YAML or JSON gives it. The engine installs the policy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WarnErrorOptions {
    #[serde(alias = "include")]
    pub error: WarningNames,
    #[serde(alias = "exclude")]
    pub warn: Vec<String>,
    pub silence: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum WarningNames {
    /// `all` or `*`.
    Word(String),
    List(Vec<String>),
}

impl Default for WarningNames {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}
