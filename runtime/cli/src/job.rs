//! Settles a command's flags, from the command line, the variables and the project, into a job for the engine.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use rabbet_engine::{Command, Flags, Invocation, YamlArgs};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::flags::{Origin, Settings};
use crate::log::LogOptions;

/// With the time and the status, dbt's 80 makes lines that wrap in most terminals.
const TERMINAL_PRINTER_WIDTH: usize = 56;

pub struct Job {
    pub invocation: Invocation,
    pub log_options: LogOptions,
    /// Found before there was a log to hold them.
    pub warnings: Vec<String>,
}

impl Job {
    pub fn new(name: &str, levels: &[&ArgMatches], arguments: &[OsString]) -> Result<Self, String> {
        let mut settings = Settings::read(name, levels)?;
        refuse_conflicts(&settings)?;
        let warnings = add_project(&mut settings)?;
        resolve_logging(&mut settings);

        let mut values = settings.values;
        let typed: Vec<_> = arguments.iter().skip(1).map(|argument| argument.to_string_lossy()).collect();
        values.insert("invocation_command".into(), format!("dbt {}", typed.join(" ")).into());
        values.insert("send_anonymous_usage_stats".into(), false.into());
        values.insert("which".into(), name.into());
        if let Some(Ok(Some(name))) = levels.last().map(|level| level.try_get_one::<String>("macro")) {
            if values.contains_key("sql") {
                return Err("give a macro's name or `--sql`, and not both".into());
            }
            values.insert("macro".into(), name.as_str().into());
        }
        if let Some(Ok(Some(column))) = levels.last().map(|level| level.try_get_one::<String>("column")) {
            values.insert("column".into(), column.as_str().into());
        }
        if name == "list" {
            for key in ["models", "output_keys"] {
                values.entry(key).or_insert(json!([]));
            }
        }

        let values = Value::Object(values);
        let unreadable = |error: serde_json::Error| error.to_string();
        let command = Command::deserialize(&values).map_err(unreadable)?;
        let mut flags = Flags::deserialize(&values).map_err(unreadable)?;
        let of_command = json!(command);
        flags.recorded.retain(|key, _| of_command.get(key).is_none());
        check_event_times(&flags)?;
        let log_options = LogOptions::deserialize(&values).map_err(unreadable)?;
        let as_yaml = |flag: &str| {
            let text = levels.iter().rev().find_map(|level| level.try_get_one::<String>(flag).ok()?)?;
            rabbet_files::yaml::parse(text, "").ok()
        };
        let yaml_args = YamlArgs { vars: as_yaml("vars"), args: as_yaml("args") };
        let invocation =
            Invocation { report_folder: crate::tools::report_folder(), ..Invocation::new(command, flags, yaml_args) };
        Ok(Self { invocation, log_options, warnings })
    }
}

fn refuse_conflicts(settings: &Settings) -> Result<(), String> {
    let is_given = |name: &str| settings.origin(name) == Origin::User && settings.values[name] != false;
    let conflicts = [
        ("warn_error", "warn_error_options"),
        ("sql", "args"),
        ("select", "inline"),
        ("selector", "inline"),
        ("models", "select"),
        ("models", "resource_types"),
    ];
    match conflicts.into_iter().find(|(one, other)| is_given(one) && is_given(other)) {
        Some((one, other)) => Err(format!("`--{one}` cannot be used with `--{other}`").replace('_', "-")),
        None => Ok(()),
    }
}

fn check_event_times(flags: &Flags) -> Result<(), String> {
    match (flags.event_time_start, flags.event_time_end) {
        (Some(start), Some(end)) if start >= end => {
            Err("`--event-time-start` must be before `--event-time-end`".into())
        }
        (Some(_), None) | (None, Some(_)) => Err("give both `--event-time-start` and `--event-time-end`".into()),
        _ => Ok(()),
    }
}

/// Finds the project's, the profiles' and the log's folders, and takes in the user's and the project's `flags:`.
fn add_project(settings: &mut Settings) -> Result<Vec<String>, String> {
    let here = std::env::current_dir().map_err(|error| format!("the current folder cannot be read: {error}"))?;
    let given = |name: &str| settings.text(name).map(|path| here.join(path).components().collect::<PathBuf>());
    let project_dir = given("project_dir").or_else(|| rabbet_project::find_project_dir(&here)).unwrap_or(here.clone());
    if !project_dir.is_dir() {
        return Err(format!("invalid value for `--project-dir`: `{}` is not a folder", project_dir.display()));
    }
    let profiles_dir = given("profiles_dir").unwrap_or_else(|| rabbet_project::find_profiles_dir(&project_dir));

    let project_file = project_dir.join("dbt_project.yml");
    let project = top_level(&project_file);
    // Outside a project, leave no `logs` folder behind.
    let own_logs = project_file.exists().then(|| project_dir.join(project["log-path"].as_str().unwrap_or("logs")));
    let log_path = given("log_path").or(own_logs);
    let profiles = if project["flags"].is_null() { top_level(&profiles_dir.join("profiles.yml")) } else { Value::Null };

    for (name, path) in
        [("project_dir", Some(project_dir)), ("profiles_dir", Some(profiles_dir)), ("log_path", log_path)]
    {
        settings.set(name, path.map(|path| path.to_string_lossy().into_owned()), settings.origin(name));
    }
    let user = std::env::home_dir().map_or(Value::Null, |home| top_level(&home.join(".dbt/user_settings.yml")));
    let weakest_first = [user["flags"].as_object(), project["flags"].as_object().or(profiles["config"].as_object())];
    Ok(weakest_first.into_iter().flatten().flat_map(|block| settings.add_project_flags(block)).collect())
}

/// Null for a file that cannot be read: the engine says why, once there is a log.
fn top_level(path: &Path) -> Value {
    let Ok(file) = rabbet_files::yaml::read(path) else { return Value::Null };
    ["flags", "config", "log-path"].into_iter().filter_map(|key| Some((key, file.get(key)?.to_json()))).collect()
}

fn resolve_logging(settings: &mut Settings) {
    for (console, file) in [("log_level", "log_level_file"), ("log_format", "log_format_file")] {
        if settings.origin(console) != Origin::Default && settings.origin(file) == Origin::Default {
            settings.set(file, settings.values[console].clone(), Origin::Default);
        }
    }
    if settings.origin("printer_width") == Origin::Default && std::io::stdout().is_terminal() {
        settings.set("printer_width", TERMINAL_PRINTER_WIDTH, Origin::Default);
    }
    if settings.origin("use_colors") != Origin::User {
        let allowed = settings.values.get("use_colors").is_none_or(|value| *value == true);
        let refused = rabbet_report::environment().non_empty("NO_COLOR").is_some();
        settings.set("use_colors", allowed && !refused && std::io::stdout().is_terminal(), Origin::Default);
    }
}
