//! Renders a node's SQL and puts the ephemeral models that it uses at its head.

mod blame;
mod output;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

pub use output::{Folder, as_in_artifacts};
use rabbet_context::{CTE_PREFIX, Context, NodeOptions};
use rabbet_manifest::{Compiled, InjectedCte, Language, Manifest, Node, NodeKind};
use rabbet_report::{Diagnostic, Location, Result, SourceMap};
use rabbet_sql::{Syntax, inject_ctes};

use crate::Command;
use crate::run::{Job, Worker};

/// Each ephemeral model is compiled once, by whichever thread first needs it.
///
/// Only its own SQL is kept. With its ancestors' CTEs, a chain would take the square of its length.
pub struct Ephemerals<'a>(HashMap<&'a str, OnceLock<Result<Ephemeral>>>);

struct Ephemeral {
    /// With no CTE injected.
    own: Arc<Compiled>,
    cte: InjectedCte,
    parents: Vec<String>,
}

impl<'a> Ephemerals<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let nodes = manifest.nodes.outlines().filter(|node| node.is_ephemeral);
        Self(nodes.map(|node| (node.unique_id, OnceLock::new())).collect())
    }

    fn done(&self, id: &str) -> Option<&Ephemeral> {
        self.0.get(id)?.get()?.as_ref().ok()
    }

    /// With its ancestors' CTEs, if it has been compiled.
    pub fn whole(&self, id: &str, syntax: &Syntax) -> Option<Compiled> {
        self.done(id).map(|ephemeral| with_ctes(Compiled::clone(&ephemeral.own), self.ctes(&ephemeral.parents), syntax))
    }

    /// The CTEs of these compiled models and of their ancestors, once each and parents first.
    fn ctes(&self, ids: &[String]) -> Vec<InjectedCte> {
        let (mut ctes, mut seen) = (Vec::new(), HashSet::new());
        let mut path = vec![(None, ids.iter())];
        while let Some((cte, parents)) = path.last_mut() {
            match parents.find(|id| seen.insert(*id)) {
                Some(id) => path.extend(self.done(id).map(|parent| (Some(&parent.cte), parent.parents.iter()))),
                None => {
                    ctes.extend(cte.cloned());
                    path.pop();
                }
            }
        }
        ctes
    }
}

fn with_ctes(own: Compiled, extra_ctes: Vec<InjectedCte>, syntax: &Syntax) -> Compiled {
    let inject = |sql: String| inject_ctes(&sql, extra_ctes.iter().map(|cte| cte.sql.as_str()), syntax);
    Compiled { compiled_code: own.compiled_code.map(inject), extra_ctes, ..own }
}

/// A node's SQL before any CTE is added.
pub struct Rendered {
    pub sql: String,
    /// The `unique_id`s that it reads as CTEs.
    pub ctes: Vec<String>,
    macros: Vec<String>,
    source_map: SourceMap,
}

impl Rendered {
    pub fn of(node: &Node, context: &Context, file: &str) -> Result<Self> {
        let at = Location::line(file, node.lines_before_code + 1);
        if let Some(test) = node.as_generic_test() {
            context.render_test_arguments(&test.test_metadata.kwargs, &Location::file(file))?;
        }
        let (sql, source_map) = match node.language {
            Language::Python if node.is_python_model() => {
                let postfix = context.render("{{ py_script_postfix(model) }}", &Location::file(file))?;
                (format!("{}\n\n{postfix}", node.raw_code), SourceMap::default())
            }
            _ => context.render_mapped(&node.raw_code, &at)?,
        };
        let recorded = context.take_recorded();
        if let Some(parent) = recorded.ctes.first().filter(|_| node.language != Language::Sql) {
            return Err(Diagnostic::compilation(format!("`{parent}` is ephemeral, so only SQL can read it"))
                .hint("make it a view or a table"));
        }
        Ok(Self { sql, ctes: recorded.ctes, macros: recorded.macros, source_map })
    }

    pub fn with_ctes(self, extra_ctes: Vec<InjectedCte>, syntax: &Syntax) -> Compiled {
        let own = Compiled {
            compiled_code: Some(self.sql),
            macros: self.macros,
            source_map: self.source_map,
            ..Compiled::default()
        };
        with_ctes(own, extra_ctes, syntax)
    }
}

pub fn as_cte(id: &str, name: &str, sql: &str) -> InjectedCte {
    InjectedCte { id: id.to_owned(), sql: format!(" {CTE_PREFIX}{name} as (\n{sql}\n)") }
}

impl Worker<'_, '_> {
    /// Compiles a node, and writes it under `target/compiled`.
    pub fn compile(&self, node: &Arc<Node>) -> Result<Arc<Compiled>> {
        if node.is_ephemeral() {
            let own = self.ephemeral(&node.unique_id)?.own.clone();
            let syntax = self.run.workspace.syntax();
            let whole = self.may_show(node).then(|| self.run.ephemerals.whole(&node.unique_id, syntax)).flatten();
            return Ok(whole.map_or(own, Arc::new));
        }
        self.compile_in(node, &self.context(node.clone(), NodeOptions::default()), None)
    }

    /// As [`Self::compile`], in a context of the caller's. A batch's label sets its file apart.
    pub fn compile_in(&self, node: &Node, context: &Context, batch: Option<&str>) -> Result<Arc<Compiled>> {
        self.complete(node, Rendered::of(node, context, &node.original_file_path)?, batch).map(Arc::new)
    }

    /// Whether the command may print or run an ephemeral model's SQL, which must then stand by itself.
    fn may_show(&self, node: &Node) -> bool {
        let workspace = self.run.workspace;
        let is_named = workspace.flags().select.iter().any(|criteria| criteria.contains(&node.name));
        is_named || workspace.inline.as_ref() == Some(&node.unique_id) || matches!(self.run.job, Job::Show { .. })
    }

    fn injects_ctes(&self) -> bool {
        !matches!(self.run.workspace.invocation.command, Command::Compile { inject_ephemeral_ctes: false, .. })
    }

    fn complete(&self, node: &Node, rendered: Rendered, batch: Option<&str>) -> Result<Compiled> {
        let workspace = self.run.workspace;
        let parents = if self.injects_ctes() { &rendered.ctes[..] } else { &[] };
        parents.iter().try_for_each(|id| self.ephemeral(id).map(drop))?;
        let extra_ctes = self.run.ephemerals.ctes(parents);
        let mut compiled = rendered.with_ctes(extra_ctes, workspace.syntax());
        if node.relation_name.is_none() && workspace.has_relation(node) {
            compiled.relation_name = Some(workspace.globals.node_relation(node).render());
        }
        if !matches!(node.kind, NodeKind::Snapshot) && !matches!(self.run.job, Job::Plan | Job::Validate) {
            workspace.write_compiled(node, batch, &mut compiled)?;
        }
        Ok(compiled)
    }

    /// Waiting for another thread cannot deadlock: a node may only `ref` its parents, and the graph has no cycle.
    fn ephemeral(&self, id: &str) -> Result<&Ephemeral> {
        let found = self.run.ephemerals.0.get(id).zip(self.run.workspace.manifest.nodes.get(id));
        let (cell, node) = found.ok_or_else(|| Diagnostic::compilation(format!("`{id}` is not an ephemeral model")))?;
        let compile = || {
            if node.is_python_model() {
                return Err(Diagnostic::compilation("a Python model cannot be ephemeral").hint("make it a table"));
            }
            let context = self.context(node.clone(), NodeOptions::default());
            let rendered = Rendered::of(node, &context, &node.original_file_path)?;
            let cte = as_cte(id, &node.alias, &rendered.sql);
            let parents = if self.injects_ctes() { rendered.ctes.clone() } else { Vec::new() };
            let compiled_code = Some(rendered.sql.clone());
            let own = Compiled { compiled_code, extra_ctes: Vec::new(), ..self.complete(node, rendered, None)? };
            Ok(Ephemeral { own: Arc::new(own), cte, parents })
        };
        let outcome = cell.get_or_init(|| compile().map_err(|error: Diagnostic| error.about(node.subject())));
        outcome.as_ref().map_err(Diagnostic::clone)
    }
}
