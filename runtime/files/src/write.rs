//! Writes files so that a reader, a crash or a full disk never meets half of one.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use rabbet_report::{Diagnostic, Location, Result};
use tempfile::NamedTempFile;

const WAIT_FOR_OPEN_FILE: Duration = Duration::from_secs(5);
const LARGE_FILE_BYTES: u64 = 1 << 20;

/// Streams into a file beside `path`, then renames it to `path`. Missing folders are made.
/// After a failure, what was at `path` is still there.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>) -> Result<()> {
    replace(path, |file| {
        let mut writer = BufWriter::with_capacity(256 << 10, file);
        fill(&mut writer)?;
        writer.flush()
    })
}

/// As [`write_atomically`], for a file that the next command makes again, so that a power cut may spoil it.
///
/// A large one gets its space first. Without that, ext4 starts writing it to disk within the rename, and the next
/// replacement waits for the disk.
pub fn write_derived(path: &Path, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>) -> Result<()> {
    let Some(size) = path.metadata().ok().map(|old| old.len()).filter(|size| *size >= LARGE_FILE_BYTES) else {
        return write_atomically(path, fill);
    };
    write_atomically(path, |writer| {
        reserve(writer.get_ref(), size + size / 16);
        fill(writer)?;
        let length = writer.stream_position()?;
        writer.get_ref().set_len(length)
    })
}

#[cfg(target_os = "linux")]
fn reserve(file: &fs::File, bytes: u64) {
    // Not every file system can. Writing then reports whatever else is wrong.
    let _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, bytes);
}

#[cfg(not(target_os = "linux"))]
fn reserve(_: &fs::File, _: u64) {}

/// As [`write_atomically`], for text that is already in memory.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    replace(path, |mut file| file.write_all(text.as_bytes()))
}

fn replace(path: &Path, fill: impl FnOnce(&fs::File) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        let draft = draft_in(folder).or_else(|_| fs::create_dir_all(folder).and_then(|()| draft_in(folder)))?;
        fill(draft.as_file())?;
        // Unlike `persist`, this takes a long path on Windows.
        let mut draft = draft.into_temp_path();
        rename(&draft, path).map(|()| draft.disable_cleanup(true))
    };
    write().map_err(|error| {
        Diagnostic::runtime(format!("the file cannot be written: {error}"))
            .at(Location::file(path.display().to_string()))
    })
}

/// Windows refuses while a program has either file open, as an editor or a virus scanner often has for a moment.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    let deadline = Instant::now() + WAIT_FOR_OPEN_FILE;
    loop {
        match fs::rename(from, to) {
            Err(error) if cfg!(windows) && is_in_use(&error) && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(20));
            }
            Err(error) if cfg!(windows) && is_in_use(&error) => {
                return Err(io::Error::new(error.kind(), format!("{error}. Another program may have it open")));
            }
            outcome => return outcome,
        }
    }
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Opened by hand, so that the umask decides who can read it, as for any other file.
    tempfile::Builder::new().prefix(".draft-").make_in(folder, |path| fs::File::create_new(path))
}
