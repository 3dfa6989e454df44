//! What is said before a run's first node and after its last.

use std::collections::BTreeMap;

use rabbet_manifest::{Manifest, ResourceType};
use rabbet_report::{Event, Totals, counted};

use super::progress::group_of;
use super::{blank_line, enter_finished};
use crate::results::{NodeResult, Status};

const SLOWEST_SHOWN: usize = 5;

#[derive(Clone, Copy)]
pub struct Summary<'a> {
    pub manifest: &'a Manifest,
    /// Whether the warehouse needs no compute for a proof.
    pub is_metadata_free: bool,
}

fn noun(kind: ResourceType) -> String {
    match kind {
        ResourceType::Test => "data test".into(),
        other => other.to_string().replace('_', " "),
    }
}

fn tally(nouns: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    nouns.for_each(|noun| *counts.entry(noun).or_default() += 1);
    counts
}

impl Summary<'_> {
    pub fn found(self) {
        let mut counts: Vec<(ResourceType, usize)> = Vec::new();
        for kind in self.manifest.map_outlines(|it| it.resource_type) {
            match counts.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, count)) => *count += 1,
                None => counts.push((kind, 1)),
            }
        }
        let others = [("macro".to_owned(), self.manifest.macros.len()), ("group".into(), self.manifest.groups.len())];
        let counts = counts.into_iter().map(|(kind, count)| (noun(kind), count)).chain(others);
        Event::ProjectParsed { counts: counts.filter(|(_, count)| *count > 0).collect() }.emit();
    }

    pub fn concurrency(self, threads: usize, target: &str, nodes: usize) {
        blank_line();
        Event::RunStarted { threads, target: target.to_owned(), nodes }.emit();
        blank_line();
    }

    pub fn finished_running(self, results: &[&NodeResult], seconds: f64) {
        let counts = tally(results.iter().map(|result| match result.resource.resource_type() {
            ResourceType::Model => format!("{} model", result.resource.config().materialized.replace('_', " ")),
            ResourceType::Operation => "project hook".into(),
            other => noun(other),
        }));
        blank_line();
        Event::RunFinished { counts: counts.into_iter().collect(), seconds }.emit();
    }

    /// How the run ended, each problem again in full, and the totals.
    pub fn close(self, results: &[&NodeResult], cancelled: bool) {
        let with = |statuses: &[Status]| -> Vec<&NodeResult> {
            results.iter().copied().filter(|result| statuses.contains(&result.status())).collect()
        };
        let errors = with(&[Status::Error, Status::Fail, Status::RuntimeError]);
        let (partial, warnings) = (with(&[Status::PartialSuccess]), with(&[Status::Warn]));
        blank_line();
        Event::RunSummary {
            errors: errors.len(),
            warnings: warnings.len(),
            partial_successes: partial.len(),
            cancelled,
        }
        .emit();
        errors.iter().chain(&warnings).for_each(|result| self.problem(result));
        self.slowest_models(results);
        self.skipped_work(results);

        let shown = |statuses: &[Status]| with(statuses).iter().filter(|result| !result.is_ephemeral()).count();
        let totals = Totals {
            pass: shown(&[Status::Success, Status::Pass]),
            warn: warnings.len(),
            error: errors.len() + partial.len(),
            skip: shown(&[Status::Skipped]),
            no_op: shown(&[Status::NoOp]),
        };
        blank_line();
        Event::RunTotals(totals).emit();
    }

    /// A debug event, which a terminal shows and a pipe does not.
    fn slowest_models(self, results: &[&NodeResult]) {
        let is_built_model = |result: &&&NodeResult| {
            result.resource.resource_type() == ResourceType::Model
                && result.status() != Status::Skipped
                && !result.is_ephemeral()
        };
        let mut models: Vec<_> = results.iter().filter(is_built_model).collect();
        if models.len() > 1 {
            models.sort_by(|a, b| b.seconds().total_cmp(&a.seconds()));
            let lines =
                models.iter().take(SLOWEST_SHOWN).map(|it| format!("{:>8.2}s  {}", it.seconds(), it.resource.name()));
            ["".into(), "Slowest models:".into()]
                .into_iter()
                .chain(lines)
                .for_each(|line| Event::SlowestModels { line }.emit());
        }
    }

    /// On a line of its own, since scripts parse the totals.
    fn skipped_work(self, results: &[&NodeResult]) {
        let reasons = tally(results.iter().filter_map(|result| Some(result.outcome.skip_reason()?.replace('_', " "))));
        if !reasons.is_empty() {
            let nodes = counted(reasons.values().sum::<usize>(), "node");
            let reasons: Vec<_> = reasons.iter().map(|(reason, count)| format!("{reason}: {count}")).collect();
            blank_line();
            rabbet_report::info(format!("Skipped the work of {nodes} ({}).", reasons.join(", ")));
        }
        let outcomes: Vec<_> = results.iter().map(|result| &result.outcome).collect();
        if let Some(savings) = crate::savings::summary(&outcomes, self.is_metadata_free) {
            if reasons.is_empty() {
                blank_line();
            }
            rabbet_report::info(savings);
        }
    }

    pub fn problem(self, result: &NodeResult) {
        let (resource, is_warning) = (result.resource, result.status() == Status::Warn);
        blank_line();
        let _scope = enter_finished(result);
        Event::Problem {
            is_warning,
            resource_type: resource.resource_type().to_string(),
            name: resource.name().to_owned(),
            path: resource.original_file_path().to_owned(),
            group: group_of(self.manifest, resource),
        }
        .emit();
        if let Some(message) = result.outcome.message.clone() {
            Event::ProblemMessage { is_warning, message }.emit();
        }
        if let Some(path) = result.progress.compiled.as_ref().and_then(|compiled| compiled.compiled_path.clone()) {
            blank_line();
            Event::CompiledPath { path }.emit();
        }
        let found_rows = resource.resource_type() == ResourceType::Test && result.status() != Status::Error;
        if let Some(relation) = result.relation_name().filter(|_| found_rows) {
            blank_line();
            Event::StoredFailures { relation: relation.to_owned() }.emit();
        }
    }
}
