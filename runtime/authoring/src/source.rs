//! Where an adapter's file comes from: this machine, a URL, or a tag of a git repository.

use std::path::{Path, PathBuf};

use rabbet_packages::{Url, git};
use rabbet_plugin::{EMPTY_COMPONENT, MAX_ADAPTER_BYTES, Pin};
use rabbet_report::{Diagnostic, Result};
use semver::Version;
use walkdir::WalkDir;

use crate::{DESCRIPTOR_FILE, build};

pub enum Source {
    File(PathBuf),
    Url(Url),
    Git {
        repository: Url,
        tag: String,
        /// Where a relative address starts.
        folder: PathBuf,
    },
}

/// A file that nothing has looked into yet.
pub(crate) struct Fetched {
    pub wasm: Vec<u8>,
    pub shown: PathBuf,
}

impl Source {
    /// A relative path starts at `folder`.
    pub fn new(written: &str, folder: &Path) -> Self {
        let is_url = ["https://", "http://"].iter().any(|scheme| written.to_lowercase().starts_with(scheme));
        if is_url { Self::Url(Url::new(written, written)) } else { Self::File(folder.join(written)) }
    }

    /// With no tag, that of the latest release.
    pub fn git(written: &str, tag: Option<&str>, folder: &Path) -> Result<Self> {
        let repository = Url::new(written, written);
        let tag = tag.map_or_else(|| latest_tag(&repository, folder), |tag| Ok(tag.to_owned()))?;
        Ok(Self::Git { repository, tag, folder: folder.to_owned() })
    }

    pub(crate) fn of_pin(name: &str, pin: &Pin, project_dir: &Path) -> Result<Self> {
        let written = pin.source.as_ref().ok_or_else(|| {
            Diagnostic::runtime(format!("the pin of `{name}` has no `source`"))
                .hint(format!("get its file, and run `rabbet adapter install FILE --sha256 {}`", pin.sha256))
        })?;
        match &pin.tag {
            Some(tag) => Self::git(written, Some(tag), project_dir),
            None => Ok(Self::new(written, project_dir)),
        }
    }

    pub(crate) fn fetch(&self, sha256: Option<&str>) -> Result<Fetched> {
        if matches!(self, Self::Url(_)) && sha256.is_none() {
            let hint = "pass the one that its author publishes, with --sha256";
            return Err(Diagnostic::runtime("an adapter from a URL needs a checksum").hint(hint));
        }
        let fetched = self.fetch_unchecked()?;
        let found = rabbet_files::sha256_hex(&fetched.wasm);
        if let Some(wanted) = sha256.filter(|wanted| !wanted.trim().eq_ignore_ascii_case(&found)) {
            let message = format!("{} has the checksum {found}, not {wanted}", fetched.shown.display());
            return Err(Diagnostic::runtime(message).hint("nothing was installed; ask its author which is right"));
        }
        Ok(fetched)
    }

    pub(crate) fn fetch_unchecked(&self) -> Result<Fetched> {
        let (wasm, shown) = match self {
            Self::File(path) if !path.exists() => {
                return Err(Diagnostic::runtime(format!("there is no file {}", path.display()))
                    .hint("name the adapter's file or its URL, or its repository with --git"));
            }
            Self::File(path) => (rabbet_files::read_bytes(path, MAX_ADAPTER_BYTES)?, path.clone()),
            Self::Url(url) => {
                let absent = || Diagnostic::runtime(format!("{url} cannot be downloaded: there is no such page"));
                (rabbet_packages::download(url)?.ok_or_else(absent)?, url.to_string().into())
            }
            Self::Git { repository, tag, folder } => {
                (from_git(repository, tag, folder)?, format!("{repository} at {tag}").into())
            }
        };
        Ok(Fetched { wasm, shown })
    }

    /// A pin's `source` and `tag`. A file outside the project has neither: its path means nothing on another machine.
    pub(crate) fn recorded(&self, project_dir: &Path) -> (Option<String>, Option<String>) {
        let within = |path: &Path| {
            let path = path.canonicalize().ok()?;
            Some(path.strip_prefix(project_dir.canonicalize().ok()?).ok()?.to_str()?.replace('\\', "/"))
        };
        match self {
            Self::File(path) => (within(path), None),
            Self::Url(url) => (Some(url.recorded()), None),
            Self::Git { repository, tag, .. } => (Some(repository.recorded()), Some(tag.clone())),
        }
    }
}

fn latest_tag(repository: &Url, folder: &Path) -> Result<String> {
    let release =
        |tag: String| Some((Version::parse(tag.trim_start_matches('v')).ok().filter(|it| it.pre.is_empty())?, tag));
    git::tags(repository, folder)?.into_iter().filter_map(release).max().map(|(_, tag)| tag).ok_or_else(|| {
        Diagnostic::runtime(format!("{repository} has no tag of a release, such as v1.2.0")).hint("name one with --tag")
    })
}

/// The built file that the tag holds, or else its macros packed. Nothing in the repository is run.
fn from_git(repository: &Url, tag: &str, folder: &Path) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir();
    let scratch = scratch.map_err(|error| Diagnostic::runtime(format!("no temporary folder can be made: {error}")))?;
    let (files, _) = git::check_out(repository, &format!("refs/tags/{tag}"), scratch.path(), folder)?;
    let fault = |problem: &str| Diagnostic::runtime(format!("{repository} at {tag} {problem}"));
    if !files.join(DESCRIPTOR_FILE).exists() {
        return Err(fault("has no descriptor.json at its root"));
    }
    let links = WalkDir::new(&files).into_iter().flatten().filter(walkdir::DirEntry::path_is_symlink);
    let root = files.canonicalize().unwrap_or(files.clone());
    if links.into_iter().any(|link| link.path().canonicalize().is_ok_and(|target| !target.starts_with(&root))) {
        return Err(fault("has a link to a file of this machine"));
    }
    let descriptor = build::read_descriptor(&files)?;
    let name = descriptor["name"].as_str().unwrap_or_default();
    rabbet_plugin::check_name(name)?;
    match files.join(format!("{name}.wasm")) {
        built if built.exists() => rabbet_files::read_bytes(&built, MAX_ADAPTER_BYTES),
        _ if build::needs_rust(&files, &descriptor) => Err(fault(&format!("has Rust code, and no built {name}.wasm"))
            .hint("ask its author to commit that file; or clone the repository, and run `rabbet adapter build`")),
        _ => build::pack(EMPTY_COMPONENT.to_vec(), &descriptor, &files),
    }
}
