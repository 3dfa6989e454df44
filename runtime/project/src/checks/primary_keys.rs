//! Infers each model's `primary_key` from its constraints, or else from its tests.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rabbet_manifest::{Constraint, ConstraintKind, Manifest, Node, NodeKind, Value};

/// The columns of one model that each kind of test covers.
#[derive(Default)]
struct TestedColumns<'m> {
    unique: BTreeSet<&'m str>,
    unique_but_disabled: BTreeSet<&'m str>,
    not_null: BTreeSet<&'m str>,
}

impl<'m> TestedColumns<'m> {
    fn key(&self) -> BTreeSet<&'m str> {
        let certain = &(&self.unique | &self.unique_but_disabled) & &self.not_null;
        [&certain, &self.unique, &self.unique_but_disabled]
            .into_iter()
            .find(|set| !set.is_empty())
            .cloned()
            .unwrap_or_default()
    }
}

pub fn infer(manifest: &mut Manifest) {
    let mut evidence: HashMap<&str, TestedColumns> = HashMap::new();
    let disabled = manifest.disabled.values().flatten().filter_map(|it| it.resource().as_node());
    for node in manifest.nodes.values().chain(disabled) {
        let Some((test, Some(model))) = node.as_generic_test().map(|test| (&test.test_metadata, &test.attached_node))
        else {
            continue;
        };
        let found = evidence.entry(model).or_default();
        let covered = match test.name.as_str() {
            "unique" | "unique_combination_of_columns" if node.config.enabled => &mut found.unique,
            "unique" | "unique_combination_of_columns" => &mut found.unique_but_disabled,
            "not_null" => &mut found.not_null,
            _ => continue,
        };
        match (test.kwargs.get("column_name"), test.kwargs.get("combination_of_columns")) {
            (Some(Value::String(column)), _) => covered.extend([column.as_str()]),
            (_, Some(Value::Array(columns))) => covered.extend(columns.iter().filter_map(Value::as_str)),
            _ => {}
        }
    }
    let key_of = |node: &Node| {
        let key = declared(node).or_else(|| evidence.get(node.unique_id.as_str()).map(TestedColumns::key))?;
        Some(key.into_iter().map(str::to_owned).collect::<Vec<_>>())
    };
    let keys: Vec<_> = manifest.nodes.values().map(|node| node.as_model().and_then(|_| key_of(node))).collect();
    for (node, key) in manifest.nodes.values_mut().zip(keys) {
        if let Some(key) = key
            && let NodeKind::Model(model) = &mut Arc::make_mut(node).kind
        {
            model.primary_key = key;
        }
    }
}

fn declared(node: &Node) -> Option<BTreeSet<&str>> {
    let is_key = |constraint: &&Constraint| constraint.kind == ConstraintKind::PrimaryKey;
    if let Some(key) = node.as_model()?.constraints.iter().find(is_key) {
        return Some(key.columns.iter().flatten().map(String::as_str).collect());
    }
    let column = node.columns.iter().find(|column| column.constraints.iter().any(|constraint| is_key(&constraint)))?;
    Some(BTreeSet::from([column.name.as_str()]))
}
