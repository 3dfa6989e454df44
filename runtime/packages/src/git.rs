//! Checks out one revision with the user's own `git`, which knows their keys and credential helpers.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rabbet_report::{Diagnostic, Result};

use crate::failed_at;
use crate::url::Url;

/// Inside a git hook these point at the user's own repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// Gives the folder of files, which is under `scratch`, and the commit. No `.git` is among the files, so the address
/// is stored nowhere. A relative address starts at `project_dir`.
pub fn check_out(url: &Url, revision: &str, scratch: &Path, project_dir: &Path) -> Result<(PathBuf, String)> {
    // Git for Windows cannot read a path that starts with `\\?\`.
    let scratch = dunce::simplified(scratch);
    let (store, files) = (scratch.join("git"), scratch.join("files"));
    std::fs::create_dir_all(&files).map_err(failed_at(&files))?;
    let git = |folder: &Path, arguments: &[&str]| {
        let mut command = command_in(folder);
        output(command.arg("--git-dir").arg(&store).arg("--work-tree").arg(&files).args(arguments), url, revision)
    };
    git(&files, &["init", "--quiet"])?;
    // After `--`, neither the address nor the revision can be taken for an option.
    git(project_dir, &["fetch", "--quiet", "--depth=1", "--no-tags", "--", url.expose(), revision])?;
    let commit = git(&files, &["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?;
    git(&files, &["checkout", "--quiet", "--detach", &commit])?;
    Ok((files, commit))
}

pub fn tags(url: &Url, project_dir: &Path) -> Result<Vec<String>> {
    let listed =
        output(command_in(project_dir).args(["ls-remote", "--tags", "--refs", "--", url.expose()]), url, "tags")?;
    Ok(listed.lines().filter_map(|line| Some(line.split_once("refs/tags/")?.1.to_owned())).collect())
}

fn command_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.current_dir(folder).stdin(Stdio::null());
    command
}

fn output(command: &mut Command, url: &Url, wanted: &str) -> Result<String> {
    let output = command.output().map_err(|error| {
        Diagnostic::runtime(format!("git cannot be started: {error}")).hint("install git, and put it on the PATH")
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
    }
    let cause = String::from_utf8_lossy(&output.stderr);
    Err(Diagnostic::runtime(url.scrub(&format!("git cannot get `{wanted}` from {url}:\n{}", cause.trim()))))
}
