//! `debug`: checks the profile, the project and the connection, and says what dbt-core would do differently.

use std::process::{Command, Stdio};

use rabbet_manifest::{DBT_VERSION, Manifest, Value};
use rabbet_project::ProjectFile;
use rabbet_report::{Colour, Diagnostic, Event, Result, Style, counted};

use crate::workspace::{Target, Workspace};
use crate::{Invocation, Outcome};

fn out(line: &str) {
    Event::DebugOutput { line: line.to_owned() }.emit();
}

struct Checks {
    style: Style,
    /// The profile is checked first.
    failures: Vec<Diagnostic>,
    has_profile: bool,
}

impl Checks {
    fn report<T>(&mut self, label: &str, outcome: Result<T>, passed: &str, failed: &str) -> Option<T> {
        let (colour, status) = if outcome.is_ok() { (Colour::Green, passed) } else { (Colour::Red, failed) };
        out(&format!("{label} [{}]", self.style.paint(colour, status)));
        outcome.map_err(|error| self.failures.push(error)).ok()
    }

    fn report_file<T>(&mut self, path: &std::path::Path, outcome: Result<T>) -> Option<T> {
        let label = format!("  {} file", path.file_name().unwrap_or_default().display());
        self.report(
            &label,
            outcome,
            "OK found and valid",
            if path.exists() { "ERROR invalid" } else { "ERROR not found" },
        )
    }

    fn conclude(self) -> Outcome {
        let say = |line: &str| Event::DebugResult { line: line.to_owned() }.emit();
        say(&match self.failures.len() {
            0 => self.style.paint(Colour::Green, "All checks passed!"),
            count => self.style.paint(Colour::Red, format!("{} failed:", counted(count, "check"))),
        });
        if !self.has_profile {
            say("Profile loading failed for the following reason:");
        }
        self.failures.iter().for_each(|failure| say(&format!("{failure}\n")));
        Outcome::Checked { failures: self.failures }
    }
}

pub fn debug(invocation: &Invocation, connection_only: bool, config_dir: bool) -> Result<Outcome> {
    let flags = &invocation.flags;
    let (profiles, project) = (flags.profiles_dir.join("profiles.yml"), flags.project_dir.join("dbt_project.yml"));
    if config_dir {
        Event::ProfilesDir { path: flags.profiles_dir.display().to_string() }.emit();
        return Ok(Outcome::Done);
    }
    out(&format!("rabbet version: {}", env!("CARGO_PKG_VERSION")));
    out(&format!("dbt version: {DBT_VERSION}"));
    out(&format!("os info: {}-{}", std::env::consts::OS, std::env::consts::ARCH));
    out(&format!("Using profiles dir at {}", flags.profiles_dir.display()));
    out(&format!("Using profiles.yml file at {}", profiles.display()));
    out(&format!("Using dbt_project.yml file at {}", project.display()));

    let mut checks = Checks { style: Style { coloured: flags.use_colors }, failures: Vec::new(), has_profile: false };
    let file = ProjectFile::read(&flags.project_dir);
    out(if connection_only { "Skipping steps before connection verification" } else { "Configuration:" });
    let target = checks.report_file(&profiles, Target::open(invocation, file.as_ref().ok()));
    checks.has_profile = target.is_some();
    let mut valid_file = None;
    if !connection_only {
        let checked = file.and_then(|file| check_project(invocation, &file, target.as_ref()).map(|()| file));
        valid_file = checks.report_file(&project, checked);
        out("Required dependencies:");
        checks.report(" - git", check_git(), "OK found", "ERROR");
    }
    let Some(target) = target else {
        out("Connection test skipped since no profile was found");
        return Ok(checks.conclude());
    };
    out(&format!("adapter type: {}", target.profile.adapter_type));
    let adapter = target.warehouse.adapter();
    out(&format!("adapter version: {}", adapter.version().unwrap_or("unknown")));
    adapter.descriptor().homepage.iter().for_each(|page| out(&format!("adapter homepage: {page}")));
    match &target.warehouse.descriptor().tested_on {
        Some(tested) if tested.real_engine => out(&format!("adapter tested on: {}", tested.summary)),
        Some(tested) => out(&format!(
            "adapter tested on: {}\n{} Check it on yours with `rabbet adapter test`.",
            tested.summary,
            checks.style.paint(Colour::Yellow, "This adapter has not met its real engine."),
        )),
        None => out("adapter tested on: it does not say; check it with `rabbet adapter test`"),
    }
    out("Connection:");
    for (name, value) in &target.warehouse.connection_info() {
        out(&format!("  {name}: {}", value.as_str().map_or_else(|| Value::to_string(value), str::to_owned)));
    }
    let connected = target.warehouse.session().test_connection().and_then(|()| target.warehouse.close());
    checks.report("  Connection test:", connected, "OK connection ok", "ERROR");

    match valid_file.map(|file| Workspace::load_for(invocation.clone(), &file, target)) {
        Some(Ok(workspace)) => warn_of_headers(&workspace.manifest),
        Some(Err(_)) => out("Header comments were not checked, as the project does not parse; `rabbet parse` says why"),
        None => {}
    }
    Ok(checks.conclude())
}

fn check_project(invocation: &Invocation, file: &ProjectFile, target: Option<&Target>) -> Result<()> {
    let project = target.map_or_else(|| file.render(&invocation.run_info(), None), |target| target.project(file))?;
    if invocation.flags.version_check { project.check_dbt_version() } else { Ok(()) }
}

fn check_git() -> Result<()> {
    Command::new("git").arg("--version").stdout(Stdio::null()).status().map(drop).map_err(|error| {
        Diagnostic::runtime(format!("git cannot be run: {error}")).hint("install it; `deps` needs it for git packages")
    })
}

fn warn_of_headers(manifest: &Manifest) {
    let calls = manifest.nodes.values().filter_map(|node| Some((node, node.as_model()?.header_as_config_call()?)));
    let lines: Vec<_> = calls.map(|(node, call)| format!("  {}: {call}", node.original_file_path)).collect();
    if !lines.is_empty() {
        out("dbt-core ignores header comments, and would replace a table that they configure with a view.");
        out("To run these models with both tools, paste each line into its file:");
        lines.iter().for_each(|line| out(line));
    }
}
