//! `docs generate`: compiles the project, copies its assets and writes the catalog and the page.

use std::collections::BTreeSet;
use std::path::{Component, Path};
use std::{fs, io};

use rabbet_context::Table;
use rabbet_jinja::{Args, Value};
use rabbet_manifest::{Resource, ResourceType};
use rabbet_report::{Diagnostic, Event, Location, Result};

use super::Task;
use super::preview::COMPILED_TYPES;
use crate::Outcome;
use crate::artifacts::Catalog;
use crate::run::{Job, Run, Worker};

impl Task<'_> {
    pub(super) fn generate_docs(self, compile: bool, empty_catalog: bool, static_page: bool) -> Result<Outcome> {
        let workspace = self.workspace;
        let selected = self.select(&[&COMPILED_TYPES[..], &[ResourceType::Source]].concat(), true)?;
        let mut compiled = Vec::new();
        if compile {
            let nodes =
                selected.iter().copied().filter(|node| workspace.graph.resource_type(*node) != ResourceType::Source);
            compiled = self.read_nodes(Job::Compile, nodes.collect())?;
        }
        self.copy_assets()?;

        let resources = workspace.resources(if empty_catalog { &[] } else { &selected });
        let resources: Vec<_> =
            resources.filter(|it| it.as_node().is_none_or(|node| workspace.has_relation(node))).collect();
        let catalog = self.catalog(&resources);
        let path = workspace.write_catalog(&catalog, &resources)?.display().to_string();
        let errors = catalog.errors().to_vec();
        errors.iter().for_each(|error| Event::CatalogFailed { message: error.clone() }.emit());
        Event::CatalogWritten { path }.emit();
        let page = workspace.write_docs_page(&catalog, &compiled, static_page)?;
        rabbet_report::info(format!("Docs page written to {}", page.display()));
        Ok(Outcome::Documented { errors })
    }

    /// Asks each database once; one that fails leaves an error in the catalog.
    fn catalog(self, resources: &[Resource]) -> Catalog {
        let places = resources.iter().filter_map(|resource| match resource {
            Resource::Node(node) => Some((node.database.as_deref(), node.schema.as_str())),
            Resource::Source(source) => Some((source.database.as_deref(), source.schema.as_str())),
            _ => None,
        });
        let places: Vec<_> = places.collect::<BTreeSet<_>>().into_iter().collect();
        let run = Run::new(self.workspace, Job::Compile, Vec::new(), None, self.cancel);
        let (worker, mut catalog) = (Worker::new(&run), Catalog::default());
        Event::CatalogStarted.emit();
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
