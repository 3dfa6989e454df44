//! What every stage of parsing shares.

use std::collections::HashMap;
use std::sync::Arc;

use rabbet_context::{DocBlock, Docs, Globals, Recorded, YamlRenderer};
use rabbet_manifest::{Columns, Doc, RefArgs};
use rabbet_report::{Diagnostic, Result};

use crate::Project;
use crate::library::MacroCalls;
use crate::problems::Problems;

pub struct Parser<'a> {
    /// The root project first.
    pub packages: &'a [Project],
    pub root: &'a Project,
    pub globals: &'a Arc<Globals>,
    pub problems: &'a Problems,
    pub macro_calls: MacroCalls,
    /// Seconds since 1970.
    pub now: f64,
    docs: Arc<Docs>,
    renderers: HashMap<&'a str, YamlRenderer>,
}

pub fn seconds_now() -> f64 {
    jiff::Timestamp::now().as_duration().as_secs_f64()
}

impl<'a> Parser<'a> {
    /// `packages` starts with the root project.
    pub fn new<'d>(
        packages: &'a [Project],
        globals: &'a Arc<Globals>,
        docs: impl Iterator<Item = &'d Doc>,
        macro_calls: MacroCalls,
        problems: &'a Problems,
    ) -> Self {
        let docs = Docs::new(docs.map(|doc| DocBlock {
            unique_id: doc.unique_id.clone(),
            package: doc.package_name.clone(),
            name: doc.name.clone(),
            contents: doc.block_contents.clone(),
        }));
        let renderer = |package: &'a Project| (&*package.name, YamlRenderer::for_properties(globals, &package.name));
        let renderers = packages.iter().map(renderer).collect();
        Self {
            packages,
            root: &packages[0],
            globals,
            problems,
            macro_calls,
            now: seconds_now(),
            docs: Arc::new(docs),
            renderers,
        }
    }

    pub fn package(&self, name: &str) -> &'a Project {
        self.packages.iter().find(|package| package.name == name).unwrap_or(self.root)
    }

    /// Renders the values in a package's property files.
    pub fn renderer(&self, package: &Project) -> &YamlRenderer {
        &self.renderers[package.name.as_str()]
    }

    /// Renders a description in place, and gives the docs blocks that it used.
    pub fn describe(&self, package: &Project, description: &mut String) -> Result<Vec<String>> {
        if !rabbet_jinja::has_jinja(description) {
            return Ok(Vec::new());
        }
        let rendered = self.renderer(package).render_description(description, &self.docs).map_err(|mut error| {
            error.at = None;
            error
        })?;
        *description = rendered.text;
        Ok(rendered.doc_blocks)
    }

    pub fn describe_columns(&self, package: &Project, columns: &mut Columns) -> Result<()> {
        for column in &mut columns.0 {
            column.doc_blocks = self.describe(package, &mut column.description)?;
        }
        Ok(())
    }

    /// Reads the `ref(...)`, `source(...)` or `metric(...)` that a YAML value spells out.
    pub fn references_in(&self, package: &Project, expression: &str) -> Result<References> {
        let recorded = self.globals.references_in(&package.name, expression).map_err(|error| {
            Diagnostic::parsing(format!("`{expression}` is not a valid `ref()` or `source()`: {}", error.message))
        })?;
        Ok(References::from(&recorded))
    }
}

/// What a template asked for, in the manifest's form.
#[derive(Default)]
pub struct References {
    pub refs: Vec<RefArgs>,
    pub sources: Vec<Vec<String>>,
    pub metrics: Vec<Vec<String>>,
    pub functions: Vec<Vec<String>>,
}

impl From<&Recorded> for References {
    fn from(recorded: &Recorded) -> Self {
        let named = |call: &rabbet_context::NamedCall| call.package.iter().chain([&call.name]).cloned().collect();
        Self {
            refs: recorded.refs.iter().map(rabbet_context::RefCall::to_ref_args).collect(),
            sources: recorded.sources.iter().map(|call| vec![call.source.clone(), call.table.clone()]).collect(),
            metrics: recorded.metrics.iter().map(named).collect(),
            functions: recorded.functions.iter().map(named).collect(),
        }
    }
}

/// How many files or nodes a thread takes at a time. They differ so much in cost that a large batch leaves cores idle.
pub const MAX_BATCH: usize = 32;

pub fn push_new(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|known| known == item) {
        list.push(item.to_owned());
    }
}

pub fn sorted_set(items: impl IntoIterator<Item = String>) -> Vec<String> {
    items.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
