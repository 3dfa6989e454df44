//! `deps`: resolves a project's packages, locks them, and installs them.
//!
//! Everything is fetched beside the install folder first. Only then is any of the user's files changed.

mod archive;
mod declaration;
mod fetch;
pub mod git;
mod http;
mod hub;
mod install;
mod lock;
mod packages_file;
mod resolve;
mod url;
mod version;

use std::path::Path;

use rabbet_report::{Diagnostic, Event, Location, Result, Warning, warn_or_error};

use fetch::Fetcher;
pub use http::get as download;
use install::Staging;
use packages_file::PackagesFile;
pub use url::Url;

const PUBLIC_HUB: &str = "https://hub.getdbt.com/";

pub struct Request<'a> {
    pub project_dir: &'a Path,
    /// The project's `packages-install-path`, as an absolute path.
    pub install_dir: &'a Path,
    /// Write `package-lock.yml` and install nothing.
    pub lock: bool,
    /// Resolve anew, whatever the lock file says.
    pub upgrade: bool,
    /// `name` or `name@version`.
    pub add_package: Option<&'a str>,
    /// Where `add_package` comes from: `hub`, `git` or `local`.
    pub source: Option<&'a str>,
    /// Pass over hub versions that require another release of dbt.
    pub version_check: bool,
    /// Renders the Jinja in one value of `packages.yml`.
    pub render: &'a dyn Fn(&str) -> Result<String>,
}

/// Runs `deps` against the hub that `DBT_PACKAGE_HUB_URL` names, or else the public one.
pub fn deps(request: &Request) -> Result<()> {
    let hub_url = rabbet_report::environment().non_empty("DBT_PACKAGE_HUB_URL");
    deps_with_hub(request, hub_url.unwrap_or(PUBLIC_HUB))
}

pub fn deps_with_hub(request: &Request, hub_url: &str) -> Result<()> {
    let mut file = PackagesFile::read(request.project_dir)?;
    if let Some(package) = request.add_package {
        file.add(package, request.source.unwrap_or("hub"))?;
    }
    let declared = file.declarations(request.render)?;
    let lock_path = request.project_dir.join(lock::FILE);
    if declared.is_empty() {
        Event::NoPackagesFound.emit();
        if !lock_path.exists() {
            return Ok(());
        }
    }

    let hash = lock::hash(&declared);
    let locked = if request.upgrade { None } else { lock::read(&lock_path, &hash, request.render)? };
    if request.lock && locked.is_some() {
        return Ok(());
    }
    let staging = Staging::beside(request.install_dir, request.project_dir)?;
    let mut fetcher = Fetcher::new(request, hub_url, staging.downloads());
    let packages = match &locked {
        Some(locked) => resolve::as_locked(&mut fetcher, locked, &declared)?,
        None => resolve::afresh(&mut fetcher, &declared)?,
    };
    resolve::check_names(&packages, &packages_file::project_name(request.project_dir, request.render)?)?;
    if locked.is_none() {
        let mut scrubbed = packages.iter().filter_map(|package| package.pin.url()).filter(|url| url.is_scrubbed());
        scrubbed.try_for_each(|url| {
            let message = format!(
                "A credential is left out of {} for {url}. Take it from env_var(), so that dbt-core can use the file too.",
                lock::FILE
            );
            warn_or_error(Warning::DepsScrubbedPackageName, message)
        })?;
    }

    if !request.lock {
        packages.iter().try_for_each(|package| staging.add(package, &mut fetcher))?;
        staging.replace_installed()?;
    }
    if request.add_package.is_some() {
        file.write()?;
    }
    if locked.is_none() {
        lock::write(&lock_path, &packages, &hash)?;
    }
    Ok(())
}

/// Turns an I/O error at `path` into a diagnostic.
fn failed_at(path: &Path) -> impl Fn(std::io::Error) -> Diagnostic {
    move |error| Diagnostic::runtime(error.to_string()).at(Location::file(path.display().to_string()))
}
