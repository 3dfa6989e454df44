//! What the project says of a node: whether it can ever be left out, and digests of all that shapes its table.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rabbet_context::{Context, Globals};
use rabbet_contract::{Descriptor, RelationRules};
use rabbet_manifest::{Compiled, Language, Manifest, Node, NodeKind, Value};
use rabbet_sql::{column_names, stored_name};
use serde_json::json;

use crate::doubt::{Proof, doubt};
use crate::tokens::WriteScope;
use crate::{Prover, digest};

const AUDIT_COLUMNS: &str = "audit_columns";
const FITTINGS: [&str; 11] =
    ["database", "schema", "alias", "grants", "persist_docs", "docs", "tags", "meta", "group", "pre-hook", "post-hook"];
const BUILT_IN: [&str; 7] = ["seed", "view", "table", "incremental", "snapshot", "test", "unit"];

fn is_set(value: Option<&Value>) -> bool {
    match value {
        None | Some(Value::Null) => false,
        Some(Value::String(text)) => !text.trim().is_empty(),
        Some(Value::Array(items)) => !items.is_empty(),
        Some(_) => true,
    }
}

pub fn is_incremental(node: &Node) -> bool {
    node.config.materialized == "incremental"
}

pub fn has_hooks(node: &Node) -> bool {
    !node.config.pre_hook.is_empty() || !node.config.post_hook.is_empty()
}

pub fn is_view(node: &Node) -> bool {
    node.config.materialized == "view"
}

pub fn is_test(node: &Node) -> bool {
    matches!(node.kind, NodeKind::GenericTest(_) | NodeKind::SingularTest | NodeKind::UnitTest)
}

/// Whether a run changes the table that it finds, and does not make it anew.
pub fn keeps_its_rows(node: &Node) -> bool {
    is_incremental(node) || matches!(node.kind, NodeKind::Snapshot)
}

/// The columns that the user says need not be fresh, as they may be stored. One that decides which rows an incremental
/// model keeps does not count, and a snapshot compares them all.
pub fn audit_columns(node: &Node, descriptor: &Descriptor) -> BTreeSet<String> {
    let key = key_columns(node, &descriptor.relations).filter(|_| predicates(node).is_empty());
    let Some(key) = key.filter(|_| node.as_model().is_some()) else { return BTreeSet::new() };
    let is_key = |name: &&str| key.iter().any(|part| part.trim_matches(['"', '`']).eq_ignore_ascii_case(name));
    let listed = node.config.get(AUDIT_COLUMNS).or_else(|| node.config.get("meta")?.get(AUDIT_COLUMNS));
    let names = texts(listed).filter(|name| !is_key(name));
    names.flat_map(|name| [name.to_owned(), stored_name(descriptor.relations.letter_case, name, false)]).collect()
}

/// One text, or a list of them.
fn texts(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(Value::as_str)
}

/// Each query that the node's work runs, with its subject for a reason. The first gives the node's rows or verdict.
pub fn queries(node: &Node, sql: &str, rules: &RelationRules) -> Vec<(&'static str, String)> {
    let text = |key| node.config.text(key).unwrap_or_default();
    let selecting = |parts: Vec<&str>| format!("select {}\n", parts.join("\n, "));
    let mut queries = vec![("its SQL", sql.to_owned())];
    match node.kind {
        NodeKind::GenericTest(_) | NodeKind::SingularTest => {
            let (count, warn_if, error_if) = (text("fail_calc"), text("warn_if"), text("error_if"));
            let verdict =
                format!("select {count}\n, {count} {warn_if}\n, {count} {error_if}\nfrom (\n{sql}\n) as failures");
            return vec![("its SQL", verdict)];
        }
        NodeKind::UnitTest => queries.extend(node.config.text("expected_sql").map(|sql| ("its `expect`", sql.into()))),
        NodeKind::Snapshot => {
            let checked = node.config.get("check_cols").filter(|value| value.is_array());
            let others = ["updated_at", "dbt_valid_to_current"].into_iter().filter_map(|key| node.config.text(key));
            let parts = node.config.unique_key.iter().map(String::as_str).chain(texts(checked)).chain(others);
            queries.push(("its config", selecting(parts.collect())));
        }
        _ if is_incremental(node) => {
            let as_query = |predicate| ("one of its predicates", format!("select 1 where ({predicate}\n)"));
            queries.extend(predicates(node).into_iter().map(as_query));
            if key_columns(node, rules).is_none() {
                queries.push(("its key", selecting(node.config.unique_key.iter().map(String::as_str).collect())));
            }
        }
        _ => {}
    }
    queries
}

pub fn predicates(node: &Node) -> Vec<String> {
    let values = ["predicates", "incremental_predicates"].into_iter().filter_map(|key| node.config.get(key));
    let items = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items
        .filter(|item| !item.is_null())
        .map(|item| item.as_str().map_or_else(|| item.to_string(), Into::into))
        .collect()
}

/// The key's columns as SQL, unless a part is an expression.
pub fn key_columns(node: &Node, rules: &RelationRules) -> Option<Vec<String>> {
    let parts: Option<Vec<_>> = node.config.unique_key.iter().map(|part| column_names(part, rules)).collect();
    Some(parts?.into_iter().flatten().map(|column| column.sql.to_owned()).collect())
}

/// A digest of what could make a materialization call a user's macro. A build that does leaves no proof, so their
/// names are enough.
pub fn overrides(globals: &Globals, manifest: &Manifest) -> String {
    fn plain(name: &str) -> &str {
        name.split_once("__").map_or(name, |(_, plain)| plain)
    }
    let (built_in, users): (Vec<_>, Vec<_>) = manifest.macros.values().partition(|it| it.is_built_in);
    let taken: BTreeSet<_> = built_in.iter().map(|it| plain(&it.name)).collect();
    let replaces = |name: &str| taken.contains(plain(name)) || Context::is_member(name);
    let ids: BTreeSet<_> = users.iter().filter(|it| replaces(&it.name)).map(|it| &it.unique_id).collect();
    let project = globals.project();
    let dispatch: Vec<_> = project.dispatch.iter().map(|order| (&order.namespace, &order.search_order)).collect();
    digest(&(ids, dispatch))
}

impl Prover {
    /// Whether its materialization is.
    pub(crate) fn is_built_in(&self, node: &Node) -> bool {
        self.globals.materialization(&node.config.materialized).is_ok_and(|it| self.globals.is_built_in(&it.package))
    }

    /// Why a node of this kind and config always runs, and what its work may then change.
    pub(crate) fn obstacle(&self, node: &Node) -> Option<(String, WriteScope)> {
        let config = &node.config;
        let kind = config.materialized.as_str();
        let sql_config = self.descriptor().proof.sql_configs.iter().find(|key| is_set(config.get(key)));
        let has_hooks = has_hooks(node);
        let (reason, scope) = match &node.kind {
            NodeKind::Function(_) => ("functions always run".into(), WriteScope::Anything),
            // It would commit, and so end the snapshot that the build is to read.
            _ if config.pre_hook.iter().any(|hook| !hook.transaction) => {
                ("it has a pre-hook outside its transaction".into(), WriteScope::Anything)
            }
            _ if is_set(config.get("sql_header")) => ("it has a `sql_header`".into(), WriteScope::Anything),
            _ if !self.is_built_in(node) => ("it has a custom materialization".into(), WriteScope::Anything),
            _ if node.language != Language::Sql => ("it is not written in SQL".into(), WriteScope::Anything),
            _ if config.is_microbatch() && has_hooks => {
                ("it has hooks, and runs in batches".into(), WriteScope::Anything)
            }
            _ if !BUILT_IN.contains(&kind) => (format!("`{kind}` models always run"), WriteScope::AnyRows),
            _ => (format!("its `{}` holds SQL", sql_config?), WriteScope::AnyRows),
        };
        Some((reason, if has_hooks { WriteScope::Anything } else { scope }))
    }

    /// The manifest's checksum will not do: for a large file it holds only the path.
    pub(crate) fn seed_digest(&self, node: &Node, root: &str) -> Proof<String> {
        let path = Path::new(root).join(&node.original_file_path);
        let bytes = rabbet_files::read_bytes(&path, rabbet_seed::MAX_SEED_BYTES)?;
        if !self.descriptor().proof.clock_words.is_empty() {
            // Without the zeros, UTF-16 reads as ASCII.
            let text = String::from_utf8_lossy(&bytes).replace('\0', "");
            let mut cells =
                text.split(|c| matches!(c, '\n' | '\r' | ';' | '\t' | '|') || node.config.delimiter.contains(c));
            cells
                .try_for_each(|cell| self.reader.check_string(cell))
                .or_else(|reason| doubt(format!("its file {reason}")))?;
        }
        Ok(rabbet_files::sha256_hex(&bytes))
    }

    pub(crate) fn config_digest(&self, node: &Node) -> String {
        let config: BTreeMap<_, _> = node.config.iter().collect();
        let is_described = node.config.persist_relation_docs || node.config.persist_column_docs;
        let columns = (is_described || node.config.contract.enforced).then_some(&node.columns);
        digest(&json!([config, is_described.then_some(&node.description), columns, self.shape_digest(node)]))
    }

    /// Of the config, less what names the relation or is put on it once it is there.
    pub(crate) fn shape_digest(&self, node: &Node) -> String {
        let config: BTreeMap<_, _> = node.config.iter().filter(|(key, _)| !FITTINGS.contains(&&key[..])).collect();
        let constraints = node.as_model().map(|model| &model.constraints);
        let columns: Vec<_> = node.columns.iter().map(|it| (&it.name, &it.data_type, &it.constraints)).collect();
        let flags = self.descriptor().behavior_flags.keys().map(String::as_str);
        digest(&json!([
            config,
            node.config.contract.enforced.then_some((constraints, columns)),
            self.globals.project().flags.affecting_rows(flags),
            self.globals.run().empty,
        ]))
    }

    /// The text of each macro of the user's that the node calls, at any depth.
    pub(crate) fn macros_digest(&self, node: &Node, compiled: Option<&Compiled>) -> String {
        let called = node.depends_on.macros.iter().chain(compiled.into_iter().flat_map(|it| &it.macros));
        let (mut waiting, mut texts): (Vec<_>, _) = (called.collect(), BTreeMap::new());
        while let Some(id) = waiting.pop() {
            let Some(found) = self.manifest.macros.get(id) else { continue };
            if !found.is_built_in && texts.insert(id, &found.macro_sql).is_none() {
                waiting.extend(&found.depends_on.macros);
            }
        }
        digest(&(texts, &self.overrides))
    }
}
