//! An earlier run's artifacts, for `--state`, `--defer` and `clone`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rabbet_manifest::{Manifest, Node};
use rabbet_report::{Diagnostic, Location, Result};

use crate::artifacts::placeholders;
use crate::{Command, Invocation};

#[derive(Clone)]
pub struct SavedState {
    pub folder: PathBuf,
    pub manifest: Option<Arc<Manifest>>,
}

impl SavedState {
    pub fn read(folder: PathBuf) -> Result<Self> {
        let file = folder.join("manifest.json").display().to_string();
        let manifest = match std::fs::read_to_string(&file) {
            Ok(json) => Some(Arc::new(Manifest::from_json(placeholders::reveal(&json).as_bytes(), &file)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => {
                return Err(Diagnostic::runtime(format!("it cannot be read: {error}")).at(Location::file(file)));
            }
        };
        Ok(Self { folder, manifest })
    }
}

impl Invocation {
    /// An operation never defers: it may well drop or alter what `ref` gives it.
    pub(crate) fn defers(&self) -> bool {
        match self.command {
            Command::Clone => true,
            Command::Parse | Command::List { .. } | Command::RunOperation { .. } | Command::Debug { .. } => false,
            _ => self.flags.defer,
        }
    }

    /// Gives each node its counterpart in the saved state.
    pub(super) fn defer(&self, manifest: &mut Manifest, root: &Path, state: Option<&SavedState>) -> Result<()> {
        let own = self.flags.defer_state.as_ref().map(|folder| SavedState::read(root.join(folder))).transpose()?;
        let state = own.as_ref().or(state).ok_or_else(|| {
            Diagnostic::runtime("--state or --defer-state are required for deferral, but neither was provided")
        })?;
        let saved = state.manifest.as_ref().ok_or_else(|| {
            Diagnostic::runtime(format!("Could not find manifest in --state path: {}", state.folder.display()))
        })?;
        for node in manifest.nodes.values_mut().chain(manifest.functions.values_mut()) {
            let built = saved
                .node(&node.unique_id)
                .filter(|it| it.is_refable() && !it.is_ephemeral() || it.as_function().is_some());
            if let Some(built) = built {
                check_name_is_known(built, &state.folder)?;
                Arc::make_mut(node).deferred = Some(built.clone());
            }
        }
        Ok(())
    }
}

fn check_name_is_known(built: &Node, folder: &Path) -> Result<()> {
    let mut parts = built.database.iter().chain([&built.schema, &built.alias]);
    let Some(variable) = parts.find_map(|part| placeholders::hidden_variable(part)) else { return Ok(()) };
    let problem = format!("the saved `{}` is named after {variable}, which is unset or has another value", built.name);
    Err(Diagnostic::runtime(problem)
        .at(Location::file(folder.join("manifest.json").display().to_string()))
        .hint("give it the value that it had in that run; if this target needs another, let it read another variable"))
}
