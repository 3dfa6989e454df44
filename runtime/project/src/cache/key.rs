//! Digests of what a parse reads besides its files' contents.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use rabbet_context::{Globals, RunInfo, RunInput, TargetFacts};
use rabbet_files::Stamp;
use rabbet_manifest::Manifest;
use xxhash_rust::xxh3::Xxh3;

use crate::discover::File;
use crate::{BuiltInMacroFile, Project};

#[derive(Default)]
struct Digest(Xxh3);

impl Digest {
    /// `Debug` shows every field, so one that is added later counts too.
    fn add(&mut self, value: impl fmt::Debug) {
        let _ = writeln!(self, "{value:?}");
    }

    fn add_texts<const N: usize>(&mut self, texts: [&str; N]) {
        for text in texts {
            self.0.update(&text.len().to_le_bytes());
            self.0.update(text.as_bytes());
        }
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.update(text.as_bytes());
        Ok(())
    }
}

/// None if the running program cannot be told from another build.
pub fn of_parse(
    settings: &str,
    files: &[File],
    packages: &[Project],
    globals: &Globals,
    built_in_macros: &[BuiltInMacroFile],
    start: &Manifest,
) -> Option<u128> {
    let mut digest = Digest::default();
    digest.add(Stamp::of_contents(&std::env::current_exe().and_then(|program| program.metadata()).ok()?)?);
    let TargetFacts { descriptor, values, database, schema, offline: _ } = globals.target();
    digest.add((settings, descriptor, values, database, schema, packages, &start.selectors, &start.metadata.env));
    // Jinja alone reads those that are left out, and each such read is noted.
    let RunInfo { invocation_id, started_at, flags, args, inputs_read, .. } = RunInfo::default();
    digest.add(RunInfo { invocation_id, started_at, flags, args, inputs_read, ..RunInfo::clone(globals.run()) });
    built_in_macros.iter().for_each(|file| digest.add_texts([file.package, file.path, file.text]));
    files.iter().for_each(|file| digest.add_texts([&file.package.name, &file.original]));
    Some(digest.0.digest128())
}

pub fn of_values(read: &BTreeSet<RunInput>, run: &RunInfo) -> u128 {
    let mut digest = Digest::default();
    read.iter().for_each(|input| digest.add(run.value_of(input)));
    digest.0.digest128()
}
