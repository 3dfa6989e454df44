//! `docs generate`: compiles the project, copies its assets and writes the catalog, the lineage and the page.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path};
use std::sync::Arc;
use std::{fs, io};

use rabbet_context::Table;
use rabbet_graph::{NodeIndex, Order};
use rabbet_jinja::{Args, Value};
use rabbet_manifest::{Compiled, Resource, ResourceType};
use rabbet_report::{Diagnostic, Event, Location, Result};

use super::Task;
use super::preview::COMPILED_TYPES;
use crate::Outcome;
use crate::artifacts::Catalog;
use crate::run::{Job, Run, Worker};

/// By `unique_id`, each node's compiled form or why it has none.
pub type CompiledCode<'a> = HashMap<&'a str, std::result::Result<Arc<Compiled>, String>>;

#[derive(Default)]
pub(super) struct CompiledNodes<'a> {
    pub code: CompiledCode<'a>,
    errors: Vec<Diagnostic>,
}

impl<'a> Task<'a> {
    pub(super) fn generate_docs(self, compile: bool, empty_catalog: bool, static_page: bool) -> Result<Outcome> {
        let workspace = self.workspace;
        let selected = self.select(&[&COMPILED_TYPES[..], &[ResourceType::Source]].concat(), true)?;
        let compiled = if compile { self.compile_each(&selected, true)? } else { CompiledNodes::default() };
        self.copy_assets()?;

        let listed = if empty_catalog { &[] } else { &selected[..] };
        Event::CatalogStarted.emit();
        let catalog = self.catalog_of(listed);
        let path = workspace.write_catalog(&catalog, &self.with_relations(listed))?.display().to_string();
        let errors = catalog.errors().to_vec();
        errors.iter().for_each(|error| Event::CatalogFailed { message: error.clone() }.emit());
        Event::CatalogWritten { path }.emit();
        let page = workspace.write_docs_page(&catalog, &compiled.code, static_page)?;
        rabbet_report::info(format!("Docs page written to {}", page.display()));
        Diagnostic::all(compiled.errors).map(|()| Outcome::Documented { errors })
    }

    /// A node that does not compile stops no other.
    pub(super) fn compile_each(self, nodes: &[NodeIndex], writes_artifacts: bool) -> Result<CompiledNodes<'a>> {
        let workspace = self.workspace;
        let nodes = nodes.iter().copied().filter(|node| workspace.graph.resource_type(*node) != ResourceType::Source);
        let finished = match writes_artifacts {
            true => self.run(Job::Document, nodes.collect(), Order::Dependencies)?,
            false => {
                Run::new(workspace, Job::Document, nodes.collect(), None, self.cancel).perform(Order::Dependencies)
            }
        };
        finished.error.map_or(Ok(()), Err)?;
        let mut compiled = CompiledNodes::default();
        for result in &finished.results {
            let code = result.outcome.error.as_ref().map(|error| Err(error.to_string()));
            let code = code.or_else(|| result.progress.compiled.clone().map(Ok));
            compiled.code.extend(code.map(|code| (result.resource.unique_id(), code)));
            // An ephemeral model's error is also that of each node that reads it.
            let is_new = |error: &&Diagnostic| !compiled.errors.iter().any(|known| known.subject == error.subject);
            compiled.errors.extend(result.outcome.error.as_ref().filter(is_new).cloned());
        }
        if writes_artifacts && compiled.errors.is_empty() {
            self.record_reading(finished.results, finished.seconds)?;
        }
        Ok(compiled)
    }

    fn with_relations(self, nodes: &[NodeIndex]) -> Vec<Resource<'a>> {
        let resources = self.workspace.resources(nodes);
        resources.filter(|it| it.as_node().is_none_or(|node| self.workspace.has_relation(node))).collect()
    }

    /// Asks each database once; one that fails leaves an error in the catalog.
    pub(super) fn catalog_of(self, nodes: &[NodeIndex]) -> Catalog {
        let places = self.with_relations(nodes).into_iter().filter_map(|resource| match resource {
            Resource::Node(node) => Some((node.database.as_deref(), node.schema.as_str())),
            Resource::Source(source) => Some((source.database.as_deref(), source.schema.as_str())),
            _ => None,
        });
        let places: Vec<_> = places.collect::<BTreeSet<_>>().into_iter().collect();
        let run = Run::new(self.workspace, Job::Compile, Vec::new(), None, self.cancel);
        let (worker, mut catalog) = (Worker::new(&run), Catalog::default());
        for in_database in places.chunk_by(|a, b| a.0 == b.0) {
            let added = worker.connected_as("generate_catalog", None, || {
                let database = Value::from(self.workspace.globals.relation(in_database[0].0, None, None));
                let information_schema = database.call_method("information_schema", Args::default())?;
                let schemas = Value::list(in_database.iter().map(|(_, schema)| *schema));
                let table =
                    worker.macro_context(None).call_macro("get_catalog", Args::of([information_schema, schemas]))?;
                let table = Table::of(&table)?;
                table.to_json().as_array().into_iter().flatten().try_for_each(|row| catalog.add_row(row))
            });
            if let Err(error) = added {
                catalog.add_error(&error);
            }
        }
        catalog
    }

    fn copy_assets(self) -> Result<()> {
        let workspace = self.workspace;
        for folder in &workspace.project.paths.assets {
            let (from, to) = (workspace.project.root.join(folder), workspace.target_dir.join(folder));
            let stays_inside =
                Path::new(folder).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
            if !stays_inside || to.starts_with(&from) || from.starts_with(&to) {
                let warning = format!("The asset path `{folder}` is not copied: it is not a folder inside the project");
                rabbet_report::warn(warning);
                continue;
            }
            let replace = || {
                if to.exists() {
                    fs::remove_dir_all(&to)?;
                }
                if from.is_dir() { copy_folder(&from, &to) } else { Ok(()) }
            };
            replace().map_err(|error| {
                Diagnostic::runtime(format!("the assets cannot be copied: {error}")).at(Location::file(folder))
            })?;
        }
        Ok(())
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { fs::copy(from, to).map(drop) }
    })
}
