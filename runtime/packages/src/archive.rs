//! Unpacks a package's archive, and lets nothing in it reach outside its folder.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tar::{Archive, EntryType};

const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// Unpacks a tar file, gzipped or not, under `folder`. Gives the one folder that it holds.
pub fn unpack(bytes: &[u8], folder: &Path) -> io::Result<PathBuf> {
    let reader: Box<dyn Read> =
        if bytes.starts_with(&[0x1f, 0x8b]) { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let too_large = || io::Error::other(format!("it unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30));
    let (mut links, mut copies, mut size) = (Vec::new(), Vec::new(), 0_u64);
    fs::create_dir_all(folder)?;
    for entry in Archive::new(reader.take(MAX_UNPACKED_BYTES * 2)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other(format!("`{}` would be written outside the package", path.display())));
        }
        size =
            size.checked_add(entry.size().max(512)).filter(|size| *size <= MAX_UNPACKED_BYTES).ok_or_else(too_large)?;
        match entry.header().entry_type() {
            // Most users of Windows may not make links.
            EntryType::Symlink if cfg!(windows) => {
                copies.extend(entry.link_name()?.map(|target| (folder.join(&path), target.into_owned())));
                continue;
            }
            EntryType::Symlink => links.push(folder.join(&path)),
            EntryType::Regular | EntryType::Link | EntryType::Directory => {}
            _ => continue,
        }
        // This also refuses a path that leaves the folder through a link.
        entry.unpack_in(folder)?;
    }

    let mut contents = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    contents.retain(|entry| !entry.file_name().to_string_lossy().starts_with("._"));
    let root = match &contents[..] {
        [only] if only.file_type()?.is_dir() => only.path().canonicalize()?,
        _ => return Err(io::Error::other("it must hold one folder, with the package inside")),
    };
    // Published packages do hold stray links, so one that leads out is dropped, not refused.
    let is_inside = |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&root));
    for (link, target) in copies {
        let Some(parent) = link.parent() else { continue };
        fs::create_dir_all(parent)?;
        let target = parent.join(&target);
        // Checked as text first, so that a link to a network share is never followed.
        if target.starts_with(folder) && is_inside(parent) && is_inside(&target) && target.is_file() {
            size = Some(size + fs::copy(target, link)?)
                .filter(|size| *size <= MAX_UNPACKED_BYTES)
                .ok_or_else(too_large)?;
        }
    }
    for link in links.iter().filter(|link| link.is_symlink()) {
        if link.parent().is_some_and(is_inside) && !is_inside(link) {
            fs::remove_file(link)?;
        }
    }
    Ok(root)
}
