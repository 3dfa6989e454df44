//! Compares a model's contract with its earlier one. A breaking change is an error for a versioned model, and a
//! warning for any other.

use jiff::Timestamp;
use rabbet_manifest::{Constraint, ConstraintKind, Node};
use rabbet_report::{Diagnostic, Location, Result, Warning, warn_or_error};

pub(super) fn contract_changed(old: &Node, new: &Node, enforced: &[ConstraintKind]) -> Result<bool> {
    if new.as_model().is_none() || !old.contract.enforced {
        return Ok(new.as_model().is_some() && new.contract.enforced);
    }
    if new.contract.enforced && same_terms(old, new) {
        return Ok(false);
    }
    report(new, &breaking_changes(old, new, enforced))?;
    Ok(true)
}

/// For a model that is gone. One past its deprecation date may go.
pub(super) fn check_removal(old: &Node) -> Result<()> {
    let Some(model) = old.as_model().filter(|_| old.contract.enforced) else { return Ok(()) };
    let deprecated_at = model.deprecation_date.as_deref().and_then(|date| date.parse::<Timestamp>().ok());
    if deprecated_at.is_some_and(|date| date < Timestamp::now()) {
        return Ok(());
    }
    report(old, &[format!("the contracted model `{}` was deleted, renamed or disabled", old.unique_id)])
}

/// The terms themselves are compared, since checksums differ between tools.
fn same_terms(old: &Node, new: &Node) -> bool {
    let same_columns = old.columns.len() == new.columns.len()
        && old.columns.iter().all(|before| {
            let now = new.columns.named(&before.name);
            now.is_some_and(|now| now.data_type == before.data_type && now.constraints == before.constraints)
        });
    let same_table = old.config.materialized == new.config.materialized && constraints(old) == constraints(new);
    same_columns && (same_table || !(old.config.holds_constraints() || new.config.holds_constraints()))
}

fn breaking_changes(old: &Node, new: &Node, enforced: &[ConstraintKind]) -> Vec<String> {
    let lost = |before: &[Constraint], now: &[Constraint], owner: &str| -> Vec<String> {
        let removed = before
            .iter()
            .filter(|it| old.config.holds_constraints() && enforced.contains(&it.kind) && !now.contains(it));
        removed
            .map(|it| {
                format!("the constraint `{}` on {owner} was removed", it.name.as_deref().unwrap_or(it.kind.as_str()))
            })
            .collect()
    };
    let mut changes = Vec::new();
    if !new.contract.enforced {
        changes.push("the contract is no longer enforced".to_owned());
    }
    for before in old.columns.iter() {
        let Some(now) = new.columns.named(&before.name) else {
            changes.push(format!("the column `{}` was removed", before.name));
            continue;
        };
        let [was, is] = [before, now].map(|column| column.data_type.as_deref().unwrap_or_default());
        if type_name(was) != type_name(is) {
            changes.push(format!("the type of `{}` changed from {was} to {is}", before.name));
        }
        changes.extend(lost(&before.constraints, &now.constraints, &format!("`{}`", before.name)));
    }
    changes.extend(lost(constraints(old), constraints(new), "the model"));
    let had_constraints = !constraints(old).is_empty() || old.columns.iter().any(|it| !it.constraints.is_empty());
    if had_constraints && old.config.holds_constraints() && !new.config.holds_constraints() {
        changes.push(format!("it became a {}, which enforces no constraint", new.config.materialized));
    }
    changes
}

/// A type without its size, since a new size breaks no reader.
fn type_name(data_type: &str) -> String {
    data_type.split('(').next().unwrap_or_default().trim().to_lowercase()
}

fn constraints(node: &Node) -> &[Constraint] {
    node.as_model().map_or(&[], |model| &model.constraints)
}

fn report(node: &Node, changes: &[String]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let message = format!("Breaking change to the contract of {}:\n  - {}", node.subject(), changes.join("\n  - "));
    if node.version().is_none() {
        return warn_or_error(Warning::UnversionedBreakingChange, message);
    }
    let error = Diagnostic::runtime(message).at(Location::file(&node.original_file_path));
    Err(error.hint("make the change in a new version of the model"))
}
