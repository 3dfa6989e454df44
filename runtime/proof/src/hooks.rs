//! Hooks that cannot change rows: `analyze`, grants, comments and indexes.
//!
//! What such a hook did to the node's own relation is among that relation's attributes, or is its statistics, so it
//! holds while the node is skipped. One that is about anything else is run again.

use rabbet_contract::Descriptor;
use rabbet_sql::{Maintenance, MaintenanceKind, maintenance, meaning};

use crate::name::table_case;
use crate::{Name, digest};

pub fn statements(descriptor: &Descriptor, hook: &str) -> Option<Vec<Maintenance>> {
    maintenance(hook, &descriptor.syntax, table_case(descriptor))
}

/// Of the rendered hooks, in any order.
pub fn hooks_digest(descriptor: &Descriptor, hooks: &[String]) -> String {
    let mut meanings: Vec<_> = hooks.iter().map(|hook| meaning(hook, &descriptor.syntax)).collect();
    meanings.sort();
    digest(&meanings)
}

pub struct Hooks {
    pub digest: String,
    pub to_run_on_skip: Vec<String>,
}

impl Hooks {
    /// None if they keep the node from being skipped.
    pub fn harmless(descriptor: &Descriptor, own: &Name, hooks: &[String]) -> Option<Self> {
        Some(Self { to_run_on_skip: to_run_on_skip(descriptor, own, hooks)?, digest: hooks_digest(descriptor, hooks) })
    }
}

fn to_run_on_skip(descriptor: &Descriptor, own: &Name, hooks: &[String]) -> Option<Vec<String>> {
    let each = hooks.iter().map(|hook| statements(descriptor, hook)).collect::<Option<Vec<_>>>()?;
    let is_own = |it: &Maintenance| !it.relations.is_empty() && it.relations.iter().all(|parts| own.is_spelled(parts));
    let makes_own_index =
        each.iter().flatten().any(|it| is_own(it) && matches!(it.kind, MaintenanceKind::CreateIndex { .. }));
    let holds = |it: &Maintenance| is_own(it) || makes_own_index && it.kind == MaintenanceKind::DropIndex;
    let can_repeat = |it: &Maintenance| match it.kind {
        MaintenanceKind::CreateIndex { if_not_exists, .. } => if_not_exists,
        MaintenanceKind::DropIndex => false,
        MaintenanceKind::Analyze | MaintenanceKind::Grant | MaintenanceKind::Revoke | MaintenanceKind::Comment => true,
    };
    let others = hooks.iter().zip(&each).filter(|(_, statements)| !statements.iter().all(holds));
    others.map(|(hook, statements)| statements.iter().all(can_repeat).then(|| hook.clone())).collect()
}
