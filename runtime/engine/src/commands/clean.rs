//! `clean`: removes the project's `clean-targets`. It checks them all before it removes any.

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use rabbet_project::{Project, ProjectFile};
use rabbet_report::{Diagnostic, Event, Location, Result};

use crate::{Invocation, Outcome};

/// Files that people write, and that no command makes again.
const SETTINGS: [&str; 8] = [
    "dbt_project.yml",
    "profiles.yml",
    "packages.yml",
    "dependencies.yml",
    "selectors.yml",
    ".dbtignore",
    ".gitignore",
    ".env",
];
const HISTORIES: [&str; 4] = [".git", ".hg", ".svn", ".jj"];

pub fn clean(invocation: &Invocation, project_files_only: bool) -> Result<Outcome> {
    let mut project = ProjectFile::read(&invocation.flags.project_dir)?.render(&invocation.run_info(), None)?;
    if let Some(target_path) = &invocation.flags.target_path
        && project.paths.clean_targets == [project.paths.target.clone()]
    {
        project.paths.clean_targets = vec![target_path.to_string_lossy().into_owned()];
    }
    let targets = project.paths.clean_targets.iter().map(|target| checked(&project, target, project_files_only));
    for path in targets.collect::<Result<Vec<_>>>()? {
        let shown = dunce::simplified(&path).display().to_string();
        Event::CleanStarted { path: shown.clone() }.emit();
        remove(&path).map_err(|error| {
            Diagnostic::runtime(format!("it cannot be removed: {error}")).at(Location::file(&shown))
        })?;
        Event::PathCleaned { path: shown }.emit();
    }
    Event::CleanFinished.emit();
    Ok(Outcome::Done)
}

/// Where the path really is. A link at its end stays a link, since removing it leaves what it points to.
fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        real = real.canonicalize().unwrap_or(real);
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
    }
    real
}

fn checked(project: &Project, target: &str, project_files_only: bool) -> Result<PathBuf> {
    let root = project.root.canonicalize().unwrap_or_else(|_| project.root.clone());
    let (path, paths) = (resolved(&root.join(target)), &project.paths);
    let refuse = |why: &str| {
        Diagnostic::runtime(format!("rabbet will not clean `{target}`: {why}")).at(Location::file("dbt_project.yml"))
    };
    if !path.starts_with(&root) {
        let hint = match project_files_only {
            true => "take it out of `clean-targets`",
            false => "--no-clean-project-files-only is not supported; remove the folder yourself",
        };
        return Err(refuse("it is outside the project").hint(hint));
    }
    let place = |relative: &str| {
        let joined = root.join(relative);
        [resolved(&joined), joined.canonicalize().unwrap_or_else(|_| resolved(&joined))]
    };
    let lies_in = |folder: &str| place(folder).iter().any(|folder| path.starts_with(folder));
    let is_generated = [&paths.target, &paths.log, &paths.packages_install].into_iter().any(|folder| lies_in(folder));
    let is_present = path.symlink_metadata().is_ok();
    let mut sources = paths.resources().into_iter().chain([&paths.docs, &paths.assets].into_iter().flatten().cloned());
    let is_at_stake = |source: &String| {
        place(source).iter().any(|source| source.starts_with(&path)) || (is_present && !is_generated && lies_in(source))
    };
    let name = path.file_name().unwrap_or_default();
    let in_project = path.strip_prefix(&root).unwrap_or(&path);
    let why = if let Some(source) = sources.find(is_at_stake) {
        format!("files of the source path `{source}` would go")
    } else if path == root || (!is_generated && SETTINGS.iter().any(|file| name.eq_ignore_ascii_case(file))) {
        "the project's settings would go".to_owned()
    } else if in_project.iter().any(|part| HISTORIES.iter().any(|folder| part.eq_ignore_ascii_case(folder))) {
        "the project's history would go".to_owned()
    } else {
        return Ok(path);
    };
    Err(refuse(&why).hint("take it out of `clean-targets`"))
}

fn remove(path: &Path) -> std::io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}
