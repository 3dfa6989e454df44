//! Gathers the packages beside the install folder, then swaps them in whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rabbet_files::rename;
use rabbet_report::{Diagnostic, Event, Result};
use tempfile::TempDir;

use crate::failed_at;
use crate::fetch::{Fetcher, Files, Package, Pin};

pub struct Staging {
    /// On the install folder's file system, so that a move is a rename. It is deleted on drop.
    work: TempDir,
    install_dir: PathBuf,
}

impl Staging {
    pub fn beside(install_dir: &Path, project_dir: &Path) -> Result<Self> {
        let install_dir =
            install_dir.canonicalize().or_else(|_| std::path::absolute(install_dir)).map_err(failed_at(install_dir))?;
        let holds_project = project_dir.canonicalize().map_err(failed_at(project_dir))?.starts_with(&install_dir);
        let Some(parent) = install_dir.parent().filter(|_| !holds_project) else {
            return Err(Diagnostic::runtime(
                "`packages-install-path` holds the project, which installing would delete",
            )
            .hint("name a folder of its own, such as `dbt_packages`"));
        };
        let make = || {
            fs::create_dir_all(parent)?;
            let work = tempfile::Builder::new().prefix(".deps-").tempdir_in(parent)?;
            fs::create_dir(work.path().join("new"))?;
            Ok(work)
        };
        Ok(Self { work: make().map_err(failed_at(parent))?, install_dir })
    }

    pub fn downloads(&self) -> PathBuf {
        self.work.path().join("downloads")
    }

    pub fn add(&self, package: &Package, fetcher: &mut Fetcher) -> Result<()> {
        let (title, version) = match &package.pin {
            Pin::Hub { package, version, .. } => (package.clone(), format!("version {version}")),
            Pin::Git { url, commit, .. } => (url.to_string(), format!("revision {commit}")),
            Pin::Local { path } => (path.clone(), format!("<local @ {path}>")),
            Pin::Tarball { url } => (package.name.clone(), format!("tarball (url: {url})")),
        };
        Event::PackageInstalling { name: title.clone() }.emit();
        let place = self.work.path().join("new").join(&package.name);
        let placed = match &package.files {
            Files::Archive(url) => rename(&fetcher.download(url)?, &place),
            Files::Downloaded(folder) => rename(folder, &place),
            Files::Local(folder) if folder.starts_with(&self.install_dir) => {
                let message =
                    format!("the local package `{title}` is in the install folder, which installing replaces");
                return Err(Diagnostic::runtime(message).hint("move it to another folder"));
            }
            Files::Local(folder) => link(folder, &place).or_else(|_| self.copy(folder, &place)),
        };
        placed.map_err(failed_at(&place))?;
        Event::PackageInstalled { version }.emit();
        if let Pin::Hub { version, latest, .. } = &package.pin
            && version != latest
        {
            Event::PackageUpdateAvailable { latest: latest.to_string() }.emit();
        }
        Ok(())
    }

    pub fn replace_installed(self) -> Result<()> {
        let (new, old) = (self.work.path().join("new"), self.work.path().join("old"));
        if self.install_dir.exists() {
            rename(&self.install_dir, &old).map_err(failed_at(&self.install_dir))?;
        }
        rename(&new, &self.install_dir).map_err(|error| {
            let _ = rename(&old, &self.install_dir);
            failed_at(&self.install_dir)(error)
        })
    }

    /// Where links are not allowed. A local package may hold the project, and with it the copy's own destination.
    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (path, target) = (entry.path(), to.join(entry.file_name()));
            if path.is_file() {
                fs::copy(&path, target)?;
            } else if entry.file_type()?.is_dir()
                && path != self.install_dir
                && Some(entry.file_name().as_os_str()) != self.work.path().file_name()
            {
                self.copy(&path, &target)?;
            }
        }
        Ok(())
    }
}

fn link(folder: &Path, place: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, place);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(dunce::simplified(folder), place)
        .and_then(|()| place.metadata().map(drop));
}
