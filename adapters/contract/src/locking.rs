//! How runs that meet take turns at a relation.

use serde::{Deserialize, Serialize};

use crate::Relation;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct LockRequest {
    #[serde(flatten)]
    pub relation: Relation,
    /// The relation and its scratch names, as the warehouse stores them.
    #[serde(default)]
    pub look_up: Vec<Relation>,
}

/// A warehouse with no locks leaves it empty.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Lock {
    /// These keep other runs from writing the relation until the transaction ends.
    pub statements: Vec<String>,
    /// These take the same lock until the connection is reset.
    pub for_session: Vec<String>,
    /// Answers as [`Metadata::Relations`](crate::Metadata::Relations) does, for the names to look up.
    /// Without it, the host lists the whole schema.
    pub lookup: Option<String>,
}
