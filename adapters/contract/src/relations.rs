//! The descriptor's rules for names, and for Jinja's `Relation`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A setting for each part of a relation's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct NameParts {
    pub database: bool,
    pub schema: bool,
    pub identifier: bool,
}

impl Default for NameParts {
    fn default() -> Self {
        Self { database: true, schema: true, identifier: true }
    }
}

/// How the warehouse treats letter case in names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LetterCase {
    /// Unquoted names turn to lower case.
    #[default]
    Lower,
    /// Unquoted names turn to upper case.
    Upper,
    /// Names keep their case, and match in any, quoted or not.
    Ignored,
    /// Names keep their case, and match in that alone, quoted or not.
    Kept,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct RelationRules {
    pub quote_character: char,
    /// Whether a backslash in a quoted name escapes the next character.
    pub backslash_escapes: bool,
    /// Which parts are quoted, unless the project says otherwise.
    pub quoting: NameParts,
    /// Which parts are printed.
    pub include: NameParts,
    pub letter_case: LetterCase,
    /// In bytes.
    pub max_name_length: Option<usize>,
    /// Whether a subquery in `from` must have an alias.
    pub subquery_needs_alias: bool,
    /// Whether a time filter's bounds are written without `+00:00`, which the warehouse would not read.
    pub times_without_offset: bool,
    /// SQL around a time filter's column, and around each bound. `?` stands for them.
    pub time_column: Option<String>,
    pub time_bound: Option<String>,
    /// Relation types, such as `table`, that can be renamed.
    pub renameable: Vec<String>,
    /// Relation types that `create or replace` works on.
    pub replaceable: Vec<String>,
    /// Further members of a relation, each with its value. A name that ends in `()` is a method.
    pub constants: BTreeMap<String, Value>,
    /// By a table's format, in lower case, the `constants` that have another value.
    pub formats: BTreeMap<String, BTreeMap<String, Value>>,
    /// The same, by a database's name in lower case.
    pub databases: BTreeMap<String, BTreeMap<String, Value>>,
    /// Further members of a relation, each true if the profile sets the field that is named here.
    pub profile_tests: BTreeMap<String, String>,
    /// Further members of a relation, each answered by the macro `<adapter>__relation_<name>`, which gets the relation
    /// first. A name that ends in `()` is a method.
    pub members: Vec<String>,
    /// Whether a source that names a `database` and no `schema` means that database as its schema.
    pub source_database_is_schema: bool,
    /// Whether a profile's `database` that repeats its `schema` counts as not given.
    pub database_may_repeat_schema: bool,
}

impl Default for RelationRules {
    fn default() -> Self {
        Self {
            quote_character: '"',
            backslash_escapes: false,
            quoting: NameParts::default(),
            include: NameParts::default(),
            letter_case: LetterCase::default(),
            max_name_length: None,
            subquery_needs_alias: true,
            times_without_offset: false,
            time_column: None,
            time_bound: None,
            renameable: Vec::new(),
            replaceable: Vec::new(),
            constants: BTreeMap::new(),
            formats: BTreeMap::new(),
            databases: BTreeMap::new(),
            profile_tests: BTreeMap::new(),
            members: Vec::new(),
            source_database_is_schema: false,
            database_may_repeat_schema: false,
        }
    }
}

impl RelationRules {
    /// Quotes a name, doubling any quote inside it.
    pub fn quote(&self, name: &str) -> String {
        let quote = self.quote_character;
        if self.backslash_escapes {
            return format!("{quote}{}{quote}", name.replace('\\', r"\\").replace(quote, &format!("\\{quote}")));
        }
        format!("{quote}{}{quote}", name.replace(quote, &format!("{quote}{quote}")))
    }
}
