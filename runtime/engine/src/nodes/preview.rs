//! Reads a node's first rows for `show`, without building it.

use std::sync::Arc;

use rabbet_context::{NodeOptions, Table};
use rabbet_jinja::Args;
use rabbet_manifest::{Node, NodeKind};
use rabbet_report::Result;

use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

fn first_rows(table: Table, limit: Option<usize>) -> Table {
    match limit.filter(|limit| *limit < table.len()) {
        Some(limit) => {
            Table::new(table.names().to_vec(), table.rows()[..limit].iter().map(|row| row.to_vec()).collect())
        }
        None => table,
    }
}

impl Worker<'_, '_> {
    pub(super) fn preview(
        &self,
        node: &Arc<Node>,
        limit: Option<usize>,
        progress: &mut NodeProgress,
    ) -> Result<NodeOutcome> {
        if matches!(node.kind, NodeKind::Seed { .. }) {
            return Ok(NodeOutcome {
                preview: Some(first_rows(self.seed_rows(node)?, limit)),
                ..NodeOutcome::of(Status::Success)
            });
        }
        let compiled = Arc::new(Node { compiled: progress.compiled.clone(), ..Node::clone(node) });
        let arguments = Args::default()
            .with("compiled_code", progress.compiled_code())
            .with("sql_header", node.config.text("sql_header"))
            .with("limit", limit);
        let sql = self.context(compiled, NodeOptions::default()).call_macro("get_show_sql", arguments)?.to_string();
        let (response, rows) = self.query(&sql, None)?;
        progress.compiled_mut().compiled_code = Some(sql);
        Ok(NodeOutcome { message: None, preview: Some(rows), ..NodeOutcome::from_response(&response) })
    }

    pub(super) fn seed_rows(&self, seed: &Arc<Node>) -> Result<Table> {
        let load = self.context(seed.clone(), NodeOptions::default()).get("load_agate_table").unwrap_or_default();
        Table::of(&load.call(Args::default())?)
    }
}
