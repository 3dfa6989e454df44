//! What the run knows of the warehouse's relations, so that it asks once for each schema.
//!
//! Each change returns how to undo it, for when its transaction rolls back.

use std::collections::{HashMap, HashSet};

use rabbet_context::{Relation, RelationKind};

/// A relation's name as the warehouse stores it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    pub schema: SchemaName,
    pub identifier: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SchemaName {
    pub database: Option<String>,
    pub name: String,
}

impl SchemaName {
    pub fn folded(&self) -> Self {
        Self { database: self.database.as_deref().map(str::to_lowercase), name: self.name.to_lowercase() }
    }
}

impl Name {
    fn folded(&self) -> Self {
        Self { schema: self.schema.folded(), identifier: self.identifier.to_lowercase() }
    }
}

/// Stays with a relation when it is renamed, as a view's dependence does.
pub(crate) type Id = usize;

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: Name,
    pub relation: Relation,
    dependents: Vec<Id>,
}

impl Entry {
    pub fn is_function(&self) -> bool {
        self.relation.kind == Some(RelationKind::Function)
    }
}

pub(crate) struct Undo(Id, Option<Entry>);

#[derive(Default)]
pub(crate) struct Cache {
    entries: Vec<Option<Entry>>,
    by_folded_name: HashMap<Name, Vec<Id>>,
    listed: HashSet<SchemaName>,
    unlistable: HashSet<SchemaName>,
    /// Views that were kept when this run replaced something that they read.
    kept: HashSet<Id>,
}

impl Cache {
    pub fn is_listed(&self, schema: &SchemaName) -> bool {
        self.listed.contains(&schema.folded())
    }

    pub fn mark_listed(&mut self, schema: &SchemaName) {
        self.listed.insert(schema.folded());
    }

    /// The cache then knows only what this run does in the schema, and what it looks up by name.
    pub fn mark_unlistable(&mut self, schema: &SchemaName) {
        self.mark_listed(schema);
        self.unlistable.insert(schema.folded());
    }

    pub fn is_unlistable(&self, schema: &SchemaName) -> bool {
        self.unlistable.contains(&schema.folded())
    }

    /// The relations of this name, in any letter case.
    pub fn like(&self, name: &Name) -> impl Iterator<Item = (Id, &Entry)> + use<'_> {
        let ids = self.by_folded_name.get(&name.folded()).into_iter().flatten();
        ids.filter_map(|id| Some((*id, self.entry(*id)?)))
    }

    pub fn in_schema(&self, schema: &SchemaName) -> impl Iterator<Item = (Id, &Entry)> + use<'_> {
        let schema = schema.folded();
        let entries = self.entries.iter().enumerate().filter_map(|(id, entry)| Some((id, entry.as_ref()?)));
        entries.filter(move |(_, entry)| entry.name.schema.folded() == schema)
    }

    pub fn entry(&self, id: Id) -> Option<&Entry> {
        self.entries.get(id)?.as_ref()
    }

    /// Adds a relation, or with `id` renames or replaces that one.
    pub fn put(&mut self, id: Option<Id>, name: Name, relation: Relation) -> Undo {
        let id = id.unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() - 1
        });
        let dependents = self.entry(id).map(|entry| entry.dependents.clone()).unwrap_or_default();
        self.set(id, Some(Entry { name, relation, dependents }))
    }

    pub fn add_dependent(&mut self, referenced: Id, dependent: Id) {
        if let Some(Some(entry)) = self.entries.get_mut(referenced) {
            entry.dependents.push(dependent);
        }
    }

    /// The views on one relation now read another.
    pub fn move_dependents(&mut self, from: Id, to: Id) {
        self.kept.extend(self.dependents(from));
        let entry = self.entries.get_mut(from).and_then(Option::as_mut);
        for dependent in entry.map(|entry| std::mem::take(&mut entry.dependents)).unwrap_or_default() {
            self.add_dependent(to, dependent);
        }
    }

    pub fn was_kept(&self, id: Id) -> bool {
        self.kept.contains(&id)
    }

    /// The views on a relation, and those on them.
    pub fn dependents(&self, id: Id) -> Vec<Id> {
        let (mut found, mut pending) = (HashSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            let direct = self.entry(id).into_iter().flat_map(|entry| &entry.dependents);
            pending.extend(direct.filter(|id| self.entry(**id).is_some() && found.insert(**id)));
        }
        found.into_iter().collect()
    }

    pub fn remove(&mut self, id: Id) -> Undo {
        self.set(id, None)
    }

    pub fn undo(&mut self, changes: Vec<Undo>) {
        for Undo(id, entry) in changes.into_iter().rev() {
            self.set(id, entry);
        }
    }

    fn set(&mut self, id: Id, entry: Option<Entry>) -> Undo {
        let before = self.entries[id].take();
        if let Some(ids) = before.as_ref().and_then(|old| self.by_folded_name.get_mut(&old.name.folded())) {
            ids.retain(|other| *other != id);
        }
        if let Some(new) = &entry {
            self.by_folded_name.entry(new.name.folded()).or_default().push(id);
        }
        self.entries[id] = entry;
        Undo(id, before)
    }
}
