//! Finds relations in the cache, and keeps it true as they change.

use rabbet_context::{Context, Relation, RelationKind};
use rabbet_contract::LetterCase;
use rabbet_jinja::Args;
use rabbet_report::{Diagnostic, Result};

use crate::cache::{Cache, Entry, Id, Name, SchemaName, Undo};
use crate::{Session, names};

impl Session {
    /// The table or view of this name. A function counts only if `relation` is one.
    pub fn get_relation(&self, context: &Context, relation: &Relation) -> Result<Option<Relation>> {
        let Some(name) = self.name_of(relation) else { return Ok(None) };
        if let Some(stand_in) = self.stand_in_for(relation) {
            return Ok(Some(stand_in.relation));
        }
        self.list(context, [name.schema.clone()], &[])?;
        if self.is_readable_but_unlisted(relation, &name)? {
            return Ok(Some(relation.clone().with_kind(RelationKind::Table)));
        }
        let cache = self.warehouse.cache.lock();
        if let Some(id) = self.find(&cache, relation) {
            return Ok(cache.entry(id).map(|entry| entry.relation.clone()));
        }
        if cache.is_unlistable(&name.schema) {
            drop(cache);
            let found = context.call_macro("rabbet_find_relation", Args::of([relation.clone().into()]))?;
            return found.given().as_ref().map(Relation::of).transpose();
        }
        match cache.like(&name).find(|(_, entry)| !entry.is_function() && entry.name != name) {
            Some((_, near)) => Err(Diagnostic::compilation(format!(
                "{} was looked for, and {} was found, which is only an approximate match",
                relation.render(),
                near.relation.render()
            ))
            .hint("rename or drop the one that was found, or change `quoting`")),
            None => Ok(None),
        }
    }

    /// A name may stand for many tables, as `events_*`, or for a part of one, as `events$2024`. No listing has those.
    fn is_readable_but_unlisted(&self, relation: &Relation, name: &Name) -> Result<bool> {
        let may_be = name.identifier.contains(['*', '$']) && self.warehouse.cache.lock().like(name).next().is_none();
        Ok(may_be && relation.kind != Some(RelationKind::Function) && !self.columns(relation)?.is_empty())
    }

    pub fn cache_added(&self, relation: &Relation) {
        self.change_cache(|cache| {
            let id = self.find(cache, relation);
            // As in dbt, one that is known stays as it was listed. A node's own relation does not say its format.
            let known = id.and_then(|id| cache.entry(id)).map(|entry| &entry.relation);
            let mut added = known.filter(|known| known.kind == relation.kind).unwrap_or(relation).clone();
            added.format = relation.format.clone().or(added.format);
            self.name_of(relation).map(|name| cache.put(id, name, added)).into_iter().collect()
        });
    }

    pub(crate) fn cache_dropped(&self, relation: &Relation) {
        self.keep_after_node(relation);
        self.change_cache(|cache| self.find(cache, relation).map(|id| remove_all(cache, id)).unwrap_or_default());
    }

    pub(crate) fn cache_renamed(&self, from: &Relation, to: &Relation) {
        self.keep_after_node(from);
        self.change_cache(|cache| {
            let id = self.find(cache, from);
            let mut renamed = to.clone();
            renamed.kind = id.and_then(|id| cache.entry(id)?.relation.kind).or(to.kind).or(from.kind);
            let replaced = self.find(cache, to).filter(|other| Some(*other) != id).map(|other| cache.remove(other));
            replaced.into_iter().chain(self.name_of(to).map(|name| cache.put(id, name, renamed))).collect()
        });
    }

    pub fn list_relations(&self, context: &Context, schema: &Relation) -> Result<Vec<Relation>> {
        let Some(schema) = self.schema_of(schema) else { return Ok(Vec::new()) };
        self.list(context, [schema.clone()], &[])?;
        Ok(self.warehouse.cache.lock().in_schema(&schema).map(|(_, entry)| entry.relation.clone()).collect())
    }

    pub(crate) fn cache_schema_dropped(&self, schema: &Relation) {
        let Some(schema) = self.schema_of(schema) else { return };
        self.change_cache(|cache| {
            let ids: Vec<_> = cache.in_schema(&schema).map(|(id, _)| id).collect();
            ids.into_iter().flat_map(|id| remove_all(cache, id)).collect()
        });
    }

    pub(crate) fn dependents(&self, relation: &Relation) -> Vec<(Id, Entry)> {
        let cache = self.warehouse.cache.lock();
        let ids = self.find(&cache, relation).map(|id| cache.dependents(id)).unwrap_or_default();
        ids.into_iter().filter_map(|id| Some((id, cache.entry(id)?.clone()))).collect()
    }

    pub(crate) fn cache_dependents_moved(&self, from: &Relation, to: &Relation) {
        let mut cache = self.warehouse.cache.lock();
        if let Some((from, to)) = self.find(&cache, from).zip(self.find(&cache, to)) {
            cache.move_dependents(from, to);
        }
    }

    pub(crate) fn outlived_its_input(&self, relation: &Relation) -> bool {
        let cache = self.warehouse.cache.lock();
        self.find(&cache, relation).is_some_and(|id| cache.was_kept(id))
    }

    /// One spelling for all that name the relation within its schema.
    pub fn stored_name(&self, relation: &Relation) -> String {
        names::comparison_key(&self.descriptor().relations, &self.as_stored(relation).name)
    }

    /// Whether both name one relation in the warehouse.
    pub fn are_same(&self, a: &Relation, b: &Relation) -> bool {
        let same = |a: &str, b: &str| names::are_same(&self.descriptor().relations, a, b);
        self.name_of(a).zip(self.name_of(b)).is_some_and(|(a, b)| {
            a.schema.database == b.schema.database
                && same(&a.schema.name, &b.schema.name)
                && same(&a.identifier, &b.identifier)
        })
    }

    /// None for a temporary relation, and for one in a database that is out of reach.
    pub(crate) fn schema_of(&self, relation: &Relation) -> Option<SchemaName> {
        let target = &self.warehouse.target;
        let database = relation.database.as_deref().or(target.database.as_deref());
        let name = names::stored(&target.descriptor.relations, relation.schema.as_ref()?, relation.quote.schema);
        let spelled = |database| match &target.descriptor.relations {
            rules if rules.letter_case == LetterCase::Upper => names::stored(rules, database, relation.quote.database),
            _ => database.to_lowercase(),
        };
        target.reaches(database).then(|| SchemaName { database: database.map(spelled), name })
    }

    pub(crate) fn name_of(&self, relation: &Relation) -> Option<Name> {
        let rules = &self.descriptor().relations;
        let identifier = names::stored(rules, relation.identifier.as_ref()?, relation.quote.identifier);
        Some(Name { schema: self.schema_of(relation)?, identifier })
    }

    pub(crate) fn find(&self, cache: &Cache, relation: &Relation) -> Option<Id> {
        let (rules, name) = (&self.descriptor().relations, self.name_of(relation)?);
        let found = cache.like(&name).find(|(_, entry)| {
            entry.is_function() == (relation.kind == Some(RelationKind::Function))
                && names::are_same(rules, &entry.name.schema.name, &name.schema.name)
                && names::are_same(rules, &entry.name.identifier, &name.identifier)
        });
        found.map(|(id, _)| id)
    }

    pub(crate) fn change_cache(&self, change: impl FnOnce(&mut Cache) -> Vec<Undo>) {
        let undo = change(&mut self.warehouse.cache.lock());
        let mut node = self.node();
        if node.connection.is_in_transaction() {
            node.undo.extend(undo);
        }
    }
}

fn remove_all(cache: &mut Cache, id: Id) -> Vec<Undo> {
    cache.dependents(id).into_iter().chain([id]).map(|id| cache.remove(id)).collect()
}
