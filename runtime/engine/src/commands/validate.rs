//! `validate`: has the warehouse bind each selected node, and says what a build would fail on.
//!
//! It runs no hook, writes nothing to the warehouse, and leaves the last run's artifacts as they are.

use std::collections::BTreeSet;

use rabbet_graph::{NodeIndex, Order};
use rabbet_manifest::Resource;
use rabbet_manifest::ResourceType::{self, Model, Seed, Snapshot, Test};
use rabbet_report::{Diagnostic, Event, Level, Result, Warning, WarningPolicy, counted, warn_or_error};

use super::Task;
use crate::run::{Job, Run, Worker};
use crate::validate::{Findings, Verdict};
use crate::{Outcome, log};

const VALIDATED_TYPES: &[ResourceType] = &[Model, Seed, Snapshot, Test];

/// Both lists are sorted.
pub struct Scope {
    pub selected: Vec<NodeIndex>,
    /// With their ancestors, which may have changed since they were built.
    pub bound: Vec<NodeIndex>,
}

impl Task<'_> {
    pub(super) fn validate(self) -> Result<Outcome> {
        let (scope, findings) = (self.validation_scope()?, Findings::default());
        self.check(&scope, scope.bound.clone(), &findings)?;
        Ok(Outcome::Checked { failures: self.report(&scope, &scope.selected.iter().copied().collect(), &findings) })
    }

    pub(super) fn validation_scope(self) -> Result<Scope> {
        let workspace = self.workspace;
        let mut selected = self.select(&workspace.resource_types(VALIDATED_TYPES, VALIDATED_TYPES)?, false)?;
        if selected.is_empty() {
            warn_or_error(Warning::NothingToDo, "Nothing to do. No enabled node matches this selection")?;
        }
        selected.sort_unstable();
        let mut bound = workspace.graph.upstream(&selected);
        bound.retain(|index| {
            let node = workspace.resource(*index).and_then(Resource::as_node);
            let is_read_here = node.is_some_and(|node| node.is_refable() && node.deferred.is_none());
            is_read_here || selected.binary_search(index).is_ok()
        });
        Ok(Scope { selected, bound })
    }

    pub(super) fn check(self, scope: &Scope, nodes: Vec<NodeIndex>, findings: &Findings) -> Result<()> {
        let mut run = Run::new(self.workspace, Job::Validate, nodes, None, self.cancel);
        run.validation = Some((findings, &scope.selected));
        let worker = Worker::new(&run);
        if worker.macro_context(None).dispatched("rabbet_describe_query", Some("dbt")).is_err() {
            let adapter = &self.workspace.warehouse.descriptor().name;
            return Err(Diagnostic::runtime(format!("`validate` is not supported by the {adapter} adapter"))
                .hint(format!("its author can add the macro `{adapter}__rabbet_describe_query`")));
        }
        // A warehouse that is out of reach is not a fault in each node.
        worker.connected_as("master", None, || worker.session.connect())?;
        let finished = run.perform(Order::Dependencies);
        let unforeseen = finished.results.iter().find(|result| findings.get(result.resource.unique_id()).is_none());
        finished.error.or_else(|| unforeseen?.outcome.error.clone()).map_or(Ok(()), Err)
    }

    /// Prints what was found in the `shown` nodes, and the totals of all. Gives what fails the command.
    pub(super) fn report(self, scope: &Scope, shown: &BTreeSet<NodeIndex>, findings: &Findings) -> Vec<Diagnostic> {
        let (mut failures, mut unchecked, [mut passed, mut faulty]) = (Vec::new(), Vec::new(), [0; 2]);
        for index in &scope.selected {
            let Some(resource) = self.workspace.resource(*index) else { continue };
            let (finding, is_shown) = (findings.get(resource.unique_id()), shown.contains(index));
            for warning in finding.iter().flat_map(|it| &it.warnings).filter(|_| is_shown) {
                let text = warning.to_string().replacen(&warning.heading.to_string(), "Warning", 1);
                failures.extend(warn(Warning::DescribedColumnAbsent, text));
            }
            let mut pass_over = |reason: &str| {
                unchecked
                    .push(is_shown.then(|| format!("  {} {}: {reason}", resource.resource_type(), resource.name())));
            };
            match finding.as_ref().map(|finding| &finding.verdict) {
                Some(Verdict::Passed) => passed += 1,
                Some(Verdict::Faulty(faults)) => {
                    faulty += 1;
                    faults.iter().filter(|_| is_shown).for_each(|fault| log::print(format!("\n{fault}")));
                    failures.extend(faults.iter().cloned());
                }
                Some(Verdict::Unchecked(reason)) => pass_over(reason),
                None => pass_over("the command was stopped first"),
            }
        }
        let lines: Vec<_> = unchecked.iter().flatten().map(String::as_str).collect();
        if !lines.is_empty() {
            log::blank_line();
            failures.extend(warn(Warning::NodeNotValidated, format!("Not checked:\n{}", lines.join("\n"))));
        }
        let (nodes, unchecked) = (counted(scope.selected.len(), "node"), unchecked.len());
        log::print(format!("\nValidated {nodes}, passed: {passed}, faulty: {faulty}, not checked: {unchecked}."));
        failures
    }
}

/// Gives a failure, if the user has made this warning one.
fn warn(kind: Warning, message: String) -> Option<Diagnostic> {
    if WarningPolicy::level_of(kind) == Some(Level::Error) {
        log::print(message.clone());
        return Some(Diagnostic::compilation(message));
    }
    Event::Warning { kind, message }.emit();
    None
}
