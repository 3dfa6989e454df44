//! Keeps the tokens that spare a person the next sign-in, in files that only that user can read.
//!
//! A cache that cannot be used costs a sign-in, and is never an error.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::crypto::sha256_hex;

/// Its name has the format's version. A file holds one token, as text.
const FOLDER: &str = "rabbet/tokens-1";

pub struct CachedToken {
    file: Option<PathBuf>,
    /// Once it is known, so that one run signs in once even with no file.
    token: Option<String>,
}

impl CachedToken {
    /// `owner` is whatever tells this token from others, such as its kind, its server and its user.
    pub fn of(owner: &[&str]) -> Self {
        let name = sha256_hex(owner.join("\0").as_bytes());
        Self { file: dirs::cache_dir().map(|folder| folder.join(FOLDER).join(name)), token: None }
    }

    pub fn get(&mut self) -> Option<String> {
        if self.token.is_none() {
            let file = self.file.as_ref().filter(|file| is_private(file))?;
            self.token = fs::read_to_string(file).ok().filter(|token| !token.is_empty());
            self.token.iter().for_each(|token| rabbet_report::register_secret(token));
        }
        self.token.clone()
    }

    pub fn set(&mut self, token: &str) {
        rabbet_report::register_secret(token);
        self.token = Some(token.to_owned());
        if let Some(Err(error)) = self.file.as_ref().map(|file| write(file, token)) {
            rabbet_report::debug(format!("the sign-in cannot be kept for the next run: {error}"));
        }
    }

    pub fn forget(&mut self) {
        self.token = None;
        drop(self.file.as_ref().map(fs::remove_file));
    }
}

fn write(file: &Path, token: &str) -> io::Result<()> {
    let (folder, mut builder) = (file.parent().ok_or(io::ErrorKind::NotFound)?, DirBuilder::new());
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    // Such a file is its owner's alone from the start.
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    fresh.write_all(token.as_bytes())?;
    fresh.persist(file)?;
    Ok(())
}

#[cfg(unix)]
fn is_private(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    fs::metadata(file).is_ok_and(|found| found.mode() & 0o077 == 0)
}

/// A user's local data folder is private already.
#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    true
}
