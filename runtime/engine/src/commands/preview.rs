//! `compile` and `show`, which print a node's SQL or its first rows.

use rabbet_context::{Table, TableLayout};
use rabbet_graph::{NodeIndex, Order};
use rabbet_manifest::Resource;
use rabbet_manifest::ResourceType::{self, Analysis, Function, Model, Operation, Seed, Snapshot, Test};
use rabbet_report::{Diagnostic, Event, Preview, PreviewContent, Result};

use super::{Task, finished_nodes};
use crate::results::NodeResult;
use crate::run::{Job, Run, Worker};
use crate::{Outcome, PreviewOutput};

pub(super) const COMPILED_TYPES: [ResourceType; 7] = [Model, Test, Snapshot, Analysis, Operation, Seed, Function];

impl<'a> Task<'a> {
    /// Runs a job that ends at its first error, and writes its results.
    fn read_nodes(self, job: Job, nodes: Vec<NodeIndex>) -> Result<Vec<NodeResult<'a>>> {
        let finished = self.run(job, nodes, Order::Dependencies)?;
        if let Some(error) = finished.error.or_else(|| finished.results.iter().find_map(|it| it.outcome.error.clone()))
        {
            return Err(error);
        }
        self.record_reading(finished.results, finished.seconds)
    }

    /// Writes `run_results.json`, and gives what it holds. An ephemeral model is in it only under `--select`.
    pub(super) fn record_reading(self, mut results: Vec<NodeResult<'a>>, seconds: f64) -> Result<Vec<NodeResult<'a>>> {
        results.retain(|result| !result.is_ephemeral() || !self.workspace.flags().select.is_empty());
        self.workspace.write_run_results(&results.iter().collect::<Vec<_>>(), seconds)?;
        Ok(results)
    }

    /// Whether the user asked for this very node, as opposed to its tests or its relatives.
    fn is_named(self, resource: Resource) -> bool {
        let names_it = |criteria: &String| {
            let mut words = criteria.split(|c: char| c.is_whitespace() || ",.:/\\+@".contains(c));
            words.any(|word| word == resource.name()) || criteria.ends_with(resource.original_file_path())
        };
        self.workspace.inline.is_some() || self.workspace.flags().select.iter().any(names_it)
    }

    fn shown_name(self, resource: Resource) -> Option<String> {
        resource.as_node().filter(|_| self.workspace.inline.is_none()).map(|node| node.search_name())
    }

    pub(super) fn compile(self, output: PreviewOutput) -> Result<Outcome> {
        let results = self.read_nodes(Job::Compile, self.select(&COMPILED_TYPES, false)?)?;
        for result in results.iter().filter(|result| self.is_named(result.resource)) {
            let Some(sql) = result.progress.compiled_code() else { continue };
            Event::Preview(Preview {
                name: result.resource.name().to_owned(),
                unique_id: result.resource.unique_id().to_owned(),
                is_inline: self.workspace.inline.is_some(),
                content: PreviewContent::Sql(sql.to_owned()),
                as_json: output == PreviewOutput::Json,
                quiet: self.workspace.flags().quiet,
            })
            .emit();
        }
        Ok(Outcome::Ran(finished_nodes(&results)))
    }

    /// A negative limit is none.
    pub(super) fn show(self, limit: i64, output: PreviewOutput) -> Result<Outcome> {
        let (workspace, flags) = (self.workspace, self.workspace.flags());
        if flags.select.is_empty() && flags.selector.is_none() && workspace.inline.is_none() {
            return Err(Diagnostic::runtime("Either --select or --inline must be passed to show"));
        }
        let mut nodes = self.select(&[Model, Test, Snapshot, Analysis, Seed], false)?;
        let is_named = |node: &NodeIndex| workspace.resource(*node).is_some_and(|resource| self.is_named(resource));
        if nodes.iter().any(is_named) {
            nodes.retain(is_named);
        }
        let results = self.read_nodes(Job::Show { limit: limit.try_into().ok() }, nodes)?;
        for result in &results {
            if let Some(rows) = &result.outcome.preview {
                self.print_rows(rows, self.shown_name(result.resource), result.resource.unique_id(), output);
            }
        }
        Ok(Outcome::Ran(finished_nodes(&results)))
    }

    pub(super) fn show_direct(self, sql: &str, limit: i64, output: PreviewOutput) -> Result<Outcome> {
        let run = Run::new(self.workspace, Job::Compile, Vec::new(), None, self.cancel);
        let worker = Worker::new(&run);
        let (_, rows) = worker.connected_as("show", None, || worker.query(sql, limit.try_into().ok()))?;
        self.print_rows(&rows, None, "direct-query", output);
        Ok(Outcome::Queried(rows))
    }

    /// Inline SQL has no `name`.
    fn print_rows(self, rows: &Table, name: Option<String>, unique_id: &str, output: PreviewOutput) {
        let as_json = rows.to_json();
        let text = match output {
            PreviewOutput::Text => rows.to_text(TableLayout { max_rows: None, ..TableLayout::default() }),
            PreviewOutput::Json => as_json.to_string(),
        };
        Event::Preview(Preview {
            is_inline: name.is_none(),
            name: name.unwrap_or_else(|| "inline_query".into()),
            unique_id: unique_id.to_owned(),
            content: PreviewContent::Rows { text, rows: as_json },
            as_json: output == PreviewOutput::Json,
            quiet: self.workspace.flags().quiet,
        })
        .emit();
    }
}
