//! Keeps a whole parse, so that a later command on a few nodes parses only the files that have changed since.
//!
//! The folder holds the parse's `manifest.json` and an index of it. Both serve only while everything that the parse
//! read is the same, but for the files that [`reparse`] can take in. They are never patched: when they no longer
//! serve, a whole parse replaces them. A cache that cannot be used costs time, and is never an error.

mod key;
mod reparse;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use rabbet_context::{Globals, RunInput};
use rabbet_files::{Stamp, write_atomically};
use rabbet_manifest::{Compiled, Contents, Layout, Manifest};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::discover::File;
use crate::library::ParsedMacro;
use crate::nodes::Draft;
use crate::problems::PendingWarning;
use crate::{BuiltInMacroFile, Project};

const MANIFEST: &str = "manifest.json";
/// The number is its format's. It holds a checksum, a [`Head`] and the manifest's [`Contents`].
const INDEX: &str = "index.v1";

pub struct CacheRequest {
    pub folder: PathBuf,
    /// Whatever else can change the outcome of a parse, such as the profile's fields. No secret.
    pub settings: String,
    /// Whether to use what the folder holds.
    pub reuses: bool,
}

/// All that a parse would read, as far as that is known before it.
pub(crate) struct Inputs {
    request: CacheRequest,
    key: u128,
    stamps: Vec<Option<Stamp>>,
    stray_volatile_reads: usize,
}

#[derive(Serialize, Deserialize)]
struct Head {
    key: u128,
    /// By the order of the files.
    stamps: Vec<Option<Stamp>>,
    read: BTreeSet<RunInput>,
    values_read: u128,
    /// When the next model is deprecated, in seconds since 1970.
    expires: Option<i64>,
    traces: NodeTraces,
    warnings: Vec<PendingWarning>,
}

/// By `unique_id`.
#[derive(Serialize, Deserialize)]
pub(crate) struct NodeTraces {
    /// These are parsed again each time.
    volatile: Vec<String>,
    /// These cannot be parsed alone, since their warnings are kept with all the others.
    warned: BTreeSet<String>,
}

impl NodeTraces {
    pub fn of(drafts: &[Draft]) -> Self {
        let id = |draft: &Draft| draft.node.unique_id.clone();
        Self {
            volatile: drafts.iter().filter(|it| it.traces.is_volatile).map(id).collect(),
            warned: drafts.iter().filter(|it| it.traces.has_warned).map(id).collect(),
        }
    }
}

fn note(cause: impl std::fmt::Display) {
    rabbet_report::debug(format!("The whole project is parsed: {cause}"));
}

impl Inputs {
    /// `start` has the metadata and the selectors.
    pub fn new(
        request: CacheRequest,
        files: &[File],
        packages: &[Project],
        globals: &Globals,
        built_in_macros: &[BuiltInMacroFile],
        start: &Manifest,
    ) -> Option<Self> {
        let key = key::of_parse(&request.settings, files, packages, globals, built_in_macros, start)?;
        let stamps = files.iter().map(|file| file.stamp).collect();
        Some(Self { request, key, stamps, stray_volatile_reads: rabbet_jinja::stray_volatile_reads() })
    }

    /// None if the parse read something volatile that no one file answers for.
    pub fn into_basis(
        self,
        globals: &Globals,
        manifest: &Manifest,
        traces: NodeTraces,
        warnings: Vec<PendingWarning>,
    ) -> Option<Basis> {
        let is_volatile = rabbet_jinja::stray_volatile_reads() != self.stray_volatile_reads;
        if is_volatile || globals.target_was_changed() {
            rabbet_report::debug("The parse is not saved: its YAML or its tests give another result each time");
            return None;
        }
        let dates = manifest.nodes.values().filter_map(|node| node.as_model()?.deprecation_date.as_ref()?.parse().ok());
        let expires =
            dates.filter(|date: &Timestamp| *date >= globals.run().started_at).map(Timestamp::as_second).min();
        let read = globals.run().inputs_read.read().clone();
        let values_read = key::of_values(&read, globals.run());
        let head = Head { key: self.key, stamps: self.stamps, read, values_read, expires, traces, warnings };
        Some(Basis { folder: self.request.folder, head })
    }
}

/// An earlier parse, which may no longer serve.
pub(crate) struct Saved {
    head: Head,
    manifest: Manifest,
}

impl Saved {
    pub fn read(request: &CacheRequest) -> Option<Self> {
        request.reuses.then(|| Self::read_folder(&request.folder).inspect_err(|it| note(it)).ok())?
    }

    fn read_folder(folder: &Path) -> io::Result<Self> {
        // The nodes point into it for as long as the command runs.
        let bytes = &*fs::read(folder.join(INDEX))?.leak();
        let whole = bytes.split_first_chunk().filter(|(sum, rest)| **sum == xxh3_64(rest).to_le_bytes());
        let (_, index) = whole.ok_or_else(|| io::Error::other("the saved index is damaged"))?;
        let (head, contents) = postcard::from_bytes::<(Head, Contents)>(index).map_err(io::Error::other)?;
        Ok(Self { head, manifest: Manifest::open_saved(&folder.join(MANIFEST), Box::leak(Box::new(contents)))? })
    }

    /// The manifest and the warnings that a whole parse would give. `start` has the metadata.
    pub fn update(
        self,
        inputs: &Inputs,
        files: &[File],
        packages: &[Project],
        globals: &Arc<Globals>,
        macros: &IndexMap<String, ParsedMacro>,
        start: &Manifest,
    ) -> Option<(Manifest, Vec<PendingWarning>)> {
        let Self { head, mut manifest } = self;
        head.check(inputs, globals).inspect_err(|it| note(it)).ok()?;
        manifest.metadata = start.metadata.clone();
        manifest.refs_prefer_own_package = start.refs_prefer_own_package;
        let changed =
            files.iter().zip(&head.stamps).filter(|(file, then)| file.stamp.is_none() || file.stamp != **then);
        let changed: Vec<_> = changed.map(|(file, _)| file).collect();
        let count = reparse::take_in(&changed, &head.traces, files, packages, globals, &mut manifest);
        let count = count.inspect_err(|it| note(it)).ok()?;
        for (id, saved) in &mut manifest.macros {
            let saved = Arc::make_mut(saved);
            (saved.line, saved.is_built_in) = (macros.get(id)?.entry.line, globals.is_built_in(&saved.package_name));
        }
        rabbet_report::debug(format!("The saved parse is used. Nodes parsed again: {count}"));
        Some((manifest, head.warnings))
    }
}

impl Head {
    fn check(&self, inputs: &Inputs, globals: &Globals) -> Result<(), &str> {
        if self.key != inputs.key || self.stamps.len() != inputs.stamps.len() {
            Err("the settings or the list of files have changed")
        } else if self.values_read != key::of_values(&self.read, globals.run()) {
            Err("a flag or an environment variable that it reads has changed")
        } else if self.expires.is_some_and(|second| second <= Timestamp::now().as_second()) {
            Err("a deprecation date has passed")
        } else {
            Ok(())
        }
    }
}

/// What a whole parse rests on.
pub struct Basis {
    folder: PathBuf,
    head: Head,
}

impl Basis {
    /// Keeps the manifest, which must be as the parse left it.
    pub fn save(&self, manifest: &Manifest) {
        let mut layout = Layout::default();
        let written = write_atomically(&self.folder.join(MANIFEST), |file| {
            manifest.write_json(file, |_| None::<Compiled>).map(|written| layout = written)
        });
        self.finish(written.map_err(io::Error::other), manifest, &layout);
    }

    /// As [`Self::save`], where the manifest has just been written to `file`.
    pub fn save_written(&self, manifest: &Manifest, file: &Path, layout: &Layout) {
        let own = self.folder.join(MANIFEST);
        let _ = fs::remove_file(&own);
        // Windows would not let a later command replace the one name while it reads from the other.
        let keep = || if cfg!(windows) { fs::copy(file, &own).map(drop) } else { fs::hard_link(file, &own) };
        self.finish(fs::create_dir_all(&self.folder).and_then(|()| keep()), manifest, layout);
    }

    fn finish(&self, written: io::Result<()>, manifest: &Manifest, layout: &Layout) {
        let saved = written.and_then(|()| {
            let contents = manifest.contents(layout, &self.folder.join(MANIFEST))?;
            let index = (&self.head, contents);
            // Serialized twice, so that the checksum can come first without the whole index being held in memory.
            let checksum = postcard::to_io(&index, Xxh3::new()).map_err(io::Error::other)?.digest();
            write_atomically(&self.folder.join(INDEX), |file| {
                file.write_all(&checksum.to_le_bytes())?;
                postcard::to_io(&index, file).map(drop).map_err(io::Error::other)
            })
            .map_err(io::Error::other)
        });
        saved.unwrap_or_else(|error| rabbet_report::debug(format!("The parse is not saved: {error}")));
    }
}
