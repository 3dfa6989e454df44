//! An adapter's static facts, which the host reads without starting WebAssembly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Capabilities, Conformance, Syntax};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Descriptor {
    /// The profile's `type`, and the prefix of the adapter's macros.
    pub name: String,
    /// Other `type`s of a built-in adapter. Under one, that is its name, and `name` its nearest parent.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The [`CONTRACT_VERSION`](crate::CONTRACT_VERSION) that the adapter was built against.
    pub contract: String,
    /// The adapter that this one extends. It inherits that one's descriptor, macros and answers.
    #[serde(default)]
    pub parent: Option<String>,
    /// With a `parent`, the contract's functions that this adapter answers itself, such as `probe`. An entry can be
    /// narrowed to one kind of question, strategy or method: `metadata.columns`, `upsert.merge`.
    #[serde(default)]
    pub overrides: Vec<String>,
    /// Adapters whose macro prefixes `adapter.dispatch` tries next, nearest first.
    #[serde(default)]
    pub parents: Vec<String>,
    pub transport: String,
    /// The first of these that the profile asks for is used in place of `transport`.
    #[serde(default)]
    pub other_transports: Vec<OtherTransport>,
    #[serde(default)]
    pub odbc: crate::OdbcRules,
    #[serde(default)]
    pub tested_on: Option<TestedOn>,
    #[serde(default)]
    pub syntax: Syntax,
    #[serde(default)]
    pub profile: Vec<ProfileField>,
    #[serde(default)]
    pub relations: RelationRules,
    #[serde(default)]
    pub columns: ColumnRules,
    #[serde(default)]
    pub seeds: SeedRules,
    #[serde(default)]
    pub seed_types: SeedTypes,
    /// What contracts call each type code that the transport reports. Codes with one name count as one type.
    #[serde(default)]
    pub type_codes: BTreeMap<u32, String>,
    /// Texts by which to know an error that only says that a relation is absent.
    #[serde(default)]
    pub absent_relation_errors: Vec<String>,
    /// Texts by which to know that a schema may not be listed. Its relations are then looked up one by one.
    #[serde(default)]
    pub unlistable_errors: Vec<String>,
    #[serde(default)]
    pub capabilities: Capabilities,
    #[serde(default)]
    pub conformance: Conformance,
    #[serde(default)]
    pub proof: crate::ProofRules,
    /// The `adapter.*` methods that the `methods` interface answers.
    #[serde(default)]
    pub methods: Vec<String>,
    /// The adapter's configs whose maps merge across levels, as `meta` does. Any other is replaced whole.
    #[serde(default)]
    pub merged_configs: Vec<String>,
    /// Project `flags:` that the adapter's macros read from `adapter.behavior`, with their defaults.
    #[serde(default)]
    pub behavior_flags: BTreeMap<String, bool>,
    #[serde(default)]
    pub unsupported: Unsupported,
}

/// Names that dbt's adapter for the warehouse has, and this one lacks. Using one is an error that says so.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Unsupported {
    /// Methods of `adapter`.
    pub adapter: Vec<String>,
    /// Members of a relation.
    pub relation: Vec<String>,
    /// Members of a column.
    pub column: Vec<String>,
    /// Keys of `target`. One that the profile does not set is none.
    pub target: Vec<String>,
    /// By materialization or incremental strategy, the macros that dbt's would call. A node fails if its project overrides one.
    pub overrides: BTreeMap<String, Vec<String>>,
    /// Other macros that dbt's adapter would call, such as to read the catalog. A project that overrides one is warned.
    pub helpers: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct OtherTransport {
    pub transport: String,
    /// A profile asks for it by setting any of these fields.
    pub when_set: Vec<String>,
}

/// What the adapter's SQL has been run on, for `rabbet debug` to say.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct TestedOn {
    /// Whether that was the warehouse's own engine, and not a stand-in.
    pub real_engine: bool,
    pub summary: String,
}

/// A Jinja file of an adapter's. `path` starts with `macros/`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct MacroFile {
    pub path: String,
    pub text: String,
}

/// A key of the adapter's outputs in `profiles.yml`. Jinja's `target` shows it unless it is secret.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ProfileField {
    pub name: String,
    pub aliases: Vec<String>,
    pub required: bool,
    pub default: Value,
    /// Another field that holds a file's path or URL. That file's name, up to its first dot, is the default.
    pub named_after_file: Option<String>,
    /// The transport's slot that the field fills. Without this, it fills the slot of its own name, if there is one.
    pub slot: Option<String>,
    /// Keeps the value out of `target`, logs and artifacts. A field that fills a secret slot is secret without this.
    pub secret: bool,
}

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

/// What `Column` knows of type names. The lists are in lower case.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct ColumnRules {
    /// What `translate_type` turns an upper-case label into.
    pub labels: BTreeMap<String, String>,
    pub strings: Vec<String>,
    pub integers: Vec<String>,
    pub floats: Vec<String>,
    pub decimals: Vec<String>,
    /// String types whose `data_type` stays as it is when the column has no size.
    pub unsized_strings: Vec<String>,
    /// Whether `STRUCT(a INTEGER, …)` types exist, which gives columns `is_struct`, `fields` and `flatten`.
    pub structs: bool,
    /// Whether a column is described by its name and whole type alone, as `describe` does, for the host to take apart.
    pub described: bool,
    /// Whether a described column's `dtype` stays whole, as in `array<decimal(10,2)>`.
    pub whole_types: bool,
    /// Whether `ARRAY<…>` and `STRUCT<…>` types exist, which Jinja sees as a `dtype`, a `mode` and `fields`.
    pub records: bool,
    /// The size that a string with none counts as.
    pub default_string_size: u64,
    /// Further methods of a column, each true if its type's name starts with this text.
    pub type_tests: BTreeMap<String, String>,
    /// Attributes of a column, each true if this wraps its type, as `Nullable` does in `Nullable(String)`.
    pub wrappers: BTreeMap<String, String>,
}

impl Default for ColumnRules {
    fn default() -> Self {
        let list = |names: &str| names.split(',').map(str::to_owned).collect();
        Self {
            labels: BTreeMap::from([("STRING".to_owned(), "TEXT".to_owned())]),
            strings: list("text,character varying,character,varchar"),
            integers: list(
                "smallint,integer,bigint,smallserial,serial,bigserial,int2,int4,int8,serial2,serial4,serial8",
            ),
            floats: list("real,float4,float,double precision,float8,double"),
            decimals: list("numeric,decimal"),
            unsized_strings: Vec::new(),
            structs: false,
            described: false,
            whole_types: false,
            records: false,
            default_string_size: 256,
            type_tests: BTreeMap::new(),
            wrappers: BTreeMap::new(),
        }
    }
}

/// Where dbt's adapters read the same seed file differently.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SeedRules {
    /// A cell of spaces is null, not text.
    pub blank_is_null: bool,
    /// A timestamp's offset reaches the warehouse, which shifts it to the connection's zone. Otherwise it is
    /// shifted to UTC.
    pub keeps_offsets: bool,
    /// CRLF inside a quoted cell becomes LF.
    pub unifies_line_ends: bool,
    /// The bulk load must be told each column's type.
    pub loads_by_type: bool,
    /// Whether `quote_columns` is false unless a seed sets it.
    pub unquoted_columns: bool,
}

/// The type that each kind of seed column gets.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct SeedTypes {
    pub integer: String,
    pub big_integer: String,
    /// For whole numbers past 64 bits, of up to 38 digits.
    pub wide_integer: String,
    pub wider_integer: String,
    pub double: String,
    pub boolean: String,
    pub date: String,
    pub timestamp: String,
    pub text: String,
}

impl Default for SeedTypes {
    fn default() -> Self {
        Self {
            integer: "integer".into(),
            big_integer: "bigint".into(),
            wide_integer: "numeric(38, 0)".into(),
            wider_integer: "numeric".into(),
            double: "float8".into(),
            boolean: "boolean".into(),
            date: "date".into(),
            timestamp: "timestamp without time zone".into(),
            text: "text".into(),
        }
    }
}
