//! Renders any text as if it were the code of a file's node. A linter renders a marked copy of the file.

use std::collections::HashMap;
use std::path::PathBuf;

use rabbet_context::NodeOptions;
use rabbet_manifest::{Disabled, Resource};
use rabbet_report::{Heading, Location, Result, mask_secrets};
use serde::{Deserialize, Serialize};

use crate::run::{Job, Run, Worker};
use crate::workspace::Workspace;
use crate::{CancelHandle, Invocation};

#[derive(Deserialize)]
pub struct RenderRequest {
    file: PathBuf,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RenderAnswer {
    Sql(String),
    /// What the file is instead.
    NoNode(&'static str),
    TemplateError(String),
    /// A query of the template's has failed.
    WarehouseError(String),
}

/// Parses the project once, and then answers each request as it comes.
pub fn render_each(
    invocation: Invocation,
    requests: impl Iterator<Item = Result<RenderRequest>> + Send,
    answer: impl Fn(RenderAnswer) + Send,
) -> Result<()> {
    crate::threads::on_main_thread(move || {
        invocation.flags.register_secrets();
        let (workspace, cancel) = (Workspace::load(invocation)?, CancelHandle::default());
        let (run, manifest) = (Run::new(&workspace, Job::Compile, Vec::new(), None, &cancel), &workspace.manifest);
        let path = |package: &str, file: &str| {
            (package == workspace.project.name).then(|| workspace.project.root.join(file).canonicalize().ok()).flatten()
        };
        let macros =
            manifest.macros.values().map(|it| (path(&it.package_name, &it.original_file_path), Err("a macro")));
        let disabled = manifest
            .disabled
            .values()
            .flatten()
            .map(Disabled::resource)
            .map(|it| (path(it.package_name(), it.original_file_path()), Err("disabled")));
        let nodes = manifest.nodes.values().map(|it| (path(&it.package_name, &it.original_file_path), Ok(it)));
        let files: HashMap<_, _> =
            macros.chain(disabled).chain(nodes).filter_map(|(path, it)| Some((path?, it))).collect();

        let worker = Worker::new(&run);
        for request in requests {
            let RenderRequest { file, text } = request?;
            let found = file.canonicalize().ok().and_then(|file| files.get(&file).copied());
            let node = match found.unwrap_or(Err("not in the project")) {
                Ok(node) => node,
                Err(reason) => {
                    answer(RenderAnswer::NoNode(reason));
                    continue;
                }
            };
            // Without the comment, Jinja would drop a last line break.
            let (text, at) = (text + "{##}", Location::line(&node.original_file_path, 1));
            let render = || worker.context(node.clone(), NodeOptions::default()).render(&text, &at);
            let outcome = worker.working_on(Resource::Node(node), render);
            answer(match outcome.map_err(|error| workspace.without_own_frames(error)) {
                Ok(sql) => RenderAnswer::Sql(mask_secrets(&sql).into_owned()),
                Err(error) if error.heading == Heading::Database => RenderAnswer::WarehouseError(error.to_string()),
                Err(error) => RenderAnswer::TemplateError(error.to_string()),
            });
        }
        workspace.warehouse.close()
    })
}
