//! Keeps a node from replacing rows that nothing can make again: a source's, a snapshot's, or those of an
//! incremental model with `full_refresh: false`.

use rabbet_context::{Context, Relation, RelationKind};
use rabbet_jinja::{Args, Value};
use rabbet_manifest::{Node, NodeKind, Source};
use rabbet_report::{Diagnostic, Result};

use super::marks::Mark;
use crate::run::{Job, Worker};
use crate::workspace::Workspace;

fn is_incremental(node: &Node) -> bool {
    node.config.materialized == "incremental"
}

impl Worker<'_, '_> {
    /// Reads the marks before the node's turn, in which a statement would have to wait. Says whether it needs them.
    pub(super) fn load_marks(&self, node: &Node) -> Result<bool> {
        let (workspace, needs_marks) = (self.run.workspace, self.needs_marks(node)?);
        // With no turn to wait for, they can be read once the node is known to run. A skip then wakes no warehouse.
        if needs_marks && (self.run.prover.is_none() || workspace.warehouse.uses_transactions()) {
            self.load_marks_beside(&workspace.globals.node_relation(node))?;
        }
        Ok(needs_marks)
    }

    /// An ordinary incremental model replaces nothing, so an idle one asks nothing. Nor does a view that replaces no
    /// table, which on some warehouses would be all that needs compute.
    fn needs_marks(&self, node: &Node) -> Result<bool> {
        if node.config.materialized == "view" && self.sources_named_as(node).is_empty() {
            return self.has_table(node);
        }
        let only_adds = is_incremental(node) && node.config.full_refresh.is_none() && !self.is_refreshed(node);
        Ok(node.is_refable() && !(only_adds && self.sources_named_as(node).is_empty() && self.has_table(node)?))
    }

    fn is_refreshed(&self, node: &Node) -> bool {
        self.run.workspace.flags().full_refresh && node.config.full_refresh != Some(false)
    }

    /// Call with the compiled node, before it changes anything.
    pub(super) fn refuse_to_replace_rows(&self, node: &Node, context: &Context) -> Result<()> {
        let (relation, is_clone) = (self.run.workspace.globals.node_relation(node), self.run.job == Job::Clone);
        if !self.needs_marks(node)? || is_clone && !self.run.workspace.flags().full_refresh {
            return Ok(());
        }
        let Some(existing) = self.session.get_relation(context, &relation)? else { return Ok(()) };
        let is_table = existing.kind == Some(RelationKind::Table);
        self.load_marks_beside(&relation)?;
        let mark = self.mark_of(&relation)?.filter(|_| is_table);
        let former = match mark {
            None => return self.refuse_to_replace_source(node, context, &existing),
            Some(Mark::Snapshot) if is_clone || !matches!(node.kind, NodeKind::Snapshot) => "a snapshot",
            Some(Mark::History) if is_clone || !self.carries_history_on(node) => {
                "an incremental model with `full_refresh: false`"
            }
            Some(_) => return Ok(()),
        };
        if self.is_refreshed(node) {
            return Ok(());
        }
        let way_out = if node.config.full_refresh == Some(false) { "drop the table" } else { "use --full-refresh" };
        Err(Diagnostic::runtime(format!(
            "{} was built by {former}, so its rows cannot be made again, and this {} would replace them",
            existing.render(),
            if is_clone { "clone" } else { &node.config.materialized },
        ))
        .hint(format!(
            "restore the config that it had, or give this node another name; to give the rows up, {way_out}"
        )))
    }

    fn carries_history_on(&self, node: &Node) -> bool {
        let globals = &self.run.workspace.globals;
        let is_projects_own =
            || globals.materialization(&node.config.materialized).is_ok_and(|it| !globals.is_built_in(&it.package));
        if is_incremental(node) {
            node.config.full_refresh != Some(true)
        } else {
            node.config.full_refresh == Some(false) && is_projects_own()
        }
    }

    /// Some projects declare their own seeds and models as sources, so the name alone is no fault.
    fn refuse_to_replace_source(&self, node: &Node, context: &Context, existing: &Relation) -> Result<()> {
        let (sources, graph) = (self.sources_named_as(node), &self.run.workspace.graph);
        let Some(first) = sources.first() else { return Ok(()) };
        let upstream = graph.upstream(graph.index_of(&node.unique_id).as_slice());
        let read = sources.iter().find(|it| graph.index_of(&it.unique_id).is_some_and(|it| upstream.contains(&it)));
        let keeps_rows = existing.kind != Some(RelationKind::Table) || matches!(node.kind, NodeKind::Snapshot);
        let is_own = match read {
            None => keeps_rows || self.surplus_columns(node, context, existing)?.is_some(),
            Some(_) => self.feeds_itself(node, &sources) && self.surplus_columns(node, context, existing)? == Some(0),
        };
        if is_own {
            return Ok(());
        }
        let Source { source_name, name, .. } = read.unwrap_or(first);
        let message = format!(
            "the {} `{}` would be built as {}, which is the source `{source_name}.{name}`",
            node.resource_type(),
            node.name,
            existing.render()
        );
        let hint = "give it another name, `alias` or `schema`; if that table is its own, drop it once and run again";
        Err(Diagnostic::runtime(message).hint(hint))
    }

    /// A model upstream may read the node's table as a source, to learn what is done, where a `ref` would be a cycle.
    /// Such a node only merges by a key, and has other sources to take its rows from.
    fn feeds_itself(&self, node: &Node, namesakes: &[&Source]) -> bool {
        let Workspace { graph, manifest, .. } = self.run.workspace;
        let is_namesake = |id: &String| namesakes.iter().any(|source| source.unique_id == *id);
        let upstream = graph.upstream(graph.index_of(&node.unique_id).as_slice());
        let mut others = manifest.sources.keys().filter(|id| !is_namesake(id)).filter_map(|id| graph.index_of(id));
        is_incremental(node)
            && !node.config.unique_key.is_empty()
            && !self.is_refreshed(node)
            && !node.depends_on.nodes.iter().any(is_namesake)
            && others.any(|source| upstream.contains(&source))
    }

    /// A table that dbt built has no mark, so its columns are the sign. Gives how many more the node has, or none if
    /// the node lacks one or reads the table.
    fn surplus_columns(&self, node: &Node, context: &Context, table: &Relation) -> Result<Option<usize>> {
        let sql = node.compiled.as_ref().and_then(|compiled| compiled.compiled_code.as_deref());
        let syntax = self.run.workspace.syntax();
        let reads_it = sql.is_some_and(|sql| rabbet_sql::mentions_relation(sql, [&node.schema, &node.alias], syntax));
        if self.run.job == Job::Clone || reads_it && !is_incremental(node) {
            return Ok(None);
        }
        let given = context.call_macro("rabbet_node_columns", Args::default())?.to_vec()?;
        let is_given = |name: &str| given.iter().filter_map(Value::as_str).any(|it| it.eq_ignore_ascii_case(name));
        let held = self.session.exact_columns(table)?;
        Ok(given.len().checked_sub(held.len()).filter(|_| held.iter().all(|column| is_given(&column.name))))
    }

    fn sources_named_as(&self, node: &Node) -> Vec<&Source> {
        let (globals, manifest) = (&self.run.workspace.globals, &self.run.workspace.manifest);
        let is_same = |source: &&Source| {
            source.identifier.eq_ignore_ascii_case(&node.alias)
                && !globals.is_file_source(source)
                && globals
                    .source_relation(source)
                    .is_ok_and(|it| self.session.are_same(&it, &globals.node_relation(node)))
        };
        manifest.sources.values().map(|source| &**source).filter(is_same).collect()
    }

    /// Call once the node is built. Its rows are right without the mark, so a failure here fails nothing.
    pub fn update_mark(&self, node: &Node) {
        let relation = self.run.workspace.globals.node_relation(node);
        let update = || {
            let held = self.mark_of(&relation)?;
            let wanted = self.mark_for(node, held).filter(|_| self.has_table(node).unwrap_or(true));
            if wanted == held {
                Ok(())
            } else {
                self.connected_as(&node.unique_id, None, || self.set_mark(&relation, wanted))
            }
        };
        if let Err(error) = update() {
            rabbet_report::warn(format!("The mark on {} could not be updated.\n{error}", relation.render()));
        }
    }

    fn mark_for(&self, node: &Node, held: Option<Mark>) -> Option<Mark> {
        let is_clone = self.run.job == Job::Clone;
        let was_kept = !self.is_refreshed(node) && (is_clone || self.carries_history_on(node));
        match held {
            _ if is_clone && was_kept => held,
            _ if !is_clone && matches!(node.kind, NodeKind::Snapshot) => Some(Mark::Snapshot),
            _ if !is_clone && is_incremental(node) && node.config.full_refresh == Some(false) => Some(Mark::History),
            Some(Mark::History) if was_kept => held,
            _ => (!self.sources_named_as(node).is_empty()).then_some(Mark::Model),
        }
    }
}
