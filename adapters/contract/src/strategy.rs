//! The incremental strategies. Each crosses the contract as the name that a model's config gives it.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// A model's `incremental_strategy`. It also reads as its name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub enum Strategy {
    Append,
    Merge,
    DeleteInsert,
    InsertOverwrite,
    Microbatch,
    Auto,
    /// A project's own, or one that only its adapter knows.
    Custom(String),
}

impl Strategy {
    const BUILT_IN: [Self; 6] =
        [Self::Append, Self::Merge, Self::DeleteInsert, Self::InsertOverwrite, Self::Microbatch, Self::Auto];

    /// Those that need nothing but standard SQL.
    pub const STANDARD: [Self; 5] = [Self::Append, Self::DeleteInsert, Self::Merge, Self::Auto, Self::Microbatch];

    pub fn as_str(&self) -> &str {
        match self {
            Self::Append => "append",
            Self::Merge => "merge",
            Self::DeleteInsert => "delete+insert",
            Self::InsertOverwrite => "insert_overwrite",
            Self::Microbatch => "microbatch",
            Self::Auto => "auto",
            Self::Custom(name) => name,
        }
    }

    /// As it stands in the name of a macro or a model: `delete_insert`.
    pub fn as_identifier(&self) -> String {
        self.replace('+', "_")
    }
}

/// A request that names no strategy gets none of the built-in ones.
impl Default for Strategy {
    fn default() -> Self {
        Self::Custom(String::new())
    }
}

impl From<&str> for Strategy {
    fn from(name: &str) -> Self {
        Self::BUILT_IN.into_iter().find(|strategy| *strategy == name).unwrap_or_else(|| Self::Custom(name.to_owned()))
    }
}

impl From<String> for Strategy {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<Strategy> for String {
    fn from(strategy: Strategy) -> Self {
        strategy.as_str().to_owned()
    }
}

impl Deref for Strategy {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Strategy {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Strategy::{self, *};

    #[test]
    fn a_strategy_crosses_the_contract_as_its_name() {
        let names = json!(["append", "merge", "delete+insert", "insert_overwrite", "microbatch", "auto", "Merge"]);
        let strategies = [Append, Merge, DeleteInsert, InsertOverwrite, Microbatch, Auto, Custom("Merge".into())];
        assert_eq!(json!(strategies), names);
        assert_eq!(serde_json::from_value::<Vec<Strategy>>(names).unwrap(), strategies);
    }

    /// The source of an adapter for contract 0.1.0 may use it as text.
    #[test]
    fn a_strategy_reads_as_its_name() {
        let strategy: Strategy = "delete+insert".into();
        assert!(strategy == "delete+insert" && strategy.as_str() == "delete+insert" && strategy.starts_with("delete"));
        assert_eq!(format!("{strategy}"), "delete+insert");
    }
}
