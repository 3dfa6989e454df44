//! Reads text as UTF-8, unless a byte order mark or the caller names another encoding. Nothing is guessed.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use rabbet_report::{Diagnostic, Location, Result};
use sha2::{Digest, Sha256};

/// The largest SQL, YAML or Markdown file that is read.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

const BOM: char = '\u{feff}';

/// Bytes that are not text in the encoding that they were read in.
#[derive(Debug, PartialEq, Eq)]
pub struct Undecodable {
    pub line: usize,
    encoding: &'static Encoding,
}

impl fmt::Display for Undecodable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this line is not valid {}, so the file has another encoding", self.encoding.name())
    }
}

/// A decoded file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    clean: String,
    /// Present only where it differs from `clean`.
    saved: Option<String>,
}

impl Text {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Undecodable> {
        let text = decode(bytes, UTF_8)?;
        let mark = if Encoding::for_bom(bytes).is_some() { "\u{feff}" } else { "" };
        if mark.is_empty() && !text.contains('\r') {
            return Ok(Self { clean: text, saved: None });
        }
        Ok(Self { clean: text.replace("\r\n", "\n").replace('\r', "\n"), saved: Some(format!("{mark}{text}")) })
    }

    /// The text with no byte order mark, and `\n` at each line's end.
    pub fn as_str(&self) -> &str {
        &self.clean
    }

    pub fn into_string(self) -> String {
        self.clean
    }

    /// The text as dbt sees it, with its byte order mark and line ends. Stripped, it is dbt's `raw_code`.
    pub fn as_saved(&self) -> &str {
        self.saved.as_deref().unwrap_or(&self.clean)
    }

    /// dbt's `checksum` of a file of code: the SHA-256 of its words, with a space between them.
    pub fn checksum(&self) -> String {
        let mut spaced = String::with_capacity(self.as_saved().len() + 1);
        let words = self.as_saved().split(is_python_space).filter(|word| !word.is_empty());
        words.for_each(|word| spaced.extend([word, " "]));
        sha256_hex(spaced.trim_end_matches(' ').as_bytes())
    }
}

/// Reads a file of at most [`MAX_TEXT_BYTES`].
pub fn read_text(path: &Path) -> Result<Text> {
    Text::from_bytes(&read_bytes(path, MAX_TEXT_BYTES)?).map_err(|bad| {
        Diagnostic::parsing(bad.to_string())
            .at(Location::line(path.display().to_string(), bad.line))
            .hint("save it as UTF-8")
    })
}

/// Reads a file, refusing one of more than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let here = || Location::file(path.display().to_string());
    let unreadable = |error| Diagnostic::runtime(format!("the file cannot be read: {error}")).at(here());
    let too_large = || {
        Diagnostic::parsing(format!("the file is larger than the limit of {} MiB", limit >> 20))
            .at(here())
            .hint("split it, or list it in `.dbtignore` if it is no part of the project")
    };
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or(0) + 1);
    // A device or a pipe reports no size.
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// A byte order mark outranks `encoding`, and is dropped. Line ends stay as they are.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Undecodable> {
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text.trim_start_matches(BOM).to_owned()),
        (text, encoding, true) => {
            let sound = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(Undecodable { line: sound.replace("\r\n", "\n").split(['\n', '\r']).count(), encoding })
        }
    }
}

/// Trims what Python's `str.strip` trims.
pub fn python_strip(text: &str) -> &str {
    text.trim_matches(is_python_space)
}

fn is_python_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
