//! A relation's kind, and the settings that each part of its name has.

use std::str::FromStr;

use rabbet_jinja::{Result, Value};
use rabbet_report::Diagnostic;

use crate::values::field;

/// Whether each part of a name is printed, or quoted.
pub type Policy = rabbet_contract::NameParts;

/// The parts of a [`Policy`] that someone chose to set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PolicyChange {
    pub database: Option<bool>,
    pub schema: Option<bool>,
    pub identifier: Option<bool>,
}

impl PolicyChange {
    pub fn applied_to(self, policy: Policy) -> Policy {
        Policy {
            database: self.database.unwrap_or(policy.database),
            schema: self.schema.unwrap_or(policy.schema),
            identifier: self.identifier.unwrap_or(policy.identifier),
        }
    }

    pub(crate) fn of(mapping: &Value) -> Self {
        let part = |name| field(mapping, name).map(|setting| setting.is_true());
        Self { database: part("database"), schema: part("schema"), identifier: part("identifier") }
    }
}

pub(crate) fn policy_value(policy: Policy) -> Value {
    Value::dict([("database", policy.database), ("schema", policy.schema), ("identifier", policy.identifier)])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelationKind {
    Table,
    View,
    Cte,
    MaterializedView,
    Ephemeral,
    External,
    PointerTable,
    Function,
    DynamicTable,
    StreamingTable,
    Dictionary,
}

impl RelationKind {
    /// Each kind, with the name of its constant in Jinja.
    pub(crate) const CONSTANTS: [(&str, Self); 11] = [
        ("Table", Self::Table),
        ("View", Self::View),
        ("CTE", Self::Cte),
        ("MaterializedView", Self::MaterializedView),
        ("Ephemeral", Self::Ephemeral),
        ("External", Self::External),
        ("PointerTable", Self::PointerTable),
        ("Function", Self::Function),
        ("DynamicTable", Self::DynamicTable),
        ("StreamingTable", Self::StreamingTable),
        ("Dictionary", Self::Dictionary),
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::View => "view",
            Self::Cte => "cte",
            Self::MaterializedView => "materialized_view",
            Self::Ephemeral => "ephemeral",
            Self::External => "external",
            Self::PointerTable => "pointer_table",
            Self::Function => "function",
            Self::DynamicTable => "dynamic_table",
            Self::StreamingTable => "streaming_table",
            Self::Dictionary => "dictionary",
        }
    }
}

impl FromStr for RelationKind {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        let kinds = Self::CONSTANTS.map(|(_, kind)| kind);
        kinds.into_iter().find(|kind| kind.as_str() == name).ok_or_else(|| {
            Diagnostic::compilation(format!("`{name}` is not a type of relation"))
                .hint(format!("the types are {}", kinds.map(Self::as_str).join(", ")))
        })
    }
}
