//! `rabbet adapter`: writing, testing and installing adapters.

mod test;
mod usage;

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use rabbet_authoring::{Base, Built, Port, Source, Upgrade};
use rabbet_plugin::{Adapter, Origin, Registry};
use rabbet_report::{Diagnostic, Result};
use serde_json::json;
pub use usage::command;

use crate::{Status, print};

/// What was typed after `rabbet adapter <command>`.
#[derive(Clone, Copy)]
struct Arguments<'a>(&'a ArgMatches);

impl<'a> Arguments<'a> {
    fn text(self, name: &str) -> Option<&'a str> {
        self.0.try_get_one::<String>(name).ok().flatten().map(String::as_str)
    }

    /// One of dbt's flags, which can come from its variable too.
    fn setting(self, name: &str) -> Option<String> {
        let suffix = name.to_uppercase().replace('-', "_");
        let variable = |prefix| rabbet_report::environment().get(&format!("{prefix}{suffix}"));
        self.text(name).or_else(|| variable("DBT_ENGINE_")).or_else(|| variable("DBT_")).map(str::to_owned)
    }

    fn project_dir(self) -> PathBuf {
        let here = std::env::current_dir().unwrap_or_default();
        self.setting("project-dir")
            .map(PathBuf::from)
            .or_else(|| rabbet_project::find_project_dir(&here))
            .unwrap_or(here)
    }
}

pub fn run(matches: &ArgMatches) -> Result<Status> {
    match matches.subcommand() {
        Some(("test", typed)) => test::run(Arguments(typed)),
        Some((command, typed)) => {
            print(&manage(command, Arguments(typed))?);
            Ok(Status::Succeeded)
        }
        None => Ok(Status::CouldNotRun),
    }
}

fn manage(command: &str, typed: Arguments) -> Result<String> {
    let (name, project_dir) = (typed.text("name").unwrap_or_default(), typed.project_dir());
    let registry = &Registry::for_project(&project_dir)?;
    let folder = Path::new(typed.text("path").unwrap_or(name));
    let base = typed.text("parent").map(Base::Parent).or(typed.text("transport").map(Base::Transport));
    let installed = |adapter: &Adapter| format!("Installed {}, sha256 {}\n", adapter.title(), adapter.checksum());
    Ok(match command {
        "new" => {
            rabbet_authoring::new(registry, name, base.unwrap_or(Base::Transport("postgres")), folder)?;
            format!("Created {0}. Next: rabbet adapter build {0}\n", folder.display())
        }
        "port" => {
            let path = Path::new(typed.text("package").unwrap_or_default());
            let port = Port { path, name: typed.text("name"), base, folder: typed.text("path").map(Path::new) };
            let (folder, list) = rabbet_authoring::port(registry, port)?;
            format!("{list}\nCreated {}, with this list in PORTING.md.\n", folder.display())
        }
        "build" => {
            let Built { adapter, path, warnings } = rabbet_authoring::build(registry, folder)?;
            let warnings: String = warnings.iter().map(|warning| format!("Warning: {warning}\n")).collect();
            format!("{warnings}Built {}\nsha256 {}\n", path.display(), adapter.checksum())
        }
        "install" => install(typed, registry)?.iter().map(installed).collect(),
        "upgrade" => {
            let upgrade =
                Upgrade { name, url: typed.text("url"), tag: typed.text("tag"), sha256: typed.text("sha256") };
            installed(&rabbet_authoring::upgrade(registry, upgrade, &project_dir)?)
        }
        "inspect" if name.contains("://") => {
            let source = Source::new(name, Path::new(""));
            inspect(&rabbet_authoring::preview(registry, &source)?)
        }
        "inspect" if name.contains(['.', '/', '\\']) => inspect(&registry.read(Path::new(name))?),
        "inspect" => inspect(&registry.find(name)?),
        "remove" => registry.remove(name).map(|()| format!("Removed {name}\n"))?,
        _ => list(registry),
    })
}

fn install(typed: Arguments, registry: &Registry) -> Result<Vec<Adapter>> {
    let (project_dir, pins) = (typed.project_dir(), &registry.pins.adapters);
    let source = match (typed.text("git"), typed.text("source")) {
        (Some(repository), _) => Source::git(repository, typed.text("tag"), Path::new("."))?,
        (None, Some(written)) if !pins.contains_key(written) => Source::new(written, Path::new("")),
        _ if pins.is_empty() => {
            return Err(Diagnostic::runtime("the project pins no adapter").hint("name a file or a URL to install"));
        }
        _ => {
            rabbet_authoring::install_pinned(&project_dir)?;
            return pins.keys().map(|name| registry.find(name)).collect();
        }
    };
    let pin_in = typed.0.get_flag("pin").then_some(&*project_dir);
    if pin_in.is_some_and(|folder| !folder.join("dbt_project.yml").exists()) {
        return Err(Diagnostic::runtime("--pin needs a project").hint("run it in one, or name one with --project-dir"));
    }
    Ok(vec![rabbet_authoring::install(registry, &source, typed.text("sha256"), pin_in)?])
}

/// A damaged file is listed too, so that it can be found and removed.
fn list(registry: &Registry) -> String {
    let row =
        |[name, version, transport, origin]: [&str; 4]| format!("{name:<15} {version:<9} {transport:<17} {origin}\n");
    let describe = |name: &String| {
        let adapter = match registry.find(name) {
            Ok(adapter) => adapter,
            Err(error) => return row([name, "-", "-", &format!("unusable: {}", error.message)]),
        };
        let how = if registry.pins.adapters.contains_key(name) { "pinned" } else { "installed" };
        let homepage = adapter.descriptor().homepage.as_ref().map(|page| format!(", {page}")).unwrap_or_default();
        let origin = match adapter.origin() {
            Origin::BuiltIn => "built in".to_owned(),
            Origin::File(_) => format!("{how}, sha256 {}{homepage}", adapter.checksum()),
        };
        row([name, adapter.version().unwrap_or("-"), &adapter.descriptor().transport, &origin])
    };
    row(["NAME", "VERSION", "TRANSPORT", "ORIGIN"]) + &registry.names().iter().map(describe).collect::<String>()
}

/// It holds the macros' text, so that a user can read them before installing.
fn inspect(adapter: &Adapter) -> String {
    let file = if let Origin::File(path) = adapter.origin() { Some(path.display().to_string()) } else { None };
    let facts = json!({
        "file": file,
        "sha256": adapter.checksum(),
        "bytes": adapter.bytes().len(),
        "descriptor": adapter.descriptor(),
        "macros": adapter.macros(),
    });
    format!("{facts:#}\n")
}
