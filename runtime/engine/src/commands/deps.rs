//! `deps`: installs the project's pinned adapters and its packages. It needs no profile.

use rabbet_context::YamlRenderer;
use rabbet_packages::Request;
use rabbet_project::ProjectFile;
use rabbet_report::Result;

use crate::{Deps, Invocation, Outcome};

pub fn deps(invocation: &Invocation, options: &Deps) -> Result<Outcome> {
    let run = invocation.run_info();
    let project = ProjectFile::read(&invocation.flags.project_dir)?.render(&run, None)?;
    let renderer = YamlRenderer::for_secrets(&run);
    if !options.lock {
        for adapter in rabbet_authoring::install_pinned(&project.root)? {
            rabbet_report::info(format!("Installed the adapter {}", adapter.title()));
        }
    }
    rabbet_packages::deps(&Request {
        project_dir: &project.root,
        install_dir: &project.root.join(&project.paths.packages_install),
        lock: options.lock,
        version_check: invocation.flags.version_check,
        upgrade: options.upgrade,
        add_package: options.add_package.as_deref(),
        source: options.source.as_deref(),
        render: &|text| renderer.render_text(text),
    })?;
    Ok(Outcome::Done)
}
