//! What the project says of a node: whether it can ever be left out, and digests of all that shapes its table.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rabbet_context::{Context, Globals};
use rabbet_manifest::{Compiled, Language, Manifest, Node, NodeKind, Value};
use serde_json::json;

use crate::doubt::{Proof, doubt};
use crate::tokens::Reach;
use crate::{Prover, digest};

const BUILT_IN: [&str; 5] = ["seed", "view", "table", "incremental", "snapshot"];
/// Words that look like a column's name in a key, and are values.
const VALUE_WORDS: [&str; 3] = ["true", "false", "null"];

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

pub fn predicates(node: &Node) -> Vec<String> {
    let values = ["predicates", "incremental_predicates"].into_iter().filter_map(|key| node.config.get(key));
    let items = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items
        .filter(|item| !item.is_null())
        .map(|item| item.as_str().map_or_else(|| item.to_string(), Into::into))
        .collect()
}

/// The key's columns as SQL, unless a part is an expression.
pub fn key_columns(node: &Node, quote: char) -> Option<Vec<String>> {
    let is_column = |sql: &str| match sql.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
        Some(name) => !name.contains(quote),
        None => {
            sql.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && sql.chars().all(|c| c.is_alphanumeric() || c == '_')
                && !VALUE_WORDS.contains(&sql.to_lowercase().as_str())
        }
    };
    let parts = node.config.unique_key.iter().flat_map(|part| part.split(',')).map(str::trim);
    parts.map(|part| is_column(part).then(|| part.to_owned())).collect()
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
    /// Why a node of this kind and config always runs, and what its work may then change.
    pub(crate) fn obstacle(&self, node: &Node) -> Option<(String, Reach)> {
        let config = &node.config;
        let kind = config.materialized.as_str();
        let is_built_in = self.globals.materialization(kind).is_ok_and(|it| self.globals.is_built_in(&it.package));
        let sql_config = self.descriptor().proof.sql_configs.iter().find(|key| is_set(config.get(key)));
        let (reason, reach) = match &node.kind {
            NodeKind::Function(_) => ("functions always run".into(), Reach::Anything),
            _ if !config.pre_hook.is_empty() || !config.post_hook.is_empty() => {
                ("it has hooks".into(), Reach::Anything)
            }
            _ if is_set(config.get("sql_header")) => ("it has a `sql_header`".into(), Reach::Anything),
            _ if !is_built_in => ("it has a custom materialization".into(), Reach::Anything),
            _ if node.language != Language::Sql => ("it is not written in SQL".into(), Reach::AnyRows),
            NodeKind::Snapshot => ("snapshots always run".into(), Reach::AnyRows),
            _ if config.is_microbatch() => ("its batches follow the clock".into(), Reach::AnyRows),
            _ if !BUILT_IN.contains(&kind) => (format!("`{kind}` models always run"), Reach::AnyRows),
            _ => (format!("its `{}` holds SQL", sql_config?), Reach::AnyRows),
        };
        Some((reason, reach))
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
                .or_else(|it| doubt(format!("its file {}", it.0)))?;
        }
        Ok(rabbet_files::sha256_hex(&bytes))
    }

    pub(crate) fn config_digest(&self, node: &Node) -> String {
        let config: BTreeMap<_, _> = node.config.iter().collect();
        let is_described = node.config.persist_relation_docs || node.config.persist_column_docs;
        let constraints = node.as_model().map(|model| &model.constraints);
        let flags = self.descriptor().behavior_flags.keys().map(String::as_str);
        let flags = flags.chain(["enable_truthy_nulls_equals_macro"]);
        digest(&json!([
            config,
            is_described.then_some((&node.description, &node.columns)),
            node.config.contract.enforced.then_some((constraints, &node.columns)),
            flags.map(|name| self.globals.project().flags.get(name)).collect::<Vec<_>>(),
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
