//! Why a text cannot be bound, or why the parser cannot vouch for a query.

pub type Result<T> = std::result::Result<T, Error>;

/// The parser's errors read as the rest of a sentence that names the query: "its SQL …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the SQL has {places} places for bindings, but {given} were given")]
    BindingCount { places: usize, given: usize },
    #[error("the SQL has a `%s` inside quotes or a comment, where a text cannot be bound")]
    TextBoundInQuotes,
    #[error("is in a dialect that rabbet cannot parse")]
    UnknownDialect,
    #[error("cannot be parsed ({0})")]
    Unparsed(String),
    #[error("is not a single query")]
    NotOneQuery,
    #[error("holds a statement that is no `select`")]
    InnerStatement,
    #[error("selects into a table")]
    SelectInto,
    #[error("computes a name")]
    ComputedName,
    #[error("draws a sample")]
    Sample,
    #[error("reads the file {0}")]
    ReadsFile(String),
    #[error("reads from something that is no table, subquery or function")]
    UnknownSource,
    #[error("uses `{0}`, which is not pure")]
    ImpureWord(String),
    #[error("reads the variable `{0}`")]
    Variable(String),
    #[error("has a comment that the server runs")]
    ExecutableComment,
    #[error("has `in ({0})`, which may read a table")]
    InTable(String),
    #[error("holds '{0}', which can be read as the clock")]
    ClockString(String),
    #[error("may read text as a `{0}` where rabbet cannot check it for the clock")]
    UncheckedCast(String),
}
