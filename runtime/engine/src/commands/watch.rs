//! `validate --watch`: after each save, checks what that can affect.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rabbet_graph::NodeIndex;
use rabbet_manifest::{Outline, Resource};
use rabbet_report::{Event, Result};

use super::Task;
use super::validate::Scope;
use crate::saves::Saves;
use crate::validate::{Findings, Verdict};
use crate::workspace::Workspace;
use crate::{CancelHandle, Invocation, Outcome, log};

struct Watch<'a> {
    workspace: Workspace,
    scope: Scope,
    findings: &'a Findings,
    cancel: &'a CancelHandle,
}

pub fn watch(invocation: &Invocation, cancel: &CancelHandle) -> Result<Outcome> {
    let (findings, mut saves) = (Findings::default(), Saves::new(&invocation.flags.project_dir)?);
    let (mut current, mut saved): (Option<Watch>, _) = (None, BTreeSet::new());
    loop {
        let edited = current.as_mut().and_then(|watch| watch.take_in(&saved));
        let checked = match (&current, edited) {
            (Some(watch), Some(edited)) => watch.check_from(edited),
            _ => {
                current = None;
                Watch::load(invocation, &findings, cancel, &mut saves).and_then(|it| current.insert(it).check_all())
            }
        };
        // Between saves another command may want DuckDB's file, and may build.
        let closed = current.as_ref().map_or(Ok(()), |watch| {
            watch.workspace.warehouse.forget_relations();
            watch.workspace.warehouse.close()
        });
        if let Err(error) = checked.and(closed) {
            Event::CommandFailed { error }.emit();
            current = None;
            saves.follow_all_if_none()?;
        }
        log::print("Watching for saved files. Ctrl-C stops.");
        let Some(next) = saves.wait(cancel) else { return Ok(Outcome::Done) };
        saved = next;
    }
}

impl<'a> Watch<'a> {
    fn load(
        invocation: &Invocation,
        findings: &'a Findings,
        cancel: &'a CancelHandle,
        saves: &mut Saves,
    ) -> Result<Self> {
        let workspace = Workspace::load(invocation.clone())?;
        let warehouse = Arc::downgrade(&workspace.warehouse);
        cancel.on_cancel(move || warehouse.upgrade().iter().for_each(|warehouse| warehouse.cancel_all()));
        saves.follow(&workspace.packages, &workspace.target_dir)?;
        let scope = Task { workspace: &workspace, retry: None, cancel }.validation_scope()?;
        Ok(Self { workspace, scope, findings, cancel })
    }

    fn task(&self) -> Task<'_> {
        Task { workspace: &self.workspace, retry: None, cancel: self.cancel }
    }

    /// Each node is compiled, but only SQL that has changed is sent.
    fn check_all(&self) -> Result<()> {
        self.task().check(&self.scope, self.scope.bound.clone(), self.findings)?;
        self.task().report(&self.scope, &self.scope.selected.iter().copied().collect(), self.findings);
        Ok(())
    }

    /// Gives the nodes of those files their new code. None if the project must be parsed again.
    fn take_in(&mut self, saved: &BTreeSet<PathBuf>) -> Option<BTreeSet<NodeIndex>> {
        let Workspace { manifest, globals, project, graph, invocation, .. } = &mut self.workspace;
        // A selection by state depends on the code.
        let saved = saved.iter().filter(|_| invocation.flags.state.is_none()).map(|path| {
            let file = path.strip_prefix(&project.root).ok()?;
            let is_in_file = |it: &Outline| it.package_name == project.name && file == Path::new(it.original_file_path);
            let node = manifest.nodes.filtered(is_in_file).next()?;
            let edited = rabbet_project::with_new_code(globals, node, &rabbet_files::read_text(path).ok()?)?;
            let index = graph.index_of(&edited.unique_id);
            Arc::make_mut(manifest).nodes.insert(edited);
            index
        });
        saved.collect::<Option<BTreeSet<_>>>().filter(|edited| !edited.is_empty())
    }

    /// Goes on to a node's children only if it now looks different to them.
    fn check_from(&self, mut due: BTreeSet<NodeIndex>) -> Result<()> {
        let (graph, mut checked) = (&self.workspace.graph, BTreeSet::new());
        let outline = |node: &NodeIndex| {
            let is_inlined = self.workspace.resource(*node).and_then(Resource::as_node)?.is_ephemeral();
            let finding = self.findings.get(graph.id(*node)).filter(|_| !is_inlined)?;
            Some((finding.shape.clone(), matches!(finding.verdict, Verdict::Faulty(_))))
        };
        let mut before: Vec<_> = due.iter().map(outline).collect();
        due.iter().for_each(|node| self.findings.forget(graph.id(*node)));
        while !due.is_empty() {
            let nodes = due.iter().copied().filter(|node| self.scope.bound.binary_search(node).is_ok());
            self.task().check(&self.scope, nodes.collect(), self.findings)?;
            let changed = due.iter().zip(before).filter(|(node, was)| was.is_none() || *was != outline(node));
            let children = changed.flat_map(|(node, _)| graph.children(*node)).copied();
            let children = children.filter(|child| self.scope.bound.binary_search(child).is_ok()).collect();
            checked.extend(std::mem::replace(&mut due, children));
            before = due.iter().map(outline).collect();
        }
        self.task().report(&self.scope, &checked, self.findings);
        Ok(())
    }
}
