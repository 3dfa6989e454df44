//! Installs and upgrades adapters, and pins them in a project.

use std::path::Path;

use rabbet_plugin::{Adapter, Pin, Pins, Registry};
use rabbet_report::{Diagnostic, Result};

use crate::Source;
use crate::source::Fetched;

/// With `pin_in`, that project takes this file and no other from now on.
pub fn install(registry: &Registry, source: &Source, sha256: Option<&str>, pin_in: Option<&Path>) -> Result<Adapter> {
    let Fetched { wasm, shown } = source.fetch(sha256)?;
    let adapter = crate::examine(registry, wasm, &shown)?;
    registry.install(&adapter)?;
    pin_in.map_or(Ok(()), |project_dir| pin(&adapter, source, project_dir)).map(|()| adapter)
}

/// Reads an adapter's descriptor and macros. None of its code is compiled or run, so it needs no checksum.
pub fn preview(registry: &Registry, source: &Source) -> Result<Adapter> {
    let Fetched { wasm, shown } = source.fetch_unchecked()?;
    registry.parse(wasm, &shown)
}

/// Where a pinned adapter's next build is. With neither `url` nor `tag`, it is where the pin's own was.
pub struct Upgrade<'a> {
    pub name: &'a str,
    pub url: Option<&'a str>,
    pub tag: Option<&'a str>,
    pub sha256: Option<&'a str>,
}

/// Moves the project's pin. Other projects keep their builds.
pub fn upgrade(
    registry: &Registry,
    Upgrade { name, url, tag, sha256 }: Upgrade,
    project_dir: &Path,
) -> Result<Adapter> {
    let held = registry.pins.adapters.get(name).ok_or_else(|| {
        Diagnostic::runtime(format!("the project pins no adapter `{name}`"))
            .hint("`rabbet adapter install` replaces an adapter that is not pinned")
    })?;
    let source = match (url, &held.source, &held.tag) {
        (Some(url), ..) => Source::new(url, Path::new("")),
        (None, Some(repository), Some(_)) => Source::git(repository, tag, project_dir)?,
        _ if tag.is_some() => return Err(Diagnostic::runtime(format!("`{name}` is not pinned to a git repository"))),
        _ => Source::of_pin(name, held, project_dir)?,
    };
    let adapter = examine_as(name, registry, &source.fetch(sha256)?)?;
    registry.install_for_pin(&adapter)?;
    pin(&adapter, &source, project_dir).map(|()| adapter)
}

fn pin(adapter: &Adapter, source: &Source, project_dir: &Path) -> Result<()> {
    let (mut pins, (source, tag)) = (Pins::read(project_dir)?, source.recorded(project_dir));
    let pin = Pin { version: adapter.version().map(str::to_owned), sha256: adapter.checksum(), source, tag };
    pins.adapters.insert(adapter.descriptor().name.clone(), pin);
    pins.write(project_dir)
}

/// Installs what the project pins and this machine lacks, and gives those. One wrong checksum stops them all.
pub fn install_pinned(project_dir: &Path) -> Result<Vec<Adapter>> {
    let registry = Registry::for_project(project_dir)?;
    let mut waiting = Vec::new();
    for (name, pin) in registry.pins.adapters.iter().filter(|(name, _)| !Registry::is_reserved(name)) {
        if registry.build_of(name, &pin.sha256)?.is_none() {
            waiting.push((name, Source::of_pin(name, pin, project_dir)?.fetch(Some(&pin.sha256))?));
        }
    }
    // A parent must be there before its child, so each round takes those that it can.
    let mut installed = Vec::new();
    while let Some((first, fetched)) = waiting.first() {
        let mut examined = waiting.iter().map(|(name, fetched)| examine_as(name, &registry, fetched));
        let adapter = examined.find_map(Result::ok).map_or_else(|| examine_as(first, &registry, fetched), Ok)?;
        registry.install_for_pin(&adapter)?;
        waiting.retain(|(name, _)| **name != adapter.descriptor().name);
        installed.push(adapter);
    }
    Ok(installed)
}

fn examine_as(name: &str, registry: &Registry, Fetched { wasm, shown }: &Fetched) -> Result<Adapter> {
    let adapter = crate::examine(registry, wasm.clone(), shown)?;
    match &adapter.descriptor().name {
        found if found == name => Ok(adapter),
        found => Err(Diagnostic::runtime(format!("{} is the adapter `{found}`, not `{name}`", shown.display()))),
    }
}
