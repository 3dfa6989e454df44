//! Fills the relation cache from the warehouse, in one round trip for all the schemas that it lacks.

use std::collections::HashSet;

use rabbet_context::{Context, Relation, RelationKind, Table};
use rabbet_contract::{LetterCase, Metadata, Schema};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};

use crate::cache::{Name, SchemaName};
use crate::metadata::{DependentRow, MetadataRow, RelationRow, SchemaRow, TextRows};
use crate::{Session, cells, names};

/// Whether a project or package has its own version of a built-in macro, by name or through `dispatch`.
pub(crate) fn is_overridden(context: &Context, name: &str) -> bool {
    let dispatched = context.dispatched(name, Some("dbt")).ok();
    let found = context.macro_named(name).into_iter().chain(dispatched);
    found.into_iter().any(|definition| !context.globals().is_built_in(&definition.package))
}

impl Session {
    /// Creates the schemas of `create` that are missing, and learns what those of `list` hold.
    pub fn prepare(&self, context: &Context, create: &[Relation], list: &[Relation]) -> Result<()> {
        let mut databases: Vec<_> = create.iter().map(|schema| schema.database.clone()).collect();
        databases.sort();
        databases.dedup();
        databases.iter().flatten().try_for_each(|database| self.warehouse.target.verify_database(database))?;

        let asks_adapter = !is_overridden(context, "list_schemas")
            && self.optional_lookup(&Metadata::Schemas { database: None })?.is_some();
        let questions = databases.iter().filter(|_| asks_adapter).cloned();
        let is_quoted = create.iter().all(|schema| schema.quote.database);
        let spelled = |name: String| names::database(&self.descriptor().relations, &name, is_quoted);
        let questions: Vec<_> =
            questions.map(|database| Metadata::Schemas { database: database.map(spelled) }).collect();
        let mut schemas: Vec<_> = list.iter().filter_map(|it| self.schema_of(it)).collect();
        // Where each costs a round trip, a schema in which nothing is built waits until a node asks about it.
        if !schemas.is_empty() && !self.lists_in_one_query(&schemas)? {
            schemas.retain(|schema| create.iter().any(|it| self.schema_of(it).as_ref() == Some(schema)));
        }
        let mut answers = self.list(context, schemas, &questions)?.into_iter();

        for database in databases {
            let rows =
                answers.next().map_or_else(|| macro_rows(context, "list_schemas", database.clone().into()), Ok)?;
            let mut held: HashSet<_> =
                SchemaRow::from_texts(&rows)?.iter().map(|row| row.name.to_lowercase()).collect();
            for schema in create.iter().filter(|schema| schema.database == database) {
                if schema.schema.as_ref().is_some_and(|name| held.insert(name.to_lowercase())) {
                    // Of two runs that make a schema at once, the second would fail.
                    self.lock_relation(&schema.without_identifier())?;
                    self.change_schema(context, "create_schema", schema)?;
                    self.node().connection.lock_with(Vec::new());
                }
            }
        }
        Ok(())
    }

    /// Calls `create_schema` or `drop_schema`, and commits.
    pub(crate) fn change_schema(&self, context: &Context, macro_name: &str, schema: &Relation) -> Result<()> {
        context.call_macro(macro_name, Args::of([schema.without_identifier().into()]))?;
        self.commit()
    }

    /// Asks which of the views on a relation are still there, after SQL that may have dropped some.
    pub(crate) fn forget_dropped_dependents(&self, relation: &Relation) -> Result<()> {
        let mut gone = self.dependents(relation);
        if gone.is_empty() {
            return Ok(());
        }
        let schemas: HashSet<_> = gone.iter().map(|(_, entry)| entry.name.schema.clone()).collect();
        let question = Metadata::Relations { schemas: schemas.iter().map(for_adapter).collect() };
        let rows = RelationRow::from_reply(self.ask(self.lookup(&question)?)?)?;
        let left: HashSet<_> = rows.iter().filter_map(|row| self.listed(row)).map(|(name, _)| name).collect();
        gone.retain(|(_, entry)| !left.contains(&entry.name));
        self.change_cache(|cache| gone.iter().map(|(id, _)| cache.remove(*id)).collect());
        Ok(())
    }

    /// Asks the warehouse, and not the cache.
    pub(crate) fn is_listed_now(&self, table: &Relation) -> Result<bool> {
        let rabbet_contract::Relation { database, schema, name, .. } = self.as_stored(table);
        let schemas = vec![Schema { database, name: schema.unwrap_or_default() }];
        let rows = RelationRow::from_reply(self.ask(self.lookup(&Metadata::Relations { schemas })?)?)?;
        Ok(rows.iter().any(|row| row.name.eq_ignore_ascii_case(&name)))
    }

    fn lists_in_one_query<'a>(&self, schemas: impl IntoIterator<Item = &'a SchemaName>) -> Result<bool> {
        let question = Metadata::Relations { schemas: schemas.into_iter().map(for_adapter).collect() };
        Ok(self.optional_lookup(&question)?.is_some())
    }

    /// Fills the cache for the schemas that it lacks, and answers `also` in the same round trip.
    pub(crate) fn list(
        &self,
        context: &Context,
        schemas: impl IntoIterator<Item = SchemaName>,
        also: &[Metadata],
    ) -> Result<Vec<TextRows>> {
        let wanted: HashSet<_> = schemas.into_iter().filter(|it| !self.warehouse.cache.lock().is_listed(it)).collect();
        let is_denial = |error: &Diagnostic| mentions(error, &self.descriptor().unlistable_errors);
        match self.list_together(context, &wanted, also) {
            Err(error) if is_denial(&error) && !wanted.is_empty() => {}
            outcome => return outcome,
        }
        for schema in wanted {
            match self.list_together(context, &HashSet::from([schema.clone()]), &[]) {
                Err(error) if is_denial(&error) => self.warehouse.cache.lock().mark_unlistable(&schema),
                outcome => drop(outcome?),
            }
        }
        self.list_together(context, &HashSet::new(), also)
    }

    fn list_together(
        &self,
        context: &Context,
        wanted: &HashSet<SchemaName>,
        also: &[Metadata],
    ) -> Result<Vec<TextRows>> {
        let mut questions = also.to_vec();
        let mut has_query = true;
        if !wanted.is_empty() {
            let schemas: Vec<_> = wanted.iter().map(for_adapter).collect();
            // An adapter that has no one query for these schemas lists each by its macro.
            has_query = self.lists_in_one_query(wanted)?;
            questions.extend(has_query.then(|| Metadata::Relations { schemas: schemas.clone() }));
            questions.extend(self.descriptor().capabilities.drops_cascade.then_some(Metadata::Dependents { schemas }));
        } else if also.is_empty() {
            return Ok(Vec::new());
        }
        let lookups = questions.iter().map(|question| self.lookup(question)).collect::<Result<Vec<_>>>()?;
        let replies = self.ask_all(None, &lookups);
        // Only an error about the one schema asked for can mean that it is empty.
        let is_absence = |error: &Diagnostic| {
            also.is_empty() && wanted.len() == 1 && mentions(error, &self.descriptor().absent_relation_errors)
        };
        let replies = replies.or_else(|error| if is_absence(&error) { Ok(Vec::new()) } else { Err(error) })?;
        let mut answers = replies.into_iter().map(cells::texts);
        let answers_to_also = answers.by_ref().take(also.len()).collect();

        let mut relations = answers.next().unwrap_or_default();
        if !has_query || is_overridden(context, "list_relations_without_caching") {
            relations.clear();
            for schema in wanted {
                relations.extend(self.list_by_macro(context, schema)?);
            }
        }
        let dependents = DependentRow::from_texts(&answers.next().unwrap_or_default())?;
        self.learn(wanted, &RelationRow::from_texts(&relations)?, &dependents);
        Ok(answers_to_also)
    }

    fn list_by_macro(&self, context: &Context, schema: &SchemaName) -> Result<TextRows> {
        let database = self.warehouse.target.database.iter().find(|own| Some(own.to_lowercase()) == schema.database);
        let database = database.or(schema.database.as_ref()).map(String::as_str);
        let mut relation = Relation::new(self.descriptor(), database, Some(&schema.name), None);
        // These are the names as they are stored, which only quotes are sure to keep.
        if self.descriptor().relations.letter_case == LetterCase::Upper {
            (relation.database, relation.quote.database, relation.quote.schema) = (schema.database.clone(), true, true);
        }
        macro_rows(context, "list_relations_without_caching", relation.into()).or_else(|error| {
            if mentions(&error, &self.descriptor().absent_relation_errors) { Ok(Vec::new()) } else { Err(error) }
        })
    }

    /// What the schema holds now. The cache is left as it is.
    pub(crate) fn list_afresh(&self, context: &Context, schema: &SchemaName) -> Result<Vec<RelationRow>> {
        let query = self.optional_lookup(&Metadata::Relations { schemas: vec![for_adapter(schema)] })?;
        match query {
            Some(lookup) => RelationRow::from_reply(self.ask(lookup)?),
            None => RelationRow::from_texts(&self.list_by_macro(context, schema)?),
        }
    }

    fn learn(&self, schemas: &HashSet<SchemaName>, relations: &[RelationRow], dependents: &[DependentRow]) {
        let mut cache = self.warehouse.cache.lock();
        // A schema that another session listed meanwhile may already have changed since this answer.
        let fresh: HashSet<_> = schemas.iter().filter(|it| !cache.is_listed(it)).map(SchemaName::folded).collect();
        for (name, relation) in relations.iter().filter_map(|row| self.listed(row)) {
            if fresh.contains(&name.schema.folded()) {
                let id = self.find(&cache, &relation);
                cache.put(id, name, relation);
            }
        }
        let database = self.warehouse.target.database.as_deref();
        for row in dependents {
            let view = self.exactly(database, row.view_schema.as_deref(), &row.view).with_kind(RelationKind::View);
            let referenced = self.exactly(database, row.referenced_schema.as_deref(), &row.referenced);
            let unlisted = self.name_of(&view).filter(|name| !fresh.contains(&name.schema.folded()));
            if let Some(name) =
                unlisted.filter(|name| !cache.is_listed(&name.schema) && self.find(&cache, &view).is_none())
            {
                cache.put(None, name, view.clone());
            }
            if let Some((referenced, view)) = self.find(&cache, &referenced).zip(self.find(&cache, &view)) {
                cache.add_dependent(referenced, view);
            }
        }
        fresh.iter().for_each(|schema| cache.mark_listed(schema));
    }

    /// None if the relation is out of reach.
    pub(crate) fn listed(&self, row: &RelationRow) -> Option<(Name, Relation)> {
        let mut relation =
            self.exactly(row.database.as_deref(), row.schema.as_deref(), &row.name).with_kind(row.kind());
        // A project's own listing may have other columns there.
        let formats = &self.descriptor().relations.formats;
        relation.format = row.format.as_ref().map(|it| it.to_lowercase()).filter(|it| formats.contains_key(it));
        Some((self.name_of(&relation)?, relation))
    }

    fn exactly(&self, database: Option<&str>, schema: Option<&str>, identifier: &str) -> Relation {
        let mut relation = Relation::new(self.descriptor(), database, schema, Some(identifier));
        (relation.quote.database, relation.quote.schema, relation.quote.identifier) = (true, true, true);
        relation
    }
}

fn mentions(error: &Diagnostic, texts: &[String]) -> bool {
    texts.iter().any(|text| error.message.contains(text))
}

fn for_adapter(schema: &SchemaName) -> Schema {
    Schema { database: schema.database.clone(), name: schema.name.clone() }
}

/// The rows of a project's own metadata macro, as text.
fn macro_rows(context: &Context, name: &str, argument: Value) -> Result<TextRows> {
    let table = Table::of(&context.call_macro(name, Args::of([argument]))?)?;
    let cell = |value: &Value| (!value.is_none()).then(|| value.to_string());
    Ok(table.rows().iter().map(|row| row.iter().map(cell).collect()).collect())
}
