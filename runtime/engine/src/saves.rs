//! Waits for a project's files to be saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::event::ModifyKind::Name;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use rabbet_project::Project;
use rabbet_report::{Diagnostic, Result};

use crate::CancelHandle;

const EXTENSIONS: [&str; 7] = ["sql", "yml", "yaml", "csv", "py", "jinja", "j2"];
/// An editor's one save can be several changes.
const QUIET: Duration = Duration::from_millis(20);
const CANCEL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Saves {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    root: PathBuf,
    /// Those that hold resources, or would if they existed.
    folders: BTreeSet<PathBuf>,
    target_dir: Option<PathBuf>,
}

fn unwatchable(error: notify::Error) -> Diagnostic {
    Diagnostic::runtime(format!("the project's files cannot be watched: {error}"))
}

impl Saves {
    pub fn new(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).map_err(|error| unwatchable(error.into()))?;
        let (sender, events) = channel();
        let mut watcher = notify::recommended_watcher(sender).map_err(unwatchable)?;
        watcher.watch(&root, RecursiveMode::NonRecursive).map_err(unwatchable)?;
        Ok(Self { watcher, events, root, folders: BTreeSet::new(), target_dir: None })
    }

    /// Only those folders, since a project may hold a Python environment of many thousands.
    pub fn follow(&mut self, packages: &[Project], target_dir: &Path) -> Result<()> {
        let folders = packages.iter().flat_map(|it| it.paths.resources().into_iter().map(|name| it.root.join(name)));
        (self.folders, self.target_dir) = (folders.collect(), Some(target_dir.to_owned()));
        let mut present = self.folders.iter().filter(|folder| folder.is_dir());
        present.try_for_each(|folder| self.watcher.watch(folder, RecursiveMode::Recursive)).map_err(unwatchable)
    }

    /// For a project that has never loaded, and whose folders are not known.
    pub fn follow_all_if_none(&mut self) -> Result<()> {
        if self.folders.is_empty() {
            self.watcher.watch(&self.root, RecursiveMode::Recursive).map_err(unwatchable)?;
        }
        Ok(())
    }

    /// The files and folders that were saved, made or removed. None once the command is cancelled.
    pub fn wait(&self, cancel: &CancelHandle) -> Option<BTreeSet<PathBuf>> {
        let mut saved = BTreeSet::new();
        while !cancel.is_cancelled() {
            match self.events.recv_timeout(if saved.is_empty() { CANCEL_INTERVAL } else { QUIET }) {
                Ok(Ok(event)) if event.need_rescan() => drop(saved.insert(self.root.clone())),
                Ok(Ok(event)) if !matches!(event.kind, EventKind::Access(_)) => {
                    saved.extend(
                        event
                            .paths
                            .into_iter()
                            .map(|path| self.as_named(path))
                            .filter(|path| self.matters(path, event.kind)),
                    );
                }
                Err(_) if !saved.is_empty() => return Some(saved),
                _ => {}
            }
        }
        None
    }

    /// macOS gives a file's real path, where the project's may lead through a link, as `/tmp` does.
    fn as_named(&self, path: PathBuf) -> PathBuf {
        let within = self.root.canonicalize().ok().and_then(|real| path.strip_prefix(real).ok());
        within.map_or_else(|| path.clone(), |within| self.root.join(within))
    }

    /// Editors keep their own files beside a project's, and rabbet writes to `target` and `logs`.
    fn matters(&self, path: &Path, kind: EventKind) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_source =
            path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
        let in_folder = self.folders.iter().any(|folder| path.starts_with(folder));
        let is_placed = in_folder || self.folders.is_empty() || path.parent() == Some(&self.root);
        // A folder that is moved away has no event for its files.
        let may_be_folder = path.is_dir() || path.extension().is_none() && matches!(kind, EventKind::Modify(Name(_)));
        let is_own = name.starts_with('.') || self.target_dir.as_ref().is_some_and(|it| path.starts_with(it));
        !is_own && (is_source && is_placed || in_folder && may_be_folder)
    }
}
