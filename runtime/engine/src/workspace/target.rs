//! The profile's target, and the warehouse that it names.

use std::sync::Arc;

use rabbet_context::RunInfo;
use rabbet_plugin::Registry;
use rabbet_project::{BuiltInMacroFile, CacheRequest, LoadRequest, Loaded, Profile, Profiles, Project, ProjectFile};
use rabbet_report::{Diagnostic, Location, Result};
use rabbet_warehouse::Warehouse;

use crate::Invocation;

pub struct Target {
    pub profile: Profile,
    pub warehouse: Arc<Warehouse>,
    run: Arc<RunInfo>,
}

pub(super) fn output(profile: &Profile, threads: Option<usize>) -> rabbet_warehouse::Profile<'_> {
    let Profile { name, target_name, adapter_type, fields, .. } = profile;
    rabbet_warehouse::Profile { name, target_name, adapter_type, fields, threads }
}

pub(super) fn place_of(profiles: &Profiles) -> Location {
    Location::file(profiles.path().display().to_string())
}

impl Target {
    /// Makes no connection. With `--profile`, it needs no project.
    pub fn open(invocation: &Invocation, project: Option<&ProjectFile>) -> Result<Self> {
        let (flags, run) = (&invocation.flags, invocation.run_info());
        let profiles = Profiles::read(&flags.profiles_dir)?;
        let name = match (&flags.profile, project) {
            (None, Some(project)) => project.setting("profile", &run)?,
            (given, _) => given.clone(),
        };
        let name = name.ok_or_else(|| {
            Diagnostic::runtime("no profile is named").hint("set `profile:` in dbt_project.yml, or pass --profile")
        })?;
        let profile = profiles.select(&name, flags.target.as_deref(), &run)?;
        let registry = Registry::for_project(&flags.project_dir)?;
        let warehouse = Warehouse::new(&registry, output(&profile, flags.threads))
            .map_err(|error| error.at(place_of(&profiles)))?;
        warehouse.label_jobs(&invocation.id);
        Ok(Self { profile, warehouse, run })
    }

    pub fn project(&self, file: &ProjectFile) -> Result<Project> {
        file.render(&self.run, Some(&self.warehouse.target_facts().values))
    }

    pub fn parse(&self, project: &Project, version_check: bool, cache: Option<CacheRequest>) -> Result<Loaded> {
        let files = self.warehouse.macro_files().into_iter();
        rabbet_project::load(LoadRequest {
            project,
            run: self.run.clone(),
            target: self.warehouse.target_facts(),
            built_in_macros: files
                .map(|it| BuiltInMacroFile { package: it.package, path: it.path, text: it.text })
                .collect(),
            version_check,
            cache,
        })
    }
}
