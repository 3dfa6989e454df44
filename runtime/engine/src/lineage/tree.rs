//! What one column comes from and what depends on it, as `rabbet lineage` prints it.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use rabbet_docs::{ColumnId, ColumnLineage, Parents};
use rabbet_manifest::{Manifest, Resource};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    /// One column gives the other its value.
    Value,
    /// The column only joins, filters, groups or orders the node's rows.
    Rows,
    Unknown,
}

#[derive(Serialize)]
struct Branch<'a> {
    role: Role,
    node: &'a str,
    /// None for a node as a whole.
    column: Option<&'a str>,
    /// Why it is unknown.
    reason: Option<&'a str>,
    /// Its branches are where it first stood.
    is_repeated: bool,
    branches: Vec<Branch<'a>>,
}

#[derive(Serialize)]
pub struct ColumnTree<'a> {
    node: &'a str,
    column: &'a str,
    upstream: Vec<Branch<'a>>,
    downstream: Vec<Branch<'a>>,
}

type Key<'a> = (&'a str, &'a str);

fn key(id: &ColumnId) -> Key<'_> {
    (&id.node, &id.column)
}

impl<'a> Branch<'a> {
    fn leaf(role: Role, node: &'a str, column: Option<&'a str>, reason: Option<&'a str>) -> Self {
        Self { role, node, column, reason, is_repeated: false, branches: Vec::new() }
    }
}

struct Walk<'a> {
    lineage: &'a ColumnLineage,
    manifest: &'a Manifest,
    /// What each column is a parent of: another column, or with none a node's rows.
    readers: HashMap<Key<'a>, Vec<(&'a str, Option<&'a str>)>>,
    seen: HashSet<Key<'a>>,
    /// The nodes whose rows, or whose doubtful children, have been listed.
    seen_nodes: HashSet<&'a str>,
}

impl<'a> Walk<'a> {
    fn branch(&mut self, column: Key<'a>, next: fn(&mut Self, Key<'a>) -> Vec<Branch<'a>>) -> Branch<'a> {
        let is_repeated = !self.seen.insert(column);
        let branches = if is_repeated { Vec::new() } else { next(self, column) };
        Branch { is_repeated, branches, ..Branch::leaf(Role::Value, column.0, Some(column.1), None) }
    }

    fn upstream(&mut self, (node, column): Key<'a>) -> Vec<Branch<'a>> {
        let Some(lineage) = self.lineage.0.get(node) else { return Vec::new() };
        let unknown =
            |parents: &'a Parents| Some(Branch::leaf(Role::Unknown, node, None, Some(parents.unknown.as_deref()?)));
        let own = lineage.column(column).map(|(_, parents)| parents);
        let values = own.iter().flat_map(|parents| &parents.known);
        let mut branches: Vec<_> = values.map(|parent| self.branch(key(parent), Self::upstream)).collect();
        if self.seen_nodes.insert(node) {
            let choosers = lineage.rows.known.iter().filter(|it| own.is_none_or(|own| !own.known.contains(it)));
            branches.extend(choosers.map(|it| Branch::leaf(Role::Rows, &it.node, Some(&it.column), None)));
        }
        branches.extend(own.and_then(unknown).or_else(|| unknown(&lineage.rows)));
        branches
    }

    fn downstream(&mut self, column: Key<'a>) -> Vec<Branch<'a>> {
        let mut branches = Vec::new();
        for (node, reader) in self.readers.get(&column).cloned().unwrap_or_default() {
            branches.push(match reader {
                Some(reader) => self.branch((node, reader), Self::downstream),
                None => Branch::leaf(Role::Rows, node, None, None),
            });
        }
        if self.seen_nodes.insert(column.0) {
            let is_child =
                |id: &str| self.manifest.resource(id).is_some_and(|it| it.parents().iter().any(|it| it == column.0));
            let doubts =
                self.lineage.0.iter().filter_map(|(id, node)| Some((id, node.doubt()?))).filter(|(id, _)| is_child(id));
            branches.extend(doubts.map(|(id, reason)| Branch::leaf(Role::Unknown, id, None, Some(reason))));
        }
        branches
    }
}

impl<'a> ColumnTree<'a> {
    pub fn new(lineage: &'a ColumnLineage, manifest: &'a Manifest, node: &'a str, column: &'a str) -> Self {
        let mut readers: HashMap<_, Vec<_>> = HashMap::new();
        for (id, child) in &lineage.0 {
            let parts = child.columns.iter().map(|(name, parents)| (Some(name.as_str()), parents));
            for (name, parents) in parts.chain([(None, &child.rows)]) {
                parents.known.iter().for_each(|it| readers.entry(key(it)).or_default().push((id.as_str(), name)));
            }
        }
        let mut walk = Walk { lineage, manifest, readers, seen: HashSet::new(), seen_nodes: HashSet::new() };
        let upstream = walk.branch((node, column), Walk::upstream).branches;
        (walk.seen, walk.seen_nodes) = Default::default();
        Self { node, column, upstream, downstream: walk.branch((node, column), Walk::downstream).branches }
    }

    pub fn to_text(&self, manifest: &Manifest) -> String {
        let mut text = format!("{}.{}", name(manifest, self.node), self.column);
        for (title, branches) in [("Comes from", &self.upstream), ("Is used by", &self.downstream)] {
            _ = write!(text, "\n\n{title}{}", if branches.is_empty() { " no column." } else { ":" });
            write_branches(&mut text, branches, "", manifest);
        }
        text
    }
}

fn name(manifest: &Manifest, id: &str) -> String {
    match manifest.resource(id) {
        Some(Resource::Node(node)) => node.search_name(),
        Some(Resource::Source(source)) => format!("{}.{}", source.source_name, source.name),
        _ => id.to_owned(),
    }
}

fn write_branches(text: &mut String, branches: &[Branch], indent: &str, manifest: &Manifest) {
    for (place, branch) in branches.iter().enumerate() {
        let (mark, below) = if place + 1 == branches.len() { ("└─", "   ") } else { ("├─", "│  ") };
        let note = match (branch.role, branch.column) {
            (Role::Value, _) => if branch.is_repeated { " (as above)" } else { "" }.to_owned(),
            (Role::Rows, Some(_)) => " (only chooses rows)".to_owned(),
            (Role::Rows, None) => " (to choose its rows)".to_owned(),
            (Role::Unknown, _) => format!(" (unknown: {})", branch.reason.unwrap_or_default()),
        };
        let column = branch.column.map(|column| format!(".{column}")).unwrap_or_default();
        _ = write!(text, "\n{indent}{mark} {}{column}{note}", name(manifest, branch.node));
        write_branches(text, &branch.branches, &format!("{indent}{below}"), manifest);
    }
}
