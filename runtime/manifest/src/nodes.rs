//! A manifest's nodes by `unique_id`, in order. Those of a saved manifest are each read at their first use.
//!
//! So whoever asks for a node gets all of it, and a pass over [`Nodes::outlines`] reads none.

use std::borrow::Cow;
use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer};

use crate::saved::{Record, SavedFile};
use crate::{Node, Outline, Resource};

#[derive(Clone, Default)]
pub struct Nodes {
    entries: IndexMap<Cow<'static, str>, Entry, RandomState>,
    /// Whether the nodes, their parents and their groups are still those of the saved file.
    pub(crate) has_saved_edges: bool,
}

#[derive(Clone)]
enum Entry {
    Held(Arc<Node>),
    Saved { file: Arc<SavedFile>, record: &'static Record<'static>, read: OnceLock<Arc<Node>> },
}

impl Entry {
    fn node(&self) -> &Arc<Node> {
        match self {
            Self::Held(node) => node,
            Self::Saved { file, record, read } => read.get_or_init(|| Arc::new(file.node(record))),
        }
    }

    fn node_mut(&mut self) -> &mut Arc<Node> {
        match self {
            Self::Held(node) => node,
            Self::Saved { .. } => {
                *self = Self::Held(self.node().clone());
                self.node_mut()
            }
        }
    }

    fn outline(&self) -> Outline<'_> {
        match self {
            Self::Held(node) => Resource::Node(node).outline(),
            Self::Saved { record, .. } => record.outline,
        }
    }
}

impl Nodes {
    pub(crate) fn saved(file: &Arc<SavedFile>, chunks: &[&'static [Record<'static>]]) -> Self {
        let mut entries = IndexMap::with_capacity_and_hasher(chunks.iter().map(|it| it.len()).sum(), <_>::default());
        for record in chunks.iter().copied().flatten() {
            let entry = Entry::Saved { file: file.clone(), record, read: OnceLock::new() };
            entries.insert(record.outline.unique_id.into(), entry);
        }
        Self { entries, has_saved_edges: true }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn contains_key(&self, unique_id: &str) -> bool {
        self.entries.contains_key(unique_id)
    }

    pub fn get(&self, unique_id: &str) -> Option<&Arc<Node>> {
        self.entries.get(unique_id).map(Entry::node)
    }

    pub fn at(&self, position: usize) -> Option<&Arc<Node>> {
        self.entries.get_index(position).map(|(_, entry)| entry.node())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(AsRef::as_ref)
    }

    pub fn values(&self) -> impl Iterator<Item = &Arc<Node>> + Clone {
        self.entries.values().map(Entry::node)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Arc<Node>> {
        self.has_saved_edges = false;
        self.entries.values_mut().map(Entry::node_mut)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<Node>)> {
        self.keys().zip(self.values())
    }

    pub fn outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        self.entries.values().map(Entry::outline)
    }

    pub(crate) fn par_outlines(&self) -> impl IndexedParallelIterator<Item = Outline<'_>> {
        (0..self.len()).into_par_iter().with_min_len(1024).map(|position| self.entries[position].outline())
    }

    /// The nodes whose outline is wanted.
    pub fn filtered(&self, is_wanted: impl Fn(&Outline) -> bool) -> impl Iterator<Item = &Arc<Node>> {
        self.entries.values().filter(move |entry| is_wanted(&entry.outline())).map(Entry::node)
    }

    /// One that replaces another keeps its place.
    pub fn insert(&mut self, node: Arc<Node>) {
        self.has_saved_edges &= self
            .entries
            .get(&*node.unique_id)
            .map(Entry::outline)
            .is_some_and(|old| old.group == node.group.as_deref() && old.parents.iter().eq(&node.depends_on.nodes));
        self.entries.insert(node.unique_id.clone().into(), Entry::Held(node));
    }

    pub fn remove(&mut self, unique_id: &str) {
        self.has_saved_edges &= self.entries.shift_remove(unique_id).is_none();
    }

    /// For each node, where its text is in the saved file, unless it has been replaced.
    pub(crate) fn saved_places(&self) -> impl Iterator<Item = (&str, Option<Range<u64>>)> {
        self.entries.iter().map(|(id, entry)| match entry {
            Entry::Held(_) => (&**id, None),
            Entry::Saved { record, .. } => (&**id, Some(record.text.clone())),
        })
    }
}

impl From<IndexMap<String, Arc<Node>>> for Nodes {
    fn from(nodes: IndexMap<String, Arc<Node>>) -> Self {
        let entries = nodes.into_iter().map(|(id, node)| (id.into(), Entry::Held(node))).collect();
        Self { entries, has_saved_edges: false }
    }
}

impl<'de> Deserialize<'de> for Nodes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        crate::manifest::of_known_types(from).map(Self::from)
    }
}

impl Index<&str> for Nodes {
    type Output = Arc<Node>;

    fn index(&self, unique_id: &str) -> &Arc<Node> {
        self.entries[unique_id].node()
    }
}

impl Index<usize> for Nodes {
    type Output = Arc<Node>;

    fn index(&self, position: usize) -> &Arc<Node> {
        self.entries[position].node()
    }
}

impl std::fmt::Debug for Nodes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
