//! A project that is parsed and linked, with its warehouse ready to connect.

mod extracts;
mod parse_cache;
mod selection;
mod state;
mod target;

use std::path::PathBuf;
use std::sync::Arc;

use rabbet_context::Globals;
use rabbet_graph::{Graph, NodeIndex};
use rabbet_manifest::{Manifest, Node, Resource, ResourceType};
use rabbet_project::{Basis, Project, ProjectFile};
use rabbet_report::{Diagnostic, Event, Result, Style, Warning};
use rabbet_warehouse::Warehouse;
pub use selection::selectors;
use state::SavedState;
pub use target::Target;

use crate::artifacts::ParsedSecrets;
use crate::log::Summary;
use crate::{Command, Flags, Invocation};

pub struct Workspace {
    pub invocation: Invocation,
    pub project: Project,
    /// The project first.
    pub packages: Vec<Project>,
    pub manifest: Arc<Manifest>,
    pub globals: Arc<Globals>,
    pub graph: Graph,
    pub warehouse: Arc<Warehouse>,
    pub target_name: String,
    /// As the user gave it.
    pub target_path: PathBuf,
    /// The same folder, absolute.
    pub target_dir: PathBuf,
    pub threads: usize,
    pub style: Style,
    /// The `unique_id` of the node that `--inline` added.
    pub inline: Option<String>,
    pub(crate) secrets: ParsedSecrets,
    /// For `parse`, which saves it with the manifest that it writes.
    pub(crate) basis: Option<Basis>,
    state: Option<SavedState>,
}

impl Workspace {
    pub fn load(invocation: Invocation) -> Result<Self> {
        let file = ProjectFile::read(&invocation.flags.project_dir)?;
        let target = Target::open(&invocation, Some(&file))?;
        let version = target.warehouse.adapter().version().unwrap_or("unknown").to_owned();
        Event::AdapterRegistered { name: target.profile.adapter_type.clone(), version }.emit();
        if matches!(invocation.command, Command::Parse | Command::List { .. } | Command::Compile { .. }) {
            return Self::load_for(invocation, &file, target);
        }
        target.warehouse.clone().warm_up_during(|| Self::load_for(invocation, &file, target))
    }

    pub fn load_for(invocation: Invocation, file: &ProjectFile, target: Target) -> Result<Self> {
        let flags = &invocation.flags;
        let project = target.project(file)?;
        let target_path = flags.target_path.clone().unwrap_or_else(|| project.paths.target.clone().into());
        let target_dir = project.root.join(&target_path);
        let mut loaded = target.parse(&project, flags.version_check, invocation.parse_cache(&target, &target_dir))?;
        let secrets = ParsedSecrets::find(&target.profile, &target.warehouse, &flags.vars, &loaded.manifest);
        // A saved parse has no placeholders for secrets.
        let mut basis = loaded.basis.take().filter(|_| secrets.is_empty());
        basis.take_if(|_| invocation.command != Command::Parse).inspect(|basis| basis.save(&loaded.manifest));
        let inline = match &invocation.command {
            Command::Compile { inline: Some(sql), .. }
            | Command::Show { inline: Some(sql), .. }
            | Command::RunOperation { sql: Some(sql), .. } => {
                let node = loaded.add_inline(sql).map_err(|error| error.about("inline query"))?;
                Some(node.unique_id.clone())
            }
            _ => None,
        };
        let (mut manifest, globals) = (loaded.manifest, loaded.globals);
        if manifest.nodes.outlines().any(|node| node.is_python_model) {
            target.warehouse.expect_python();
        }

        let reads_state = !matches!(invocation.command, Command::Parse | Command::Debug { .. });
        let state = flags.state.as_ref().filter(|_| reads_state);
        let state = state.map(|folder| SavedState::read(project.root.join(folder))).transpose()?;
        if state.as_ref().is_some_and(|state| state.folder == target_dir) {
            let message = format!(
                "The state and target directories are the same: '{}'. This run replaces the state that it compares with",
                target_path.display()
            );
            Event::Warning { kind: Warning::WarnStateTargetEqual, message }.emit();
        }
        if invocation.defers() {
            invocation.defer(&mut manifest, &project.root, state.as_ref())?;
        }
        Ok(Self {
            graph: Graph::new(&manifest)?,
            threads: if flags.single_threaded { 1 } else { target.warehouse.threads() },
            style: Style { coloured: flags.use_colors },
            manifest: Arc::new(manifest),
            target_name: target.profile.target_name,
            warehouse: target.warehouse,
            invocation,
            project,
            packages: loaded.packages,
            globals,
            target_path,
            target_dir,
            inline,
            secrets,
            basis,
            state,
        })
    }

    pub(crate) fn syntax(&self) -> &rabbet_sql::Syntax {
        &self.warehouse.descriptor().syntax
    }

    pub fn flags(&self) -> &Flags {
        &self.invocation.flags
    }

    pub fn summary(&self) -> Summary<'_> {
        let is_metadata_free = self.warehouse.survey_rules().is_some_and(|rules| rules.metadata_is_free);
        Summary { manifest: &self.manifest, is_metadata_free }
    }

    pub fn resource(&self, node: NodeIndex) -> Option<Resource<'_>> {
        self.manifest.resource(self.graph.id(node))
    }

    pub fn resources<'a>(&'a self, nodes: &[NodeIndex]) -> impl Iterator<Item = Resource<'a>> {
        nodes.iter().filter_map(|node| self.resource(*node))
    }

    /// Whether running the node leaves a table or a view.
    pub fn has_relation(&self, node: &Node) -> bool {
        match node.resource_type() {
            ResourceType::Test => node.config.store_failures.unwrap_or(self.flags().store_failures),
            _ => node.is_refable() && !node.is_ephemeral(),
        }
    }

    /// What `call`, such as `ref('orders')`, names when it is written in that package.
    pub fn referenced_by(&self, call: &str, package: &str) -> Result<Resource<'_>> {
        let recorded = self.globals.references_in(package, call)?;
        match (recorded.refs.first(), recorded.sources.first()) {
            (Some(found), _) => self.manifest.resolve_ref(&found.to_ref_args(), package).map(Resource::Node),
            (_, Some(found)) => {
                self.manifest.resolve_source(&found.source, &found.table, package).map(Resource::Source)
            }
            _ => Err(Diagnostic::compilation(format!("`{call}` is neither a `ref(…)` nor a `source(…)`"))),
        }
    }
}
