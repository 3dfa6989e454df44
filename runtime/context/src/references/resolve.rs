//! Turns a reference into a relation at run time: deferred, emptied, filtered by time, or replaced by a CTE.

use rabbet_manifest::{Access, Columns, Manifest, Node, NodeKind};
use rabbet_report::{Diagnostic, Result};

use super::{NamedCall, RefCall, SourceCall};
use crate::relation::TimeFilter;
use crate::runtime::Running;
use crate::{Context, Relation, RelationKind, TimeWindow, UnitTestSetup};

pub(super) struct Resolver<'a> {
    context: &'a Context,
    running: &'a Running,
    manifest: &'a Manifest,
}

impl<'a> Resolver<'a> {
    pub fn of(context: &'a Context) -> Option<Self> {
        context.running().map(|running| Self { context, running, manifest: running.runtime.manifest() })
    }

    pub fn reference(&self, call: &RefCall) -> Result<Relation> {
        let target = self.manifest.resolve_ref(&call.to_ref_args(), self.context.package())?;
        if let Some(setup) = self.context.unit_test() {
            return self.fixture(setup, &target.unique_id).map_err(|error| no_fixture(error, &call.written()));
        }
        self.check_access(target)?;
        // What runs outside the graph's order needs no edge, and has no query to put a CTE in.
        let node = self.context.node().filter(|node| !matches!(node.kind, NodeKind::Function(_)));
        if node.is_some_and(|node| !node.depends_on.nodes.contains(&target.unique_id)) {
            let call = call.written();
            return Err(Diagnostic::compilation(format!(
                "{call} was not reached while parsing, so `{}` is not known to be built first",
                target.name
            ))
            .hint(format!("add this line at the top of the file:  -- depends_on: {{{{ {call} }}}}")));
        }
        let relation = match node {
            _ if !target.is_ephemeral() => self.built_or_deferred(target)?,
            Some(_) => self.cte(&target.unique_id, &target.alias),
            None => {
                let message = format!("`{}` is ephemeral, so only a node's SQL can ref() it", target.name);
                return Err(Diagnostic::compilation(message));
            }
        };
        Ok(self.narrowed(relation, target.config.event_time.as_deref(), &target.columns, None))
    }

    /// As in dbt, the project's quoting does not apply to sources.
    pub fn source(&self, call: &SourceCall) -> Result<Relation> {
        let globals = self.context.globals();
        let source = self.manifest.resolve_source(&call.source, &call.table, self.context.package())?;
        if let Some(setup) = self.context.unit_test() {
            let written = format!("source('{}', '{}')", call.source, call.table);
            return self.fixture(setup, &source.unique_id).map_err(|error| no_fixture(error, &written));
        }
        if let Some(plugin) = globals.file_source_setting(source, "plugin") {
            let name = format!("{}.{}", call.source, call.table);
            let message = format!("the source `{name}` is read by the Python plugin {plugin}, which is not supported");
            return Err(Diagnostic::compilation(message));
        }
        let relation = globals.quoted_source(source, globals.target().descriptor.relations.quoting)?;
        Ok(self.narrowed(relation, source.config.event_time.as_deref(), &source.columns, source.quoting.column))
    }

    pub fn function(&self, call: &NamedCall) -> Result<Relation> {
        let function = self.manifest.resolve_function(&call.name, call.package.as_deref(), self.context.package())?;
        let mut relation = self.built_or_deferred(function)?;
        relation.quote = self.context.globals().target().descriptor.relations.quoting;
        Ok(relation.with_kind(RelationKind::Function))
    }

    pub fn fixture(&self, setup: &UnitTestSetup, unique_id: &str) -> Result<Relation> {
        let missing = || Diagnostic::compilation(format!("the unit test gives no input for {unique_id}"));
        setup.inputs.get(unique_id).map(|name| self.cte(unique_id, name)).ok_or_else(missing)
    }

    fn cte(&self, unique_id: &str, name: &str) -> Relation {
        let ctes = &mut self.context.recorded().ctes;
        if !ctes.iter().any(|known| known == unique_id) {
            ctes.push(unique_id.to_owned());
        }
        Relation::cte(&self.context.globals().target().descriptor, name)
    }

    fn built_or_deferred(&self, target: &Node) -> Result<Relation> {
        let (globals, run) = (self.context.globals(), self.context.globals().run());
        let own = globals.node_relation(target);
        let Some(deferred) = target.deferred.as_ref().filter(|_| run.defer) else { return Ok(own) };
        let is_selected = self.running.runtime.is_selected(&target.unique_id);
        let defers = match target.kind {
            _ if run.favor_state && !is_selected => true,
            // A list of relations holds no functions, so one that this run builds would never be found.
            NodeKind::Function(_) => !is_selected,
            _ => !self.running.adapter.relation_exists(self.context, &own)?,
        };
        Ok(if defers { globals.node_relation(deferred) } else { own })
    }

    fn narrowed(&self, mut relation: Relation, time: Option<&str>, columns: &Columns, quote: Option<bool>) -> Relation {
        let globals = self.context.globals();
        relation.limit = globals.run().empty.then_some(0);
        relation.filter = time.zip(self.window()).map(|(name, window)| {
            let quoted = columns.named(name).and_then(|column| column.quote).or(quote) == Some(true);
            let column = if quoted { globals.target().descriptor.relations.quote(name) } else { name.to_owned() };
            TimeFilter { column, window }
        });
        relation
    }

    /// The times that a model or a snapshot may read.
    fn window(&self) -> Option<TimeWindow> {
        self.context.node().filter(|node| matches!(node.kind, NodeKind::Model(_) | NodeKind::Snapshot))?;
        let batch = self.context.batch().map(|batch| batch.window);
        batch.into_iter().chain(self.context.globals().run().sample).reduce(TimeWindow::within)
    }

    fn check_access(&self, target: &Node) -> Result<()> {
        // An operation and inline SQL are no part of the graph.
        let Some(node) = self.context.node().filter(|node| !matches!(node.kind, NodeKind::SqlOperation)) else {
            return Ok(());
        };
        let is_restricted = self.context.package() != target.package_name
            && self.context.globals().package(&target.package_name).is_some_and(|package| package.restrict_access);
        let shares_group = target.group.is_some() && node.group == target.group;
        let scope = match target.as_model().map(|model| model.access) {
            Some(Access::Private) if is_restricted || !shares_group => {
                format!("private to the group `{}`", target.group.as_deref().unwrap_or_default())
            }
            Some(Access::Protected) if is_restricted => format!("protected by the package `{}`", target.package_name),
            _ => return Ok(()),
        };
        Err(Diagnostic::parsing(format!("`{}` cannot be referenced from here: it is {scope}", target.name)))
    }
}

fn no_fixture(error: Diagnostic, call: &str) -> Diagnostic {
    error.hint(format!("add `- input: {call}` under `given`"))
}
