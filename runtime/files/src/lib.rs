//! Text and YAML as people save them, and atomic writes.

mod stamp;
mod text;
mod write;
pub mod yaml;

pub use encoding_rs::Encoding;
pub use stamp::Stamp;
pub use text::{MAX_TEXT_BYTES, Text, Undecodable, decode, python_strip, read_bytes, read_text, sha256_hex};
pub use write::{rename, write_atomically, write_derived, write_text};
