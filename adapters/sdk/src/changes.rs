//! Helps to turn the answers of an [`Inquiry`] into tokens. A row that cannot be read proves nothing.
//!
//! ```
//! use rabbet_sdk::changes::{from_one_query, typed};
//! use rabbet_sdk::{Answer, Finding, Inquiry, Relation, Token};
//!
//! #[derive(serde::Deserialize)]
//! struct TableFacts {
//!     version: u64,
//! }
//!
//! fn token(_: &Relation, facts: TableFacts) -> Token {
//!     Token::Rows { value: facts.version.to_string(), modified_at: None }
//! }
//!
//! let tokens_of = |row: [Option<&str>; 2]| {
//!     let answer = Answer { rows: vec![row.map(|cell| cell.map(String::from)).into()], error: None };
//!     let inquiry = Inquiry { relations: vec![Relation::default()], answers: vec![answer], ..Inquiry::default() };
//!     match from_one_query(&inquiry, |_| "select place, version from versions".into(), typed(token)) {
//!         Finding::Tokens { tokens } => tokens,
//!         _ => unreachable!(),
//!     }
//! };
//! assert_eq!(tokens_of([Some("0"), Some("7")]), [Token::Rows { value: "7".into(), modified_at: None }]);
//! assert!(matches!(tokens_of([Some("0"), None])[..], [Token::Unknown { .. }]));
//! assert!(matches!(tokens_of([Some("1"), Some("7")])[..], [Token::Unknown { .. }]));
//! ```

use serde::de::DeserializeOwned;

use crate::rows::{from_row, from_rows};
use crate::{Answer, Finding, Inquiry, Relation, Token};

/// A row's cell. Empty if it is null or absent.
pub fn cell(row: &[Option<String>], place: usize) -> &str {
    row.get(place).and_then(Option::as_deref).unwrap_or_default()
}

/// An answer's rows as [structs](crate::rows), or else the token that says why they cannot be read.
pub fn read_rows<T: DeserializeOwned>(answer: &Answer) -> Result<Vec<T>, Token> {
    match &answer.error {
        Some(error) => Err(unreadable(error)),
        None => from_rows(&answer.rows).map_err(|error| unreadable(&error.to_string())),
    }
}

/// For a warehouse that answers in one query, whose rows start with a relation's place in the inquiry, from 0.
/// A relation with no row is absent.
pub fn from_one_query(
    inquiry: &Inquiry,
    query: impl FnOnce(&[Relation]) -> String,
    token: impl Fn(&Relation, &[Option<String>]) -> Token,
) -> Finding {
    let all = |token: Token| Finding::Tokens { tokens: vec![token; inquiry.relations.len()] };
    let rows = match inquiry.answers.first() {
        None => return Finding::Ask { queries: vec![query(&inquiry.relations)] },
        Some(Answer { error: Some(error), .. }) => return all(unreadable(error)),
        Some(Answer { rows, .. }) => rows,
    };
    let mut tokens = vec![Token::Absent; inquiry.relations.len()];
    for row in rows {
        match cell(row, 0).parse::<usize>() {
            Ok(place) if place < tokens.len() => tokens[place] = token(&inquiry.relations[place], row),
            _ => return all(unreadable("a row does not start with a relation's place")),
        }
    }
    Finding::Tokens { tokens }
}

/// For [`from_one_query`]: gives `token` the cells after the place as a [struct](crate::rows).
pub fn typed<T: DeserializeOwned>(
    token: impl Fn(&Relation, T) -> Token,
) -> impl Fn(&Relation, &[Option<String>]) -> Token {
    move |relation, row| match from_row(row.get(1..).unwrap_or_default()) {
        Ok(facts) => token(relation, facts),
        Err(error) => unreadable(&error.to_string()),
    }
}

pub fn unreadable(error: &str) -> Token {
    Token::unknown(format!("the catalog cannot be read ({error})"))
}
