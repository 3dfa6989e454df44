//! Turns the command line into something to print or a job to run.

use std::ffi::OsString;

use clap::ArgMatches;
use clap::parser::ValueSource;
use rabbet_manifest::DBT_VERSION;

use crate::job::Job;
use crate::{Status, commands, flags, tools};

pub enum Request {
    /// Help, the version, completions, or a usage error.
    Print(String, Status),
    Run(Box<Job>),
    /// What follows `rabbet adapter`.
    Adapter(ArgMatches),
    Init(ArgMatches),
    Render(Box<Job>),
    Select,
}

impl Request {
    pub fn read(mut arguments: Vec<OsString>) -> Self {
        match arguments.get(1).and_then(|command| command.to_str()) {
            Some(tools::SELECT) => Self::Select,
            Some(tools::RENDER) => {
                arguments[1] = "compile".into();
                match Self::read_public(arguments) {
                    Self::Run(job) => Self::Render(job),
                    refusal => refusal,
                }
            }
            _ => Self::read_public(arguments),
        }
    }

    fn read_public(arguments: Vec<OsString>) -> Self {
        let mut root = commands::root();
        let matches = match root.try_get_matches_from_mut(arguments.iter().flat_map(without_equals_sign)) {
            Ok(matches) => matches,
            Err(error) if !error.use_stderr() => {
                return Self::Print(error.render().ansi().to_string(), Status::Succeeded);
            }
            Err(error) => return Self::usage_error(&mut root, &error.render().ansi().to_string()),
        };
        let (mut levels, mut name) = (vec![&matches], None);
        while let Some((inner_name, inner)) = levels[levels.len() - 1].subcommand() {
            levels.push(inner);
            name = Some(inner_name);
        }
        let answer = |text| Self::Print(text, Status::Succeeded);
        if levels.iter().any(|level| matches!(level.try_get_one::<bool>("version"), Ok(Some(true)))) {
            // Scripts look for dbt's version under `installed:`.
            let own = env!("CARGO_PKG_VERSION");
            return answer(format!("rabbet {own}, standing in for dbt\nCore:\n  - installed: {DBT_VERSION}\n"));
        }
        if let Some((name @ ("adapter" | "init"), typed)) = matches.subcommand() {
            return match matches.ids().find(|id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)) {
                Some(_) => {
                    Self::usage_error(&mut root, &format!("error: the flags of `{name}` go after its command\n"))
                }
                None if name == "init" => Self::Init(typed.clone()),
                None => Self::Adapter(typed.clone()),
            };
        }
        let job = match name {
            None => return answer(root.render_help().ansi().to_string()),
            Some("completions") => return answer(completions(&root, levels[1])),
            Some(name) => Job::new(name, &levels, &arguments),
        };
        job.map_or_else(
            |problem| Self::usage_error(&mut root, &format!("error: {problem}\n")),
            |job| Self::Run(Box::new(job)),
        )
    }

    /// Scripts know a usage error by the heading `Usage:`.
    fn usage_error(root: &mut clap::Command, message: &str) -> Self {
        let usage =
            if message.contains("Usage:") { String::new() } else { format!("\n{}\n", root.render_usage().ansi()) };
        Self::Print(format!("{message}{usage}"), Status::CouldNotRun)
    }
}

/// In dbt `--select=a b` selects both, but after an equals sign `clap` takes one value.
fn without_equals_sign(argument: &OsString) -> Vec<OsString> {
    match argument.to_str().and_then(|text| text.split_once('=')) {
        Some((flag, value)) if flag.strip_prefix("--").is_some_and(flags::is_list) => vec![flag.into(), value.into()],
        _ => vec![argument.clone()],
    }
}

fn completions(root: &clap::Command, matches: &ArgMatches) -> String {
    let mut script = Vec::new();
    if let Some(shell) = matches.get_one::<clap_complete::Shell>("shell") {
        clap_complete::generate(*shell, &mut commands::root(), root.get_bin_name().unwrap_or("rabbet"), &mut script);
    }
    String::from_utf8_lossy(&script).into_owned()
}
