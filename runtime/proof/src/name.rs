//! A relation's name as the warehouse stores it, so that two spellings of one relation are equal.

use std::fmt;
use std::sync::Arc;

use rabbet_context::{Policy, Relation};
use rabbet_contract::{Descriptor, LetterCase};
use rabbet_sql::stored_name;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub(crate) database: Option<String>,
    pub(crate) schema: String,
    pub(crate) identifier: String,
}

pub(crate) fn table_case(descriptor: &Descriptor) -> LetterCase {
    if descriptor.proof.exact_table_names { LetterCase::Kept } else { descriptor.relations.letter_case }
}

impl Name {
    pub fn of(descriptor: &Descriptor, relation: &Relation) -> Self {
        let part = |name: &Option<String>, is_quoted| {
            name.as_ref().map(|name| stored_name(table_case(descriptor), name, is_quoted))
        };
        let is_named = descriptor.relations.include.database || descriptor.proof.survey.is_none();
        Self {
            database: part(&relation.database, relation.quote.database).filter(|_| is_named),
            schema: part(&relation.schema, relation.quote.schema).unwrap_or_default(),
            identifier: part(&relation.identifier, relation.quote.identifier).unwrap_or_default(),
        }
    }

    pub(crate) fn relation(&self, descriptor: &Arc<Descriptor>) -> Relation {
        let mut relation =
            Relation::new(descriptor, self.database.as_deref(), Some(&self.schema), Some(&self.identifier));
        relation.quote = Policy { database: true, schema: true, identifier: true };
        relation
    }

    pub(crate) fn sibling(&self, identifier: &str) -> Self {
        Self { identifier: identifier.to_owned(), ..self.clone() }
    }

    /// Whether these stored parts name it. A name with no schema may mean another relation.
    pub(crate) fn is_spelled(&self, parts: &[String]) -> bool {
        match parts {
            [schema, identifier] => (schema, identifier) == (&self.schema, &self.identifier),
            [database, rest @ ..] => {
                Some(database) == self.database.as_ref() && rest.len() == 2 && self.is_spelled(rest)
            }
            [] => false,
        }
    }

    /// With its database, if it has one.
    pub(crate) fn in_full(&self) -> String {
        self.database.as_ref().map_or_else(|| self.to_string(), |database| format!("{database}.{self}"))
    }

    /// Whether they differ at most in letter case, as a source's name does under another quoting.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let alike = |a: &str, b: &str| a.eq_ignore_ascii_case(b);
        alike(&self.identifier, &other.identifier)
            && alike(&self.schema, &other.schema)
            && alike(self.database.as_deref().unwrap_or_default(), other.database.as_deref().unwrap_or_default())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.schema, self.identifier)
    }
}
