//! Why a transport failed, in the server's words where it has some.

use std::fmt;
use std::ops::{Deref, DerefMut};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The profile or the request is wrong; trying again cannot help.
    Config,
    /// No session could be opened.
    Connect,
    /// The statement failed, and the connection lives.
    Statement,
    Cancelled,
    /// The connection is lost, with its transaction. Whether the last statement took effect is unknown.
    Lost,
}

/// The facts of an [`Error`].
#[derive(Clone, Debug)]
pub struct Facts {
    pub kind: ErrorKind,
    pub message: String,
    pub detail: Option<String>,
    pub hint: Option<String>,
    /// What the server was doing, such as the line of a `COPY`.
    pub context: Option<String>,
    /// The server's own: a SQLSTATE, an error's number, or DuckDB's class of error, such as `Catalog`.
    pub code: Option<String>,
    /// The character of the text at fault, counted from 1.
    pub position: Option<usize>,
}

/// Boxed, so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct Error(Box<Facts>);

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Facts { kind, message, detail: None, hint: None, context: None, code: None, position: None }))
    }

    pub fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub fn connect(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Connect, message)
    }

    pub fn statement(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Statement, message)
    }

    pub fn abandoned() -> Self {
        Self::new(ErrorKind::Cancelled, "the read was abandoned")
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn is_connection_lost(&self) -> bool {
        self.kind == ErrorKind::Lost
    }
}

/// As [`Facts::position`]. The line and the column count from 1.
pub fn position_of(sql: &str, line: usize, column: usize) -> Option<usize> {
    let before = sql.split_inclusive('\n').take(line.checked_sub(1)?);
    before.map(|text| text.chars().count()).sum::<usize>().checked_add(column)
}

impl From<rabbet_net::Error> for Error {
    fn from(rabbet_net::Error { kind, message, detail, hint, status }: rabbet_net::Error) -> Self {
        let kind = match kind {
            rabbet_net::ErrorKind::Config => ErrorKind::Config,
            rabbet_net::ErrorKind::Connect => ErrorKind::Connect,
            rabbet_net::ErrorKind::Cancelled => ErrorKind::Cancelled,
            rabbet_net::ErrorKind::Lost => ErrorKind::Lost,
        };
        let code = status.map(|status| status.to_string());
        Self(Box::new(Facts { kind, message, detail, hint, context: None, code, position: None }))
    }
}

impl Deref for Error {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Facts {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        [("DETAIL", &self.detail), ("HINT", &self.hint), ("CONTEXT", &self.context)]
            .into_iter()
            .try_for_each(|(label, text)| text.as_ref().map_or(Ok(()), |text| write!(f, "\n{label}:  {text}")))
    }
}

impl std::error::Error for Error {}
