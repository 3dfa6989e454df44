//! Fetches the pinned DuckDB library: through the user's npm, which knows their mirror, or else from its makers.
//!
//! Whatever the way, a file reaches its place only whole, and only with a pinned checksum.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use flate2::read::GzDecoder;

use crate::library::file_name;
use rabbet_net::crypto::sha256_hex;
use rabbet_net::http::download;
use rabbet_transport::{Error, Result};

pub const VERSION: &str = "2.0.0";
const NPM_VERSION: &str = "2.0.0-r.1";
const RELEASES: &str = "https://github.com/duckdb/duckdb/releases/download";
const MAX_BYTES: u64 = 512 << 20;

/// The platform's name in npm and in the makers' releases, and the SHA-256 of the library in its npm package.
const BUILDS: [(&str, &str, &str); 8] = [
    ("linux-x64", "linux-amd64", "1f425596ada498cf1703d98768ba833d79254394c3581e5022b270ec7c2dee07"),
    ("linux-arm64", "linux-arm64", "e81ab176315947cc2000328571cf372f07071bb472f6d54abf8e61c530be4624"),
    ("linux-x64-musl", "linux-amd64-musl", "25c79704a038b3f3c52598edb8e86449a5f15c35c9087e076a9e3bf21702dc64"),
    ("linux-arm64-musl", "linux-arm64-musl", "892478434dfd6d91aed1564db9a03249b5f52c4ff9fae0cc388ca245538f31d9"),
    ("darwin-x64", "osx-amd64", "7ca435043015f7d9a98333b5a9bd269216b253aa7d6a1dcd99d4aa281394bf14"),
    ("darwin-arm64", "osx-arm64", "72b50268165284d321ec0263b39fafa9551379e72558e443d4b4f1eeb4f4042c"),
    ("win32-x64", "windows-amd64", "8785bcbb0f4570c9662c4c890f9fa5c7cfb3239ce25e589c29693ce2139f9897"),
    ("win32-arm64", "windows-arm64", "2046e745df3524dbba6dd97a86c29c81a9e474e422edb51f8d7e9a44b72f8097"),
];

struct Sources<'a> {
    npm: &'a str,
    package: String,
    archive_url: String,
    sha256: &'a str,
}

pub fn install(destination: &Path) -> Result<()> {
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    let arch = ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let platform = format!("{os}-{arch}{}", if cfg!(target_env = "musl") { "-musl" } else { "" });
    let (_, release, sha256) = (BUILDS.into_iter().find(|(name, ..)| *name == platform))
        .ok_or_else(|| Error::config(format!("rabbet knows no build of DuckDB for {platform}")))?;
    let sources = Sources {
        npm: if cfg!(windows) { "npm.cmd" } else { "npm" },
        package: format!("@duckdb/node-bindings-{platform}@{NPM_VERSION}"),
        archive_url: format!("{RELEASES}/v{VERSION}/libduckdb-{release}.zip"),
        sha256,
    };
    (sources.install(destination))
        .map_err(|error| Error::config(format!("DuckDB {VERSION} could not be fetched: {error}")))
}

impl Sources<'_> {
    fn install(&self, destination: &Path) -> io::Result<()> {
        let folder = destination.parent().unwrap_or(destination);
        let unwritable = |error| io::Error::other(format!("{} cannot be written: {error}", folder.display()));
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock"))).map_err(unwritable)?;
        // Runs that start together wait for one of them. Without locks, each fetches.
        let _ = lock.lock();
        if destination.exists() {
            return Ok(());
        }
        rabbet_report::info(format!("Fetching DuckDB {VERSION}, once, into {}", folder.display()));
        let library = self.through_npm(folder).or_else(|npm| {
            let both = |archive| io::Error::other(format!("\n  npm: {npm}\n  {}: {archive}", self.archive_url));
            self.through_archive().map_err(both)
        })?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&library).and_then(|()| file.as_file().sync_all()).map_err(unwritable)?;
        file.persist(destination)?;
        Ok(())
    }

    fn through_npm(&self, folder: &Path) -> io::Result<Vec<u8>> {
        let scratch = tempfile::tempdir_in(folder)?;
        let mut npm = Command::new(self.npm);
        npm.args(["pack", "--ignore-scripts", "--loglevel=error", &self.package]);
        let output = npm.current_dir(&scratch).stdin(Stdio::null()).output()?;
        let tarball = fs::read_dir(&scratch)?.next().filter(|_| output.status.success()).ok_or_else(|| {
            io::Error::other(String::from_utf8_lossy(&output.stderr).lines().take(2).collect::<Vec<_>>().join("; "))
        })??;
        let mut archive = tar::Archive::new(GzDecoder::new(File::open(tarball.path())?));
        for entry in archive.entries()? {
            let entry = entry?;
            if entry.path()?.ends_with(file_name()) {
                return self.verified(entry);
            }
        }
        Err(io::Error::other("the package holds no library"))
    }

    fn through_archive(&self) -> io::Result<Vec<u8>> {
        let response = download(&self.archive_url).map_err(io::Error::other)?;
        if !response.is_success() {
            return Err(io::Error::other(format!("the server answered HTTP {}", response.status)));
        }
        let mut archive = zip::ZipArchive::new(Cursor::new(response.body))?;
        self.verified(archive.by_name(&file_name())?)
    }

    fn verified(&self, library: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        library.take(MAX_BYTES).read_to_end(&mut bytes)?;
        match sha256_hex(&bytes) {
            found if found == self.sha256 => Ok(bytes),
            found => Err(io::Error::other(format!("the library's checksum is {found}, not {}", self.sha256))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;
    use std::thread;

    use super::*;

    /// Serves one request with a release archive, and gives its address.
    fn serve_archive(library: &[u8]) -> String {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(file_name(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(library).unwrap();
        let body = zip.finish().unwrap().into_inner();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/libduckdb.zip", listener.local_addr().unwrap());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).for_each(drop);
            write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        });
        url
    }

    fn install_without_npm(served: &[u8], destination: &Path) -> io::Result<()> {
        let (archive_url, sha256) = (serve_archive(served), sha256_hex(b"the library"));
        Sources { npm: "no-such-npm", package: String::new(), archive_url, sha256: &sha256 }.install(destination)
    }

    #[test]
    fn without_npm_the_release_archive_is_used() {
        let cache = tempfile::tempdir().unwrap();
        let destination = cache.path().join("new").join(file_name());
        install_without_npm(b"the library", &destination).unwrap();
        assert_eq!(fs::read(destination).unwrap(), b"the library");
    }

    #[test]
    fn a_library_with_another_checksum_is_never_kept() {
        let cache = tempfile::tempdir().unwrap();
        let destination = cache.path().join(file_name());
        let error = install_without_npm(b"something else", &destination).unwrap_err().to_string();
        assert!(error.contains("npm:") && error.contains("checksum"), "{error}");
        assert!(!destination.exists());
    }
}
