//! `column_lineage.json`: each column's direct parents.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

pub const COLUMN_LINEAGE_FILE: &str = "column_lineage.json";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ColumnId {
    /// A `unique_id`.
    pub node: String,
    pub column: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Parents {
    pub known: BTreeSet<ColumnId>,
    /// Why there may be more.
    pub unknown: Option<String>,
}

#[derive(Debug, Default)]
pub struct NodeLineage {
    /// In order, each with those that give its value.
    pub columns: Vec<(String, Parents)>,
    /// Why there may be more columns.
    pub unknown: Option<String>,
    /// Those that join, filter, group or order its rows.
    pub rows: Parents,
}

/// By `unique_id`.
#[derive(Debug, Default)]
pub struct ColumnLineage(pub BTreeMap<String, NodeLineage>);

impl Parents {
    pub fn unknown(reason: &str) -> Self {
        Self { known: BTreeSet::new(), unknown: Some(reason.to_owned()) }
    }

    fn if_whole(&self) -> Option<&BTreeSet<ColumnId>> {
        self.unknown.is_none().then_some(&self.known)
    }
}

impl NodeLineage {
    /// Letter case counts only among columns that differ in nothing else.
    pub fn column(&self, name: &str) -> Option<&(String, Parents)> {
        let like = || self.columns.iter().find(|(own, _)| own.to_lowercase() == name.to_lowercase());
        self.columns.iter().find(|(own, _)| own == name).or_else(like)
    }

    /// Why any part of it could not be traced.
    pub fn doubt(&self) -> Option<&str> {
        let parts = self.columns.iter().map(|(_, parents)| parents).chain([&self.rows]);
        self.unknown.as_deref().or_else(|| parts.filter_map(|it| it.unknown.as_deref()).next())
    }
}

struct ByName<'a>(&'a NodeLineage);

impl Serialize for ByName<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.columns.iter().map(|(name, parents)| (name, parents.if_whole())))
    }
}

#[derive(Serialize)]
struct Stored<'a> {
    format: u32,
    nodes: BTreeMap<&'a str, ByName<'a>>,
    rows: BTreeMap<&'a str, Option<&'a BTreeSet<ColumnId>>>,
    unknown: BTreeMap<&'a str, &'a str>,
}

impl Serialize for ColumnLineage {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let each = || self.0.iter().map(|(id, node)| (id.as_str(), node));
        Stored {
            format: FORMAT,
            nodes: each().map(|(id, node)| (id, ByName(node))).collect(),
            rows: each().map(|(id, node)| (id, node.rows.if_whole())).collect(),
            unknown: each().filter_map(|(id, node)| Some((id, node.doubt()?))).collect(),
        }
        .serialize(to)
    }
}
