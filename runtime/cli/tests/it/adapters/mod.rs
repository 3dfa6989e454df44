//! Installed adapters: the commands, what the sandbox promises, and the conformance suite's eye for wrong ones.

mod commands;
mod porting;
mod promises;
mod settings;
mod shipping;
#[path = "../../../../plugin/tests/it/text_format.rs"]
mod text_format;
mod wrong;

use std::process::Command;

use rabbet_contract::CONTRACT_VERSION;
use serde_json::{Value, json};

use crate::support::{Project, Run, overlaid};

/// A project whose user has a data folder of their own.
pub struct Workshop(pub Project);

impl Workshop {
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.env("XDG_DATA_HOME", self.0.path("data"));
        command
    }

    pub fn rabbet(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// A project on the adapter `odd`, which is yet to be installed.
    fn for_odd(project: Project) -> Self {
        Self(project.with_profile(json!({"type": "odd"})))
    }

    fn descriptor(&self, differences: Value) -> String {
        let descriptor =
            overlaid(json!({"name": "odd", "contract": CONTRACT_VERSION, "parent": self.0.warehouse()}), differences);
        descriptor.to_string()
    }

    /// Builds `odd/odd.wasm`, which extends the adapter of the project's warehouse.
    fn build(&self, differences: Value, macros: &str) -> Run {
        self.0.write("odd/descriptor.json", self.descriptor(differences));
        self.0.write("odd/macros/odd.sql", macros);
        self.rabbet("adapter build odd")
    }

    fn with_adapter(project: Project, differences: Value, macros: &str) -> Self {
        let workshop = Self::for_odd(project);
        workshop.build(differences, macros).exits_with(0);
        workshop.rabbet("adapter install odd/odd.wasm").exits_with(0);
        workshop
    }

    /// Puts a file in place without the checks of `adapter install`.
    fn smuggle(&self, mut wasm: Vec<u8>, differences: Value) {
        let descriptor = self.descriptor(differences);
        rabbet_plugin::append_custom_section(&mut wasm, rabbet_contract::DESCRIPTOR_SECTION, descriptor.as_bytes());
        self.0.write("data/rabbet/adapters/odd.wasm", wasm);
    }
}
