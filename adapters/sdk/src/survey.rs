//! Helps to write a [`Survey`] as plain steps. Each `?` hands a query to the host, which calls again with its reply.
//!
//! ```
//! use rabbet_sdk::survey::{Replies, words};
//! use rabbet_sdk::{Answer, Need, Reply, SessionFacts, Survey};
//!
//! fn session(survey: &Survey) -> Result<SessionFacts, Need> {
//!     let [settings] = Replies::of(survey).ask(["select version(), current_timezone()".into()])?;
//!     Ok(SessionFacts { settings: settings.text()?, pure_functions: words("count lower sum"), ..Default::default() })
//! }
//!
//! assert!(matches!(session(&Survey::default()), Err(Need::Queries(_))));
//! let answer = Answer { rows: vec![vec![Some("7.1".into()), Some("UTC".into())]], error: None };
//! let survey = Survey { replies: vec![Reply { answer, ..Reply::default() }], ..Survey::default() };
//! assert!(session(&survey).unwrap().settings.contains("7.1"));
//! ```

use serde::de::DeserializeOwned;

use crate::rows::{field_names, from_rows};
use crate::sql::commas;
use crate::{Answer, Finding, Inquiry, Need, Reply, ScannedColumn, ServiceCall, Survey, TableScan, Token};

/// The replies that the steps so far have not taken.
pub struct Replies<'s>(&'s [Reply]);

/// The reply to one query or call.
#[derive(Clone, Copy)]
pub struct Replied<'s>(&'s Reply);

impl<'s> Replies<'s> {
    pub fn of(survey: &'s Survey) -> Self {
        Self(&survey.replies)
    }

    fn take(&mut self, count: usize) -> Option<Vec<Replied<'s>>> {
        Some(self.0.split_off(..count)?.iter().map(Replied).collect())
    }

    pub fn ask_each(&mut self, queries: Vec<String>) -> Result<Vec<Replied<'s>>, Need> {
        self.take(queries.len()).ok_or(Need::Queries(queries))
    }

    pub fn ask<const N: usize>(&mut self, queries: [String; N]) -> Result<[Replied<'s>; N], Need> {
        self.take(N).and_then(|replies| replies.try_into().ok()).ok_or(Need::Queries(queries.into()))
    }

    pub fn call(&mut self, call: ServiceCall) -> Result<Replied<'s>, Need> {
        self.take(1).and_then(|mut replies| replies.pop()).ok_or(Need::Calls(vec![call]))
    }

    /// Plays an [`Inquiry`] to its end, and leaves its answers in it.
    pub fn tokens(&mut self, inquiry: &mut Inquiry, find: fn(&Inquiry) -> Finding) -> Result<Vec<Token>, Need> {
        loop {
            let replies = match find(inquiry) {
                Finding::Tokens { tokens } => return Ok(tokens),
                Finding::Ask { queries } => self.ask_each(queries)?,
                Finding::Call { call } => vec![self.call(call)?],
            };
            inquiry.answers.extend(replies.into_iter().map(|reply| reply.answer().clone()));
        }
    }
}

/// About the survey's subjects.
pub fn inquiry(survey: &Survey) -> Inquiry {
    let relations = survey.subjects.iter().map(|subject| subject.relation.clone()).collect();
    Inquiry { relations, server: survey.server.clone(), ..Inquiry::default() }
}

/// The items of a list that has white space between them.
pub fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

/// The answer to [`ProofQuestion::Digests`](crate::ProofQuestion::Digests) for a table whose token is its version.
/// `digest` gives an aggregate over some columns, as text, or none if it would not tell all their values apart.
pub fn digests(scan: &TableScan, digest: impl Fn(&[&ScannedColumn]) -> Option<String>) -> Option<String> {
    let of_set = |places: &Vec<usize>| {
        let columns = places.iter().map(|place| scan.columns.get(*place)).collect::<Option<Vec<_>>>()?;
        if columns.is_empty() { Some("count(*)".into()) } else { digest(&columns) }
    };
    let cells = ["count(*)".to_owned(), "0".to_owned()].map(Some).into_iter().chain(scan.sets.iter().map(of_set));
    let named = cells.enumerate().map(|(place, cell)| Some(format!("{} as rabbet_{place}", cell?)));
    Some(format!("select {} from {}", commas(named.collect::<Option<Vec<_>>>()?), scan.relation))
}

fn unreadable(error: impl std::fmt::Display) -> Need {
    Need::Doubt(format!("the catalog cannot be read ({error})"))
}

/// But for [`answer`](Self::answer) and [`error`](Self::error), each is a doubt if the query failed.
impl<'s> Replied<'s> {
    pub fn answer(self) -> &'s Answer {
        &self.0.answer
    }

    pub fn error(self) -> Option<&'s str> {
        self.answer().error.as_deref()
    }

    fn cells(self) -> Result<&'s [Vec<Option<String>>], Need> {
        self.error().map_or(Ok(&self.answer().rows), |error| Err(unreadable(error)))
    }

    /// Equal only for equal rows.
    pub fn text(self) -> Result<String, Need> {
        serde_json::to_string(self.cells()?).map_err(unreadable)
    }

    /// As [structs](crate::rows), whose fields take the cells in order.
    pub fn rows<T: DeserializeOwned>(self) -> Result<Vec<T>, Need> {
        from_rows(self.cells()?).map_err(unreadable)
    }

    /// The same, where each field takes the column of its name, in any letter case, as a `show` needs.
    pub fn named<T: DeserializeOwned>(self) -> Result<Vec<T>, Need> {
        let place = |field: &&str| self.0.columns.iter().position(|name| name.eq_ignore_ascii_case(field));
        let places: Vec<_> = field_names::<T>().iter().map(place).collect();
        let ordered = |row: &Vec<Option<String>>| places.iter().map(|place| row.get((*place)?)?.clone()).collect();
        from_rows(&self.cells()?.iter().map(ordered).collect::<Vec<_>>()).map_err(unreadable)
    }

    /// Those of a call.
    pub fn resources<T: DeserializeOwned>(self) -> Result<Vec<T>, Need> {
        self.cells()?.iter().flatten().flatten().map(|json| serde_json::from_str(json).map_err(unreadable)).collect()
    }
}
