//! Starts, ports, builds and installs third parties' adapters.

mod build;
mod compile;
mod install;
mod macros;
mod new;
mod overrides;
mod port;
mod sdk;
mod slips;
mod source;

use std::path::Path;

pub use build::{Built, build};
pub use install::{Upgrade, install, install_pinned, preview, upgrade};
pub use new::{Base, new};
pub use port::{Port, port};
use rabbet_plugin::{Adapter, Registry};
use rabbet_report::Result;
pub use source::Source;

const DESCRIPTOR_FILE: &str = "descriptor.json";

/// Checks all that a run would check before it connects, so that a faulty file is never installed.
fn examine(registry: &Registry, wasm: Vec<u8>, source: &Path) -> Result<Adapter> {
    let adapter = registry.examine(wasm, source)?;
    rabbet_warehouse::check_trust(&adapter)?;
    Ok(adapter)
}
