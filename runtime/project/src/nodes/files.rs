//! Makes nodes of SQL, Python and CSV files, and of the hooks in `dbt_project.yml`.

use rabbet_files::{Text, python_strip, sha256_hex};
use rabbet_jinja::{BlockKind, cut_blocks};
use rabbet_manifest::{Checksum, Language, Node, NodeKind};
use rabbet_report::Result;

use super::{Draft, Identity, Traces, header, python};
use crate::Project;
use crate::discover::{File, Role, fqn};
use crate::parser::Parser;

/// The nodes of one file, rendered and configured.
pub fn drafts_in<'a>(parser: &Parser, file: &'a File) -> Vec<Draft<'a>> {
    traced(|| read_drafts(parser, file))
}

/// A package's `on-run-start` and `on-run-end` hooks.
pub fn hook_drafts<'a>(parser: &Parser, package: &'a Project) -> Vec<Draft<'a>> {
    traced(|| read_hooks(parser, package))
}

fn traced<'a>(read: impl FnOnce() -> Vec<Draft<'a>>) -> Vec<Draft<'a>> {
    let mut traces = Traces::default();
    let mut drafts = traces.watch(read);
    drafts.iter_mut().for_each(|draft| draft.traces = traces);
    drafts
}

fn read_drafts<'a>(parser: &Parser, file: &'a File) -> Vec<Draft<'a>> {
    let (kind, path) = match file.role {
        Role::Model => (NodeKind::Model(Box::default()), file.relative().to_owned()),
        Role::Analysis if parser.root.flags.require_corrected_analysis_fqns => {
            (NodeKind::Analysis, file.relative().to_owned())
        }
        Role::Analysis => (NodeKind::Analysis, format!("analysis/{}", file.relative())),
        Role::SingularTest => (NodeKind::SingularTest, file.relative().to_owned()),
        Role::Function => (NodeKind::Function(Box::default()), file.relative().to_owned()),
        Role::Seed => {
            (NodeKind::Seed { root_path: file.package.root.display().to_string() }, file.relative().to_owned())
        }
        Role::Snapshots => return parser.problems.keep(snapshots_in(parser, file)).unwrap_or_default(),
        _ => return Vec::new(),
    };
    let (package, name) = (file.package, file.stem());
    let identity =
        Identity { package, name, fqn: fqn(package, &path, &[name]), path, original_file_path: &file.original };
    let mut draft = Draft::new(parser, kind, identity);
    if file.role == Role::Seed {
        set_seed_checksum(parser, file, draft.node_mut());
    } else {
        let outcome = file.read().and_then(|text| read_code(parser, file, &text, &mut draft));
        draft.report(parser, outcome);
    }
    let outcome = draft.configure(parser);
    draft.report(parser, outcome);
    vec![draft]
}

pub fn set_code(node: &mut Node, text: &Text) {
    let code = text.as_str();
    node.checksum = Checksum::sha256(text.checksum());
    node.raw_code = python_strip(code).to_owned();
    node.saved_code = (text.as_saved() != code).then(|| python_strip(text.as_saved()).to_owned());
    node.lines_before_code = code[..code.len() - code.trim_start().len()].matches('\n').count();
}

fn read_code(parser: &Parser, file: &File, text: &Text, draft: &mut Draft) -> Result<()> {
    let (node, code) = (draft.node_mut(), text.as_str());
    set_code(node, text);
    if file.has_extension("js") {
        node.language = Language::Javascript;
    } else if file.has_extension("py") {
        node.language = Language::Python;
    }
    if node.is_python_model() {
        return python::read_model(parser, code, draft);
    }
    if let NodeKind::Model(model) = &mut node.kind {
        draft.header = header::read(code, &file.shown(), model, parser.problems);
    }
    draft.render(parser)
}

/// A large seed is known by its path alone, as in dbt. One that cannot be read fails alone, when it is loaded.
fn set_seed_checksum(parser: &Parser, file: &File, seed: &mut Node) {
    let limit = parser.globals.run().most_hashed_seed_bytes.unwrap_or(u64::MAX);
    let Ok(bytes) = rabbet_files::read_bytes(&file.package.root.join(&file.original), limit) else {
        seed.checksum = Checksum::path(&file.original);
        return;
    };
    // Its `encoding` is not known yet.
    let Ok(text) = Text::from_bytes(&bytes) else {
        seed.checksum = Checksum::sha256(sha256_hex(&bytes));
        return;
    };
    let checksum = |text: &str| Checksum::sha256(sha256_hex(python_strip(text).as_bytes()));
    seed.checksum = checksum(&text.as_saved().replace("\r\n", "\n").replace('\r', "\n"));
    if text.as_saved().contains('\r') {
        seed.earlier_form.get_or_insert_default().checksum = Some(checksum(text.as_saved()));
    }
}

fn snapshots_in<'a>(parser: &Parser, file: &'a File) -> Result<Vec<Draft<'a>>> {
    let text = file.read()?;
    let blocks = cut_blocks(&file.shown(), text.as_str(), &[BlockKind::Snapshot])?;
    let to_draft = |block: rabbet_jinja::Block| {
        let (package, path) = (file.package, file.relative());
        let fqn = fqn(package, path, &[file.stem(), &block.name]);
        let identity =
            Identity { package, name: &block.name, path: path.to_owned(), original_file_path: &file.original, fqn };
        let mut draft = Draft::new(parser, NodeKind::Snapshot, identity);
        let node = draft.node_mut();
        node.checksum = Checksum::sha256(text.checksum());
        node.raw_code = block.body().to_owned();
        node.saved_code = text.as_saved().contains("\r\n").then(|| block.body().replace('\n', "\r\n"));
        node.lines_before_code = block.body_line.saturating_sub(1);
        draft.rendered_and_configured(parser)
    };
    Ok(blocks.into_iter().map(to_draft).collect())
}

fn read_hooks<'a>(parser: &Parser, package: &'a Project) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for (moment, hooks) in [("on-run-start", &package.on_run_start), ("on-run-end", &package.on_run_end)] {
        for (index, sql) in hooks.iter().enumerate() {
            let name = &format!("{}-{moment}-{index}", package.name);
            let path = format!("hooks/{name}.sql");
            let fqn = fqn(package, &path, &[name]);
            let identity = Identity { package, name, path, original_file_path: "./dbt_project.yml", fqn };
            let mut draft = Draft::new(parser, NodeKind::Operation { index: Some(index) }, identity);
            let node = draft.node_mut();
            node.checksum = Checksum::sha256(package.checksum.clone());
            node.raw_code = sql.clone();
            node.tags = vec![moment.to_owned()];
            let start = package.locate(crate::settings::PROJECT_FILE, 1, sql.lines().next().unwrap_or_default());
            node.lines_before_code = start.line.map_or(0, |line| line - 1);
            drafts.push(draft.rendered_and_configured(parser));
        }
    }
    drafts
}
