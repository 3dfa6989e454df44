//! What the file system says of a file, by which a later run knows that it has not changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Two writes within one tick of the file system's clock leave the same times.
const TICK: Duration = Duration::from_millis(20);
/// That of a file system which keeps whole seconds. FAT keeps only the even ones.
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
    /// Shows a write after which a tool has set `modified` back.
    changed: SystemTime,
    inode: u64,
}

impl Stamp {
    /// None if the file is so new that the next write might not show.
    pub fn settled(file: &Metadata, now: SystemTime) -> Option<Self> {
        let stamp = Self::of(file)?;
        let is_old = |time: SystemTime| {
            let is_coarse = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
            now.duration_since(time).is_ok_and(|age| age > if is_coarse { COARSE_TICK } else { TICK })
        };
        is_old(if cfg!(unix) { stamp.changed } else { stamp.modified }).then_some(stamp)
    }

    /// For a file with several names, since making or removing one counts as a change.
    pub fn of_contents(file: &Metadata) -> Option<Self> {
        Some(Self { changed: SystemTime::UNIX_EPOCH, ..Self::of(file)? })
    }

    fn of(file: &Metadata) -> Option<Self> {
        let (changed, inode) = identity(file)?;
        Some(Self { size: file.len(), modified: file.modified().ok()?.max(SystemTime::UNIX_EPOCH), changed, inode })
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> Option<(SystemTime, u64)> {
    use std::os::unix::fs::MetadataExt;

    let since_epoch = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    Some((SystemTime::UNIX_EPOCH.checked_add(since_epoch)?, file.ino()))
}

/// Windows tells only when the file was made.
#[cfg(not(unix))]
fn identity(file: &Metadata) -> Option<(SystemTime, u64)> {
    Some((file.created().ok()?.max(SystemTime::UNIX_EPOCH), 0))
}
