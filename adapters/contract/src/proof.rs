//! The `proof` interface: what, besides the rows of its inputs, decides the rows that a query gives.
//!
//! With change tokens, this lets `--skip-unchanged` leave a node out. Without it, every node runs.

use serde::{Deserialize, Serialize};

use crate::Relation;

/// Each is answered by statements that run in order. The last gives the rows, as text.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProofQuestion {
    /// One row: a digest of the server's version and of all else that can change a build, such as settings and default
    /// grants; the database in which a name with only a schema is found, or null if that is unsure; and any text if
    /// creating or dropping a relation may write other tables.
    Surroundings,
    /// Rows of: a function's name in lower case; `table` or `value` if the row holds only for calls in or outside
    /// `from`; the number of arguments, if it holds only for that many; a verdict; a text that moves when the function
    /// does; and, for `defined`, its body as a query.
    ///
    /// The verdicts are `pure`, `defined` (as pure as its body), `impure`, `bare` (impure, and used without brackets)
    /// and `pervasive` (any query may call it without naming it). A call is pure if it has rows, and all are. A function
    /// that is not built in must have the text, and it must move when the name comes to mean another function.
    ///
    /// Two more verdicts are not of functions. `operator` names one that is not pure. `time` names a type that can be
    /// read from a [clock word](ProofRules::clock_words), with 1 argument if calling its name is a cast.
    Functions,
    /// For each relation that exists: its place in the list, from 0; a text that moves with its grants, indexes,
    /// constraints and comments; why writing the same rows again could have an effect, or null; and a view's query,
    /// in which each relation has its schema. It may run in an open transaction, just before the commit.
    ///
    /// A relation with an effect, such as a trigger, is taken to write anything when it is written.
    Fittings { relations: Vec<Relation> },
    /// No rows. Begins the transaction that builds `target`, holding its lock. Until the transaction ends, each
    /// statement sees the same rows in `inputs`, of which there is at least one.
    Snapshot { target: Relation, inputs: Vec<Relation> },
    /// No rows. Begins a transaction that cannot write.
    ReadOnly,
    /// A question from a later host.
    #[serde(other)]
    Unknown,
}

/// The descriptor's part. Words are in lower case.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ProofRules {
    /// The dialect's name in the `sqlparser` crate.
    pub parser: Option<String>,
    /// Words, or runs of words, that make a query impure wherever they stand.
    pub impure_words: Vec<String>,
    /// Words that mean the clock in a string that is read as a time.
    pub clock_words: Vec<String>,
    /// Ways to show that a query casts no clock word to a time, the cheapest first. One that runs without an error does.
    pub clock_checks: Vec<ClockCheck>,
    /// Whether `x.f` can mean `f(x)`.
    pub field_calls: bool,
    /// Model configs that put SQL of the user's into the adapter's statements.
    pub sql_configs: Vec<String>,
    /// Whether no other process can write while rabbet is connected.
    pub single_writer: bool,
}

/// A changed form of a query that casts to a time. In each template, `{}` stands for the SQL that it wraps.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ClockCheck {
    /// Takes the place of each value that is cast.
    pub value: String,
    pub query: String,
}
