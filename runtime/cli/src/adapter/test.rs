//! `rabbet adapter test`: finds the target, plays the conformance suite, and prints the report.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rabbet_conformance::{Options, Target};
use rabbet_report::{Diagnostic, Result};

use super::Arguments;
use crate::{Status, flags, print};

pub fn run(typed: Arguments) -> Result<Status> {
    let names = |flag| typed.0.get_many::<String>(flag).into_iter().flatten().cloned().collect();
    let options = Options {
        cases: typed.text("cases").map(PathBuf::from),
        select: names("select"),
        exclude: names("exclude"),
        seed: typed.0.get_one("seed").copied().unwrap_or_default(),
        keep: typed.0.get_flag("keep"),
    };
    // The first signal lets the suite clean up, and the second ends the process.
    let stop = Arc::new(AtomicBool::new(false));
    crate::signals::stop_at_second_interrupt(stop.clone());
    let format = typed.text("format");
    let report = rabbet_conformance::run(&target(typed)?, &options, &stop, |outcome| {
        if format == Some("table") {
            print(&format!("{outcome}\n"));
        }
    })?;
    print(&match format {
        Some("junit") => report.to_junit(),
        Some("json") => report.to_json(),
        _ => report.conclusion(),
    });
    Ok(if report.passed() { Status::Succeeded } else { Status::NodeFailed })
}

fn target(typed: Arguments) -> Result<Target> {
    let project_dir = typed.project_dir();
    let profiles_dir =
        typed.setting("profiles-dir").map_or_else(|| rabbet_project::find_profiles_dir(&project_dir), PathBuf::from);
    let profile = typed.setting("profile").map_or_else(|| implied_profile(&project_dir, &profiles_dir), Ok)?;
    let program = std::env::current_exe();
    let program = program.map_err(|error| Diagnostic::runtime(format!("rabbet cannot find its own file: {error}")))?;
    Ok(Target {
        program,
        project_dir,
        profiles_dir,
        profile,
        name: typed.setting("target"),
        unset: flags::variables().collect(),
    })
}

/// The project's, or else the only one.
fn implied_profile(project_dir: &Path, profiles_dir: &Path) -> Result<String> {
    let read = |path: PathBuf| rabbet_files::yaml::read(&path).map(|file| file.to_json()).unwrap_or_default();
    if let Some(name) = read(project_dir.join("dbt_project.yml"))["profile"].as_str() {
        return Ok(name.to_owned());
    }
    // Its errors leave out the file's lines, which hold passwords.
    rabbet_project::Profiles::read(profiles_dir)?;
    let profiles = read(profiles_dir.join("profiles.yml"));
    let names: Vec<_> =
        profiles.as_object().into_iter().flat_map(|all| all.keys()).filter(|name| *name != "config").collect();
    match names[..] {
        [only] => Ok(only.clone()),
        _ => Err(Diagnostic::runtime("no profile is named").hint("pass --profile, or run this in a project")),
    }
}
