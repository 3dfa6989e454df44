//! The `proof` interface: what, besides the rows of its inputs, decides the rows that a query gives.
//!
//! With change tokens, this lets `--skip-unchanged` leave a node out. Without it, every node runs.

use serde::{Deserialize, Serialize};

use crate::Relation;

/// Each is answered by statements that run in order. The last gives the rows, as text.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProofQuestion {
    /// The session's settings, in one row: a digest of the server's version and of all else that can change a build,
    /// such as settings and default grants; the database in which a name with only a schema is found, or null if that
    /// is unsure; and any text if creating or dropping a relation may write other tables.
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
    /// The attributes of each relation that exists: its place in the list, from 0; a text that moves with its grants,
    /// indexes, constraints and comments; why writing the same rows again could have an effect, or null; a view's
    /// query, in which each relation has its schema; its columns in order, as JSON `[[name, type], …]`, or null; an
    /// estimate of its rows, or null; and a text that usually moves when its rows do, or null. That last is only a hint,
    /// and may lag. The question may be asked in an open transaction, just before the commit.
    ///
    /// A type's text moves with all that decides how its values read or compare, such as a size or a collation.
    /// For a view it is empty if the catalog may be out of date.
    ///
    /// A relation with an effect, such as a trigger, is taken to write anything when it is written.
    Fittings { relations: Vec<Relation> },
    /// One row, from one statement that reads the table once: the number of its rows; their version; and a digest for
    /// each of the scan's sets. None is null.
    ///
    /// The version is the cheapest text that is sure to move when a row does. It may also move when none has,
    /// and it holds only while the facts of the table's [`Token::Scan`](crate::Token::Scan) are the same.
    /// A digest is of the values in a set's columns, taken together row by row, and counts a repeated row each time.
    /// Neither depends on the other sets, nor a digest on the other columns. They say nothing of the columns' types.
    /// Of a table that was [surveyed](crate::Survey) as a [`Token::Rows`](crate::Token::Rows), the version is not used.
    Digests(TableScan),
    /// One row, from the snapshot of the open transaction, if there is one: a text that says which transactions it sees;
    /// the ids of the open one and of its subtransactions, or null if it has written nothing; and the ids of those that
    /// it sees as committed and that one of the earlier such texts in `since` did not, or null if they are not known.
    /// Ids have spaces between them. It must not fail.
    Commits { since: Vec<String> },
    /// No rows. Begins the transaction that builds `target`, holding its lock. Until the transaction ends, each
    /// statement sees the same rows in `inputs`, of which there is at least one.
    Snapshot { target: Relation, inputs: Vec<Relation> },
    /// No rows. Begins a transaction that cannot write.
    ReadOnly,
    /// A question from a later host.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct TableScan {
    /// A table or a materialized view.
    pub relation: Relation,
    /// All of its columns, as [`ProofQuestion::Fittings`] gave them.
    pub columns: Vec<ScannedColumn>,
    /// Whether the order of the rows counts, in a warehouse that keeps one.
    pub is_ordered: bool,
    /// Places in `columns`. The digest of an empty set is the number of rows.
    pub sets: Vec<Vec<usize>>,
}

/// It also reads from `[name, type]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct ScannedColumn {
    pub name: String,
    pub data_type: String,
}

/// The descriptor's part. Words are in lower case.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ProofRules {
    /// The dialect's name in the `sqlparser` crate.
    pub parser: Option<String>,
    /// Words, or runs of words, that make a query impure wherever they stand.
    pub impure_words: Vec<String>,
    /// Built-in words and functions that are impure and have no effect, so that they do no harm in a column that is not
    /// read, or that need not be fresh.
    pub volatile_values: Vec<String>,
    /// Built-in words and functions whose value is the session's date, and the query that gives it as text.
    pub date_values: Vec<String>,
    pub date_query: String,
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
    /// A call of the transport's that gives a digest of a table as it is stored, which costs less than a scan. It gets
    /// `database`, `schema`, `name` and `columns` (their number), and gives one text, or none if it is unsure.
    pub storage_call: Option<String>,
    /// Signs that start a variable's name, such as `@`. A query that has one is impure.
    pub variable_signs: String,
    /// Words in a type's name, if a cast to that type may fill in today's date.
    pub dated_casts: Vec<String>,
    /// Those of `date_values` that give another time zone's date if they have an argument.
    pub zoned_dates: Vec<String>,
    /// Words that the adapter's macros define from the model's own table.
    pub own_table_words: Vec<String>,
    /// Whether `x in (name)` can read a table.
    pub in_takes_tables: bool,
    /// Whether two tables' names can differ in letter case alone, though two columns' cannot.
    pub exact_table_names: bool,
    /// For a warehouse in which a build is not one transaction.
    pub survey: Option<crate::SurveyRules>,
}

/// A changed form of a query that casts to a time. In each template, `{}` stands for the SQL that it wraps.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ClockCheck {
    /// Takes the place of each value that is cast.
    pub value: String,
    pub query: String,
}
