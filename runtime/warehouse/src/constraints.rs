//! Writes a contract's columns and constraints as standard SQL, as far as the adapter supports them.

use rabbet_contract::{ConstraintSupport, Descriptor};
use rabbet_report::{Result, Warning, warn_or_error};
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct DeclaredColumn {
    name: String,
    #[serde(default)]
    quote: Option<bool>,
    #[serde(default)]
    data_type: Option<String>,
    #[serde(default)]
    constraints: Vec<Constraint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Constraint {
    r#type: String,
    name: Option<String>,
    expression: Option<String>,
    columns: Vec<String>,
    to: Option<String>,
    to_columns: Vec<String>,
    warn_unenforced: Option<bool>,
    warn_unsupported: Option<bool>,
}

pub(crate) fn column_definition(descriptor: &Descriptor, column: &DeclaredColumn) -> Result<String> {
    let name = if column.quote == Some(true) { descriptor.relations.quote(&column.name) } else { column.name.clone() };
    let mut parts = vec![name, column.data_type.clone().unwrap_or_default()];
    for constraint in &column.constraints {
        parts.extend(constraint.clause(descriptor, None)?);
    }
    Ok(parts.join(" "))
}

pub(crate) fn table_constraint(descriptor: &Descriptor, constraint: &Constraint) -> Result<Option<String>> {
    let clause = constraint.clause(descriptor, Some(&format!("({})", constraint.columns.join(", "))))?;
    let name = constraint.name.as_ref().map(|name| format!("constraint {name} ")).unwrap_or_default();
    Ok(clause.map(|clause| name + &clause))
}

impl Constraint {
    /// `columns` is the bracketed list of a table's constraint; a column's has none.
    fn clause(&self, descriptor: &Descriptor, columns: Option<&str>) -> Result<Option<String>> {
        if !self.is_supported(descriptor)? {
            return Ok(None);
        }
        let expression = self.expression.as_deref().filter(|expression| !expression.is_empty());
        let words = |words: &[Option<&str>]| Some(words.iter().flatten().copied().collect::<Vec<_>>().join(" "));
        Ok(match self.r#type.as_str() {
            "check" => expression.map(|expression| format!("check ({expression})")),
            "not_null" if columns.is_none() => words(&[Some("not null"), expression]),
            "unique" => words(&[Some("unique"), expression, columns]),
            "primary_key" => words(&[Some("primary key"), expression, columns]),
            "foreign_key" => self.referenced(descriptor).as_deref().or(expression).and_then(|referenced| {
                words(&[columns.and(Some("foreign key")), columns, Some("references"), Some(referenced)])
            }),
            "custom" => expression.map(str::to_owned),
            _ => None,
        })
    }

    fn referenced(&self, descriptor: &Descriptor) -> Option<String> {
        let table = self.to.as_deref().filter(|_| !self.to_columns.is_empty())?;
        let parts = rabbet_sql::name_parts(table, &descriptor.relations);
        let first = if descriptor.capabilities.local_foreign_keys { parts.len().saturating_sub(2) } else { 0 };
        Some(format!("{} ({})", parts[first..].join("."), self.to_columns.join(", ")))
    }

    fn is_supported(&self, descriptor: &Descriptor) -> Result<bool> {
        let (kind, adapter) = (&self.r#type, &descriptor.name);
        let support = descriptor.capabilities.constraints.get(kind).copied().unwrap_or_default();
        match support {
            _ if kind == "custom" => return Ok(true),
            ConstraintSupport::NotSupported if self.warn_unsupported != Some(false) => {
                let message = format!("{adapter} has no `{kind}` constraints, so this one is left out.");
                warn_or_error(Warning::ConstraintNotSupported, message)?;
            }
            ConstraintSupport::NotEnforced if self.warn_unenforced != Some(false) => {
                let message = format!("{adapter} records `{kind}` constraints, but does not enforce them.");
                warn_or_error(Warning::ConstraintNotEnforced, message)?;
            }
            _ => {}
        }
        Ok(support != ConstraintSupport::NotSupported)
    }
}
