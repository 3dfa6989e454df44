//! Reads `dbt_project.yml`. Its head is needed before there is a profile; the rest may use `target`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rabbet_context::{RunInfo, YamlRenderer};
use rabbet_files::yaml;
use rabbet_manifest::{Map, Quoting, Value, or_default};
use rabbet_report::{Diagnostic, Result, Warning, warn_or_error};
use serde::Deserialize;

use super::{Dispatch, PROJECT_FILE, Paths, Project, QueryComment, QueryCommentText};
use crate::config::ConfigTree;
use crate::problems::{deprecation, warn_only};
use crate::python_text::to_str;
use crate::typos;
use crate::yaml_file::{YamlFile, into_map, one_or_many};

const CONFIG_SECTIONS: [&str; 13] = [
    "analyses",
    "models",
    "seeds",
    "snapshots",
    "sources",
    "tests",
    "data_tests",
    "unit_tests",
    "metrics",
    "semantic_models",
    "saved_queries",
    "exposures",
    "functions",
];

const VARS_FILE: &str = "vars.yml";

/// A package's name is a name in Jinja, where it would hide these.
const RESERVED_NAMES: [&str; 14] = [
    "adapter",
    "api",
    "builtins",
    "config",
    "context",
    "dbt",
    "exceptions",
    "graph",
    "model",
    "ref",
    "source",
    "target",
    "this",
    "var",
];

pub fn check_project_name(name: &str) -> Result<()> {
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !is_word || name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        let error = Diagnostic::parsing(format!("`{name}` cannot name a project"));
        return Err(error.hint("use letters, digits and underscores, and start with no digit"));
    }
    if RESERVED_NAMES.contains(&name) {
        return Err(Diagnostic::parsing(format!("`{name}` is a reserved word, and cannot name a project")));
    }
    Ok(())
}

/// The nearest folder at or above `start` that holds a `dbt_project.yml`.
pub fn find_project_dir(start: &Path) -> Option<PathBuf> {
    start.ancestors().find(|dir| dir.join(PROJECT_FILE).is_file()).map(Path::to_owned)
}

/// `dbt_project.yml`, not yet rendered.
pub struct ProjectFile {
    root: PathBuf,
    shown_root: String,
    file: YamlFile,
    /// Those of the root project's `vars.yml`, if it has any.
    vars: Option<yaml::Node>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Settings {
    name: String,
    version: Option<Value>,
    profile: Option<String>,
    model_paths: Option<Vec<String>>,
    source_paths: Option<Vec<String>>,
    seed_paths: Option<Vec<String>>,
    data_paths: Option<Vec<String>>,
    macro_paths: Option<Vec<String>>,
    test_paths: Option<Vec<String>>,
    analysis_paths: Option<Vec<String>>,
    snapshot_paths: Option<Vec<String>>,
    function_paths: Option<Vec<String>>,
    osi_paths: Option<Vec<String>>,
    docs_paths: Option<Vec<String>>,
    asset_paths: Option<Vec<String>>,
    clean_targets: Option<Vec<String>>,
    target_path: Option<String>,
    log_path: Option<String>,
    packages_install_path: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    flags: Map,
    /// Only checked to be a map: JSON would lose their types.
    #[serde(default, rename = "vars", deserialize_with = "or_default")]
    _vars: Map,
    #[serde(default, deserialize_with = "or_default")]
    quoting: Quoting,
    #[serde(default, deserialize_with = "or_default")]
    dispatch: Vec<Dispatch>,
    #[serde(default, deserialize_with = "one_or_many")]
    require_dbt_version: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    restrict_access: bool,
    #[serde(default, deserialize_with = "one_or_many")]
    on_run_start: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    on_run_end: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct CommentSettings {
    comment: Option<String>,
    append: Option<bool>,
    job_label: bool,
}

impl ProjectFile {
    pub fn read(dir: &Path) -> Result<Self> {
        Self::read_shown_as(dir, String::new())
    }

    pub(crate) fn read_shown_as(dir: &Path, shown_root: String) -> Result<Self> {
        let root = std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned());
        let file = YamlFile::read_if_present(&root.join(PROJECT_FILE), format!("{shown_root}{PROJECT_FILE}"))?;
        let file = file.ok_or_else(|| {
            Diagnostic::runtime(format!("no {PROJECT_FILE} was found in {}", root.display())).hint(
                if shown_root.is_empty() {
                    "run rabbet in a project's folder, or name one with `--project-dir`"
                } else {
                    "remove that folder, or install the packages again with `rabbet deps`"
                },
            )
        })?;
        let vars = if shown_root.is_empty() { read_vars(&root, &file)? } else { None };
        Ok(Self { root, shown_root, file, vars })
    }

    /// This file sees the vars of `vars.yml`, below those of `--vars`, though not its own.
    fn renderer(&self, run: &Arc<RunInfo>, target: Option<&Map>) -> YamlRenderer {
        let Some(vars) = &self.vars else { return YamlRenderer::for_project(run, target) };
        let all: Map = [vars, &run.cli_vars].into_iter().flat_map(|vars| into_map(vars.to_json())).collect();
        YamlRenderer::for_project(
            &Arc::new(RunInfo { cli_vars: (&Value::from(all)).into(), ..RunInfo::clone(run) }),
            target,
        )
    }

    /// One top-level text that cannot depend on the target, such as `profile`.
    pub fn setting(&self, key: &str, run: &Arc<RunInfo>) -> Result<Option<String>> {
        let Some(node) = self.file.root.get(key) else { return Ok(None) };
        self.file.typed(node, &self.file.render(node, &self.renderer(run, None), &|_| false)?)
    }

    /// `target` is Jinja's. Without it, vars may be missing and the resources' configs are left out.
    pub fn render(&self, run: &Arc<RunInfo>, target: Option<&Map>) -> Result<Project> {
        let renderer = self.renderer(run, target);
        let renderer = if target.is_some() { renderer } else { renderer.allowing_missing_vars() };
        let keep_raw = |path: &[&str]| match path {
            ["on-run-start" | "on-run-end" | "query-comment" | "vars"] => true,
            [section] => target.is_none() && (CONFIG_SECTIONS.contains(section) || *section == "dispatch"),
            [_, .., key] => {
                matches!(key.trim_start_matches(['+', ' ']), "pre-hook" | "post-hook" | "pre_hook" | "post_hook")
            }
            [] => false,
        };
        let root = &self.file.root;
        let rendered = Value::Object(into_map(self.file.render(root, &renderer, &keep_raw)?));
        let mut settings: Settings = self.file.typed(root, &rendered)?;
        check_project_name(&settings.name)
            .map_err(|error| error.at(self.file.location(root.get("name").unwrap_or(root))))?;
        if target.is_some() && self.shown_root.is_empty() {
            let warnings = typos::project_keys(&self.file, &CONFIG_SECTIONS);
            warnings.into_iter().for_each(|warning| warn_only(Warning::CustomTopLevelKeyDeprecation, warning));
            self.report_deprecations(&settings)?;
        }
        Ok(Project {
            paths: settings.take_paths(),
            name: settings.name,
            root: self.root.clone(),
            version: settings.version.as_ref().map(to_str),
            profile: settings.profile,
            flags: settings.flags.into(),
            vars: self.vars.as_ref().or(root.get("vars")).cloned().unwrap_or_default(),
            quoting: settings.quoting,
            dispatch: settings.dispatch,
            query_comment: self.query_comment()?,
            require_dbt_version: settings.require_dbt_version,
            restrict_access: settings.restrict_access,
            on_run_start: settings.on_run_start,
            on_run_end: settings.on_run_end,
            configs: self.config_sections(rendered)?,
            unrendered_configs: self.config_sections(root.to_json())?,
            checksum: self.file.text.checksum(),
            shown_root: self.shown_root.clone(),
        })
    }

    fn report_deprecations(&self, settings: &Settings) -> Result<()> {
        let paths = [
            (Warning::ConfigTargetPathDeprecation, "target-path", &settings.target_path, "target"),
            (Warning::ConfigLogPathDeprecation, "log-path", &settings.log_path, "logs"),
        ];
        for (kind, key, _, _) in paths.iter().filter(|(_, _, path, usual)| path.as_ref().is_some_and(|it| it != usual))
        {
            warn_or_error(*kind, deprecation(*kind, "dbt_project.yml", &format!("give `{key}` as the flag --{key}")))?;
        }
        let kind = Warning::DuplicateYAMLKeysDeprecation;
        self.file.repeats().try_for_each(|(at, problem)| warn_or_error(kind, deprecation(kind, at, &problem)))
    }

    fn error_at(&self, key: &str, message: String) -> Diagnostic {
        self.file.error(self.file.root.get(key).unwrap_or(&self.file.root), message)
    }

    fn config_sections(&self, settings: Value) -> Result<IndexMap<String, ConfigTree>> {
        let mut sections = into_map(settings);
        sections.retain(|key, section| CONFIG_SECTIONS.contains(&key.as_str()) && !section.is_null());
        if let Some((key, _)) = sections.iter().find(|(_, section)| !section.is_object()) {
            return Err(self.error_at(key, format!("`{key}` must be a map of folders and configs")));
        }
        if let Some(tests) = sections.remove("tests").filter(|tests| *tests != Value::Object(Map::new()))
            && sections.insert("data_tests".into(), tests).is_some()
        {
            let error = self.error_at("tests", "the project has both `tests` and `data_tests`".into());
            return Err(error.hint("move everything under `data_tests`"));
        }
        Ok(sections.into_iter().map(|(key, section)| (key, ConfigTree::new(into_map(section)))).collect())
    }

    fn query_comment(&self) -> Result<QueryComment> {
        let Some(node) = self.file.root.get("query-comment") else { return Ok(QueryComment::default()) };
        let settings = match node.to_json() {
            Value::Null => CommentSettings { comment: Some(String::new()), ..CommentSettings::default() },
            Value::String(text) => CommentSettings { comment: Some(text), ..CommentSettings::default() },
            map => self.file.typed(node, &map)?,
        };
        let text = match settings.comment {
            None => QueryCommentText::Default,
            Some(text) if text.is_empty() => QueryCommentText::Off,
            Some(text) => QueryCommentText::Custom(text),
        };
        Ok(QueryComment { text, append: settings.append, job_label: settings.job_label })
    }
}

fn read_vars(root: &Path, project: &YamlFile) -> Result<Option<yaml::Node>> {
    let Some(file) = YamlFile::read_if_present(&root.join(VARS_FILE), VARS_FILE.into())? else { return Ok(None) };
    let has_any = |vars: &&yaml::Node| !vars.is_null() && vars.as_map().is_none_or(|vars| !vars.is_empty());
    let Some(vars) = file.root.get("vars").filter(has_any) else { return Ok(None) };
    if vars.as_map().is_none() {
        return Err(file.error(vars, "`vars` must be a map of names and values".to_owned()));
    }
    if let Some(own) = project.root.get("vars").filter(has_any) {
        let error = project.error(own, format!("vars are defined both here and in {VARS_FILE}"));
        return Err(error.hint("move them all into one of the two files"));
    }
    Ok(Some(vars.clone()))
}

impl Settings {
    fn take_paths(&mut self) -> Paths {
        let folders = |given: Option<Vec<String>>, default: &str| match given {
            Some(folders) => folders
                .iter()
                .map(|folder| folder.replace(std::path::MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned())
                .collect(),
            None => vec![default.to_owned()],
        };
        let target = self.target_path.take().unwrap_or_else(|| "target".into());
        let mut paths = Paths {
            models: folders(self.model_paths.take().or(self.source_paths.take()), "models"),
            macros: folders(self.macro_paths.take(), "macros"),
            seeds: folders(self.seed_paths.take().or(self.data_paths.take()), "seeds"),
            tests: folders(self.test_paths.take(), "tests"),
            analyses: folders(self.analysis_paths.take(), "analyses"),
            snapshots: folders(self.snapshot_paths.take(), "snapshots"),
            functions: folders(self.function_paths.take(), "functions"),
            osi: folders(self.osi_paths.take(), "osi"),
            docs: Vec::new(),
            assets: self.asset_paths.take().unwrap_or_default(),
            clean_targets: self.clean_targets.take().unwrap_or_else(|| vec![target.clone()]),
            target,
            log: self.log_path.take().unwrap_or_else(|| "logs".into()),
            packages_install: self.packages_install_path.take().unwrap_or_else(|| "dbt_packages".into()),
        };
        paths.docs = self.docs_paths.take().map_or_else(|| paths.resources(), |given| folders(Some(given), ""));
        paths
    }
}
