//! What statements have left in a session, and the statements that take it back.
//!
//! Snowflake has no statement that resets a session. A new sign-in does, but that may need a person or a fresh token.

use std::collections::BTreeSet;

use rabbet_sql::{SessionChange, TransactionControl, session_change, transaction_control};
use serde::Deserialize;

use crate::profile::Profile;

/// A session's current role, warehouse, database and schema, as they are stored.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Place {
    #[serde(rename = "roleName", alias = "finalRoleName")]
    role: Option<String>,
    #[serde(rename = "warehouseName", alias = "finalWarehouseName")]
    warehouse: Option<String>,
    #[serde(rename = "databaseName", alias = "finalDatabaseName")]
    database: Option<String>,
    #[serde(rename = "schemaName", alias = "finalSchemaName")]
    schema: Option<String>,
}

#[derive(Default)]
pub struct Traces {
    /// After a statement that may have changed it.
    place: Option<Place>,
    parameters: BTreeSet<String>,
    variables: BTreeSet<String>,
    temporary: BTreeSet<String>,
    /// A definition is taken to have ended the transaction, but a `rollback` makes sure.
    has_begun: bool,
    is_unknown: bool,
}

impl Traces {
    /// `place` is what the statement's result says, or none if it failed.
    pub fn note(&mut self, sql: &str, profile: &Profile, place: Option<Place>) {
        if let Some(control) = transaction_control(sql, &profile.syntax).filter(|_| place.is_some()) {
            self.has_begun = control == TransactionControl::Begin;
        }
        match (session_change(sql, &profile.syntax), place) {
            // A procedure may have got half-way.
            (SessionChange::Unknown, _) => self.lose_track(),
            (SessionChange::None, _) | (_, None) => {}
            (SessionChange::Place, place) => self.place = place,
            (SessionChange::SetsParameters(names), _) => self.parameters.extend(names),
            (SessionChange::UnsetsParameters(names), _) => {
                self.parameters.retain(|name| !names.contains(name));
                self.parameters.extend(names.into_iter().filter(|name| profile.parameters.contains_key(name)));
            }
            (SessionChange::SetsVariables(names), _) => self.variables.extend(names),
            (SessionChange::CreatesTemporary(name), _) => drop(self.temporary.insert(name)),
            // After a `use`, the same short name may mean another table.
            (SessionChange::Drops(name), _) if self.place.is_none() || name.split('.').count() > 2 => {
                self.temporary.remove(&name);
            }
            (SessionChange::Drops(_), _) => {}
        }
    }

    pub fn note_rollback(&mut self) {
        self.has_begun = false;
    }

    pub fn lose_track(&mut self) {
        self.is_unknown = true;
    }

    /// None if only a new session is sure to be clean.
    ///
    /// A temporary table is never dropped from here. If it were gone already, that would drop a real one of its name.
    pub fn undoing(self, first: &Place, profile: &Profile) -> Option<Vec<String>> {
        if self.is_unknown || !self.temporary.is_empty() {
            return None;
        }
        let mut statements = Vec::from_iter(self.has_begun.then(|| "rollback".to_owned()));
        statements.extend(self.place.map_or(Some(Vec::new()), |place| place.way_back(first))?);
        statements.extend(self.parameters.iter().map(|name| match profile.parameters.get(name) {
            None => format!("alter session unset {name}"),
            Some(value) => {
                let literal = value.as_str().map_or_else(|| value.to_string(), |text| profile.syntax.literal(text));
                format!("alter session set {name} = {literal}")
            }
        }));
        statements.extend(self.variables.iter().map(|name| format!("unset {name}")));
        Some(statements)
    }
}

impl Place {
    /// None if the session began without one that it has now, since no statement takes that away.
    fn way_back(&self, first: &Self) -> Option<Vec<String>> {
        // Each session has a role, so Snowflake has not said where this one is.
        self.role.as_ref()?;
        let quoted = |name: &Option<String>| Some(format!("\"{}\"", name.as_ref()?.replace('"', "\"\"")));
        let mut statements = Vec::new();
        if self.role != first.role {
            statements.push(format!("use role {}", quoted(&first.role)?));
        }
        if self.warehouse != first.warehouse {
            statements.push(format!("use warehouse {}", quoted(&first.warehouse)?));
        }
        if (&self.database, &self.schema) != (&first.database, &first.schema) {
            statements.push(format!("use schema {}.{}", quoted(&first.database)?, quoted(&first.schema)?));
        }
        Some(statements)
    }
}
