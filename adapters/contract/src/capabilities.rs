//! What a warehouse can do: the part of a descriptor that steers a run, and the part that picks conformance cases.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Strategy;

/// These change what a run does. Each defaults to the answer that is safe for a warehouse that says nothing.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Capabilities {
    /// The incremental strategies that the adapter has.
    pub strategies: Vec<Strategy>,
    pub microbatch: Microbatch,
    /// Whether a microbatch model's batches may run at once.
    pub concurrent_batches: bool,
    /// Whether `merge` and `delete+insert` match a null in a key with a null.
    pub null_keys_match: bool,
    /// Whether each statement commits by itself, so that the host sends no `BEGIN` or `COMMIT`.
    pub autocommit: bool,
    /// Whether a batch is staged in a real table beside its target, for want of temporary ones.
    pub stages_in_schema: bool,
    /// Whether each query that reads rows is billed, so that none is sent only to look at a batch.
    pub bills_queries: bool,
    /// Whether the query comment follows a statement by default, because the warehouse drops a leading one.
    pub appends_query_comment: bool,
    /// Whether each load of a seed makes a new table, which takes the old one's place only once it is full.
    pub rebuilds_seeds: bool,
    /// Whether the protocol's reset leaves settings behind, so that a connection with some is closed instead.
    pub resets_by_reconnecting: bool,
    /// Whether a rollback undoes changes to relations as well as to rows.
    pub transactional_ddl: bool,
    /// Whether a relation's lock outlasts the transaction, so that only a reset of the connection frees it.
    pub session_locks: bool,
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

/// How the `microbatch` strategy applies a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Microbatch {
    /// It replaces the rows of the batch's window, and takes no key.
    #[default]
    ReplaceWindow,
    /// It merges the batch on a `unique_key`.
    MergeOnKey,
    /// It needs `partition_by`, and replaces only the partitions that the batch has rows for.
    ReplacePartitions,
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

/// These change nothing in a run. They tell `rabbet adapter test` which cases apply.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Conformance {
    pub predicates: Predicates,
    /// Whether a view takes a table's place only in a full refresh.
    pub guards_tables_from_views: bool,
    /// Whether the warehouse refuses a space in a name, even in quotes.
    pub plain_names: bool,
    /// Whether a column can be dropped or retyped only if the table's config allows it.
    pub fixed_columns: bool,
    /// Whether a column whose type changes becomes the table's last.
    pub moves_retyped_columns: bool,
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
}

/// What `incremental_predicates` do under a strategy that has a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Predicates {
    /// They choose the old rows that the batch can replace.
    #[default]
    FilterTarget,
    /// Under `delete+insert`, they choose the rows of the batch.
    FilterBatch,
    /// The table itself keeps one row a key, so none can apply.
    Unsupported,
}
