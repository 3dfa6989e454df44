//! An adapter's static facts, which the host reads without starting WebAssembly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Syntax;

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
    #[serde(default)]
    pub capabilities: Capabilities,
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

/// How far the warehouse honours a kind of constraint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintSupport {
    Enforced,
    NotEnforced,
    #[default]
    NotSupported,
}

/// Each defaults to the answer that is safe for a warehouse that says nothing. Some change nothing in a run, and only
/// tell the conformance suite which cases apply.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Capabilities {
    /// The built-in incremental strategies that the adapter has.
    pub strategies: Vec<String>,
    /// Whether a microbatch model's batches may run at once.
    pub concurrent_batches: bool,
    /// Whether `microbatch` merges each batch on a `unique_key`. Otherwise it replaces the batch's window, with no key.
    pub keyed_microbatch: bool,
    /// Whether `microbatch` needs `partition_by`, and replaces only the partitions that a batch has rows for.
    pub partitioned_microbatch: bool,
    /// Whether a view takes a table's place only in a full refresh.
    pub guards_tables_from_views: bool,
    /// Whether `merge` and `delete+insert` match a null in a key with a null.
    pub null_keys_match: bool,
    /// Whether predicates choose the rows of a `delete+insert` batch, and not the old rows that they can replace.
    pub predicates_filter_batch: bool,
    /// Whether the warehouse refuses a space in a name, even in quotes.
    pub plain_names: bool,
    /// Whether a column can be dropped or retyped only if the table's config allows it.
    pub fixed_columns: bool,
    /// Whether each statement commits by itself, so that the host sends no `BEGIN` or `COMMIT`.
    pub autocommit: bool,
    /// Whether a batch is staged in a real table beside its target, for want of temporary ones.
    pub stages_in_schema: bool,
    /// Whether each load of a seed makes a new table, which takes the old one's place only once it is full.
    pub rebuilds_seeds: bool,
    /// Whether each keyed strategy inserts into a table that keeps one row a key. Nulls then match, and no predicate can.
    pub keyed_tables: bool,
    /// Whether the protocol's reset leaves settings behind, so that a connection with some is closed instead.
    pub resets_by_reconnecting: bool,
    /// Whether a rollback undoes changes to relations as well as to rows.
    pub transactional_ddl: bool,
    /// Whether a relation's lock outlasts the transaction, so that only a reset of the connection frees it.
    pub session_locks: bool,
    /// Whether the `indexes` config makes indexes.
    pub indexes: bool,
    pub materialized_views: bool,
    /// Whether `varchar(n)` keeps its size, and can grow.
    pub sized_strings: bool,
    pub arrays: bool,
    /// Whether the `grants` config grants.
    pub grants: bool,
    /// The grantee that stands for everyone, such as `public`.
    pub public_grantee: Option<String>,
    /// Whether a source's `external_location` is read in place of its table.
    pub file_sources: bool,
    /// Whether one connection can reach other databases than the profile's.
    pub cross_database: bool,
    /// Whether dropping a relation also drops the views on it.
    pub drops_cascade: bool,
    /// The profile field that, when true, makes each statement commit by itself.
    pub transactions_off_field: Option<String>,
    /// Whether a foreign key must name its table without the database.
    pub local_foreign_keys: bool,
    /// By dbt's name: `check`, `not_null`, `unique`, `primary_key`, `foreign_key`.
    pub constraints: BTreeMap<String, ConstraintSupport>,
}
