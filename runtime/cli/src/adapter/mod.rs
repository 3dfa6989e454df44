//! `rabbet adapter`: writing, testing and installing adapters.

mod test;
mod usage;

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use rabbet_authoring::{Base, Source};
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
            print(&manage(command, Arguments(typed), &Registry::for_user())?);
            Ok(Status::Succeeded)
        }
        None => Ok(Status::CouldNotRun),
    }
}

fn manage(command: &str, typed: Arguments, registry: &Registry) -> Result<String> {
    let name = typed.text("name").unwrap_or_default();
    let folder = Path::new(typed.text("path").unwrap_or(name));
    Ok(match command {
        "new" => {
            let base =
                typed.text("parent").map_or(Base::Transport(typed.text("transport").unwrap_or_default()), Base::Parent);
            rabbet_authoring::new(registry, name, base, folder)?;
            format!("Created {0}. Next: rabbet adapter build {0}\n", folder.display())
        }
        "build" => {
            let (adapter, path) = rabbet_authoring::build(registry, folder)?;
            format!("Built {}\nsha256 {}\n", path.display(), adapter.checksum())
        }
        "install" => {
            let line =
                |adapter: &Adapter| format!("Installed {}, sha256 {}\n", adapter.descriptor().name, adapter.checksum());
            install(typed, registry)?.iter().map(line).collect()
        }
        "inspect" if name.contains(['.', '/', '\\']) => inspect(&registry.read(Path::new(name))?),
        "inspect" => inspect(&registry.find(name)?),
        "remove" => registry.remove(name).map(|()| format!("Removed {name}\n"))?,
        _ => list(registry),
    })
}

fn install(typed: Arguments, registry: &Registry) -> Result<Vec<Adapter>> {
    let project_dir = typed.project_dir();
    let Some(source) = typed.text("source") else { return rabbet_authoring::install_pinned(registry, &project_dir) };
    let pin_in = typed.0.get_flag("pin").then_some(&*project_dir);
    if pin_in.is_some_and(|folder| !folder.join("dbt_project.yml").exists()) {
        return Err(Diagnostic::runtime("--pin needs a project").hint("run it in one, or name one with --project-dir"));
    }
    Ok(vec![rabbet_authoring::install(registry, &Source::new(source, Path::new("")), typed.text("sha256"), pin_in)?])
}

/// A damaged file is listed too, so that it can be found and removed.
fn list(registry: &Registry) -> String {
    let row = |name: &str, transport: &str, origin: &str| format!("{name:<15} {transport:<17} {origin}\n");
    let describe = |name: &String| match registry.find(name) {
        Ok(adapter) if *adapter.origin() == Origin::BuiltIn => row(name, &adapter.descriptor().transport, "built in"),
        Ok(adapter) => row(name, &adapter.descriptor().transport, &format!("installed, sha256 {}", adapter.checksum())),
        Err(error) => row(name, "-", &format!("unusable: {}", error.message)),
    };
    row("NAME", "TRANSPORT", "ORIGIN") + &registry.names().iter().map(describe).collect::<String>()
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
