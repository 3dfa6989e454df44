//! Loads, limits and calls WebAssembly adapters.
//!
//! Finding an [`Adapter`] and reading its descriptor and macros starts no WebAssembly. The first call of an
//! [`Instance`] does.

mod adapter;
mod cache;
mod calls;
mod capabilities;
mod instance;
mod lineage;
mod pins;
mod registry;
mod sandbox;
mod sections;
mod store;

pub use adapter::{Adapter, MAX_ADAPTER_BYTES, Origin};
pub use calls::Interface;
pub use capabilities::{capabilities_by_name, upgrade_capabilities};
pub use instance::Instance;
pub use pins::{Pin, Pins};
pub use registry::Registry;
pub use sandbox::Limits;
pub use sections::{EMPTY_COMPONENT, Sections, append_custom_section};
pub use store::check_name;

mod embedded {
    use crate::EmbeddedFile;

    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

/// A file that is part of the binary. `path` starts with `macros/`.
#[derive(Clone, Copy, Debug)]
pub struct EmbeddedFile {
    pub path: &'static str,
    pub text: &'static str,
}

/// The dialect-neutral macros, sorted by path.
pub fn core_macros() -> &'static [EmbeddedFile] {
    embedded::MACROS
}
