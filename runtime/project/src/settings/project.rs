//! The settings of the root project or of a package, once rendered.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use rabbet_context::ProjectFlags;
use rabbet_files::{read_text, yaml};
use rabbet_manifest::Quoting;
use rabbet_report::Location;
use serde::Deserialize;

use crate::config::ConfigTree;

#[derive(Clone, Debug)]
pub struct Project {
    pub name: String,
    /// Absolute.
    pub root: PathBuf,
    pub version: Option<String>,
    pub profile: Option<String>,
    pub paths: Paths,
    pub flags: ProjectFlags,
    /// Not rendered: a var's Jinja runs where the var is used.
    pub vars: yaml::Node,
    pub quoting: Quoting,
    pub dispatch: Vec<Dispatch>,
    pub query_comment: QueryComment,
    pub require_dbt_version: Vec<String>,
    pub restrict_access: bool,
    pub on_run_start: Vec<String>,
    pub on_run_end: Vec<String>,
    /// The `models:`, `seeds:` and like sections, by key.
    pub(crate) configs: IndexMap<String, ConfigTree>,
    pub(crate) unrendered_configs: IndexMap<String, ConfigTree>,
    pub(crate) checksum: String,
    /// What comes before its files' names in messages: nothing, or `dbt_packages/name/`.
    pub(crate) shown_root: String,
}

/// Folders, relative to the project's root.
#[derive(Clone, Debug)]
pub struct Paths {
    pub models: Vec<String>,
    pub macros: Vec<String>,
    pub seeds: Vec<String>,
    pub tests: Vec<String>,
    pub analyses: Vec<String>,
    pub snapshots: Vec<String>,
    pub functions: Vec<String>,
    pub osi: Vec<String>,
    pub docs: Vec<String>,
    pub assets: Vec<String>,
    pub clean_targets: Vec<String>,
    pub target: String,
    pub log: String,
    pub packages_install: String,
}

impl Paths {
    /// Every folder that holds resources, once each.
    pub fn resources(&self) -> Vec<String> {
        let lists =
            [&self.models, &self.seeds, &self.snapshots, &self.analyses, &self.macros, &self.tests, &self.functions];
        lists.into_iter().flatten().cloned().collect::<IndexSet<_>>().into_iter().collect()
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Dispatch {
    pub macro_namespace: String,
    pub search_order: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum QueryCommentText {
    #[default]
    Default,
    Off,
    /// A template.
    Custom(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QueryComment {
    pub text: QueryCommentText,
    /// None leaves it to the adapter.
    pub append: Option<bool>,
    pub job_label: bool,
}

impl Project {
    /// A file's name as messages give it.
    pub fn shown(&self, file: &str) -> String {
        format!("{}{}", self.shown_root, file.trim_start_matches("./"))
    }

    /// Where a word stands in a file, from a line on, preferably in quotes.
    ///
    /// It reads the file again, so that parsing need not carry the place of everything that might be wrong.
    pub(crate) fn locate(&self, file: &str, from_line: usize, word: &str) -> Location {
        let text = read_text(&self.root.join(file)).unwrap_or_default();
        let find = |wanted: String| {
            let mut lines = text.as_str().lines().enumerate().skip(from_line.saturating_sub(1));
            lines.find_map(|(index, line)| Some((index + 1, line[..line.find(&wanted)?].chars().count() + 1)))
        };
        let found = [format!("'{word}'"), format!("\"{word}\""), word.to_owned()].into_iter().find_map(find);
        let line = found.map(|(line, _)| line).or((from_line > 1).then_some(from_line));
        Location { line, column: found.map(|(_, column)| column), ..Location::file(self.shown(file)) }
            .quoting(text.as_str())
    }
}
