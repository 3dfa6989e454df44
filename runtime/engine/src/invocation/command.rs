//! The commands, each with the flags that it alone takes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "which", rename_all = "kebab-case")]
pub enum Command {
    Build,
    Run,
    Seed,
    Extract,
    Snapshot,
    Test,
    Clone,
    Parse,
    Plan,
    Validate {
        #[serde(default)]
        watch: bool,
    },
    Lineage {
        /// As `orders.amount`.
        column: String,
        #[serde(default)]
        output: PreviewOutput,
    },
    Compile {
        inline: Option<String>,
        #[serde(default)]
        output: PreviewOutput,
        #[serde(default = "yes")]
        inject_ephemeral_ctes: bool,
    },
    Show {
        inline: Option<String>,
        /// SQL sent as it is, with no project loaded.
        inline_direct: Option<String>,
        /// Negative for every row.
        limit: i64,
        #[serde(default)]
        output: PreviewOutput,
    },
    List {
        output: ListOutput,
        output_keys: Vec<String>,
        /// `--models`, which selects among models only.
        models: Vec<String>,
    },
    RunOperation {
        #[serde(rename = "macro")]
        name: Option<String>,
        /// A statement to run in place of a macro.
        sql: Option<String>,
        #[serde(default)]
        args: Map<String, Value>,
    },
    #[serde(rename = "freshness")]
    SourceFreshness {
        /// Where to write `sources.json`.
        output: Option<PathBuf>,
    },
    #[serde(rename = "generate")]
    DocsGenerate {
        #[serde(default = "yes")]
        compile: bool,
        #[serde(default)]
        empty_catalog: bool,
        #[serde(default, rename = "static")]
        static_page: bool,
    },
    #[serde(rename = "serve")]
    DocsServe {
        host: String,
        port: u16,
        browser: bool,
    },
    /// Takes the earlier run's flags, but for paths, `--warn-error`, and any `--vars` or `--threads` given now.
    Retry,
    Debug {
        /// Check the connection alone.
        connection: bool,
        config_dir: bool,
    },
    Clean {
        clean_project_files_only: bool,
    },
    Deps(Deps),
}

fn yes() -> bool {
    true
}

impl Command {
    /// Jinja's `flags.WHICH`.
    pub fn which(&self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::Run => "run",
            Self::Seed => "seed",
            Self::Extract => "extract",
            Self::Snapshot => "snapshot",
            Self::Test => "test",
            Self::Clone => "clone",
            Self::Parse => "parse",
            Self::Plan => "plan",
            Self::Lineage { .. } => "lineage",
            Self::Validate { .. } => "validate",
            Self::Compile { .. } => "compile",
            Self::Show { .. } => "show",
            Self::List { .. } => "list",
            Self::RunOperation { .. } => "run-operation",
            Self::SourceFreshness { .. } => "freshness",
            Self::DocsGenerate { .. } => "generate",
            Self::DocsServe { .. } => "serve",
            Self::Retry => "retry",
            Self::Debug { .. } => "debug",
            Self::Clean { .. } => "clean",
            Self::Deps(_) => "deps",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Deps {
    /// Write `package-lock.yml` and install nothing.
    pub lock: bool,
    pub upgrade: bool,
    /// `name` or `name@version`.
    pub add_package: Option<String>,
    /// Where `add_package` comes from: `hub`, `git` or `local`.
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PreviewOutput {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListOutput {
    #[default]
    Selector,
    Name,
    Path,
    Json,
}
