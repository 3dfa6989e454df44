//! Tells a node's own fault from a failure that a real build might not have.

use rabbet_context::NodeOptions;
use rabbet_contract::Descriptor;
use rabbet_jinja::Args;
use rabbet_manifest::{NodeKind, Resource};
use rabbet_report::{Diagnostic, Heading, Location};
use rabbet_sql::{Kind, Token, dotted_names};

use super::limits::is_refusal;
use super::parents::Parent;
use super::{Check, Verdict};
use crate::run::Phase;

/// A hook with one of these may make what a query then names.
const MAKING_WORDS: [&str; 5] = ["create", "declare", "attach", "set", "add"];

/// Those that build from the node's SQL as it is.
const PLAIN_MATERIALIZATIONS: &str =
    "table view incremental ephemeral snapshot test materialized_view dynamic_table external";

fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: usize| !text[..at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word);
    !name.is_empty() && text.match_indices(&name).any(|(at, _)| is_whole(at))
}

impl Check<'_, '_, '_> {
    /// Why the error proves nothing, if it does not.
    pub(super) fn doubt(&self, error: &Diagnostic) -> Option<String> {
        if self.worker.run.is_stopping() {
            return Some("the command was stopped first".into());
        }
        if is_refusal(error) {
            return Some(error.message.clone());
        }
        let of_parent = self.parents.iter().find_map(|parent| self.doubt_of(parent, error));
        if of_parent.is_some() || error.heading != Heading::Database {
            return of_parent;
        }
        self.other_sql()
            .or_else(|| self.unreferenced_node(error))
            .or_else(|| self.table_word())
            .or_else(|| self.hook(error))
    }

    fn doubt_of(&self, parent: &Parent, error: &Diagnostic) -> Option<String> {
        let name = format!("{} {}", parent.resource.resource_type(), parent.resource.name());
        let verdict = parent.finding.as_ref().map(|finding| &finding.verdict);
        let Some(relation) = &parent.relation else {
            let is_reported = self.worker.run.is_reported(parent.resource.unique_id());
            return (is_reported && matches!(verdict, Some(Verdict::Faulty(_)))).then(|| format!("{name} has a fault"));
        };
        let state = match (parent.resource, verdict) {
            (Resource::Source(_), _) if !self.is_made_by_project(parent) => return None,
            (_, Some(Verdict::Faulty(_))) => "has a fault, and is not built",
            _ => "is not built",
        };
        // Jinja finds no columns in what is absent, and goes on to write SQL that makes no sense.
        let is_read_by_jinja = self.worker.session.met_absence();
        let is_named =
            [&relation.identifier, &relation.schema].into_iter().flatten().any(|it| mentions(&error.message, it));
        let may_matter = match parent.shape {
            None => is_named || is_read_by_jinja,
            Some(_) => is_named && self.is_named_unreplaced(relation.identifier.as_deref().unwrap_or_default()),
        };
        let is_function = parent.resource.as_node().is_some_and(|node| node.as_function().is_some());
        (may_matter && (is_function || self.built_columns(relation).is_none())).then(|| format!("{name} {state}"))
    }

    /// Whether a source is extracted, or is the relation of one of the project's own nodes.
    fn is_made_by_project(&self, parent: &Parent) -> bool {
        let (Resource::Source(source), Some(relation)) = (parent.resource, &parent.relation) else { return false };
        let (schema, name) = (relation.schema.as_deref(), relation.identifier.as_deref());
        source.extract.is_some()
            || schema.zip(name).is_some_and(|(at, name)| self.context.node_built_as(at, name).is_some())
    }

    /// A stand-in cannot take a relation's place in a string, in a call, or in a query that Jinja ran for its rows.
    fn is_named_unreplaced(&self, identifier: &str) -> bool {
        let workspace = self.worker.run.workspace;
        self.progress.compiled_code().map_or(workspace.flags().introspect, |sql| {
            let code: Vec<_> = rabbet_sql::code(sql, workspace.syntax()).collect();
            let is_in_string =
                |it: &Token| it.kind == Kind::String && it.text.contains('.') && mentions(it.text, identifier);
            let is_called = |it: &[Token]| it[0].is(".") && mentions(it[1].text, identifier) && it[2].is("(");
            code.iter().any(is_in_string) || code.windows(3).any(is_called)
        })
    }

    /// What a build sends may not be what was bound.
    fn other_sql(&self) -> Option<String> {
        let name = self.node.config.materialized.as_str();
        if matches!(self.node.kind, NodeKind::Seed { .. }) {
            return Some("the warehouse has no cast to the type of one of its columns".into());
        }
        let reason = || format!("its SQL does not bind, but the materialization `{name}` may change it");
        (!PLAIN_MATERIALIZATIONS.split(' ').any(|plain| plain == name)).then(reason)
    }

    /// Some projects read a node's table without a `ref`, and rely on the order of the build.
    fn unreferenced_node(&self, error: &Diagnostic) -> Option<String> {
        let workspace = self.worker.run.workspace;
        let Descriptor { syntax, relations, .. } = &**workspace.warehouse.descriptor();
        let names = dotted_names(self.progress.compiled_code()?, syntax, relations, relations.letter_case);
        names.iter().find_map(|(_, parts)| {
            let [schema, name] =
                parts.last_chunk().filter(|parts| parts.iter().any(|it| mentions(&error.message, it)))?;
            let node = self.context.node_built_as(schema, name).filter(|node| node.unique_id != self.node.unique_id)?;
            let is_parent = self.parents.iter().any(|parent| parent.resource.unique_id() == node.unique_id);
            let is_absent = !is_parent && self.built_columns(&workspace.globals.node_relation(node)).is_none();
            is_absent.then(|| format!("it reads {} without a `ref`, and that is not built", node.subject()))
        })
    }

    fn table_word(&self) -> Option<String> {
        let parent = self.parents.iter().find(|parent| parent.stand_in().is_some())?;
        let words = self.context.call_macro("rabbet_table_words", Args::default()).ok()?.to_vec().ok()?;
        let sql = self.progress.compiled_code()?;
        let word = words.iter().map(ToString::to_string).find(|word| self.is_used_on_table(sql, word))?;
        Some(format!("`{word}` needs a real table, and {} is not built as it now stands", parent.resource.name()))
    }

    /// A word such as `final` is also a name that people give to CTEs.
    fn is_used_on_table(&self, sql: &str, word: &str) -> bool {
        let code: Vec<_> = rabbet_sql::code(sql, self.worker.run.workspace.syntax()).collect();
        let is_word = |token: &Token| token.text.trim_matches(['"', '`']).eq_ignore_ascii_case(word);
        let is_cte = code.windows(3).any(|it| is_word(&it[0]) && it[1].is("as") && it[2].is("("));
        !is_cte && code.iter().any(is_word)
    }

    fn hook(&self, error: &Diagnostic) -> Option<String> {
        let (worker, config, at) = (self.worker, &self.node.config, Location::default());
        let own = config.pre_hook.iter().map(|hook| (self.context.clone(), hook.sql.as_str()));
        let of_run = worker.project_hooks(Phase::Start).into_iter();
        let of_run = of_run.map(|hook| (worker.context(hook.clone(), NodeOptions::default()), hook.raw_code.as_str()));
        let header = config.text("sql_header").map(|text| (self.context.clone(), text));
        let culprits = self.culprits(error);
        own.chain(of_run).chain(header).find_map(|(context, hook)| {
            let text = worker.statements_of(|| context.render(hook, &at));
            let name = culprits.iter().find(|name| mentions(&text, name))?;
            let makes = MAKING_WORDS.iter().any(|word| mentions(&text, word));
            makes.then(|| format!("it needs `{name}`, which a hook or its `sql_header` may make"))
        })
    }
}
